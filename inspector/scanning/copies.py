"""Tells copies of one picture from pictures that only look alike, such as the frames of a fixed camera.

Frames are all saved in one way, and a copy differs from its original because it was saved in another. So files that
were saved alike have to agree almost exactly, and others only as far as their sizes and compression explain.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from inspector.dataset.decoding import Header
from inspector.scanning.facts import PixelFacts
from inspector.scanning.pixels import SIGNATURE_SIDE

# How far a cell may change: a number of levels, and more that is divided by the cell's side in pixels.
_RESAVED, _RECODED, _RESIZED = (1, 25), (3, 100), (5, 250)
_MOST_GRAIN_DIFFERENCE = 0.5
_MOST_LOCAL_CHANGE = 15
"""Compression changes all cells a little. Something that moves changes a few, by many times as much."""


def saving_explains(first: PixelFacts, second: PixelFacts) -> bool:
    """Returns whether the way in which two similar images were saved can account for all that differs."""
    assert first.header
    assert second.header
    change = np.abs(first.signature.astype(np.float32) - second.signature)
    side = math.sqrt(min(first.header.pixel_count, second.header.pixel_count)) / SIGNATURE_SIDE

    def is_within(limit: tuple[int, int]) -> bool:
        return bool(change.max() <= limit[0] + limit[1] / side)

    if first.header.size != second.header.size:
        return is_within(_RESIZED)
    if _saving(first.header) != _saving(second.header):
        return is_within(_RECODED) and change.max() <= _RECODED[0] + _MOST_LOCAL_CHANGE * np.percentile(change, 75)
    if not first.header.lossy:
        return first.checksum == second.checksum
    return is_within(_RESAVED) and np.abs(first.grain - second.grain.astype(float)).mean() <= _MOST_GRAIN_DIFFERENCE


def groups_of_copies(facts: Sequence[PixelFacts], pairs: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Joins the closest pairs first, and never two images that were saved alike and are no pair themselves.

    Otherwise one small copy would match many frames, and chain them into one picture.
    """
    paired = {frozenset(pair) for pair in pairs}
    group_of = [[member] for member in range(len(facts))]

    def distance(pair: Sequence[int]) -> float:
        return float(np.square(facts[pair[0]].signature.astype(np.float32) - facts[pair[1]].signature).sum())

    def fit_together(small: list[int], large: list[int]) -> bool:
        alike = defaultdict(list)
        for member in small:
            alike[_saving(facts[member].header)].append(member)
        return all(frozenset((one, other)) in paired for one in large for other in alike[_saving(facts[one].header)])

    for first, second in sorted(pairs, key=distance):
        small, large = sorted((group_of[first], group_of[second]), key=len)
        if small is not large and fit_together(small, large):
            large += small
            for member in small:
                group_of[member] = large
    return (group for member, group in enumerate(group_of) if group[0] == member)


def _saving(header: Header | None) -> Hashable:
    """Returns how an image was saved. All lossless formats count as the same way."""
    assert header
    return (header.size, header.kind, header.bits, header.lossy and (header.format, header.quantization))

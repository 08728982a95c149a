"""Finds images that are the same or nearly so, without comparing all pairs.

Candidates share a few bits of a hash of their coarse structure, in any of several tables. They are then compared on
their fine structure, in which strong edges count for little: two different eyes share a bright disc, but
not their vessels.
"""

import math
import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2s

import numpy as np

from inspector.basics.values import LUMA, Array, distinct
from inspector.dataset.decoding import Header
from inspector.scanning.facts import ImageFacts, PixelFacts, blank_images
from inspector.scanning.pixels import SIGNATURE_SIDE

_TABLES = 24
_NEIGHBORS = 4
"""An image is compared with this many others per hash table, which bounds the work however alike they are."""
_SAME, _NEAR = 0.85, 0.56
_MOST_CELL_DIFFERENCE = 30
_MOST_MEAN_DIFFERENCE = 1.5
_MOST_SAME_DIFFERENCE, _MOST_NEAR_DIFFERENCE = 0.08, 0.45
"""These limit the deviation of two signatures' difference, as a share of one signature's deviation."""
_MOST_COARSE_DIFFERENCE = 0.12
_LEAST_TEXTURE = 0.02
_LEAST_TWIST, _LEAST_TWISTED_SHARE = 0.75, 0.15
_ROUNDING = 0.03
_CHUNK = 1000
# How far a cell may change: a number of levels, and more that is divided by the cell's side in pixels.
_RESAVED, _RECODED, _RESIZED = (1, 25), (3, 100), (5, 250)
_MOST_GRAIN_DIFFERENCE = 0.5
_MOST_LOCAL_CHANGE = 15
"""Compression changes all cells a little. Something that moves changes a few, by many times as much."""


@dataclass(frozen=True)
class Duplicates:
    same: tuple[tuple[int, ...], ...] = ()
    """Each group of samples has the same picture, which may be re-encoded or resized."""
    near: tuple[tuple[int, int], ...] = ()
    """These pairs are different pictures that are nearly equal. A group of copies is named by its first sample."""


def find_duplicates(images: Sequence[ImageFacts]) -> Duplicates:
    """Finds copies and near duplicates. Blank images are left out, since they are equal without being copies."""
    identical: dict[bytes, list[int]] = {}
    facts, blank = [], blank_images(images)
    for position, image in enumerate(images):
        if isinstance(image, PixelFacts) and not image.error and position not in blank:
            copies = identical.setdefault(_digest(image), [])
            facts += [] if copies else [image]
            copies.append(position)
    groups = list(identical.values())
    same, near = _compare(facts) if len(facts) > 1 else ([], [])
    merged = [sorted(at for member in group for at in groups[member]) for group in groups_of_copies(facts, same)]
    copies_of = {at: group for group in merged if len(group) > 1 for at in group}
    ends = ([copies_of.get(groups[end][0], groups[end])[0] for end in pair] for pair in (*same, *near))
    return Duplicates(
        tuple(sorted(tuple(group) for group in merged if len(group) > 1)),
        tuple(sorted({(min(pair), max(pair)) for pair in ends if pair[0] != pair[1]})),
    )


def is_same_picture(first: PixelFacts, second: PixelFacts) -> bool:
    return _digest(first) == _digest(second) or bool(_compare([first, second])[0])


def _digest(image: PixelFacts) -> bytes:
    return blake2s(image.signature.tobytes() + image.moments.tobytes() + image.checksum.to_bytes(4)).digest()


def _compare(facts: list[PixelFacts]) -> tuple[list[list[int]], list[list[int]]]:
    means = np.array([_mean_color(image) for image in facts])
    same, near = [], []
    for pairs in _likely_pairs(facts):
        first, second = (_signatures([facts[at] for at in side.tolist()]) for side in pairs.T)
        likeness = np.einsum("ij,ij->i", _detail(first), _detail(second))
        pairs, likeness, first, second = (part[likeness > _NEAR] for part in (pairs, likeness, first, second))
        difference = np.abs(first - second)
        same_color = ~(np.abs(means[pairs[:, 0]] - means[pairs[:, 1]]) > _MOST_MEAN_DIFFERENCE).any(axis=1)
        is_same = (likeness > _SAME) & (difference.max(axis=(1, 2)) < _MOST_CELL_DIFFERENCE) & same_color
        apart = (first - second).std(axis=(1, 2)) / first.std(axis=(1, 2))
        is_same &= apart < _MOST_SAME_DIFFERENCE
        coarse = _coarse(first)
        is_close = (coarse - _coarse(second)).std(axis=(1, 2)) < _MOST_COARSE_DIFFERENCE * coarse.std(axis=(1, 2))
        for at in np.flatnonzero(is_close & same_color & ~is_same & (apart < _MOST_NEAR_DIFFERENCE)):
            is_same[at] = _may_be_copy(*(facts[side].header for side in pairs[at]))
        is_near = is_same | ((apart < _MOST_NEAR_DIFFERENCE) & _is_scene(first) & _is_scene(second))
        for at in np.flatnonzero(is_same):
            is_same[at] = saving_explains(*(facts[side] for side in pairs[at]))
        same += pairs[is_same].tolist()
        near += pairs[is_near & ~is_same].tolist()
    return same, near


def _likely_pairs(facts: list[PixelFacts]) -> Iterator[Array]:
    """Yields chunks of pairs that deserve a closer look. To save memory, their details are compared in 8 bits."""
    parts = [slice(start, start + _CHUNK) for start in range(0, len(facts), _CHUNK)]
    hashed = ((_hash_bits(chunk), chunk.mean(axis=(1, 2))) for chunk in (_signatures(facts[part]) for part in parts))
    candidates = _candidates(*map(np.concatenate, zip(*hashed, strict=True)))
    details, units = np.empty((len(facts), (SIGNATURE_SIDE - 2) ** 2), np.int8), np.empty(len(facts), np.float32)
    for part in parts:
        detail = _detail(_signatures(facts[part]))
        units[part] = np.abs(detail).max(axis=1).clip(1e-9) / 127
        details[part] = np.rint(detail / units[part, None])
    for start in range(0, len(candidates), _CHUNK):
        pairs = np.column_stack(np.divmod(candidates[start : start + _CHUNK], len(facts)))
        products = np.einsum("ij,ij->i", *(details[side].astype(np.float32) for side in pairs.T))
        if (is_likely := products * units[pairs].prod(axis=1) > _NEAR - _ROUNDING).any():
            yield pairs[is_likely]


def _signatures(facts: list[PixelFacts]) -> Array:
    return np.array([image.signature for image in facts]).astype(np.float32)


def _coarse(signatures: Array) -> Array:
    return signatures.reshape(-1, SIGNATURE_SIDE // 4, 4, SIGNATURE_SIDE // 4, 4).mean(axis=(2, 4))


def _may_be_copy(first: Header | None, second: Header | None) -> bool:
    """Returns whether one file could be a resized or recompressed copy, which in a small image changes the cells."""
    if first is None or second is None:
        return False
    if first.size == second.size:
        return first.format != second.format and (first.lossy or second.lossy)
    return abs(first.height * second.width - first.width * second.height) < max(*first.size, *second.size)


def _is_scene(signatures: Array) -> Array:
    """Marks the signatures of natural scenes. Gradients, stripes and boxes resemble each other by chance."""
    twist = np.abs(np.diff(np.diff(signatures, axis=1), axis=2))
    return (twist > _LEAST_TWIST).mean(axis=(1, 2)) > _LEAST_TWISTED_SHARE


def _mean_color(image: PixelFacts) -> Array:
    """Returns the mean gray level and the mean of each channel, with NaN where there is nothing to compare."""
    means = image.moments[1] / np.maximum(image.moments[0], 1)
    if image.header is None or image.header.dtype != "uint8":
        return np.full(4, np.nan)
    return np.array([means[:3] @ LUMA, *means[:3]] if len(means) >= 3 else [means[0], *[np.nan] * 3])


def _detail(signatures: Array) -> Array:
    """Returns each signature's fine structure as a unit vector, in which strong edges count for little."""
    inner = signatures[:, 1:-1, 1:-1]
    around = signatures[:, :-2, 1:-1] + signatures[:, 2:, 1:-1] + signatures[:, 1:-1, :-2] + signatures[:, 1:-1, 2:]
    detail = (inner - around / 4).reshape(len(signatures), -1)
    usual = np.median(np.abs(detail), axis=1, keepdims=True) + 0.5
    detail /= (np.abs(detail) + 1.5) * (1 + np.abs(detail) / (4 * usual))
    length = np.linalg.norm(detail, axis=1, keepdims=True)
    return detail / np.where(length > _LEAST_TEXTURE * SIGNATURE_SIDE, length, np.inf)


def _hash_bits(signatures: Array) -> Array:
    """Returns a perceptual hash: the signs of the 80 lowest frequencies of the discrete cosine transform."""
    waves = np.cos(np.pi * np.arange(9)[:, None] * (np.arange(SIGNATURE_SIDE) + 0.5) / SIGNATURE_SIDE)
    return (waves @ signatures @ waves.T).reshape(len(signatures), -1)[:, 1:] > 0


def _candidates(bits: Array, brightness: Array) -> Array:
    """Returns the pairs that share a hash bucket, each as one number. A bucket holds about one image."""
    count = len(bits)
    width = math.ceil(math.log2(count)) + 1
    draw = random.Random(0)
    found = []
    for _ in range(_TABLES):
        keys = bits[:, draw.sample(range(bits.shape[1]), width)] @ (1 << np.arange(width))
        order = np.lexsort((brightness, keys))
        for distance in range(1, _NEIGHBORS + 1):
            first, second = order[:-distance], order[distance:]
            found.append((np.minimum(first, second) * count + np.maximum(first, second))[keys[first] == keys[second]])
    return distinct(np.concatenate(found))


def connected(count: int, pairs: Iterable[Sequence[int]]) -> Iterator[list[int]]:
    group_of = [[member] for member in range(count)]
    for first, second in pairs:
        small, large = sorted((group_of[first], group_of[second]), key=len)
        if small is not large:
            large += small
            for member in small:
                group_of[member] = large
    return (group for member, group in enumerate(group_of) if group[0] == member)


def saving_explains(first: PixelFacts, second: PixelFacts) -> bool:
    """Returns whether the way in which two similar images were saved can account for all that differs.

    The frames of a fixed camera are all saved alike, and a copy differs because it was saved in another way. So files
    that were saved alike have to agree almost exactly, and others only as far as size and compression explain.
    """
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

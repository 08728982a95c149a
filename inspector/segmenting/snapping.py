"""A review finds areas at a small size. This module gives them the object's border, at the mask's own size."""

import math
import threading
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import ndimage

from inspector.basics.errors import InspectorError
from inspector.basics.values import Array
from inspector.dataset.masks.mask import resized
from inspector.dataset.objects.region import EMPTY, Region, Window
from inspector.reviewing.suspects import Box, Suspect
from inspector.segmenting.edges import OUTWARD, along_edges
from inspector.segmenting.frames import MODEL_SIDE
from inspector.segmenting.prompts import Point, Prompt
from inspector.segmenting.segmenter import Segmenter
from inspector.work import Work

Way = Literal["exact", "region", "model", "edges", "rough"]
_SENTENCES: dict[Way, str] = {
    "exact": "",
    "region": "The border is that of the labelled region.",
    "model": "The model drew the border.",
    "edges": "The border follows edges.",
    "rough": "The border is only rough.",
}
_LEAST_AGREEMENT = 0.5
_HINT_SIDE, _HINT_LOGIT = 256, 2.0
_INNER_POINTS = 3


@dataclass(frozen=True, eq=False)
class Snapped:
    labels: Array
    way: Way
    """A move or a swap is exact, and has no border to snap."""
    failure: str = ""
    """This says why the model could not be used, if it failed."""

    @property
    def sentence(self) -> str:
        return f"{_SENTENCES[self.way]} {self.failure}".strip()


def snapped(
    suspect: Suspect,
    labels: Array,
    picture: Array,
    segmenter: Segmenter | None = None,
    work: Work | None = None,
    *,
    ahead: bool = False,
) -> Snapped | None:
    """Returns the suspect's proposal with a snapped border, or None if it proposes no mask.

    The picture is 8-bit RGB of any size. A segmenter is used only if its model is on this machine, and then the call
    may take as long as `Segmenter.encode`, which gets `ahead`.
    """
    if (proposal := suspect.proposal(labels)) is None:
        return None
    if suspect.area is None or suspect.kind == "swapped" or not (rough := Region.of(proposal != labels)).area:
        return Snapped(proposal, "exact")
    allowed, failure = labels == suspect.given, ""
    cell = max(np.divide(labels.shape, suspect.area.size))

    def painted(region: Region, way: Way) -> Snapped:
        result = labels.copy()
        result[region.window][region.bitmap & allowed[region.window]] = suspect.proposed
        return Snapped(result, way, failure)

    # This fails where a thread, too thin for the review to see, ties the region to a larger one.
    if suspect.kind == "wrong-class" and _agrees(whole := _whole_regions(rough, allowed), rough, allowed):
        return painted(whole, "region")
    edged = _by_edges(rough, allowed, picture, cell)
    best = edged if _agrees(edged, rough, allowed) else rough
    try:
        if segmenter and not segmenter.pending_download():
            found = _by_model(best, labels.shape, picture, segmenter, work or Work(), ahead)
            if _agrees(found, rough, allowed):
                return painted(found, "model")
    except InspectorError as error:
        failure = str(error)
    return painted(best, "edges" if best is edged else "rough")


def _agrees(found: Region, rough: Region, allowed: Array) -> bool:
    missed = rough.without(found).area
    either = int(np.count_nonzero(found.bitmap & allowed[found.window])) + missed
    return rough.area - missed >= _LEAST_AGREEMENT * either


def _whole_regions(rough: Region, allowed: Array) -> Region:
    """Returns the connected regions that lie mostly in the rough area, and so not neighbors that it only grazes."""
    around = Region.of(allowed)
    numbers, count = ndimage.label(around.bitmap)
    under = numbers[rough.top - around.top :, rough.left - around.left :][: len(rough.bitmap), : rough.bitmap.shape[1]]
    covered = np.bincount(under[rough.bitmap], minlength=count + 1)
    sizes = sum(np.bincount(row, minlength=count + 1) for row in numbers)  # All at once would need 8 bytes a pixel.
    return Region.of((2 * covered > sizes)[numbers], around.top, around.left)


def _by_edges(rough: Region, allowed: Array, picture: Array, cell: float) -> Region:
    box = _around(rough, (OUTWARD + 2) * cell, allowed.shape)
    seen = picture[_window(_scaled(box, allowed.shape, picture.shape))]
    found = along_edges(seen, _within(rough, box), allowed[_window(box)], cell)
    return Region.of(found.bitmap & allowed[_window(box)][found.window], box[0] + found.top, box[1] + found.left)


def _by_model(
    area: Region, size: tuple[int, ...], picture: Array, segmenter: Segmenter, work: Work, ahead: bool
) -> Region:
    """Prompts with the area's box, points deep inside it, and the area itself as an earlier answer."""
    # The whole picture is what the user's clicks need too. In a huge one, the object would be a speck.
    is_huge = max(picture.shape) > 2 * MODEL_SIDE
    margin = max(*area.bitmap.shape, MODEL_SIDE * size[0] / picture.shape[0]) / 2 if is_huge else max(size)
    part, key = _around(area, margin, size), (__name__, threading.get_ident())
    segmenter.encode(key, picture, work, part=_scaled(part, size, picture.shape), ahead=ahead)
    hint = np.where(resized(_within(area, part), (_HINT_SIDE, _HINT_SIDE)), _HINT_LOGIT, -_HINT_LOGIT)
    down, across = np.divide(picture.shape[:2], size)
    points = tuple((row * down - 0.5, column * across - 0.5) for row, column in _inner_points(area))
    prompt = Prompt(points, box=_scaled(_around(area, 0, size), size, picture.shape), logits=hint)
    candidates = segmenter.segment(key, prompt, (size[0], size[1]), work)
    return candidates[0].region if candidates else EMPTY


def _inner_points(region: Region) -> list[Point]:
    """Returns the centers of pixels that lie deep in the region, and far from each other."""
    step = math.ceil(max(region.bitmap.shape) / _HINT_SIDE)
    depth = ndimage.distance_transform_edt(np.pad(region.bitmap[::step, ::step], 1))[1:-1, 1:-1]
    (rows, columns), points = np.indices(depth.shape), list[Point]()
    while len(points) < _INNER_POINTS and depth.any():
        row, column = divmod(int(depth.argmax()), depth.shape[1])
        points.append((region.top + row * step + 0.5, region.left + column * step + 0.5))
        depth = np.minimum(depth, np.hypot(rows - row, columns - column) / 4)
    return points


def _around(region: Region, margin: float, size: tuple[int, ...]) -> Box:
    reach = math.ceil(margin)
    top, left = max(0, region.top - reach), max(0, region.left - reach)
    return top, left, min(size[0], region.bottom + reach), min(size[1], region.right + reach)


def _scaled(box: Box, size: tuple[int, ...], new_size: tuple[int, ...]) -> Box:
    top, left, bottom, right = np.multiply(box, new_size[:2] * 2) / (size[:2] * 2)
    return math.floor(top), math.floor(left), math.ceil(bottom), math.ceil(right)


def _window(box: Box) -> Window:
    return slice(box[0], box[2]), slice(box[1], box[3])


def _within(region: Region, box: Box) -> Array:
    """Returns the region's pixels in a box that holds it."""
    return np.pad(
        region.bitmap, ((region.top - box[0], box[2] - region.bottom), (region.left - box[1], box[3] - region.right))
    )

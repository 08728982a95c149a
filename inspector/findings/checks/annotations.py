"""This module compares the annotations of duplicate images: their classes, masks, boxes or target pictures."""

import re
from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.boxes.table import BoxTable, is_number, number_in
from inspector.dataset.image import orientation_for, turned_size
from inspector.labeling.context import Context
from inspector.scanning.duplicates import is_same_picture
from inspector.scanning.facts import MaskFacts, PixelFacts

_MOST_RESAMPLING_DIFFERENCE = 0.06
_LEAST_MOVED_POINTS = 3
_ABOUT_THE_FILE = re.compile(
    r"|id|index|path|width|height|unnamed.*|(image|img|frame|file)[\W_]*(name|path|id|index|width|height)?",
    re.IGNORECASE,
)
"""Columns with these titles describe the file and not a box, so duplicates may differ in them."""


@dataclass(frozen=True, eq=False)
class Annotations:
    """This compares the annotations of samples, which are given by their position in the whole scan."""

    context: Context

    def rank(self, at: int) -> tuple[float, ...]:
        """Ranks a duplicate: first by whether it can be exported, then by its labels, and then by its size."""
        scan = self.context.whole
        image, mask = scan.headers(at)
        fits = not (image and mask) or turned_size(image, orientation_for(image, mask, None)) == mask.size
        is_sound = fits and self._is_readable(at) and at not in scan.box_faults and at not in scan.odd_scales
        return (is_sound, *self._amount(at), image.pixel_count if image else 0)

    def conflict(self, first: int, second: int) -> bool:
        scan = self.context.whole
        if not (self._is_readable(first) and self._is_readable(second)):
            return False
        one, other = scan.annotations[first], scan.annotations[second]
        if first in scan.tables:
            return _boxes_differ(scan.tables[first], self._size(first), scan.tables[second], self._size(second))
        if isinstance(one, PixelFacts) and isinstance(other, PixelFacts):
            return not is_same_picture(one, other)
        labels = {scan.dataset.samples[at].label for at in (first, second)} - {None}
        return len(labels) > 1 or self._masks_differ(scan.masks[first], scan.masks[second])

    def covers(self, kept: int, dropped: int) -> bool:
        """Says whether the dropped duplicate can go without losing any label."""
        amount = self._amount(dropped)[0]
        return not amount or (amount <= self._amount(kept)[0] and not self.conflict(kept, dropped))

    def _is_readable(self, at: int) -> bool:
        return self.context.whole.errors.keys().isdisjoint(self.context.whole.dataset.samples[at].ids)

    def _size(self, at: int) -> tuple[int, int]:
        header = self.context.whole.images[at].header
        assert header
        return header.size

    def _amount(self, at: int) -> tuple[int, float]:
        """Returns the number of boxes or classes, and the fraction of a mask that is neither ignored nor class 0."""
        scan = self.context.whole
        if not self._is_readable(at):
            return (0, 0)
        if at in scan.tables:
            return (scan.tables[at].count, 0)
        if picture := scan.pictures.get(at):
            return (1, int(isinstance(picture, PixelFacts) and not picture.blankness))
        if not (mask := scan.masks[at]):
            return (int(scan.dataset.samples[at].label is not None), 0)
        indices = self._indices(mask)
        is_labelled = indices != self.context.choice.palette.ignore_index
        share = mask.counts[is_labelled & (indices != 0)].sum() / mask.counts.sum()
        return (len(set(indices[is_labelled].tolist())), round(float(share), 2))

    def _indices(self, mask: MaskFacts) -> Array:
        return self.context.coverage.match_entries(mask.entries).indices

    def _masks_differ(self, first: MaskFacts | None, second: MaskFacts | None) -> bool:
        """Compares by class index, so that masks which only differ in how they are stored agree."""
        if not (first and second and first.header and second.header):
            return False
        if all(np.array_equal(getattr(first, name), getattr(second, name)) for name in ("entries", "counts", "sketch")):
            return False
        indices = [self._indices(mask) for mask in (first, second)]
        sketches = np.array([own[mask.sketch] for own, mask in zip(indices, (first, second), strict=True)])
        differing = (sketches[0] != sketches[1]) & (sketches.min(axis=0) >= 0)
        if first.header.size == second.header.size and min(own.min() for own in indices) >= 0:
            totals = np.bincount(indices[0], first.counts), np.bincount(indices[1], second.counts)
            return bool(differing.any()) or not np.array_equal(*totals)
        # Resampling only moves borders. A small object that is elsewhere differs in most of its points.
        objects = np.count_nonzero((sketches != np.median(sketches)).any(axis=0))
        is_moved = differing.sum() >= max(_LEAST_MOVED_POINTS, 0.75 * objects)
        return bool(is_moved or differing.mean() > _MOST_RESAMPLING_DIFFERENCE)


def _boxes_differ(first: BoxTable, first_size: tuple[int, int], second: BoxTable, second_size: tuple[int, int]) -> bool:
    return first.count != second.count or any(unmatched_boxes(first, first_size, second, second_size))


def unmatched_boxes(
    first: BoxTable, first_size: tuple[int, int], second: BoxTable, second_size: tuple[int, int]
) -> tuple[list[int], list[int]]:
    """Returns the rows of each table that the other lacks. Corners may have been rounded in the smaller copy."""
    scales = [np.array(size[::-1] * 2) for size in (first_size, second_size)]
    tolerance = (0.5 if first_size == second_size else 1.5) / np.minimum(*scales)
    unmatched, details = second.corners(second_size) / scales[1], _details(second)
    missing, spare = [], set(range(second.count))
    for place, (box, own) in enumerate(zip(first.corners(first_size) / scales[0], _details(first), strict=True)):
        close = np.flatnonzero((np.abs(unmatched - box) <= tolerance).all(axis=1))
        if (match := next((row for row in close if details[row] == own), None)) is None:
            missing.append(place)
        else:
            unmatched[match] = np.nan
            spare.remove(int(match))
    return missing, sorted(spare)


def _details(table: BoxTable) -> list[set[object]]:
    """Returns for each box its class and the other cells of its row, without the coordinates."""
    titles = {at: title.casefold() for at, title in enumerate(table.titles) if at not in table.places}
    titles = {at: title for at, title in titles.items() if not _ABOUT_THE_FILE.fullmatch(title)}
    return [
        {(title, number_in(row[at]) if is_number(row[at]) else row[at]) for at, title in titles.items()}
        for row in table.rows
    ]

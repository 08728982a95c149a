"""A stroke covers the pixels within the brush's radius of the pointer's path, so a fast drag leaves no gap."""

import math
from typing import NamedTuple

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.objects.region import EMPTY, Region, Size, Window

Pixel = tuple[int, int]
"""A pixel is a row and a column of the mask."""

SIZES = (1, 3, 5, 7, 9, 13, 17, 23, 31, 41, 55, 75, 101, 151, 201, 301, 501)
"""An odd width has a pixel at its center."""


class Segment(NamedTuple):
    start: Pixel
    end: Pixel
    width: int

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Returns top, left, bottom and right, the last two exclusive."""
        (top, left), (bottom, right), reach = self.start, self.end, self.width // 2
        top, bottom, left, right = min(top, bottom), max(top, bottom), min(left, right), max(left, right)
        return top - reach, left - reach, bottom + reach + 1, right + reach + 1

    def covered(self, rows: Array, columns: Array) -> tuple[Window, Array]:
        """Takes a grid of sorted rows and columns. Returns the part that the box has, and what is covered there."""
        top, left, bottom, right = self.box
        window = slice(*rows.searchsorted((top, bottom))), slice(*columns.searchsorted((left, right)))
        down, across, radius = self.end[0] - self.start[0], self.end[1] - self.start[1], self.width / 2
        below = rows[window[0], None] - self.start[0]
        # The shape is convex, so a row has one stretch. Each of its ends is reached from one point of the path.
        if down:
            lean = radius * across / math.copysign(math.hypot(down, across), down)
            along = np.minimum(np.maximum((below + np.array((-lean, lean))) / down, 0), 1)
        else:
            along = np.array([(across < 0, across > 0)], float)
        reach = np.sqrt(np.maximum(radius**2 - (below - along * down) ** 2, 0))
        center, places = along * across, columns[window[1]] - self.start[1]
        return window, (places >= center[:, :1] - reach[:, :1]) & (places <= center[:, 1:] + reach[:, 1:])


def region_of(segments: list[Segment], size: Size) -> Region:
    boxes = np.array([segment.box for segment in segments]).clip(0, size * 2)
    (top, left), (bottom, right) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    if top >= bottom or left >= right:
        return EMPTY
    rows, columns = np.arange(top, bottom), np.arange(left, right)
    bitmap = np.zeros((len(rows), len(columns)), bool)
    for segment in segments:
        window, covered = segment.covered(rows, columns)
        bitmap[window] |= covered
    return Region(top, left, bitmap)

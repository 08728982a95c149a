"""This module prepares boxes for drawing, and finds the box under the pointer."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.boxes.table import BoxTable
from inspector.viewing.spotting import Region

_SEAM = 40


@dataclass(frozen=True, eq=False)
class BoxOverlay:
    corners: Array
    """The array is `[K, 4]`, with the columns x1, y1, x2 and y2."""
    faults: Mapping[int, str] = field(default_factory=dict)
    """Maps the row of each bad box to what is wrong with it."""

    @classmethod
    def of(cls, table: BoxTable, size: tuple[int, int]) -> "BoxOverlay":
        return cls(table.corners(size), table.faults(size))

    @property
    def upright(self) -> Array:
        """Returns the corners with the top left one first, also for an inverted box."""
        start, end = np.hsplit(self.corners, 2)
        return np.hstack([np.minimum(start, end), np.maximum(start, end)])

    def in_shares_of(self, size: tuple[int, ...]) -> "BoxOverlay":
        return replace(self, corners=self.corners / (size[1::-1] * 2))

    def rows_at(self, x: float, y: float, reach: float = 0) -> list[int]:
        """Returns the boxes that hold the point, or else those within reach of it.

        The smallest comes first, so that a box inside another can be picked.
        """
        start, end = np.hsplit(self.upright, 2)
        rows = np.flatnonzero(((start <= (x, y)) & (end >= (x, y))).all(axis=1))
        if not len(rows):
            rows = np.flatnonzero(((start - reach <= (x, y)) & (end + reach >= (x, y))).all(axis=1))
        return list(rows[np.argsort((end[rows] - start[rows]).prod(axis=1), kind="stable")].tolist())

    def region(self, row: int) -> Region | None:
        left, top, right, bottom = corners = self.upright[row].tolist()
        if not all(map(math.isfinite, corners)):
            return None
        return (round(left), round(top), max(1, round(right - left)), max(1, round(bottom - top)))


def contact_sheet(crops: Sequence[Array]) -> Array:
    """Arranges RGB pictures of one size in a grid, with seams between them."""
    columns = math.ceil(math.sqrt(len(crops)))
    height, width = (side + 1 for side in crops[0].shape[:2])
    sheet = np.full((math.ceil(len(crops) / columns) * height + 1, columns * width + 1, 3), _SEAM, np.uint8)
    for number, crop in enumerate(crops):
        top, left = number // columns * height, number % columns * width
        sheet[top + 1 : top + height, left + 1 : left + width] = crop
    return sheet

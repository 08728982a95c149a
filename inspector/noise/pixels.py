"""This module reads pixels and tiles from a mask's runs, so that a huge mask is never expanded whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.masks.mask import Mask

_TILE_HEIGHT, _TILE_WIDTH = 512, 1280
_STEPS = np.mgrid[-1:2, -1:2].reshape(2, -1)

Window = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Tile:
    slots: Array
    """The slots include a margin around the tile, except at the mask's edge."""
    inner: Window
    """This selects the tile without its margin from `slots`."""
    place: Window
    """This selects the same pixels from the whole mask."""


@dataclass(frozen=True, eq=False)
class Pixels:
    mask: Mask

    @cached_property
    def run_ends(self) -> Array:
        return np.cumsum(self.mask.run_lengths)

    def at(self, positions: Array) -> Array:
        """Returns the slots of these pixels, which are numbered row by row."""
        return self.mask.run_slots[np.searchsorted(self.run_ends, positions, "right")]

    def equal_neighbors(self, positions: Array) -> Array:
        """Counts how many of each pixel's eight neighbors equal it."""
        height, width = self.mask.header.size
        rows, columns = np.divmod(positions[:, None], width)
        around = (rows + _STEPS[0]).clip(0, height - 1) * width + (columns + _STEPS[1]).clip(0, width - 1)
        return (self.at(around) == self.at(positions)[:, None]).sum(axis=1) - 1

    def tiles(self, margin: int) -> Iterator[Tile]:
        height, width = self.mask.header.size
        for rows, inner_rows, place_rows in _spans(height, _TILE_HEIGHT, margin):
            strip = self._strip(rows)
            for columns, inner_columns, place_columns in _spans(width, _TILE_WIDTH, margin):
                yield Tile(strip[:, columns], (inner_rows, inner_columns), (place_rows, place_columns))

    def _strip(self, rows: slice) -> Array:
        width = self.mask.header.width
        start, stop = rows.start * width, rows.stop * width
        first, last = np.searchsorted(self.run_ends, [start, stop - 1], "right")
        lengths = np.diff(self.run_ends[first : last + 1].clip(max=stop), prepend=start)
        return np.repeat(self.mask.run_slots[first : last + 1].astype(np.int32), lengths).reshape(-1, width)


def over_squares(picture: Array, radius: int, combine: np.ufunc) -> Array:
    """Applies a square filter, such as a minimum filter for `np.minimum`. Squares end at the picture's edge."""
    for _ in range(2):
        source, picture = picture, picture.copy(order="K")
        for step in range(1, radius + 1):
            combine(picture[step:], source[:-step], out=picture[step:])
            combine(picture[:-step], source[step:], out=picture[:-step])
        picture = picture.swapaxes(0, 1)
    return picture


def local_range(picture: Array, radius: int) -> Array:
    """Returns the maximum minus the minimum of the square around each pixel."""
    return over_squares(picture, radius, np.maximum) - over_squares(picture, radius, np.minimum)


def _spans(length: int, step: int, margin: int) -> Iterator[tuple[slice, slice, slice]]:
    for start in range(0, length, step):
        stop, low = min(length, start + step), max(0, start - margin)
        yield slice(low, min(length, stop + margin)), slice(start - low, stop - low), slice(start, stop)

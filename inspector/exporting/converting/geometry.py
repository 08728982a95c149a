"""This module brings an image and its mask to a fixed size, with one geometry for both."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.masks.mask import nearest_positions, resized
from inspector.dataset.no_data import gaps_in, no_data_in

Size = tuple[int, int]
_STRIP_PIXELS = 4_000_000


@dataclass(frozen=True)
class Geometry:
    """A geometry scales to `scaled`, cuts out `size` at `top` and `left`, and pads below and to the right."""

    scaled: Size
    size: Size
    top: int = 0
    left: int = 0

    @classmethod
    def of(cls, original: Size, size: Size | None, fit: str) -> "Geometry":
        if size is None or fit == "stretch":
            return cls(size or original, size or original)
        scale = (min if fit == "pad" else max)(size[0] / original[0], size[1] / original[1])
        scaled = (max(1, round(original[0] * scale)), max(1, round(original[1] * scale)))
        return cls(scaled, size, max(0, scaled[0] - size[0]) // 2, max(0, scaled[1] - size[1]) // 2)

    @property
    def covered(self) -> Size:
        """Returns the size of the part that is not padding."""
        return (min(self.size[0], self.scaled[0] - self.top), min(self.size[1], self.scaled[1] - self.left))

    @property
    def padding(self) -> int:
        return self.size[0] * self.size[1] - self.covered[0] * self.covered[1]

    def keeps(self, original: Size) -> bool:
        return original == self.scaled == self.size

    def fit_mask(self, labels: Array, fill: int, sampling: str = "nearest") -> Array:
        if self.keeps(labels.shape[:2]):
            return labels
        if labels.shape == self.scaled:
            return self._padded(labels[self._window], fill)
        if sampling == "majority":
            return self._padded(resize_by_majority(labels, self.scaled)[self._window], fill)
        rows, columns = map(nearest_positions, labels.shape, self.scaled)
        return self._padded(labels[rows[self._window[0]]].take(columns[self._window[1]], axis=1), fill)

    def fit_image(self, pixels: Array, no_data: float | None = None) -> Array:
        if pixels.shape[:2] != self.scaled:
            gaps = gaps_in(pixels, no_data_in(pixels) if no_data is None else no_data)
            pixels = resize_smoothly(pixels, self.scaled) if gaps is None else _resize_around(pixels, gaps, self.scaled)
        return self._padded(pixels[self._window], 0)

    @property
    def _window(self) -> tuple[slice, slice]:
        return (slice(self.top, self.top + self.size[0]), slice(self.left, self.left + self.size[1]))

    def _padded(self, pixels: Array, fill: int) -> Array:
        if pixels.shape[:2] == self.size:
            return pixels
        canvas = np.full((*self.size, *pixels.shape[2:]), fill, pixels.dtype)
        canvas[: pixels.shape[0], : pixels.shape[1]] = pixels
        return canvas


def geometries(original: Size, size: Size | None, fit: str, overlap: int = 0) -> list[Geometry]:
    """Returns one geometry, or one for each tile, row by row. A tile that would add no new pixel is left out."""
    if size is None or fit != "tile":
        return [Geometry.of(original, size, fit)]
    tops, lefts = (range(0, max(1, side - overlap), tile - overlap) for side, tile in zip(original, size, strict=True))
    return [Geometry(original, size, top, left) for top in tops for left in lefts]


def _resize_around(pixels: Array, gaps: Array, size: Size) -> Array:
    """Resizes no-data pixels by nearest neighbor, as the mask is. Other pixels average real data only."""
    sums = resize_smoothly(np.where(gaps, 0, pixels).astype(np.float32), size)
    weights = resize_smoothly((~gaps).astype(np.float32), size)
    nearest = np.ix_(*map(nearest_positions, pixels.shape[:2], size))
    return np.where(gaps[nearest], pixels[nearest], _as_type(sums / weights.clip(1e-12), pixels.dtype))


def resize_smoothly(pixels: Array, size: Size) -> Array:
    """Resizes any bands and type with antialiasing. Each band is resized alone, so alpha never darkens the colors."""
    from PIL import Image

    def scaled(band: Array) -> Array:
        return np.asarray(Image.fromarray(band).resize(size[::-1], Image.Resampling.BILINEAR))

    if pixels.dtype == np.uint8 and pixels.shape[2:] in ((), (3,)):
        return scaled(pixels)
    bands = np.stack([scaled(band.astype(np.float32)) for band in np.moveaxis(np.atleast_3d(pixels), 2, 0)], axis=2)
    return _as_type(bands, pixels.dtype).reshape(*size, *pixels.shape[2:])


def _as_type(numbers: Array, dtype: np.dtype) -> Array:
    if dtype.kind in "iu":
        numbers = np.rint(numbers, dtype=np.float64).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return numbers.astype(dtype)


def resize_by_majority(labels: Array, size: tuple[int, int]) -> Array:
    """Shrinks a mask by giving each new pixel the label that covers most of it.

    An old pixel votes where its center falls. In a tie, the nearest neighbor's label wins, or else the lowest.
    """
    for axis, side in enumerate(size):
        if side > labels.shape[axis]:
            labels = labels.take(nearest_positions(labels.shape[axis], side), axis)
    result = resized(labels, size).copy()
    rows, columns = ((2 * np.arange(old) + 1) * new // (2 * old) for old, new in zip(labels.shape, size, strict=True))
    step = max(1, _STRIP_PIXELS * size[0] // labels.size)
    for top in range(0, size[0], step):
        first, last = np.searchsorted(rows, (top, top + step))
        cells = (rows[first:last, None] - top) * size[1] + columns
        _vote(result[top : top + step], cells, labels[first:last])
    return result


def _vote(result: Array, cells: Array, labels: Array) -> None:
    """Counts votes only in the cells where some pixel differs from the nearest neighbor's label."""
    nearest = result.reshape(-1)
    is_mixed = np.zeros(nearest.size, bool)
    is_mixed[cells[nearest[cells] != labels]] = True
    voters = is_mixed[cells]
    ballots, votes = np.unique(cells[voters] << 16 | labels[voters], return_counts=True)
    cell, label = ballots >> 16, ballots & 0xFFFF
    order = np.lexsort((label != nearest[cell], -votes, cell))
    winners = order[np.diff(cell[order], prepend=-1) > 0]
    result[np.divmod(cell[winners], result.shape[1])] = label[winners]

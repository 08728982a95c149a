"""Measures an image's pixels in one pass: channel sums for statistics, and a signature for finding duplicates."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from inspector.values import Array

SIGNATURE_SIDE = 24
LUMA = (0.299, 0.587, 0.114)
"""JPEG keeps this mix of red, green and blue far better than any other."""
_BANDS = 4 * SIGNATURE_SIDE
_MOST_BAND_ROWS = 256


@dataclass(frozen=True, eq=False)
class Measures:
    moments: Array
    """`[3, channels]`: how many finite values there are, their sum, and the sum of their squares."""
    signature: Array
    """The brightness in a grid of cells, on a scale of 0 to 255."""


def measure(picture: Array) -> Measures:
    height, width, channels = np.atleast_3d(picture).shape
    rows = picture.reshape(height, width * channels)
    band_rows = min(max(1, height // _BANDS), _MOST_BAND_ROWS)
    edges = np.append(np.arange(0, height, band_rows), height)
    if picture.dtype == np.uint8:
        sums, moments = _sum_bytes(rows, band_rows, channels)
    else:
        sums, moments = _sum_numbers(rows, edges, channels)
    weights = LUMA if channels >= 3 else (1.0,)
    gray = sum(weight * sums[:, at::channels] for at, weight in enumerate(weights)) / np.diff(edges)[:, None]
    signature = _cell_weights(tuple(edges.tolist())) @ gray @ _cell_weights(range(width + 1)).T
    return Measures(moments, (signature * _scale(picture, signature)).astype(np.float16))


def _sum_bytes(rows: Array, band_rows: int, channels: int) -> tuple[Array, Array]:
    """Integer arithmetic in narrow types, which is exact and several times faster than floats."""
    whole = len(rows) // band_rows * band_rows
    sums = rows[:whole].reshape(-1, band_rows, rows.shape[1]).sum(axis=1, dtype=np.uint16)
    if whole < len(rows):
        sums = np.vstack([sums, rows[whole:].sum(axis=0, dtype=np.uint16)])
    strips = (np.square(rows[top : top + 128], dtype=np.uint16) for top in range(0, len(rows), 128))
    squares = sum((strip.sum(axis=0, dtype=np.uint32).astype(np.float64) for strip in strips), np.zeros(1))
    columns = np.stack([np.full(rows.shape[1], len(rows)), sums.sum(axis=0, dtype=np.float64), squares])
    return sums.astype(np.float32), columns.reshape(3, -1, channels).sum(axis=1)


def _sum_numbers(rows: Array, edges: Array, channels: int) -> tuple[Array, Array]:
    sums, columns = [], np.zeros((3, rows.shape[1]))
    for top, bottom in pairwise(edges):
        finite = np.isfinite(rows[top:bottom])
        band = np.where(finite, rows[top:bottom], 0).astype(np.float64)
        sums.append(band.sum(axis=0))
        columns += [finite.sum(axis=0), sums[-1], np.square(band).sum(axis=0)]
    return np.array(sums), columns.reshape(3, -1, channels).sum(axis=1)


@lru_cache(maxsize=64)
def _cell_weights(edges: tuple[int, ...] | range) -> Array:
    """Each band's share in each cell. Cells cut through bands, so that a resized copy gets the same signature."""
    bands, cells = np.array(edges), np.linspace(0, edges[-1], SIGNATURE_SIDE + 1)[:, None]
    overlap = (np.minimum(cells[1:], bands[1:]) - np.maximum(cells[:-1], bands[:-1])).clip(0)
    return overlap / overlap.sum(axis=1, keepdims=True)


def _scale(picture: Array, signature: Array) -> float:
    """Deep images rarely use their type's range, so they are scaled by their own."""
    return 1 if picture.dtype == np.uint8 else 255 / (float(np.abs(signature).max()) or 1)

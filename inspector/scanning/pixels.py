"""Measures an image's pixels in one pass: channel sums for statistics, and a signature for finding duplicates."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from inspector.basics.values import LUMA, Array
from inspector.dataset.no_data import gaps_in

SIGNATURE_SIDE = 24
_SMALL_VALUES = 50_000
_STRIP_ROWS = 256  # So many squares of bytes still add up exactly in float32.


@dataclass(frozen=True, eq=False)
class Measures:
    moments: Array
    """The array is `[3, channels]`: how many values hold data, their sum, and the sum of their squares."""
    signature: Array
    """The signature is the brightness in a grid of cells, on a scale of 0 to 255."""


def measure(picture: Array, no_data: float | None = None) -> Measures:
    """Measures a picture, without its no-data, NaN and infinite values."""
    gaps = gaps_in(picture, no_data)
    return _measure_whole(picture) if gaps is None else _measure_around(np.atleast_3d(picture), np.atleast_3d(gaps))


def _measure_around(picture: Array, gaps: Array) -> Measures:
    """Measures a picture with gaps. In the signature they get the mean, or equal gaps would make images alike."""
    filled = np.where(gaps, 0, picture)
    moments = _measure_whole(filled).moments
    moments[0] -= np.count_nonzero(gaps, axis=(0, 1))
    np.copyto(filled, moments[1] / moments[0].clip(1), casting="unsafe", where=gaps)
    return Measures(moments, _measure_whole(filled).signature)


def _measure_whole(picture: Array) -> Measures:
    height, width, channels = np.atleast_3d(picture).shape
    if picture.size <= _SMALL_VALUES and picture.dtype == np.uint8:
        return _measure_small(np.atleast_3d(picture).astype(np.float64))
    rows = picture.reshape(height, width * channels)
    # Cells cut through pixels, so that a resized copy gets the same signature.
    tops, parts = np.divmod(np.linspace(0, height, SIGNATURE_SIDE + 1), 1)
    tops = tops.astype(np.intp)
    totals = np.zeros((2, rows.shape[1]))
    bands: list[Array] = []
    for top, bottom in pairwise(tops.tolist()):
        bands.append(np.zeros(rows.shape[1], np.float32 if picture.dtype == np.uint8 else np.float64))
        for start in range(top, bottom, _STRIP_ROWS):
            strip = _floats(rows[start : min(start + _STRIP_ROWS, bottom)])
            sums = strip.sum(axis=0)
            bands[-1] += sums
            totals[0] += sums
            totals[1] += np.einsum("ij,ij->j", strip, strip)
    cut_off = parts[:, None].astype(np.float32) * _floats(rows[tops.clip(max=height - 1)])
    cells = (np.array(bands) + np.diff(cut_off, axis=0)).reshape(SIGNATURE_SIDE, width, channels)
    gray = sum(weight * cells[..., at] for at, weight in enumerate(LUMA if channels >= 3 else (1.0,)))
    signature = gray @ _cell_weights(width) * (SIGNATURE_SIDE / height)
    counts = np.full(rows.shape[1], height)
    moments = np.array([[row[at::channels].sum() for at in range(channels)] for row in (counts, *totals)], np.float64)
    return Measures(moments, (signature * _scale(picture, signature)).astype(np.float16))


def _measure_small(numbers: Array) -> Measures:
    """Measures a small image in one piece, which spares it the overhead of strips."""
    height, width, channels = numbers.shape
    flat, ones = numbers.reshape(-1, channels), np.ones(height * width)
    gray = numbers[..., :3] @ LUMA if channels >= 3 else numbers[..., 0]
    signature = _cell_weights(height).T @ gray @ _cell_weights(width)
    return Measures(np.array([[len(flat)] * channels, ones @ flat, ones @ (flat * flat)]), signature.astype(np.float16))


def _floats(numbers: Array) -> Array:
    return numbers.astype(np.float32 if numbers.dtype == np.uint8 else np.float64)


@lru_cache(maxsize=64)
def _cell_weights(width: int) -> Array:
    """Returns each column's share in each cell."""
    columns, cells = np.arange(width)[:, None], np.linspace(0, width, SIGNATURE_SIDE + 1)
    return (np.minimum(cells[1:], columns + 1) - np.maximum(cells[:-1], columns)).clip(0) * (SIGNATURE_SIDE / width)


def _scale(picture: Array, signature: Array) -> float:
    """Returns the factor to 8 bits. Deep images rarely use their type's range, so they are scaled by their own."""
    return 1 if picture.dtype == np.uint8 else 255 / (float(np.abs(signature).max()) or 1)

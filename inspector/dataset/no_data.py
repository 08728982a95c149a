"""This module finds the number that stands for "no data" in a raster, and the pixels that hold it."""

import numpy as np

from inspector.basics.values import Array

_USUAL_LOW = (-999, -9999, -99999, -999999, -32767, -32768, -(2**31) + 1, -(2**31))
_USUAL_HIGH = (9999, 99999, 32767, 65535, 2**31 - 1, 2**32 - 1)
_HUGE = 1e19
"""Larger numbers are fill values: the limits of the float types, netCDF's 9.97e36 and climate models' 1e20."""
_LEAST_HIGH_SHARE = 0.005
"""If a smaller share of the pixels is at the top of an integer range, they are hot or saturated pixels."""


def no_data_in(pixels: Array, declared: float | None = None) -> float | None:
    """Returns a usual no-data number that lies far from the other values, or else the declared one if it occurs."""
    if pixels.dtype.itemsize > 1 and (sentinel := _sentinel(pixels)) is not None:
        return sentinel
    return declared if declared is not None and missing(pixels, declared).any() else None


def missing(pixels: Array, no_data: float) -> Array:
    """Marks the values that hold no data, in the shape of the pixels."""
    holds = pixels == no_data
    if pixels.ndim == 3 and (no_data == 0 or pixels.dtype.kind == "u"):
        # Real colors also reach black or white in some bands, but rarely in all.
        return np.broadcast_to(holds.all(axis=2, keepdims=True), pixels.shape)
    return holds


def gaps_in(pixels: Array, no_data: float | None) -> Array | None:
    """Marks no-data, NaN and infinity. Returns None if there is none of them."""
    gaps = ~np.isfinite(pixels) if pixels.dtype.kind == "f" else None
    if no_data is not None:
        gaps = missing(pixels, no_data) if gaps is None else gaps | missing(pixels, no_data)
    return gaps if gaps is not None and gaps.any() else None


def filled(pixels: Array, gaps: Array) -> Array:
    """Fills each band's gaps with its first real value, so that they add no new value and no strong edge."""
    bands = zip(np.moveaxis(np.atleast_3d(pixels), 2, 0), np.moveaxis(np.atleast_3d(gaps), 2, 0), strict=True)
    firsts = np.array([0 if own.all() else band.flat[own.argmin()] for band, own in bands], pixels.dtype)
    return np.where(gaps, firsts, pixels)


def _sentinel(pixels: Array) -> float | None:
    low, high = float(pixels.min()), float(pixels.max())
    if not np.isfinite([low, high]).all():
        finite = pixels[np.isfinite(pixels)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0, 0)
    for value in (low, high):
        if (abs(value) > _HUGE or value in _USUAL_LOW or value in _USUAL_HIGH) and _is_apart(pixels, value):
            return value
    return None


def _is_apart(pixels: Array, value: float) -> bool:
    holds = missing(pixels, value)
    rest = pixels[~holds & np.isfinite(pixels)]
    if value < 0 or value > _HUGE:
        return not rest.size or float(rest.min() if value < 0 else rest.max()) / value < 0.5
    # In a white or two-level picture, the highest value is real data.
    varies = rest.size > 0 and rest.min() < rest.max()
    # An area that the sensor did not cover touches the edge. A saturated object need not.
    is_at_edge = holds[[0, -1]].any() or holds[:, [0, -1]].any()
    return bool(varies and is_at_edge and rest.max() < value / 4 and holds.mean() >= _LEAST_HIGH_SHARE)

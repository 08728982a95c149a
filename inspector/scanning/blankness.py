"""Tells a blank image from one that is only dark or low in contrast."""

from enum import IntEnum

import numpy as np

from inspector.basics.values import Array

_PROBE_SIDE = 12
_MOST_STRAY_SHARE = 0.001
_MOST_NOISE_LEVELS, _MOST_NOISE_SHARE, _MOST_FLOAT_NOISE = 10, 0.04, 1e-3
"""Noise may span this many integer levels, this share of the brightness, or this much around a float's zero."""
_BLOCKS = 6


class Blankness(IntEnum):
    NONE = 0
    NEARLY = 1
    """The image has one value, apart from a few stray pixels or faint noise."""
    WHOLLY = 2


def blankness(picture: Array) -> Blankness:
    """Returns how blank a picture is. For nearly every real one, a small grid of pixels settles that."""
    planes = np.atleast_3d(picture)
    height, width, channels = planes.shape
    probe = planes[:: max(1, height // _PROBE_SIDE), :: max(1, width // _PROBE_SIDE)].reshape(-1, channels)
    if np.count_nonzero(probe[1:] != probe[:-1]) <= probe.size // 10:
        usual = np.sort(probe, axis=0)[len(probe) // 2]
        strays = np.count_nonzero((planes != usual).any(axis=2))
        if strays <= _MOST_STRAY_SHARE * height * width:
            return Blankness.NEARLY if strays else Blankness.WHOLLY
    if _is_faint(probe[:, 0]) and all(map(_is_faint_noise, np.moveaxis(planes, 2, 0))):
        return Blankness.NEARLY
    return Blankness.NONE


def _is_faint(numbers: Array) -> bool:
    low, high = float(numbers.min()), float(numbers.max())
    least = _MOST_FLOAT_NOISE if numbers.dtype.kind == "f" else _MOST_NOISE_LEVELS
    return high - low <= max(least, _MOST_NOISE_SHARE * abs(high))


def _is_faint_noise(band: Array) -> bool:
    """Noise averages out within a block, and a scene does not, however dark it is."""
    rows, columns = (side // _BLOCKS for side in band.shape)
    if rows * columns < 16 or not _is_faint(band):
        return False
    blocks = band[: rows * _BLOCKS, : columns * _BLOCKS].reshape(_BLOCKS, rows, _BLOCKS, columns)
    between = blocks.mean(axis=(1, 3), dtype=np.float64).var()
    return bool(between <= max(0.02, 3 / (rows * columns)) * blocks.var(dtype=np.float64))

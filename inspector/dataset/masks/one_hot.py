"""This module reads one-hot masks, which have a channel for each class, as the number of the channel that is set."""

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.decoding import Raster

NO_CHANNEL = -1
SEVERAL_CHANNELS = -2


def channel_numbers(raster: Raster) -> tuple[Array, int] | None:
    """Returns each pixel's channel and the number of channels, or None if the mask is not one-hot."""
    if not _is_one_hot(raster):
        return None
    is_set = raster.pixels != 0
    if raster.header.format == "NPY":
        # With more classes than rows or columns, the channels are not the shorter axis, so every axis is tried.
        is_set = max((is_set, np.moveaxis(is_set, 0, 2), np.moveaxis(is_set, 2, 0)), key=_is_exactly_one_hot)
    set_channels = is_set.sum(axis=2, dtype=np.int32)
    numbers = is_set.argmax(axis=2).astype(np.int32)
    numbers[set_channels == 0] = NO_CHANNEL
    numbers[set_channels > 1] = SEVERAL_CHANNELS
    return numbers, is_set.shape[2]


def _is_exactly_one_hot(is_set: Array) -> bool:
    return bool((is_set.sum(axis=2, dtype=np.int32) == 1).mean() > 0.9)


def _is_one_hot(raster: Raster) -> bool:
    header, pixels = raster.header, raster.pixels
    if header.channels == 1 or header.format not in ("NPY", "TIFF") or header.mode == "gray+alpha":
        return False
    highest = pixels.max()
    if header.channels in (3, 4):
        # Here 0 and 255 are colors, and equal channels are indices stored as RGB.
        if highest != 1 or (header.channels == 3 and (pixels == pixels[..., :1]).all()):
            return False
    elif highest not in (0, 1, 255):
        return False
    return bool(((pixels == 0) | (pixels == highest)).all())

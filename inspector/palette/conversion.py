"""This module applies a palette to a single mask, for use in the user's own code."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from inspector.basics import values
from inspector.basics.errors import DataError, InspectorError, reason
from inspector.basics.values import Array
from inspector.basics.wording import choose_from, listed
from inspector.dataset.decoding import Raster, npy
from inspector.dataset.masks.mask import Mask
from inspector.palette.census import Census
from inspector.palette.model import UNMAPPED, Palette
from inspector.palette.presets import adapted


def to_indices(palette: Palette, mask: Any, unmapped: str = "error") -> Array:
    if unmapped not in ("error", "ignore"):
        raise InspectorError(f"Unknown choice unmapped={unmapped!r}. {choose_from(unmapped, ('error', 'ignore'))}")
    decoded = _mask_of(mask)
    census = Census.of(decoded.entries, decoded.counts)
    match = census.match(adapted(palette, census))
    missing = match.indices == UNMAPPED
    if missing.any() and unmapped == "error":
        names = listed((values.spelled(values.decode(code)) for code in match.values[missing]), separator="; ")
        raise DataError(f'The palette has no class for {names}. Add them, or pass unmapped="ignore".')
    return decoded.paint(np.where(missing, palette.ignore_index, match.indices).astype(palette.dtype))


def _mask_of(mask: Any) -> Mask:
    if isinstance(mask, str | os.PathLike):
        return Mask.read(os.fspath(mask))
    try:
        return Mask.of(_raster_of(mask))
    except (ValueError, TypeError) as error:
        raise DataError(f"Cannot read the mask: {reason(error)}. Give an [H, W] or [H, W, C] array.") from error


def _raster_of(mask: Any) -> Raster:
    if hasattr(mask, "getpalette"):
        from inspector.dataset.decoding.pillow import pixels_and_colors

        pixels, colors = pixels_and_colors(mask.convert("RGBA") if mask.mode == "LA" else mask)
        return replace(npy.from_array(pixels, channels_last=True), colors=colors)
    array = np.asarray(mask)
    return npy.from_array(array, channels_last=array.ndim == 3 and array.shape[2] in (3, 4))

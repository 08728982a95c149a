"""This module converts an image of any depth and any number of bands to 8-bit RGB for display."""

import math
from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.no_data import gaps_in, no_data_in

_SAMPLED_PIXELS = 250_000
_STRIP_ROWS = 512


@dataclass(frozen=True)
class Tone:
    bands: tuple[int, ...] | None = None
    """Picks one band for gray, or three for red, green and blue. The default is the first ones."""
    clip: float | None = None
    """This percentage of pixels is clipped at each end. The default is 0.5, but 8-bit images are left alone."""


@dataclass(frozen=True, eq=False)
class Reduction:
    """Holds a smaller copy of a picture, in which each block of `step` by `step` pixels is averaged."""

    step: int
    picture: Array

    @classmethod
    def of(cls, picture: Array, step: int) -> "Reduction":
        from PIL import Image

        return cls(step, np.asarray(Image.fromarray(np.ascontiguousarray(picture)).reduce(step)))


def displayed(pixels: Array, tone: Tone | None = None, no_data: float | None = None) -> Array:
    """Returns 8-bit RGB. No-data values, declared or recognized, do not count toward the displayed range."""
    tone = tone or Tone()
    bands = np.atleast_3d(pixels)
    count = bands.shape[2]
    chosen = tone.bands if tone.bands and max(tone.bands) < count else (0, 1, 2) if count >= 3 else (0,)
    if chosen != tuple(range(count)):
        bands = bands[..., list(chosen)]
    if bands.dtype != np.uint8 or tone.clip is not None:
        bands = _stretched(bands, 0.5 if tone.clip is None else tone.clip, no_data)
    return bands if bands.shape[2] == 3 else np.broadcast_to(bands, (*bands.shape[:2], 3))


def stride_for(size: tuple[int, ...], longest_side: int) -> int:
    return max(1, math.ceil(max(size[:2]) / longest_side))


def _stretched(bands: Array, clip: float, declared: float | None) -> Array:
    step = stride_for(bands.shape, math.isqrt(_SAMPLED_PIXELS))
    sample = bands[::step, ::step]
    no_data = no_data_in(sample, declared)
    gaps = gaps_in(sample, no_data)
    finite = (sample if gaps is None else sample[~gaps]).astype(np.float64)
    low, high = np.percentile(finite, [clip, 100 - clip]) if finite.size else (0, 1)
    if high <= low and finite.size:
        low, high = finite.min(), finite.max()
    result = np.empty(bands.shape, np.uint8)
    for top in range(0, len(bands), _STRIP_ROWS):
        strip = bands[top : top + _STRIP_ROWS].astype(np.float64).clip(low, high)
        result[top : top + _STRIP_ROWS] = np.nan_to_num((strip - low) * (255 / ((high - low) or 1))).round()
    return result

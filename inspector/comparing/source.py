"""A prediction file is a mask, or else a model's raw scores, from which the mask follows."""

from dataclasses import replace

import numpy as np

from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array
from inspector.dataset.decoding import Raster, npy, read_raster
from inspector.dataset.masks.mask import Mask
from inspector.dataset.sources import RasterMask

SCORES = "scores"
"""A mask that was made from scores has this mode."""
_ROUGHER = 2
_PROBED_STEP = 3


class PredictionFile(RasterMask):
    __slots__ = ()

    def stamp(self) -> str | None:
        stamp = self.blob.stamp()
        return stamp and f"{stamp} prediction"  # As a label, a file of scores has other facts.

    def read(self) -> Mask:
        if not self.header().dtype.startswith("float"):
            return Mask.read(self.blob)
        raster = read_raster(self.blob)
        try:
            return Mask.of(_decided(raster))
        except ValueError as error:
            raise UnreadableFile(self.id, str(error)) from error


def _decided(raster: Raster) -> Raster:
    """Turns scores into class indices. Whole numbers are a mask already."""
    scores = raster.pixels
    if np.isnan(scores).any():
        raise ValueError("it holds NaN")
    if (scores == np.round(scores)).all():
        return raster
    indices = npy.from_array(_likeliest(raster).astype(np.uint16))
    return replace(indices, header=replace(indices.header, mode=SCORES))


def _likeliest(raster: Raster) -> Array:
    scores = raster.pixels
    if scores.ndim == 3:
        # The decoder takes the shorter end of the shape for the channels, which is wrong for [150, 128, 128].
        other = np.moveaxis(scores, 2, 0) if raster.header.channels_first else np.moveaxis(scores, 0, 2)
        is_other = raster.header.format == "NPY" and _roughness(other) > _ROUGHER * _roughness(scores)
        return (other if is_other else scores).argmax(axis=2)
    if scores.min() < 0:
        return scores > 0
    if scores.max() <= 1:
        return scores > 0.5
    raise ValueError("it holds fractions above 1, as a mask does that was resized with interpolation")


def _roughness(scores: Array) -> float:
    """Measures the steps along the last axis. Scores differ far more from class to class than from pixel to pixel."""
    return float(np.abs(np.diff(scores[::_PROBED_STEP, ::_PROBED_STEP].astype(np.float32))).mean())

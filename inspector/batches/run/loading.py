"""Reads a sample as a user's loader would, on the CPU."""

from dataclasses import dataclass

import numpy as np

from inspector.batches.picture import Picture, opens_in_pillow
from inspector.batches.setup import Targets
from inspector.dataset import Sample
from inspector.dataset.decoding import Raster, read_raster
from inspector.dataset.image import picture_of
from inspector.dataset.mask import Mask
from inspector.errors import UnreadableFile
from inspector.values import Array
from inspector.viewing.display import displayed


@dataclass(frozen=True, eq=False)
class Loaded:
    """Arrays are `[C, H, W]`."""

    image: Array
    picture: Picture
    mask: Array | None


def load(sample: Sample, targets: Targets) -> Loaded | UnreadableFile:
    try:
        raster = read_raster(sample.image)
        mask = _load_mask(sample.mask, targets) if sample.mask else None
    except UnreadableFile as error:
        return error
    if targets.as_rgb:
        rgb = displayed(picture_of(raster))
        return Loaded(np.array(np.moveaxis(rgb, 2, 0), order="C"), Picture.loaded(raster.header, as_rgb=True), mask)
    return Loaded(_as_pillow_gives(raster), Picture.loaded(raster.header), mask)


def _load_mask(path: str, targets: Targets) -> Array:
    mask = Mask.read(path)
    if not targets.palette and mask.header.channels > 1:
        return _as_pillow_gives(read_raster(path))
    labels = targets.labels(mask.entries, mask.header)
    return mask.paint(labels.astype(np.uint8 if 0 <= labels.min() <= labels.max() <= 255 else np.int32))[None]


def _as_pillow_gives(raster: Raster) -> Array:
    header, pixels = raster.header, raster.pixels
    if header.bits < 8 and header.mode == "gray":
        pixels = pixels * np.uint8(255 // (2**header.bits - 1))
    if header.channels > 1 and header.dtype == "uint16" and opens_in_pillow(header):
        pixels = (pixels >> 8).astype(np.uint8)[..., [0, 0, 0, 1] if header.mode == "gray+alpha" else slice(None)]
    if pixels.dtype in (np.uint16, np.uint32):  # Few torch operators take these.
        pixels = pixels.astype(np.int32)
    return np.array(np.moveaxis(np.atleast_3d(pixels), 2, 0), order="C")

"""This module reads a sample on the CPU, as a user's loader would."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from inspector.basics.advice import joined
from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array, colors_of
from inspector.batches.outcome import Stop
from inspector.batches.picture import Picture, opens_in_pillow
from inspector.batches.protocol import RunRequest
from inspector.batches.run.boxes import TensorBoxes
from inspector.batches.setup import Training
from inspector.dataset.decoding import Raster, read_raster
from inspector.dataset.image import converted, picture_of
from inspector.dataset.masks.mask import Mask
from inspector.dataset.sources import BoxSource, ImageSource, MaskSource


@dataclass(frozen=True, eq=False)
class LoadedPicture:
    """This holds an image or a mask as a `[C, H, W]` tensor. `picture` says what it would be in the user's code."""

    tensor: Tensor
    picture: Picture


@dataclass(frozen=True, eq=False)
class Loaded:
    pictures: list[LoadedPicture]
    """The image comes first, and then the mask or target picture if there is one."""
    boxes: TensorBoxes | None = None


def load(request: RunRequest, pinned: bool, position: int) -> Loaded | Stop:
    """Reads one sample. Pinned memory lets the copy to a GPU overlap with the GPU's work."""
    training, (sample, _) = request.training, request.samples[position]
    boxes = None
    try:
        raster = sample.image_source.read()
        mask = sample.annotation.read() if isinstance(sample.annotation, MaskSource) else None
        raster = training.image_fixes.raster(raster, mask.header if mask else None)
        loaded = [(_in_mode(raster, training.image_mode), training.loaded_image(raster.header))]
        match sample.annotation:
            case MaskSource() as mask_source if mask:
                loaded.append((_mask_pixels(mask_source, mask, training), training.loaded_mask(mask.header)))
            case BoxSource() as box_source:
                boxes = TensorBoxes.of(box_source.read(), raster.header.size)
            case ImageSource() as image_source:
                target = image_source.read()
                loaded.append((_in_mode(target, training.image_mode), training.loaded_mask(target.header)))
    except UnreadableFile as error:
        message = joined("OSError: ", error.cause)
        return Stop("load", "unreadable-file", message, (position,), error.path != sample.image)
    if boxes and training.loader.collate == "rois":
        for row, fault in boxes.table.faults(raster.header.size).items():
            message = f"ValueError: The box on line {boxes.table.lines[row]} {fault}."
            return Stop("load", "bad-box", message, (position,), in_mask=True)
    return Loaded([LoadedPicture(as_tensor(pixels, pinned), picture) for pixels, picture in loaded], boxes)


def as_tensor(pixels: Array, pinned: bool = False) -> Tensor:
    if pixels.dtype in (np.uint16, np.uint32):  # Few torch operators take these.
        pixels = pixels.astype(np.int32)
    tensor = torch.from_numpy(np.require(np.atleast_3d(pixels), requirements=["C", "W"]))
    return (tensor.pin_memory() if pinned else tensor).permute(2, 0, 1)


def _mask_pixels(mask_source: MaskSource, mask: Mask, training: Training) -> Array:
    picture = training.loaded_mask(mask.header)
    if picture.channels > 1:
        if mask_source.file:
            return _in_mode(read_raster(mask_source.file), "stored")
        return mask.paint(colors_of(mask.entries)[:, : mask.header.channels].astype(np.uint8))
    return training.labels(mask).astype(np.uint8 if picture.dtype == "uint8" else np.int32, copy=False)


def _in_mode(raster: Raster, mode: str) -> Array:
    header, pixels = raster.header, raster.pixels if mode == "stored" else picture_of(raster)
    if (header.bits < 8 and header.mode == "gray") or header.is_negative:
        pixels = picture_of(raster)
    if header.channels > 1 and header.dtype == "uint16" and opens_in_pillow(header):
        pixels = (pixels >> 8).astype(np.uint8)[..., [0, 0, 0, 1] if header.mode == "gray+alpha" else slice(None)]
    if mode == "stored":
        return pixels
    # Pillow's `convert` clips deep values, and does not scale them.
    narrow = pixels if pixels.dtype == np.uint8 else np.nan_to_num(pixels).clip(0, 255).astype(np.uint8)
    return converted(narrow, replace(header, mode="RGB"), "RGB" if mode == "rgb" else "gray", None)

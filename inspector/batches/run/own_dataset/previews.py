"""This module makes previews of whatever a Dataset returns: tensors, arrays or Pillow images, in any order of axes."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from inspector.basics.values import Array
from inspector.batches.protocol import OwnSample, SamplePicture
from inspector.batches.run.pictures import viewable
from inspector.devices import is_out_of_memory

_SIDE = 480
_CODED_MODES = ("1", "P", "PA", "CMYK", "YCbCr", "HSV")
# A table of boxes or keypoints has no more columns than this, and a mask is wider.
_MOST_COLUMNS = 6


def preview_of(index: int, image: Any, target: Any) -> OwnSample:
    try:
        return _preview(index, image, target)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        return OwnSample(index)


def _preview(index: int, image: Any, target: Any) -> OwnSample:
    pixels, labels = _as_tensor(image), _as_tensor(target)
    sample = OwnSample(
        index,
        image_shape=None if pixels is None else tuple(pixels.shape),
        target_shape=None if labels is None else tuple(labels.shape),
        label=labels.item() if labels is not None and labels.ndim == 0 else None,
    )
    if pixels is not None and isinstance(image, Image.Image) and image.mode in _CODED_MODES:
        pixels = _as_tensor(image.convert("RGB"))
    if (planes := _channels_first(pixels)) is None:
        return sample
    picture = SamplePicture(tuple(planes.shape), _small(planes), _small_mask(_channels_first(labels), planes))
    return replace(sample, picture=picture)


def _as_tensor(value: Any) -> Tensor | None:
    """Returns real numbers as a tensor on the CPU, and None for anything else."""
    if isinstance(value, Tensor):
        is_plain = value.layout == torch.strided and not (value.is_complex() or value.is_quantized or value.is_nested)
        return value.detach().cpu().as_subclass(Tensor) if is_plain else None
    if not isinstance(value, Image.Image | np.ndarray | np.generic | int | float):
        return None
    try:
        array = np.asarray(value)
    except (OSError, ValueError):  # Pillow decodes only now, and the file may be damaged or closed.
        return None
    if array.dtype.kind not in "buif":
        return None
    # The copy also cures negative strides and a foreign byte order, which torch refuses.
    return torch.from_numpy(array.astype(np.uint8 if array.dtype == np.uint8 else np.float64, order="C"))


def _channels_first(tensor: Tensor | None) -> Tensor | None:
    """Returns a picture as `[C, H, W]`, and None for what has no such shape."""
    if tensor is None or tensor.ndim not in (2, 3) or not tensor.numel():
        return None
    if tensor.ndim == 2:
        return tensor[None]
    first, middle, last = tensor.shape
    return tensor.permute(2, 0, 1) if first > 4 and last < min(first, middle) else tensor


def _small(planes: Tensor) -> Array:
    return viewable(planes, _step(planes)).numpy()


def _step(planes: Tensor) -> int:
    return math.ceil(max(planes.shape[1:]) / _SIDE)


def _small_mask(planes: Tensor | None, image: Tensor) -> Array | None:
    """Returns labels as `[H, W]`, and a target with colors or fractions as an RGB picture."""
    if planes is None or (planes.shape[1:] != image.shape[1:] and planes.shape[2] <= _MOST_COLUMNS):
        return None
    small = planes[:, :: _step(planes), :: _step(planes)].double().nan_to_num(0, 0, 0)
    if (small % 1).any():
        return _small(planes)
    if len(small) == 1:
        return small[0].long().numpy()
    is_one_hot = small.min() >= 0 and small.max() <= 1
    return small.argmax(dim=0).numpy() if is_one_hot else _small(planes)

"""This module predicts what Hugging Face's Mask2Former processor, with its defaults, does to a sample."""

import numpy as np

from inspector.basics import values
from inspector.basics.values import Codes
from inspector.batches.picture import Picture, Raises

_SHORT_SIDE, _LONG_SIDE, _DIVISOR = 800, 1333, 32


def processed_size(size: tuple[int, ...]) -> tuple[int, int]:
    """Scales the short side to 800, or the long one to 1333 if that is less, then rounds up to multiples of 32."""
    short, long = sorted(size)
    exact = _LONG_SIDE * short / long if long / short * _SHORT_SIDE > _LONG_SIDE else _SHORT_SIDE
    if round(exact) != short:
        short, long = round(exact), int(exact * long / short)
    height, width = (long, short) if size[1] < size[0] else (short, long)
    return (height + -height % _DIVISOR, width + -width % _DIVISOR)


def processed_shape(image: Picture) -> tuple[int, ...]:
    """Returns the shape of the processed image. A gray image comes out with three channels."""
    if image.channels not in (1, 3):
        raise Raises(
            f"RuntimeError: The size of tensor a ({image.channels}) must match the size of tensor b (3) "
            "at non-singleton dimension 1"
        )
    return (3, *processed_size(image.size))


def brightness(entries: Codes) -> Codes:
    """Returns the gray value that Pillow's `convert("L")` gives each mask entry. Values above 255 are clipped."""
    luma = (values.colors_of(entries)[:, :3] @ np.array([19595, 38470, 7471]) + 0x8000) >> 16
    return np.where(values.kind_of(entries) == values.INTEGER, values.numbers_of(entries), luma).clip(0, 255)

"""This module checks whether Pillow, which most loaders use, can read an unusual file correctly.

The decoders only come here for files that are out of the ordinary, so other files pay nothing for it.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image, PngImagePlugin, TiffImagePlugin

from inspector.basics.errors import reason
from inspector.dataset.decoding.raster import Header, Raster, with_color_depth

# Pillow logs some refusals before it raises them.
logging.getLogger("PIL").addHandler(logging.NullHandler())


def png_error(content: bytes) -> str | None:
    """Returns what Pillow raises on this PNG, if anything."""
    return _error_of(lambda: PngImagePlugin.PngImageFile(BytesIO(content)).load())


def with_tiff_opened(file: BinaryIO, header: Header) -> Header:
    """Notes in the header whether Pillow refuses the file, or loses bands or bits. It decodes no pixels."""
    try:
        image = _tiff(file)
    except Exception:  # `Image.open` turns these into one error.
        return replace(header, pillow_error="UnidentifiedImageError: cannot identify image file")
    if (bands := len(image.getbands())) < header.channels:
        return replace(header, pillow_loss=f"reads {bands} of its {header.channels} bands")
    return with_color_depth(header)


def with_tiff_decoded(file: BinaryIO, raster: Raster) -> Raster:
    """Notes in the header whether Pillow lacks the codec, or decodes other numbers."""
    header = raster.header
    if header.has_quirk or header.pixel_count > (Image.MAX_IMAGE_PIXELS or header.pixel_count):
        return raster
    image = _tiff(file)
    if error := _error_of(image.load):
        return replace(raster, header=replace(header, pillow_error=error))
    # Pillow turns and scales such files on purpose, and lossy decoders differ by a level or two.
    is_comparable = header.orientation == 1 and header.bits >= 8 and not (header.is_negative or header.lossy)
    if is_comparable and not np.array_equal(np.asarray(image), raster.pixels, equal_nan=True):
        return replace(
            raster, header=replace(header, pillow_loss=f"gives other numbers than the {header.dtype} stored")
        )
    return raster


def _tiff(file: BinaryIO) -> Image.Image:
    file.seek(0)
    return TiffImagePlugin.TiffImageFile(file)


def _error_of(load: Callable[[], object]) -> str | None:
    try:
        load()
    except Exception as error:  # Whatever it is, the user's loader would get it too.
        return f"{type(error).__name__}: {reason(error)}"
    return None

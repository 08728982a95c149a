"""This module makes the file of an exported image: a copy of the original where possible, or else a new one."""

import io
import os
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.decoding import EXTENSIONS, Header, Raster
from inspector.exporting.converting.conversion import Conversion
from inspector.exporting.converting.encoding import SUFFIXES, encode_image
from inspector.exporting.converting.geometry import Geometry


class ImageFile(NamedTuple):
    suffix: str
    content: bytes
    header: Header
    """A reader will find this header in the file."""


def image_file(conversion: Conversion, geometry: Geometry, pixels: Array) -> ImageFile:
    """Copies or encodes the image. `pixels` are the conversion's picture with the geometry applied."""
    form, layout, original = conversion.recipe.form, conversion.recipe.layout, conversion.raster.header
    if geometry.keeps(original.size) and form.keeps(original, layout) and (copy := _copy(conversion)):
        return copy
    format, result = form.format_for(original, layout), form.result(original)
    header = Header(
        format=format,
        height=pixels.shape[0],
        width=pixels.shape[1],
        mode=result.mode,
        channels=result.channels,
        dtype=result.dtype,
        bits=pixels.itemsize * 8,
        lossy=format == "JPEG",
        channels_first=format == "NPY" and form.channels_first,
        no_data=conversion.no_data,
    )
    return ImageFile(SUFFIXES[format], encode_image(pixels, header), header)


def _copy(conversion: Conversion) -> ImageFile | None:
    source = conversion.item.sample.image_source
    content = source.encoded()
    if content is None or not _pillow_agrees(content, conversion.raster):
        return None
    header, suffix = replace(conversion.raster.header, no_data=conversion.no_data), os.path.splitext(source.id)[1]
    keeps_suffix = EXTENSIONS.get(suffix.lower()) == header.format and not conversion.recipe.layout.formats
    return ImageFile(suffix if keeps_suffix else SUFFIXES[header.format], content, header)


def _pillow_agrees(content: bytes, raster: Raster) -> bool:
    """Tells whether Pillow reads the same pixels. A TIFF may use codecs that Pillow lacks, or flags that it obeys."""
    if raster.header.format != "TIFF":
        return True
    from PIL import Image

    with suppress(Exception), Image.open(io.BytesIO(content), formats=["TIFF"]) as image:
        return np.array_equal(np.asarray(image), raster.pixels)
    return False

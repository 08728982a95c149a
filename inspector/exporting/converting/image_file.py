"""An exported image as a file: a copy of its source where that will do, or else encoded anew."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inspector.basics.errors import UnreadableFile, reason
from inspector.basics.values import Array
from inspector.dataset.decoding import EXTENSIONS, Header
from inspector.exporting.converting.conversion import Conversion
from inspector.exporting.converting.encoding import SUFFIXES, encode_image
from inspector.exporting.converting.geometry import Geometry


class ImageFile(NamedTuple):
    suffix: str
    content: bytes
    header: Header
    """As a reader will find it."""


def image_file(conversion: Conversion, geometry: Geometry, pixels: Array) -> ImageFile:
    """`pixels` are the conversion's picture after the geometry."""
    form, layout, source = conversion.recipe.form, conversion.recipe.layout, conversion.raster.header
    if geometry.keeps(source.size) and form.keeps(source, layout) and _pillow_agrees(conversion):
        return _copy(conversion)
    format, result = form.format_for(source, layout), form.result(source)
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


def _copy(conversion: Conversion) -> ImageFile:
    path, header = Path(conversion.item.sample.image), replace(conversion.raster.header, no_data=conversion.no_data)
    keeps_suffix = EXTENSIONS.get(path.suffix.lower()) == header.format and not conversion.recipe.layout.formats
    try:
        return ImageFile(path.suffix if keeps_suffix else SUFFIXES[header.format], path.read_bytes(), header)
    except OSError as error:
        raise UnreadableFile(str(path), reason(error)) from error


def _pillow_agrees(conversion: Conversion) -> bool:
    """TIFF has codecs that Pillow lacks, and flags that it acts on."""
    if conversion.raster.header.format != "TIFF":
        return True
    from PIL import Image

    with suppress(Exception), Image.open(conversion.item.sample.image, formats=["TIFF"]) as image:
        return np.array_equal(np.asarray(image), conversion.raster.pixels)
    return False

"""This module makes the bytes of exported files. An image is copied where possible, and encoded otherwise."""

import io
import os
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.decoding import EXTENSIONS, Header, Raster, png
from inspector.exporting.converting.conversion import Conversion
from inspector.exporting.converting.geometry import Geometry
from inspector.palette import Palette
from inspector.palette.adapting import VOC_VOID

SUFFIXES = {"PNG": ".png", "JPEG": ".jpg", "TIFF": ".tif", "NPY": ".npy", "BMP": ".bmp", "GIF": ".gif", "WEBP": ".webp"}
TIFF_SOFTWARE = "mask-inspector"
"""Marks the plain TIFF files that an export's `dataset.py` reads by itself."""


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


def encode_image(pixels: Array, header: Header) -> bytes:
    format = header.format
    if format == "PNG":
        return png.encode(pixels)
    content = io.BytesIO()
    if format == "NPY":
        stored = np.moveaxis(np.atleast_3d(pixels), 2, 0) if header.channels_first else pixels
        np.save(content, np.ascontiguousarray(stored), allow_pickle=False)
    elif format == "JPEG":
        from PIL import Image

        Image.fromarray(np.ascontiguousarray(pixels)).save(content, "JPEG", quality=95, subsampling=0)
    else:
        import tifffile

        from inspector.dataset.decoding.tiff import NO_DATA_TAG

        is_color = (pixels.shape[2:] == (3,) and pixels.dtype == np.uint16) or header.kind in ("RGB", "RGBA")
        has_alpha = header.kind in ("RGBA", "gray+alpha")
        tifffile.imwrite(
            content,
            pixels,
            byteorder="<",
            photometric="rgb" if is_color else "minisblack",
            extrasamples=["unassalpha"] if has_alpha else None,
            extratags=[] if header.no_data is None else [(NO_DATA_TAG, "s", 0, f"{header.no_data:.17g}", True)],
            planarconfig="contig" if pixels.ndim == 3 else None,
            compression="zlib",
            metadata=None,
            software=TIFF_SOFTWARE,
            maxworkers=1,
        )
    return content.getvalue()


def mask_colors(palette: Palette) -> list[tuple[int, ...]]:
    """Returns all 256 colors of a palette PNG. Each is unique, since some readers look the index up by its color."""
    wanted = {255: VOC_VOID} | {label.index: label.color for label in palette.classes}
    owners: dict[tuple[int, ...], int] = {}
    for index, color in wanted.items():
        owners.setdefault(color, index)
    kept = {index: color for color, index in owners.items()}
    spare = (color for number in range(512) if (color := (1, 2 + number // 256, number % 256)) not in owners)
    return [kept.get(index) or next(spare) for index in range(256)]

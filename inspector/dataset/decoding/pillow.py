"""This module decodes JPEG, GIF, BMP and WebP with Pillow.

The format's own reader is called directly. `Image.open` would refuse large files by a process-wide limit, which is
not ours to change, and could hand the file to any of some forty other readers.
"""

import struct
import zlib
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from io import BytesIO
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from PIL import Image, ImageFile

from inspector.basics.values import Array
from inspector.dataset.decoding.exif import orientation_in
from inspector.dataset.decoding.raster import Header, Raster, color_table

_FORMATS = {b"\xff": "Jpeg", b"G": "Gif", b"B": "Bmp", b"R": "WebP"}
_MODES = {"1": "gray", "L": "gray", "LA": "gray+alpha", "P": "palette", "RGB": "RGB", "RGBA": "RGBA", "CMYK": "CMYK"}


def read_header(file: BinaryIO) -> Header:
    image = _open(file)
    return Header(
        str(image.format),
        image.height,
        image.width,
        _MODES[image.mode],
        len(image.getbands()),
        bits=1 if image.mode == "1" else 8,
        orientation=orientation_in(image.info.get("exif")),
        lossy=image.format == "JPEG" or (image.format == "WEBP" and _is_lossy_webp(file)),
        quantization=_quantization(image) if image.format == "JPEG" else 0,
    )


def decode(file: BinaryIO, header: Header) -> Raster:
    if (header.format, header.mode) == ("JPEG", "RGB") and (pixels := _whole_jpeg(file)) is not None:
        return Raster(header, pixels)
    image = _open(file)
    if image.format == "BMP" and image.mode == "1" and _bmp_depth(file) > 1:
        return Raster(replace(header, pillow_loss="takes its bytes for single bits"), _two_color_bmp(file))
    return Raster(header, *pixels_and_colors(image))


def pixels_and_colors(image: Image.Image) -> tuple[Array, Array | None]:
    pixels = np.asarray(image)
    if image.mode == "1":
        return pixels.astype(np.uint8), None
    if image.mode == "P":
        return pixels, color_table(np.array(image.getpalette() or [], np.uint8).reshape(-1, 3))
    return pixels, None


def _open(file: BinaryIO) -> ImageFile.ImageFile:
    file.seek(0)
    format = _FORMATS[file.read(1)]
    file.seek(0)
    return getattr(import_module(f"PIL.{format}ImagePlugin"), f"{format}ImageFile")(file)


def _quantization(image: Any) -> int:
    return zlib.crc32(repr((image.quantization, image.layer)).encode())


def _whole_jpeg(file: BinaryIO) -> Array | None:
    """Decodes in two thirds of Pillow's time. Truncated files are left to Pillow, as this decoder accepts them."""
    file.seek(0)
    data = file.read()
    if data.endswith(b"\xff\xd9"):
        with suppress(imagecodecs.Jpeg8Error):
            return imagecodecs.jpeg8_decode(data, outcolorspace="RGB")
    return None


def _is_lossy_webp(file: BinaryIO) -> bool:
    file.seek(12)
    while len(head := file.read(8)) == 8:
        name, length = struct.unpack("<4sI", head)
        if name in (b"VP8 ", b"VP8L"):
            return bool(name == b"VP8 ")
        file.seek(16 if name == b"ANMF" else length + length % 2, 1)
    return False


def _bmp_depth(file: BinaryIO) -> int:
    file.seek(14)
    head = file.read(16)
    is_os2 = struct.unpack_from("<I", head)[0] == 12
    return int(struct.unpack_from("<H", head, 10 if is_os2 else 14)[0])


def _two_color_bmp(file: BinaryIO) -> Array:
    """Changes the second palette color before decoding, as Pillow takes any black and white BMP for 1-bit."""
    file.seek(0)
    data = bytearray(file.read())
    second_color = 14 + struct.unpack_from("<I", data, 14)[0] + 4
    data[second_color] = 7
    return np.asarray(_open(BytesIO(data)))

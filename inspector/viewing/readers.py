"""This module shows what Pillow and OpenCV would return for a mask."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.errors import reason
from inspector.basics.values import Array
from inspector.dataset.decoding import Raster, read_raster
from inspector.dataset.image import picture_of, turned
from inspector.dataset.masks.mask import run_starts


@dataclass(frozen=True, eq=False)
class Reader:
    call: str
    pixels: Array | None
    problem: str = ""

    def distinct(self) -> tuple[Array, Array]:
        """Returns the distinct pixel values, one per row, and an image of each pixel's row number."""
        assert self.pixels is not None
        pixels = self.pixels.reshape(self.pixels.shape[0] * self.pixels.shape[1], -1)
        starts = run_starts(pixels)
        rows, slots = np.unique(pixels[starts], axis=0, return_inverse=True)
        return rows, np.repeat(slots.ravel(), np.diff(starts, append=len(pixels))).reshape(self.pixels.shape[:2])


def readers_of(path: str) -> list[Reader]:
    raster = read_raster(path)
    return [_pillow(path, None), _pillow(path, "L"), _opencv(raster)]


def _pillow(path: str, mode: str | None) -> Reader:
    from PIL import Image

    call = f"np.array(Image.open(f){f'.convert({mode!r})' if mode else ''})"
    try:
        with Image.open(path, formats=["PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP"]) as image:
            return Reader(call, np.array(image.convert(mode) if mode else image))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        return Reader(call, None, f"{type(error).__name__}: {reason(error)}")


def _opencv(raster: Raster) -> Reader:
    """Imitates OpenCV, whose Qt plugins clash with ours. It returns 8-bit BGR, turned by EXIF, without alpha."""
    call, header = "cv2.imread(f)", raster.header
    if header.format == "NPY" or header.dtype not in ("uint8", "uint16") or header.channels > 4:
        return Reader(call, None, "It returns None.")
    pixels = np.atleast_3d(turned(picture_of(raster), header.orientation))
    bgr = pixels[..., [2, 1, 0] if pixels.shape[2] >= 3 else [0, 0, 0]]
    return Reader(call, (bgr >> 8).astype(np.uint8) if header.dtype == "uint16" else bgr)

"""TIFF with any bands, pages and dtype, through tifffile. Pages of one size become bands."""

import logging
import math
from typing import Any, BinaryIO

import numpy as np
import tifffile

from inspector.dataset.decoding.exif import ORIENTATION_TAG, valid_orientation
from inspector.dataset.decoding.raster import Header, Raster, color_table, mode_for

_LOSSY = (tifffile.COMPRESSION.JPEG, tifffile.COMPRESSION.OJPEG)

# tifffile logs what it finds odd. Faults that matter raise, and are reported with the file's name.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def read_header(file: BinaryIO) -> Header:
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        series = _series(tiff)
        page = series[0].keyframe
        channels = sum(math.prod(part.shape) for part in series) // (page.imagelength * page.imagewidth)
        dtype = np.dtype(np.uint8 if page.dtype == np.bool_ else page.dtype)
        is_inverted = page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and channels == 1 and dtype == np.uint8
        return Header(
            "TIFF",
            page.imagelength,
            page.imagewidth,
            _mode(page, channels),
            channels,
            dtype.name,
            bits=page.bitspersample if isinstance(page.bitspersample, int) else 8,
            orientation=valid_orientation(page.tags.valueof(ORIENTATION_TAG)),
            lossy=page.compression in _LOSSY,
            white_is_zero=bool(is_inverted),
        )


def decode(file: BinaryIO, header: Header) -> Raster:
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        series = _series(tiff)
        page = series[0].keyframe
        # `shaped` is (planes, depth, height, width, interleaved samples), whatever axes the file's writer named.
        stacks = [part.asarray(maxworkers=1).reshape(-1, *header.size, page.shaped[-1]) for part in series]
        stack = stacks[0] if len(stacks) == 1 else np.concatenate(stacks)
        pixels = np.moveaxis(stack, 0, 2).reshape(*header.size, -1).astype(header.dtype, copy=False)
        colors = _colors(page) if header.mode == "palette" else None
    return Raster(header, pixels[..., 0] if header.channels == 1 else pixels, colors)


def _series(tiff: tifffile.TiffFile) -> list[Any]:
    """The first image and those like it. Previews and pyramid levels have other sizes."""
    if not tiff.series:
        raise ValueError("it holds no image")
    first = tiff.series[0]
    return [part for part in tiff.series if (part.keyframe.shaped, part.dtype) == (first.keyframe.shaped, first.dtype)]


def _mode(page: Any, channels: int) -> str:
    photometric = tifffile.PHOTOMETRIC
    if channels == 1:
        return "palette" if page.photometric == photometric.PALETTE and page.colormap is not None else "gray"
    if channels != page.samplesperpixel:
        return "bands"
    if page.photometric == photometric.SEPARATED and channels == 4:
        return "CMYK"
    has_alpha = any(sample != tifffile.EXTRASAMPLE.UNSPECIFIED for sample in page.extrasamples)
    if channels == 2 and has_alpha:
        return "gray+alpha"
    is_color = page.photometric in (photometric.RGB, photometric.YCBCR)
    return mode_for(channels) if is_color and (channels == 3 or has_alpha) else "bands"


def _colors(page: Any) -> Any:
    rgb = page.colormap.T
    return color_table(rgb >> 8 if rgb.max() > 255 else rgb, length=max(256, 2**page.bitspersample))

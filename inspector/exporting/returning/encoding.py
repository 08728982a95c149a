"""This module encodes new pixels as a file of the dataset is encoded."""

import gzip
import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.decoding import Raster, png
from inspector.dataset.decoding.npy import read_array
from inspector.dataset.decoding.volumes import open_nifti
from inspector.exporting.returning.repainting import Unwritable

_KEPT_TIFF_TAGS = (274, 33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113)
"""These hold the orientation, the place on a map, and GDAL's notes."""


def encoded_like(original: bytes, raster: Raster) -> bytes:
    encode = {"PNG": png.reencode, "TIFF": _tiff, "NPY": _npy}.get(raster.header.format, _with_pillow)
    try:
        return encode(original, raster)
    except (ValueError, OSError, NotImplementedError, RuntimeError, KeyError) as error:
        raise Unwritable(f"this kind of {raster.header.format} cannot be written") from error


def nifti_with(original: bytes, axis: int, slices: Mapping[int, Array]) -> bytes:
    """Returns the volume with these slices replaced. Its header stays, and so its place in space."""
    image = open_nifti(io.BytesIO(original))
    if (image.dataobj.slope, image.dataobj.inter) != (1, 0):
        raise Unwritable("its volume scales its numbers")
    voxels = np.asarray(image.dataobj).copy()
    planes = np.moveaxis(voxels.reshape((*voxels.shape, 1, 1)[:3]), axis, 0)
    for index, pixels in slices.items():
        if pixels.shape != planes.shape[1:]:
            raise Unwritable("its slice no longer has the size of its volume")
        planes[index] = pixels
    content: bytes = type(image)(np.moveaxis(planes, 0, axis).reshape(voxels.shape), None, image.header).to_bytes()
    return gzip.compress(content, 6, mtime=0) if original.startswith(b"\x1f\x8b") else content


def _npy(original: bytes, raster: Raster) -> bytes:
    stored, content = read_array(io.BytesIO(original)), io.BytesIO()
    pixels = np.atleast_3d(raster.pixels)
    pixels = np.moveaxis(pixels, 2, 0) if raster.header.channels_first else pixels
    shape = raster.header.size if stored.ndim == 2 else (*stored.shape[:-3], *pixels.shape)
    np.save(content, np.ascontiguousarray(pixels.reshape(shape), stored.dtype), allow_pickle=False)
    return content.getvalue()


def _tiff(original: bytes, raster: Raster) -> bytes:
    import tifffile

    content = io.BytesIO()
    with tifffile.TiffFile(io.BytesIO(original)) as tiff:
        page: Any = tiff.series[0].keyframe
        planes = np.moveaxis(raster.pixels.reshape(*raster.header.size, -1, page.shaped[-1]), 2, 0)
        planes = planes[..., 0] if page.shaped[-1] == 1 else planes
        colormap = None
        if raster.colors is not None:
            colormap, colors = page.colormap.copy(), raster.colors[: page.colormap.shape[1], :3].T.astype(np.uint16)
            scale = 257 if colormap.max() > 255 else 1
            colormap = np.where((colormap >> 8 if scale > 1 else colormap) == colors, colormap, colors * scale)
        tags = (page.tags[code] for code in _KEPT_TIFF_TAGS if code in page.tags)
        tifffile.imwrite(
            content,
            (planes[0] if len(planes) == 1 else planes).astype(page.dtype),
            byteorder=tiff.byteorder,
            bigtiff=tiff.is_bigtiff,
            photometric=page.photometric,
            planarconfig=page.planarconfig if page.samplesperpixel > 1 else None,
            extrasamples=page.extrasamples or None,
            colormap=colormap,
            compression=page.compression if page.compression in tifffile.TIFF.COMPRESSORS and page.dtype != bool else 1,
            resolution=page.resolution,
            resolutionunit=page.resolutionunit,
            extratags=[(tag.code, tag.dtype, tag.count, tag.value, True) for tag in tags],
            metadata=None,
            maxworkers=1,
        )
    return content.getvalue()


def _with_pillow(original: bytes, raster: Raster) -> bytes:
    from PIL import Image

    header, content = raster.header, io.BytesIO()
    image = Image.fromarray(raster.pixels.astype(bool) if header.bits == 1 else raster.pixels)
    if raster.colors is not None:
        image.putpalette(raster.colors[:, :3].tobytes())
    with Image.open(io.BytesIO(original), formats=[header.format]) as stored:
        kept = {name: stored.info[name] for name in ("transparency", "exif") if name in stored.info}
    image.save(content, header.format, lossless=True, exact=True, optimize=False, **kept)
    return content.getvalue()

"""This module decodes NIfTI files and TIFF stacks as arrays of three axes and the channels."""

import gzip
import logging
import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, BinaryIO

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.decoding.raster import NIFTI, TIFF_STACK, Header
from inspector.dataset.decoding.reading import reading
from inspector.storage.blobs import blob_at

NIFTI_EXTENSIONS = (".nii", ".nii.gz")
MOST_BYTES = 8 * 2**30
_MOST_DEFLATION = 1100
_NIFTI_2_HEADER_BYTES = 540


@dataclass(frozen=True)
class VolumeHeader:
    format: str
    shape: tuple[int, ...]
    """These are the three axes of space. For NIfTI they are x, y and z, as nibabel gives them."""
    channels: int
    dtype: str
    affine: tuple[float, ...] = ()
    """This is the 4 × 4 matrix from voxels to millimeters, row by row."""
    is_rgb: bool = False
    names_depth: bool = True
    """The file says that its pages are depth or time, and not channels."""

    @property
    def spacing(self) -> list[float]:
        return np.linalg.norm(np.reshape(self.affine, (4, 4))[:3, :3], axis=0).tolist() if self.affine else []

    def slice_header(self, axis: int) -> Header:
        height, width = (side for at, side in enumerate(self.shape) if at != axis)
        mode = "gray" if self.channels == 1 else "RGB" if self.is_rgb else "bands"
        return Header(self.format, height, width, mode, self.channels, self.dtype, 8 * np.dtype(self.dtype).itemsize)


def is_nifti(path: str) -> bool:
    return path.lower().endswith(NIFTI_EXTENSIONS)


def read_volume_header(path: str) -> VolumeHeader:
    return _header_once(path, blob_at(path).stamp())


def read_volume(path: str) -> Array:
    """Returns the voxels as `[*shape, channels]`. A NIfTI file's slope and intercept are applied."""
    header = read_volume_header(path)
    with reading(path) as file, np.errstate(all="ignore"):
        voxels = np.asarray(open_nifti(file).dataobj) if header.format == NIFTI else _stack(file)
        return voxels.reshape(*header.shape, header.channels).astype(header.dtype, copy=False)


@lru_cache(maxsize=1024)
def _header_once(path: str, stamp: str | None) -> VolumeHeader:
    with reading(path) as file, np.errstate(all="ignore"):
        header = _nifti_header(file) if is_nifti(path) else _stack_header(file)
        size = math.prod(header.shape) * header.channels * np.dtype(header.dtype).itemsize
        if min(*header.shape, header.channels) <= 0:
            raise ValueError("it has no voxels")
        if size > MOST_BYTES:
            raise ValueError(f"its voxels need {size / 2**30:,.0f} GB, and the limit is 8 GB")
        if header.format == NIFTI and math.prod(header.shape) > _MOST_DEFLATION * blob_at(path).size():
            raise ValueError("it is far too short for the voxels that its header states")
        return header


def open_nifti(file: Any) -> Any:
    import nibabel

    logging.getLogger("nibabel.global").setLevel(logging.CRITICAL + 1)  # What matters is raised too.
    is_packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    stream = gzip.GzipFile(fileobj=file) if is_packed else file
    start = stream.read(4)
    stream.seek(0)
    is_second = _NIFTI_2_HEADER_BYTES in (int.from_bytes(start, "little"), int.from_bytes(start, "big"))
    kind = nibabel.Nifti2Image if is_second else nibabel.Nifti1Image
    return kind.from_file_map({"image": nibabel.FileHolder(fileobj=stream)}, mmap=False)


def _nifti_header(file: BinaryIO) -> VolumeHeader:
    image = open_nifti(file)
    dtype, shape = image.get_data_dtype(), (*image.shape, 1, 1, 1)
    if dtype.kind not in "iuf" or dtype.itemsize > 8:
        raise ValueError(f"it holds {image.header.get_value_label('datatype')}, not plain numbers")
    is_scaled = (image.dataobj.slope, image.dataobj.inter) != (1, 0)
    name = np.result_type(dtype, np.float32).name if is_scaled else dtype.name
    affine = tuple(np.nan_to_num(image.affine).ravel().tolist())
    return VolumeHeader(NIFTI, tuple(map(int, shape[:3])), int(math.prod(shape[3:])), name, affine)


def _stack_header(file: BinaryIO) -> VolumeHeader:
    import tifffile

    from inspector.dataset.decoding.tiff import alike_series

    with tifffile.TiffFile(file) as tiff:
        series = alike_series(tiff)
        first, page = series[0], series[0].keyframe
        sides = dict(zip(first.axes, first.shape, strict=True))
        channels = sides.get("C", 1) * sides.get("S", 1)
        depth = sum(math.prod(part.shape) for part in series) // (page.imagelength * page.imagewidth * channels)
        dtype = np.dtype(np.uint8 if page.dtype == np.bool_ else page.dtype)
        header = VolumeHeader(TIFF_STACK, (depth, page.imagelength, page.imagewidth), channels, dtype.name)
        is_rgb = channels == 3 and page.photometric == tifffile.PHOTOMETRIC.RGB
        return replace(header, is_rgb=is_rgb, names_depth=not set(first.axes).isdisjoint("ZT"))


def _stack(file: BinaryIO) -> Array:
    import tifffile

    from inspector.dataset.decoding.tiff import alike_series

    parts = []
    with tifffile.TiffFile(file) as tiff:
        for series in alike_series(tiff):
            channels = [at for at, name in enumerate(series.axes) if name in "CS"]
            parts.append(np.moveaxis(series.asarray(maxworkers=1), channels, range(-len(channels), 0)).ravel())
    return parts[0] if len(parts) == 1 else np.concatenate(parts)

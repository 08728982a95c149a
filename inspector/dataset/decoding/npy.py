"""This module decodes NumPy `.npy` arrays of numbers. Nothing is ever unpickled."""

import threading
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy_format

from inspector.basics.values import Array
from inspector.dataset.decoding.raster import Header, Raster, mode_for

NUMPY_PARSER = threading.Lock()
"""NumPy reads a file's header with `ast`, which in Python 3.11 can fail if two threads use it at once."""


def read_header(file: BinaryIO) -> Header:
    file.seek(0)
    is_first_version = npy_format.read_magic(file) == (1, 0)
    parse = npy_format.read_array_header_1_0 if is_first_version else npy_format.read_array_header_2_0
    with NUMPY_PARSER:
        shape, _, dtype = parse(file)
    if dtype.kind not in "biuf":
        raise ValueError(f"it holds {dtype}, not plain numbers")
    header = _header(_channels_last(np.broadcast_to(np.zeros((), dtype), shape)))
    return replace(header, channels_first=len(shape) > 2 and shape[-3] < shape[-1])


def decode(file: BinaryIO, header: Header) -> Raster:
    file.seek(0)
    return replace(from_array(read_array(file)), header=header)


def read_array(file: BinaryIO) -> Array:
    with NUMPY_PARSER:
        return npy_format.read_array(file, allow_pickle=False)


def from_array(array: Array, channels_last: bool = False) -> Raster:
    pixels = array if channels_last else _channels_last(array)
    header = _header(pixels)
    return Raster(header, pixels.astype(header.dtype, copy=False))


def _header(pixels: Array) -> Header:
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    dtype = np.dtype(np.uint8 if pixels.dtype == np.bool_ else pixels.dtype)
    mode = mode_for(channels) if dtype == np.uint8 or channels != 4 else "bands"
    return Header("NPY", pixels.shape[0], pixels.shape[1], mode, channels, dtype.name, dtype.itemsize * 8)


def _channels_last(array: Array) -> Array:
    """Moves the channels to the end. They are taken to be the shorter of the first and last axis."""
    if array.ndim == 4 and array.shape[0] == 1:
        array = array[0]
    if array.ndim not in (2, 3):
        raise ValueError(f"its shape is {list(array.shape)}, and a picture has 2 or 3 axes")
    if array.ndim == 3 and array.shape[0] < array.shape[2]:
        array = np.moveaxis(array, 0, 2)
    return array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array

"""What a decoder returns."""

from dataclasses import dataclass, replace

import numpy as np

from inspector.basics.values import Array


@dataclass(frozen=True, slots=True)
class Header:
    """What a file says about itself, before its pixels are read."""

    format: str
    height: int
    width: int
    mode: str
    """`gray`, `gray+alpha`, `palette`, `RGB`, `RGBA`, `CMYK` or `bands`."""
    channels: int
    dtype: str = "uint8"
    bits: int = 8
    orientation: int = 1
    lossy: bool = False
    channels_first: bool = False
    """An array that is stored as `[C, H, W]`."""
    white_is_zero: bool = False
    """A gray TIFF that Pillow and OpenCV invert, which they do up to 8 bits."""
    no_data: float | None = None
    """The number that stands for no data. A decoder gives the declared one, and a full scan the one that occurs."""
    quantization: int = 0
    """A checksum of a JPEG's quality settings."""
    pillow_error: str | None = None
    """What Pillow raises on the file."""
    pillow_loss: str | None = None
    """What Pillow silently gets wrong, as the end of a sentence that starts with its name."""
    is_unfinished: bool = False
    """A PNG that has all its pixels, and lacks its end."""

    @property
    def has_quirk(self) -> bool:
        """Whether some usual reader fails on the file. Some quirks only show in the header of a decoded raster."""
        return bool(self.pillow_error or self.pillow_loss or self.is_unfinished)

    @property
    def is_negative(self) -> bool:
        """Whether Pillow inverts it, which it does not do with 16 bits."""
        return self.white_is_zero and self.dtype == "uint8"

    @property
    def size(self) -> tuple[int, int]:
        return (self.height, self.width)

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the array as it is stored."""
        if self.channels_first:
            return (self.channels, *self.size)
        return self.size if self.channels == 1 else (*self.size, self.channels)

    @property
    def pixel_count(self) -> int:
        return self.height * self.width

    @property
    def stretch(self) -> int:
        """The factor that brings values of fewer than 8 bits to 0 to 255."""
        return 255 // (2**self.bits - 1)

    @property
    def full_scale(self) -> int:
        """What stands for white. 1 for types without a usual range."""
        return 2**self.bits - 1 if self.format == "YUV" else {"uint8": 255, "uint16": 65535}.get(self.dtype, 1)

    @property
    def decoded_bytes(self) -> int:
        return self.pixel_count * self.channels * np.dtype(self.dtype).itemsize

    @property
    def kind(self) -> str:
        """The pixel format in words, such as `RGB` or `gray uint16`."""
        mode = f"{self.channels} bands" if self.mode == "bands" else self.mode
        return mode if self.dtype == "uint8" else f"{mode} {self.dtype}"


@dataclass(frozen=True, eq=False)
class Raster:
    """A file's stored values, unscaled and unrotated: `[H, W]`, or `[H, W, C]` for several channels."""

    header: Header
    pixels: Array
    colors: Array | None = None
    """For palette files, the RGBA color of every possible index."""


@dataclass(frozen=True, eq=False)
class Sparse:
    """Some of a file's pixels, row by row. Each of the others equals the one before it."""

    header: Header
    pixels: Array
    """`[count, channels]`"""
    positions: Array
    colors: Array | None


def mode_for(channels: int) -> str:
    return {1: "gray", 3: "RGB", 4: "RGBA"}.get(channels, "bands")


def with_color_depth(header: Header) -> Header:
    """Notes that Pillow has no mode for several channels of 16 bits."""
    is_cut = header.channels > 1 and header.dtype == "uint16"
    return replace(header, pillow_loss="cuts its 16 bits to 8") if is_cut else header


def color_table(rgb: Array, alpha: bytes = b"", length: int = 256) -> Array:
    """A palette filled up with black, since files may hold indices past its end."""
    table = np.zeros((length, 4), np.uint8)
    table[:, 3] = 255
    table[: len(rgb), :3] = rgb[:length]
    table[: len(alpha), 3] = np.frombuffer(alpha[:length], np.uint8)
    return table

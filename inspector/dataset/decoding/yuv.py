"""This module decodes raw planar YUV. It has no header, so the format is inferred from name, length and content."""

import math
import os
import re
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np

from inspector.basics.advice import Advice, joined
from inspector.basics.errors import InspectorError
from inspector.basics.values import Array
from inspector.basics.wording import spelled_size
from inspector.dataset.decoding.raster import Header, Raster

PLANES = ("y", "yuv", "rgb")
# These many rows and columns share one chroma sample. Common formats come first, and the last two are never guessed.
_CHROMA = {"420": (2, 2), "422": (1, 2), "444": (1, 1), "400": None, "440": (2, 1), "411": (1, 4)}
_FORMAT = r"(400|420|422|444|440|411|gray)p?(8|9|1[0-6])?(le|be)?"
_NAMED_SIZES = {"qcif": (144, 176), "cif": (288, 352), "4cif": (576, 704), "720p": (720, 1280), "1080p": (1080, 1920)}
_PROBED_BYTES = 2**22
_PROBED_ROWS = 48
_PROBED_LUMAS = 6  # Six luma planes are as long as a whole number of frames in every guessed format.
_TIE = 0.05


@dataclass(frozen=True)
class Yuv:
    """This is the format of a raw file. Fields that are None are inferred for each file."""

    chroma: str | None = None
    bits: int | None = None
    big_endian: bool = False
    size: tuple[int, int] | None = None
    planes: str = "y"

    @classmethod
    def parse(cls, text: str) -> "Yuv":
        if not (match := re.fullmatch(f"(?:yuv|i)?{_FORMAT}", text.strip().lower().replace(":", ""))):
            raise InspectorError(f"{text!r} is no planar YUV format. Write it as in 420p, 420p10, 444p16 or 400p.")
        return cls(match[1].replace("gray", "400"), int(match[2] or 8), match[3] == "be")

    def __str__(self) -> str:
        return f"{self.chroma}p{self.bits if self.bits != 8 else ''}{'be' if self.big_endian else ''}"

    @property
    def dtype(self) -> str:
        return "u1" if self.bits == 8 else ">u2" if self.big_endian else "<u2"

    @property
    def plane_sizes(self) -> list[tuple[int, int]]:
        assert self.size
        if not (steps := _CHROMA[self.chroma or "400"]):
            return [self.size]
        chroma = (math.ceil(self.size[0] / steps[0]), math.ceil(self.size[1] / steps[1]))
        return [self.size, chroma, chroma]

    @property
    def frame_bytes(self) -> int:
        return sum(height * width for height, width in self.plane_sizes) * np.dtype(self.dtype).itemsize

    def settled(self, file: BinaryIO) -> "Yuv":
        """Returns the format with every field filled in. Raises ValueError if the file does not fit it."""
        name, length = os.path.basename(file.name).lower(), os.fstat(file.fileno()).st_size
        if not (size := self.size or size_in(name)):
            advice = Advice(" with --yuv-size", option="yuv")
            raise ValueError(joined("its name holds no size such as 640x360; give height x width", advice))
        named = None if self.chroma else re.search(f"yuv{_FORMAT}", name)
        known = replace(Yuv.parse(named[0]) if named else self, size=size, planes=self.planes)
        result = known if known.chroma else _inferred(known, file, length)
        if not length or length % result.frame_bytes:
            cause = (
                f"its {length:,} bytes are no whole number of {result} frames of {spelled_size(size)}, which take "
                f"{result.frame_bytes:,} each; if it is not cut short, say what it is"
            )
            raise ValueError(joined(cause, Advice(" with --yuv and --yuv-size", option="yuv")))
        return result

    def read_header(self, file: BinaryIO) -> Header:
        assert self.size
        assert self.bits
        mode, channels = {"y": ("gray", 1), "yuv": ("bands", 3), "rgb": ("RGB", 3)}[self.planes]
        return Header("YUV", *self.size, mode, channels, np.dtype(self.dtype).name, self.bits)

    def decode(self, file: BinaryIO, header: Header) -> Raster:
        """Decodes the first frame."""
        file.seek(0)
        planes = [
            np.frombuffer(file.read(height * width * np.dtype(self.dtype).itemsize), self.dtype).reshape(height, width)
            for height, width in self.plane_sizes[: header.channels]
        ]
        if (highest := int(planes[0].max())) >> header.bits:
            advice = Advice(" with --yuv", option="yuv")
            raise ValueError(joined(f"it holds {highest}, which {header.bits} bits cannot; say what it is", advice))
        if self.planes == "y":
            return Raster(header, planes[0].astype(header.dtype))
        rows, columns = _CHROMA[self.chroma or ""] or (1, 1)
        chroma = [plane.repeat(rows, 0).repeat(columns, 1)[: header.height, : header.width] for plane in planes[1:]]
        pixels = np.dstack([planes[0], *(chroma or [np.full_like(planes[0], 2 ** (header.bits - 1))] * 2)])
        return Raster(header, (_rgb(pixels, header.bits) if self.planes == "rgb" else pixels).astype(header.dtype))


def size_in(name: str) -> tuple[int, int] | None:
    """Returns the height and width in a file's name, which gives them as width x height."""
    if sizes := re.findall(r"(?<!\d)([1-9]\d{0,4})[x×]([1-9]\d{0,4})(?!\d)", name):
        return (int(sizes[-1][1]), int(sizes[-1][0]))
    words = re.findall(r"(?<![a-z\d])(q?cif|4cif|720p|1080p)(?![a-z])", name)
    return _NAMED_SIZES[words[-1]] if words else None


def _inferred(known: Yuv, file: BinaryIO, length: int) -> Yuv:
    """Infers the format from the content, as lengths tie: a 10-bit 4:2:0 frame is as long as an 8-bit 4:4:4 one."""
    if length < 4:
        return replace(known, chroma="400", bits=8)
    content = np.memmap(file, "u1", "r")
    deep = replace(known, bits=_depth(content[: min(length, _PROBED_BYTES) // 2 * 2]))
    guesses = [replace(deep, chroma=chroma) for chroma in list(_CHROMA)[:4]]
    possible = [one for one in guesses if length % one.frame_bytes == 0]
    if len(possible) < 2:
        return possible[0] if possible else replace(deep, chroma="420")
    disorder = {one: _disorder(one, content) for one in possible}
    plausible = [one for one in possible if disorder[one] <= min(disorder.values()) + _TIE]
    return min(plausible, key=lambda one: one.frame_bytes != length)


def _depth(content: Array) -> int:
    """Infers the bit depth. Above 8 bits, low and high bytes alternate, so neighboring bytes differ widely."""
    numbers = content.astype(np.int16)
    if np.abs(np.diff(numbers)).mean() <= 2 * np.abs(np.diff(numbers[1::2])).mean() + 1:
        return 8
    highest = int(content.view("<u2").max())
    return next(bits for bits in (10, 12, 14, 16) if highest < 2**bits)


def _disorder(yuv: Yuv, content: Array) -> float:
    """Estimates the entropy in bits per sample. It is lowest for the right format, where rows and frames align."""
    sizes = yuv.plane_sizes
    ends = np.cumsum([height * width for height, width in sizes])
    frames = content.view(yuv.dtype).reshape(-1, ends[-1])[: round(_PROBED_LUMAS * ends[0] / ends[-1])]
    total = 0.0
    for size, planes in zip(sizes, np.split(frames, ends[:-1], axis=1), strict=True):
        rows = np.arange(0, size[0], max(1, size[0] // _PROBED_ROWS))
        stack, unit = planes.reshape(-1, *size), 2 ** ((yuv.bits or 8) - 8)
        own, above = stack[:, rows] / unit, stack[:, abs(rows - 1) % size[0]] / unit
        deviations = np.abs(own - own.mean()).mean(axis=(1, 2))
        deviations[1:] = np.minimum(deviations[1:], np.abs(np.diff(own, axis=0)).mean(axis=(1, 2)))
        total += size[0] * size[1] * (np.log2(1 + np.abs(own - above).mean()) + np.log2(1 + deviations).mean())
    return float(total / ends[-1])


def _rgb(pixels: Array, bits: int) -> Array:
    """Converts by BT.601 in the limited range, which is the usual convention for raw video."""
    centered = pixels.astype(np.float32) / 2 ** (bits - 8) - (16, 128, 128)
    matrix = np.array([[1.164, 1.164, 1.164], [0, -0.392, 2.017], [1.596, -0.813, 0]], np.float32)
    return np.rint((centered @ matrix / 255).clip(0, 1) * (2**bits - 1))

"""This module packs the values that masks store into sortable 64-bit codes, so that NumPy handles them in bulk.

A code is a 2-bit kind above a payload:

    INTEGER   the number plus 2^56
    RGB       red, green and blue of 16 bits each, then 255
    RGBA      the same with 8 bits of alpha
    INDEXED   a palette file's index above its 8-bit red, green, blue and alpha

The code of a mask's entry may also carry a 4-bit tag for its storage form, in the bits around the kind.
"""

import colorsys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Value = int | tuple[int, ...]
Color = tuple[int, int, int]
Array = NDArray[Any]
Codes = NDArray[np.int64]

INTEGER, RGB, RGBA, INDEXED = range(4)
NO_CODE = -1
LARGEST_INTEGER = 2**56 - 1
LARGEST_CHANNEL = 65535
RESERVED = range(-1_000_000, -1_000_000_000, -1)
"""These values stand for painted pixels. They lie between the numbers that files use for "no data"."""
LUMA = (0.299, 0.587, 0.114)
"""Brightness has these shares of red, green and blue. JPEG keeps this mix far better than any other."""
_KIND_SHIFT = 58
_LOW_TAG_SHIFT, _HIGH_TAG_SHIFT = 60, 57
_INTEGER_OFFSET = 2**56


def kind_of(codes: Codes) -> Codes:
    return codes >> _KIND_SHIFT & 3


def tagged(codes: Codes, tag: int) -> Codes:
    return codes | (tag & 7) << _LOW_TAG_SHIFT | (tag >> 3) << _HIGH_TAG_SHIFT


def tags_of(codes: Codes) -> Codes:
    return codes >> _LOW_TAG_SHIFT & 7 | (codes >> _HIGH_TAG_SHIFT & 1) << 3


def without_tags(codes: Codes) -> Codes:
    return codes & ~(7 << _LOW_TAG_SHIFT | 1 << _HIGH_TAG_SHIFT)


def pack_integers(numbers: Array) -> Codes:
    return numbers.astype(np.int64) + _INTEGER_OFFSET


def pack_colors(rgba: Array, kind: int = RGBA) -> Codes:
    red, green, blue, alpha = rgba.astype(np.int64).T
    return kind << _KIND_SHIFT | red << 40 | green << 24 | blue << 8 | (alpha if kind == RGBA else 255)


def pack_indexed(indices: Array, rgba: Array) -> Codes:
    red, green, blue, alpha = rgba.astype(np.int64).T
    return INDEXED << _KIND_SHIFT | indices.astype(np.int64) << 32 | red << 24 | green << 16 | blue << 8 | alpha


def numbers_of(codes: Codes) -> Codes:
    """Returns the integer or the palette index in each code. The result is meaningless for colors."""
    return np.where(kind_of(codes) == INDEXED, codes >> 32 & 0xFFFF, without_tags(codes) - _INTEGER_OFFSET)


def colors_of(codes: Codes) -> Codes:
    """Returns the red, green, blue and alpha of each code. An integer is its own gray level."""
    kinds = kind_of(codes)[:, None]
    direct = codes[:, None] >> np.array([40, 24, 8, 0]) & np.array([0xFFFF, 0xFFFF, 0xFFFF, 0xFF])
    indexed = codes[:, None] >> np.array([24, 16, 8, 0]) & 0xFF
    gray = (without_tags(codes)[:, None] - _INTEGER_OFFSET) * np.array([1, 1, 1, 0]) + np.array([0, 0, 0, 255])
    return np.where(kinds == INTEGER, gray, np.where(kinds == INDEXED, indexed, direct))


def encode(value: Value) -> int:
    if isinstance(value, int):
        return value + _INTEGER_OFFSET
    kind, alpha = (RGBA, value[3]) if len(value) == 4 else (RGB, 255)
    return kind << _KIND_SHIFT | value[0] << 40 | value[1] << 24 | value[2] << 8 | alpha


def encode_all(values: Iterable[Value]) -> Codes:
    return np.fromiter(map(encode, values), np.int64)


def decode(code: int) -> Value:
    code = int(code)
    if code >> _KIND_SHIFT == INTEGER:
        return code - _INTEGER_OFFSET
    color = (code >> 40 & 0xFFFF, code >> 24 & 0xFFFF, code >> 8 & 0xFFFF)
    return (*color, code & 0xFF) if code >> _KIND_SHIFT == RGBA else color


def is_whole(number: object) -> bool:
    return isinstance(number, int | np.integer) and not isinstance(number, bool)


def as_value(raw: Any) -> Value:
    """Checks and converts a value as JSON or Python spells it."""
    if is_whole(raw) and abs(int(raw)) <= LARGEST_INTEGER:
        return int(raw)
    if isinstance(raw, list | tuple) and len(raw) in (3, 4):
        limits = (LARGEST_CHANNEL, LARGEST_CHANNEL, LARGEST_CHANNEL, 255)
        if all(is_whole(part) and 0 <= part <= limit for part, limit in zip(raw, limits, strict=False)):
            return tuple(int(part) for part in raw)
    raise ValueError(f"{raw!r} is not an integer, [r, g, b] or [r, g, b, a]")


def as_json(value: Value) -> int | list[int]:
    return value if isinstance(value, int) else list(value)


def is_reserved(value: Value) -> bool:
    return isinstance(value, int) and value in RESERVED


def are_reserved(codes: Codes) -> Array:
    return (codes <= encode(RESERVED[0])) & (codes >= encode(RESERVED[-1]))


def spelled(value: Value) -> str:
    if is_reserved(value):
        return "painted"
    return str(value) if isinstance(value, int) else ",".join(map(str, value))


def distinct_color(number: int) -> Color:
    """Returns a display color for a number. Golden-ratio steps keep neighboring numbers far apart in hue."""
    if number == 0:
        return (40, 44, 52)
    hue = number * 0.618034 % 1
    red, green, blue = colorsys.hsv_to_rgb(hue, (0.75, 0.55, 0.85)[number % 3], (0.8, 0.95)[number % 2])
    return (round(red * 255), round(green * 255), round(blue * 255))


def display_color(value: Value) -> Color:
    """Returns an opaque 8-bit color as it is. Integers, translucent colors and 16-bit colors get a distinct one."""
    if isinstance(value, int):
        return distinct_color(value)
    if max(value) > 255 or (len(value) == 4 and value[3] < 255):
        return distinct_color(sum(value))
    return (value[0], value[1], value[2])


def distinct(numbers: Array) -> Array:
    """Returns the sorted distinct numbers. `np.unique` is slower, and imports all of `numpy.ma` on its first call."""
    return without_repeats(np.sort(numbers, axis=None))


def concatenated(arrays: Sequence[Array]) -> Array:
    """Joins very many arrays in steps, since NumPy keeps every other thread waiting while it joins."""
    return np.concatenate([np.concatenate(arrays[at : at + 2000]) for at in range(0, len(arrays), 2000)])


def without_repeats(ordered: Array) -> Array:
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return ordered[is_first]


def as_tuple(given: Any) -> tuple[Any, ...]:
    """Returns an option that takes one value or a list as a tuple, which is empty for None."""
    if given is None:
        return ()
    return tuple(given) if isinstance(given, list | tuple) else (given,)

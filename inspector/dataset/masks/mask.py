"""This module holds a decoded mask in run-length encoding.

An *entry* is one distinct stored pixel, as a code: an integer, a color with its alpha, or a palette index with its
color. Masks have few runs, so counting and recoloring runs is far cheaper than doing so for pixels.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from inspector.basics import values
from inspector.basics.advice import Advice, joined
from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array, Codes
from inspector.dataset.decoding import Header, Raster, read_raster
from inspector.dataset.masks.storage_forms import tag_for
from inspector.dataset.masks.texture import Texture
from inspector.storage.blobs import Blob

_STRIP_PIXELS = 4_000_000
_MOST_NUMBERS = 65536
NO_CHANNEL = -1
SEVERAL_CHANNELS = -2


class PhotoAsMask(UnreadableFile):
    """A file that should be a mask is a photo."""


class _PhotoError(ValueError):
    pass


@dataclass(frozen=True, eq=False)
class Mask:
    header: Header
    entries: Codes
    """The entries are sorted. A *slot* is a position in this array."""
    counts: Codes
    run_slots: Array
    run_lengths: Array

    @classmethod
    def read(cls, blob: Blob | str) -> "Mask":
        raster = read_raster(blob)
        try:
            return cls.of(raster)
        except ValueError as error:
            kind = PhotoAsMask if isinstance(error, _PhotoError) else UnreadableFile
            raise kind(blob if isinstance(blob, str) else blob.id, str(error)) from error

    @classmethod
    def of(cls, raster: Raster) -> "Mask":
        if (one_hot := _channel_numbers(raster)) is not None:
            numbers, channels = one_hot
            header = replace(raster.header, mode="one-hot", height=len(numbers), width=numbers.shape[1])
            raster = Raster(replace(header, channels=channels), numbers)
        elif raster.header.channels >= 3:
            texture = Texture.of(raster.pixels)
            if raster.header.mode == "RGBA" and texture.is_cut_out:
                raster = Raster(raster.header, raster.pixels * np.array([0, 0, 0, 1], raster.pixels.dtype))
            elif texture.is_photo:
                raise _PhotoError("it is a photo, not a mask")
        pixels = raster.pixels.reshape(raster.header.pixel_count, -1)
        starts = run_starts(pixels)
        lengths = np.concatenate([starts[1:], [len(pixels)]]) - starts
        codes = entries_in(pixels[starts], raster)
        entries = values.distinct(codes)
        if len(entries) > _MOST_NUMBERS and raster.header.channels == 1:
            raise ValueError(
                f"it holds {len(entries):,} different values, and the limit is 65,535 classes; check that it is a "
                "class mask, and not a photo or a map of instance ids"
            )
        slots = entries.searchsorted(codes)
        return cls(raster.header, entries, np.bincount(slots, lengths, len(entries)).astype(np.int64), slots, lengths)

    @property
    def nbytes(self) -> int:
        return self.run_slots.nbytes + self.run_lengths.nbytes

    def paint(self, table: Array) -> Array:
        """Returns a picture in which each pixel is the row of `table` for its slot."""
        return np.repeat(table[self.run_slots], self.run_lengths, axis=0).reshape(*self.header.size, *table.shape[1:])

    def sketch(self, height: int, width: int | None = None) -> Array:
        """Returns the slots at the cell centers of a grid, which is square by default."""
        runs = self.run_lengths.cumsum().searchsorted(_grid(self.header.size, (height, width or height)), "right")
        return self.run_slots[runs].astype(np.min_scalar_type(len(self.entries) - 1))

    def slots(self) -> Array:
        """Returns the slot of each pixel, in the smallest dtype that holds it."""
        return self.paint(np.arange(len(self.entries), dtype=np.min_scalar_type(len(self.entries) - 1)))


@lru_cache(maxsize=64)
def _grid(size: tuple[int, int], cells: tuple[int, int]) -> Array:
    rows, columns = ((2 * np.arange(side) + 1) * length // (2 * side) for length, side in zip(size, cells, strict=True))
    return rows[:, None] * size[1] + columns


def run_starts(pixels: Array) -> Array:
    """Returns where each run of `[pixels, channels]` starts. It works in strips, to save memory on huge masks."""
    channels = pixels.shape[1]
    starts = [np.zeros(1, np.intp)]
    for first in range(0, len(pixels), _STRIP_PIXELS):
        flat = pixels[first : first + _STRIP_PIXELS + 1].reshape(-1)
        changes = (flat[channels:] != flat[:-channels]).nonzero()[0]
        starts.append((values.without_repeats(changes // channels) if channels > 1 else changes) + (first + 1))
    return np.concatenate(starts)


def entries_in(pixels: Array, raster: Raster) -> Codes:
    """Returns the entry that each of `[pixels, channels]` would have in this raster."""
    codes, tag = _entries(pixels, raster), tag_for(raster.header, raster.colors)
    return values.tagged(codes, tag) if tag else codes


def _entries(pixels: Array, raster: Raster) -> Codes:
    pixels = _whole_numbers(pixels)
    if raster.colors is not None:
        return values.pack_indexed(pixels[:, 0], raster.colors[pixels[:, 0]])
    if pixels.shape[1] == 1:
        return values.pack_integers(pixels[:, 0])
    return values.pack_colors(_rgba(pixels, raster.header))


def _whole_numbers(pixels: Array) -> Array:
    if pixels.dtype.kind == "f" and not (np.isfinite(pixels).all() and (pixels == np.round(pixels)).all()):
        advice = Advice("; for such targets, add --target-format image", "; open such targets as pictures")
        raise ValueError(joined("it holds fractions or NaN, and labels are whole numbers", advice))
    if pixels.dtype.itemsize >= 4 and np.abs(pixels.astype(np.float64)).max() > values.LARGEST_INTEGER:
        raise ValueError("it holds numbers too large to be labels")
    return pixels


def _rgba(pixels: Array, header: Header) -> Array:
    if header.mode == "gray+alpha":
        pixels = pixels[:, [0, 0, 0, 1]]
    elif header.channels not in (3, 4) or header.mode == "CMYK":
        raise ValueError(f"its {header.channels} channels are neither RGB colors nor one-hot classes")
    rgba = np.full((len(pixels), 4), 255, np.int64)
    rgba[:, : pixels.shape[1]] = pixels
    if rgba.min() < 0 or rgba.max() > values.LARGEST_CHANNEL:
        raise ValueError("its colors lie outside 0 to 65535")
    if rgba[:, 3].max() > 255:
        if (rgba[:, 3] % 257).any():
            raise ValueError("its alpha channel needs more than 8 bits")
        rgba[:, 3] //= 257
    return rgba


def _channel_numbers(raster: Raster) -> tuple[Array, int] | None:
    """Returns each pixel's channel and the number of channels, or None unless each class has its own channel."""
    if not _is_one_hot(raster):
        return None
    is_set = raster.pixels != 0
    if raster.header.format == "NPY":
        # With more classes than rows or columns, the channels are not the shorter axis, so every axis is tried.
        is_set = max((is_set, np.moveaxis(is_set, 0, 2), np.moveaxis(is_set, 2, 0)), key=_is_exactly_one_hot)
    set_channels = is_set.sum(axis=2, dtype=np.int32)
    numbers = is_set.argmax(axis=2).astype(np.int32)
    numbers[set_channels == 0] = NO_CHANNEL
    numbers[set_channels > 1] = SEVERAL_CHANNELS
    return numbers, is_set.shape[2]


def _is_exactly_one_hot(is_set: Array) -> bool:
    return bool((is_set.sum(axis=2, dtype=np.int32) == 1).mean() > 0.9)


def _is_one_hot(raster: Raster) -> bool:
    header, pixels = raster.header, raster.pixels
    if header.channels == 1 or header.format not in ("NPY", "TIFF") or header.mode == "gray+alpha":
        return False
    highest = pixels.max()
    if header.channels in (3, 4):
        # Here 0 and 255 are colors, and equal channels are indices stored as RGB.
        if highest != 1 or (header.channels == 3 and (pixels == pixels[..., :1]).all()):
            return False
    elif highest not in (0, 1, 255):
        return False
    return bool(((pixels == 0) | (pixels == highest)).all())


def nearest_positions(length: int, new_length: int) -> Array:
    """Returns the old pixel under each new pixel's center. Summing steps rounds ties as Pillow and OpenCV do."""
    steps = np.full(new_length, length / new_length)
    steps[0] /= 2
    return np.minimum(np.cumsum(steps).astype(np.intp), length - 1)


def resized(labels: Array, size: tuple[int, ...]) -> Array:
    """Returns the nearest pixels at this height and width, since averaged labels are other labels."""
    if labels.shape[:2] == size[:2]:
        return labels
    rows, columns = map(nearest_positions, labels.shape[:2], size[:2])
    return labels.take(rows, 0).take(columns, 1)

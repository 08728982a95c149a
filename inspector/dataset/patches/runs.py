"""Runs hold one number per pixel, as stretches of equal pixels. Work on them costs the same at any size of image."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array, Codes
from inspector.dataset.decoding import Header
from inspector.dataset.masks.mask import Mask, run_starts
from inspector.dataset.objects.region import Region, Size


@dataclass(frozen=True, eq=False)
class Runs:
    size: Size
    ends: Codes
    """A run ends before this pixel, counted row by row. Neighbors differ, so equal pictures have equal runs."""
    numbers: Codes

    @classmethod
    def joined(cls, size: Size, ends: Array, numbers: Array) -> "Runs":
        """Drops the empty runs, and joins neighbors that have one number."""
        has_pixels = np.diff(ends, prepend=0) > 0
        ends, numbers = ends[has_pixels], numbers[has_pixels]
        is_last = np.append(numbers[:-1] != numbers[1:], True)
        return cls(size, ends[is_last].astype(np.int64), numbers[is_last].astype(np.int64))

    @classmethod
    def filled(cls, size: Size, number: int) -> "Runs":
        return cls.joined(size, np.array([size[0] * size[1]]), np.array([number]))

    @classmethod
    def of(cls, pixels: Array) -> "Runs":
        flat = pixels.reshape(-1, 1)
        starts = run_starts(flat)
        return cls.joined((pixels.shape[0], pixels.shape[1]), np.append(starts[1:], len(flat)), flat[starts, 0])

    @classmethod
    def of_entries(cls, mask: Mask) -> "Runs":
        return cls.joined(mask.header.size, mask.run_lengths.cumsum(), mask.entries[mask.run_slots])

    @classmethod
    def of_region(cls, region: Region, size: Size) -> "Runs":
        """Returns 1 in the region and 0 elsewhere. Only the region's box is looked at."""
        region = region.within(size)
        rows, columns = np.diff(region.bitmap, axis=1, prepend=False, append=False).nonzero()
        ends = np.append((rows + region.top) * size[1] + columns + region.left, size[0] * size[1])
        return cls.joined(size, ends, np.arange(len(ends)) % 2)

    @property
    def lengths(self) -> Codes:
        return np.diff(self.ends, prepend=0)

    @property
    def area(self) -> int:
        """Counts the pixels that are not 0."""
        return int(self.lengths[self.numbers != 0].sum())

    @cached_property
    def digest(self) -> str:
        content = np.concatenate([self.size, self.ends, self.numbers]).astype("<i8")
        return hashlib.sha256(content.tobytes()).hexdigest()[:32]

    def at(self, row: int, column: int) -> int:
        return int(self.numbers[self.ends.searchsorted(row * self.size[1] + column, "right")])

    def slots(self) -> tuple[Codes, Array]:
        """Returns the sorted distinct numbers, and a picture of each pixel's place among them in the smallest dtype."""
        distinct = values.distinct(self.numbers)
        slots = distinct.searchsorted(self.numbers).astype(np.min_scalar_type(len(distinct) - 1))
        return distinct, np.repeat(slots, self.lengths).reshape(self.size)

    def is_set(self) -> Array:
        """Returns a picture that is true where the number is not 0."""
        return np.repeat(self.numbers != 0, self.lengths).reshape(self.size)

    def mapped(self, look_up: Callable[[Codes], Array]) -> "Runs":
        """Replaces the numbers. `look_up` gets each distinct one once."""
        distinct = values.distinct(self.numbers)
        return Runs.joined(self.size, self.ends, look_up(distinct)[distinct.searchsorted(self.numbers)])

    def rearranged(self, rearrange: Callable[[Array], Array]) -> "Runs":
        """Moves the pixels with a function on pictures."""
        distinct, slots = self.slots()
        return Runs.of(rearrange(slots)).mapped(distinct.take)

    def as_mask(self, header: Header) -> Mask:
        """Takes the numbers for entries."""
        entries, lengths = values.distinct(self.numbers), self.lengths
        slots = entries.searchsorted(self.numbers)
        header = replace(header, height=self.size[0], width=self.size[1])
        return Mask(header, entries, np.bincount(slots, lengths).astype(np.int64), slots, lengths)


def combined(function: Callable[..., Array], *pictures: Runs) -> Runs:
    """Applies a function of arrays to pictures of one size, as if it were applied pixel by pixel."""
    ends, numbers = aligned(*pictures)
    return Runs.joined(pictures[0].size, ends, function(*numbers))


def aligned(*pictures: Runs) -> tuple[Codes, list[Codes]]:
    """Cuts pictures of one size into the same runs. Returns their ends, and each picture's numbers."""
    ends = values.distinct(np.concatenate([own.ends for own in pictures]))
    return ends, [own.numbers[own.ends.searchsorted(ends)] for own in pictures]

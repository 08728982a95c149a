"""A coverage is a scan seen through a palette. It says what each class holds, and what has no class."""

from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array, Codes, Value
from inspector.palette import UNMAPPED, Match, Palette
from inspector.palette.reserved import without_reserved
from inspector.scanning.result import Scan, ValueCount

T = TypeVar("T")

_NOISE = 0  # The lowest code, which no mask holds.


class _remembered(cached_property[T]):
    """Python 3.11 locks a cached property for all instances at once, so the window would wait for a job's counting."""

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self.lock = nullcontext()


@dataclass(frozen=True)
class Tally:
    pixels: int = 0
    files: int = 0


@dataclass(frozen=True, eq=False)
class Coverage:
    scan: Scan
    palette: Palette
    is_draft: bool = False
    """A draft visits no sample, so the window shows it at once. It lacks some file counts, and finds no shifts."""

    def through(self, palette: Palette) -> "Coverage":
        """Returns the same scan through another palette. Unless only names or colors differ, that is a draft."""
        coverage = Coverage(self.scan, palette, is_draft=True)
        if (palette.mapping, palette.ignore_index) == (self.palette.mapping, self.palette.ignore_index):
            vars(coverage).update(vars(self), palette=palette)
        return coverage

    def counted(self) -> "Coverage":
        """Does now all counting that visits the samples. The coverage keeps the results."""
        _ = self.by_index, self.by_value, self.noise_tally
        return self

    @_remembered
    def match(self) -> Match:
        return self.scan.census.match(self.palette)

    @_remembered
    def total_pixels(self) -> int:
        return int(self.scan.census.pixels.sum())

    @_remembered
    def by_index(self) -> dict[int, Tally]:
        """Counts the pixels and files of each class index that occurs, the ignore index and UNMAPPED included."""
        indices, places = np.unique(self.indices, return_inverse=True)
        pixels, files = self.scan.occurrences.tally(places, len(indices), self.is_draft)
        return dict(zip(indices.tolist(), map(Tally, pixels.tolist(), files.tolist()), strict=True))

    @_remembered
    def by_value(self) -> dict[Value, ValueCount]:
        """Counts each value, as the palette spells it. Noise is left out, since there can be very much of it."""
        counts = self.scan.count_values(np.where(self.noise, _NOISE, self.match.values), self.is_draft)
        return {count.value: count for count in counts[int(self.noise.any()) :]}

    @_remembered
    def unmapped(self) -> list[ValueCount]:
        """Returns the values without a class that are not noise, the largest first."""
        codes = values.distinct(self.match.values[(self.match.indices == UNMAPPED) & ~self.noise])
        return sorted((self.by_value[values.decode(code)] for code in codes.tolist()), key=lambda count: -count.pixels)

    @_remembered
    def noise(self) -> Array:
        """Marks the entries that are noise and that the palette leaves without a class."""
        return (self.match.indices == UNMAPPED) & (self.scan.census.noise | (self.indices != UNMAPPED))

    @_remembered
    def noise_values(self) -> int:
        return len(values.distinct(self.match.values[self.noise]))

    @_remembered
    def noise_tally(self) -> Tally:
        return Tally(int(self.scan.census.pixels[self.noise].sum()), len(self.scan.occurrences.holders(self.noise)))

    def holders(self, indices: Collection[int] = (), stored: Collection[Value] = ()) -> Array:
        """Returns the positions of the samples that hold any of these class indices or values."""
        chosen = np.isin(self.match.indices, list(indices)) | np.isin(self.indices, list(indices))
        chosen |= np.isin(self.match.values, values.encode_all(stored))
        return self.scan.occurrences.holders(chosen)

    def shares(self, index: int) -> Array:
        """Returns for each sample the share of its mask that this class covers."""
        rows, count = self.scan.occurrences, len(self.scan.masks)
        own = np.bincount(rows.samples, rows.pixels * (self.indices[rows.entries] == index), count)
        return own / np.bincount(rows.samples, rows.pixels, count).clip(1)

    def match_entries(self, entries: Codes) -> Match:
        """Matches the entries of one mask, which the scan need not have reached yet."""
        return Match.of(entries, self.match.reading, self.palette)

    @_remembered
    def indices(self) -> Codes:
        """Returns each entry's class index. A value that compression shifted off a class counts for that class."""
        census, indices = self.scan.census, self.match.indices
        if self.is_draft or not ((indices == UNMAPPED) & ~census.noise).any():
            return indices
        from inspector.repair.shifts import shifted_classes

        evidence = values.concatenated([mask.evidence for mask in self.scan.masks if mask and len(mask.entries)])
        rows = self.scan.occurrences
        palette = without_reserved(self.palette)
        shifted = shifted_classes(census, self.match, palette, rows.entries, rows.samples, rows.pixels, evidence)
        return np.where(indices == UNMAPPED, shifted, indices)

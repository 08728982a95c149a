"""A scan seen through a palette: what each class holds, and what has no class."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector import values
from inspector.palette import UNMAPPED, Match, Palette
from inspector.scanning.result import Scan, ValueCount
from inspector.values import Array, Codes, Value


@dataclass(frozen=True)
class Tally:
    pixels: int = 0
    files: int = 0


@dataclass(frozen=True, eq=False)
class Coverage:
    scan: Scan
    palette: Palette

    @cached_property
    def match(self) -> Match:
        return self.scan.census.match(self.palette)

    @cached_property
    def total_pixels(self) -> int:
        return int(self.scan.census.pixels.sum())

    @cached_property
    def by_index(self) -> dict[int, Tally]:
        """For the class indices that occur, the ignore index and UNMAPPED."""
        indices, slots = np.unique(self.match.indices, return_inverse=True)
        pixels, files = self.scan.occurrences.tally(slots, len(indices))
        return dict(zip(indices.tolist(), map(Tally, pixels.tolist(), files.tolist()), strict=True))

    @cached_property
    def by_value(self) -> dict[Value, ValueCount]:
        """Under the palette's own spelling of each value."""
        return {count.value: count for count in self.scan.count_values(self.match.values)}

    @cached_property
    def unmapped(self) -> list[ValueCount]:
        """The largest first."""
        if UNMAPPED not in self.by_index:
            return []
        counts = (count for value, count in self.by_value.items() if value not in self.palette.mapping)
        return sorted(counts, key=lambda count: -count.pixels)

    def holders(self, indices: Collection[int] = (), stored: Collection[Value] = ()) -> Array:
        """The positions of the samples that hold any of these class indices or values."""
        chosen = np.isin(self.match.indices, list(indices)) | np.isin(self.match.values, values.encode_all(stored))
        return self.scan.occurrences.holders(chosen)

    def match_entries(self, entries: Codes) -> Match:
        """For one mask, which the scan need not have reached yet."""
        return Match.of(entries, self.match.reading, self.palette)

"""Paints say which entry a painted pixel of each class gets. `palette/reserved.py` gives the reasons."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.basics import values
from inspector.basics.errors import InspectorError
from inspector.basics.values import Codes, Value
from inspector.basics.wording import listed
from inspector.labeling.context import Context
from inspector.labeling.labeler import Labeler
from inspector.palette import UNMAPPED, Palette
from inspector.palette.reserved import with_reserved


@dataclass(frozen=True, eq=False)
class Paints:
    palette: Palette
    labeler: Labeler
    """The labeler's palette also has the new reserved values."""
    entries: dict[int, int]
    """This gives the entry for each class index, and for the ignore index."""
    new: dict[int, int]
    """These reserved values, listed by index, are not in the palette yet. They join it once they are used."""

    @classmethod
    def of(cls, context: Context) -> "Paints":
        palette, census = context.choice.palette, context.as_scanned.census
        match, by_pixels = census.match(palette), np.argsort(census.pixels, kind="stable")
        by_pixels = by_pixels[match.indices[by_pixels] != UNMAPPED]
        commonest = dict(zip(match.values[by_pixels].tolist(), census.entries[by_pixels].tolist(), strict=True))
        # An ignored value may become a class one day, and must not take the pixels painted as ignored along.
        void = tuple(
            value for value in palette.ignore if values.is_reserved(value) and value not in palette.member_names
        )
        held = {label.index: label.values for label in palette.classes} | {palette.ignore_index: void}
        entries = {index: entry for index, own in held.items() if (entry := _entry(own, palette, commonest))}
        unused = (value for value in values.RESERVED[context.corrections.reserved :] if value not in palette.mapping)
        new = {index: next(unused) for index in held if index not in entries}
        entries |= {index: values.encode(value) for index, value in new.items()}
        noise = census.entries[census.noise]
        labeler = Labeler(with_reserved(palette, new), match.reading, noise, True, context.ignore_doubtful)
        return cls(palette, labeler, entries, new)

    def require(self, index: int) -> None:
        if index not in self.entries:
            classes = listed((f"{label.index} ({label.name})" for label in self.palette.classes), 8)
            raise InspectorError(
                f"There is no class {index}. Give one of {classes}, or the ignore index {self.palette.ignore_index}."
            )

    def entries_of(self, indices: Codes) -> Codes:
        """Returns the entry for each index, and NO_CODE for each negative number."""
        for index in values.distinct(indices[indices >= 0]).tolist():
            self.require(index)
        return np.where(indices < 0, values.NO_CODE, self._table[indices.clip(0)])

    def classes_of(self, entries: Codes) -> Codes:
        """Returns the index for each entry. Each value without a class gets a negative number of its own."""
        match = self.labeler.match(entries)
        return np.where(match.indices == UNMAPPED, UNMAPPED - 1 - match.values, match.indices)

    @cached_property
    def _table(self) -> Codes:
        table = np.full(max(self.entries) + 1, values.NO_CODE, np.int64)
        table[list(self.entries)] = list(self.entries.values())
        return table


def _entry(held: tuple[Value, ...], palette: Palette, commonest: dict[int, int]) -> int | None:
    """Returns the entry that stands for a class with these values, and for none of its members."""
    if len(held) == 1 and (entry := commonest.get(values.encode(held[0]))):
        return entry
    unnamed = (value for value in held if len(held) == 1 or value not in palette.member_names)
    return next((values.encode(value) for value in unnamed if values.is_reserved(value)), None)

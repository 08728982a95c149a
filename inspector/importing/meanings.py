"""This module lists what the pixels of an edited mask may mean, and chooses where the evidence is clear."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from inspector.basics import values
from inspector.basics.advice import Advice, joined
from inspector.basics.errors import DataError
from inspector.basics.values import INDEXED, INTEGER, Array, Codes, Value
from inspector.basics.wording import listed
from inspector.dataset.masks.reading import Reading, is_gray
from inspector.dataset.masks.storage_forms import Form, untagged
from inspector.exporting.converting.encoding import mask_colors
from inspector.exporting.output.record import MAPPING, RECORD, Record
from inspector.labeling.context import Context
from inspector.palette import UNMAPPED, Match, Palette
from inspector.palette.formats import read_palette
from inspector.palette.reserved import without_reserved

WAYS = {
    "stored": "the dataset's own values",
    "stored-colors": "the colors that the dataset's masks show",
    "indices": "class indices",
    "gray-indices": "gray levels that are class indices",
    "class-colors": "the classes' display colors",
}
INDEX_WAYS = ("indices", "gray-indices", "class-colors")
_FEWEST_TELLING = 20
_TELLING_RATIO = 10


class UnclearValues(DataError):
    """The values can be read in several ways, which give different labels."""

    def __init__(self, file: str, ways: Sequence[str]) -> None:
        self.ways = tuple(ways)
        cause = f"{file} may hold {' or '.join(WAYS[way] for way in ways)}, and that gives different labels. "
        advice = Advice(f" with --corrected-values {'|'.join(ways)}")
        super().__init__(joined(cause, "Say which it holds", advice, "."))


@dataclass(frozen=True, eq=False)
class Meanings:
    """For each way, a table gives the class of a number or a color."""

    palette: Palette
    reading: Reading
    stored_entries: Codes
    tables: dict[str, dict[Value, int]]
    ignored_then: Palette
    """This palette ignores what the export did that the files come from. Without one, it is the present palette."""

    @classmethod
    def of(cls, context: Context, export: Record | None) -> "Meanings":
        palette, census = without_reserved(context.choice.palette), context.as_scanned.clean_census
        match = census.match(palette)
        looks = _unambiguous(zip(_looks(census.entries), match.indices.tolist(), strict=True))
        unheld = {_as_look(value): index for value, index in palette.mapping.items()}
        has_mapping = export and export.name == RECORD and (export.out / MAPPING).is_file()
        exported = read_palette(export.out / MAPPING) if export and has_mapping else palette
        indices, colors = _indices(palette, exported), mask_colors(exported)
        tables = {
            "stored-colors": unheld | looks,
            "indices": indices,
            "gray-indices": {_as_look(number): index for number, index in indices.items()},
            "class-colors": {_as_look(color): indices[at] for at, color in enumerate(colors) if at in indices},
        }
        # An export lists no reserved values. Those of a class that it has no index for were ignored.
        mapping = context.choice.palette.mapping
        painted = [own for own in mapping if values.is_reserved(own) and mapping[own] not in indices.values()]
        ignored_then = replace(exported, ignore=(*exported.ignore, *painted))
        return cls(palette, match.reading, census.entries, tables, ignored_then)

    def classes(self, entries: Codes, way: str) -> Codes:
        """Returns the class index of each entry, or UNMAPPED."""
        if way == "stored":
            return self._as_stored(entries)
        keys: Sequence[Value | None] = _numbers(entries) if way == "indices" else _looks(entries)
        return np.array([UNMAPPED if key is None else self.tables[way].get(key, UNMAPPED) for key in keys], np.int64)

    def were_ignored(self, entries: Codes) -> Array:
        """Marks the entries that the export wrote as ignored, though they may have a class by now."""
        return Match.of(entries, self.reading, self.ignored_then).indices == self.ignored_then.ignore_index

    def _as_stored(self, entries: Codes) -> Codes:
        """The dataset's reading overlooks color where all its masks are gray, and alpha where that never varies."""
        indices, looks = Match.of(entries, self.reading, self.palette).indices, values.colors_of(entries)
        goes_by_look = (values.kind_of(entries) != INDEXED) | self.reading.by_look
        is_foreign = ((looks[:, 3] != 255) & (not self.reading.alpha)) | (~is_gray(looks) & self.reading.gray)
        return np.where(goes_by_look & is_foreign & ~np.isin(entries, self.stored_entries), UNMAPPED, indices)


def _indices(palette: Palette, then: Palette) -> dict[Value, int]:
    """Returns the present class for each index of the palette that was exported then.

    The classes may have been renumbered or merged since. An index whose values have parted ways has no class.
    """
    by_name = {label.name: label.index for label in palette.classes}
    indices: dict[Value, int] = {then.ignore_index: palette.ignore_index}
    for label in then.classes:
        heirs = {palette.mapping[value] for value in label.values if value in palette.mapping}
        if then is palette:
            indices[label.index] = label.index
        elif len(heirs) == 1:
            indices[label.index] = heirs.pop()
        elif not heirs and label.name in by_name:
            indices[label.index] = by_name[label.name]
    return indices


def _unambiguous(pairs: Iterable[tuple[Value, int]]) -> dict[Value, int]:
    table: dict[Value, int] = {}
    for key, index in pairs:
        table[key] = index if table.get(key, index) == index else UNMAPPED
    return table


def _as_look(value: Value) -> Value:
    return (value, value, value, 255) if isinstance(value, int) else (*value, 255)[:4]


def _looks(entries: Codes) -> list[Value]:
    return list(map(tuple, values.colors_of(untagged(entries, frozenset(Form))).tolist()))


def _numbers(entries: Codes) -> list[int | None]:
    """Returns the integer, the palette index or the opaque gray level of each entry."""
    looks, has_number = values.colors_of(entries), np.isin(values.kind_of(entries), (INTEGER, INDEXED))
    numbers = np.where(has_number, values.numbers_of(entries), looks[:, 0]).tolist()
    is_known = has_number | (is_gray(looks) & (looks[:, 3] == 255))
    return [number if known else None for number, known in zip(numbers, is_known, strict=True)]


@dataclass(frozen=True, eq=False)
class Crosstab:
    """This is a table of one file. Each row is an entry of the file, together with the labels that lie there."""

    file: str
    entries: Codes
    labels: Codes
    """The array is `[2, rows]`: the corrected and the stored class, since the edit may have started from either."""
    pixels: Codes
    may_lack: Array
    """Marks the rows whose stored pixels have no class, so that the edited ones need none either."""
    classes: Mapping[str, Codes]
    """For each way, this has the class of each row."""

    def lacking(self, way: str) -> Array:
        return (self.classes[way] == UNMAPPED) & ~self.may_lack

    def hits(self, way: str) -> Array:
        return np.any((self.classes[way] == self.labels) & (self.labels >= 0), axis=0)

    def changes_most(self, way: str) -> bool:
        return bool(2 * (self.pixels @ (self.hits(way) | self.may_lack)) < self.pixels.sum())

    @property
    def likeliest(self) -> str:
        """Returns the way that changes the fewest labels, among those that give most pixels a class."""

        def merits(way: str) -> tuple[int, ...]:
            lacking = int(self.pixels @ self.lacking(way))
            return (2 * lacking < int(self.pixels.sum()), int(self.pixels @ self.hits(way)), -lacking)

        return max(self.classes, key=merits)

    @property
    def possible(self) -> list[str]:
        """Returns the ways that give a class to each pixel that needs one."""
        return [way for way in self.classes if not self.lacking(way).any()]

    def contenders(self) -> list[str]:
        """Returns those of them that the present labels do not clearly speak against."""
        best = self.likeliest
        return [way for way in self.possible if not self._is_refuted(way, best)]

    def distinct(self, ways: Sequence[str]) -> list[str]:
        """Returns the first of each group of ways that give the same labels."""
        first: dict[bytes, str] = {}
        for way in ways:
            first.setdefault(self.classes[way].tobytes(), way)
        return list(first.values())

    def _is_refuted(self, way: str, best: str) -> bool:
        won, lost = self.pixels @ (self.hits(best) & ~self.hits(way)), self.pixels @ (self.hits(way) & ~self.hits(best))
        return bool(won >= _FEWEST_TELLING and won >= _TELLING_RATIO * lost)


def choose_ways(files: Sequence[Crosstab], export: Record | None) -> list[str]:
    """Returns each file's way. One that cannot tell goes with the others, or else with the export that it lies in."""
    exported = [way for way in WAYS if export and (way in INDEX_WAYS) == (export.name == RECORD)]
    contenders = [file.contenders() for file in files]
    common = set(WAYS).intersection(*(own for own in contenders if own))
    chosen = []
    for file, own in zip(files, contenders, strict=True):
        if not own:
            raise _without_class(file, file.likeliest)
        shared = [way for way in own if way in common] or own
        ways = file.distinct(shared)
        if len(ways) > 1:
            ways = file.distinct([way for way in shared if way in exported]) or ways
        if len(ways) > 1:
            raise UnclearValues(file.file, ways)
        chosen += ways
    return chosen


def _without_class(file: Crosstab, way: str) -> DataError:
    lacking = file.lacking(way)
    entries = values.distinct(file.entries[lacking])
    by_number = zip(_numbers(entries), _looks(entries), strict=True)
    uses_numbers = way in ("stored", "indices")
    held = [number if uses_numbers and number is not None else _short(look) for number, look in by_number]
    return DataError(
        f"{file.file} seems to hold {WAYS[way]}, but {int(file.pixels[lacking].sum()):,} of its pixels have values "
        f"without a class: {listed(held, 5, '; ', values.spelled)}. If a soft brush blended them, paint again with a "
        "hard pencil, without antialiasing. If they are a new class, add them to the palette first."
    )


def _short(look: Value) -> Value:
    return look[:3] if isinstance(look, tuple) and look[3] == 255 else look

"""Lists the editor's rows: values without a class first, then the classes, then what is ignored."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from inspector.basics.values import Color, Value, display_color, spelled
from inspector.basics.wording import counted
from inspector.labeling.coverage import Coverage, Tally
from inspector.palette import UNMAPPED, LabelClass

INDEX, COLOR, NAME, SHARE, FILES = range(5)
"""These are the columns."""

_MOST_VALUES = 200
_NOTHING = Tally()


@dataclass(slots=True)
class Row:
    kind: Literal["unmapped", "class", "ignored", "value", "more"]
    index: int
    """This is a class index, the ignore index or UNMAPPED. A value has that of its group."""
    name: str
    tally: Tally = _NOTHING
    color: Color | None = None
    value: Value | None = None
    stored: tuple[Value, ...] | None = None
    """A class has these values."""
    noun: str = "value"

    @property
    def detail(self) -> str:
        if self.stored is None:
            return ""
        return spelled(self.stored[0]) if len(self.stored) == 1 else counted(len(self.stored), self.noun)

    @property
    def key(self) -> tuple[str, object]:
        return (self.kind, self.index if self.value is None else self.value)


@dataclass(frozen=True)
class Sorting:
    column: int = INDEX
    descending: bool = False


def rows_of(coverage: Coverage, sorting: Sorting) -> list[Row]:
    palette, rows = coverage.palette, []
    noun = "color" if coverage.match.reading.has_colors else "value"
    if unmapped := [count.value for count in coverage.unmapped]:
        title = f"{counted(len(unmapped), noun)} {'has' if len(unmapped) == 1 else 'have'} no class"
        rows += [
            Row("unmapped", UNMAPPED, title, _tally(coverage, UNMAPPED)),
            *_value_rows(coverage, UNMAPPED, unmapped),
        ]
    for label in sorted(palette.classes, key=_sort_key(coverage, sorting.column), reverse=sorting.descending):
        tally = _tally(coverage, label.index)
        rows.append(Row("class", label.index, label.name, tally, label.color, None, label.values, noun))
        if len(label.values) > 1:
            rows += _value_rows(coverage, label.index, list(label.values))
    if rows or palette.ignore:
        rows.append(Row("ignored", palette.ignore_index, "Ignored", _tally(coverage, palette.ignore_index)))
    ignored = sorted(palette.ignore, key=lambda value: value not in coverage.by_value)
    return [*rows, *_value_rows(coverage, palette.ignore_index, ignored)]


def _tally(coverage: Coverage, index: int) -> Tally:
    return coverage.by_index.get(index, _NOTHING)


def _value_rows(coverage: Coverage, index: int, values: list[Value]) -> Iterator[Row]:
    for value in values[:_MOST_VALUES]:
        count = coverage.by_value.get(value)
        tally = Tally(count.pixels, count.files) if count else _NOTHING
        yield Row("value", index, spelled(value), tally, display_color(value), value)
    if len(values) > _MOST_VALUES:
        yield Row("more", index, f"and {len(values) - _MOST_VALUES:,} more")


def _sort_key(coverage: Coverage, column: int) -> Callable[[LabelClass], Any]:
    keys: dict[int, Callable[[LabelClass], Any]] = {
        NAME: lambda label: label.name.casefold(),
        SHARE: lambda label: _tally(coverage, label.index).pixels,
        FILES: lambda label: _tally(coverage, label.index).files,
    }
    return keys.get(column, lambda label: label.index)

"""The editor's rows are the values without a class first, then the classes, and then what is ignored."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from inspector.basics.values import Color, Value, display_color, spelled
from inspector.basics.wording import counted
from inspector.gui.state.focus import Selection
from inspector.labeling.coverage import Coverage, Tally
from inspector.palette import UNMAPPED, LabelClass

INDEX, COLOR, NAME, SHARE, FILES, CROPS = range(6)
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
    values: Sequence[Value] = ()
    members: tuple[str, ...] | None = None
    """A group has the names of its first values here."""
    is_open: bool = False

    @property
    def key(self) -> tuple[str, object]:
        return (self.kind, self.values[0] if self.kind == "value" else self.index)

    @property
    def selection(self) -> Selection:
        if self.kind == "value":
            return Selection(values=frozenset(self.values))
        return Selection() if self.kind == "more" else Selection(frozenset([self.index]))

    @property
    def is_loose(self) -> bool:
        """Tells whether the row is in no group yet, and is no group itself."""
        return self.members is None if self.kind == "class" else self.kind == "value" and self.index == UNMAPPED

    @property
    def fold_key(self) -> str | None:
        """Identifies a group by its name, which outlasts a renumbering. The ignored values have None."""
        return self.name if self.kind == "class" else None

    def is_in(self, selection: Selection) -> bool:
        if self.kind == "value":
            return self.values[0] in selection.values
        return self.kind != "more" and self.index in selection.indices


@dataclass(frozen=True)
class Sorting:
    column: int = INDEX
    descending: bool = False


@dataclass
class Listing:
    """A listing says which rows the user wants to see, and in which order."""

    sorting: Sorting = Sorting()
    search: str = ""
    opened: set[str | None] = field(default_factory=set)
    """These groups show their members. Each is given by its `Row.fold_key`."""
    default_names: Mapping[Value, str] = field(default_factory=dict)
    """The dataset's default palette has these names, which stand in where the palette keeps none."""

    def name_of(self, value: Value, coverage: Coverage) -> str:
        name = coverage.palette.member_names.get(value) or self.default_names.get(value)
        return name or coverage.scan.census.title(value)

    def ordered(self, coverage: Coverage) -> list[LabelClass]:
        keys: dict[int, Callable[[LabelClass], Any]] = {
            NAME: lambda label: label.name.casefold(),
            SHARE: lambda label: _tally(coverage, label.index).pixels,
            FILES: lambda label: _tally(coverage, label.index).files,
        }
        key = keys.get(self.sorting.column, lambda label: label.index)
        return sorted(coverage.palette.classes, key=key, reverse=self.sorting.descending)

    def rows(self, coverage: Coverage) -> list[Row]:
        return [row for head in self._heads(coverage) for row in self._with_members(head, coverage)]

    def _heads(self, coverage: Coverage) -> Iterator[Row]:
        palette = coverage.palette
        if unmapped := [count.value for count in coverage.unmapped]:
            noun = "color" if coverage.match.reading.has_colors else "value"
            title = f"{counted(len(unmapped), noun)} {'has' if len(unmapped) == 1 else 'have'} no class"
            yield Row("unmapped", UNMAPPED, title, _tally(coverage, UNMAPPED), values=unmapped, is_open=True)
        for label in self.ordered(coverage):
            row = Row("class", label.index, label.name, _tally(coverage, label.index), label.color, label.values)
            yield self._as_group(row, coverage) if palette.is_group(label) else row
        if unmapped or palette.classes or palette.ignore:
            ignored = sorted(palette.ignore, key=lambda value: value not in coverage.by_value)
            tally = _tally(coverage, palette.ignore_index)
            yield self._as_group(Row("ignored", palette.ignore_index, "Ignored", tally, values=ignored), coverage)

    def _as_group(self, row: Row, coverage: Coverage) -> Row:
        row.members = tuple(self.name_of(value, coverage) for value in row.values[:_MOST_VALUES])
        row.is_open = row.fold_key in self.opened
        return row

    def _with_members(self, head: Row, coverage: Coverage) -> list[Row]:
        """Returns a row with the members to show below it. A search shows those that match, even if collapsed."""
        shown = head.values if head.is_open else ()
        if self.search and not (head.kind != "unmapped" and self._matches(head.name, [head.index])):
            found = [value for value in head.values if self._matches(self.name_of(value, coverage), [value])]
            if not found:
                return []
            shown = () if head.is_loose else found
            head.is_open = bool(shown)
        rows = [head]
        for value in shown[:_MOST_VALUES]:
            count = coverage.by_value.get(value)
            tally = Tally(count.pixels, count.files) if count else _NOTHING
            rows.append(Row("value", head.index, self.name_of(value, coverage), tally, display_color(value), (value,)))
        if len(shown) > _MOST_VALUES:
            rows.append(Row("more", head.index, f"and {len(shown) - _MOST_VALUES:,} more"))
        return rows

    def _matches(self, name: str, values: Sequence[Value]) -> bool:
        """Matches any part of the name, a whole number, or the start of a color."""
        wanted = self.search.replace(" ", "")
        return self.search.casefold() in name.casefold() or any(
            str(value) == wanted if isinstance(value, int) else spelled(value).startswith(wanted) for value in values
        )


def best_match(rows: Sequence[Row], search: str) -> Row | None:
    """Returns the row that a search means: one with that name, else one that starts so, else the first that matched."""
    wanted = search.casefold()

    def fit(row: Row) -> tuple[bool, ...]:
        name = row.name.casefold()
        return (name == wanted, name.startswith(wanted), wanted in name, not row.is_open)

    return max((row for row in rows if row.kind not in ("more", "unmapped")), key=fit, default=None)


def _tally(coverage: Coverage, index: int) -> Tally:
    return coverage.by_index.get(index, _NOTHING)

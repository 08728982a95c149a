"""This module defines the palette, which says which class each stored value belongs to."""

import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from inspector.basics import values
from inspector.basics.errors import InspectorError
from inspector.basics.values import Codes, Color, Value

UNMAPPED = -1
MAX_CLASSES = 65535
HIGHEST_INDEX = MAX_CLASSES - 1


class InvalidPalette(InspectorError):
    """The classes contradict each other, or pass a limit."""


@dataclass(frozen=True)
class LabelClass:
    """A class has the index that training sees, a name, a display color, and the stored values that mean it."""

    index: int
    name: str
    color: Color
    values: tuple[Value, ...] = ()

    def __post_init__(self) -> None:
        """Turns NumPy's numbers and arrays into Python's, since a `uint8` overflows and a list cannot be hashed."""
        if not isinstance(self.name, str):
            raise InvalidPalette(f"Class {self.index} has {self.name!r} as its name. Give it as text.")
        owner = f"Class {self.name!r}"
        object.__setattr__(self, "name", str(self.name))
        object.__setattr__(self, "index", _as_index(self.index, f"{owner} has the index"))
        object.__setattr__(self, "color", _as_color(self.color, owner))
        object.__setattr__(self, "values", as_values(self.values, owner))


@dataclass(frozen=True)
class SharedColor:
    """Two classes of a label map have this color. The first keeps it."""

    color: tuple[int, ...]
    keeper: str
    loser: str


@dataclass(frozen=True, repr=False)
class Palette:
    """A palette maps stored values to classes, and is immutable. `public.Palette` adds the methods that users call."""

    classes: tuple[LabelClass, ...] = ()
    """The classes are sorted by index."""
    ignore: tuple[Value, ...] = ()
    ignore_index: int = 255
    preset_name: str | None = field(default=None, compare=False)
    """Only a preset that is not yet adapted to a dataset's kind of values has this name."""
    open_to: Literal["colors", "numbers", "either"] | None = field(default=None, compare=False)
    """Says what the masks of a label map may hold, until the map is adapted to a dataset."""
    shared_colors: tuple[SharedColor, ...] = field(default=(), compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)
    """These sentences say what was skipped, renumbered or ignored when the label map was read."""
    numbered_by_order: bool = field(default=False, compare=False)
    """The label map states no indices, so they come from the order of its lines."""
    member_names: Mapping[Value, str] = field(default_factory=dict, hash=False)
    """Merged and ignored values keep these names. The name of a value that the palette lacks is dropped."""
    replaces: "Palette | None" = field(default=None, compare=False)
    """The palette is given in place of this one of a project, whose painted pixels it has yet to take over."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", tuple(sorted(_as_classes(self.classes), key=lambda label: label.index)))
        object.__setattr__(self, "ignore", as_values(self.ignore, "The ignore list"))
        object.__setattr__(self, "ignore_index", _as_index(self.ignore_index, "The ignore index is"))
        self._check_indices()
        self._check_values()
        object.__setattr__(self, "member_names", _as_names(self.member_names, self.mapping))

    @classmethod
    def of(
        cls,
        classes: Iterable[LabelClass],
        ignore: Iterable[Value] = (),
        member_names: Mapping[Value, str] | None = None,
    ) -> Self:
        """Makes a palette with the usual ignore index: 255, or 65535 where indices reach 255."""
        labels = _as_classes(classes)
        ignore_index = 65535 if any(label.index >= 255 for label in labels) else 255
        return cls(labels, as_values(ignore, "The ignore list"), ignore_index, member_names=member_names or {})

    def __repr__(self) -> str:
        return f"<Palette: {len(self.classes)} classes, {len(self.ignore)} values ignored as {self.ignore_index}>"

    @property
    def class_count(self) -> int:
        """Returns the number of outputs that a model needs, gaps included."""
        return self.classes[-1].index + 1 if self.classes else 0

    @property
    def dtype(self) -> type[np.uint8] | type[np.uint16]:
        """Returns the smallest type for index masks."""
        return np.uint8 if max(self.class_count - 1, self.ignore_index) <= 255 else np.uint16

    @cached_property
    def by_index(self) -> dict[int, LabelClass]:
        return {label.index: label for label in self.classes}

    @cached_property
    def mapping(self) -> dict[Value, int]:
        """Maps each value to its class index, or to the ignore index."""
        indices = {value: label.index for label in self.classes for value in label.values}
        return indices | dict.fromkeys(self.ignore, self.ignore_index)

    def is_group(self, label: LabelClass) -> bool:
        """Tells whether a class holds members, as opposed to being one value under its own name."""
        return len(label.values) != 1 or label.values[0] in self.member_names

    def look_up(self, codes: Codes) -> Codes:
        """Applies `mapping` to an array of value codes. Values that the palette lacks become UNMAPPED."""
        known, indices = self._table
        positions = np.searchsorted(known, codes)
        return np.where(known[positions] == codes, indices[positions], UNMAPPED)

    @cached_property
    def _table(self) -> tuple[Codes, Codes]:
        # The sentinel keeps every search inside the table.
        known = np.append(values.encode_all(self.mapping), np.iinfo(np.int64).max)
        order = np.argsort(known)
        return known[order], np.array([*self.mapping.values(), UNMAPPED], np.int64)[order]

    def _check_indices(self) -> None:
        if len(self.classes) > MAX_CLASSES:
            raise InvalidPalette(f"There are {len(self.classes):,} classes, and the limit is {MAX_CLASSES:,}.")
        for label in self.classes:
            if not 0 <= label.index <= HIGHEST_INDEX:
                raise InvalidPalette(f"Class {label.name!r} has index {label.index}. Use 0 to {HIGHEST_INDEX}.")
            if (other := self.by_index[label.index]) is not label:
                raise InvalidPalette(f"{label.name!r} and {other.name!r} share index {label.index}. Change one.")
        if not 0 <= self.ignore_index <= 65535:
            raise InvalidPalette(f"A mask file cannot hold the ignore index {self.ignore_index}. Use 255 or 65535.")
        if self.ignore_index in self.by_index:
            raise InvalidPalette(f"The ignore index {self.ignore_index} is also a class index. Change one of them.")

    def _check_values(self) -> None:
        everything = [value for label in self.classes for value in label.values] + list(self.ignore)
        if len(everything) != len(self.mapping):
            value = Counter(everything).most_common(1)[0][0]
            raise InvalidPalette(f"The value {values.spelled(value)} is listed more than once. Keep one.")


def _as_classes(raw: Any) -> tuple[LabelClass, ...]:
    classes = tuple(raw) if isinstance(raw, Iterable) else (raw,)
    for label in classes:
        if not isinstance(label, LabelClass):
            raise InvalidPalette(f"{reprlib.repr(label)} is not a class. Give LabelClass(index, name, color, values).")
    return classes


def _as_names(raw: Any, known: Mapping[Value, int]) -> dict[Value, str]:
    if not isinstance(raw, Mapping) or not all(isinstance(name, str) for name in raw.values()):
        raise InvalidPalette(f"The members' names are {reprlib.repr(raw)}. Give each value's name as text.")
    return {value: str(raw[value]) for value in known if raw.get(value)} if raw else {}


def _as_index(raw: Any, subject: str) -> int:
    index = _plain(raw)
    if not values.is_whole(index):
        raise InvalidPalette(f"{subject} {reprlib.repr(index)}. Use a whole number.")
    return index


def _as_color(raw: Any, owner: str) -> Color:
    color = _plain(raw)
    if isinstance(color, list) and len(color) in (3, 4) and all(part in range(256) for part in color):
        return (int(color[0]), int(color[1]), int(color[2]))
    raise InvalidPalette(f"{owner} has the color {reprlib.repr(color)}. Use three whole numbers from 0 to 255.")


def as_values(raw: Any, owner: str) -> tuple[Value, ...]:
    stored = _plain(raw)
    if not isinstance(stored, Iterable) or isinstance(stored, str | bytes):
        raise InvalidPalette(
            f"{owner} has {reprlib.repr(stored)} as its values. Give a list, as in [3] or [(0, 0, 9)]."
        )
    try:
        return tuple(values.as_value(_plain(value)) for value in stored)
    except ValueError as error:
        raise InvalidPalette(f"{owner}: {error}. Correct that value.") from error


def _plain(raw: Any) -> Any:
    """Returns Python's own numbers and lists for those of NumPy or torch."""
    if hasattr(raw, "tolist"):
        return raw.tolist()
    return [_plain(part) for part in raw] if isinstance(raw, list | tuple) else raw

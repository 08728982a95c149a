"""This module holds one image's table of boxes, and finds the columns that make a box."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.basics.errors import InspectorError
from inspector.basics.values import Array

FORMS = {"xywh": ("x", "y", "w", "h"), "xyxy": ("x1", "y1", "x2", "y2"), "cxcywh": ("cx", "cy", "w", "h")}
_SPELLINGS = {
    "x": "x|x0|x1|xmin|minx|left|posx|xpos|xtl",
    "y": "y|y0|y1|ymin|miny|top|posy|ypos|ytl",
    "x2": "x2|xmax|maxx|right|xbr|x1",
    "y2": "y2|ymax|maxy|bottom|ybr|y1",
    "cx": "cx|xc|xcenter|centerx|xcentre",
    "cy": "cy|yc|ycenter|centery|ycentre",
    "w": "w|width|sizex",
    "h": "h|height|sizey",
}
_FLAGS = {"true": 1.0, "false": 0.0}
_TOLERANCE = 1e-3

Size = tuple[int, int]


@dataclass(frozen=True)
class BoxColumns:
    """These four columns make a box. Each is a title in the header, or a number counted from 1."""

    form: str
    names: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "BoxColumns":
        """Parses `x=left,y=top,w=3,h=4`, or four names in the order x, y, w, h or x1, y1, x2, y2."""
        parts = [tuple(map(str.strip, part.split("=", 1))) for part in text.split(",")]
        if len(parts) == 4 and all(len(part) == 1 for part in parts):
            names = tuple(part[0] for part in parts)
            return recognized(names) or cls("xywh", names)
        given = {part[0].lower(): part[-1] for part in parts}
        for form, roles in FORMS.items():
            if given.keys() == set(roles):
                return cls(form, tuple(given[role] for role in roles))
        raise InspectorError(
            f"{text!r} does not name a box's columns. Give x, y, w and h; x1, y1, x2 and y2; or cx, cy, w and h, "
            "each by its title or its number, as in x=2,y=3,w=width,h=height."
        )

    def __str__(self) -> str:
        return ",".join(f"{role}={name}" for role, name in zip(FORMS[self.form], self.names, strict=True))

    def places(self, header: tuple[str, ...] | None, width: int) -> tuple[int, ...] | None:
        titles = {title.casefold(): place for place, title in reversed(list(enumerate(header or ())))}
        places = [titles.get(name.casefold(), int(name) - 1 if name.isdecimal() else -1) for name in self.names]
        return tuple(places) if all(0 <= place < width for place in places) else None


@dataclass(frozen=True)
class BoxReading:
    """These settings say how all tables of a dataset are read."""

    columns: BoxColumns
    is_given: bool = False
    """True means that the user chose the columns. Otherwise a table's own header overrides them."""
    width: int = 4
    """An empty table is taken to have this many columns."""
    is_relative: bool = False


@dataclass(frozen=True, eq=False)
class BoxTable:
    header: tuple[str, ...] | None
    rows: tuple[tuple[str, ...], ...]
    lines: tuple[int, ...]
    width: int
    form: str = "xywh"
    places: tuple[int, ...] = (0, 1, 2, 3)
    among_relative: bool = False
    """True means that the dataset's boxes are relative, so 0, 0, 1, 1 is the whole image and not one pixel."""
    remarks: tuple[int, ...] = ()
    """These lines below the header were skipped as comments or totals."""

    @property
    def count(self) -> int:
        return len(self.rows)

    @property
    def titles(self) -> tuple[str, ...]:
        roles = dict(zip(self.places, FORMS[self.form], strict=True))
        return self.header or tuple(roles.get(place, f"column {place + 1}") for place in range(self.width))

    @cached_property
    def numbers(self) -> Array:
        """Returns the cells as `[K, columns]`, with NaN for text."""
        return np.array([[number_in(cell) for cell in row] for row in self.rows], float).reshape(-1, self.width)

    @cached_property
    def texts(self) -> dict[int, set[str]]:
        """Returns the cells that hold text, by column."""
        cells: dict[int, set[str]] = {}
        for row, place in np.argwhere(np.isnan(self.numbers)).tolist():
            if place not in self.places and self.rows[row][place]:
                cells.setdefault(place, set()).add(self.rows[row][place])
        return cells

    @cached_property
    def is_relative(self) -> bool:
        """Returns whether the coordinates are fractions of the image's sides."""
        own = self.numbers[:, self.places]
        return bool(own.size and np.abs(own).max() < 1.5 and (self.among_relative or (own % 1).any()))

    def corners(self, size: Size) -> Array:
        """Returns `[K, 4]`: x1, y1, x2 and y2 in pixels."""
        start, end = np.hsplit(self.numbers[:, self.places] * self._unit(size), 2)
        with np.errstate(invalid="ignore"):
            start = start - end / 2 if self.form == "cxcywh" else start
            return np.hstack([start, end if self.form == "xyxy" else start + end])

    def in_own_form(self, corners: Array, size: Size) -> Array:
        """Converts corners back to the table's own form and unit."""
        start, end = np.hsplit(corners, 2)
        first = (start + end) / 2 if self.form == "cxcywh" else start
        return np.hstack([first, end if self.form == "xyxy" else end - start]) / self._unit(size)

    def faults(self, size: Size) -> dict[int, str]:
        """Returns what is wrong with each bad box, by row."""
        corners, limits = self.corners(size), np.array(size[::-1] * 2)
        with np.errstate(invalid="ignore"):
            sides, slack = corners[:, 2:] - corners[:, :2], _TOLERANCE * (limits if self.is_relative else 1)
        kinds = {
            "lies outside its image": ((corners < -slack) | (corners > limits + slack)).any(axis=1),
            "is empty": (sides == 0).any(axis=1),
            "is inverted": (sides < 0).any(axis=1),
            "is not four finite numbers": ~np.isfinite(corners).all(axis=1),
        }
        faults = {row: kind for kind, rows in kinds.items() for row in np.flatnonzero(rows).tolist()}
        return dict(sorted(faults.items()))

    def _unit(self, size: Size) -> Array:
        return np.array(size[::-1] * 2 if self.is_relative else (1, 1, 1, 1))


def recognized(header: tuple[str, ...]) -> BoxColumns | None:
    """Finds a box's columns by their titles. Corners come first, as a width and height beside them are the image's."""
    plain = {title: re.sub(r"\(.*\)|\[.*\]|bbox|box|block|[\W_]", "", title.lower()) for title in header}
    for form, roles in (("xyxy", ("x", "y", "x2", "y2")), ("cxcywh", FORMS["cxcywh"]), ("xywh", FORMS["xywh"])):
        names: list[str] = []
        for role in roles:
            spellings = _SPELLINGS[role].split("|")
            titles = [title for word in spellings for title in header if plain[title] == word and title not in names]
            names += titles[:1]
        if len(names) == 4:
            return BoxColumns(form, tuple(names))
    return None


def number_in(cell: str) -> float:
    """Parses a number with a decimal point or comma. Returns NaN for text."""
    try:
        return float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return _FLAGS.get(cell.lower(), math.nan)


def is_number(cell: str) -> bool:
    return not math.isnan(number_in(cell)) or cell.lower() == "nan"

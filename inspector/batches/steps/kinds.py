"""This module defines a step's parameters, and the kinds of value that they accept."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from inspector.basics.values import is_whole


@dataclass(frozen=True)
class ValueKind:
    description: str
    accepts: Callable[[Any], bool]
    choices: tuple[Any, ...] = ()


REQUIRED: Any = object()


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: ValueKind
    default: Any = REQUIRED
    prominent: bool = False
    """The step's form shows the parameter even while it has its default."""

    def is_default(self, value: Any) -> bool:
        """50 equals 50.0, but does not stand for it where a library insists on floats."""
        return value == self.default and (type(value) is type(self.default) or self.kind.accepts(value))


class Table(dict[Any, Any]):
    """A table is a dict among a step's arguments. Steps are hashed, so it is never changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def frozen(value: Any) -> Any:
    """Returns the value with tuples for its lists, and tables for its dicts."""
    if isinstance(value, dict):
        return Table({key: frozen(item) for key, item in value.items()})
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def is_number(value: Any) -> bool:
    return is_whole(value) or (isinstance(value, float) and math.isfinite(value))


def is_sequence(value: Any, of: Callable[[Any], bool], lengths: tuple[int, ...] | None = None) -> bool:
    fits = isinstance(value, tuple) and (len(value) in lengths if lengths else len(value) > 0)
    return fits and all(map(of, value))


def one_of(*choices: Any) -> ValueKind:
    return ValueKind(f"one of {', '.join(map(repr, choices))}", lambda value: value in choices, choices)


def optional(kind: ValueKind) -> ValueKind:
    return ValueKind(f"{kind.description}, or None", lambda value: value is None or kind.accepts(value))


def within(lowest: float, highest: float = math.inf, whole: bool = False) -> ValueKind:
    limits = f"of {lowest} or more" if highest == math.inf else f"from {lowest} to {highest}"
    is_right_type = is_whole if whole else is_number
    return ValueKind(
        f"a {'whole ' * whole}number {limits}", lambda value: is_right_type(value) and lowest <= value <= highest
    )


def range_of(kind: ValueKind) -> ValueKind:
    return ValueKind(
        f"(lowest, highest), each {kind.description}", lambda value: _is_range(value) and all(map(kind.accepts, value))
    )


def either(first: ValueKind, second: ValueKind) -> ValueKind:
    return ValueKind(
        f"{first.description}, or {second.description}", lambda value: first.accepts(value) or second.accepts(value)
    )


def sequence_of(kind: ValueKind, *lengths: int) -> ValueKind:
    count = " or ".join(map(str, lengths)) or "several"
    return ValueKind(f"{count} values, each {kind.description}", lambda v: is_sequence(v, kind.accepts, lengths))


def _is_positive(value: Any) -> bool:
    return is_whole(value) and 0 < value <= 1_000_000


def _is_range(value: Any) -> bool:
    return is_sequence(value, is_number, (2,)) and value[0] <= value[1]


FLAG = ValueKind("True or False", lambda value: isinstance(value, bool), (False, True))
COUNT = ValueKind("a whole number above 0", _is_positive)
COUNTS = ValueKind("one or more whole numbers above 0", lambda v: _is_positive(v) or is_sequence(v, _is_positive))
SIZE = ValueKind(
    "a size above 0, or (height, width)", lambda v: _is_positive(v) or is_sequence(v, _is_positive, (1, 2))
)
NUMBER = ValueKind("a number", is_number)
POSITIVE = ValueKind("a number above 0", lambda value: is_number(value) and value > 0)
FLOAT = ValueKind("a number above 0 with a decimal point", lambda value: isinstance(value, float) and value > 0)
PROBABILITY = within(0, 1)
NUMBERS = ValueKind("one or more numbers", lambda value: is_number(value) or is_sequence(value, is_number))
RANGE = ValueKind("(lowest, highest)", _is_range)
SPAN = ValueKind("a number of 0 or more, or (lowest, highest)", lambda v: (is_number(v) and v >= 0) or _is_range(v))
PADDING = ValueKind("1, 2 or 4 whole numbers", lambda value: is_whole(value) or is_sequence(value, is_whole, (1, 2, 4)))
PADDING_MODE = one_of("constant", "edge", "reflect", "symmetric")
INTERPOLATION = one_of("nearest", "nearest-exact", "bilinear", "bicubic", "lanczos", "box", "hamming")
DTYPE = one_of("float32", "float16", "float64", "uint8")
TEXT = ValueKind("a text", lambda value: isinstance(value, str))
OPAQUE = ValueKind("a function or another object, which is not simulated", lambda value: True)

BY_NAME = {
    **dict.fromkeys(("inplace", "expand", "pad_if_needed", "vertical_flip", "all_ops", "clip"), FLAG),
    **dict.fromkeys(("labels_getter", "transformation_matrix", "mean_vector", "format", "clamping_mode"), OPAQUE),
    "antialias": optional(FLAG),
    "center": optional(sequence_of(NUMBER, 2)),
    "degrees": SPAN,
    "dtype": DTYPE,
    "fill": optional(NUMBERS),
    "interpolation": INTERPOLATION,
    "p": PROBABILITY,
    "padding_mode": PADDING_MODE,
    "size": SIZE,
}
"""Torchvision has no schema, so its parameters' kinds go by name. Any other name takes numbers."""

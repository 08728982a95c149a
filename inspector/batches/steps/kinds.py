"""This module defines the kinds of value that a step's parameters accept."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from inspector.basics.values import is_whole


@dataclass(frozen=True)
class ValueKind:
    description: str
    accepts: Callable[[Any], bool]
    choices: tuple[Any, ...] = ()


def is_number(value: Any) -> bool:
    return is_whole(value) or isinstance(value, float)


def is_sequence(value: Any, of: Callable[[Any], bool], lengths: tuple[int, ...] | None = None) -> bool:
    fits = isinstance(value, tuple) and (len(value) in lengths if lengths else len(value) > 0)
    return fits and all(map(of, value))


def one_of(*choices: Any) -> ValueKind:
    return ValueKind(f"one of {', '.join(map(repr, choices))}", lambda value: value in choices, choices)


def optional(kind: ValueKind) -> ValueKind:
    return ValueKind(f"{kind.description}, or None", lambda value: value is None or kind.accepts(value))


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
PROBABILITY = ValueKind("a number from 0 to 1", lambda value: is_number(value) and 0 <= value <= 1)
NUMBERS = ValueKind("one or more numbers", lambda value: is_number(value) or is_sequence(value, is_number))
RANGE = ValueKind("(lowest, highest)", _is_range)
SPAN = ValueKind("a number of 0 or more, or (lowest, highest)", lambda v: (is_number(v) and v >= 0) or _is_range(v))
PADDING = ValueKind("1, 2 or 4 whole numbers", lambda value: is_whole(value) or is_sequence(value, is_whole, (1, 2, 4)))
PADDING_MODE = one_of("constant", "edge", "reflect", "symmetric")
INTERPOLATION = one_of("nearest", "nearest-exact", "bilinear", "bicubic", "lanczos", "box", "hamming")
DTYPE = one_of("float32", "float16", "float64", "uint8")

"""How a transform is described. One description drives its form, its parsing, its prediction and its run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from inspector.batches.picture import Picture
from inspector.values import is_whole

Arguments = Mapping[str, Any]

REQUIRED: Any = object()


@dataclass(frozen=True)
class Kind:
    """The values that a parameter takes."""

    description: str
    accepts: Callable[[Any], bool]
    choices: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    default: Any = REQUIRED
    prominent: bool = False
    """Shown in the step's form even while it has its default."""


@dataclass(frozen=True)
class StepType:
    name: str
    summary: str
    parameters: tuple[Parameter, ...]
    """In the order of the library's own signature."""
    predict: Callable[[Picture, Arguments], Picture]
    example: str = ""
    """The arguments that a newly added step starts with."""
    geometric: bool = False
    """Applies to the mask too."""
    check: Callable[[Arguments], str | None] = lambda arguments: None
    """What is wrong with a combination of arguments."""


def unchanged(picture: Picture, arguments: Arguments) -> Picture:
    return picture


def is_number(value: Any) -> bool:
    return is_whole(value) or isinstance(value, float)


def is_sequence(value: Any, of: Callable[[Any], bool], lengths: tuple[int, ...] | None = None) -> bool:
    fits = isinstance(value, tuple) and (len(value) in lengths if lengths else len(value) > 0)
    return fits and all(map(of, value))


def one_of(*choices: Any) -> Kind:
    return Kind(f"one of {', '.join(map(repr, choices))}", lambda value: value in choices, choices)


def optional(kind: Kind) -> Kind:
    return Kind(f"{kind.description}, or None", lambda value: value is None or kind.accepts(value))


def _is_positive(value: Any) -> bool:
    return is_whole(value) and 0 < value <= 1_000_000


FLAG = Kind("True or False", lambda value: isinstance(value, bool), (False, True))
COUNT = Kind("a whole number above 0", _is_positive)
SIZE = Kind("a size above 0, or (height, width)", lambda v: _is_positive(v) or is_sequence(v, _is_positive, (1, 2)))
PROBABILITY = Kind("a number from 0 to 1", lambda value: is_number(value) and 0 <= value <= 1)
NUMBERS = Kind("a number, or one per channel", lambda value: is_number(value) or is_sequence(value, is_number))
PADDING = Kind("1, 2 or 4 whole numbers", lambda value: is_whole(value) or is_sequence(value, is_whole, (1, 2, 4)))
PADDING_MODE = one_of("constant", "edge", "reflect", "symmetric")
INTERPOLATION = one_of("nearest", "nearest-exact", "bilinear", "bicubic")

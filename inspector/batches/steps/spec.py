"""How a transform is described. One description drives its form, its parsing, its prediction and its run."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from inspector.basics.values import is_whole
from inspector.batches.picture import Picture

Arguments = Mapping[str, Any]
Call = tuple[str, dict[str, Any]]
"""A class of `torchvision.transforms.v2`, and its arguments."""

Geometry = Literal["resize", "crop", "pad", "flip", "warp"]

REQUIRED: Any = object()
DIALECTS = ("v1", "v2", "albumentations")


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
    _: KW_ONLY
    geometry: Geometry | None = None
    """How it moves pixels, if it does."""
    random: bool = False
    random_size: Callable[[Arguments], bool] = lambda arguments: False
    fixes_one_side: Callable[[Arguments], bool] = lambda arguments: False
    """The other side then follows each image's proportions."""
    normalizes: bool = False
    needs_tensor: bool = False
    converts: bool = False
    """Only changes the type."""
    calls: Callable[[Picture, Arguments], list[Call]] | None = None
    """What does the same to a tensor, if not torchvision's class of this name."""
    check: Callable[[Arguments], str | None] = lambda arguments: None
    """What is wrong with a combination of arguments."""
    dialects: tuple[str, ...] = ("v1", "v2")

    @property
    def geometric(self) -> bool:
        """Then it applies to the mask too."""
        return self.geometry is not None


def unchanged(picture: Picture, arguments: Arguments) -> Picture:
    return picture


def always(arguments: Arguments) -> bool:
    return True


def pair(size: Any) -> tuple[Any, Any]:
    return (size[0], size[-1]) if isinstance(size, tuple) else (size, size)


def fill_for(picture: Picture, arguments: Arguments) -> Any:
    """A number fills image and mask alike. A color says nothing of labels, and leaves the default."""
    fill = arguments.get("fill", 0)
    if picture.role != "mask":
        return fill
    if arguments.get("fill_mask") is not None:
        return arguments["fill_mask"]
    return 0 if isinstance(fill, tuple) else fill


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


def _is_range(value: Any) -> bool:
    return is_sequence(value, is_number, (2,)) and value[0] <= value[1]


FLAG = Kind("True or False", lambda value: isinstance(value, bool), (False, True))
COUNT = Kind("a whole number above 0", _is_positive)
COUNTS = Kind("one or more whole numbers above 0", lambda v: _is_positive(v) or is_sequence(v, _is_positive))
SIZE = Kind("a size above 0, or (height, width)", lambda v: _is_positive(v) or is_sequence(v, _is_positive, (1, 2)))
NUMBER = Kind("a number", is_number)
PROBABILITY = Kind("a number from 0 to 1", lambda value: is_number(value) and 0 <= value <= 1)
NUMBERS = Kind("one or more numbers", lambda value: is_number(value) or is_sequence(value, is_number))
RANGE = Kind("(lowest, highest)", _is_range)
SPAN = Kind("a number of 0 or more, or (lowest, highest)", lambda v: (is_number(v) and v >= 0) or _is_range(v))
PADDING = Kind("1, 2 or 4 whole numbers", lambda value: is_whole(value) or is_sequence(value, is_whole, (1, 2, 4)))
PADDING_MODE = one_of("constant", "edge", "reflect", "symmetric")
INTERPOLATION = one_of("nearest", "nearest-exact", "bilinear", "bicubic", "lanczos", "box", "hamming")
DTYPE = one_of("float32", "float16", "float64", "uint8")

FILL = Parameter("fill", NUMBERS, 0)
MASK_FILL = Parameter("fill_mask", optional(NUMBER), None)
"""Albumentations' name for it. In torchvision v2 it stands for `fill={tv_tensors.Mask: ...}`."""


def chance(default: float) -> Parameter:
    return Parameter("p", PROBABILITY, default, prominent=default < 1)

"""A `StepType` describes a transform once, for its form in the window, its parsing, its prediction and its run."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from inspector.batches.picture import Picture
from inspector.batches.steps.kinds import NUMBER, NUMBERS, PROBABILITY, ValueKind, optional

Arguments = Mapping[str, Any]
Call = tuple[str, dict[str, Any]]
"""A call is the name of a class in `torchvision.transforms.v2`, with its arguments."""

Geometry = Literal["resize", "crop", "pad", "flip", "warp"]

REQUIRED: Any = object()
DIALECTS = ("v1", "v2", "albumentations")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: ValueKind
    default: Any = REQUIRED
    prominent: bool = False
    """The step's form shows the parameter even while it has its default."""


@dataclass(frozen=True)
class StepType:
    name: str
    summary: str
    parameters: tuple[Parameter, ...]
    """They are in the order of the library's own signature."""
    predict: Callable[[Picture, Arguments], Picture] = lambda picture, arguments: picture
    example: str = ""
    """A newly added step starts with these arguments."""
    _: KW_ONLY
    geometry: Geometry | None = None
    """This says how the step moves pixels, and is None if it moves none."""
    random: bool = False
    random_size: Callable[[Arguments], bool] = lambda arguments: False
    fixes_one_side: Callable[[Arguments], bool] = lambda arguments: False
    """The step sets one side only, so the other follows each image's aspect ratio."""
    normalizes: bool = False
    needs_tensor: bool = False
    converts: bool = False
    """The step changes only the type of the image."""
    calls: Callable[[Picture, Arguments], list[Call]] | None = None
    """This returns the calls that apply the step to a tensor. The default is torchvision's class of this name."""
    check: Callable[[Arguments], str | None] = lambda arguments: None
    """This returns what is wrong with a combination of arguments, or None."""
    dialects: tuple[str, ...] = ("v1", "v2")

    @property
    def geometric(self) -> bool:
        """A geometric step applies to the mask too."""
        return self.geometry is not None


def always(arguments: Arguments) -> bool:
    return True


def pair(size: Any) -> tuple[Any, Any]:
    return (size[0], size[-1]) if isinstance(size, tuple) else (size, size)


def fill_for(picture: Picture, arguments: Arguments) -> Any:
    """Returns the fill for this picture. A number fills image and mask alike, but with a color the mask gets 0."""
    fill = arguments.get("fill", 0)
    if picture.role != "mask":
        return fill
    if arguments.get("fill_mask") is not None:
        return arguments["fill_mask"]
    return 0 if isinstance(fill, tuple) else fill


FILL = Parameter("fill", NUMBERS, 0)
MASK_FILL = Parameter("fill_mask", optional(NUMBER), None)
"""The name comes from Albumentations. In torchvision v2 it stands for `fill={tv_tensors.Mask: ...}`."""


def chance(default: float) -> Parameter:
    return Parameter("p", PROBABILITY, default, prominent=default < 1)

"""A `StepType` describes a transform once, for its form in the window, its parsing, its prediction and its run."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from inspector.batches.picture import Picture
from inspector.batches.steps import survey
from inspector.batches.steps.kinds import NUMBER, REQUIRED, Parameter, ValueKind, optional

Arguments = Mapping[str, Any]
Call = tuple[str, dict[str, Any]]
"""A call is the name of a class in `torchvision.transforms.v2`, with its arguments."""

Geometry = Literal["resize", "crop", "pad", "flip", "warp", "erase"]
Plan = tuple[float, tuple[int, ...]]
"""A plan is one way through a container: its chance, and the positions of the steps that it takes, in order."""

DIALECTS = ("v1", "v2", "albumentations")
ALBUMENTATIONS = ("albumentations",)
UNKNOWN = "Unknown"


@dataclass(frozen=True)
class Branching:
    """This says how a container picks among its steps."""

    plans: Callable[[Arguments, Mapping[int, float]], list[Plan]]
    """This gets the `p` of each step that is switched on, by position."""
    forces: bool = False
    """The step that is picked applies whatever its own `p` says."""
    can_be_forced: bool = True


@dataclass(frozen=True, eq=False)
class StepType:
    name: str
    summary: str
    predict: Callable[[Picture, Arguments], Picture] | None = None
    """Without this, the step keeps the size, and the survey says what it does with each type of image."""
    example: str = ""
    """A newly added step starts with these arguments."""
    _: KW_ONLY
    kinds: Mapping[str, ValueKind] = field(default_factory=dict)
    """These replace the kinds that the survey or the parameters' names give."""
    extras: tuple[Parameter, ...] = ()
    """These parameters are ours, or have a default of ours."""
    prominent: tuple[str, ...] = ()
    """The step's form shows these parameters even while they have their defaults."""
    geometry: Geometry | None = None
    """This says how the step moves or erases pixels, and is None if it leaves the mask alone."""
    random: bool = False
    """The step draws its geometry or its strength, apart from whether it applies."""
    random_size: Callable[[Arguments], bool] = lambda arguments: False
    pinned: Callable[[Picture, Arguments], dict[str, Any]] | None = None
    """This returns the arguments that make the library give the size that the picture's draw stands for."""
    fixes_one_side: Callable[[Arguments], bool] = lambda arguments: False
    """The step sets one side only, so the other follows each image's aspect ratio."""
    swaps_sides: bool = False
    """The step swaps height and width in some of its draws."""
    p_is_chance: bool = True
    """If this is False, the step always applies, and `p` weighs its branches or its parts."""
    moves_image_alone: bool = False
    normalizes: bool = False
    needs_tensor: bool = False
    converts: bool = False
    """The step changes only the type of the image."""
    needs: str = ""
    """The step needs this from the user's Dataset. That is assumed to be there, and a run only imitates the step."""
    roughly: Callable[[Arguments], str | None] = lambda arguments: None
    """This says in a sentence what the prediction simplifies, if anything."""
    calls: Callable[[Picture, Arguments], list[Call]] | None = None
    """This returns the calls that apply the step to a tensor. The default is torchvision's class of this name."""
    check: Callable[[Arguments], str | None] = lambda arguments: None
    """This returns what is wrong with a combination of arguments, or None."""
    branching: Branching | None = None
    dialects: tuple[str, ...] = ("v1", "v2")
    dialect: str = "v1"
    """`STEP_TYPES` holds a copy for each dialect, since signatures differ between them."""

    @property
    def geometric(self) -> bool:
        """A geometric step applies to the mask too."""
        return self.geometry is not None

    @property
    def is_container(self) -> bool:
        return self.branching is not None

    @property
    def is_unknown(self) -> bool:
        return self.name == UNKNOWN

    @property
    def depends_on_range(self) -> bool:
        return self.normalizes or self.behavior.clips or self.name == "ToFloat"

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """Returns the parameters in the order of the library's own signature, followed by ours."""
        own = () if self.is_unknown else survey.parameters(self.dialect, self.name, self.kinds)
        by_name = {parameter.name: parameter for parameter in (*own, *self.extras)}
        return tuple(replace(one, prominent=self._is_prominent(one)) for one in by_name.values())

    @cached_property
    def behavior(self) -> survey.Behavior:
        """Returns what the library was seen to do with each type of image, where `predict` leaves that open."""
        return survey.behavior(self.dialect, self.name)

    def _is_prominent(self, parameter: Parameter) -> bool:
        is_chance = parameter.name == "p" and (self.is_container or parameter.default != 1)
        return is_chance or parameter.default is REQUIRED or parameter.name in self.prominent


def always(arguments: Arguments) -> bool:
    return True


def pair(size: Any) -> tuple[Any, Any]:
    return (size[0], size[-1]) if isinstance(size, tuple) else (size, size)


def symmetric(limit: Any) -> tuple[float, float]:
    """Returns a range as it is, and the range on both sides of 0 for a single number."""
    return limit if isinstance(limit, tuple) else (-abs(limit), abs(limit))


def fill_for(picture: Picture, arguments: Arguments) -> Any:
    """Returns the fill for this picture. A number fills image and mask alike, but with a color the mask gets 0."""
    fill = arguments.get("fill") or 0
    if picture.role != "mask":
        return fill
    if arguments.get("fill_mask") is not None:
        return arguments["fill_mask"]
    return 0 if isinstance(fill, tuple) else fill


def no_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    return []


MASK_FILL = (Parameter("fill_mask", optional(NUMBER), None),)
"""The name comes from Albumentations. In torchvision v2 it stands for `fill={tv_tensors.Mask: ...}`."""

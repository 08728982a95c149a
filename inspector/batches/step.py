"""A step is one transform with its arguments, held as plain values. A container's step holds further steps."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from inspector.basics.errors import InspectorError
from inspector.basics.wording import choose_from, spelled_size
from inspector.batches.picture import Picture, Raises, TooLarge
from inspector.batches.steps import DIALECTS, REQUIRED, STEP_TYPES, StepType
from inspector.batches.steps.enums import in_words
from inspector.batches.steps.kinds import frozen, is_number
from inspector.batches.steps.spec import UNKNOWN, Call, Plan, fill_for
from inspector.dataset.decoding import MAX_PIXELS

LENGTHS = (
    *("size", "min_size", "max_size", "target_size", "max_size_hw", "padding", "px"),
    *("height", "width", "min_height", "min_width", "x_min", "y_min", "x_max", "y_max"),
)
"""These parameters are measured in pixels."""
_DRAWS = 101
"""A random size is drawn from this many values, so that samples can share their predictions."""

Dice = Callable[[], float]
"""Dice return a number from 0 to 1. With 0, every step applies, and a container takes its first branch."""


class InvalidStep(InspectorError):
    """A transform, or one of its arguments, is unknown or impossible."""


@dataclass(frozen=True)
class Note:
    """A note says where a step differs from the code that it was read from."""

    kind: Literal["guess", "default", "old"]
    """The verdict may rest on a `guess`, but not on a `default`. `old` marks a name or argument of an old version."""
    text: str
    argument: str | None = None
    """Editing this argument removes the note."""


@dataclass(frozen=True)
class Move:
    """A move is a step that a sample really takes, with the draw that decides its random size."""

    step: "Step"
    draw: float = 0


@dataclass(frozen=True)
class Step:
    name: str
    given: tuple[tuple[str, Any], ...] = ()
    """Only the arguments that differ from their defaults are kept, in the signature's order."""
    dialect: str = "v1"
    enabled: bool = True
    inner: tuple["Step", ...] = ()
    notes: tuple[Note, ...] = ()

    @classmethod
    def of(
        cls,
        name: str,
        arguments: Mapping[str, Any],
        dialect: str = "v1",
        inner: Iterable["Step"] = (),
        checked: bool = True,
    ) -> "Step":
        """Makes a step. Unless it is `checked`, arguments that the library refuses fail in the prediction instead."""
        step_type = type_named(name, dialect)
        parameters = {parameter.name: parameter for parameter in step_type.parameters}
        if strange := next((key for key in arguments if key not in parameters), None):
            next_step = choose_from(strange, parameters) if parameters else "It takes none."
            raise InvalidStep(f"{name} has no argument {strange[:40]!r}. {next_step}")
        if missing := [key for key in parameters if parameters[key].default is REQUIRED and key not in arguments]:
            raise InvalidStep(f"{name} needs {' and '.join(missing)}, as in {name}({step_type.example}).")
        values = {key: _plain(key, arguments[key], step_type) for key in parameters if key in arguments}
        given = tuple((key, value) for key, value in values.items() if not parameters[key].is_default(value))
        step = cls(name, given, dialect, inner=tuple(inner))
        if checked and step.problem:
            raise InvalidStep(step.problem)
        return step

    @classmethod
    def unknown(cls, code: str, dialect: str, channels: int | None = None) -> "Step":
        return cls.of(UNKNOWN, {"code": code, "channels": channels}, dialect)

    @classmethod
    def sized(cls, name: str, size: tuple[int, ...], dialect: str) -> "Step":
        """Makes a resize or a crop, with the size arguments that the dialect uses."""
        sides = {"height": size[0], "width": size[1]} if dialect == "albumentations" else {"size": tuple(size)}
        return cls.of(name, sides, dialect)

    @property
    def type(self) -> StepType:
        return STEP_TYPES[self.dialect][self.name]

    @property
    def title(self) -> str:
        """Returns the name by which the user knows the step."""
        return self.arguments["code"] if self.type.is_unknown else self.name

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return {parameter.name: parameter.default for parameter in self.type.parameters} | dict(self.given)

    @cached_property
    def problem(self) -> str | None:
        """Returns why the library would refuse these arguments, or None."""
        kinds = {parameter.name: parameter.kind for parameter in self.type.parameters}
        for key, value in self.given:
            if not kinds[key].accepts(value):
                return f"{self.name}'s {key} must be {kinds[key].description}, not {value!r}."
        if self.type.is_container and isinstance(weights := self.arguments.get("p"), tuple):
            return None if len(weights) == len(self.inner) else f"{self.name}'s p needs one weight for each step."
        return f"In {self.name}, {problem}." if (problem := self.type.check(self.arguments)) else None

    @property
    def geometric(self) -> bool:
        """A geometric step applies to the mask too."""
        return self.type.geometric or (self.type.is_unknown and self.arguments["size"] is not None)

    @property
    def may_change_size(self) -> bool:
        return any(step.geometric and step.type.geometry not in ("flip", "erase") for step in self.walk())

    @property
    def makes_move(self) -> bool:
        """A container makes a move of its own only if it has a demand on the picture."""
        return not self.type.is_container or self.type.predict is not None

    @property
    def runs_in_albumentations(self) -> bool:
        """Says whether a run can hand this step to the real library, where that is installed."""
        is_ours = self.type.is_unknown or self.type.is_container or self.name == "ToTensorV2"
        return self.dialect == "albumentations" and not (is_ours or self.type.needs)

    def walk(self) -> Iterator["Step"]:
        """Yields this step and all that it holds, without those that are switched off."""
        if self.enabled:
            yield self
            for step in self.inner:
                yield from step.walk()

    def with_arguments(self, **changes: Any) -> "Step":
        step = Step.of(self.name, dict(self.given) | changes, self.dialect, self.inner)
        return replace(step, enabled=self.enabled, notes=tuple(n for n in self.notes if n.argument not in changes))

    def with_inner(self, steps: Iterable["Step"]) -> "Step":
        """Replaces a container's steps. Weights that no longer fit them are dropped."""
        step = replace(self, inner=tuple(steps))
        return step.with_arguments(p=None) if step.problem else step

    def chance(self, forced: bool = False) -> float:
        """Returns the chance that the step applies. A container such as OneOf forces the step that it picks."""
        branching = self.type.branching
        if not self.enabled:
            return 0
        if not self.type.p_is_chance:
            return 1
        chance = self.arguments.get("p", 1)
        return 1 if forced and (branching.can_be_forced if branching else chance > 0) else chance

    @cached_property
    def plans(self) -> list[Plan]:
        """Returns the ways through a container."""
        assert self.type.branching
        chances = {place: step.arguments.get("p", 1) for place, step in enumerate(self.inner) if step.enabled}
        return self.type.branching.plans(self.arguments, chances)

    def route(self, dice: Dice, forced: bool = False) -> Iterator[Move]:
        """Yields the moves of one sample."""
        if dice() >= self.chance(forced):
            return
        if self.makes_move:
            yield Move(self, int(dice() * _DRAWS) / (_DRAWS - 1))
        if self.type.branching:
            for place in _picked(self.plans, dice()):
                yield from self.inner[place].route(dice, self.type.branching.forces)

    def predict(self, picture: Picture) -> Picture:
        """Predicts the step as if it always applied, with its smallest size and its first branch."""
        for move in self.route(no_dice):
            picture = move.step.applied(picture)
        return picture

    def applies_to(self, picture: Picture) -> bool:
        is_meant = {"mask": self.name == "ToTensorV2", "target": self.type.converts}.get(picture.role, True)
        return self.geometric or is_meant

    def is_drawn_for(self, picture: Picture) -> bool:
        """Says whether the draw matters for what becomes of this picture."""
        kind = self.type
        return kind.random_size(self.arguments) or kind.behavior.fails_by_chance(picture) or kind.moves_image_alone

    def applied(self, picture: Picture, draw: float = 0) -> Picture:
        """Returns the picture after this one step, or raises what the library would raise."""
        if not self.applies_to(picture):
            if self.type.moves_image_alone and (self.dialect, picture.role) == ("v2", "mask"):
                raise Raises(f"TypeError: Inputs of type Mask are not supported by {self.name}()")
            return picture
        after = self._predicted(self.input_for(picture, draw))
        if after.height * after.width > MAX_PIXELS:
            raise TooLarge(
                f"MemoryError: {self.name} would give {spelled_size(after.size)}, and the limit is one gigapixel"
            )
        return replace(after, draw=0, unsure_form=after.unsure_form and not self.type.converts)

    def input_for(self, picture: Picture, draw: float = 0) -> Picture:
        """Returns the picture as this step gets it. An unknown step before it is assumed to give a type that fits."""
        picture = replace(picture, draw=draw, dialect=self.dialect)
        if not (others := picture.retyped()):
            return picture
        fitting = next((one for one in (picture, *others) if not self._raises(one)), None)
        return fitting or (others[0] if self.type.needs_tensor else picture)

    def calls(self, picture: Picture) -> list[Call]:
        """Returns the torchvision calls that apply or imitate this step, for a picture from `input_for`."""
        if not self.applies_to(picture):
            return []
        if self.type.calls:
            return self.type.calls(picture, self.arguments)
        if self.dialect == "albumentations":
            return []
        fill = {"fill": fill_for(picture, self.arguments)} if "fill" in self.arguments else {}
        return [(self.name, self.sure_arguments | fill)]

    @property
    def sure_arguments(self) -> dict[str, Any]:
        """Returns the arguments for torchvision's class, with which the step always applies."""
        arguments = {name: value for name, value in self.arguments.items() if name != "fill_mask"}
        return arguments | ({"p": 1} if "p" in arguments and self.type.p_is_chance else {})

    def __str__(self) -> str:
        required = {parameter.name for parameter in self.type.parameters if parameter.default is REQUIRED}
        parts = [repr(value) if key in required else f"{key}={value!r}" for key, value in self.spelled_arguments()]
        if self.type.is_container:
            steps = f"[{', '.join(str(step) for step in self.inner if step.enabled)}]"
            parts.insert(0, f"transforms={steps}" if self.name == "OneOrOther" else steps)
        return f"{self.name}({', '.join(parts)})"

    def spelled_arguments(self) -> Iterator[tuple[str, Any]]:
        """Yields the arguments that code would give. It has no weights for steps that are switched off."""
        for key, value in self.given:
            if self.inner and isinstance(value, tuple) and key == "p":
                value = tuple(weight for weight, step in zip(value, self.inner, strict=False) if step.enabled)
            yield key, value

    def _predicted(self, picture: Picture) -> Picture:
        if picture.crops and self.dialect == "v1" and not self.type.is_unknown:
            raise Raises(f"TypeError: {self.name} takes one image, and gets a tuple of {picture.crops} crops.")
        picture = self.type.behavior.applied(picture)
        if self.type.geometric and (self.dialect, picture.form) == ("albumentations", "tensor"):
            raise Raises(f"TypeError: {self.name} takes an array. After ToTensorV2 it fails, or mixes up the axes.")
        return self.type.predict(picture, self.arguments) if self.type.predict else picture

    def _raises(self, picture: Picture) -> bool:
        try:
            self._predicted(picture)
        except Raises:
            return True
        return False


def no_dice() -> float:
    return 0


def type_named(name: str, dialect: str) -> StepType:
    if name not in STEP_TYPES[dialect]:
        homes = [other for other in DIALECTS if name in STEP_TYPES[other]]
        cause = f"belongs to {homes[0]}, not to {dialect}" if homes else "is not a step that can be simulated"
        raise InvalidStep(f"{name} {cause}. {choose_from(name, STEP_TYPES[dialect])}")
    return STEP_TYPES[dialect][name]


def _plain(name: str, value: Any, step_type: StepType) -> Any:
    value = in_words(name, frozen(value), step_type.dialect)
    if step_type.dialect == "albumentations":
        return _whole(value) if name in LENGTHS else value
    if (name, step_type.geometry) == ("size", "crop") and is_number(value):
        return int(value)  # Torchvision's crops take 224 * 0.875, though its Resize does not.
    return value


def _whole(length: Any) -> Any:
    """Albumentations takes 112.0 for 112."""
    if isinstance(length, tuple):
        return tuple(map(_whole, length))
    return int(length) if isinstance(length, float) and length.is_integer() else length


def _picked(plans: list[Plan], throw: float) -> tuple[int, ...]:
    for chance, places in plans:
        throw -= chance
        if throw < 0:
            return places
    return plans[-1][1]

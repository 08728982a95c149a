"""A pipeline is a list of transforms, held as plain values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from inspector.basics.errors import InspectorError
from inspector.basics.wording import choose_from, spelled_size
from inspector.batches.picture import Picture, TooLarge
from inspector.batches.steps import DIALECTS, REQUIRED, STEP_TYPES, StepType
from inspector.batches.steps.spec import Call, fill_for
from inspector.dataset.decoding import MAX_PIXELS

_LENGTHS = ("size", "min_size", "max_size", "target_size", "padding", "height", "width", "min_height", "min_width")


class InvalidStep(InspectorError):
    """A transform, or one of its arguments, is unknown or impossible."""


@dataclass(frozen=True)
class Step:
    name: str
    given: tuple[tuple[str, Any], ...] = ()
    """Only the arguments that differ from their defaults are kept, in the signature's order."""
    dialect: str = "v1"
    enabled: bool = True

    @classmethod
    def of(cls, name: str, arguments: Mapping[str, Any], dialect: str = "v1") -> "Step":
        step_type = type_named(name, dialect)
        parameters = {parameter.name: parameter for parameter in step_type.parameters}
        for key, value in arguments.items():
            if key not in parameters:
                next_step = choose_from(key, parameters) if parameters else "It takes none."
                raise InvalidStep(f"{name} has no argument {key!r}. {next_step}")
            if not parameters[key].kind.accepts(value):
                raise InvalidStep(f"{name}'s {key} must be {parameters[key].kind.description}, not {value!r}.")
        if missing := [key for key in parameters if parameters[key].default is REQUIRED and key not in arguments]:
            raise InvalidStep(f"{name} needs {' and '.join(missing)}, as in {name}({step_type.example}).")
        changed = [key for key in parameters if key in arguments and arguments[key] != parameters[key].default]
        step = cls(name, tuple((key, arguments[key]) for key in changed), dialect)
        if problem := step_type.check(step.arguments):
            raise InvalidStep(f"In {name}, {problem}.")
        return step

    @classmethod
    def sized(cls, name: str, size: tuple[int, ...], dialect: str) -> "Step":
        """Makes a resize or a crop, with the size arguments that the dialect uses."""
        sides = {"height": size[0], "width": size[1]} if dialect == "albumentations" else {"size": tuple(size)}
        return cls.of(name, sides, dialect)

    @property
    def type(self) -> StepType:
        return STEP_TYPES[self.dialect][self.name]

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return {parameter.name: parameter.default for parameter in self.type.parameters} | dict(self.given)

    def with_arguments(self, **changes: Any) -> "Step":
        return replace(Step.of(self.name, dict(self.given) | changes, self.dialect), enabled=self.enabled)

    def applies_to(self, picture: Picture) -> bool:
        is_meant = {"mask": False, "target": self.type.converts}.get(picture.role, True)
        return self.enabled and (self.type.geometric or is_meant)

    def predict(self, picture: Picture) -> Picture:
        if not self.applies_to(picture):
            return picture
        if picture.dialect != self.dialect:
            picture = replace(picture, dialect=self.dialect)
        after = self.type.predict(picture, self.arguments)
        if after.height * after.width > MAX_PIXELS:
            raise TooLarge(
                f"MemoryError: {self.name} would give {spelled_size(after.size)}, and the limit is one gigapixel"
            )
        return after

    def calls(self, picture: Picture) -> list[Call]:
        """Returns the torchvision calls that apply this step to the picture's tensor."""
        if not self.applies_to(picture):
            return []
        if self.type.calls:
            return self.type.calls(replace(picture, dialect=self.dialect), self.arguments)
        arguments = {name: value for name, value in self.arguments.items() if name != "fill_mask"}
        return [(self.name, arguments | ({"fill": fill_for(picture, self.arguments)} if "fill" in arguments else {}))]

    def __str__(self) -> str:
        required = {parameter.name for parameter in self.type.parameters if parameter.default is REQUIRED}
        return f"{self.name}({', '.join(repr(v) if key in required else f'{key}={v!r}' for key, v in self.given)})"


@dataclass(frozen=True)
class Pipeline:
    steps: tuple[Step, ...] = ()
    dialect: str = "v1"

    def __post_init__(self) -> None:
        require_dialect(self.dialect)

    @property
    def active(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.enabled)

    @property
    def has_random_size(self) -> bool:
        return any(step.type.random_size(step.arguments) for step in self.active)

    @property
    def sizing_places(self) -> list[int]:
        """Returns the positions of the steps that may change the size, which are all geometric steps but flips."""
        return [at for at, step in enumerate(self.steps) if step.enabled and step.type.geometry not in (None, "flip")]

    @property
    def normalizes(self) -> bool:
        return any(step.type.normalizes for step in self.active)

    def only(self, wanted: Callable[[StepType], object]) -> "Pipeline":
        return replace(self, steps=tuple(step for step in self.steps if wanted(step.type)))

    def with_arguments(self, **changes: Any) -> "Pipeline":
        """Sets the arguments on every step that takes all of them."""
        steps = (s.with_arguments(**changes) if changes.keys() <= s.arguments.keys() else s for s in self.steps)
        return replace(self, steps=tuple(steps))

    def spliced(self, start: int, stop: int, *steps: Step) -> "Pipeline":
        """Replaces the steps from `start` up to `stop` with `steps`."""
        return replace(self, steps=(*self.steps[:start], *steps, *self.steps[stop:]))

    def for_target(self, scale: float) -> "Pipeline":
        """Keeps only the geometry and the type conversions, scaled for a target that is `scale` times as large."""

        def scaled(length: Any) -> Any:
            return tuple(map(scaled, length)) if isinstance(length, tuple) else length and round(length * scale)

        steps = (
            step.with_arguments(**{name: scaled(value) for name, value in step.given if name in _LENGTHS})
            for step in self.active
            if step.type.geometric or step.type.converts
        )
        return replace(self, steps=tuple(steps))

    def in_dialect(self, dialect: str) -> "Pipeline":
        steps = (replace(Step.of(step.name, dict(step.given), dialect), enabled=step.enabled) for step in self.steps)
        return Pipeline(tuple(steps), dialect)

    def predict(self, picture: Picture) -> Picture:
        for step in self.steps:
            picture = step.predict(picture)
        return picture

    def __str__(self) -> str:
        return ", ".join(map(str, self.active))


def require_dialect(dialect: str) -> None:
    if dialect not in DIALECTS:
        raise InvalidStep(f"There is no dialect {dialect!r}. {choose_from(dialect, DIALECTS)}")


def type_named(name: str, dialect: str) -> StepType:
    if name not in STEP_TYPES[dialect]:
        homes = [other for other in DIALECTS if name in STEP_TYPES[other]]
        cause = f"belongs to {homes[0]}, not to {dialect}" if homes else "is not a step that can be simulated"
        raise InvalidStep(f"{name} {cause}. {choose_from(name, STEP_TYPES[dialect])}")
    return STEP_TYPES[dialect][name]

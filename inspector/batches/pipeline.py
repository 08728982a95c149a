"""A pipeline: transforms in order, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from inspector.batches.steps import REQUIRED, STEP_TYPES, StepType
from inspector.errors import InspectorError
from inspector.wording import choose_from


class InvalidStep(InspectorError):
    """A transform, or one of its arguments, is unknown or impossible."""


@dataclass(frozen=True)
class Step:
    name: str
    given: tuple[tuple[str, Any], ...] = ()
    """The arguments that differ from their defaults, in the signature's order."""
    enabled: bool = True

    @classmethod
    def of(cls, name: str, arguments: Mapping[str, Any]) -> "Step":
        step_type = type_named(name)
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
        step = cls(name, tuple((key, arguments[key]) for key in changed))
        if problem := step_type.check(step.arguments):
            raise InvalidStep(f"In {name}, {problem}.")
        return step

    @property
    def type(self) -> StepType:
        return STEP_TYPES[self.name]

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return {parameter.name: parameter.default for parameter in self.type.parameters} | dict(self.given)

    def with_arguments(self, **changes: Any) -> "Step":
        return replace(Step.of(self.name, dict(self.given) | changes), enabled=self.enabled)

    def __str__(self) -> str:
        required = {parameter.name for parameter in self.type.parameters if parameter.default is REQUIRED}
        return f"{self.name}({', '.join(repr(v) if key in required else f'{key}={v!r}' for key, v in self.given)})"


@dataclass(frozen=True)
class Pipeline:
    steps: tuple[Step, ...] = ()

    @property
    def active(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.enabled)

    def spliced(self, start: int, stop: int, *steps: Step) -> "Pipeline":
        """With `steps` in place of those from `start` up to `stop`."""
        return replace(self, steps=(*self.steps[:start], *steps, *self.steps[stop:]))

    def __str__(self) -> str:
        return ", ".join(map(str, self.active))


def type_named(name: str) -> StepType:
    if name not in STEP_TYPES:
        raise InvalidStep(f"{name} is not a step that can be simulated. {choose_from(name, STEP_TYPES)}")
    return STEP_TYPES[name]

"""This module words what a step's card says about its arguments, its chance and its result."""

import re
from collections.abc import Iterable
from typing import Any

from inspector.basics.wording import listed
from inspector.batches.pipeline import Place, Step
from inspector.batches.predicting.tracing import StepResult
from inspector.batches.steps import REQUIRED
from inspector.batches.steps.kinds import OPAQUE
from inspector.batches.steps.unknown import KEEPS_SHAPE, assumed_effect

SAME, NOT_REACHED = "→ same", "→ not reached"
_LONGEST_BRIEF = 160
_LEADING_NAME = re.compile(r"[\w.]+")


def name_of(step: Step) -> str:
    if step.type.is_unknown:
        return name[0] if (name := _LEADING_NAME.match(step.title)) else step.name
    return step.name


def numbered(place: Place) -> str:
    return ".".join(str(position + 1) for position in place)


def spelled(value: Any) -> str:
    """Returns a value as it is typed into a field."""
    return ", ".join(map(repr, value)) if isinstance(value, tuple) and len(value) > 1 else repr(value)


def brief_of(step: Step) -> str:
    """Returns what a closed card shows in place of its form. The chance has a place of its own."""
    if step.type.is_unknown:
        rest = " ".join(step.title.removeprefix(name_of(step)).split())
        return _shortened(rest[1:-1] if rest[:1] + rest[-1:] == "()" else rest)
    shown = [one for one in step.type.parameters if one.kind is not OPAQUE and not _is_chance(step, one.name)]
    given = dict(step.given)
    parts = (
        repr(given[one.name]) if one.default is REQUIRED else f"{one.name}={given[one.name]!r}"
        for one in shown
        if one.name in given
    )
    return _shortened(", ".join(parts))


def members_of(container: Step) -> str:
    return _shortened(", ".join(name_of(inner) for inner in container.inner if inner.enabled)) or "No steps"


def told_apart(container: Step) -> str:
    """Names a container with its first steps, since a pipeline often has several of one kind."""
    return f"{container.name} ({listed(map(name_of, container.inner), 2) or 'empty'})"


def tags_of(steps: Iterable[Step]) -> dict[str, list[str]]:
    """Returns a word for each way in which the steps differ from the user's code, with the sentences behind it."""
    tags: dict[str, list[str]] = {}
    for step in steps:
        if step.type.is_unknown:
            tags.setdefault("unknown", []).append(f"{name_of(step)}: {assumption_of(step)}")
        for note in step.notes:
            if note.kind != "default":
                tags.setdefault(note.kind, []).append(note.text)
    return tags


def marks_of(step: Step) -> list[tuple[str, str]]:
    """Returns the lines of an open card that say where it is not the code as written, each with its label's role."""
    code = step.title if step.type.is_unknown and step.title != name_of(step) else ""
    notes = ((note.text, "small" if note.kind == "default" else "caution") for note in step.notes)
    return [(_shortened(code), "code"), (assumption_of(step), "caution"), *notes]


def assumption_of(step: Step) -> str:
    if not step.type.is_unknown:
        return ""
    return f"Not simulated; assuming that it {KEEPS_SHAPE if step.problem else assumed_effect(step.arguments)}."


def share_of(step: Step, container: Step | None, position: int) -> float | None:
    """Returns how often the step applies, of the times that its container does. Refused arguments give None."""
    if step.problem or not step.enabled:
        return None
    if container is None:
        return step.chance()
    if container.problem or any(inner.problem for inner in container.inner):
        return None
    assert container.type.branching
    picked = sum(chance for chance, positions in container.plans if position in positions)
    return picked * step.chance(container.type.branching.forces)


def spelled_share(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 0.9999 else f"{share:.0%}"


def spelled_result(step: Step, result: StepResult, earlier: Iterable[StepResult]) -> str:
    """Words a result. Most steps change nothing, and saying only that lets the others stand out."""
    if not (result.pictures or result.failure_chance):
        return NOT_REACHED
    is_notable = result.is_bad or step.type.converts or step.type.normalizes
    is_same = all(_looks(result) == _looks(other) for other in earlier)
    return SAME if is_same and not is_notable else f"→ {result.summary}"


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_BRIEF else f"{text[:_LONGEST_BRIEF]}…"


def _is_chance(step: Step, name: str) -> bool:
    return name == "p" and (step.type.p_is_chance or step.type.is_container)


def _looks(result: StepResult) -> set[object]:
    return {(picture.shape, picture.unsure_dtype or picture.dtype) for picture in result.pictures}

"""This module turns drafts into steps, and collects every problem on the way."""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from inspector.batches.parsing.drafts import Draft
from inspector.batches.parsing.flow.state import Answers
from inspector.batches.parsing.flow.values import NOTHING, Arguments, Open, Premises, Spread, TooMany
from inspector.batches.parsing.library import ALBUMENTATIONS, parameter_names
from inspector.batches.parsing.library.earlier_versions import VERSION_1, parameters_in_1
from inspector.batches.parsing.literals import parse_step
from inspector.batches.parsing.old import torchvision_names, version_1, version_2
from inspector.batches.parsing.stand_ins import StandIns, misfits, settled_sizes
from inspector.batches.parsing.words import USUAL_SIZE
from inspector.batches.pipeline import InvalidStep, Note, Step
from inspector.batches.steps import REQUIRED, STEP_TYPES, StepType
from inspector.batches.steps.kinds import OPAQUE

_COMPOSE = ("bbox_params", "keypoint_params", "additional_targets", "p", "is_check_shapes")
"""Albumentations' Compose takes these by position, after its steps."""
_MOST_TRIED = 5


class Build:
    """A build is one attempt, with one choice of stand-ins, and for one version of Albumentations."""

    def __init__(self, root: Draft, dialect: str, stand_ins: StandIns, is_old: bool = False) -> None:
        self.dialect = dialect
        self.stand_ins = stand_ins
        self.is_old = is_old
        self.problems: dict[Draft, str] = {}
        self.conditions: dict[str, None] = {}
        """Values for these names would settle the branches that were guessed."""
        self.checks_shapes = True
        self._root = root
        self._last_sizing = next((one for one in reversed(_leaves(root)) if self._sets_size(one)), None)
        self.steps = tuple(self._flattened(self._steps(root, None, ())))

    def _flattened(self, steps: Iterable[Step]) -> list[Step]:
        """Replaces each `Compose` that always applies with its steps, the first of which takes its notes."""
        flat: list[Step] = []
        for step in steps:
            is_plain = step.name == "Compose" and step.arguments.get("p", 1) == 1
            flat += _with_notes(self._flattened(step.inner), step.notes) if is_plain else [step]
        return flat

    def _steps(self, draft: Draft, parent: Draft | None, noted: Premises) -> list[Step]:
        """Returns the steps for a draft. An old step can become several, and one with a problem becomes none."""
        inside = {premise for child in draft.inner for premise in child.premises}
        shared = [one for one in inside if len(draft.inner) > 1 and all(one in child.premises for child in draft.inner)]
        own = [one for one in draft.premises if one.text and one not in noted and (one not in inside or one in shared)]
        self.conditions |= dict.fromkeys(one.name for one in own if one.name)
        inner = [step for child in draft.inner for step in self._steps(child, draft, (*noted, *own))]
        try:
            if draft.problem:
                raise InvalidStep(draft.problem)
            steps = self._built(draft, inner, parent)
        except TooMany:
            self.problems[draft] = f"An argument of {draft.name} has too many parts."
        except InvalidStep as error:
            self.problems[draft] = str(error)
        else:
            return _with_notes(
                steps, [self.stand_ins.note("guess", premise.text, None, premise.name) for premise in own]
            )
        return []

    def _built(self, draft: Draft, inner: list[Step], parent: Draft | None) -> list[Step]:
        if draft.name == "Compose":
            return [self._compose(draft, inner)]
        if self.dialect != ALBUMENTATIONS:
            return [self._torchvision(draft, inner)]
        is_weighed = parent is not None and parent.name in ("OneOf", "SomeOf")
        if self.is_old and draft.name in VERSION_1:
            try:
                arguments, notes = self._settled(draft, parameters_in_1(draft.name))
                return _with_notes(version_1.translated(draft.name, arguments, inner, is_weighed), notes)
            except InvalidStep:
                if draft.name not in STEP_TYPES[ALBUMENTATIONS] or not draft.arguments.positional:
                    raise  # Otherwise the code may mix the versions' orders, as 1.4 allowed.
        if draft.name not in STEP_TYPES[ALBUMENTATIONS]:
            raise InvalidStep(f"Albumentations 2 has no step {draft.name}.")
        step_type = STEP_TYPES[ALBUMENTATIONS][draft.name]
        version_2.require_new_order(draft.name, draft.arguments.positional)
        known, remarks = version_2.without_ignored(step_type, draft.arguments)
        if self.is_old and draft.arguments.keywords.get("always_apply") and not is_weighed:
            known.keywords["p"] = 1
            known.reassigned = known.reassigned | {"p"}
        arguments, notes = self._settled(replace(draft, arguments=known), parameter_names(step_type))
        return _with_notes([Step.of(draft.name, arguments, self.dialect, inner)], [*notes, *remarks])

    def _torchvision(self, draft: Draft, inner: list[Step]) -> Step:
        name, given, remarks = torchvision_names.renewed(draft.name, draft.arguments)
        arguments, notes = self._settled(
            replace(draft, name=name, arguments=given), parameter_names(STEP_TYPES[self.dialect][name]), draft
        )
        if name == "Resize" and isinstance(number := arguments.get("interpolation"), int) and number > 5:
            raise InvalidStep("Resize takes height and width as one pair, as in Resize((224, 224)).")
        if isinstance(fills := arguments.get("fill"), dict):
            others = fills.get("others", 0)
            arguments |= {"fill": fills.get("Image", others), "fill_mask": fills.get("Mask", others)}
        if isinstance(dtypes := arguments.get("dtype"), dict):
            arguments["dtype"] = dtypes.get("Image", dtypes.get("Tensor", dtypes.get("others")))
        return _with_notes([Step.of(name, arguments, self.dialect, inner)], [*notes, *remarks])[0]

    def _compose(self, draft: Draft, inner: list[Step]) -> Step:
        if self.dialect != ALBUMENTATIONS:
            return Step.of("Compose", {}, self.dialect, inner)
        given = dict(zip(_COMPOSE, draft.arguments.positional, strict=False)) | draft.arguments.keywords
        wanted = {key: value for key, value in given.items() if key in ("p", "is_check_shapes", "mask_interpolation")}
        arguments, notes = self._settled(replace(draft, arguments=Arguments([], wanted)), [])
        if draft in (self._root, *self._root.inner) and not arguments.get("is_check_shapes", True):
            self.checks_shapes = False
        if (sampling := arguments.get("mask_interpolation")) is not None:
            inner = [_with_mask_interpolation(step, sampling) for step in inner]
        return _with_notes([Step.of("Compose", {"p": arguments.get("p", 1)}, self.dialect, inner)], notes)[0]

    def _settled(
        self, draft: Draft, names: list[str], original: Draft | None = None
    ) -> tuple[dict[str, Any], list[Note]]:
        """Names the arguments, and gives each a value. Those that are left out take their defaults."""
        step_type = STEP_TYPES[self.dialect].get(draft.name)
        parameters = {parameter.name: parameter for parameter in (step_type.parameters if step_type else ())}
        # One number would leave the other side to each image, and so fail the batch.
        wants_pair = draft.name == "Resize" and (original or draft) is self._last_sizing
        arguments, notes = {}, []
        for key, raw in _named(draft, names, step_type).items():
            parameter = parameters.get(key)
            if parameter and parameter.kind is OPAQUE:
                continue
            value, own = self.stand_ins.settle(raw, key, step_type, parameter, wants_pair)
            notes += own
            if value is NOTHING and step_type and parameter and (parameter.default is REQUIRED or not self.is_old):
                value = _example(step_type).get(key, NOTHING)
            if value is not NOTHING:
                arguments[key] = value
        if (rest := draft.arguments.rest) and not notes:
            kind: Any = "guess" if step_type and step_type.geometry in ("resize", "crop", "pad") else "default"
            text = f"{rest.name} is not in the code, so the other arguments keep their defaults."
            notes.append(self.stand_ins.note(kind, text, None, rest.name))
            self.stand_ins.taken.setdefault(rest.name, None)
        return arguments, notes

    def _sets_size(self, draft: Draft) -> bool:
        step_type = STEP_TYPES[self.dialect].get(draft.name)
        return draft.name == "Scale" or (step_type is not None and step_type.geometry in ("resize", "crop"))


def best_build(root: Draft, dialect: str, answers: Answers) -> Build:
    """Builds for the version that the code was written for, with the stand-ins that fit it best."""
    build = Build(root, dialect, StandIns(answers))
    if build.problems and dialect == ALBUMENTATIONS:
        old = Build(root, dialect, StandIns(answers), is_old=True)
        if any(
            version_1.explains(one.name, one.arguments)
            for one in build.problems
            if one not in old.problems or one.name not in STEP_TYPES[dialect]
        ):
            build = old
    names, settled = build.stand_ins.guessed_sizes, sorted(set(settled_sizes(build.steps)))
    if not names or not settled:
        return build

    def better(current: Build, usual: int, sizes: Mapping[str, int]) -> Build:
        if not misfits(current.steps, settled[0]):
            return current
        other = Build(root, dialect, StandIns(answers, sizes, usual), current.is_old)
        return min(current, other, key=lambda one: (len(one.problems), misfits(one.steps, settled[0])))

    sizes = sorted(settled, key=lambda size: abs(size - USUAL_SIZE))[:_MOST_TRIED]
    for size in sizes:
        build = better(build, size, {})
    for name in names[:_MOST_TRIED]:
        for size in sizes:
            build = better(build, build.stand_ins.usual, {**build.stand_ins.sizes, name: size})
    return build


def _named(draft: Draft, names: list[str], step_type: StepType | None) -> dict[str, Any]:
    """Returns the arguments by name. `*values` and `**mapping` supply those that the step cannot do without."""
    given = draft.arguments
    needed = [name for name in names if step_type and name in _example(step_type)]
    if "width" in names and draft.name in ("RandomResizedCrop", "RandomSizedCrop"):  # As version 1 has them.
        needed = names[: names.index("width") + 1]
    positional: list[Any] = []
    for value in given.positional:
        if isinstance(value, Spread):
            count = max(len([name for name in needed if name not in given.keywords]) - len(given.positional) + 1, 2)
            positional += [_item(value.values, at) for at in range(min(count, len(names) - len(positional)))]
        else:
            positional.append(value)
    if len(positional) > len(names):
        raise InvalidStep(f"{draft.name} takes at most {len(names)} arguments.")
    arguments = dict(zip(names, positional, strict=False))
    if twice := next((key for key in given.keywords if key in arguments.keys() - given.reassigned), None):
        raise InvalidStep(f"{draft.name} gets {twice} twice, by position and by name.")
    arguments |= given.keywords
    if rest := given.rest:
        arguments |= {
            key: Open(rest.node, rest.origin, f"{rest.name}[{key!r}]") for key in needed if key not in arguments
        }
    return arguments


def _item(values: Open, at: int) -> Open:
    return Open(values.node, "result", operation=operator.getitem, operands=(values, at))


def _example(step_type: StepType) -> dict[str, Any]:
    """Returns the arguments of the step's example, which include all that it cannot do without."""
    return dict(parse_step(f"{step_type.name}({step_type.example})", step_type.dialect).given)


def _leaves(draft: Draft) -> list[Draft]:
    return [leaf for child in draft.inner for leaf in _leaves(child)] or [draft]


def _with_notes(steps: list[Step], notes: Iterable[Note]) -> list[Step]:
    return [replace(step, notes=tuple(dict.fromkeys((*step.notes, *notes)))) for step in steps[:1]] + steps[1:]


def _with_mask_interpolation(step: Step, sampling: Any) -> Step:
    if "mask_interpolation" in step.arguments:
        return step.with_arguments(mask_interpolation=sampling)
    return replace(step, inner=tuple(_with_mask_interpolation(part, sampling) for part in step.inner))

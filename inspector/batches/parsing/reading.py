"""This module reads one pipeline from code, together with all that the user may want to answer or correct."""

import ast
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from inspector.basics.advice import Advice, joined
from inspector.basics.decisions import Decision
from inspector.batches.parsing.building import best_build
from inspector.batches.parsing.candidates import Candidate, Tier
from inspector.batches.parsing.datasets import MOVES_WITH_IMAGE, loading_of, mask_way, shares_draws
from inspector.batches.parsing.drafts import MOST_STEPS, Drafter, dialect_of
from inspector.batches.parsing.exploring import Exploration, explore
from inspector.batches.parsing.flow.script import Script
from inspector.batches.parsing.flow.state import Answers
from inspector.batches.parsing.flow.values import StepCall, TooMany, code_of
from inspector.batches.parsing.source import Source, source_of
from inspector.batches.parsing.surroundings import sample_with, with_surroundings
from inspector.batches.pipeline import InvalidStep, Note, Pipeline, require_dialect

_LONGEST_PROBLEM = 240
_MOST_LISTED = 30


class NeedsValue(InvalidStep):
    """The code uses names for sizes, and binds them nowhere. The caller can ask the user, and parse again."""

    def __init__(self, message: str, names: tuple[str, ...]) -> None:
        super().__init__(message)
        self.names = names


@dataclass
class Reading:
    pipeline: Pipeline | None = None
    """This is None while there are problems."""
    mask_pipeline: Pipeline | None = None
    """The script seems to send the mask through this, apart from the image."""
    titles: list[str] = field(default_factory=list)
    """These name all pipelines, in the code's order. Each is a valid `choice`."""
    chosen: str = ""
    line: int = 0
    """The chosen pipeline begins on this line of the code, as `shown_code` gives it."""
    choice: Decision | None = None
    problems: list[str] = field(default_factory=list)
    open_values: dict[str, Any] = field(default_factory=dict)
    """Maps each name that `values` could settle to its stand-in, or to None if it has none."""
    needed: tuple[str, ...] = ()
    skipped: list[str] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    """The code has a use for these of the given `values`."""
    settable: list[str] = field(default_factory=list)
    """The pipeline reads these names, so `values` could replace them."""

    def result(self) -> Pipeline:
        if self.pipeline:
            return self.pipeline
        more = len(self.problems) - _MOST_LISTED
        lines = self.problems[:_MOST_LISTED]
        if more > 0:
            lines.append(f"There are {more:,} more problems.")
        message = joined(*lines, separator="\n")
        raise NeedsValue(message, self.needed) if self.needed else InvalidStep(message)


def read(
    text: str, dialect: str | None, choice: str | int | None, values: Mapping[str, Any], for_masks: bool
) -> Reading:
    reading, answers = Reading(), Answers(values)
    try:
        require_dialect(dialect or "v1")
        source = source_of(text)
        reading.skipped = list(map(str, source.skipped))
        script = Script(source.tree, has_gaps=bool(source.skipped) or source.runs_others)
        found = explore(script, answers)
        if candidate := _choose(found.candidates, source, choice, for_masks, reading):
            if for_masks:
                _build(candidate.made, source, dialect, answers, reading)
            else:
                _build_with_dataset(candidate, found, script, source, dialect, answers, reading)
            reading.settable = list(dict.fromkeys((*reading.open_values, *_names_read(candidate, script, answers))))
        elif source.tree.body or source.cells:
            advice = "There is no Compose([...]) in the code. Give one, or steps as in Resize(224), ToTensor()."
            reading.problems += [*reading.skipped, advice] if not _is_empty_list(text) else []
        if not reading.problems and not reading.pipeline:
            reading.pipeline = Pipeline((), dialect or "v1")
    except InvalidStep as error:
        reading.problems.append(str(error))
    except TooMany:
        reading.problems.append(f"The pipeline has more than {MOST_STEPS:,} steps, which is the limit. Give fewer.")
    except RecursionError:
        reading.problems.append("The code is nested too deeply to be read. Give the transforms alone.")
    reading.used = answers.used
    return reading


def _is_empty_list(text: str) -> bool:
    return text.strip() in ("[]", "()")


def _choose(
    candidates: list[Candidate], source: Source, choice: str | int | None, for_masks: bool, reading: Reading
) -> Candidate | None:
    if not candidates:
        return None
    code = "mask-pipeline" if for_masks else "pipeline"
    titles = {one: f"{one.name} ({source.place(one.line)})" for one in sorted(candidates, key=lambda one: one.line)}
    reading.titles = list(titles.values())
    if for_masks:
        candidates = sorted(candidates, key=lambda one: not one.is_for_targets)
    if choice is not None:
        exact = [one for one in candidates if str(choice) in (titles[one], one.name, *_lines_of(one, source))]
        candidates = exact or [one for one in candidates if str(choice) in one.aliases]
        if not candidates:
            listed = ", ".join(reading.titles[:_MOST_LISTED])
            cause = f"There is no pipeline {str(choice)[:60]!r}. The code has these pipelines: {listed}."
            raise InvalidStep(joined(cause, Advice(f" Choose one with --{code} NAME|LINE.")))
    best, *rest = candidates
    reading.chosen, reading.line = titles[best], best.line + bool(source.cells)
    if rest:
        sure, reason = (
            (False, "Its name speaks of masks.") if for_masks and best.is_for_targets else _evidence(best, rest)
        )
        others = tuple(title for one, title in titles.items() if one is not best)
        reading.choice = Decision(code, titles[best], others, sure, reason)
    return best


def _lines_of(candidate: Candidate, source: Source) -> list[str]:
    cell, line = source.own_line(candidate.line)
    return [str(line), f"{cell}:{line}"]


def _evidence(best: Candidate, rest: list[Candidate]) -> tuple[bool, str]:
    """Returns whether the choice is sure, and why it was made."""
    rivals = [one for one in rest if one.tier >= best.tier]
    in_training = [one for one in rest if one.is_used_for_training]
    if best.is_used_for_training and any(one.tier > best.tier for one in rest):
        return False, "It is used for training, and the one that is named for training is never used."
    if best.tier == Tier.TRAINING and not rivals:
        if in_training and not best.is_used_for_training:
            return False, f"The code names it for training, but seems to train with {in_training[0].name}."
        if any(clue.names_pipeline and clue.score > 0 for clue in best.clues):
            return True, "The code names it for training."
        if best.use.score > 0:
            is_alone = not in_training and all(one.tier <= Tier.VALIDATION for one in rest)
            return is_alone, "It is used for training."
        return False, "It is made in the code for training."
    if not rivals:
        return False, "The others seem to be for other purposes."
    lead = "Several are for training" if best.tier == Tier.TRAINING else "No name tells which is for training"
    if all(best.random_steps > one.random_steps for one in rivals):
        return False, f"{lead}, and it has the most random steps."
    return False, f"{lead}."


def _names_read(candidate: Candidate, script: Script, answers: Answers) -> list[str]:
    """Returns the names with plain values among the steps' arguments."""
    parts = (part for step in candidate.steps for part in ast.walk(step.node) if part in answers.settable)
    return [code_of(part) for part in parts if script.parent.get(part) not in answers.settable]


def _build_with_dataset(
    candidate: Candidate,
    found: Exploration,
    script: Script,
    source: Source,
    dialect: str | None,
    answers: Answers,
    reading: Reading,
) -> None:
    sample = sample_with(candidate, found.samples)
    made = with_surroundings(candidate, sample, script, source, found.resizes)
    _build(made, source, dialect, answers, reading)
    if reading.pipeline is None:
        return
    own = dialect_of(made)
    pipeline = replace(
        reading.pipeline, loading=loading_of(candidate, sample, found.samples, script, reading.pipeline.dialect)
    )
    if own != pipeline.dialect:
        pipeline = replace(pipeline, loading=pipeline.loading.for_any_library)
    way = mask_way(candidate, sample, pipeline.dialect, source)
    reading.pipeline = replace(pipeline, mask_guess=way.guess)
    if way.steps is None:
        return
    of_masks, has_known_steps = Reading(), any(isinstance(step, StepCall) for step in way.steps.contents[0])
    _build(way.steps, source, dialect or (None if has_known_steps else own), answers, of_masks)
    if of_masks.pipeline and sample:
        pipeline = replace(pipeline, loading=replace(pipeline.loading, shares_draws=shares_draws(sample)))
        reading.pipeline, reading.mask_pipeline = pipeline, replace(of_masks.pipeline, mask_guess=way.guess)
    else:
        reading.pipeline = replace(pipeline, mask_guess=f"The mask's own steps cannot be read. {MOVES_WITH_IMAGE}")


def _build(made: StepCall, source: Source, dialect: str | None, answers: Answers, reading: Reading) -> None:
    own = dialect_of(made)
    is_imposed = dialect is not None and (dialect == "albumentations") != (own == "albumentations")
    root = Drafter(dialect or own, is_imposed).pipeline(made)
    build = best_build(root, dialect or own, answers)
    needed = build.stand_ins.needed
    reading.needed = tuple(needed)
    reading.open_values = {
        name: None if name in needed else build.stand_ins.taken.get(name)
        for name in (*needed, *build.stand_ins.taken, *build.conditions)
    }
    problems = [(draft.line, _shortened(problem)) for draft, problem in build.problems.items()]
    problems += [(line, _unknown_value(name)) for name, line in needed.items()]
    reading.problems = [
        joined(f"{source.place(line).capitalize()}: ", problem)
        for line, problem in sorted(dict.fromkeys(problems), key=lambda pair: pair[0])
    ]
    steps = list(build.steps)
    if steps and (lost := [Note("guess", str(cell)) for cell in source.skipped if "Compose" in cell.code]):
        steps[0] = replace(steps[0], notes=(*steps[0].notes, *lost))
    if not reading.problems:
        reading.pipeline = Pipeline(
            tuple(steps),
            build.dialect,
            build.checks_shapes,
            reading.choice,
            is_version_1=build.is_old,
            settings=build.stand_ins.settings,
        )


def setting_of(name: str) -> str:
    """Returns the option's argument that gives this name a value, as it is typed in a shell."""
    setting = name.replace("'", '"')  # The shell's quotes go around it.
    return shlex.quote(f"{setting}=VALUE")


def _unknown_value(name: str) -> str:
    advice = Advice(f"Give it with --set {setting_of(name)}, or write it out.", "Give it above, or write it out.")
    return joined(f"the value of {name} is not known. ", advice)


def _shortened(problem: str) -> str:
    return problem if len(problem) <= _LONGEST_PROBLEM else problem[: _LONGEST_PROBLEM - 1] + "…"

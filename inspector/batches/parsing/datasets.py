"""This module reads how a script's Dataset loads the image, calls the pipeline and treats the mask."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from inspector.batches.parsing.candidates import Candidate
from inspector.batches.parsing.flow.script import Script
from inspector.batches.parsing.flow.values import (
    BARE_LIST,
    Arguments,
    Open,
    Sample,
    Stage,
    StepCall,
    Trail,
    code_of,
    line_of,
    parts_of,
)
from inspector.batches.parsing.library import ALBUMENTATIONS, ELSEWHERE, types_named
from inspector.batches.parsing.source import Source
from inspector.batches.parsing.surroundings import trail_through
from inspector.batches.pipeline import Ending, Loading
from inspector.batches.steps import DIALECTS, StepType

MOVES_WITH_IMAGE = "It is assumed to move with the image."


@dataclass(frozen=True)
class MaskWay:
    """This is the way of a mask that may not move with the image."""

    steps: StepCall | None = None
    """The mask goes through these instead. Without them, it is simulated as moving with the image."""
    guess: str = ""


def loading_of(
    candidate: Candidate, sample: Sample | None, samples: list[Sample], script: Script, dialect: str
) -> Loading:
    """Takes the mode from the script's other Datasets, if none is seen to get this pipeline and they agree."""
    trail = trail_through(candidate, sample)
    if not trail.reading:
        modes = {_mode_of(one.image) for one in samples}
        if sample or len(modes) != 1 or modes & {None, "stored"}:
            return Loading()
        return Loading(image_mode=modes.pop(), is_sure=False)
    if any(use.leaves_script for use in candidate.uses):  # The Dataset for training may be one that is not seen.
        return Loading(None if trail.mode == "stored" else trail.mode, is_sure=False)
    loading = Loading(_mode_of(trail), is_sure=trail.is_sure)
    first = next((stage for stage in trail.stages if isinstance(stage.step, StepCall)), None)
    if sample is None or first is None:
        return loading
    is_alone = first is trail.stages[0] and trail.is_sure and not any(one.text for one in first.premises)
    # A look-alike of Compose may take anything, and another library's step has rules of its own.
    if (
        is_alone
        and first.step.library in DIALECTS
        and (first.step.library == ALBUMENTATIONS) == (dialect == ALBUMENTATIONS)
    ):
        loading = replace(loading, form=first.form, positional_arguments=first.positional)
    return replace(
        loading,
        mask_mode=_mode_of(sample.mask) if sample.mask else None,
        ending=_ending(sample, samples, script),
    )


def _mode_of(trail: Trail) -> str | None:
    """Code that is not followed may convert an image that was loaded as stored."""
    first = next((stage for stage in trail.stages if isinstance(stage.step, StepCall)), None)
    has_gap = first is None or first.form is None
    return None if trail.mode == "stored" and has_gap else trail.mode


def _ending(sample: Sample, samples: list[Sample], script: Script) -> Ending:
    image = sample.image
    if image.last_change or not isinstance(image.stages[-1].step, StepCall):
        return "converts"
    has_own_collate = any(word.arg == "collate_fn" for call in script.calls for word in call.keywords)
    # Another Dataset may take this one's samples further.
    readings = {one.image.reading for one in samples if one.is_own and one.image.reading}
    may_be_wrapped = script.count_datasets > len(readings)
    is_guessed = any(premise.text for stage in image.stages for premise in stage.premises)
    return "returns" if has_own_collate or may_be_wrapped or is_guessed or script.replaces_transform else "stacks"


def shares_draws(sample: Sample) -> bool:
    """Tells whether the mask gets the image's random numbers: by a seed, or as the arguments of a function."""
    if sample.mask is None:
        return False
    image, mask = (
        [stage for stage in trail.stages if any(kind.geometric and _may_draw(kind) for kind in _types_in(stage))]
        for trail in (sample.image, sample.mask)
    )
    is_by_hand = bool(mask) and len(image) == len(mask) and all(stage.is_function for stage in image + mask)
    return sample.is_seeded or is_by_hand


def mask_way(candidate: Candidate, sample: Sample | None, dialect: str, source: Source) -> MaskWay:
    image, mask = trail_through(candidate, sample), sample.mask if sample else None
    if mask is None:
        return _unseen(candidate, image, dialect)
    shared = [stage for stage in image.stages if any(stage.node is own.node for own in mask.stages if own.takes_mask)]
    if any(stage.node is own.node for stage in image.stages for own in mask.stages if isinstance(own.step, Open)):
        return MaskWay()  # Both go through code that is not followed, and the verdict says that it rests on that.
    if shared:
        return _together(image, mask, shared, dialect, source)
    stages = [stage for at, stage in enumerate(mask.stages) if not stage.is_arithmetic or _follows_step(mask, at)]
    if not stages and not any(map(_may_move, image.stages)):
        return MaskWay()
    if not stages:
        return _apart([], "The Dataset seems to return the mask without transforming it.")
    names = ", ".join(dict.fromkeys(_described(stage, source) for stage in stages))
    return _apart(stages, f"The mask seems to go through {names} on its own, like an image.")


def _unseen(candidate: Candidate, image: Trail, dialect: str) -> MaskWay:
    stages = image.stages or (Stage(candidate.made, candidate.made.node, ()),)
    if not any(map(_may_move, stages)) or any(stage.takes_mask for stage in stages):
        return MaskWay()
    if dialect == "v1" and candidate.made.library == "v1" and candidate.made.name == "Compose":
        return MaskWay(guess=f"A Compose of torchvision v1 cannot take the mask too. {MOVES_WITH_IMAGE}")
    if image.stages:
        return MaskWay(guess=f"The code is not seen to transform the mask. {MOVES_WITH_IMAGE}")
    return MaskWay()


def _together(image: Trail, mask: Trail, shared: list[Stage], dialect: str, source: Source) -> MaskWay:
    joint = next(stage for stage in mask.stages if stage.node is shared[0].node)
    if dialect == "v2" and joint.step.library == "v2" and joint.form not in ("mask", None):
        if joint.form == "tensor" and len(mask.steps) == 1:
            return _apart([], "The mask seems to be a plain tensor, which v2 leaves alone unless it is a Mask.")
        return MaskWay(guess=f"The mask is no tv_tensors.Mask, so v2 may treat it as an image. {MOVES_WITH_IMAGE}")
    alone = [stage for stage in image.stages if stage not in shared and isinstance(stage.step, StepCall)]
    if (moving := [stage for stage in alone if _may_move(stage)]) and len(mask.steps) == len(shared):
        return MaskWay(guess=f"{_described(moving[0], source)} does not get the mask. {MOVES_WITH_IMAGE}")
    return MaskWay()


def _apart(stages: list[Stage], text: str) -> MaskWay:
    node = stages[0].node if stages else ast.Pass()
    return MaskWay(StepCall(BARE_LIST, ELSEWHERE, Arguments([[one.step for one in stages]]), node), text)


def _follows_step(trail: Trail, at: int) -> bool:
    """Arithmetic after a step may undo its scaling, as in `to_tensor(mask) * 255`."""
    return any(isinstance(stage.step, StepCall) for stage in trail.stages[:at])


def _described(stage: Stage, source: Source) -> str:
    return f"{code_of(getattr(stage.node, 'func', stage.node))} in {source.place(line_of(stage.node))}"


def _types_in(stage: Stage) -> Iterator[StepType]:
    for part in parts_of(stage.step, into_steps=True):
        if isinstance(part, StepCall):
            yield from types_named(part.name)[:1]


def _may_move(stage: Stage) -> bool:
    is_unknown = isinstance(stage.step, Open) and not stage.is_arithmetic
    return is_unknown or any(kind.geometric for kind in _types_in(stage))


def _may_draw(kind: StepType) -> bool:
    return kind.random or kind.geometry == "flip"

"""This module adds to a pipeline what the script does to the same image outside it. Each addition is a guess."""

import ast
from collections.abc import Iterator
from typing import Any

from inspector.batches.parsing.candidates import Candidate
from inspector.batches.parsing.flow.script import Script, called_name
from inspector.batches.parsing.flow.values import (
    BARE_LIST,
    Arguments,
    Open,
    Premise,
    Sample,
    Stage,
    StepCall,
    Trail,
    code_of,
    line_of,
    parts_of,
)
from inspector.batches.parsing.library import ALBUMENTATIONS, ANY_LIBRARY, ELSEWHERE, STEP_NAMES, types_named
from inspector.batches.parsing.source import Source
from inspector.batches.parsing.unknowns import size_from
from inspector.batches.parsing.words import speaks_of_targets, words_in
from inspector.batches.pipeline import TO_TENSOR

_READERS = {"imread", "imdecode", "open", "read_image", "decode_image"}
_READERS_OF_TENSORS = ("read_image", "decode_image", "decode_jpeg", "decode_png")
_SIZING = {"resize", "resized", "rescale", "crop", "transform", "transforms"}


def sample_with(candidate: Candidate, samples: list[Sample]) -> Sample | None:
    """Returns what a Dataset returns whose image goes through this pipeline."""
    own = [one for one in samples if any(_is_on(made, one.image) for made in candidate.copies)]
    return max(own, key=lambda one: (not one.is_for_validation, bool(one.mask), len(one.image.stages)), default=None)


def trail_through(candidate: Candidate, sample: Sample | None) -> Trail:
    if sample:
        return sample.image
    return max((made.trail for made in candidate.copies), key=lambda trail: len(trail.stages))


def with_surroundings(
    candidate: Candidate, sample: Sample | None, script: Script, source: Source, resizes: list[Stage]
) -> StepCall:
    """Returns the pipeline with the stages before and after it. `resizes` lists the script's calls of `resize`."""
    trail = trail_through(candidate, sample)
    made = next((one for one in candidate.copies if _is_on(one, trail)), candidate.made)
    stages = _stages_to_simulate(trail, made, has_end=sample is not None) or [Stage(made, made.node, ())]
    steps = [part for stage in stages for part in parts_of(stage.step, into_steps=True)]
    names, doubts = {step.name for step in steps if isinstance(step, StepCall)}, []
    if not any(map(_may_set_size, (*candidate.steps, *steps))):
        if loading := [stage for stage in resizes if _resizes_on_loading(stage, script)]:
            stages.insert(0, loading[0]._replace(premises=()))
        elif mention := next((node for node in script.nodes if _speaks_of_resizing(node)), None):
            place = source.place(line_of(mention))
            doubts.append(Premise(f"The code speaks of resizing in {place}, outside the pipeline. That is left out."))
    wrapper = next((one.wrapper for one in candidate.copies if one.wrapper), None)
    if sample and sample.views > 1:
        doubts.append(Premise(f"The Dataset returns {sample.views} views of each image, and only one is simulated."))
    elif wrapper and not sample:
        name, place = code_of(wrapper.func), source.place(line_of(wrapper))
        doubts.append(Premise(f"The pipeline is wrapped in {name} in {place}. What that adds is left out."))
    parts = [made if stage.step is made else _included(stage, source, made) for stage in stages]
    reader = next((call for call in script.calls if called_name(call) in _READERS_OF_TENSORS), None)
    if reader and made.library not in (ALBUMENTATIONS, ELSEWHERE) and names.isdisjoint(TO_TENSOR):
        premise = Premise(f"The code reads tensors with {called_name(reader)}, which PILToTensor stands for.")
        parts.insert(0, StepCall("PILToTensor", ANY_LIBRARY, Arguments(), reader, (premise,)))
    if parts == [made] and not doubts:
        return candidate.made
    return StepCall("Compose", made.library, Arguments([parts]), made.node, tuple(doubts))


def _is_on(made: StepCall, trail: Trail) -> bool:
    """A script without a `Compose` has a list of all its steps for a pipeline, which keeps their trail."""
    return made in trail.steps or (made.is_list and made.trail is trail)


def _stages_to_simulate(trail: Trail, made: StepCall, has_end: bool) -> list[Stage]:
    """Leaves out arithmetic, which keeps the shape. Unless the trail `has_end` in a sample, its end may be display."""
    stages = [stage for stage in _with_tensors(trail, made) if not stage.is_arithmetic]
    while stages and not has_end and not _may_set_size(stages[-1].step) and isinstance(stages[-1].step, Open):
        stages.pop()
    return stages


def _with_tensors(trail: Trail, made: StepCall) -> Iterator[Stage]:
    """Adds the code that makes a tensor for a step of torchvision, which would otherwise get a Pillow image."""
    for stage in trail.stages:
        if stage.form == "tensor" and stage.made_by and made.library != ALBUMENTATIONS:
            node = stage.made_by.node
            is_image = isinstance(node, ast.Call) and called_name(node) == "Image"  # This is `tv_tensors.Image`.
            if not is_image:
                yield Stage(stage.made_by, node, ())
            elif not any(getattr(part, "name", "") == "ToImage" for part in parts_of(stage.step, into_steps=True)):
                yield Stage(StepCall("ToImage", "v2", Arguments(), node), node, ())
        yield stage


def _included(stage: Stage, source: Source, pipeline: StepCall) -> StepCall:
    name = code_of(stage.node.func if isinstance(stage.node, ast.Call) else stage.node)
    place = source.place(line_of(stage.node))
    premises = stage.premises
    if not (pipeline.is_list and stage.step in pipeline.contents[0]):
        premises = (*premises, Premise(f"The image seems to go through {name} in {place} too, so that is included."))
    return StepCall(BARE_LIST, ELSEWHERE, Arguments([[stage.step]]), stage.node, premises)


def _may_set_size(step: Any) -> bool:
    if isinstance(step, StepCall) and (types := types_named(step.name)):
        return types[0].geometry in ("resize", "crop")
    call = getattr(step, "node", None)
    return isinstance(call, ast.Call) and not _SIZING.isdisjoint(words_in(called_name(call)))


def _resizes_on_loading(stage: Stage, script: Script) -> bool:
    """Tells whether the call gives one size to an image that was just read from its file."""
    blocks = [one for one in script.ancestors(stage.node) if isinstance(one, ast.FunctionDef | ast.For)]
    if not blocks or script.mentions(blocks[0]).isdisjoint(_READERS):
        return False
    is_for_masks = speaks_of_targets(getattr(blocks[0], "name", "")) or speaks_of_targets(code_of(stage.node))
    return not is_for_masks and size_from("resize", stage.step.arguments) is not None


def _speaks_of_resizing(node: ast.AST) -> bool:
    """A library's step does not count, since it belongs to another pipeline."""
    name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
    return name not in STEP_NAMES and "resize" in words_in(name)

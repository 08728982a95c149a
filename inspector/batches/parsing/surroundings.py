"""This module adds to a pipeline what the script does to the same image outside it. Each addition is a guess."""

import ast
from typing import Any

from inspector.batches.parsing.candidates import Candidate
from inspector.batches.parsing.flow.script import Script, called_name
from inspector.batches.parsing.flow.values import (
    BARE_LIST,
    Arguments,
    Premise,
    Stage,
    StepCall,
    code_of,
    line_of,
    parts_of,
)
from inspector.batches.parsing.library import ALBUMENTATIONS, ANY_LIBRARY, ELSEWHERE, STEP_NAMES
from inspector.batches.parsing.source import Source
from inspector.batches.parsing.unknowns import size_from
from inspector.batches.parsing.words import speaks_of_targets, words_in
from inspector.batches.steps import STEP_TYPES

_READERS = {"imread", "imdecode", "open", "read_image", "decode_image"}
_READERS_OF_TENSORS = ("read_image", "decode_image", "decode_jpeg", "decode_png")
_SIZING = {"resize", "resized", "rescale", "crop", "transform", "transforms"}
_TO_TENSOR = {"ToTensor", "PILToTensor", "ToImage"}


def with_surroundings(candidate: Candidate, script: Script, source: Source, resizes: list[Stage]) -> StepCall:
    """Returns the pipeline with the stages before and after it. `resizes` lists the script's calls of `resize`."""
    made = max(candidate.copies, key=lambda one: len(one.stages))
    stages = list(made.stages) or [Stage(made, made.node, ())]
    steps = [part for stage in stages for part in parts_of(stage.step, into_steps=True)]
    names, doubts = {step.name for step in steps if isinstance(step, StepCall)}, []
    if not any(map(_may_set_size, (*candidate.steps, *steps))):
        if loading := [stage for stage in resizes if _resizes_on_loading(stage, script)]:
            stages.insert(0, loading[0]._replace(premises=()))
        elif mention := next((node for node in script.nodes if _speaks_of_resizing(node)), None):
            place = source.place(line_of(mention))
            doubts.append(Premise(f"The code speaks of resizing in {place}, outside the pipeline. That is left out."))
    parts = [made if stage.step is made else _included(stage, source) for stage in stages]
    reader = next((call for call in script.calls if called_name(call) in _READERS_OF_TENSORS), None)
    if reader and made.library not in (ALBUMENTATIONS, ELSEWHERE) and names.isdisjoint(_TO_TENSOR):
        premise = Premise(f"The code reads tensors with {called_name(reader)}, which PILToTensor stands for.")
        parts.insert(0, StepCall("PILToTensor", ANY_LIBRARY, Arguments(), reader, (premise,)))
    if len(parts) == 1 and not doubts:
        return candidate.made
    return StepCall("Compose", made.library, Arguments([parts]), made.node, tuple(doubts))


def _included(stage: Stage, source: Source) -> StepCall:
    assert isinstance(stage.node, ast.Call)
    name, place = code_of(stage.node.func), source.place(line_of(stage.node))
    premise = Premise(f"The image seems to go through {name} in {place} too, so that is included.")
    return StepCall(BARE_LIST, ELSEWHERE, Arguments([[stage.step]]), stage.node, (*stage.premises, premise))


def _may_set_size(step: Any) -> bool:
    if isinstance(step, StepCall) and (
        types := [table[step.name] for table in STEP_TYPES.values() if step.name in table]
    ):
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

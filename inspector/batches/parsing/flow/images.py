"""This module follows an image from call to call, since a Dataset may resize it or use several pipelines in turn."""

import ast
from typing import Any

from inspector.batches.parsing.flow.script import called_name
from inspector.batches.parsing.flow.values import Arguments, Open, Premises, Stage, StepCall

_CONVERSIONS = {
    *("array", "asarray", "ascontiguousarray", "fromarray", "from_numpy", "tensor", "as_tensor", "cvtColor"),
    *("astype", "copy", "convert", "transpose", "permute", "float", "numpy", "contiguous", "uint8", "float32"),
}
_IMAGE_KEYS = ("image", "img", "[0]")
_MOST_STAGES = 12


def stages_of_member(holder: Open, name: str) -> tuple[Stage, ...]:
    """Returns the stages behind `result["image"]`, or behind a method that hands the image on."""
    return holder.stages if name in (*_IMAGE_KEYS, *_CONVERSIONS, "resize") else ()


def stages_of_result(result: Open, callee: Any, arguments: Arguments, premises: Premises) -> tuple[Stage, ...]:
    """Returns the stages that an image has passed once the call returns it."""
    assert isinstance(result.node, ast.Call)
    given = (callee, *arguments.positional[:1], *(arguments.keywords.get(key) for key in _IMAGE_KEYS))
    before = next((one.stages for one in given if isinstance(one, Open) and one.stages), ())[:_MOST_STAGES]
    if isinstance(callee, StepCall):
        return (*before, Stage(callee, result.node, premises))
    if called_name(result.node) == "resize":
        return (*before, Stage(result, result.node, premises))
    return before if called_name(result.node) in _CONVERSIONS else ()

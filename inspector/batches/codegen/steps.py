"""This module writes a pipeline's steps as Python code."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from inspector.basics.errors import InspectorError
from inspector.batches.picture import Picture
from inspector.batches.pipeline import Pipeline, Step
from inspector.batches.setup import Setup
from inspector.batches.steps.enums import for_opencv
from inspector.batches.steps.spec import fill_for, pair
from inspector.batches.steps.tensors import as_sequence

Writer = Callable[[Step], str]
"""A writer returns the call that makes one step, which is no container."""

_OPENCV = {"bilinear": "INTER_LINEAR", "bicubic": "INTER_CUBIC", "box": "INTER_AREA", "lanczos": "INTER_LANCZOS4"}
_TO_FLOAT = "v2.ToDtype(torch.float32, scale=True),"
_MASK = Picture(1, 1, 1, "uint8", "tensor", role="mask")


def pipelines_of(setup: Setup) -> dict[str, list[str]]:
    """Returns the lines of each pipeline's steps, under the pipeline's variable name in the script."""
    pipeline = setup.pipeline
    _require_writable(setup)
    if setup.training.task != "image":
        return {"transform": (_albumentations if pipeline.dialect == "albumentations" else _torchvision)(setup)}
    if pipeline.dialect == "albumentations":
        raise InspectorError("Albumentations cannot give a target a size of its own. Use torchvision's transforms.")
    scale = setup.scan.target_scale
    colors = pipeline.only(lambda kind: not kind.geometric)
    return {
        "geometry": _geometry(pipeline, 1),
        "target_geometry": _geometry(pipeline.for_target(scale), round(scale) or 1),
        "transform": _torchvision(replace(setup, pipeline=colors)),
    }


def _require_writable(setup: Setup) -> None:
    dataset = setup.scan.dataset
    for step in setup.pipeline.walk():
        if step.type.moves_image_alone and dataset.has_annotations:
            cause = f"{step.name} would move the image without its {dataset.partner}"
        elif step.type.needs == "boxes" and step.geometric and setup.training.task != "boxes":
            cause = f"{step.name} needs boxes, and the samples have none"
        else:
            continue
        raise InspectorError(f"No script can be written: {cause}. Switch that step off, or replace it.")


def _lines(step: Step, prefix: str, write: Writer) -> list[str]:
    """Returns the step's lines. One that cannot be written becomes a comment, in which the user's text is quoted."""
    if step.type.is_unknown and step.arguments["size"]:  # Without it, the samples would not stack.
        return [f"{write(Step.sized('Resize', step.arguments['size'], step.dialect))},  # Replace it: {step.title!r}"]
    if step.type.is_unknown or (step.type.needs and step.type.needs != "boxes"):
        return [f"# Add your own step here: {step.title!r}"]
    if not step.type.is_container:
        return [f"{write(step)},"]
    inner = [own for own in step.inner if own.enabled]
    lines = [line for own in inner for line in _lines(own, prefix, write) or [_nothing(prefix)]]
    if all(line.startswith("#") for line in lines):
        return lines
    if not step.type.p_is_chance or step.name == "OneOf":  # Each branch needs a step, or the others' chances change.
        lines = [f"{_nothing(prefix)}  {line}" if line.startswith("#") else line for line in lines]
    arguments = "".join(f", {name}={value!r}" for name, value in step.spelled_arguments())
    start = "transforms=[" if step.name == "OneOrOther" else "["
    return [f"{prefix}{step.name}({start}", *(textwrap.indent(line, "    ") for line in lines), f"]{arguments}),"]


def _nothing(prefix: str) -> str:
    return "A.NoOp(p=1)," if prefix == "A." else "v2.Identity(),"


def _geometry(pipeline: Pipeline, scale: int) -> list[str]:
    def write(step: Step) -> str:
        if step.name == "RandomCrop" and len(step.given) == 1:
            return f"AlignedCrop({pair(step.arguments['size'])}, {scale})"
        return _call("v2.", step, _torchvision_arguments(step))

    steps = pipeline.only(lambda kind: kind.geometric).active
    return [line for step in steps for line in _lines(step, "v2.", write)] or ["v2.Identity(),"]


def _call(prefix: str, step: Step, spelled: dict[str, str]) -> str:
    return f"{prefix}{step.name}({', '.join(f'{name}={text}' for name, text in spelled.items())})"


def _clipping_first(steps: tuple[Step, ...]) -> list[Step]:
    """Moves Normalize behind the steps that would clip its result to 0..1. One that only scales stays."""
    ordered: list[Step] = []
    waiting: list[Step] = []
    for step in steps:
        if step.type.normalizes and any(as_sequence(step.arguments["mean"])):
            waiting.append(step)
        elif any(own.type.behavior.clips for own in step.walk()):
            ordered.append(step)
        else:
            (waiting if waiting else ordered).append(step)
    return ordered + waiting


def _torchvision(setup: Setup) -> list[str]:
    """Writes the steps for v2. The user's type conversions are replaced, since every step runs on tensors."""

    def write(step: Step) -> str:
        spelled = _torchvision_arguments(step)
        if step.name in ("FiveCrop", "TenCrop"):
            return f"v2.CenterCrop({spelled['size']})"
        if step.name == "CenterCrop" and has_masks and step.arguments["fill_mask"]:
            return _call("", step, spelled | {"fill_mask": repr(step.arguments["fill_mask"])})
        if (
            has_masks
            and "fill_mask" in step.arguments
            and (fill := fill_for(_MASK, step.arguments)) != step.arguments.get("fill", fill)
        ):
            spelled["fill"] = f'{{tv_tensors.Mask: {fill}, "others": {step.arguments["fill"]!r}}}'
        mirrors = setup.training.task == "boxes" and step.arguments.get("padding_mode", "constant") != "constant"
        return f"WithBoxes({_call('v2.', step, spelled)})" if mirrors else _call("v2.", step, spelled)

    lines, has_masks = ["v2.ToImage(),"], setup.scan.dataset.has_masks
    for step in _clipping_first(setup.pipeline.only(lambda kind: not kind.converts).active):
        if _TO_FLOAT not in lines and any(map(_needs_floats, step.walk())):
            lines.append(_TO_FLOAT)
        lines += _lines(step, "v2.", write)
    lines += [] if _TO_FLOAT in lines else [_TO_FLOAT]
    if any(step.name == "ToPureTensor" for step in setup.pipeline.active):
        lines.append("v2.ToPureTensor(),")
    return lines


def _needs_floats(step: Step) -> bool:
    return step.type.needs_tensor or (step.name == "RandomSolarize" and step.arguments["threshold"] <= 1)


def _torchvision_arguments(step: Step) -> dict[str, str]:
    return {name: _torchvision_value(step, name, value) for name, value in step.given if name != "fill_mask"}


def _torchvision_value(step: Step, name: str, value: Any) -> str:
    if name == "interpolation":
        smoothest = "bicubic" if step.type.geometry in ("resize", "crop") else "bilinear"  # Tensors support no more.
        return f"v2.InterpolationMode.{_constant(value if value.startswith(('near', 'bil')) else smoothest)}"
    if name == "policy":
        return f"v2.AutoAugmentPolicy.{_constant(value)}"
    return repr(as_sequence(value) if step.type.normalizes and name != "inplace" else value)


def _albumentations(setup: Setup) -> list[str]:
    def write(step: Step) -> str:
        given = dict(step.given)
        if step.type.normalizes and setup.scan.dataset.yuv:  # Frames are read from 0 to 1.
            given["max_pixel_value"] = 1.0
        return _call("A.", step, {name: _opencv_value(name, value) for name, value in given.items()})

    steps = _clipping_first(setup.pipeline.only(lambda kind: kind.name != "ToTensorV2").active)
    lines = [line for step in steps for line in _lines(step, "A.", write)]
    is_float = setup.pipeline.normalizes or lines[-1:] == ["A.ToFloat(),"]
    return [*lines, *([] if is_float else ["A.ToFloat(),"]), "ToTensorV2(),"]


def _opencv_value(name: str, value: Any) -> str:
    if name == "border_mode":
        return f"cv2.BORDER_{_constant(value)}"
    if name.endswith("interpolation"):
        return f"cv2.{_OPENCV.get(value) or 'INTER_' + _constant(value)}"
    return repr(for_opencv(name, value))


def _constant(word: str) -> str:
    return word.upper().replace("-", "_")

"""This module writes a pipeline's steps as Python code."""

from dataclasses import replace
from typing import Any

from inspector.basics.errors import InspectorError
from inspector.batches.pipeline import Pipeline, Step
from inspector.batches.predicting.transforming import Transformed, transformed
from inspector.batches.setup import Setup
from inspector.batches.steps.spec import pair
from inspector.batches.steps.tensors import as_sequence

_OPENCV = {"bilinear": "INTER_LINEAR", "bicubic": "INTER_CUBIC", "box": "INTER_AREA", "lanczos": "INTER_LANCZOS4"}
_STAY_AFTER_NORMALIZE = ("RandomErasing", "Grayscale", "RGB")
"""RandomErasing expects normalized pixels. The others change the channels that the mean was given for."""
_TO_FLOAT = "v2.ToDtype(torch.float32, scale=True)"


def pipelines_of(setup: Setup, fill: int) -> dict[str, list[str]]:
    """Returns the code of each pipeline's steps, under the pipeline's variable name in the script."""
    pipeline = setup.pipeline
    if setup.training.task != "image":
        return {"transform": (_albumentations if pipeline.dialect == "albumentations" else _torchvision)(setup, fill)}
    if pipeline.dialect == "albumentations":
        raise InspectorError("Albumentations cannot give a target a size of its own. Use torchvision's transforms.")
    scale = setup.scan.target_scale
    colors = pipeline.only(lambda kind: not kind.geometric)
    return {
        "geometry": _geometry(pipeline, 1),
        "target_geometry": _geometry(pipeline.for_target(scale), round(scale) or 1),
        "transform": _torchvision(replace(setup, pipeline=colors), fill),
    }


def _geometry(pipeline: Pipeline, scale: int) -> list[str]:
    lines = [
        f"AlignedCrop({pair(step.arguments['size'])}, {scale})"
        if step.name == "RandomCrop" and len(step.given) == 1
        else _call("v2.", step, _torchvision_arguments(step))
        for step in pipeline.active
        if step.type.geometric
    ]
    return lines or ["v2.Identity()"]


def _call(prefix: str, step: Step, spelled: dict[str, str]) -> str:
    return f"{prefix}{step.name}({', '.join(f'{name}={text}' for name, text in spelled.items())})"


def _normalizing_last(pipeline: Pipeline) -> list[Step]:
    """Returns the steps without the conversions. Color steps clip to 0..1, so they must not meet normalized pixels."""
    steps: list[Step] = []
    waiting: list[Step] = []
    for step in pipeline.only(lambda kind: not kind.converts).active:
        if step.type.normalizes:
            waiting.append(step)
        elif step.name in _STAY_AFTER_NORMALIZE:
            steps += [*waiting, step]
            waiting = []
        else:
            steps.append(step)
    return steps + waiting


def _torchvision(setup: Setup, fill: int) -> list[str]:
    """Writes the steps for v2. The user's type conversions are replaced, since every step runs on tensors."""
    lines, has_masks = ["v2.ToImage()"], setup.scan.dataset.has_masks
    for step in _normalizing_last(setup.pipeline):
        spelled = _torchvision_arguments(step)
        mask_fill = fill if step.arguments.get("fill_mask") is None else step.arguments["fill_mask"]
        if has_masks and "fill" in step.arguments:
            spelled["fill"] = f'{{tv_tensors.Mask: {mask_fill}, "others": {step.arguments["fill"]!r}}}'
        if step.type.normalizes and _TO_FLOAT not in lines:
            lines.append(_TO_FLOAT)
        line = _call("" if step.name == "CenterCrop" and _pads_masks(setup) else "v2.", step, spelled)
        mirrors = setup.training.task == "boxes" and step.arguments.get("padding_mode", "constant") != "constant"
        lines.append(f"WithBoxes({line})" if mirrors else line)
    return lines if _TO_FLOAT in lines else [*lines, _TO_FLOAT]


def _torchvision_arguments(step: Step) -> dict[str, str]:
    return {name: _torchvision_value(step, name, value) for name, value in step.given if name != "fill_mask"}


def _torchvision_value(step: Step, name: str, value: Any) -> str:
    if name == "interpolation":
        mode = value if value.startswith(("near", "bi")) else "bicubic"  # Tensors support no other mode.
        return f"v2.InterpolationMode.{_constant(mode)}"
    return repr(as_sequence(value) if step.type.normalizes and name != "inplace" else value)


def _pads_masks(setup: Setup) -> bool:
    pairs = {setup.scan.headers(position) for position in range(len(setup.scan.images))}
    results = (transformed(setup.training, image, mask, 0) for image, mask in pairs if image)
    return any(isinstance(result, Transformed) and result.mask and result.mask.filled_pixels for result in results)


def _albumentations(setup: Setup, fill: int) -> list[str]:
    lines = []
    for step in _normalizing_last(setup.pipeline):
        given = dict(step.given)
        if "fill_mask" in step.arguments:
            given.setdefault("fill_mask", fill)
        if step.type.normalizes and setup.scan.dataset.yuv:  # Frames are read from 0 to 1.
            given["max_pixel_value"] = 1.0
        lines.append(_call("A.", step, {name: _opencv_value(name, value) for name, value in given.items()}))
    if not setup.pipeline.normalizes:
        lines.append("A.ToFloat()")
    return [*lines, "ToTensorV2()"]


def _opencv_value(name: str, value: Any) -> str:
    if name == "border_mode":
        return f"cv2.BORDER_{_constant(value)}"
    if name == "interpolation":
        return f"cv2.{_OPENCV.get(value) or 'INTER_' + _constant(value)}"
    return repr(value)


def _constant(word: str) -> str:
    return word.upper().replace("-", "_")

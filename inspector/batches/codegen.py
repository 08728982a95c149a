"""Writes a simulation as a script that runs as pasted: a joint pipeline, a Dataset and a DataLoader."""

import os
from dataclasses import replace
from typing import Any

from inspector.batches.loader import loader_orders
from inspector.batches.picture import opens_in_pillow
from inspector.batches.pipeline import Pipeline, Step
from inspector.batches.prediction import Transformed, transformed
from inspector.batches.setup import Setup
from inspector.batches.steps.spec import pair
from inspector.batches.steps.tensors import as_sequence
from inspector.dataset import Sample
from inspector.errors import InspectorError
from inspector.templates import render

_OPENCV = {"bilinear": "INTER_LINEAR", "bicubic": "INTER_CUBIC", "box": "INTER_AREA", "lanczos": "INTER_LANCZOS4"}
_TO_FLOAT = "v2.ToDtype(torch.float32, scale=True)"


def script_for(setup: Setup) -> str:
    """Always through the palette, and with masks padded with ignore, whatever faults the simulation has."""
    dataset, training = setup.scan.dataset, setup.training
    split, order = next(iter(loader_orders(dataset, setup.loader).items()), (None, []))
    samples = [dataset.samples[position] for position in sorted(order)]
    root = os.path.commonpath(
        [os.path.dirname(path) for sample in samples for path in sample.files] or [dataset.source.path]
    )
    palette, is_opencv = setup.choice.palette, training.pipeline.dialect == "albumentations"
    fill = 0 if setup.loader.loss == "bce" else palette.ignore_index
    pipelines = _pipelines(setup, fill)
    steps = [step for own in pipelines.values() for step in own]
    targets = [
        os.path.relpath(s.files[1], root) if s.files[1:] else setup.label_of(at)
        for at, s in zip(sorted(order), samples, strict=True)
    ]
    return render(
        "loader.py.jinja",
        loader=setup.loader,
        split=split,
        root=root,
        folders=_plain_folders(setup, samples, root),
        samples=list(zip((os.path.relpath(sample.image, root) for sample in samples), targets, strict=True)),
        has_masks=dataset.has_masks,
        palette=palette,
        dtype=palette.dtype.__name__,
        fill=fill,
        by_look=training.reading.by_look and training.reading.gray,
        mode={"rgb": "RGB", "gray": "L"}.get(training.image_mode),
        albumentations=is_opencv,
        pipelines=pipelines,
        task=training.task,
        normalizes=any(step.name == "Normalize" for step in setup.pipeline.active),
        aligns_crops=any(step.startswith("AlignedCrop") for step in steps),
        mirrors_with_boxes=any(step.startswith("WithBoxes") for step in steps),
        array_masks=any(sample.mask.endswith(".npy") for sample in samples[:1] if sample.mask),
        **_reading(setup),
        pads_in_crop=any(step.startswith("CenterCrop") for step in steps),
    )


def _reading(setup: Setup) -> dict[str, Any]:
    """What the script's own readers need to know. They are short, so they take one kind of file."""
    scan, yuv = setup.scan, setup.scan.dataset.samples[0].yuv
    headers = {image.header for image in scan.images if image.header}
    formats = {header.format for header in headers if not opens_in_pillow(header)}
    tables = [target.table for target in scan.targets if target.table]
    filled = [table for table in tables if table.count] or tables
    obstacles = {
        "the images are of several kinds": formats and formats != {header.format for header in headers},
        "it reads only the Y plane of frames in one format": yuv and not (yuv.chroma and yuv.planes == "y"),
        "the tables differ in their columns": len({(t.form, t.places, t.is_relative) for t in filled}) > 1,
    }
    for obstacle in (cause for cause, applies in obstacles.items() if applies):
        raise InspectorError(f"No script can be written: {obstacle}. Export the dataset, which comes with one.")
    if yuv and not yuv.size and len(scan.sizes) == 1:
        yuv = replace(yuv, size=next(iter(scan.sizes)))
    table = next(iter(filled), None)
    return {
        "formats": formats,
        "yuv": yuv,
        "table": table,
        "texts": scan.box_texts,
        "relative": table and table.is_relative,
    }


def _pipelines(setup: Setup, fill: int) -> dict[str, list[str]]:
    """By their names in the script."""
    pipeline = setup.pipeline
    if setup.training.task != "image":
        return {"transform": (_albumentations if pipeline.dialect == "albumentations" else _torchvision)(setup, fill)}
    if pipeline.dialect == "albumentations":
        raise InspectorError("Albumentations cannot give a target a size of its own. Use torchvision's transforms.")
    scale = setup.scan.target_scale
    colors = replace(pipeline, steps=tuple(step for step in pipeline.steps if not step.type.geometric))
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


def _plain_folders(setup: Setup, samples: list[Sample], root: str) -> tuple[str, str, str, str] | None:
    """Both folders and extensions, if listing the images gives exactly these samples."""
    if not samples or not samples[0].files[1:]:
        return None
    (images, name), (masks, mask_name) = map(os.path.split, samples[0].files)
    extensions = os.path.splitext(name)[1], os.path.splitext(mask_name)[1]
    stems = sorted(entry.removesuffix(extensions[0]) for entry in os.listdir(images) if entry.endswith(extensions[0]))
    listed = {(os.path.join(images, stem + extensions[0]), os.path.join(masks, stem + extensions[1])) for stem in stems}
    return (
        (os.path.relpath(images, root), os.path.relpath(masks, root), *extensions)
        if listed == {s.files for s in samples}
        else None
    )


def _call(prefix: str, step: Step, spelled: dict[str, str]) -> str:
    return f"{prefix}{step.name}({', '.join(f'{name}={text}' for name, text in spelled.items())})"


def _torchvision(setup: Setup, fill: int) -> list[str]:
    """Conversions are written anew: everything runs on tensors, which become floats where they must."""
    lines, has_masks = ["v2.ToImage()"], setup.scan.dataset.has_masks
    for step in (step for step in setup.pipeline.active if not step.type.converts):
        spelled = _torchvision_arguments(step)
        mask_fill = fill if step.arguments.get("fill_mask") is None else step.arguments["fill_mask"]
        if has_masks and "fill" in step.arguments:
            spelled["fill"] = f'{{tv_tensors.Mask: {mask_fill}, "others": {step.arguments["fill"]!r}}}'
        lines += [_TO_FLOAT] * (step.name == "Normalize" and _TO_FLOAT not in lines)
        line = _call("" if step.name == "CenterCrop" and _pads_masks(setup) else "v2.", step, spelled)
        mirrors = setup.training.task == "boxes" and step.arguments.get("padding_mode", "constant") != "constant"
        lines.append(f"WithBoxes({line})" if mirrors else line)
    return lines + [_TO_FLOAT] * (_TO_FLOAT not in lines)


def _torchvision_arguments(step: Step) -> dict[str, str]:
    return {name: _torchvision_value(step, name, value) for name, value in step.given if name != "fill_mask"}


def _torchvision_value(step: Step, name: str, value: Any) -> str:
    if name == "interpolation":
        return (
            f"v2.InterpolationMode.{value.upper().replace('-', '_') if value.startswith(('near', 'bi')) else 'BICUBIC'}"
        )
    return repr(as_sequence(value) if step.name == "Normalize" and name != "inplace" else value)


def _pads_masks(setup: Setup) -> bool:
    pairs = {setup.scan.headers(position) for position in range(len(setup.scan.images))}
    results = (transformed(setup.training, image, mask, 0) for image, mask in pairs if image)
    return any(isinstance(result, Transformed) and result.mask and result.mask.filled_pixels for result in results)


def _albumentations(setup: Setup, fill: int) -> list[str]:
    lines = []
    for step in (step for step in setup.pipeline.active if not step.type.converts):
        given = dict(step.given) | (
            {"fill_mask": dict(step.given).get("fill_mask", fill)} if "fill_mask" in step.arguments else {}
        )
        if step.name == "Normalize" and setup.scan.dataset.samples[0].yuv:  # Frames are read from 0 to 1.
            given["max_pixel_value"] = 1.0
        lines.append(_call("A.", step, {name: _opencv_value(name, value) for name, value in given.items()}))
    return lines + ["A.ToFloat()"] * all(step.name != "Normalize" for step in setup.pipeline.active) + ["ToTensorV2()"]


def _opencv_value(name: str, value: Any) -> str:
    if name not in ("interpolation", "border_mode"):
        return repr(value)
    word = value.upper().replace("-", "_")
    return f"cv2.BORDER_{word}" if name == "border_mode" else f"cv2.{_OPENCV.get(value, f'INTER_{word}')}"

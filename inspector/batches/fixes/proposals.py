"""Each proposal yields changed setups that may remove one kind of finding."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from inspector.batches.diagnosis import Evidence
from inspector.batches.diagnosis.targets import draws_geometry
from inspector.batches.picture import opens_in_pillow
from inspector.batches.pipeline import TO_TENSOR, Pipeline, Place, Step
from inspector.batches.predicting.costs import memory_of
from inspector.batches.setup import Setup

Changes = Iterator[tuple[str, Setup]]
"""Each setup comes with a title."""


def _can_convert_to_rgb(setup: Setup) -> bool:
    return all(map(opens_in_pillow, setup.image_headers))


def _as_rgb(evidence: Evidence) -> Changes:
    if evidence.setup.training.image_mode != "rgb" and _can_convert_to_rgb(evidence.setup):
        yield "Load as RGB", evidence.setup.with_loader(image_mode="rgb")


def _one_shape(evidence: Evidence) -> Changes:
    setup, sizes = evidence.setup, _common_sizes(evidence)
    if len({image[0] for image, _ in evidence.outcome.shapes.values()}) > 1 and _can_convert_to_rgb(setup):
        yield from _as_rgb(evidence)
        setup = setup.with_loader(image_mode="rgb")
    if len(sizes) > 1 or (sizes and evidence.random_shapes):
        also = "" if setup is evidence.setup else ", as RGB"
        yield f"Resize to {sizes[0][0]} × {sizes[0][1]}{also}", _with_size(setup, "Resize", sizes[0])
        if not evidence.random_shapes:
            height, width = map(min, zip(*sizes, strict=True))
            yield f"Crop to {height} × {width}{also}", _with_size(setup, "CenterCrop", (height, width))
        yield f"Pad each batch{also}", setup.with_loader(collate="pad")


def _working_transforms(evidence: Evidence) -> Changes:
    setup, pipeline = evidence.setup, evidence.setup.pipeline
    yield from _as_rgb(evidence)
    padding = pipeline.with_arguments(pad_if_needed=True, fill_mask=setup.training.ignore_index)
    if padding != pipeline:
        yield "Pad small images", replace(setup, pipeline=padding)
    yield from _as_float(evidence)
    if pipeline.dialect == "albumentations":
        yield from _moved_last(setup, "ToTensorV2")
    if len(raising := [risk.place for risk in evidence.risks if risk.place]) > 1:
        yield "Switch off the steps that raise", _without(setup, raising)
    # A step that changes the type or the channels can make a later one raise.
    suspects = [(at,) for at, step in enumerate(pipeline.steps) if step.enabled and step.type.predict]
    for place in dict.fromkeys([*raising, *suspects]):
        step, shorter = pipeline.step_at(place), _without(setup, [place])
        if not step.geometric and not step.type.is_unknown and not _loses_its_tensor(setup, shorter):
            yield f"Switch off {step.name}", shorter


def _loses_its_tensor(before: Setup, after: Setup) -> bool:
    """Says whether steps that were to give a tensor would now pass only because the simulation adds one."""
    return after.pipeline.lacks_tensor and any(step.name in TO_TENSOR for step in before.pipeline.walk())


def _without(setup: Setup, places: list[Place]) -> Setup:
    pipeline = setup.pipeline
    for place in places:
        pipeline = pipeline.with_step(place, replace(pipeline.step_at(place), enabled=False))
    return replace(setup, pipeline=pipeline)


def _moved_last(setup: Setup, *names: str) -> Changes:
    """Proposes to move the steps with these names to the end, in this order."""
    steps = sorted(setup.pipeline.steps, key=lambda step: names.index(step.name) if step.name in names else -1)
    if tuple(steps) != setup.pipeline.steps:
        yield f"Move {names[0]} to the end", replace(setup, pipeline=replace(setup.pipeline, steps=tuple(steps)))


def _unclipped(evidence: Evidence) -> Changes:
    yield from _moved_last(evidence.setup, "Normalize", "RandomErasing", "ToTensorV2", "ToPureTensor")
    yield from _divided_first(evidence)


def _divided_first(evidence: Evidence) -> Changes:
    setup, pipeline = evidence.setup, evidence.setup.pipeline
    if pipeline.dialect == "albumentations" and (top := _top_value(evidence)) and top > 1:
        scaling = Step.of("Normalize", {"mean": 0, "std": 1, "max_pixel_value": top}, pipeline.dialect)
        scaled = pipeline.with_arguments(max_pixel_value=1.0).spliced(0, 0, scaling)
        yield f"Divide by {top:g} first", replace(setup, pipeline=scaled)


def _right_range(evidence: Evidence) -> Changes:
    setup, pipeline = evidence.setup, evidence.setup.pipeline
    if pipeline.dialect != "albumentations":
        yield from _as_float(evidence)
        return
    for top in dict.fromkeys([_top_value(evidence) or 255.0, 1.0]):
        yield f"Set max_pixel_value to {top:g}", replace(setup, pipeline=pipeline.with_arguments(max_pixel_value=top))


def _top_value(evidence: Evidence) -> float | None:
    """Returns the usual white point that the images' highest value fits, or else that value."""
    highest = max((high for _, high in evidence.spans.values()), default=0)
    are_floats = all(dtype.startswith("float") for dtype in evidence.spans)
    usual = (1.0, 255.0) if are_floats else (1.0, 255.0, 4095.0, 65535.0)
    return next((top for top in usual if highest <= top), math.ceil(highest)) if highest > 0 else None


def _as_float(evidence: Evidence) -> Changes:
    own = evidence.setup.pipeline
    kept = own.only(lambda kind: not kind.converts)
    if own.dialect == "albumentations":
        place = next((at for at, step in enumerate(own.steps) if step.name == "ToTensorV2"), len(own.steps))
        pipeline = own.spliced(place, place, Step.of("ToFloat", {}, own.dialect))
        yield "Add ToFloat", replace(evidence.setup, pipeline=pipeline)
    else:
        place = next((at for at, step in enumerate(kept.steps) if step.type.needs_tensor), len(kept.steps))
        pipeline = kept.spliced(place, place, Step.of("ToTensor", {}, kept.dialect))
        yield "Put ToTensor in its place", replace(evidence.setup, pipeline=pipeline)


def _scaled(evidence: Evidence) -> Changes:
    if any(step.name == "ToFloat" for step in evidence.setup.pipeline.walk()):
        yield from _divided_first(evidence)
    else:
        yield from _as_float(evidence)


def _model_input(evidence: Evidence) -> Changes:
    yield from _as_rgb(evidence)
    yield from _as_float(evidence)
    yield "Resize to 224 × 224", _with_size(evidence.setup, "Resize", (224, 224))


def _divisible(evidence: Evidence) -> Changes:
    setup = evidence.setup
    size = setup.loader.padded_size(_common_sizes(evidence)[:1])
    yield f"Resize to {size[0]} × {size[1]}", _with_size(setup, "Resize", size)
    yield f"Pad to a multiple of {setup.loader.stride}", setup.with_loader(collate="pad")


def _fuller_batches(evidence: Evidence) -> Changes:
    setup = evidence.setup
    yield "Drop the last batch", setup.with_loader(drop_last=True)
    size = max(setup.loader.batch_size + 1, len(evidence.effects.blank) + 1)
    yield f"Use full batches of {size}", setup.with_loader(batch_size=size, drop_last=True)


def _smaller_batches(evidence: Evidence) -> Changes:
    if (memory := memory_of(evidence.setup, evidence.outcome)) and memory.largest_batch:
        yield f"Use batches of {memory.largest_batch}", evidence.setup.with_loader(batch_size=memory.largest_batch)


def _padded_or_listed(evidence: Evidence) -> Changes:
    if evidence.setup.training.task == "boxes":
        yield "Pad the targets, with a mask of the valid ones", evidence.setup.with_loader(collate="pad")
    yield "Keep the targets as a list", evidence.setup.with_loader(collate="list")


def _through_palette(evidence: Evidence) -> Changes:
    setup = evidence.setup
    if setup.as_stored:
        yield "Use the palette", setup.through_palette()
    # A separate pipeline for the target would not share the image's random geometry.
    if setup.training.task == "image" and not any(map(draws_geometry, setup.pipeline.active)):
        yield "Scale the target's steps", _at_own_scale(setup)
    yield from _together(evidence)


def _in_range(evidence: Evidence) -> Changes:
    setup, predictor = evidence.setup, evidence.predictor
    yield from _through_palette(evidence)
    invalid = {label for sample in predictor.samples for label in predictor.invalid_labels(sample)}
    if invalid & {255, 65535, -1} and len(invalid) == 1:
        yield f"Ignore {min(invalid)}", setup.with_loader(ignore_index=min(invalid))
    elif invalid and setup.loader.classes:
        yield f"Use {max(invalid) + 1} classes", setup.with_loader(classes=max(invalid) + 1)


def _together(evidence: Evidence) -> Changes:
    if evidence.setup.mask_pipeline is not None:
        yield "Transform image and mask together", replace(evidence.setup, mask_pipeline=None)


def _unblended(evidence: Evidence) -> Changes:
    if masks := evidence.setup.mask_pipeline:
        nearest = masks.with_arguments(interpolation="nearest")
        yield "Resample the mask by nearest", replace(evidence.setup, mask_pipeline=nearest)
    yield from _together(evidence)


def _unscaled(evidence: Evidence) -> Changes:
    if masks := evidence.setup.mask_pipeline:
        geometry = masks.only(lambda kind: kind.geometric)
        yield "Keep only the mask's geometry", replace(evidence.setup, mask_pipeline=geometry)
        yield "Use binary cross-entropy", evidence.setup.with_loader(loss="bce")


def _padded_with_ignore(evidence: Evidence) -> Changes:
    setup, ignore = evidence.setup, evidence.setup.training.ignore_index
    joint = setup.pipeline.with_arguments(fill_mask=ignore)
    masks = setup.mask_pipeline and setup.mask_pipeline.with_arguments(fill=ignore)
    yield f"Pad masks with {ignore}", replace(setup, pipeline=joint, mask_pipeline=masks)


def _cropped_at_full_scale(evidence: Evidence) -> Changes:
    """Proposes a crop in place of the resize. No class can then be lost, so no pixels have to be read."""
    setup = evidence.setup
    if setup.mask_pipeline is None and (sizes := _common_sizes(evidence)):
        kept = setup.pipeline.only(lambda kind: kind.geometry not in ("resize", "crop"))
        crop = Step.sized("RandomCrop", sizes[0], kept.dialect)
        crop = crop.with_arguments(pad_if_needed=True, fill_mask=setup.training.ignore_index)
        yield f"Crop {sizes[0][0]} × {sizes[0][1]} at full scale", replace(setup, pipeline=kept.spliced(0, 0, crop))


def _with_ignore_index(evidence: Evidence) -> Changes:
    ignored = evidence.setup.choice.palette.ignore_index
    yield f"Ignore {ignored}", evidence.setup.with_loader(ignore_index=ignored)


def _common_sizes(evidence: Evidence) -> list[tuple[int, ...]]:
    """Returns the sizes of the transformed images, starting with the most common."""
    return [size for size, _ in Counter(image[1:] for image, _ in evidence.outcome.shapes.values()).most_common()]


def _with_size(setup: Setup, name: str, size: tuple[int, ...]) -> Setup:
    """Adds a resize or a crop for both the image and its target."""
    setup = replace(setup, pipeline=_sized(setup.pipeline, name, size))
    if setup.training.task == "image":
        return _at_own_scale(setup)
    masks = setup.mask_pipeline and _sized(setup.mask_pipeline, name, size).with_arguments(interpolation="nearest")
    return replace(setup, mask_pipeline=masks)


def _at_own_scale(setup: Setup) -> Setup:
    """Gives a picture target the image's geometry, with every length multiplied by the pairs' scale."""
    scale = setup.scan.target_scale
    return replace(setup, mask_pipeline=None if scale == 1 else setup.pipeline.for_target(scale))


def _sized(pipeline: Pipeline, name: str, size: tuple[int, ...]) -> Pipeline:
    """Inserts the step after the last one that changes the size. If both are resizes, it replaces that one."""
    step, end = Step.sized(name, size, pipeline.dialect), max(pipeline.sizing_places, default=-1) + 1
    if end and step.type.geometry == (last := pipeline.steps[end - 1]).type.geometry == "resize":
        return pipeline.spliced(end - 1, end, step.with_arguments(interpolation=last.arguments["interpolation"]))
    return pipeline.spliced(end, end, step)


PROPOSALS: dict[str, Callable[[Evidence], Changes]] = {
    "shape-mismatch": _one_shape,
    "transform-fails": _working_transforms,
    "model-input": _model_input,
    "unscaled-input": _scaled,
    "range-clipped": _unclipped,
    "range-misread": _right_range,
    "all-ignored": _fuller_batches,
    "stride-mismatch": _divisible,
    "batch-of-one": _fuller_batches,
    "out-of-memory": _smaller_batches,
    "ragged-target": _padded_or_listed,
    "target-shape": _through_palette,
    "target-out-of-range": _in_range,
    "foreground-ignored": _through_palette,
    "mask-blended": _unblended,
    "mask-scaled": _unscaled,
    "unshared-randomness": _together,
    "mask-padded-with-class": _padded_with_ignore,
    "class-lost": _cropped_at_full_scale,
    "colors-merged": _through_palette,
    "ignore-as-class": _with_ignore_index,
}
"""The key is the code of the finding that the proposal may remove."""

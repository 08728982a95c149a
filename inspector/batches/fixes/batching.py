"""These proposals get batches through the transforms, the collation and the model."""

from dataclasses import replace

from inspector.batches.diagnosis import Evidence
from inspector.batches.fixes.editing import Changes, Proposals, common_sizes, with_size
from inspector.batches.picture import opens_in_pillow
from inspector.batches.pipeline import Step
from inspector.batches.predicting.costs import memory_of
from inspector.batches.setup import Setup


def _has_colors(setup: Setup) -> bool:
    return all(map(opens_in_pillow, setup.image_headers))


def _as_rgb(evidence: Evidence) -> Changes:
    if evidence.setup.training.image_mode != "rgb" and _has_colors(evidence.setup):
        yield "Load as RGB", evidence.setup.with_loader(image_mode="rgb")


def _one_shape(evidence: Evidence) -> Changes:
    setup, sizes = evidence.setup, common_sizes(evidence)
    if len({image[0] for image, _ in evidence.outcome.shapes.values()}) > 1 and _has_colors(setup):
        yield from _as_rgb(evidence)
        setup = setup.with_loader(image_mode="rgb")
    if len(sizes) > 1:
        also = "" if setup is evidence.setup else ", as RGB"
        yield f"Resize to {sizes[0][0]} × {sizes[0][1]}{also}", with_size(setup, "Resize", sizes[0])
        if not setup.training.has_random_size:
            height, width = map(min, zip(*sizes, strict=True))
            yield f"Crop to {height} × {width}{also}", with_size(setup, "CenterCrop", (height, width))
        yield f"Pad each batch{also}", setup.with_loader(collate="pad")


def _working_transforms(evidence: Evidence) -> Changes:
    setup, pipeline = evidence.setup, evidence.setup.pipeline
    yield from _as_rgb(evidence)
    padding = pipeline.with_arguments(pad_if_needed=True, fill_mask=setup.training.ignore_index)
    if padding != pipeline:
        yield "Pad small images", replace(setup, pipeline=padding)
    yield from _as_float(evidence)
    for place, step in enumerate(pipeline.steps):
        if step.enabled and not step.type.geometric:
            without = pipeline.spliced(place, place + 1, replace(step, enabled=False))
            yield f"Switch off {step.name}", replace(setup, pipeline=without)


def _as_float(evidence: Evidence) -> Changes:
    kept = evidence.setup.pipeline.only(lambda kind: not kind.converts)
    if kept.dialect != "albumentations":
        place = next((at for at, step in enumerate(kept.steps) if step.type.needs_tensor), len(kept.steps))
        pipeline = kept.spliced(place, place, Step.of("ToTensor", {}, kept.dialect))
        yield "Put ToTensor in its place", replace(evidence.setup, pipeline=pipeline)


def _model_input(evidence: Evidence) -> Changes:
    yield from _as_rgb(evidence)
    yield from _as_float(evidence)
    yield "Resize to 224 × 224", with_size(evidence.setup, "Resize", (224, 224))


def _divisible(evidence: Evidence) -> Changes:
    setup = evidence.setup
    size = setup.loader.padded_size(common_sizes(evidence)[:1])
    yield f"Resize to {size[0]} × {size[1]}", with_size(setup, "Resize", size)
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


PROPOSALS: Proposals = {
    "shape-mismatch": _one_shape,
    "transform-fails": _working_transforms,
    "model-input": _model_input,
    "all-ignored": _fuller_batches,
    "stride-mismatch": _divisible,
    "batch-of-one": _fuller_batches,
    "out-of-memory": _smaller_batches,
    "ragged-target": _padded_or_listed,
}

"""One-click changes for a simulation's findings. Each is predicted, and only offered if it removes its finding."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from inspector.batches.costs import memory_of
from inspector.batches.diagnosis import Evidence, diagnose
from inspector.batches.mask_effects import MaskEffects
from inspector.batches.picture import opens_in_pillow
from inspector.batches.pipeline import Pipeline, Step
from inspector.batches.prediction import predict
from inspector.batches.setup import Setup
from inspector.findings import Finding

Changes = Iterator[tuple[str, Setup]]


@dataclass(frozen=True, eq=False)
class Fix:
    code: str
    title: str
    setup: Setup
    passes: bool
    """No batch fails with it, and no error is left."""

    def options(self, before: Setup) -> dict[str, Any]:
        """The keywords of `simulate` that differ."""
        after = self.setup
        changed = {name: value for name, value in vars(after.loader).items() if value != getattr(before.loader, name)}
        changed.pop("as_stored", None)
        if after.pipeline != before.pipeline:
            changed |= {"transforms": str(after.pipeline), "dialect": after.pipeline.dialect}
        if after.mask_pipeline != before.mask_pipeline:
            changed["mask_transforms"] = after.mask_pipeline and str(after.mask_pipeline)
        return changed


def fixes_for(evidence: Evidence, findings: tuple[Finding, ...]) -> list[Fix]:
    before = {finding.code for finding in findings if finding.severity == "error"}
    fixes = []
    for code in dict.fromkeys(finding.code for finding in findings):
        for title, setup in _CHANGES[code](evidence) if code in _CHANGES else ():
            # Changes that leave the geometry alone leave its effects on the masks too.
            effects = evidence.effects if setup.pipeline == evidence.setup.pipeline else MaskEffects()
            after = diagnose(Evidence(setup, outcome := predict(setup), effects))
            errors = {finding.code for finding in after if finding.severity == "error"}
            # A fix may uncover a later fault, but must not raise in the transforms or empty the epoch.
            if (
                setup.epoch
                and code not in (finding.code for finding in after)
                and "transform-fails" not in errors - before
            ):
                fixes.append(Fix(code, title, setup, not errors and not outcome.stops))
    return sorted(fixes, key=lambda fix: not fix.passes)


def _loader(setup: Setup, **changes: Any) -> Setup:
    return replace(setup, loader=replace(setup.loader, **changes))


def _sized(name: str, size: tuple[int, ...], dialect: str) -> Step:
    sides = {"height": size[0], "width": size[1]} if dialect == "albumentations" else {"size": tuple(size)}
    return Step.of(name, sides, dialect)


def _with_size(setup: Setup, name: str, size: tuple[int, ...]) -> Setup:
    """A resize takes the place of one that comes last among the geometry. Anything else follows it."""

    def sized(pipeline: Pipeline) -> Pipeline:
        step = _sized(name, size, pipeline.dialect)
        places = pipeline.sizing_places
        end = places[-1] + 1 if places else 0
        last = pipeline.steps[end - 1] if places else None
        if name == "Resize" and last and last.name.endswith(("Resize", "MaxSize")):
            return pipeline.spliced(end - 1, end, step.with_arguments(interpolation=last.arguments["interpolation"]))
        return pipeline.spliced(end, end, step)

    if setup.training.task == "image":
        return _at_own_scale(replace(setup, pipeline=sized(setup.pipeline)))
    masks = setup.mask_pipeline and _each(sized(setup.mask_pipeline), interpolation="nearest")
    return replace(setup, pipeline=sized(setup.pipeline), mask_pipeline=masks)


def _at_own_scale(setup: Setup) -> Setup:
    """Gives a picture target the image's geometry, with every length multiplied by the pairs' scale."""
    scale = setup.scan.target_scale
    return replace(setup, mask_pipeline=None if scale == 1 else setup.pipeline.for_target(scale))


def _each(pipeline: Pipeline, **changes: Any) -> Pipeline:
    """Sets arguments on every step that has them."""
    steps = (
        step.with_arguments(**changes) if changes.keys() <= step.arguments.keys() else step for step in pipeline.steps
    )
    return replace(pipeline, steps=tuple(steps))


def _sizes(evidence: Evidence) -> list[tuple[int, ...]]:
    """The most common first."""
    return [size for size, _ in Counter(image[1:] for image, _ in evidence.outcome.shapes.values()).most_common()]


def _has_colors(setup: Setup) -> bool:
    return all(opens_in_pillow(header) for header in {image.header for image in setup.scan.images} if header)


def _as_rgb(evidence: Evidence) -> Changes:
    if evidence.setup.training.image_mode != "rgb" and _has_colors(evidence.setup):
        yield "Load as RGB", _loader(evidence.setup, image_mode="rgb")


def _one_shape(evidence: Evidence) -> Changes:
    setup, sizes = evidence.setup, _sizes(evidence)
    if len({image[0] for image, _ in evidence.outcome.shapes.values()}) > 1 and _has_colors(setup):
        yield from _as_rgb(evidence)
        setup = _loader(setup, image_mode="rgb")
    if len(sizes) > 1:
        also = ", as RGB" * (setup is not evidence.setup)
        smallest = (min(size[0] for size in sizes), min(size[1] for size in sizes))
        if setup.training.has_random_size:
            yield f"Resize to {sizes[0][0]} × {sizes[0][1]}{also}", _with_size(setup, "Resize", sizes[0])
        else:
            for name, verb, size in (("Resize", "Resize", sizes[0]), ("CenterCrop", "Crop", smallest)):
                yield f"{verb} to {size[0]} × {size[1]}{also}", _with_size(setup, name, size)
        yield f"Pad each batch{also}", _loader(setup, collate="pad")


def _working_transforms(evidence: Evidence) -> Changes:
    setup, pipeline = evidence.setup, evidence.setup.pipeline
    yield from _as_rgb(evidence)
    padding = _each(pipeline, pad_if_needed=True, fill_mask=setup.training.ignore_index)
    if padding != pipeline:
        yield "Pad small images", replace(setup, pipeline=padding)
    yield from _as_float(evidence)
    for place, step in enumerate(pipeline.steps):
        if step.enabled and not step.type.geometric:
            yield (
                f"Switch off {step.name}",
                replace(setup, pipeline=pipeline.spliced(place, place + 1, replace(step, enabled=False))),
            )


def _as_float(evidence: Evidence) -> Changes:
    pipeline = evidence.setup.pipeline
    if pipeline.dialect != "albumentations":
        kept = replace(pipeline, steps=tuple(step for step in pipeline.steps if not step.type.converts))
        place = next(
            (at for at, step in enumerate(kept.steps) if step.name in ("Normalize", "RandomErasing")), len(kept.steps)
        )
        yield (
            "Put ToTensor in its place",
            replace(evidence.setup, pipeline=kept.spliced(place, place, Step.of("ToTensor", {}, kept.dialect))),
        )


def _model_input(evidence: Evidence) -> Changes:
    yield from _as_rgb(evidence)
    yield from _as_float(evidence)
    yield "Resize to 224 × 224", _with_size(evidence.setup, "Resize", (224, 224))


def _through_palette(evidence: Evidence) -> Changes:
    setup = evidence.setup
    if not setup.training.palette and setup.scan.dataset.has_masks:
        yield "Use the palette", replace(_loader(setup, as_stored=False), choice=replace(setup.choice, given=True))
    # Steps of the target's own would draw their random geometry apart from the image's.
    if setup.training.task == "image" and not any(s.type.geometric and s.type.random for s in setup.pipeline.active):
        yield "Scale the target's steps", _at_own_scale(setup)
    yield from _together(evidence)


def _in_range(evidence: Evidence) -> Changes:
    setup, predictor = evidence.setup, evidence.predictor
    yield from _through_palette(evidence)
    invalid = {label for sample in predictor.samples for label in predictor.invalid_labels(sample)}
    if invalid & {255, 65535, -1} and len(invalid) == 1:
        yield f"Ignore {min(invalid)}", _loader(setup, ignore_index=min(invalid))
    elif invalid and setup.loader.classes:
        yield f"Use {max(invalid) + 1} classes", _loader(setup, classes=max(invalid) + 1)


def _together(evidence: Evidence) -> Changes:
    if evidence.setup.mask_pipeline is not None:
        yield "Transform image and mask together", replace(evidence.setup, mask_pipeline=None)


def _unblended(evidence: Evidence) -> Changes:
    if masks := evidence.setup.mask_pipeline:
        yield (
            "Resample the mask by nearest",
            replace(evidence.setup, mask_pipeline=_each(masks, interpolation="nearest")),
        )
    yield from _together(evidence)


def _unscaled(evidence: Evidence) -> Changes:
    if masks := evidence.setup.mask_pipeline:
        geometry = replace(masks, steps=tuple(step for step in masks.steps if step.type.geometric))
        yield "Keep only the mask's geometry", replace(evidence.setup, mask_pipeline=geometry)
        yield "Use binary cross-entropy", _loader(evidence.setup, loss="bce")


def _padded_with_ignore(evidence: Evidence) -> Changes:
    setup, ignore = evidence.setup, evidence.setup.training.ignore_index
    masks = setup.mask_pipeline and _each(setup.mask_pipeline, fill=ignore)
    yield (
        f"Pad masks with {ignore}",
        replace(setup, pipeline=_each(setup.pipeline, fill_mask=ignore), mask_pipeline=masks),
    )


def _divisible(evidence: Evidence) -> Changes:
    setup = evidence.setup
    size = setup.loader.padded_size(_sizes(evidence)[:1])
    yield f"Resize to {size[0]} × {size[1]}", _with_size(setup, "Resize", size)
    yield f"Pad to a multiple of {setup.loader.stride}", _loader(setup, collate="pad")


def _fuller_batches(evidence: Evidence) -> Changes:
    setup = evidence.setup
    yield "Drop the last batch", _loader(setup, drop_last=True)
    size = max(setup.loader.batch_size + 1, len(evidence.effects.blank) + 1)
    yield f"Use full batches of {size}", _loader(setup, batch_size=size, drop_last=True)


def _fitting_batches(evidence: Evidence) -> Changes:
    if (memory := memory_of(evidence.setup, evidence.outcome)) and memory.largest_batch:
        yield f"Use batches of {memory.largest_batch}", _loader(evidence.setup, batch_size=memory.largest_batch)


def _unshrunk(evidence: Evidence) -> Changes:
    """Without a resize no class can be lost, so this needs no look at the pixels."""
    setup, pipeline = evidence.setup, evidence.setup.pipeline
    if setup.mask_pipeline is None and (sizes := _sizes(evidence)):
        kept = tuple(
            step
            for step in pipeline.steps
            if not step.name.endswith(("Resize", "Size", "Crop", "Jitter")) or not step.type.geometric
        )
        crop = _sized("RandomCrop", sizes[0], pipeline.dialect).with_arguments(
            pad_if_needed=True, fill_mask=setup.training.ignore_index
        )
        yield (
            f"Crop {sizes[0][0]} × {sizes[0][1]} at full scale",
            replace(setup, pipeline=replace(pipeline, steps=(crop, *kept))),
        )


def _apart_or_padded(evidence: Evidence) -> Changes:
    if evidence.setup.training.task == "boxes":
        yield "Pad the targets, with a mask of the valid ones", _loader(evidence.setup, collate="pad")
    yield "Keep the targets as a list", _loader(evidence.setup, collate="list")


def _told_to_ignore(evidence: Evidence) -> Changes:
    ignored = evidence.setup.choice.palette.ignore_index
    yield f"Ignore {ignored}", _loader(evidence.setup, ignore_index=ignored)


_CHANGES: dict[str, Callable[[Evidence], Changes]] = {
    "shape-mismatch": _one_shape,
    "transform-fails": _working_transforms,
    "model-input": _model_input,
    "target-shape": _through_palette,
    "target-out-of-range": _in_range,
    "foreground-ignored": _through_palette,
    "all-ignored": _fuller_batches,
    "mask-blended": _unblended,
    "mask-scaled": _unscaled,
    "unshared-randomness": _together,
    "mask-padded-with-class": _padded_with_ignore,
    "class-lost": _unshrunk,
    "stride-mismatch": _divisible,
    "batch-of-one": _fuller_batches,
    "out-of-memory": _fitting_batches,
    "ragged-target": _apart_or_padded,
    "colors-merged": _through_palette,
    "ignore-as-class": _told_to_ignore,
}

"""These proposals bring the right labels to the loss."""

from dataclasses import replace

from inspector.batches.diagnosis import Evidence
from inspector.batches.fixes.editing import Changes, Proposals, at_own_scale, common_sizes
from inspector.batches.pipeline import Step


def _through_palette(evidence: Evidence) -> Changes:
    setup = evidence.setup
    if setup.as_stored:
        yield "Use the palette", setup.through_palette()
    # A separate pipeline for the target would not share the image's random geometry.
    if setup.training.task == "image" and not any(s.type.geometric and s.type.random for s in setup.pipeline.active):
        yield "Scale the target's steps", at_own_scale(setup)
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
    if setup.mask_pipeline is None and (sizes := common_sizes(evidence)):
        kept = setup.pipeline.only(lambda kind: kind.geometry not in ("resize", "crop"))
        crop = Step.sized("RandomCrop", sizes[0], kept.dialect)
        crop = crop.with_arguments(pad_if_needed=True, fill_mask=setup.training.ignore_index)
        yield f"Crop {sizes[0][0]} × {sizes[0][1]} at full scale", replace(setup, pipeline=kept.spliced(0, 0, crop))


def _with_ignore_index(evidence: Evidence) -> Changes:
    ignored = evidence.setup.choice.palette.ignore_index
    yield f"Ignore {ignored}", evidence.setup.with_loader(ignore_index=ignored)


PROPOSALS: Proposals = {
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

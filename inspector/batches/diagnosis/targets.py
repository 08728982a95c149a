"""These checks look at the labels that reach the loss. Most of these faults raise no error in training."""

from collections.abc import Iterator

from inspector.basics.wording import counted, listed
from inspector.batches.diagnosis.evidence import Evidence
from inspector.batches.pipeline import Pipeline, Step
from inspector.findings import Finding, found
from inspector.findings.checks.labels import unmapped_values


def _uses_cross_entropy(evidence: Evidence) -> bool:
    return evidence.setup.loader.loss == "cross-entropy"


def _name(evidence: Evidence, label: float) -> str:
    palette = evidence.setup.training.palette
    known = palette.by_index.get(int(label)) if palette else None
    return f"{label:g} ({known.name})" if known and known.name != f"class {label:g}" else f"{label:g}"


def target_shapes(evidence: Evidence) -> Iterator[Finding]:
    if evidence.setup.loader.loss == "none" or evidence.setup.training.task != "labels":
        return
    pairs = {sample: (image, target) for sample, (image, target) in evidence.outcome.shapes.items() if target}
    if multichannel := [sample for sample, (_, target) in pairs.items() if len(target) == 3]:
        masks, shape = counted(len(multichannel), "mask"), list(pairs[multichannel[0]][1])
        message = f"The loss wants one label per pixel, and {masks} would reach it with channels, as {shape}."
        yield found("target-shape", message, evidence.files(multichannel))
    if unequal := [sample for sample, (image, target) in pairs.items() if len(target) == 2 and image[1:] != target]:
        image, target = pairs[unequal[0]]
        message = f"{counted(len(unequal), 'mask')} would not fit the image, such as {list(target)} for {list(image)}."
        yield found(
            "target-shape", message, evidence.files(unequal), fix="Give each mask its image's size and geometry."
        )


def out_of_range(evidence: Evidence) -> Iterator[Finding]:
    """Reports labels that the loss does not take, even in batches that fail before they reach it."""
    training, predictor, stops = evidence.setup.training, evidence.predictor, evidence.stops("target-out-of-range")
    invalid = {sample: labels for sample in predictor.samples if (labels := predictor.invalid_labels(sample))}
    if invalid or stops:
        labels = sorted({label for bad in invalid.values() for label in bad})
        holds = f"The targets hold {listed(labels, 8)}" if labels else stops[0].error.rstrip(".")
        takes = (
            f"0 to {training.classes - 1} and ignores {training.ignore_index}"
            if _uses_cross_entropy(evidence)
            else "0 to 1, and raises no error"
        )
        yield found(
            "target-out-of-range",
            f"{holds}, but the loss takes {takes}.",
            [*evidence.files(invalid), *evidence.files_of(stops)],
        )


def foreground_ignored(evidence: Evidence) -> Iterator[Finding]:
    ignored, stored = evidence.setup.training.ignore_index, evidence.setup.stored_labels
    intact = [sample for sample, mask in evidence.masks.items() if mask.channels == 1 and not mask.scaled]
    labels = frozenset[int]().union(*(stored[sample] for sample in intact))
    if _uses_cross_entropy(evidence) and ignored in labels and len(labels) == 2:
        message = f"The masks hold only {min(labels - {ignored})} and {ignored}, and the loss ignores {ignored}."
        yield found(
            "foreground-ignored", message, evidence.files(sample for sample in intact if ignored in stored[sample])
        )


def all_ignored(evidence: Evidence) -> Iterator[Finding]:
    setup, ignored = evidence.setup, {evidence.setup.training.ignore_index}
    blank = evidence.effects.blank | {
        sample for sample in evidence.masks if evidence.predictor.labels(sample) == ignored
    }
    if not blank or not _uses_cross_entropy(evidence):
        return
    files = []
    for split in dict.fromkeys(batch.split for batch in setup.epoch):
        batches = [batch.samples for batch in setup.epoch if batch.split == split]
        own = [sample for samples in batches for sample in samples if sample in blank]
        smallest = 1 if setup.loader.collate == "list" else min(map(len, batches))
        if len(own) >= smallest:
            files += evidence.files(own)
    if files:
        yield found(
            "all-ignored",
            f"{counted(len(files), 'mask')} can reach the loss with every pixel ignored, enough to fill a batch.",
            files,
        )


def damaged_masks(evidence: Evidence) -> Iterator[Finding]:
    masks, stored = evidence.masks, evidence.setup.stored_labels
    if blended := [sample for sample, mask in masks.items() if mask.blended]:
        yield found(
            "mask-blended",
            f"{counted(len(blended), 'mask')} would be resampled smoothly, which makes new labels along every border.",
            evidence.files(blended),
        )
    scaled = [sample for sample, mask in masks.items() if mask.scaled or mask.normalized]
    is_right = evidence.setup.loader.loss == "bce" and all(
        stored[at] <= {0, 255} and not masks[at].normalized for at in scaled
    )
    if scaled and not is_right:
        labels = sorted(frozenset[int]().union(*(stored[at] for at in scaled if masks[at].channels == 1)))
        effect = f"{listed(labels, 8)} become {listed((label // 255 for label in labels), 8)}"
        if not labels or any(masks[at].normalized for at in scaled):
            effect = "they become fractions"
        yield found("mask-scaled", f"The labels are scaled like an image's values: {effect}.", evidence.files(scaled))


def unshared_randomness(evidence: Evidence) -> Iterator[Finding]:
    setup, causes, fix = evidence.setup, [], None
    if not evidence.masks and setup.training.task not in ("image", "boxes"):
        return
    masks = None if setup.pipeline.loading.shares_draws else setup.mask_pipeline
    if masks is not None and (names := _drawn_apart(setup.pipeline, masks)):
        causes.append(f"Image and mask draw separately for {listed(names)}")
    if names := [step.name for step in setup.pipeline.walk() if step.type.moves_image_alone]:
        causes.append(f"{names[0]} shifts, shears and turns the image alone")
        fix = f"Replace {names[0]} with color steps, and with geometric steps that reach the labels too."
    if causes:
        message = f"{', and '.join(causes)}, so the labels no longer lie on their objects."
        yield found("unshared-randomness", message, evidence.files(evidence.predictor.samples), fix=fix)


def _drawn_apart(*sides: Pipeline) -> list[str]:
    """Returns the names of the steps that move image and mask differently. A flip with p=1 must be on both."""
    image, mask = ([step for step in side.active if step.type.geometry == "flip"] for side in sides)
    lone_flips = [] if image == mask else [flip for flip in (*image, *mask) if flip.chance()]
    steps = (step for side in sides for step in side.active)
    return list(dict.fromkeys(step.name for step in steps if draws_geometry(step) or step in lone_flips))


def draws_geometry(step: Step) -> bool:
    """Says whether the step can move the pixels of two samples differently."""
    if not step.chance() or not any(own.geometric for own in step.walk()):
        return False
    branches = step.type.is_container and len(step.plans) > 1
    return step.type.random or branches or step.chance() < 1 or any(map(draws_geometry, step.inner))


def padded_with_class(evidence: Evidence) -> Iterator[Finding]:
    training = evidence.setup.training
    padded = {
        sample: (min(fills), mask.filled_pixels)
        for sample, mask in evidence.masks.items()
        if mask.channels == 1
        and (fills := [fill for fill in mask.fills if 0 <= fill < training.classes and fill != training.ignore_index])
    }
    if padded and _uses_cross_entropy(evidence):
        fill, pixels = max(padded.values(), key=lambda both: both[1])
        amount = f"up to {counted(pixels, 'pixel')}" if pixels else "pixels"
        message = f"{counted(len(padded), 'mask')} would be padded with {amount} of class {_name(evidence, fill)}."
        yield found("mask-padded-with-class", message, evidence.files(padded))


def lost_classes(evidence: Evidence) -> Iterator[Finding]:
    if lost := evidence.effects.lost:
        names = [_name(evidence, label) for label in sorted({label for labels in lost.values() for label in labels})]
        yield found(
            "class-lost",
            f"Shrinking erases a class from {counted(len(lost), 'mask')}: {listed(names)}.",
            evidence.files(lost),
        )


def values_without_class(evidence: Evidence) -> Iterator[Finding]:
    if labeler := evidence.setup.training.labeler:
        yield from unmapped_values(evidence.setup.coverage, with_noise=not labeler.repairs)


CHECKS = (
    target_shapes,
    out_of_range,
    foreground_ignored,
    all_ignored,
    damaged_masks,
    unshared_randomness,
    padded_with_class,
    lost_classes,
    values_without_class,
)

"""These checks cover targets that are boxes, pictures or Mask2Former's binary masks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from inspector.basics import values
from inspector.basics.wording import counted, listed
from inspector.batches.diagnosis.evidence import Evidence
from inspector.batches.loader import loader_orders
from inspector.batches.mask2former import brightness
from inspector.findings import Finding, found
from inspector.findings.checks.targets import bad_boxes, odd_scales

_INDEX_TITLE = re.compile(r"(batch|box|image|img)[\W_]*(index|indices|ind|idx)|batch", re.IGNORECASE)


def ragged_targets(evidence: Evidence) -> Iterator[Finding]:
    setup, shapes = evidence.setup, evidence.outcome.shapes
    if not setup.training.has_ragged_targets or setup.loader.collate != "stack":
        return
    lengths = {at: target[0] for at, (_, target) in shapes.items() if target}
    orders = loader_orders(setup.scan.dataset, setup.loader).values()
    if not any(len({lengths[at] for at in order if at in lengths}) > 1 for order in orders):
        return
    usual, stops = Counter(lengths.values()).most_common(1)[0][0], evidence.stops("ragged-target")
    fails = any(len({lengths[at] for at in batch.samples if at in lengths}) > 1 for batch in setup.epoch)
    hidden = "the batch size of 1" if setup.loader.batch_size == 1 else "this order"
    what = "boxes" if setup.training.task == "boxes" else "classes, and a binary mask for each"
    message = (
        f"A sample has from {min(lengths.values())} to {max(lengths.values())} {what}, so the targets cannot be "
        f"stacked.{'' if fails else f' Only {hidden} hides it.'}"
    )
    files = [*evidence.files(at for at, length in lengths.items() if length != usual), *evidence.files_of(stops)]
    finding = found("ragged-target", message, files, severity="error" if fails else "warning")
    fix = "Call the processor in the collate function, and keep its labels as lists. The copied code does."
    yield finding if setup.training.task == "boxes" else replace(finding, fix=fix)


def stored_faults(evidence: Evidence) -> Iterator[Finding]:
    yield from bad_boxes(evidence.setup.scan)
    for finding in odd_scales(evidence.setup.scan):
        yield found(
            "target-shape", finding.message, finding.files, *finding.remedies, severity="warning", fix=finding.fix
        )


def stored_indices(evidence: Evidence) -> Iterator[Finding]:
    """Warns of a batch index column in a table of boxes. The index depends on the batch, so it cannot be stored."""
    setup, wrong = evidence.setup, {}
    if setup.loader.collate != "rois":
        return
    for at, table in setup.scan.tables.items():
        for place, title in enumerate(table.titles):
            if (
                _INDEX_TITLE.fullmatch(title)
                and not np.isin(table.numbers[:, place], range(setup.loader.batch_size)).all()
            ):
                wrong[at] = title
    if wrong:
        message = (
            f"The column {next(iter(wrong.values()))!r} of {counted(len(wrong), 'table')} holds values outside 0 to "
            f"{setup.loader.batch_size - 1}. As a batch index, they would crash the process."
        )
        fix = "Make the indices in the collate function, as the copied code does."
        yield found("bad-box", message, evidence.files(wrong), severity="warning", fix=fix)


def changed_scale(evidence: Evidence) -> Iterator[Finding]:
    setup = evidence.setup
    if setup.training.task != "image":
        return
    scale = setup.scan.target_scale
    changed = {
        at: (image, target)
        for at, (image, target) in evidence.outcome.shapes.items()
        if target and at not in setup.scan.odd_scales and target[1:] != tuple(round(side * scale) for side in image[1:])
    }
    if changed:
        image, target = next(iter(changed.values()))
        message = (
            f"Targets are stored at {scale:g} times the images' size, but come out as {list(target)} for {list(image)}."
        )
        fix = f"Give the target's steps {scale:g} times the sizes. The copied code does."
        yield found("target-shape", message, evidence.files(changed), severity="warning", fix=fix)


def merged_colors(evidence: Evidence) -> Iterator[Finding]:
    scan, training = evidence.setup.scan, evidence.setup.training
    if training.task != "mask2former" or training.palette:
        return
    entries = scan.clean_census.entries
    grays, colors = brightness(entries).tolist(), defaultdict(set)
    for gray, code in zip(grays, scan.census.reading.values(entries).tolist(), strict=True):
        colors[gray].add(values.spelled(values.decode(code)))
    if merged := {gray: sorted(own) for gray, own in colors.items() if len(own) > 1}:
        examples = (f"{' and '.join(own)} become {gray}" for gray, own in merged.items())
        holders = scan.occurrences.holders(np.isin(brightness(scan.census.entries), list(merged)))
        message = f'convert("L") merges classes: {listed(examples, 3, "; ")}.'
        yield found("colors-merged", message, evidence.files(holders.tolist()))


def ignore_as_class(evidence: Evidence) -> Iterator[Finding]:
    setup, ignored = evidence.setup, evidence.setup.choice.palette.ignore_index
    if setup.training.task == "mask2former" and setup.loader.ignore_index != ignored:
        holders = [at for at in evidence.masks if ignored in evidence.predictor.labels(at)]
        if holders:
            message = f"{ignored} becomes a class with a binary mask of its own, in {counted(len(holders), 'sample')}."
            yield found("ignore-as-class", message, evidence.files(holders))


CHECKS = (ragged_targets, stored_faults, stored_indices, changed_scale, merged_colors, ignore_as_class)

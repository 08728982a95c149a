"""This module says in numbers what a remedy would do. It uses the scan's facts, and changes nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array
from inspector.basics.wording import counted
from inspector.dataset.image import orientation_for
from inspector.findings.model import Finding, Remedy
from inspector.labeling.context import Context
from inspector.palette import UNMAPPED, Palette

_GUESSES_ABOUT_LABELS = ("index-or-color", "value-255", "label-map", "numbering", "noise-or-class")


def with_effects(finding: Finding, context: Context) -> Finding:
    """Fills in the remedies' effects. One that changes labels is not safe while a guess about them is unconfirmed."""
    is_open = any(decision.code in _GUESSES_ABOUT_LABELS for decision in context.account.unsure)
    remedies = (
        replace(remedy, effect=effect_of(remedy, context), safe=remedy.safe and not (is_open and remedy.changes_labels))
        for remedy in finding.remedies
    )
    return replace(finding, remedies=tuple(remedies))


def effect_of(remedy: Remedy, context: Context) -> str:
    return remedy.effect or " ".join(_sentences(remedy, context))


def _sentences(remedy: Remedy, context: Context) -> Iterator[str]:
    if remedy.exclude:
        yield _exclusion(set(remedy.exclude), context)
    if remedy.edits:
        yield f"Corrects {counted(len(remedy.edits), 'mask')}."
    if remedy.palette:
        yield _relabelling(remedy.palette, context)
    if remedy.repair:
        noise = context.coverage.noise
        what = f"{_pixels(noise, context)} that have no class" if noise.any() else f"the borders in {_lossy(context)}"
        yield f"Repairs {what}."
    if orientation := remedy.change.get("corrections.orientation"):
        pairs = (context.scan.headers(position) for position in range(len(context.dataset)))
        turned = sum(orientation_for(image, mask, orientation) > 1 for image, mask in pairs if image)
        yield f"Turns {counted(turned, 'image')}."
    if wanted := {remedy.change.get("corrections.channels"), remedy.change.get("corrections.depth")} - {None}:
        others = sum(not wanted <= {header.mode, header.dtype} for _, header in context.images())
        yield f"Converts {counted(others, 'image')}."
    if remedy.change.get("export.unmapped") == "ignore":
        unmapped = context.coverage.match.indices == UNMAPPED
        what = f"{_pixels(unmapped, context)} as ignored" if unmapped.any() else f"{_lossy(context)} without repair"
        yield f"Writes {what}."
    if remedy.change.get("source.odd_values") == "class":
        yield f"Keeps {_pixels(context.coverage.noise, context)} with the values that they have."
    if remedy.change.keys() & {"export.layout", "strict"}:
        yield f"Lets the export of {counted(len(context.dataset), 'sample')} go on, and changes no pixel."


def _lossy(context: Context) -> str:
    return counted(sum(header.lossy for _, header in context.masks()), "lossy mask")


def _exclusion(files: set[str], context: Context) -> str:
    dataset = context.dataset
    splits = Counter(sample.split for sample in dataset.samples if not files.isdisjoint(sample.ids))
    if not splits:
        return f"Leaves out {counted(len(files), 'file')}, and none of the {counted(len(dataset), 'sample')}."
    per_split = ", ".join(
        f"{splits[split]:,} of {count:,} in {split}" for split, count in dataset.splits.items() if splits[split]
    )
    return f"Excludes {splits.total():,} of {counted(len(dataset), 'sample')}{f': {per_split}' if per_split else ''}."


def _relabelling(palette: Palette, context: Context) -> str:
    """Counts the pixels whose label changes. Without a given palette, labels are now the stored numbers."""
    entries = context.scan.census.entries
    stored = np.where(values.kind_of(entries) == values.RGBA, -1, values.numbers_of(entries))
    before = context.coverage.match.indices if context.choice.given else stored
    after = context.scan.census.match(palette).indices
    changed = before != after
    classes = counted(len(palette.classes), "class")
    if not changed.any():
        return f"Changes no pixel, and leaves {classes}."
    ignored = changed & (after == palette.ignore_index)
    of_those = (
        f" It ignores {counted(int(context.scan.census.pixels[ignored].sum()), 'pixel')}." if ignored.any() else ""
    )
    return f"Relabels {_pixels(changed, context)}, and leaves {classes}.{of_those}"


def _pixels(chosen_entries: Array, context: Context) -> str:
    pixels = int(context.scan.census.pixels[chosen_entries].sum())
    masks = context.scan.occurrences.holders(chosen_entries)
    return f"{counted(pixels, 'pixel')} in {counted(len(masks), 'mask')}"

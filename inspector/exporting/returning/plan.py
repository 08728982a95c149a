"""This module decides which corrected masks are written, and under which paths."""

import os
from dataclasses import dataclass, field, replace

import numpy as np

from inspector.basics import values
from inspector.basics.advice import Advice, joined
from inspector.basics.wording import listed
from inspector.dataset import Dataset
from inspector.dataset.image import orientation_for
from inspector.dataset.marks import Marks
from inspector.exporting.converting.image_form import ImageForm
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.planning.naming import output_names
from inspector.exporting.planning.obstacles import refuse_broken_corrections, refuse_faults
from inspector.exporting.planning.plan import Plan
from inspector.exporting.planning.subset import subset_of
from inspector.exporting.refusal import Refusal
from inspector.exporting.returning.stand_ins import stand_ins_for
from inspector.exporting.settings import ExportSettings
from inspector.findings import Finding, Remedy, found
from inspector.findings.checks.corrections import corrections_without_samples
from inspector.labeling.account import Account
from inspector.labeling.context import Context
from inspector.labeling.coverage import Coverage
from inspector.labeling.statistics import Statistics
from inspector.scanning import Scan
from inspector.storage import common_folder

ALL_SAMPLES = Remedy("Export all samples", {"export.corrected_only": False}, effect="Changes no pixel.")
NOT_COPYABLE = "cannot-copy-back"


@dataclass(frozen=True, eq=False)
class ReturnPlan(Plan):
    base: str = field(kw_only=True)
    """The written files have the paths that the stored ones have below this folder."""
    stand_ins: dict[int, int] = field(kw_only=True)
    as_indices: bool = field(kw_only=True)
    """The masks are drawn from categories without ids that a picture could hold, so they get class indices."""


def plan_return(context: Context, settings: ExportSettings, marks: Marks) -> ReturnPlan:
    dataset, subset = context.whole.dataset, subset_of(context, marks, settings)
    chosen = subset.context.scan
    corrected = {own.image: own.annotation_id for own in dataset.samples if own.is_corrected}
    scan = chosen.subset(chosen.dataset.positions(corrected))
    faults = {sample.annotation_id: mask.error for sample, _, mask in scan if mask and mask.error}
    if not settings.skip_broken:
        refuse_broken_corrections(subset.context)
        refuse_faults(faults)
    scan = scan.subset([at for at, sample in enumerate(scan.dataset.samples) if sample.mask not in faults])
    written = {sample.image for sample in scan.dataset.samples}
    if not written:
        cause = "Every corrected mask is left out." if corrected else "No mask is corrected."
        advice = Advice(" (--all-samples)")
        raise Refusal(joined(cause, " Correct a mask, or export all samples", advice, "."), remedies=[ALL_SAMPLES])
    left_out = {
        mask: subset.left_out.get(own, "it is excluded") for own, mask in corrected.items() if own not in written
    }
    stand_ins, notes = stand_ins_for(context, _reserved_entries(scan, context))
    plain = ExportSettings(corrected_only=True, masks_only=True, unmapped="ignore")
    recipe, stored = Recipe(context.labeler, plain, ImageForm()), context.as_scanned.census
    numbers = values.numbers_of(stored.entries)
    return ReturnPlan(
        dataset=dataset,
        choice=context.choice,
        recipe=recipe,
        items=_items(scan, recipe, context),
        skipped=left_out | faults,
        findings=(*corrections_without_samples(context), *_renumbering(context)),
        notes=tuple(notes),
        box_texts={},
        account=Account(context.account.decisions),
        marks=marks,
        statistics=Statistics(Coverage(scan, context.choice.palette)),
        new_splits=None,
        checks_classes=False,
        base=_base(dataset),
        stand_ins=stand_ins,
        as_indices=dataset.categories is not None and bool(((numbers < 0) | (numbers > 65535)).any()),
    )


def _reserved_entries(scan: Scan, context: Context) -> values.Codes:
    """Returns the reserved entries that the masks hold. It refuses one whose class was removed."""
    entries = scan.census.entries
    is_reserved = values.are_reserved(entries)
    has_class = np.isin(entries, values.encode_all(context.choice.palette.mapping))
    if files := scan.mask_files(scan.occurrences.holders(is_reserved & ~has_class)):
        raise Refusal(f"The paint in {listed(files, 3)} is of a class that was removed. Give it one.", files)
    return entries[is_reserved]


def _items(scan: Scan, recipe: Recipe, context: Context) -> tuple[Item, ...]:
    # The names are chosen among all samples, so that none is taken for a namesake that is not corrected.
    samples = [replace(sample, split=None) for sample in context.whole.dataset.samples]
    names = dict(zip((own.image for own in samples), output_names(samples, recipe.layout, {}), strict=True))
    items = []
    for sample, image, mask in scan:
        assert mask
        assert mask.header
        turn = orientation_for(image.header, mask.header, context.corrections.orientation) if image.header else 1
        items.append(Item(sample, names[sample.image], turn, mask.header.size))
    return tuple(items)


def _base(dataset: Dataset) -> str:
    """Returns the dataset's folder or, if the masks lie elsewhere, theirs."""
    paths = [path for sample in dataset.samples if sample.annotation for path in sample.annotation.paths]
    for folder in filter(None, (dataset.source.path, dataset.source.masks)):
        if all(path.startswith(os.path.join(folder, "")) for path in paths):
            return folder
    return common_folder(*set(map(os.path.dirname, paths))) or dataset.source.path


def _renumbering(context: Context) -> tuple[Finding, ...]:
    """Warns if a class of the default palette is painted away in all masks, since that palette follows the files."""
    stored, corrected = (own.clean_census.pixels_by_value for own in (context.as_scanned, context.whole))
    gone = [values.spelled(value) for value in stored if value not in corrected]
    if context.choice.given or not context.choice.renumbered or not gone or context.whole.errors:
        return ()
    message = f"Once these are copied back, no mask has {listed(gone, separator='; ')}, which renumbers the classes."
    return (found(NOT_COPYABLE, message, fix="Save the palette first, and give it from then on."),)

"""This module decides what an export writes, or refuses it, before any file is touched."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from inspector.basics import values
from inspector.basics.advice import joined
from inspector.basics.errors import DataError
from inspector.dataset import Dataset
from inspector.dataset.corrections import Corrections
from inspector.dataset.image import orientation_for, turned_size
from inspector.dataset.marks import Marks
from inspector.dataset.unused import Unused
from inspector.exporting.converting.image_form import ImageForm, odd_bands, require_readable
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.converting.targets import BoxFormat, common_format
from inspector.exporting.layouts import UNSPLIT
from inspector.exporting.planning.naming import class_folders, output_names
from inspector.exporting.planning.object_origin import object_origin, with_classes_for_ids
from inspector.exporting.planning.obstacles import (
    check_limits,
    check_settings,
    fault_of,
    for_layout,
    label_warnings,
    refuse_broken_corrections,
    refuse_contradictions,
    refuse_faults,
    repeated_findings,
)
from inspector.exporting.planning.split_checks import notes_on_moves, unsplit_findings, with_unsplit_in_train
from inspector.exporting.planning.splitting import NewSplits, make_splits, move_findings, training_pool
from inspector.exporting.planning.subset import stale_marks, subset_of
from inspector.exporting.settings import ExportSettings
from inspector.findings import Finding
from inspector.labeling.account import Account
from inspector.labeling.context import Context
from inspector.labeling.coverage import Coverage
from inspector.labeling.statistics import Statistics
from inspector.palette import PaletteChoice
from inspector.scanning import Scan, with_decoded_images
from inspector.work import Work

_ABSENT_CLASS = "class-missing-in-split:warning"


@dataclass(frozen=True, eq=False)
class Plan:
    dataset: Dataset
    choice: PaletteChoice
    recipe: Recipe
    items: tuple[Item, ...]
    skipped: dict[str, str]
    """Maps each file that is left out to the reason."""
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    box_texts: dict[int, dict[str, int]]
    account: Account
    marks: Marks
    statistics: Statistics
    """These are of the items' samples as they are stored, in the same order."""
    new_splits: NewSplits | None
    checks_classes: bool
    """A split that lacks a class is a warning. For the dataset's own splits, that is left to `check`."""
    box_format: BoxFormat | None = None

    def account_without(self, skipped: dict[str, str]) -> Account:
        """Adds the samples that are left out to the unused files."""
        if not skipped:
            return self.account
        reasons: dict[str, str] = {}
        for sample in self.dataset.samples:
            if causes := [skipped[path] for path in sample.ids if path in skipped]:
                reasons |= {path: skipped.get(path, f"its sample is left out: {causes[0]}") for path in sample.ids}
        return replace(self.account, unused=self.account.unused.joined(Unused(reasons)))

    @cached_property
    def sizes(self) -> Counter[tuple[int, int]]:
        return Counter(item.size for item in self.items)


def plan_export(context: Context, settings: ExportSettings, marks: Marks, work: Work) -> Plan:
    scan, dataset = context.whole, context.whole.dataset
    check_settings(settings, dataset)
    subset, own_corrections = subset_of(context, marks, settings), context.corrections
    context, corrections = subset.context, subset.context.corrections
    refuse_contradictions(context)
    if not settings.skip_broken:
        refuse_broken_corrections(context)
    origin, notes = object_origin(context, settings)
    context = with_classes_for_ids(context) if origin == "ids" else context
    choice, notes = context.choice, [*subset.notes, *notes]
    if (settings.make_splits or corrections.moved) and not scan.is_decoded:
        # Duplicates are found in the scan of the stored masks, so that one needs the images.
        scan = replace(context, as_scanned=with_decoded_images(context.as_scanned, work)).whole
    decoded = scan
    palette, settings = for_layout(choice.palette, settings)
    form = ImageForm(corrections.channels, corrections.depth)
    recipe = Recipe(replace(context.labeler, palette=palette), settings, form, form, scan.target_scale, objects=origin)
    is_uniform = not settings.masks_only and bool(settings.size or recipe.layout.formats or origin)
    scan, skipped = _usable(scan, recipe, corrections, is_uniform)
    skipped |= subset.left_out
    moved, replaces_splits = corrections.moved_images(dataset), settings.make_splits and not settings.from_train
    findings = () if replaces_splits else unsplit_findings(scan.dataset, dataset)
    if "train" in dataset.splits and not replaces_splits:
        recipe = replace(recipe, unsplit=UNSPLIT)
    elif (dataset.splits or settings.make_splits) and not replaces_splits:
        scan = replace(scan, dataset=with_unsplit_in_train(scan.dataset))
    if settings.make_splits and settings.from_train:
        scan, copies = training_pool(scan, moved, decoded.without(own_corrections) if subset.left_out else scan)
        skipped |= copies
    coverage = Coverage(scan, choice.palette)
    findings = (*label_warnings(coverage, settings), *repeated_findings(context), *findings)
    findings += stale_marks(dataset, marks, own_corrections, settings)
    if not settings.masks_only:
        recipe = _with_forms(recipe, scan, is_uniform)
        notes += recipe.form.notes([image.header for image in scan.images if image.header], recipe.layout)
    statistics, new_splits = Statistics(coverage), None
    if replaces_splits and context.as_scanned.dataset.splits:
        notes.append("The dataset's own splits are replaced.")
    if settings.make_splits:
        new_splits = make_splits(scan, statistics, settings, moved)
        scan = replace(scan, dataset=new_splits.dataset)
        notes, findings = [*notes, *new_splits.notes], findings + new_splits.findings
    elif moved:
        findings += move_findings(scan)
    plan = Plan(
        dataset=dataset,
        choice=choice,
        recipe=recipe,
        items=_items(scan, recipe, class_folders(dataset), corrections),
        skipped=skipped,
        findings=findings,
        notes=(*notes, *notes_on_moves(scan.dataset, moved)),
        box_texts=scan.box_texts,
        account=subset.account,
        marks=marks,
        statistics=statistics,
        new_splits=new_splits,
        checks_classes=bool(new_splits or subset.left_out or moved) and _ABSENT_CLASS not in corrections.dismissed,
        box_format=common_format(scan.tables.values()),
    )
    check_limits(plan.sizes, settings)
    return plan


def _with_forms(recipe: Recipe, scan: Scan, is_uniform: bool) -> Recipe:
    """Chooses the channels and the depth of the images and of target pictures. Refuses what the layout cannot hold."""
    headers = {sample.image: image.header for sample, image, _ in scan if image.header}
    recipe = replace(recipe, form=ImageForm.of(list(headers.values()), recipe.form, recipe.layout, is_uniform))
    if targets := [target.header for target in scan.pictures.values() if target.header]:
        recipe = replace(recipe, target_form=ImageForm.of(targets, recipe.target_form, recipe.layout, is_uniform))
    require_readable(headers, recipe.form, recipe.layout)
    return recipe


def _usable(scan: Scan, recipe: Recipe, corrections: Corrections, is_uniform: bool) -> tuple[Scan, dict[str, str]]:
    """Returns the samples that can be written, and the reason for each file that is left out."""
    dataset, excluded = scan.dataset, corrections.excluded_files(scan.dataset)
    scan = scan.without(corrections)
    samples = scan.dataset.samples
    faults = dict(filter(None, (fault_of(scan, position) for position in range(len(samples)))))
    if is_uniform:
        faults = odd_bands({sample.image: image.header for sample, image, _ in scan if image.header}) | faults
    ambiguous = (path for group in dataset.ambiguous if excluded.isdisjoint(group) for path in group)
    faults |= dict.fromkeys(ambiguous, "its partner is ambiguous")
    if not recipe.settings.skip_broken:
        refuse_faults(faults)
    if not (recipe.layout.masks or recipe.layout.objects):
        faults |= {sample.image: "it has no label" for sample in samples if sample.label is None}
    kept = [position for position, sample in enumerate(samples) if faults.keys().isdisjoint(sample.ids)]
    if not kept:
        example = [joined(f" {path}: ", cause, ".") for path, cause in list(faults.items())[:1]]
        advice = " Fix the broken files, or exclude fewer."
        raise DataError(joined(f"No sample of {dataset.source.path} is left to export.", *example, advice))
    unpaired = dict.fromkeys(dataset.unpaired_images, f"it has no {dataset.partner}")
    unpaired |= dict.fromkeys(dataset.unpaired_masks, "it has no image")
    skipped = faults | dict.fromkeys(sorted(excluded), "it is excluded") | unpaired
    return scan if len(kept) == len(samples) else scan.subset(kept), skipped


def _items(scan: Scan, recipe: Recipe, folders: dict[str, str], corrections: Corrections) -> tuple[Item, ...]:
    items = []
    for position, name in enumerate(output_names(scan.dataset.samples, recipe.layout, folders)):
        image, mask = scan.headers(position)
        assert image
        sample, facts = scan.dataset.samples[position], scan.masks[position]
        orientation = orientation_for(image, mask, corrections.orientation)
        size, folder = turned_size(image, orientation), folders.get(sample.label or "")
        if facts and facts.kept:
            sample = replace(sample, annotation=facts.kept)
        reserved = _reserved_in(facts.entries) if facts and sample.is_corrected else ()
        items.append(Item(sample, name, orientation, size, folder, reserved))
    return tuple(items)


def _reserved_in(entries: values.Codes) -> tuple[int, ...]:
    return tuple(values.numbers_of(entries[values.are_reserved(entries)]).tolist())

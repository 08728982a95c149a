"""This module reports what an export gave, or would give, in figures, warnings and notes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from inspector.basics.advice import Advice, joined
from inspector.basics.decisions import Decision
from inspector.basics.wording import counted, listed, listed_by_pixels, percent, spelled_bytes
from inspector.dataset import Kind
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.layouts import UNSPLIT
from inspector.exporting.output.contents import Contents
from inspector.exporting.output.object_losses import object_losses
from inspector.exporting.output.pieces import Tally
from inspector.exporting.output.writing import stored_bytes
from inspector.exporting.planning.plan import Plan
from inspector.exporting.planning.split_checks import (
    absent_class_findings,
    layout_findings,
    share_findings,
    split_counts,
)
from inspector.exporting.split_table import SplitTable
from inspector.findings import Finding
from inspector.findings.model import found
from inspector.labeling.account import Account
from inspector.labeling.context import Context
from inspector.palette import PaletteChoice

ALL_TILES_EMPTY = "Every tile is empty. Keep empty tiles."


@dataclass(frozen=True, repr=False)
class Export:
    out: Path
    samples: int
    """Each tile counts as one sample."""
    splits: dict[str, int]
    size: tuple[int, int] | None
    bytes: int
    """The images and masks take this many bytes. A dry run estimates the number."""
    padding: float
    """This share of all pixels is padding."""
    lost_classes: dict[int, list[str]]
    """Maps each class index that vanishes from some masks to those masks of the dataset."""
    dropped_tiles: int
    skipped: dict[str, str]
    """Maps each file that was left out to the reason."""
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    account: Account
    repaired: dict[str, int] = field(default_factory=dict)
    """Maps each repaired mask of the dataset to its number of changed pixels."""
    batches: bool | None = None
    """Tells whether a plain DataLoader can batch the output. It is None for a dry run, masks alone and objects."""
    verdict: str = ""
    resumed: int = 0
    """An earlier attempt had finished this many of the dataset's samples."""
    dry_run: bool = False
    suggested_sizes: dict[str, tuple[int, int]] = field(default_factory=dict)
    """A dry run suggests `auto`, which needs little padding, and the `smallest` size that loses no class."""
    split_table: SplitTable = field(default_factory=SplitTable)
    groups: dict[str, int] = field(default_factory=dict)
    """New splits keep these folders or names together. Each is given with its number of samples."""
    corrected: dict[str, int] = field(default_factory=dict)
    """Maps each corrected mask of the dataset to its number of changed pixels, before any resizing or tiling."""
    corrected_files: dict[str, str] = field(default_factory=dict)
    """With `corrected_only`, maps each of those masks to its file, relative to `out`."""

    def __repr__(self) -> str:
        return f"<Export{' (dry run)' if self.dry_run else ''}: {counted(self.samples, 'sample')} in {self.out}>"

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return self.account.decisions

    @property
    def noun(self) -> str:
        """Says what `samples` counts."""
        return "corrected mask" if self.corrected_files else "sample"

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity != "note"]

    @property
    def figures(self) -> list[str]:
        is_estimate = self.dry_run and not self.corrected_files
        figures = [f"{'about ' if is_estimate else ''}{spelled_bytes(self.bytes)} on disk"]
        if self.size:
            figures.append(f"{percent(self.padding)} padding" if self.padding else "no padding")
        if self.splits:
            figures.append(", ".join(f"{split} {count:,}" for split, count in self.splits.items()))
        if self.dropped_tiles:
            figures.append(f"{counted(self.dropped_tiles, 'empty tile')} left out")
        if self.corrected:
            pixels = counted(sum(self.corrected.values()), "pixel")
            figures.append(f"{pixels} corrected in {counted(len(self.corrected), 'mask')}")
        return figures

    def to_json(self) -> dict[str, Any]:
        return {
            "out": str(self.out),
            "samples": self.samples,
            "splits": self.splits,
            "split_classes": self.split_table.to_json(),
            "groups": self.groups,
            "size": self.size and list(self.size),
            "bytes": self.bytes,
            "padding": self.padding,
            "lost_classes": [{"index": index, "files": files} for index, files in self.lost_classes.items()],
            "dropped_tiles": self.dropped_tiles,
            "skipped": list(self.skipped),
            "skip_reasons": self.skipped,
            "findings": [finding.to_json() for finding in self.findings],
            "repaired": self.repaired,
            "corrected": self.corrected,
            "corrected_files": self.corrected_files,
            "notes": list(self.notes),
            "batches": self.batches,
            "verdict": self.verdict,
            "resumed": self.resumed,
            "dry_run": self.dry_run,
            "suggested_sizes": {name: list(size) for name, size in self.suggested_sizes.items()},
            **self.account.to_json(),
        }


def result_of(
    plan: Plan, out: Path, tallies: Sequence[Tally], stored: int, skipped: dict[str, str], corrected: dict[str, int]
) -> Export:
    """Adds up one tally for each of the plan's items. `stored` is the number of bytes on disk."""
    recipe = plan.recipe
    pieces, pixels, padding, dropped, lost, cut_boxes = zip(*tallies, strict=True)
    splits, losses = split_counts(_by_split(plan, pieces)), _lost_classes(plan.items, lost)
    written = [
        (item.sample.split or UNSPLIT) if count else None for item, count in zip(plan.items, pieces, strict=True)
    ]
    table = SplitTable.of(plan.statistics, written)
    findings = [*plan.findings, *_guessed_objects(recipe, corrected)]
    if plan.new_splits:
        findings += share_findings(_by_split(plan, pieces, plan.new_splits.outside), recipe.settings)
    if plan.checks_classes:
        findings += absent_class_findings(table, plan.statistics, recipe.settings)
    return Export(
        out=out,
        samples=sum(pieces),
        splits=splits,
        size=recipe.settings.size,
        bytes=stored,
        padding=sum(padding) / sum(pixels),
        lost_classes=losses,
        dropped_tiles=sum(dropped),
        skipped=skipped,
        findings=(*findings, *layout_findings(splits, recipe.layout), *_loss_findings(recipe, losses)),
        notes=(*_notes_on_corrections(plan, corrected), *_notes_on(plan, sum(cut_boxes))),
        account=plan.account_without(skipped),
        split_table=table,
        groups=plan.new_splits.groups if plan.new_splits else {},
        corrected=corrected,
    )


def _by_split(plan: Plan, pieces: Sequence[int], uncounted: Set[str] = frozenset()) -> Counter[str | None]:
    counts: Counter[str | None] = Counter()
    for item, count in zip(plan.items, pieces, strict=True):
        if item.sample.image not in uncounted:
            counts[item.sample.split] += count
    return counts


def summary_of(contents: Contents, layout_notes: tuple[str, ...]) -> Export:
    """Returns the result of an export that has been written."""
    plan, recipe, written = contents.plan, contents.recipe, contents.written
    stored = stored_bytes([piece for _, piece in contents.pieces], recipe)
    skipped = plan.skipped | {result.fault.path: result.fault.cause for result in written if result.fault}
    export = result_of(plan, contents.out, [result.tally for result in written], stored, skipped, contents.corrected)
    repaired = {item.sample.mask or "": w.repaired for item, w in zip(plan.items, written, strict=True) if w.repaired}
    notes = (*_notes_on_pixels(contents, repaired), *export.notes, *layout_notes)
    if recipe.objects:
        count = counted(sum(piece.objects.objects for _, piece in contents.pieces if piece.objects), "object")
        verdict = f"It holds {count}, which dataset.py gives to torchvision's Mask R-CNN."
        return replace(
            export,
            notes=notes,
            repaired=repaired,
            verdict=verdict,
            findings=(*export.findings, *object_losses(contents)),
        )
    batches, verdict = (None, "") if recipe.settings.masks_only else _simulate(contents)
    return replace(export, notes=notes, repaired=repaired, batches=batches, verdict=verdict)


def spelled_corrections(plan: Plan, corrected: dict[str, int]) -> str:
    """Lists the samples with the most changed pixels."""
    names = {item.sample.annotation_id: item.sample.name for item in plan.items}
    return listed_by_pixels(corrected, names.__getitem__)


def _notes_on_corrections(plan: Plan, corrected: dict[str, int]) -> Iterator[str]:
    if corrected:
        samples = spelled_corrections(plan, corrected)
        yield f"Your corrections are applied to {samples}. manifest.csv has the number for each."


def _guessed_objects(recipe: Recipe, corrected: dict[str, int]) -> Iterator[Finding]:
    if corrected and recipe.objects in ("shapes", "ids"):
        message = (
            f"In {counted(len(corrected), 'corrected mask')}, an outline from click to segment is one object. Other "
            "paint relabels an object that it covers, joins the one of its class that it touches, or is a new one."
        )
        yield replace(found("objects-guessed", message, corrected), is_guess=True)


def _notes_on(plan: Plan, cut_boxes: int) -> Iterator[str]:
    """Yields the notes that are known before anything is written."""
    recipe, choice = plan.recipe, plan.choice
    settings, palette = recipe.settings, recipe.palette
    if cut_boxes and not settings.tiles:  # A box that one tile lacks is in another.
        yield f"Cropping cuts away {counted(cut_boxes, 'box')}."
    yield from plan.notes
    if "{label}" in recipe.layout.images:
        yield from _renumbered_classes(plan)
    if plan.dataset.kind is Kind.BOXES and settings.size:
        yield "Boxes follow their images, and end at the edge of a crop or a tile."
    yield from plan.dataset.notes
    if not settings.masks_only and any(one.code == "orientation" for one in plan.account.decisions):
        turned = sum(item.orientation > 1 for item in plan.items)
        yield f"EXIF orientation tags are removed. They turn {counted(turned, 'image')}, and the others stay as stored."
    if not plan.dataset.has_masks:
        return
    yield f"The classes come from {choice.origin}."
    if recipe.objects:
        left_out = [repr(label.name) for label in palette.classes if label not in recipe.object_classes]
        yield f"No objects are written for {listed(left_out)}." if left_out else "No class is named background."
    if recipe.layout.objects == "coco" and plan.dataset.categories:
        yield "Images and objects get new ids. Match them with your own by their file names."
    yield from choice.notes
    yield from choice.warnings
    if palette.ignore_index != choice.palette.ignore_index:
        yield f"Ignored pixels are {palette.ignore_index} here, as {recipe.layout.title} expects."
    if settings.tiles and settings.drop_empty:
        background = f" and {recipe.background.name!r}" if recipe.background else ", as no class is named background"
        yield f"A tile counts as empty if it holds nothing but ignored pixels{background}."
    pads_masks = settings.size and settings.fit in ("pad", "tile") and not recipe.objects
    if len(palette.classes) == 2 and pads_masks and settings.mask_fill is None:
        yield joined(
            f"Masks are padded with the ignore index, {palette.ignore_index}, which binary cross-entropy cannot "
            "ignore. For that loss, pad with 0",
            Advice(" (--mask-fill 0)"),
            ".",
        )


def _lost_classes(items: Sequence[Item], lost: Sequence[tuple[int, ...]]) -> dict[int, list[str]]:
    """Maps each class that vanishes from some masks to those masks. The class with the most comes first."""
    masks = defaultdict(list)
    for item, indices in zip(items, lost, strict=True):
        for index in indices:
            masks[index].append(item.sample.mask or "")
    return dict(sorted(masks.items(), key=lambda entry: (-len(entry[1]), entry[0])))


def _loss_findings(recipe: Recipe, lost: dict[int, list[str]]) -> tuple[Finding, ...]:
    if not lost:
        return ()
    classes = (f"{recipe.palette.by_index[index].name} from {counted(len(f), 'mask')}" for index, f in lost.items())
    cause = "Shrinking and cropping erase" if recipe.settings.fit == "crop" else "This size erases"
    files = sorted({path for paths in lost.values() for path in paths})
    fix = joined("Use tiles, or the smallest size that keeps every class", Advice(" (--size smallest)"), ".")
    return (found("class-lost", f"{cause} {listed(classes)}.", files, fix=fix),)


def _renumbered_classes(plan: Plan) -> Iterator[str]:
    """Yields a note where ImageFolder will renumber classes, because of a gap or a class that a split lacks."""
    splits: dict[str | None, dict[str, str]] = defaultdict(dict)
    for item in plan.items:
        if item.class_folder and item.sample.label:
            splits[item.sample.split][item.class_folder] = item.sample.label
    classes = plan.dataset.classes
    for split, labels in splits.items():
        indices = {labels[folder]: index for index, folder in enumerate(sorted(labels))}
        if moved := [f"{label} as {i}, not {classes[label]}" for label, i in indices.items() if i != classes[label]]:
            yield (
                f"ImageFolder will number {listed(moved, 3, '; ')}{f', in {split}' if split else ''}. "
                "To keep the indices, take the labels from manifest.csv, as dataset.py does."
            )


def _notes_on_pixels(contents: Contents, repaired: dict[str, int]) -> Iterator[str]:
    if repaired:
        changes = f"{counted(sum(repaired.values()), 'pixel')} in {counted(len(repaired), 'mask')}"
        yield f"Repair changed {changes}. manifest.csv has the number for each."
    normalization = None if contents.recipe.settings.masks_only else contents.statistics.normalization
    if normalization and normalization.no_data:
        numbers = listed(f"{number:g}" for number in normalization.no_data)
        yield f"{numbers} is taken for no-data. The images keep it, and dataset.py puts the mean in its place."


class _ExportedContext(Context):
    """Exported labels rest on no guess, and their scan lacks the evidence that guessing would need."""

    account = Account()


def _simulate(contents: Contents) -> tuple[bool, str]:
    """Tells whether a plain DataLoader without transforms batches the export in any order, and says why."""
    from inspector.batches.predicting.predictor import predict
    from inspector.batches.setup import Setup
    from inspector.batches.simulation import Simulation

    setup = Setup(_ExportedContext(contents.scan, PaletteChoice(contents.recipe.exported_palette, "the export's")))
    simulation = Simulation(setup, predict(setup))
    if simulation.ok and len(simulation.shapes) == 1:
        shape = [setup.loader.batch_size, *simulation.shapes[0].image]
        boxes = " dataset.py pads their boxes." if contents.plan.dataset.kind is Kind.BOXES else ""
        return True, f"It batches: images stack to {shape}, in any order.{boxes}"
    if len({shape.image[1:] for shape in simulation.shapes}) > 1:
        size = Advice(" with --size", option="size")
        cause = joined("its samples differ in size. Give them one", size, ", or resize or pad them as they load.")
    elif len(simulation.shapes) > 1:
        channels = Advice(" with --channels", option="channels")
        cause = joined("its images differ in channels. Give them one kind", channels, ".")
    else:
        cause = joined(*(one.message for one in simulation.findings if one.severity == "error"), separator=" ")
    return False, joined("It does not batch as it is: ", cause)

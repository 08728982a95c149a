"""Plans, writes, verifies and publishes an export."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from inspector.dataset import Dataset
from inspector.dataset.corrections import Corrections
from inspector.errors import DataError, reason
from inspector.exporting.conversion import Written, write_sample
from inspector.exporting.plan import Plan, check_destination, plan_export
from inspector.exporting.records import MAPPING, write_records
from inspector.exporting.settings import ExportSettings
from inspector.findings import Finding
from inspector.findings.masks import mixed_foregrounds
from inspector.palette import PaletteChoice
from inspector.scanning import Coverage, Scan
from inspector.storage import PathLike, absolute, staged_folder
from inspector.wording import counted, listed
from inspector.work import Work


@dataclass(frozen=True)
class Export:
    out: Path
    samples: int
    skipped: dict[str, str]
    """Each file that was left out, and why."""
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    repaired: dict[str, int]
    """For each source mask that was repaired, the number of changed pixels."""

    def to_json(self) -> dict[str, Any]:
        return {
            "out": str(self.out),
            "samples": self.samples,
            "skipped": list(self.skipped),
            "skip_reasons": self.skipped,
            "findings": [finding.to_json() for finding in self.findings],
            "repaired": self.repaired,
            "notes": list(self.notes),
        }


def export_dataset(
    scan: Scan, choice: PaletteChoice, settings: ExportSettings, corrections: Corrections, out: PathLike, work: Work
) -> Export:
    target = Path(absolute(out))
    try:
        check_destination(target, scan.dataset)
        plan = plan_export(scan, choice.palette, settings, corrections)
        with staged_folder(target) as stage:
            results = list(work.map("Exporting", partial(write_sample, recipe=plan.recipe, out=stage), plan.items))
            written = [result for result in results if not result.fault]
            if not written:
                raise DataError(f"No sample could be read. {results[0].fault}")
            write_records(stage, written, choice.palette)
    except OSError as error:
        raise DataError(f"Cannot write {target}: {reason(error)}. Free some space or choose another folder.") from error
    skipped = plan.skipped | {result.fault.path: result.fault.cause for result in results if result.fault}
    repaired = {
        result.item.sample.mask: result.repaired for result in written if result.item.sample.mask and result.repaired
    }
    notes = (*_notes(plan, choice, target), *_renumbered_classes(written, scan.dataset))
    doubts = () if choice.given else mixed_foregrounds(Coverage(scan.without(corrections), choice.palette))
    if repaired:
        changes = f"{counted(sum(repaired.values()), 'pixel')} in {counted(len(repaired), 'mask')}"
        notes = (f"Repair changed {changes}. manifest.csv has the number for each.", *notes)
    return Export(target, len(written), skipped, (*plan.findings, *doubts), notes, repaired)


def _renumbered_classes(written: list[Written], dataset: Dataset) -> Iterator[str]:
    """Class folders cannot keep a gap in the indices, nor the place of a class that a split lacks."""
    splits: dict[str | None, dict[str, str]] = defaultdict(dict)
    for item in (result.item for result in written):
        if item.class_folder and item.sample.label:
            splits[item.sample.split][item.class_folder] = item.sample.label
    for split, labels in splits.items():
        indices = {labels[folder]: index for index, folder in enumerate(sorted(labels))}
        if moved := [
            f"{label} as {index}, not {dataset.classes[label]}"
            for label, index in indices.items()
            if index != dataset.classes[label]
        ]:
            yield (
                f"ImageFolder will number {listed(moved, 3, '; ')}{f', in {split}' if split else ''}. "
                "To keep the indices, take the labels from manifest.csv."
            )


def _notes(plan: Plan, choice: PaletteChoice, out: Path) -> tuple[str, ...]:
    if not plan.items[0].sample.mask:
        return ()
    notes = [f"Palette: {choice.origin}.", *choice.warnings]
    if choice.renumbered:
        option = f"--palette {shlex.quote(str(out / MAPPING))}"
        notes.append(f"These indices depend on the values present. To number other folders alike, use {option}")
    settings, palette = plan.recipe.settings, choice.palette
    if len(palette.classes) == 2 and settings.size and settings.fit == "pad" and settings.mask_fill is None:
        notes.append(
            f"Masks are padded with the ignore index, {palette.ignore_index}, which binary cross-entropy cannot "
            "ignore. For that loss, pad with 0 (--mask-fill 0)."
        )
    return tuple(notes)

"""Decides what an export writes, or refuses it, before any file is touched."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inspector import values
from inspector.dataset import Dataset, Sample
from inspector.dataset.corrections import Corrections
from inspector.dataset.image import orientation_for, turned_size
from inspector.dataset.mask import Mask
from inspector.dataset.reading import Reading
from inspector.errors import DataError, InspectorError
from inspector.exporting.naming import class_folders, output_names
from inspector.exporting.settings import ExportSettings
from inspector.findings import Finding
from inspector.findings.labels import unmapped_values
from inspector.findings.model import found
from inspector.palette import Palette
from inspector.scanning import Coverage, Scan
from inspector.storage import require_empty
from inspector.values import Codes
from inspector.wording import counted, listed, spelled_size

_LEAST_SAFE_DISTANCE = 16
_MOST_COMPARED = 1000


class Refusal(DataError):
    """The data cannot be exported as asked. Each way out names the settings that would let it."""

    def __init__(self, message: str, files: Iterable[str], ways_out: dict[str, dict[str, Any]]) -> None:
        super().__init__(message)
        self.files = tuple(files)
        self.ways_out = ways_out


@dataclass(frozen=True, eq=False)
class Recipe:
    """How every sample is converted."""

    palette: Palette
    reading: Reading
    settings: ExportSettings
    corrections: Corrections
    noise: Codes
    """The entries that are noise."""

    @classmethod
    def of(cls, scan: Scan, palette: Palette, settings: ExportSettings, corrections: Corrections) -> "Recipe":
        census = scan.census
        return cls(palette, census.match(palette).reading, settings, corrections, census.entries[census.noise])

    @property
    def mask_fill(self) -> int:
        return self.palette.ignore_index if self.settings.mask_fill is None else self.settings.mask_fill


@dataclass(frozen=True)
class Item:
    sample: Sample
    name: str
    orientation: int
    mask: Mask | None = None
    """If the scan kept it."""
    class_folder: str | None = None


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    items: tuple[Item, ...]
    skipped: dict[str, str]
    """Each file that is left out, and why."""
    findings: tuple[Finding, ...]


def plan_export(scan: Scan, palette: Palette, settings: ExportSettings, corrections: Corrections) -> Plan:
    if settings.masks_only and not scan.dataset.has_masks:
        raise InspectorError(f"{scan.dataset.source.path} has no masks to export. Export its images instead.")
    recipe, excluded = Recipe.of(scan, palette, settings, corrections), corrections.excluded_files(scan.dataset)
    scan = scan.without(corrections)
    broken = {position: fault for position in range(len(scan.images)) if (fault := _fault(scan, position))}
    ambiguous = (path for group in scan.dataset.ambiguous if excluded.isdisjoint(group) for path in group)
    faults = dict(broken.values()) | dict.fromkeys(ambiguous, "its partner is ambiguous")
    if faults and not settings.skip_broken:
        raise Refusal(
            f"{counted(len(faults), 'file')} cannot be exported. "
            f"{listed((f'{path}: {cause}' for path, cause in faults.items()), separator='; ')}. "
            "Fix the files, or skip broken samples (--skip-broken).",
            faults,
            {"Leave them out": {"skip_broken": True}},
        )
    coverage = Coverage(
        scan.subset([at for at in range(len(scan.images)) if at not in broken]) if broken else scan, palette
    )
    if not coverage.scan.dataset.samples:
        raise DataError(
            f"No sample of {scan.dataset.source.path} is left to export. Fix the broken files, or exclude fewer."
        )
    _check_fill(recipe)
    findings = (*_unmapped(coverage, settings), *_lossy(coverage, settings))
    unpaired = dict.fromkeys(scan.dataset.unpaired_images, "it has no mask")
    unpaired |= dict.fromkeys(scan.dataset.unpaired_masks, "it has no image")
    return Plan(
        recipe,
        _items(coverage.scan, corrections),
        faults | dict.fromkeys(sorted(excluded), "it is excluded") | unpaired,
        findings,
    )


def check_destination(out: Path, dataset: Dataset) -> None:
    target = out.resolve()
    for folder in sorted(dataset.folders):
        source = Path(folder).resolve()
        if target.is_relative_to(source) or source.is_relative_to(target):
            raise DataError(f"{out} overlaps the dataset's folder {folder}. Choose a folder outside the dataset.")
    require_empty(out)


def _fault(scan: Scan, position: int) -> tuple[str, str] | None:
    files = scan.dataset.samples[position].files
    for path in files:
        if path in scan.errors:
            return path, scan.errors[path]
    image, mask = scan.headers(position)
    if image and mask and (size := turned_size(image, orientation_for(image, mask, None))) != mask.size:
        return files[1], f"it is {spelled_size(mask.size)}, and its image is {spelled_size(size)}"
    return None


def _check_fill(recipe: Recipe) -> None:
    palette, fill = recipe.palette, recipe.mask_fill
    if not 0 <= fill <= np.iinfo(palette.dtype).max or fill not in (*palette.by_index, palette.ignore_index):
        raise InspectorError(
            f"The mask fill {fill} would be a label that the palette does not have. "
            f"Use a class index or the ignore index, {palette.ignore_index}."
        )


def _unmapped(coverage: Coverage, settings: ExportSettings) -> tuple[Finding, ...]:
    for finding in unmapped_values(coverage, with_noise=settings.unmapped != "repair"):
        if settings.unmapped == "ignore":
            fix = "They are written as ignored. Give them a class to keep them."
            return (Finding(finding.code, "warning", finding.message, fix, finding.files),)
        ways_out = {"Write them as ignored": {"unmapped": "ignore"}}
        advice = "Give each value a class, or write them as ignored (--unmapped ignore)."
        if coverage.noise_values and settings.unmapped == "error":
            ways_out = {"Repair the masks": {"unmapped": "repair"}} | ways_out
            advice = "Repair the noise (--unmapped repair), or write it as ignored (--unmapped ignore)."
        raise Refusal(f"{finding.message} See {listed(finding.files, 3)}. {advice}", finding.files, ways_out)
    return ()


def _lossy(coverage: Coverage, settings: ExportSettings) -> tuple[Finding, ...]:
    """Where classes have nearly equal values, compression turns one into another and leaves no noise to show for it."""
    scan = coverage.scan
    lossy = [at for at, mask in enumerate(scan.masks) if mask and mask.header and mask.header.lossy]
    if not lossy or settings.unmapped == "repair":
        return ()
    files = scan.mask_files(lossy)
    message = f"JPEG or lossy WebP is the format of {counted(len(files), 'mask')}"
    if settings.unmapped == "error" and _has_close_classes(coverage):
        raise Refusal(
            f"{message}, whose classes have values so close that compression mixes them up. See {listed(files, 3)}. "
            "Repair them (--unmapped repair), or write them as they are (--unmapped ignore).",
            files,
            {"Repair the masks": {"unmapped": "repair"}, "Write them as they are": {"unmapped": "ignore"}},
        )
    message += ". They are written without repair, so labels along their borders may be wrong."
    return (found("lossy-mask", message, files, severity="warning"),)


def _has_close_classes(coverage: Coverage) -> bool:
    indices = coverage.match.indices
    if len(indices) > _MOST_COMPARED:
        return True
    looks = values.colors_of(coverage.scan.census.entries)[:, :3]
    apart = np.abs(looks[:, None] - looks).max(axis=2)
    return bool(((apart < _LEAST_SAFE_DISTANCE) & (indices[:, None] != indices)).any())


def _items(scan: Scan, corrections: Corrections) -> tuple[Item, ...]:
    items, folders = [], class_folders(scan.dataset)
    for position, name in enumerate(output_names(scan.dataset.samples)):
        image, mask = scan.headers(position)
        assert image
        sample, facts = scan.dataset.samples[position], scan.masks[position]
        orientation = orientation_for(image, mask, corrections.orientation)
        items.append(Item(sample, name, orientation, facts.mask if facts else None, folders.get(sample.label or "")))
    return tuple(items)

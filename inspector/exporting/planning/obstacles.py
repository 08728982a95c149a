"""This module finds the reasons to refuse an export, which become warnings where the user chose to go on."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import prod

import numpy as np

from inspector.basics import values
from inspector.basics.advice import Advice, joined
from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted, listed, listed_causes, spelled_size
from inspector.dataset import Dataset
from inspector.dataset.image import orientation_for, turned_size
from inspector.exporting.converting.geometry import Geometry, Size
from inspector.exporting.layouts import LAYOUTS, layouts_for
from inspector.exporting.refusal import PLAIN_FOLDERS, Refusal
from inspector.exporting.settings import ExportSettings
from inspector.findings import Finding, Remedy
from inspector.findings.checks.contradictions import contradictions
from inspector.findings.checks.corrections import broken_corrections, corrections_without_samples
from inspector.findings.checks.guesses import unsure_decisions, unused_pictures
from inspector.findings.checks.instances import instance_masks
from inspector.findings.checks.labels import label_map_faults, unmapped_values
from inspector.findings.checks.masks import seam_classes
from inspector.findings.checks.objects import flawed_labels
from inspector.findings.checks.targets import skipped_rows
from inspector.findings.model import REPAIR, found
from inspector.labeling.account import MOST_DOUBTFUL_NOISE
from inspector.labeling.context import Context
from inspector.labeling.coverage import Coverage
from inspector.palette import Palette
from inspector.scanning import Scan

_LEAST_SAFE_DISTANCE = 16
_MOST_COMPARED = 1000
_REPAIR, _IGNORE = Advice(" (--unmapped repair)"), Advice(" (--unmapped ignore)")
MOST_PIXELS = 100_000_000
MOST_TILES_PER_IMAGE = 100_000
MOST_TILES = 10_000_000


def check_settings(settings: ExportSettings, dataset: Dataset) -> None:
    """Refuses settings that conflict with each other or with this kind of dataset."""
    layout, path = LAYOUTS[settings.layout], dataset.source.path
    suitable = [other.name for other in layouts_for(dataset)]
    if settings.masks_only and not dataset.has_masks:
        raise InspectorError(f"{path} has no masks to export. Export its images instead.")
    if settings.masks_only and layout.name != "folders":
        raise InspectorError(f"{layout.title} needs the images too. Export them as well, or use the layout folders.")
    if layout.name not in suitable:
        raise InspectorError(f"{layout.title} is not for the targets of {path}. Choose from: {', '.join(suitable)}.")
    if layout.in_arrays and not settings.size:
        advice = Advice(" with --size", option="size")
        raise InspectorError(joined("Arrays need one size for all samples. Give it", advice, "."))
    if settings.tiles and settings.overlap >= min(settings.size or ()):
        raise InspectorError(
            f"The overlap of {settings.overlap} must be less than a tile's sides. Lower it, or use larger tiles."
        )


def for_layout(palette: Palette, settings: ExportSettings) -> tuple[Palette, ExportSettings]:
    """Switches to the layout's ignore index. Class indices never change."""
    layout, fill = LAYOUTS[settings.layout], settings.mask_fill
    if layout.ignore == "255" and palette.class_count > 255:
        highest = palette.classes[-1]
        message = joined(
            f"{layout.title} keeps 255 for ignored pixels and holds nothing above, but {highest.name!r} has index "
            f"{highest.index}. Renumber the classes",
            Advice(", or use --layout folders, which writes 16 bits"),
            ".",
        )
        raise Refusal(message, remedies=[PLAIN_FOLDERS])
    if fill not in (None, *palette.by_index, palette.ignore_index):
        raise InspectorError(
            f"The mask fill {fill} would be a label that the palette does not have. "
            f"Use a class index or the ignore index, {palette.ignore_index}."
        )
    ignore_index = layout.ignore_index(palette)
    return (
        palette if ignore_index == palette.ignore_index else replace(palette, ignore_index=ignore_index),
        replace(settings, mask_fill=None) if fill == palette.ignore_index else settings,
    )


def fault_of(scan: Scan, position: int) -> tuple[str, str] | None:
    """Returns the file that breaks a sample, and how."""
    files = scan.dataset.samples[position].ids
    for path in files:
        if path in scan.errors:
            return path, scan.errors[path]
    if position in scan.box_faults:
        return files[1], f"the box on {scan.box_faults[position][0]}"
    if position in scan.odd_scales:
        return files[1], f"it {scan.odd_scales[position]}"
    image, mask = scan.headers(position)
    if image and mask and (size := turned_size(image, orientation_for(image, mask, None))) != mask.size:
        return files[1], f"it is {spelled_size(mask.size)}, and its image is {spelled_size(size)}"
    return None


def refuse_faults(faults: dict[str, str]) -> None:
    if faults:
        files = counted(len(faults), "file")
        causes = listed_causes(faults, 5, name=str)
        advice = joined("Fix the files, or skip broken samples", Advice(" (--skip-broken)"), ".")
        leave_out = Remedy("Leave them out", {"export.skip_broken": True}, effect=f"Leaves out {files}.")
        raise Refusal(joined(f"{files} cannot be exported. ", causes, ". ", advice), faults, [leave_out])


def refuse_broken_corrections(context: Context) -> None:
    for finding in broken_corrections(context):
        advice = joined(finding.fix, Advice(" To export the others, add --skip-broken."))
        raise Refusal(joined(finding.message, " ", advice), finding.files, finding.remedies)


def refuse_contradictions(context: Context) -> None:
    for finding in contradictions(context):
        raise Refusal(joined(finding.message, f" See {listed(finding.files, 3)}. ", finding.fix), finding.files)


def refuse_warnings(findings: Iterable[Finding]) -> None:
    """Refuses a strict export that has any warning."""
    if warnings := [finding for finding in findings if finding.severity != "note"]:
        cause = joined(f"Nothing is exported with {counted(len(warnings), 'warning')}", Advice(" (--strict)"), ".")
        texts = (joined(f" {finding.code}: ", finding.message, " ", finding.fix) for finding in warnings)
        raise Refusal(joined(cause, *texts), remedies=[Remedy("Allow warnings", {"strict": False}, safe=False)])


def repeated_findings(context: Context) -> Iterator[Finding]:
    """Repeats the findings of `check` that the exported files would no longer show."""
    for check in (unsure_decisions, unused_pictures, label_map_faults, seam_classes, instance_masks, flawed_labels):
        yield from (
            one for one in check(context) if one.severity != "note" and not one.is_dismissed(context.corrections)
        )
    yield from skipped_rows(context)
    yield from corrections_without_samples(context)


def label_warnings(coverage: Coverage, settings: ExportSettings) -> tuple[Finding, ...]:
    return (*_unmapped(coverage, settings), *_lossy(coverage, settings))


def _unmapped(coverage: Coverage, settings: ExportSettings) -> tuple[Finding, ...]:
    for finding in unmapped_values(coverage, with_noise=settings.unmapped != "repair"):
        if settings.unmapped == "ignore":
            fix = "They are written as ignored. Give them a class to keep them."
            return (Finding(finding.code, "warning", finding.message, fix, finding.files),)
        remedies = [Remedy("Write them as ignored", {"export.unmapped": "ignore"}, safe=False)]
        advice = ["Give each value a class, or write them as ignored", _IGNORE, "."]
        if coverage.noise_values and settings.unmapped == "error":
            remedies.insert(0, REPAIR)
            advice = ["Repair the noise", _REPAIR, ", or write it as ignored", _IGNORE, "."]
            if coverage.noise_values <= MOST_DOUBTFUL_NOISE:
                remedies.append(Remedy("Keep them as classes", {"source.odd_values": "class"}, safe=False))
                advice += [" If it is a thin class, keep it", Advice(" (--odd-values class)"), "."]
        raise Refusal(joined(finding.message, f" See {listed(finding.files, 3)}. ", *advice), finding.files, remedies)
    return ()


def _lossy(coverage: Coverage, settings: ExportSettings) -> tuple[Finding, ...]:
    """Warns of lossy masks, or refuses them if their classes have nearly equal values.

    Compression then turns one class into another, and leaves no noise that would show it.
    """
    scan = coverage.scan
    lossy = [at for at, mask in enumerate(scan.masks) if mask and mask.header and mask.header.lossy]
    if not lossy or settings.unmapped == "repair":
        return ()
    files = scan.mask_files(lossy)
    message = f"JPEG or lossy WebP is the format of {counted(len(files), 'mask')}"
    if settings.unmapped == "error" and _has_close_classes(coverage):
        message += f", whose classes have values so close that compression mixes them up. See {listed(files, 3)}. "
        remedies = [REPAIR, Remedy("Write them as they are", {"export.unmapped": "ignore"}, safe=False)]
        advice = joined("Repair them", _REPAIR, ", or write them as they are", _IGNORE, ".")
        raise Refusal(joined(message, advice), files, remedies)
    message += ". They are written without repair, so labels along their borders may be wrong."
    return (found("lossy-mask", message, files, severity="warning"),)


def _has_close_classes(coverage: Coverage) -> bool:
    indices = coverage.match.indices
    if len(indices) > _MOST_COMPARED:
        return True
    looks = values.colors_of(coverage.scan.census.entries)[:, :3]
    apart = np.abs(looks[:, None] - looks).max(axis=2)
    return bool(((apart < _LEAST_SAFE_DISTANCE) & (indices[:, None] != indices)).any())


def check_limits(sizes: Counter[Size], settings: ExportSettings) -> None:
    """Refuses sizes and tile counts that would exhaust memory or never finish.

    `sizes` are those of the images. One that is already above the limit may keep about its own size.
    """
    if settings.size is None:
        return
    largest = settings.size
    if settings.fit == "crop":
        largest = max((Geometry.of(original, settings.size, "crop").scaled for original in sizes), key=prod)
    if prod(largest) > max(MOST_PIXELS, 2 * max(map(prod, sizes))):
        raise InspectorError(
            f"This size would enlarge an image to {spelled_size(largest)}, and the limit is "
            f"{MOST_PIXELS // 10**6} megapixels. Choose a smaller size."
        )
    if not settings.tiles:
        return
    tiles = {original: tile_count(original, settings.size, settings.overlap) for original in sizes}
    for count, limit, holder in (
        (max(tiles.values()), MOST_TILES_PER_IMAGE, "one image"),
        (sum(tiles[original] * images for original, images in sizes.items()), MOST_TILES, "the dataset"),
    ):
        if count > limit:
            raise InspectorError(
                f"This would cut {holder} into {count:,} tiles, and the limit is {limit:,}. "
                "Use larger tiles, or less overlap."
            )


def tile_count(original: Size, tile: Size, overlap: int) -> int:
    return prod(-(-max(1, side - overlap) // (length - overlap)) for side, length in zip(original, tile, strict=True))

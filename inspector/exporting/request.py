"""An export from start to end, as the API and the command line ask for it."""

from dataclasses import replace
from pathlib import Path

from inspector.dataset import Dataset
from inspector.dataset.corrections import Corrections
from inspector.errors import InspectorError
from inspector.exporting.exporter import export_plan
from inspector.exporting.forecast import forecast
from inspector.exporting.obstacles import check_settings
from inspector.exporting.plan import plan_export
from inspector.exporting.result import Export
from inspector.exporting.settings import ExportSettings
from inspector.exporting.sizing import SUGGESTIONS, suggested_size
from inspector.exporting.stage import check_destination
from inspector.palette import Palette
from inspector.scanning import scan_dataset
from inspector.storage import PathLike, absolute, stamp_of
from inspector.wording import parse_size
from inspector.work import Work


def run_export(
    dataset: Dataset,
    given: Palette | None,
    settings: ExportSettings,
    corrections: Corrections,
    size: tuple[int, int] | str | None,
    out: PathLike,
    overwrite: bool,
    dry_run: bool,
    work: Work,
) -> Export:
    target, suggestion = Path(absolute(out)), size if isinstance(size, str) and size in SUGGESTIONS else None
    if not suggestion:
        settings = replace(
            settings, size=parse_size(size) if isinstance(size, str) else settings.size if size is None else size
        )
        check_settings(settings, dataset)
        if settings.fit == "tile" and not settings.size:
            raise InspectorError("Tiles need a size. Give it as in --size 512x512, or --size auto.")
    if settings.fit != "tile" and (settings.overlap or settings.drop_empty) and not dataset.project:
        raise InspectorError("--overlap and --drop-empty are for tiles. Add --fit tile, or leave them out.")
    check_destination(target, dataset, overwrite)
    stamps = {sample.mask: stamp_of(sample.mask) for sample in dataset.samples if sample.mask and not dry_run}
    decodes = bool(settings.make_splits) or (dry_run and settings.skip_broken)  # To know duplicates, or damage.
    scan = scan_dataset(dataset, work, keep_masks=True, decode_images=decodes)
    choice = scan.choose_palette(given)
    if suggestion:
        unsized = plan_export(scan, choice, settings.unsized(), corrections, work)
        settings = replace(settings, size=suggested_size(suggestion, unsized, work))
    plan = plan_export(scan, choice, settings, corrections, work)
    if not dry_run:
        return export_plan(plan, target, work, overwrite, stamps)
    sizes = {name: suggested_size(name, plan, work) for name in SUGGESTIONS}
    return replace(forecast(plan, target, work), suggested_sizes=sizes)

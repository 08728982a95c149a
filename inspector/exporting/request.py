"""An export from start to end, as the API and the command line ask for it."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from inspector.basics.errors import InspectorError
from inspector.basics.sizes import parse_size
from inspector.dataset import Dataset
from inspector.dataset.corrections import Corrections
from inspector.exporting.describing.records import MAPPING
from inspector.exporting.exporter import export_plan
from inspector.exporting.forecast import forecast
from inspector.exporting.output.destination import check_destination
from inspector.exporting.planning.obstacles import check_settings, refuse_warnings
from inspector.exporting.planning.plan import Plan, plan_export
from inspector.exporting.result import Export
from inspector.exporting.settings import ExportSettings
from inspector.exporting.sizing import SUGGESTIONS, suggested_size
from inspector.palette import Palette
from inspector.scanning import scan_dataset
from inspector.work import Work


@dataclass(frozen=True)
class ExportRequest:
    dataset: Dataset
    palette: Palette | None
    settings: ExportSettings
    corrections: Corrections
    suggestion: str | None = None
    """The kind of size to work out, in place of that in the settings."""
    palette_file: object = None
    """What the palette was given as."""
    strict: bool = False
    """Whether a warning refuses the export."""

    def sized(self, size: tuple[int, int] | str | None) -> "ExportRequest":
        if isinstance(size, str) and size in SUGGESTIONS:
            return replace(self, suggestion=size)
        fixed = parse_size(size) if isinstance(size, str) else size
        return self if fixed is None else replace(self, settings=replace(self.settings, size=fixed))

    def export(self, out: Path, overwrite: bool, work: Work) -> Export:
        self._check(out, overwrite)
        return export_plan(self._plan(work), out, work, overwrite, self.strict)

    def dry_run(self, out: Path, overwrite: bool, work: Work) -> Export:
        self._check(out, overwrite)
        plan = self._plan(work, finds_damage=self.settings.skip_broken)
        sizes = {name: suggested_size(name, plan, work) for name in SUGGESTIONS}
        export = forecast(plan, out, work)
        if self.strict:
            refuse_warnings(export.findings)
        return replace(export, suggested_sizes=sizes)

    def _check(self, out: Path, overwrite: bool) -> None:
        """All that can be refused before the scan."""
        settings = self.settings
        if not self.suggestion:
            check_settings(settings, self.dataset)
            if settings.fit == "tile" and not settings.size:
                raise InspectorError("Tiles need a size. Give it as in --size 512x512, or --size auto.")
        if settings.fit != "tile" and (settings.overlap or settings.drop_empty) and not self.dataset.project:
            raise InspectorError("--overlap and --drop-empty are for tiles. Add --fit tile, or leave them out.")
        # An export writes the palette that it applies as its mapping, so that file comes back.
        is_mapping = isinstance(self.palette_file, str | os.PathLike) and (
            Path(self.palette_file).resolve() == out.resolve() / MAPPING
        )
        check_destination(out, self.dataset, overwrite, {"the palette": None if is_mapping else self.palette_file})

    def _plan(self, work: Work, finds_damage: bool = False) -> Plan:
        settings = self.settings
        scan = scan_dataset(
            self.dataset, work, keep_masks=True, decode_images=finds_damage or bool(settings.make_splits)
        )
        choice = scan.choose_palette(self.palette)
        if self.suggestion:
            unsized = plan_export(scan, choice, settings.unsized(), self.corrections, work)
            settings = replace(settings, size=suggested_size(self.suggestion, unsized, work))
        return plan_export(scan, choice, settings, self.corrections, work)

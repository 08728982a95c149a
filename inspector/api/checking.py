"""These functions count and check a dataset."""

from __future__ import annotations

from typing import TYPE_CHECKING

from inspector.api.opening import opened, project_of
from inspector.api.options import Data, PaletteOption
from inspector.dataset.guard import check_file
from inspector.inspection import Inspection
from inspector.inspection.scan_report import ScanReport as Scan
from inspector.scanning import scan_dataset
from inspector.storage import PathLike
from inspector.work import Progress, Work

if TYPE_CHECKING:
    from inspector.findings.checking import Report


def scan(
    data: Data,
    *,
    palette: PaletteOption = None,
    orientation: str | None = None,
    strict: bool | None = None,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> Scan:
    """Counts every mask value exactly, and reads the images' headers."""
    dataset = opened(data)
    project = project_of(dataset, palette, {"corrections.orientation": orientation, "strict": strict})
    work = Work(workers, cache, progress, scheduler)
    return Scan(Inspection.of(scan_dataset(dataset, work), project, work).context, project.strict)


def check(
    data: Data,
    palette: PaletteOption = None,
    *,
    html: PathLike | None = None,
    orientation: str | None = None,
    strict: bool | None = None,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> Report:
    """Decodes everything and lists the findings. `html` names a file for a self-contained report."""
    dataset, work = opened(data), Work(workers, cache, progress, scheduler)
    project = project_of(dataset, palette, {"corrections.orientation": orientation, "strict": strict})
    if html:
        check_file(html, dataset, {"the palette": palette})
    report = Inspection.of(scan_dataset(dataset, work, decode_images=True), project, work).report()
    if html:
        from inspector.findings.html_report import write_report

        write_report(report, html, work)
    return report

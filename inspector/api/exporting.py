"""This function writes a dataset that trains."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from inspector.api.opening import opened, project_of
from inspector.api.options import Data, ExportOptions, PaletteOption
from inspector.basics.errors import InspectorError
from inspector.basics.values import as_tuple
from inspector.basics.wording import parse_size
from inspector.inspection import Inspection
from inspector.scanning import scan_dataset
from inspector.storage import PathLike, absolute
from inspector.work import Progress, Work

if TYPE_CHECKING:
    from inspector.exporting.result import Export


def export(
    data: Data,
    out: PathLike,
    *,
    palette: PaletteOption = None,
    size: tuple[int, int] | str | None = None,
    orientation: str | None = None,
    channels: str | None = None,
    depth: str | None = None,
    overwrite: bool = False,
    dry_run: bool = False,
    strict: bool | None = None,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
    scheduler: str | None = None,
    **options: Unpack[ExportOptions],
) -> Export:
    """Writes index masks, alone or with their images, or with `dry_run` says what that would give and cost.

    `size` is (height, width), or "auto" or "smallest" for one that suits the data. A sample needs every `tag` and no
    `without_tag` to be exported. With `corrected_only`, it writes just the corrected masks, in the dataset's own form.
    Raises DataError to refuse.
    """
    from inspector.exporting.request import check_corrected_only, check_request
    from inspector.exporting.sizing import SUGGESTIONS, suggested_size

    dataset, work, folder = opened(data), Work(workers, cache, progress, scheduler), Path(absolute(out))
    suggestion = size if isinstance(size, str) and size in SUGGESTIONS else None
    given = _export_settings(options) | {
        "export.size": None if suggestion else parse_size(size) if isinstance(size, str) else size,
        "corrections.orientation": orientation,
        "corrections.channels": channels,
        "corrections.depth": depth,
        "strict": strict,
    }
    project = project_of(dataset, palette, given)
    if project.export.corrected_only:
        check_corrected_only(given | {"export.size": size})
    check_request(dataset, project.export, project.marks, bool(suggestion), folder, overwrite, palette)
    # New splits need the duplicates, and a dry run can only leave out the damage that it has seen.
    decodes = bool(project.export.make_splits) or (dry_run and project.export.skip_broken)
    has_all = not project.export.corrected_only
    scan = scan_dataset(dataset, work, keep_masks=has_all, decode_images=decodes and has_all)
    inspection = Inspection.of(scan, project, work)
    if suggestion:
        inspection = inspection.changed({"export.size": inspection.suggested_size(suggestion, work)})
    if not dry_run:
        return inspection.export(folder, overwrite, work)
    plan = inspection.plan(work)
    sizes = {name: suggested_size(name, plan, work) for name in SUGGESTIONS if has_all}
    return replace(inspection.forecast(plan, folder, work), suggested_sizes=sizes)


def _export_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the options as a change of the project."""
    settings = dict(options)
    for keyword, name in (("tag", "tags"), ("without_tag", "without_tags")):
        if (given := settings.pop(keyword, None)) is not None:
            settings[name] = as_tuple(given)
    if settings.get("group_pattern") is not None:
        if settings.get("groups") not in (None, "pattern"):
            raise InspectorError(f"--group-pattern contradicts --groups {settings['groups']}. Give only one of them.")
        settings["groups"] = "pattern"
    return {f"export.{name}": value for name, value in settings.items()}

"""These are the public functions. The command line calls them, and they call what the window calls.

Each imports its own part of the program, since start-up is a good share of a short command.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from inspector.basics.errors import InspectorError
from inspector.basics.values import as_tuple
from inspector.basics.wording import parse_size
from inspector.dataset import Dataset, Kind, Source, open_dataset, source_at
from inspector.dataset.guard import check_file
from inspector.inspection import Inspection
from inspector.inspection.scan_report import ScanReport as Scan
from inspector.palette import Palette, palette_from
from inspector.palette.white import with_meaning
from inspector.project.model import Project
from inspector.scanning import scan_dataset
from inspector.storage import PathLike, absolute
from inspector.work import Progress, Work

if TYPE_CHECKING:
    from inspector.batches.loader import Loader
    from inspector.batches.own_dataset import OwnDatasetRun
    from inspector.batches.pipeline import Pipeline
    from inspector.batches.simulation import Simulation
    from inspector.explaining import Explanation
    from inspector.exporting.result import Export
    from inspector.findings.checking import Report
    from inspector.inspection.finding_samples import FoundSample
    from inspector.inspection.fixing import AppliedFix

Data = Dataset | PathLike
"""This is an opened dataset, or what `open` takes."""
PaletteOption = Palette | PathLike | None
"""This is a palette, a palette file or a preset's name."""


class LoaderOptions(TypedDict, total=False):
    """These options of `simulate` describe the DataLoader and the training step."""

    batch_size: int | None
    drop_last: bool | None
    shuffle: bool | None
    seed: int | None
    split: str | None
    image_mode: str | None
    collate: str | None
    loss: str | None
    classes: int | None
    ignore_index: int | None
    model: str | None
    stride: int | None
    memory: str | int | None
    roi_size: str | tuple[int, int] | None
    target_format: str | None


class ExportOptions(TypedDict, total=False):
    """A project stores these options of `export`."""

    masks_only: bool | None
    fit: str | None
    overlap: int | None
    drop_empty: bool | None
    mask_sampling: str | None
    mask_fill: int | None
    unmapped: str | None
    ignore_doubtful: bool | None
    skip_broken: bool | None
    layout: str | None
    make_splits: str | Sequence[float] | None
    seed: int | None
    from_train: bool | None
    groups: str | None
    group_pattern: str | None
    objects: str | None
    tag: str | Sequence[str] | None
    without_tag: str | Sequence[str] | None


class Filters(TypedDict, total=False):
    """These options of `find` take one value or a list, but for the last five. A class goes by name or index."""

    has: str | int | Sequence[str | int] | None
    lacks: str | int | Sequence[str | int] | None
    split: str | Sequence[str] | None
    tag: str | Sequence[str] | None
    without_tag: str | Sequence[str] | None
    finding: str | Sequence[str] | None
    size: str | tuple[int, int] | Sequence[str | tuple[int, int]] | None
    reviewed: bool | None
    excluded: bool | None
    text: str | None
    most: str | int | None
    least: str | int | None


class SourceOptions(TypedDict, total=False):
    """These options of `open` say what the dataset is, where inference is not enough."""

    mask_set: str | None
    labels: PathLike | None
    image_pattern: str | None
    mask_pattern: str | None
    boxes: PathLike | None
    box_columns: str | None
    target_format: str | None
    yuv: str | None
    yuv_size: str | tuple[int, int] | None
    yuv_planes: str | None
    image_set: str | None
    pairing: str | None
    splits: str | None
    read_by: str | None
    value_255: str | None
    label_map: PathLike | None
    numbering: str | None
    labels_from: str | None
    label_spelling: str | None
    odd_values: str | None
    annotations: PathLike | None
    annotation_format: str | None
    overlaps: str | None
    crowd: str | None
    unlisted: str | None
    run_order: str | None
    slice_axis: int | str | None


def open(
    path: PathLike, masks: PathLike | None = None, *, progress: Progress | None = None, **options: Unpack[SourceOptions]
) -> Dataset:
    """Pairs the files of a dataset folder, an image folder, an archive, an annotation file or a project file.

    A project's palette and settings become the defaults of every call on the result.
    """
    source, file = source_at(absolute(path)), None
    if source is None:
        from inspector.project.file import load_project

        source, file = load_project(absolute(path)).source, absolute(path)
    return replace(open_dataset(source.with_options(masks=masks, **options), Work(progress=progress)), project=file)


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
    dataset = _opened(data)
    project = _project(dataset, palette, {"corrections.orientation": orientation, "strict": strict})
    facts = scan_dataset(dataset, Work(workers, cache, progress, scheduler))
    return Scan(Inspection.of(facts, project).context, project.strict)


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
    dataset, work = _opened(data), Work(workers, cache, progress, scheduler)
    project = _project(dataset, palette, {"corrections.orientation": orientation, "strict": strict})
    if html:
        check_file(html, dataset, {"the palette": palette})
    report = Inspection.of(scan_dataset(dataset, work, decode_images=True), project).report()
    if html:
        from inspector.findings.html_report import write_report

        write_report(report, html, work)
    return report


def fix(
    data: Data,
    project: PathLike,
    *,
    codes: Sequence[str] = (),
    exclude: Sequence[PathLike] = (),
    dismiss: Sequence[str] = (),
    palette: PaletteOption = None,
    orientation: str | None = None,
    strict: bool | None = None,
    dry_run: bool = False,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> list[AppliedFix]:
    """Writes a project file with fixes, which then take effect when it is exported. Returns what was done.

    It applies the first fix of each finding in `codes`, excludes samples by file or name, and dismisses findings by
    code. Given none of the three, it applies every fix that needs no judgment. Each text that it returns has the
    fix's `effect` in numbers, and with `dry_run` nothing is written.
    """
    from inspector.inspection import fixing
    from inspector.project.file import load_project, save_project

    dataset = _opened(data)
    _check_project_file(project, dataset, palette)
    before = _project_in(dataset.project)
    start = _project(dataset, palette, {"corrections.orientation": orientation, "strict": strict})
    facts = scan_dataset(dataset, Work(workers, cache, progress), decode_images=True)
    start = replace(start, palette=start.palette and facts.choose_palette(start.palette).palette)
    result, done = fixing.fix(facts, start, codes, [os.fspath(path) for path in exclude], dismiss)
    if before and absolute(project) == dataset.project:  # The window may have changed it during the scan.
        result = load_project(project).changed(before.change_to(result))
    if not dry_run:
        save_project(result, project)
    return done


def find(
    data: Data,
    *,
    palette: PaletteOption = None,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
    **filters: Unpack[Filters],
) -> list[FoundSample]:
    """Returns the samples that meet all filters, each with its files, its split and its marks."""
    from inspector.inspection import finding_samples

    if strange := filters.keys() - Filters.__annotations__.keys():  # A misspelled filter would select everything.
        raise TypeError(f"find() got an unexpected keyword argument {min(strange)!r}")
    dataset, work = _opened(data), Work(workers, cache, progress)
    facts = scan_dataset(dataset, work, decode_images=bool(filters.get("finding")))
    return finding_samples.find(Inspection.of(facts, _project(dataset, palette, {})), filters, work)


def mark(
    data: Data,
    project: PathLike,
    samples: PathLike | Iterable[PathLike],
    *,
    add_tag: str | Sequence[str] | None = None,
    remove_tag: str | Sequence[str] | None = None,
    note: str | None = None,
    review: bool | None = None,
    exclude: bool | None = None,
    move_to: str | None = None,
    palette: PaletteOption = None,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> int:
    """Writes a project in which these samples are tagged, noted, reviewed, excluded or moved. Returns their number.

    The samples are files, names, or the result of `find`. `move_to` is a split, or "own" to move them back. A
    project keeps its palette, and takes `palette` only if it has none.
    """
    from inspector.inspection.fixing import images_named
    from inspector.inspection.marking import Marking
    from inspector.project.file import save_project

    marking = Marking(as_tuple(add_tag), as_tuple(remove_tag), note, review, exclude, move_to)
    if marking == Marking():
        raise InspectorError("Nothing says how to mark the samples. Add a tag or a note, or exclude or move them.")
    dataset = _opened(data)
    _check_project_file(project, dataset, palette)
    named = [samples] if isinstance(samples, str | os.PathLike) else samples
    images = set(images_named(dataset, (os.fspath(sample) for sample in named)))
    start = _project(dataset, None, {})
    for tag in marking.remove_tags:
        start.marks.tagged(dataset, tag)  # This refuses a misspelled tag.
    if palette and start.palette is None:
        facts = scan_dataset(dataset, Work(workers, cache, progress))
        start = replace(start, palette=facts.choose_palette(_project(dataset, palette, {}).palette).palette)
    save_project(marking.applied(start, dataset, images), project)
    return len(images)


def _check_project_file(project: PathLike, dataset: Dataset, palette: PaletteOption) -> None:
    check_file(project, dataset, {"the palette": palette}, "project")
    if os.path.exists(project) and absolute(project) != dataset.project:
        raise InspectorError(f"{project} exists. To add to it, open it in place of the dataset; or choose a new name.")


def simulate(
    data: Data,
    transforms: Pipeline | PathLike | None = None,
    *,
    palette: PaletteOption = None,
    mask_transforms: Pipeline | PathLike | None = None,
    dialect: str | None = None,
    pipeline: str | int | None = None,
    mask_pipeline: str | int | None = None,
    values: Mapping[str, Any] | None = None,
    orientation: str | None = None,
    strict: bool | None = None,
    as_stored: bool | None = None,
    run: bool = False,
    device: str = "auto",
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
    **options: Unpack[LoaderOptions],
) -> Simulation:
    """Predicts one epoch of batches or, with `run`, runs it with torch in a child process.

    Of several pipelines the one for training is taken, unless `pipeline` and `mask_pipeline` choose by name or line.
    `values` gives the names that the code does not settle. Masks are taken `as_stored` unless there is a palette.
    """
    from inspector.batches.parsing import pipelines_from
    from inspector.batches.runner import Runner

    dataset, work = _opened(data, options.get("target_format")), Work(workers, cache, progress)
    read = pipelines_from(
        transforms, mask_transforms, dialect=dialect, choice=pipeline, mask_choice=mask_pipeline, values=values
    )
    given = {
        "loader.as_stored": False if palette and as_stored is None else as_stored,
        "corrections.orientation": orientation,
        "strict": strict,
    }
    project = _project(dataset, palette, given)
    project = project.changed(read.replacing(project.pipeline, project.mask_pipeline, dataset.has_masks))
    project = _with_training(project, dialect, device, options)
    inspection = Inspection.of(scan_dataset(dataset, work), project)
    if as_stored is False and not project.palette:
        inspection = replace(inspection, context=inspection.setup().through_palette().context)
    with closing(Runner()) as runner:
        return inspection.simulation(work, runner.run(inspection.setup(), device, work) if run else None)


def simulate_source(
    source: str, *, device: str = "auto", progress: Progress | None = None, **options: Unpack[LoaderOptions]
) -> OwnDatasetRun:
    """Imports and runs your own Dataset, named as in `train.py:make_dataset`, in a child process."""
    from inspector.batches.loader import Loader
    from inspector.batches.own_dataset import own_dataset_request
    from inspector.batches.runner import Runner

    with closing(Runner()) as runner:
        return runner.run_own_dataset(
            own_dataset_request(source, _loader(Loader(), device, options), device), Work(progress=progress)
        )


def _loader(loader: Loader, device: str, options: LoaderOptions) -> Loader:
    from inspector.batches.loader import parse_memory
    from inspector.batches.protocol import check_device

    check_device(device)
    memory, roi_size, form = options.get("memory"), options.get("roi_size"), options.get("target_format")
    parsed = {
        "memory": None if memory is None else parse_memory(memory),
        "roi_size": parse_size(roi_size) if isinstance(roi_size, str) else roi_size and tuple(roi_size),
        "processor": None if form in ("mask", "image") else form,
    }
    given: dict[str, Any] = {**options, **parsed, "target_format": None}
    loader = replace(loader, **{name: value for name, value in given.items() if value is not None})
    if memory and not loader.model:
        raise InspectorError("A memory estimate needs a model. Name one with --model.")
    return loader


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
    `without_tag` to be exported. Raises DataError to refuse.
    """
    from inspector.exporting.request import check_request
    from inspector.exporting.sizing import SUGGESTIONS, suggested_size

    dataset, work, folder = _opened(data), Work(workers, cache, progress, scheduler), Path(absolute(out))
    suggestion = size if isinstance(size, str) and size in SUGGESTIONS else None
    given = _export_settings(options) | {
        "export.size": None if suggestion else parse_size(size) if isinstance(size, str) else size,
        "corrections.orientation": orientation,
        "corrections.channels": channels,
        "corrections.depth": depth,
        "strict": strict,
    }
    project = _project(dataset, palette, given)
    check_request(dataset, project.export, project.marks, bool(suggestion), folder, overwrite, palette)
    # New splits need the duplicates, and a dry run can only leave out the damage that it has seen.
    decodes = bool(project.export.make_splits) or (dry_run and project.export.skip_broken)
    inspection = Inspection.of(scan_dataset(dataset, work, keep_masks=True, decode_images=decodes), project)
    if suggestion:
        inspection = inspection.changed({"export.size": inspection.suggested_size(suggestion, work)})
    if not dry_run:
        return inspection.export(folder, overwrite, work)
    plan = inspection.plan(work)
    sizes = {name: suggested_size(name, plan, work) for name in SUGGESTIONS}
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


def explain(
    text: str | BaseException,
    dataset: Data | None = None,
    *,
    palette: PaletteOption = None,
    transforms: Pipeline | PathLike | None = None,
    dialect: str | None = None,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
    **options: Unpack[LoaderOptions],
) -> Explanation:
    """Finds the root cause of an error, a traceback or an exception and, with a dataset, the files behind it.

    What the options tell of the training sharpens the match. Without them, a resize is inferred from the message.
    """
    from traceback import format_exception

    from inspector import explaining
    from inspector.batches.parsing import pipeline_from

    recognition = explaining.recognize(text if isinstance(text, str) else "".join(format_exception(text)))
    if dataset is None:
        return explaining.explain(recognition)
    dataset = _opened(dataset)
    given = {"pipeline": None if transforms is None else pipeline_from(transforms, dialect)}
    project = _with_training(_project(dataset, palette, given), dialect, "auto", options)
    facts = scan_dataset(dataset, Work(workers, cache, progress), decode_images=recognition.needs_pixels)
    return explaining.explain(recognition, Inspection.of(facts, project).setup())


def _project(dataset: Dataset, palette: PaletteOption, options: Mapping[str, Any]) -> Project:
    """Returns the dataset's project, or a new one, with the options that are not None."""
    stored = _project_in(dataset.project) or Project(Source(""))
    chosen = stored.palette if palette is None else palette_from(palette)
    answer = dataset.source.value_255
    # A new answer about 255 outranks a palette that was made before it.
    if chosen and answer and answer != stored.source.value_255 and not (chosen.open_to or chosen.preset_name):
        chosen = with_meaning(chosen, answer)
    given = {name: value for name, value in options.items() if value is not None}
    return stored.changed({"source": dataset.source, "palette": chosen, **given})


def _with_training(project: Project, dialect: str | None, device: str, options: LoaderOptions) -> Project:
    from inspector.batches.parsing import pipeline_from

    pipeline = pipeline_from(project.pipeline, dialect)
    return replace(project, pipeline=pipeline, loader=_loader(project.loader, device, options))


def _project_in(file: str | None) -> Project | None:
    if file is None:
        return None
    from inspector.project.file import load_project

    return load_project(file)


def _opened(data: Data, target_format: str | None = None) -> Dataset:
    if not isinstance(data, Dataset):
        return open(data, target_format=target_format)
    if target_format == "image" and data.kind is not Kind.PICTURES:
        return replace(open_dataset(data.source.with_options(target_format="image")), project=data.project)
    return data

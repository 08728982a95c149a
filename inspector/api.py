"""The public functions. The command line calls these, and they call what the window calls.

Each imports its own part of the program, since start-up is a good share of a short command.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from inspector.basics.errors import InspectorError
from inspector.basics.sizes import parse_size
from inspector.dataset import Dataset, Kind, Source, open_dataset
from inspector.dataset.corrections import Corrections
from inspector.dataset.guard import check_file
from inspector.palette import Palette, palette_from
from inspector.palette.white import with_meaning
from inspector.scanning import Scan, scan_dataset
from inspector.storage import PathLike, absolute
from inspector.work import Progress, Work

if TYPE_CHECKING:
    from inspector.batches import Loader, Pipeline, Simulation
    from inspector.batches.own_dataset import OwnDatasetRun
    from inspector.explaining import Explanation
    from inspector.exporting import Export
    from inspector.findings.checking import Report
    from inspector.inspection.fixing import AppliedFix
    from inspector.project import Project

Data = Dataset | PathLike
"""An opened dataset, or what `open` takes."""
PaletteOption = Palette | PathLike | None
"""A palette, a palette file or a preset's name."""
Settings = TypeVar("Settings", bound=Any)


class LoaderOptions(TypedDict, total=False):
    """The options of `simulate` that describe the DataLoader and the training step."""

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
    """The options of `export` that a project stores."""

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
    groups: str | None


class SourceOptions(TypedDict, total=False):
    """The options of `open` that say what the dataset is, where inference is not enough."""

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


def open(
    path: PathLike, masks: PathLike | None = None, *, progress: Progress | None = None, **options: Unpack[SourceOptions]
) -> Dataset:
    """Pairs the files of a dataset folder, an image folder or a project file.

    A project's palette and settings become the defaults of every call on the result.
    """
    file = absolute(path) if os.path.isfile(absolute(path)) else None
    project = _project_in(file)
    source = (project.source if project else Source(absolute(path))).with_options(masks=masks, **options)
    return replace(open_dataset(source, Work(progress=progress)), project=file)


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
    given, corrections = given_palette(dataset, palette), _corrections(dataset, orientation=orientation)
    facts = scan_dataset(dataset, Work(workers, cache, progress, scheduler))
    return replace(facts, palette=given, corrections=corrections, strict=_is_strict(dataset, strict))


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
    from inspector.findings.checking import Report
    from inspector.labeling.context import Context

    dataset, work = _opened(data), Work(workers, cache, progress, scheduler)
    project, given = _project_in(dataset.project), given_palette(dataset, palette)
    if html:
        check_file(html, dataset, {"the palette": palette})
    facts = scan_dataset(dataset, work, decode_images=True)
    repairs = project is not None and project.export.unmapped == "repair"
    context = Context(facts, facts.choose_palette(given), _corrections(dataset, orientation=orientation), repairs)
    report = Report(context, _is_strict(dataset, strict))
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
    from inspector.project import Project, save_project

    dataset = _opened(data)
    check_file(project, dataset, {"the palette": palette}, "project")
    if os.path.exists(project) and absolute(project) != dataset.project:
        raise InspectorError(f"{project} exists. To add to it, open it in place of the dataset; or choose a new name.")
    given = given_palette(dataset, palette)
    facts = scan_dataset(dataset, Work(workers, cache, progress), decode_images=True)
    start = _project_in(dataset.project) or Project(dataset.source)
    start = replace(start, source=dataset.source, palette=given and facts.choose_palette(given).palette)
    start = replace(
        start, corrections=_corrections(dataset, orientation=orientation), strict=_is_strict(dataset, strict)
    )
    result, done = fixing.fix(facts, start, codes, [os.fspath(path) for path in exclude], dismiss)
    if not dry_run:
        save_project(result, project)
    return done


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
    run: bool = False,
    device: str = "auto",
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
    **options: Unpack[LoaderOptions],
) -> Simulation:
    """Predicts one epoch of batches or, with `run`, runs it with torch in a child process.

    Where the code holds several pipelines, `pipeline` and `mask_pipeline` choose by name or line. `values` gives the
    names that the code does not settle.
    """
    from inspector.batches import Setup, Simulation, pipeline_from, predict
    from inspector.batches.predicting.mask_effects import mask_effects
    from inspector.batches.runner import Runner
    from inspector.findings.checks.guesses import doubts_about
    from inspector.labeling.context import Context
    from inspector.project import Project

    dataset, work = _opened(data, options.get("target_format")), Work(workers, cache, progress)
    project, given = _project_in(dataset.project) or Project(dataset.source), given_palette(dataset, palette)
    steps = pipeline_from(project.pipeline if transforms is None else transforms, dialect, pipeline, values)
    mask_code = transforms if mask_transforms is None and mask_pipeline else mask_transforms
    mask_steps = (
        project.mask_pipeline if mask_code is None else pipeline_from(mask_code, dialect, mask_pipeline, values)
    )
    loader = _loader(_changed(project.loader, as_stored=False if palette else None), device, options)
    facts = scan_dataset(dataset, work)
    context = Context(facts, facts.choose_palette(given), _corrections(dataset, orientation=orientation), repairs=False)
    setup = Setup(context.scan, context.choice, steps, loader, mask_steps)
    with closing(Runner()) as runner:
        outcome = runner.run(setup, device, work) if run else predict(setup)
    effects, is_strict = mask_effects(setup, work), _is_strict(dataset, strict)
    return Simulation(setup, outcome, effects, context.account, doubts_about(context), is_strict)


def simulate_source(
    source: str, *, device: str = "auto", progress: Progress | None = None, **options: Unpack[LoaderOptions]
) -> OwnDatasetRun:
    """Imports and runs your own Dataset, named as in `train.py:make_dataset`, in a child process."""
    from inspector.batches import Loader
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
        "target_format": None if form in ("mask", "image") else form,
    }
    loader = _changed(loader, **{**options, **parsed})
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

    `size` is (height, width), or "auto" or "smallest" for one that suits the data. Raises DataError to refuse.
    """
    from inspector.exporting import ExportSettings
    from inspector.exporting.request import ExportRequest

    dataset, work = _opened(data), Work(workers, cache, progress, scheduler)
    project, given = _project_in(dataset.project), given_palette(dataset, palette)
    settings = _changed(project.export if project else ExportSettings(), **options)
    corrections = _corrections(dataset, orientation=orientation, channels=channels, depth=depth)
    request = ExportRequest(
        dataset, given, settings, corrections, palette_file=palette, strict=_is_strict(dataset, strict)
    )
    request = request.sized(size)
    return (request.dry_run if dry_run else request.export)(Path(absolute(out)), overwrite, work)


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
    from inspector.batches import Setup, pipeline_from
    from inspector.project import Project

    recognition = explaining.recognize(text if isinstance(text, str) else "".join(format_exception(text)))
    if dataset is None:
        return explaining.explain(recognition)
    dataset = _opened(dataset)
    project, given = _project_in(dataset.project) or Project(dataset.source), given_palette(dataset, palette)
    steps = pipeline_from(project.pipeline if transforms is None else transforms, dialect)
    loader = _loader(project.loader, "auto", options)
    facts = scan_dataset(dataset, Work(workers, cache, progress), decode_images=recognition.needs_pixels)
    return explaining.explain(
        recognition, Setup(facts, facts.choose_palette(given), steps, loader, project.mask_pipeline)
    )


def given_palette(dataset: Dataset, option: PaletteOption) -> Palette | None:
    """Returns the palette that the option names, or else the project's. A new answer about 255 outranks both."""
    project, answer = _project_in(dataset.project), dataset.source.value_255
    stored = project.palette if project else None
    palette = stored if option is None else palette_from(option)
    is_new = project is None or answer != project.source.value_255
    if palette and answer and is_new and not (palette.open_to or palette.preset_name):
        return with_meaning(palette, answer)
    return palette


def _corrections(dataset: Dataset, **options: str | None) -> Corrections:
    project = _project_in(dataset.project)
    return _changed(project.corrections if project else Corrections(), **options)


def _is_strict(dataset: Dataset, option: bool | None) -> bool:
    project = _project_in(dataset.project) if option is None else None
    return project.strict if project else bool(option)


def _project_in(file: str | None) -> Project | None:
    if file is None:
        return None
    from inspector.project import load_project

    return load_project(file)


def _opened(data: Data, target_format: str | None = None) -> Dataset:
    if not isinstance(data, Dataset):
        return open(data, target_format=target_format)
    if target_format == "image" and data.kind is not Kind.PICTURES:
        return replace(open_dataset(data.source.with_options(target_format="image")), project=data.project)
    return data


def _changed(settings: Settings, **options: Any) -> Settings:
    """An option left at None keeps the project's setting, or the default."""
    return replace(settings, **{name: value for name, value in options.items() if value is not None})

"""These functions simulate training, and explain its errors."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from inspector.api.opening import opened, project_of
from inspector.api.options import Data, LoaderOptions, PaletteOption
from inspector.basics.errors import InspectorError
from inspector.basics.wording import parse_size
from inspector.inspection import Inspection
from inspector.project.model import Project
from inspector.scanning import scan_dataset
from inspector.storage import PathLike
from inspector.work import Progress, Work

if TYPE_CHECKING:
    from inspector.batches.loader import Loader
    from inspector.batches.own_dataset import OwnDatasetRun
    from inspector.batches.pipeline import Pipeline
    from inspector.batches.simulation import Simulation
    from inspector.explaining import Explanation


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

    dataset, work = opened(data, options.get("target_format")), Work(workers, cache, progress)
    read = pipelines_from(
        transforms, mask_transforms, dialect=dialect, choice=pipeline, mask_choice=mask_pipeline, values=values
    )
    given = {
        "loader.as_stored": False if palette and as_stored is None else as_stored,
        "corrections.orientation": orientation,
        "strict": strict,
    }
    project = project_of(dataset, palette, given)
    project = project.changed(read.replacing(project.pipeline, project.mask_pipeline, dataset.has_masks))
    project = _with_training(project, dialect, device, options)
    inspection = Inspection.of(scan_dataset(dataset, work), project, work)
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
    dataset = opened(dataset)
    given = {"pipeline": None if transforms is None else pipeline_from(transforms, dialect)}
    project = _with_training(project_of(dataset, palette, given), dialect, "auto", options)
    facts = scan_dataset(dataset, Work(workers, cache, progress), decode_images=recognition.needs_pixels)
    return explaining.explain(recognition, Inspection.of(facts, project).setup())


def _with_training(project: Project, dialect: str | None, device: str, options: LoaderOptions) -> Project:
    from inspector.batches.parsing import pipeline_from

    pipeline = pipeline_from(project.pipeline, dialect)
    return replace(project, pipeline=pipeline, loader=_loader(project.loader, device, options))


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

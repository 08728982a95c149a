"""The public functions. The command line calls these, and they call what the window calls."""

import os
from contextlib import closing
from dataclasses import replace
from typing import Any, TypeVar

from inspector.batches import Pipeline, Setup, Simulation, pipeline_from, predict
from inspector.batches.protocol import check_device
from inspector.dataset import Dataset, Source, open_dataset
from inspector.exporting import Export, export_dataset
from inspector.palette import Palette, PaletteChoice, choose_palette, palette_from
from inspector.project import Project, load_project
from inspector.scanning import Scan, scan_dataset
from inspector.storage import PathLike, absolute
from inspector.work import Progress, Work

Data = Dataset | PathLike
"""An opened dataset, or what `open` takes."""
PaletteOption = Palette | PathLike | None
"""A palette, a palette file or a preset's name."""
Settings = TypeVar("Settings", bound=Any)


def open(path: PathLike, masks: PathLike | None = None) -> Dataset:
    """Pairs the files of a dataset folder, an image folder or a project file.

    A project's palette and settings become the defaults of every call on the result.
    """
    path = absolute(path)
    project = path if os.path.isfile(path) else None
    source = load_project(project).source if project else Source(path)
    return replace(open_dataset(_changed(source, masks=masks and absolute(masks))), project=project)


def scan(data: Data, *, workers: int | None = None, cache: bool = True, progress: Progress | None = None) -> Scan:
    """Counts every mask value exactly, and reads the images' headers."""
    return scan_dataset(_opened(data), Work(workers, cache, progress))


def simulate(
    data: Data,
    transforms: Pipeline | PathLike | None = None,
    *,
    palette: PaletteOption = None,
    batch_size: int | None = None,
    drop_last: bool | None = None,
    shuffle: bool | None = None,
    seed: int | None = None,
    split: str | None = None,
    classes: int | None = None,
    ignore_index: int | None = None,
    run: bool = False,
    device: str = "auto",
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> Simulation:
    """Predicts one epoch of batches or, with `run`, runs it with torch in a child process."""
    check_device(device)
    dataset, work = _opened(data), Work(workers, cache, progress)
    project = project_of(dataset, palette)
    pipeline = project.pipeline if transforms is None else pipeline_from(transforms)
    loader = _changed(
        project.loader,
        batch_size=batch_size,
        drop_last=drop_last,
        shuffle=shuffle,
        seed=seed,
        split=split,
        classes=classes,
        ignore_index=ignore_index,
        as_stored=False if palette else None,
    )
    facts = scan_dataset(dataset, work)
    setup = Setup(facts, palette_in_use(facts, project), pipeline, loader)
    if not run:
        return Simulation(setup, predict(setup))
    from inspector.batches.runner import Runner

    with closing(Runner()) as runner:
        return Simulation(setup, runner.run(setup, device, work))


def export(
    data: Data,
    out: PathLike,
    *,
    palette: PaletteOption = None,
    masks_only: bool | None = None,
    size: tuple[int, int] | None = None,
    fit: str | None = None,
    mask_fill: int | None = None,
    unmapped: str | None = None,
    skip_broken: bool | None = None,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> Export:
    """Writes index masks, alone or with their images. `size` is (height, width). Raises DataError to refuse."""
    dataset, work = _opened(data), Work(workers, cache, progress)
    project = project_of(dataset, palette)
    settings = _changed(
        project.export,
        masks_only=masks_only,
        size=size,
        fit=fit,
        mask_fill=mask_fill,
        unmapped=unmapped,
        skip_broken=skip_broken,
    )
    facts = scan_dataset(dataset, work)
    return export_dataset(facts, palette_in_use(facts, project), settings, out, work)


def project_of(dataset: Dataset, palette: PaletteOption) -> Project:
    project = load_project(dataset.project) if dataset.project else Project(dataset.source)
    return _changed(project, palette=None if palette is None else palette_from(palette))


def palette_in_use(facts: Scan, project: Project) -> PaletteChoice:
    return choose_palette(facts.census, project.palette, facts.dataset.texts)


def _opened(data: Data) -> Dataset:
    return data if isinstance(data, Dataset) else open(data)


def _changed(settings: Settings, **options: Any) -> Settings:
    """An option left at None keeps the project's setting, or the default."""
    return replace(settings, **{name: value for name, value in options.items() if value is not None})

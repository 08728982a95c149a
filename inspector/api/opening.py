"""Opens a dataset, and lays a call's options over its project."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from inspector.api.options import Data, PaletteOption, SourceOptions
from inspector.dataset import Dataset, Kind, Source, open_dataset, source_at
from inspector.palette import palette_from
from inspector.palette.white import with_meaning
from inspector.project.model import Project
from inspector.storage import PathLike, absolute
from inspector.work import Progress, Work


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


def opened(data: Data, target_format: str | None = None) -> Dataset:
    if not isinstance(data, Dataset):
        return open(data, target_format=target_format)
    if target_format == "image" and data.kind is not Kind.PICTURES:
        return replace(open_dataset(data.source.with_options(target_format="image")), project=data.project)
    return data


def project_of(dataset: Dataset, palette: PaletteOption, options: Mapping[str, Any]) -> Project:
    """Returns the dataset's project, or a new one, with the options that are not None."""
    stored = project_in(dataset.project) or Project(Source(""))
    chosen = stored.palette if palette is None else palette_from(palette)
    answer = dataset.source.value_255
    # A new answer about 255 outranks a palette that was made before it.
    if chosen and answer and answer != stored.source.value_255 and not (chosen.open_to or chosen.preset_name):
        chosen = with_meaning(chosen, answer)
    if chosen and palette is not None and stored.corrections.reserved:
        chosen = replace(chosen, replaces=stored.palette or stored.painted_with)
    given = {name: value for name, value in options.items() if value is not None}
    return stored.changed({"source": dataset.source, "palette": chosen, **given})


def project_in(file: str | None) -> Project | None:
    if file is None:
        return None
    from inspector.project.file import load_project

    return load_project(file)

"""The project file. Its paths are relative to it, so that project and dataset can move together."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar

from inspector.batches import Loader, Pipeline, parse_pipeline
from inspector.dataset import Source
from inspector.dataset.corrections import Corrections
from inspector.dataset.model import PATH_FIELDS
from inspector.errors import InspectorError, reason
from inspector.exporting import ExportSettings
from inspector.palette.formats import native
from inspector.project.model import Project
from inspector.storage import PathLike, absolute, write_atomically

FORMAT = "inspector-project"
VERSION = 1
SUFFIX = ".inspector"

Settings = TypeVar("Settings")


def save_project(project: Project, path: PathLike) -> None:
    folder = os.path.dirname(os.path.realpath(path))
    document = {
        "format": FORMAT,
        "version": VERSION,
        "dataset": _with_paths(asdict(project.source), lambda target: _relative(target, folder)),
        "palette": native.to_document(project.palette) if project.palette else None,
        "pipeline": _pipeline_document(project.pipeline),
        "mask_pipeline": project.mask_pipeline and _pipeline_document(project.mask_pipeline),
        "loader": asdict(project.loader),
        "export": asdict(project.export),
        "corrections": asdict(project.corrections),
        "out": _relative(project.out, folder) if project.out else None,
    }
    lines = ",\n ".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    write_atomically(path, f"{{{lines}}}\n")


def load_project(path: PathLike) -> Project:
    document = _document(path)
    folder = os.path.dirname(os.path.realpath(path))

    def located(target: str) -> str:
        return absolute(os.path.join(folder, target))

    try:
        return Project(
            source=_settings(Source, _with_paths(document["dataset"], located)),
            palette=native.from_document(document["palette"]) if document.get("palette") else None,
            pipeline=_pipeline(document.get("pipeline", {})),
            loader=_settings(Loader, document.get("loader", {})),
            export=_settings(ExportSettings, document.get("export", {})),
            corrections=_settings(Corrections, document.get("corrections", {})),
            mask_pipeline=_pipeline(document["mask_pipeline"]) if document.get("mask_pipeline") else None,
            out=located(document["out"]) if document.get("out") else None,
        )
    except (InspectorError, KeyError, TypeError, AttributeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else reason(error)
        raise InspectorError(f"The project {path} is damaged: {cause}. Repair it, or open its dataset anew.") from error


def _document(path: PathLike) -> dict[str, Any]:
    next_step = "Give a dataset folder, an image folder or a project file."
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InspectorError(f"Cannot read {path}: {reason(error)}. {next_step}") from error
    except (ValueError, RecursionError) as error:
        raise InspectorError(f"{path} is not a project file, or is damaged. {next_step}") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InspectorError(f"{path} is not a project file. {next_step}")
    if document.get("version") != VERSION:
        raise InspectorError(
            f"{path} has version {document.get('version')!r}, and this program reads version {VERSION}. Upgrade it."
        )
    return document


def _settings(kind: Callable[..., Settings], fields: dict[str, Any]) -> Settings:
    return kind(**{name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()})


def _with_paths(source: dict[str, Any], convert: Callable[[str], str]) -> dict[str, Any]:
    return {name: convert(value) if name in PATH_FIELDS and value else value for name, value in source.items()}


def _relative(target: str, folder: str) -> str:
    """`folder` is a real path. A target may reach it through a link, as /tmp is on macOS, or a mapped drive."""
    ways = []
    for spelling in (target, os.path.realpath(target)):
        with suppress(ValueError):  # Another drive.
            ways.append(Path(os.path.relpath(spelling, folder)))
    return min(ways, key=lambda way: way.parts.count(".."), default=Path(target)).as_posix()


def _pipeline_document(pipeline: Pipeline) -> dict[str, Any]:
    return {
        "dialect": pipeline.dialect,
        "steps": [{"code": str(step), "enabled": step.enabled} for step in pipeline.steps],
    }


def _pipeline(document: dict[str, Any]) -> Pipeline:
    entries, dialect = document.get("steps", []), document.get("dialect", "v1")
    steps = (
        replace(s, enabled=entry["enabled"]) for entry in entries for s in parse_pipeline(entry["code"], dialect).steps
    )
    return Pipeline(tuple(steps), dialect)

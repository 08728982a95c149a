"""Reads and writes the project file. Its paths are relative to it, so project and dataset can move together."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from inspector.basics.decisions import NONE
from inspector.basics.errors import InspectorError, reason
from inspector.basics.wording import other_version
from inspector.batches.loader import Loader
from inspector.batches.parsing import parse_step
from inspector.batches.pipeline import Loading, Note, Pipeline, Step
from inspector.dataset import Source
from inspector.dataset.corrections import Corrections
from inspector.dataset.marks import Marks
from inspector.dataset.model import PATH_FIELDS
from inspector.dataset.patches.files import LostPatch, folder_for, patch_file, read_patch, write_patch
from inspector.dataset.sources.corrected import MaskCorrection
from inspector.exporting.settings import ExportSettings
from inspector.palette import Palette
from inspector.palette.formats import native
from inspector.project.model import Project
from inspector.project.review import ReviewSettings
from inspector.storage import PathLike, absolute, write_atomically

FORMAT = "inspector-project"
VERSION = 2
SUFFIX = ".inspector"
_NEWER_CORRECTIONS = ("moved", "masks", "reserved")
"""A reader of version 1 refuses these fields, so they are only written when they are in use."""
_NEXT_STEP = "Give a dataset folder, an image folder or a project file."


class _StoredStep(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    code: str
    enabled: bool
    inner: tuple["_StoredStep", ...] = ()
    notes: tuple[Note, ...] = ()


class _StoredPipeline(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    dialect: str = "v1"
    steps: tuple[_StoredStep, ...] = ()
    checks_shapes: bool = True
    loading: Loading | None = None
    is_version_1: bool = False
    mask_guess: str = ""


def save_project(project: Project, path: PathLike, sync: bool = True, text: str | None = None) -> None:
    """Writes the project. A caller that has the `project_text` of `with_own_patches` already can pass that."""
    write_atomically(path, text or project_text(with_own_patches(project, path), path), sync)


def with_own_patches(project: Project, path: PathLike) -> Project:
    """Copies the patches that lie elsewhere into the folder beside this project file. A lost one is left as it is."""
    folder, copied = folder_for(path), {}
    for key, own in project.corrections.masks.items():
        if own.folder != folder:
            with suppress(LostPatch):
                # After saving elsewhere, every step of undo names the old folder again.
                for digest in own.files:
                    if not os.path.exists(patch_file(folder, digest)):
                        write_patch(read_patch(own.folder, digest), folder)
                copied[key] = replace(own, folder=folder)
    return replace(project, corrections=project.corrections.with_masks(copied)) if copied else project


def load_project(path: PathLike) -> Project:
    try:
        text = Path(path).read_bytes()
    except OSError as error:
        raise InspectorError(f"Cannot read {path}: {reason(error)}. {_NEXT_STEP}") from error
    return project_from(text, path)


def project_text(project: Project, path: PathLike) -> str:
    """Returns what a project file at the path would hold."""
    folder = os.path.dirname(os.path.realpath(path))
    review = project.review.with_paths(lambda target: _relative(target, folder))
    document = {
        "format": FORMAT,
        "version": _version_for(project),
        "dataset": _with_paths(vars(project.source), lambda target: _relative(target, folder)),
        "palette": native.to_document(project.palette) if project.palette else None,
        "pipeline": _pipeline_document(project.pipeline),
        "mask_pipeline": project.mask_pipeline and _pipeline_document(project.mask_pipeline),
        "loader": _renamed(vars(project.loader), "processor", "target_format"),
        "export": project.export.to_json(),
        "corrections": _corrections_document(project.corrections, path),
        "out": _relative(project.out, folder) if project.out else None,
        "strict": project.strict,
        "other_mask_set": project.other_mask_set,
        "landmarks": project.landmarks,
        **({"marks": vars(project.marks)} if project.marks else {}),
        **({"review": vars(review)} if review != ReviewSettings() else {}),
        **({"painted_with": native.to_document(project.painted_with)} if project.painted_with else {}),
        **project.unknown,
    }
    lines = ",\n ".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return f"{{{lines}}}\n"


def project_from(text: str | bytes, path: PathLike) -> Project:
    """Returns the project that a file at the path would be, if it held the text."""
    unread = _document(text, path)
    folder = os.path.dirname(os.path.realpath(path))

    def located(target: str) -> str:
        return absolute(os.path.join(folder, target))

    def take(name: str, kind: Any, default: Any = None) -> Any:
        return _typed(unread.pop(name, default), kind, name)

    def take_palette(name: str) -> Palette | None:
        document = take(name, dict[str, Any] | None)
        return native.from_document(document) if document else None

    try:
        _keep_mask_files(unread)
        source, out = take("dataset", Source), take("out", str | None)
        mask_pipeline = take("mask_pipeline", _StoredPipeline | None)
        loader = _renamed(take("loader", dict[str, Any], {}), "target_format", "processor")
        return Project(
            source=replace(source, **_with_paths(vars(source), located)),
            palette=take_palette("palette"),
            painted_with=take_palette("painted_with"),
            pipeline=_pipeline(take("pipeline", _StoredPipeline, {})),
            loader=_typed(loader, Loader, "loader"),
            export=take("export", ExportSettings, {}),
            corrections=_corrections(take("corrections", dict[str, Any], {}), path),
            marks=take("marks", Marks, {}),
            review=take("review", ReviewSettings, {}).with_paths(located),
            mask_pipeline=mask_pipeline and _pipeline(mask_pipeline),
            out=located(out) if out else None,
            strict=take("strict", bool, False),
            other_mask_set=take("other_mask_set", str | None),
            landmarks=take("landmarks", dict[str, int], {}),
            unknown={key: value for key, value in unread.items() if key not in ("format", "version")},
        )
    except (InspectorError, TypeError, ValueError) as error:
        raise InspectorError(
            f"The project {path} is damaged: {reason(error)}. Repair it, or open its dataset anew."
        ) from error


def _corrections_document(corrections: Corrections, path: PathLike) -> dict[str, Any]:
    """Names the folder of the patches once, so that they are still found if the project file is renamed."""
    document = {name: value for name, value in vars(corrections).items() if value or name not in _NEWER_CORRECTIONS}
    if not corrections.masks:
        return document
    usual = folder_for(path)

    def entry(own: MaskCorrection) -> dict[str, Any]:
        folder = own.folder != usual and _relative(own.folder, os.path.dirname(usual))
        fields = vars(own) | {"placements": msgspec.to_builtins(own.placements), "folder": folder}
        return {name: value for name, value in fields.items() if value}

    masks = {key: entry(own) for key, own in corrections.masks.items()}
    return document | {"folder": os.path.basename(usual), "masks": masks}


def _corrections(document: dict[str, Any], path: PathLike) -> Corrections:
    named = _typed(document.pop("folder", ""), str, "corrections.folder")
    corrections, beside = _typed(document, Corrections, "corrections"), os.path.dirname(os.path.realpath(path))
    # The user may have renamed the folder together with the project.
    usual = named if named and os.path.isdir(os.path.join(beside, named)) else folder_for(path)
    masks = corrections.masks.items()
    return corrections.with_masks(
        {key: replace(own, folder=absolute(os.path.join(beside, own.folder or usual))) for key, own in masks}
    )


def _version_for(project: Project) -> int:
    """Returns 1 unless the project holds work that a reader of version 1 would drop."""
    pipelines = [project.pipeline, *filter(None, [project.mask_pipeline])]
    has_new_steps = any(step.inner or step.notes for pipeline in pipelines for step in pipeline.steps)
    has_new_steps |= any(
        pipeline.mask_guess or pipeline.is_version_1 or pipeline.loading != Loading() for pipeline in pipelines
    )
    has_new_palette = project.palette and native.to_document(project.palette)["version"] > 1
    has_new_corrections = any(getattr(project.corrections, name) for name in _NEWER_CORRECTIONS)
    has_new_work = project.marks or has_new_corrections or project.export.needs_version_2
    has_new_work = has_new_work or project.review != ReviewSettings()
    return VERSION if has_new_work or has_new_steps or has_new_palette else 1


def _keep_mask_files(document: dict[str, Any]) -> None:
    """Keeps the work on the files that it was done on, in a project from before shapes and volumes were read."""
    source = document.get("dataset")
    if not isinstance(source, dict) or "annotation_format" in source:
        return
    if document.get("palette") and not any(map(source.get, ("labels", "boxes", "box_columns", "target_format"))):
        source["annotation_format"] = "masks"
    elif ".tif" in str(document.get("corrections")).lower():  # As slices, excluded stacks would have other ids.
        source["slice_axis"] = NONE


def _typed(value: Any, kind: Any, name: str) -> Any:
    """Returns a JSON value as the given type. An unknown field is refused, since the next save would drop it."""
    try:
        result = msgspec.convert(value, kind)
    except (msgspec.ValidationError, InspectorError) as error:
        cause, _, inner = str(error).replace("processor", "target_format").partition(" - at `$")
        raise InspectorError(f"{name}{inner.rstrip('`')} is wrong: {cause}") from error
    if not is_dataclass(kind):
        return result
    if unknown := value.keys() - {field.name for field in fields(kind)}:
        raise InspectorError(f"{name}.{min(unknown)} is not a known field")
    return replace(result)  # Msgspec leaves the fields that the file lacks out of `vars`.


def _renamed(section: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    return {new if name == old else name: value for name, value in section.items()}


def _document(text: str | bytes, path: PathLike) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) and error.pos else ""
        raise InspectorError(f"{path} is not a project file, or is damaged{place}. {_NEXT_STEP}") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InspectorError(f"{path} is not a project file. {_NEXT_STEP}")
    if document.get("version") not in (1, VERSION):
        raise InspectorError(f"{path} {other_version(document.get('version'), VERSION)}")
    return document


def _with_paths(source: dict[str, Any], convert: Callable[[str], str]) -> dict[str, Any]:
    return {name: convert(value) if name in PATH_FIELDS and value else value for name, value in source.items()}


def _relative(target: str, folder: str) -> str:
    """Returns the most direct way from a real folder to a target, which may be spelled through a link."""
    ways = []
    for spelling in (target, os.path.realpath(target)):
        with suppress(ValueError):  # Another drive.
            ways.append(Path(os.path.relpath(spelling, folder)))
    return min(ways, key=lambda way: way.parts.count(".."), default=Path(target)).as_posix()


def _pipeline_document(pipeline: Pipeline) -> dict[str, Any]:
    steps, loading = tuple(map(_stored, pipeline.steps)), None if pipeline.loading == Loading() else pipeline.loading
    stored = _StoredPipeline(
        pipeline.dialect, steps, pipeline.checks_shapes, loading, pipeline.is_version_1, pipeline.mask_guess
    )
    return {"dialect": pipeline.dialect, "steps": []} | msgspec.to_builtins(stored)


def _stored(step: Step) -> _StoredStep:
    """A container's steps are stored one by one, since their code would leave out those that are switched off."""
    return _StoredStep(str(replace(step, inner=())), step.enabled, tuple(map(_stored, step.inner)), step.notes)


def _pipeline(stored: _StoredPipeline) -> Pipeline:
    steps = _steps(stored.steps, stored.dialect)
    return Pipeline(
        steps,
        stored.dialect,
        stored.checks_shapes,
        loading=stored.loading or Loading(),
        is_version_1=stored.is_version_1,
        mask_guess=stored.mask_guess,
    )


def _steps(entries: tuple[_StoredStep, ...], dialect: str) -> tuple[Step, ...]:
    return tuple(_step(entry, dialect) for entry in entries)


def _step(entry: _StoredStep, dialect: str) -> Step:
    step = parse_step(entry.code, dialect)
    return replace(step, enabled=entry.enabled, inner=_steps(entry.inner, dialect) or step.inner, notes=entry.notes)

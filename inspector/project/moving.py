"""Recognizes a dataset whose folder has moved, and brings its autosaves along."""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from inspector.dataset import Dataset
from inspector.dataset.model import PATH_FIELDS
from inspector.project.autosave import autosave_path, is_autosave, saved_work, set_aside
from inspector.project.model import Project
from inspector.storage import absolute
from inspector.storage.writing import flush

_CHECKED_BYTES = 2**16


def landmarks_of(dataset: Dataset) -> dict[str, int]:
    with suppress(ValueError):  # The masks lie on another drive.
        files = (Path(os.path.relpath(path, dataset.source.path)).as_posix() for path in dataset.probe_files)
        return _checksums(dataset.source.path, files)
    return {}


def bring_along(folder: str) -> str | None:
    """Copies the work on a dataset that is gone to this folder, if the files are now here. Returns the old place."""
    origin = None
    for document in saved_work():
        old = document.project
        if not is_autosave(document) or not old.landmarks or _lies_at(old, old.source.path):
            continue
        # The user may have opened the root then and the image folder now, or the other way round.
        places = (folder, os.path.join(folder, os.path.basename(old.source.path)), os.path.dirname(folder))
        place = next((place for place in places if _lies_at(old, place)), None)
        if place is None or not (document.has_work or old.other_mask_set or _has_answers(old) or document.undone):
            continue
        moved, edited = _moved(old, place), document.path.stat().st_mtime_ns
        target = autosave_path(moved.source)
        if target.exists():
            if target.stat().st_mtime_ns >= edited:
                continue
            set_aside(target, "replaced")
        document.project = moved
        document.save_as(target)
        flush(target)
        # The copy keeps the time of the last edit, by which the work that opens is chosen.
        os.utime(target, ns=(edited, edited))
        origin = origin or old.source.path
    return origin


def was_replaced(project: Project) -> bool:
    """Returns whether the project's folder has none of the files by which it knows its dataset."""
    found = _checksums(project.source.path, project.landmarks)
    return bool(project.landmarks) and found.items().isdisjoint(project.landmarks.items())


def _lies_at(project: Project, place: str) -> bool:
    return _checksums(place, project.landmarks) == project.landmarks


def _has_answers(project: Project) -> bool:
    return any(value for name, value in vars(project.source).items() if name != "path")


def _moved(project: Project, place: str) -> Project:
    """Returns the project with its paths at the same position relative to the new place, unless they stayed behind."""
    source = project.source
    given = {name: Path(path) for name in PATH_FIELDS if (path := getattr(source, name))}
    gone = {name: path for name, path in given.items() if path.is_relative_to(source.path) or not path.exists()}
    paths = {name: absolute(os.path.join(place, os.path.relpath(path, source.path))) for name, path in gone.items()}
    return replace(project, source=replace(source, **paths))


def _checksums(folder: str, files: Iterable[str]) -> dict[str, int]:
    checksums = {}
    for name in files:
        # An archive that was opened itself has the name ".", which only `Path` drops.
        with suppress(OSError), Path(folder, name).open("rb") as file:
            checksums[name] = zlib.crc32(file.read(_CHECKED_BYTES))
    return checksums

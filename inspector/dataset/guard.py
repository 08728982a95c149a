"""This module refuses to write over an input or the user's own work, by whatever path or link it is reached."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from inspector.basics.errors import DataError, InspectorError
from inspector.dataset import Dataset
from inspector.storage import PathLike, absolute, lies_in

Inputs = Mapping[str, object]
"""This maps each role to what a command was given. Values that name no file, such as a preset, are ignored."""

_OWN_FORMATS = {"project": b'"inspector-project"', "palette": b'"inspector-palette"'}
_HEAD_BYTES = 200


def check_file(path: PathLike, dataset: Dataset, inputs: Inputs | None = None, kind: str | None = None) -> None:
    """Raises unless a file may be written there. A project or palette is only replaced by a file of its `kind`."""
    targets = (Path(absolute(path)).resolve(), Path(os.path.realpath(path)))  # They differ where ".." follows a link.
    for folder in sorted(dataset.folders):
        if any(lies_in(target, Path(folder).resolve()) for target in targets):
            raise InspectorError(
                f"{path} lies in the dataset's folder {folder}, which is read-only here. Choose a place outside."
            )
    if not os.path.isfile(path):
        return
    status = os.stat(path)
    for role, file in _read_files(dataset, inputs or {}):
        with suppress(OSError, ValueError):
            if os.path.samestat(status, os.stat(file)) and (role, kind) != ("the project", "project"):
                alias = "" if os.path.abspath(file) == os.path.abspath(path) else f" ({file})"
                raise InspectorError(f"{path} is {role}{alias}, which writing would replace. Choose another name.")
    if (held := _kind_of(path)) and held != kind:
        raise InspectorError(f"{path} holds a {held}, which writing would replace. Choose another name.")


def check_folder(folder: Path, dataset: Dataset, inputs: Inputs | None = None) -> None:
    """Raises unless the folder may be made, or replaced as a whole."""
    target = folder.resolve()
    around_target = _lineage(target)
    for own in sorted(dataset.folders):
        around_source = _lineage(Path(own).resolve())
        if around_source[0] in around_target or around_target[0] in around_source:
            raise DataError(f"{folder} overlaps the dataset's folder {own}. Choose a folder outside the dataset.")
    if not os.path.isdir(target):
        return
    sample_files = {path for sample in dataset.samples for path in sample.files}
    for role, file in _read_files(dataset, inputs or {}):
        # The samples' folders were checked above, so a sample's file can only lie in the target through a link.
        is_at_risk = os.path.islink(file) if file in sample_files else os.path.isfile(file)
        if is_at_risk and lies_in(Path(file).resolve(), target):
            raise DataError(f"{folder} holds {role} ({file}), which would be replaced with it. Choose another folder.")


def _read_files(dataset: Dataset, inputs: Inputs) -> Iterator[tuple[str, str]]:
    named = {"the project": dataset.project, "the label table": dataset.source.labels, **inputs}
    yield from ((role, os.fspath(file)) for role, file in named.items() if isinstance(file, str | os.PathLike))
    for files in (dataset.unused.reasons, dataset.texts, *(sample.files for sample in dataset.samples)):
        yield from (("a file of the dataset", file) for file in files)


def _kind_of(path: PathLike) -> str | None:
    with suppress(OSError), open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
        return next((kind for kind, name in _OWN_FORMATS.items() if name in head), None)
    return None


def _lineage(folder: Path) -> list[object]:
    """Returns the identities of a folder and its parents. Paths would not do on a disk that ignores letter case."""

    def identity(path: Path) -> object:
        with suppress(OSError):
            if (status := path.stat()).st_ino:
                return (status.st_dev, status.st_ino)
        return path

    return [identity(path) for path in (folder, *folder.parents)]

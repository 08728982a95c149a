"""Whether an export may go to a folder, as far as that can be told before any work."""

import os
from contextlib import suppress
from pathlib import Path

from inspector.dataset import Dataset
from inspector.errors import DataError, reason
from inspector.exporting.stage import Stage, require_free


def check_destination(out: Path, dataset: Dataset, overwrite: bool) -> None:
    target = out.resolve()
    around_target = _lineage(target)
    for folder in sorted(dataset.folders):
        around_source = _lineage(Path(folder).resolve())
        if around_source[0] in around_target or around_target[0] in around_source:
            raise DataError(f"{out} overlaps the dataset's folder {folder}. Choose a folder outside the dataset.")
    if os.path.ismount(target):
        raise DataError(f"{out} is the top of a drive, so an export cannot take its place. Choose a folder inside it.")
    try:
        require_free(out, overwrite)
    except OSError as error:
        raise DataError(f"Cannot use {out}: {reason(error)}. Put that right, or choose another folder.") from error


def can_resume(out: Path) -> bool:
    return bool(out.name) and Stage(out.resolve()).journal.exists()


def _lineage(folder: Path) -> list[object]:
    """The folder and those around it, by identity: where a disk ignores case, a folder has many paths."""

    def identity(path: Path) -> object:
        with suppress(OSError):
            if (status := path.stat()).st_ino:
                return (status.st_dev, status.st_ino)
        return path

    return [identity(path) for path in (folder, *folder.parents)]

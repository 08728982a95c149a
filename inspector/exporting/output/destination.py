"""This module checks, before any work is done, whether an export may be written to a folder."""

import os
from pathlib import Path

from inspector.basics.errors import DataError, reason
from inspector.dataset import Dataset
from inspector.dataset.guard import Inputs, check_folder
from inspector.exporting.output.staging import StagingFolder, require_free


def check_destination(out: Path, dataset: Dataset, overwrite: bool, inputs: Inputs | None = None) -> None:
    check_folder(out, dataset, inputs)
    target = out.resolve()
    if os.path.ismount(target):
        raise DataError(f"{out} is the top of a drive, so an export cannot take its place. Choose a folder inside it.")
    try:
        require_free(out, overwrite)
    except OSError as error:
        raise DataError(f"Cannot use {out}: {reason(error)}. Put that right, or choose another folder.") from error


def can_resume(out: Path) -> bool:
    return bool(out.name) and StagingFolder(out.resolve()).journal.exists()

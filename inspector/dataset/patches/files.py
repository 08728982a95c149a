"""This module keeps patches in a folder beside the project.

A file is named after its content and never changes, so every state that undo can reach still finds its patches.
"""

import io
import os
import zlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from inspector.basics.errors import reason
from inspector.dataset.decoding.npy import NUMPY_PARSER
from inspector.dataset.patches.runs import Runs
from inspector.storage import PathLike, write_atomically


class LostPatch(ValueError):
    """A patch's file is missing or damaged."""


def folder_for(project_file: PathLike) -> str:
    return str(Path(os.path.realpath(project_file)).with_suffix(".corrections"))


def patch_file(folder: str, digest: str) -> str:
    return os.path.join(folder, f"{digest}.npz")


def write_patch(patch: Runs, folder: str) -> None:
    """Waits for the disk, so that no project can name a patch that a power cut has taken."""
    content = io.BytesIO()
    np.savez_compressed(content, size=patch.size, lengths=patch.lengths, entries=patch.numbers)
    write_atomically(patch_file(folder, patch.digest), content.getvalue())


def read_patch(folder: str, digest: str) -> Runs:
    path = patch_file(folder, digest)
    try:
        with open(path, "rb") as file, NUMPY_PARSER, np.load(file) as arrays:
            patch = Runs(tuple(arrays["size"].tolist()), arrays["lengths"].cumsum(), arrays["entries"])
    except OSError as error:
        raise LostPatch(f"its correction {path} cannot be read: {reason(error)}") from error
    except (ValueError, KeyError, EOFError, TypeError, NotImplementedError, BadZipFile, zlib.error) as error:
        raise LostPatch(f"its correction {path} is damaged") from error
    if patch.digest != digest:
        raise LostPatch(f"its correction {path} is damaged")
    return patch

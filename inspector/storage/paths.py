"""This module handles the user's paths, also across drives and on file systems that ignore case."""

import itertools
import os
import unicodedata
from pathlib import Path

PathLike = str | os.PathLike[str]


def absolute(path: PathLike) -> str:
    """Makes a path absolute without resolving links, so that messages show it as the user knows it."""
    return os.path.abspath(os.path.expanduser(path))


def relative(path: str, folder: str) -> str:
    """Returns the path relative to the folder, or the whole path if it is on another drive."""
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return path


def common_folder(*folders: str) -> str | None:
    """Returns the deepest folder that holds them all, or None if they are on different drives."""
    try:
        return os.path.commonpath(folders)
    except ValueError:
        return None


def lies_in(path: Path, folder: Path) -> bool:
    """Tells whether a resolved path is in a resolved folder.

    On macOS, resolved paths keep the case and the accents that they were typed with, so two spellings may be one
    folder.
    """
    if path.is_relative_to(folder):
        return True
    start = Path(*path.parts[: len(folder.parts)])
    try:
        return folded(str(start)) == folded(str(folder)) and start.samefile(folder)
    except OSError:
        return False


def folded(text: str) -> str:
    """Normalizes case and accents, so that names which a file system may treat as the same compare equal."""
    return unicodedata.normalize("NFC", text).casefold()


def unused_name(folder: Path) -> Path:
    """Returns `folder`, or the first of `folder-2`, `folder-3`, ... that does not exist."""
    numbered = (folder.with_name(f"{folder.name}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([folder], numbered) if not os.path.lexists(path))


def stamp_of(path: str) -> str | None:
    """Returns a text that changes whenever the file does, or None if the file cannot be reached.

    Except on Windows, it also changes when a copy has kept the modification time.
    """
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

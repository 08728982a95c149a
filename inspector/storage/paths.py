"""The user's paths, with care for drives and for file systems that ignore case."""

import itertools
import os
import unicodedata
from pathlib import Path

PathLike = str | os.PathLike[str]


def absolute(path: PathLike) -> str:
    """Without resolving links, so that messages show paths as the user knows them."""
    return os.path.abspath(os.path.expanduser(path))


def relative(path: str, folder: str) -> str:
    """The whole path if it is on another drive."""
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return path


def common_folder(*folders: str) -> str | None:
    """None for folders on different drives."""
    try:
        return os.path.commonpath(folders)
    except ValueError:
        return None


def lies_in(path: Path, folder: Path) -> bool:
    """For resolved paths. On macOS those keep the case and the accents that they were typed with."""
    if path.is_relative_to(folder):
        return True
    start = Path(*path.parts[: len(folder.parts)])
    try:
        return folded(str(start)) == folded(str(folder)) and start.samefile(folder)
    except OSError:
        return False


def folded(text: str) -> str:
    """One spelling for the names that a file system may take for the same."""
    return unicodedata.normalize("NFC", text).casefold()


def unused_name(folder: Path) -> Path:
    """`folder`, or the first of `folder-2`, `folder-3`, ... that does not exist."""
    numbered = (folder.with_name(f"{folder.name}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([folder], numbered) if not os.path.lexists(path))


def stamp_of(path: str) -> str | None:
    """Changes whenever the file does. Except on Windows, also where a copy has kept the modification time."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

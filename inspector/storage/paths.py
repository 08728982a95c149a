"""This module handles the user's paths, also across drives and on file systems that ignore case."""

import hashlib
import itertools
import os
import unicodedata
from collections.abc import Iterator, Set
from pathlib import Path

PathLike = str | os.PathLike[str]


def absolute(path: PathLike) -> str:
    """Makes a path absolute without resolving links, so that messages show it as the user knows it."""
    return os.path.abspath(os.path.expanduser(path))


def relative(path: str, folder: str) -> str:
    """Returns the path relative to the folder, or the whole path if it is on another drive."""
    if path.startswith(inside := folder + os.path.sep) and path != inside:  # `relpath` is twenty times slower.
        return path.removeprefix(inside)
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


def files_in(folder: Path) -> Iterator[str]:
    """Yields the relative path of each file, with forward slashes. Links to folders count as files."""
    for parent, folders, names in os.walk(folder):
        names += [name for name in folders if Path(parent, name).is_symlink()]
        prefix = Path(parent).relative_to(folder).as_posix()
        yield from (name if prefix == "." else f"{prefix}/{name}" for name in names)


def respellings(present: Set[str], written: Set[str]) -> dict[str, str]:
    """Maps each file that the disk lists in another case or Unicode form to the path that it was written to."""
    unlisted = {folded(path): path for path in written - present}
    return {path: unlisted[folded(path)] for path in present - written if folded(path) in unlisted}


def fingerprint(path: PathLike) -> str:
    """Returns a short name for a file's place, which is the same however the path is spelled."""
    return hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()[:16]

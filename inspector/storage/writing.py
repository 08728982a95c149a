"""This module writes files and folders so that a crash cannot leave half of one."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from inspector.basics.errors import DataError, InspectorError, reason
from inspector.storage.paths import PathLike

# Windows renames nothing that is open, and virus scanners and indexers open each new file for a moment.
_RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5, 1) if sys.platform == "win32" else ()


class FolderTaken(DataError):
    """An output folder already holds something."""


def write_atomically(path: PathLike, content: str | bytes, sync: bool = True) -> None:
    """Replaces a file and keeps its permissions. Without `sync`, it only survives a power cut after `flush`."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                with suppress(OSError):  # The file is new, or its file system has no permissions.
                    shutil.copymode(target, draft)
                file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
                if sync:
                    file.flush()
                    os.fsync(file.fileno())
            rename(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InspectorError(f"Cannot write {path}: {reason(error)}. Choose another place or name.") from error


def flush(path: PathLike) -> None:
    """Waits until a file is on the disk."""
    with suppress(OSError), open(path, "rb+") as file:
        os.fsync(file.fileno())


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        state = "is not empty" if folder.is_dir() else "is a file"
        raise FolderTaken(f"{folder} exists and {state}. Choose a new or empty folder.")


@contextmanager
def staged_folder(target: Path) -> Iterator[Path]:
    """Yields a hidden folder that is renamed to `target` when the block ends, or removed if the block fails."""
    require_empty(target)
    target = target.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.partial")
    draft.mkdir(parents=True)
    try:
        yield draft
        require_empty(target)
        if target.exists():
            target.rmdir()
        rename(draft, target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def rename(old: Path, new: Path) -> None:
    """Renames a file or a folder, and replaces any file that has the new name."""
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            return os.replace(old, new)
        time.sleep(pause)
    return os.replace(old, new)

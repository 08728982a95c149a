"""Where the program keeps its own files, and how it writes a file so that a crash cannot leave half of it."""

import itertools
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inspector.errors import DataError, InspectorError, reason

PathLike = str | os.PathLike[str]

_APPLICATION = "mask-inspector"
_PACKAGE = Path(__file__).parent


class FolderTaken(DataError):
    """An output folder already holds something."""


def resource(name: str) -> Path:
    """A bundled file. A wheel holds `resources/` inside the package; a checkout holds it beside."""
    inside = _PACKAGE / "resources"
    return (inside if inside.is_dir() else _PACKAGE.parent / "resources") / name


def cache_folder() -> Path:
    return _user_folder("cache")


def data_folder() -> Path:
    return _user_folder("data")


def _user_folder(kind: str) -> Path:
    if home := os.environ.get("INSPECTOR_HOME"):
        return Path(home, kind)
    import platformdirs

    find = platformdirs.user_cache_path if kind == "cache" else platformdirs.user_data_path
    return find(_APPLICATION, appauthor=False)


def absolute(path: PathLike) -> str:
    """Without resolving links, so that messages show paths as the user knows them."""
    return os.path.abspath(os.path.expanduser(path))


def write_atomically(path: PathLike, text: str) -> None:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InspectorError(f"Cannot write {path}: {reason(error)}. Choose another place or name.") from error


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        state = "is not empty" if folder.is_dir() else "is a file"
        raise FolderTaken(f"{folder} exists and {state}. Choose a new or empty folder.")


@contextmanager
def staged_folder(target: Path) -> Iterator[Path]:
    """A hidden folder beside `target`, which takes its name when the block ends and is removed if it fails."""
    require_empty(target)
    target = target.resolve()
    stage = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    stage.mkdir(parents=True)
    try:
        yield stage
        require_empty(target)
        if target.exists():
            target.rmdir()
        stage.rename(target)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def unused_name(folder: Path) -> Path:
    """`folder`, or the first of `folder-2`, `folder-3`, ... that does not exist."""
    numbered = (folder.with_name(f"{folder.name}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([folder], numbered) if not os.path.lexists(path))


def stamp_of(path: str) -> str | None:
    """Changes whenever the file does, also where a copy has kept the modification time."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Raises BlockingIOError while another holds the lock. The `filelock` package would add 0.1 s to every export."""
    with path.open("ab") as file:
        if sys.platform == "win32":
            import msvcrt

            try:
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            except PermissionError as error:
                raise BlockingIOError from error
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.fstat(file.fileno()).st_nlink:  # Its last holder has just deleted it.
                raise BlockingIOError
        yield

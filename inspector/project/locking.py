"""This module lets one program at a time reread, change and save a project, so that none undoes another's change."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from inspector.storage import PathLike, cache_folder
from inspector.storage.paths import fingerprint


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Waits for the project's lock, which the system releases however a process ends."""
    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError):  # A home that cannot be written to must not stop a save.
            held.enter_context(FileLock(cache_folder() / "locks" / fingerprint(path)))
        yield

"""This module checks the folder OUT, and manages the hidden staging folder that is renamed to it at the end."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from inspector.basics.advice import Advice, joined
from inspector.basics.errors import DataError, reason
from inspector.basics.wording import listed
from inspector.dataset import Dataset
from inspector.dataset.guard import Inputs, check_folder
from inspector.exporting.output.record import Record
from inspector.storage import FolderTaken, rename, require_empty
from inspector.storage.paths import files_in, respellings


class EarlierExport(FolderTaken):
    """An output folder holds an export of ours, which may be overwritten."""


class StagingFolder:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.root = out.with_name(f".{out.name}.partial")
        self.data = self.root / "data"
        """This folder becomes OUT."""
        self.pieces = self.root / "pieces"
        """The files in this folder only serve to build others."""
        self.journal = self.root / "journal"
        self.lock = self.root / "lock"
        self._published = self.root / "published"
        self._previous = self.root / "previous"

    @property
    def was_publishing(self) -> bool:
        """Tells whether an interrupted export had already published OUT, so that the same command may replace it."""
        return self._published.exists() and not self._has_displaced

    def keep_only(self, files: set[str]) -> None:
        """Deletes all other files, since an earlier attempt may have written samples that are no longer wanted."""
        present = set(files_in(self.data))
        respelled = respellings(present, files)
        for path in present - files - respelled.keys():
            (self.data / path).unlink()
        for path, wanted in respelled.items():
            _respell(self.data, path, wanted)
        for folder, _, _ in os.walk(self.data, topdown=False):
            if folder != str(self.data) and not os.listdir(folder):
                os.rmdir(folder)

    def require_whole(self, folder: Path, sizes: Mapping[tuple[str, ...], int]) -> None:
        """Refuses to go on unless each group of files in `folder` still has the size that it was written with."""
        lost = [paths for paths, size in sizes.items() if _bytes_of(folder, paths) != size]
        if lost:
            raise DataError(
                f"Files of the export were deleted or changed in {self.root} while it ran: "
                f"{listed((' or '.join(paths) for paths in lost), 3)}. Nothing was published. Export again."
            )

    def publish(self, overwrite: bool, sizes: Mapping[tuple[str, ...], int]) -> None:
        require_free(self.out, overwrite, thorough=True)
        self.require_whole(self.data, sizes)
        shutil.rmtree(self._previous, ignore_errors=True)
        try:
            if self.out.exists():
                rename(self.out, self._previous)
            self._published.touch()
            rename(self.data, self.out)
        finally:
            self.recover()
        self.remove()

    def recover(self) -> None:
        """Restores an earlier export that was moved aside for one that never arrived, or else finishes deleting it."""
        if not self._has_displaced:
            shutil.rmtree(self._previous, ignore_errors=True)
            return
        self._published.unlink(missing_ok=True)
        require_empty(self.out)
        if self.out.exists():
            self.out.rmdir()
        rename(self._previous, self.out)

    def remove(self) -> None:
        """Deletes each known file, and the lock last, since the next export may start here once the lock is gone."""
        for folder in (self._previous, self.pieces, self.data):
            shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            for file in (self.journal, self._published, self.lock):
                file.unlink(missing_ok=True)
            self.root.rmdir()

    @property
    def _has_displaced(self) -> bool:
        return self._previous.exists() and self.data.exists()


@contextmanager
def locked_staging(out: Path, overwrite: bool) -> Iterator[StagingFolder]:
    """Locks the staging folder against other exports. The system releases the lock however the process ends."""
    from filelock import FileLock, Timeout

    staging = StagingFolder(out.resolve())
    staging.root.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(staging.lock, timeout=0):
            staging.recover()
            try:
                require_free(out, overwrite)
            except FolderTaken:
                if not staging.journal.exists():
                    staging.remove()
                raise
            staging.data.mkdir(exist_ok=True)
            yield staging
    except Timeout as error:
        raise DataError(f"Another export is writing {out}. Wait for it, or choose another folder.") from error
    finally:
        if sys.platform == "win32":  # Windows cannot delete the lock while anyone holds it.
            with suppress(OSError):
                staging.lock.unlink(missing_ok=True)
                staging.root.rmdir()


def require_free(out: Path, overwrite: bool, thorough: bool = False) -> None:
    if (record := Record.read(out)) is None:
        try:
            require_empty(out)
        except FolderTaken as error:
            raise FolderTaken(f"{error} Only an earlier export can be overwritten.") if overwrite else error from None
    elif not overwrite and not StagingFolder(out.resolve()).was_publishing:
        advice = joined("Replace it", Advice(" (--overwrite)"), ", or choose another folder.")
        raise EarlierExport(joined(f"{out} is not empty: it holds an earlier export. ", advice))
    else:
        record.require_untouched(thorough)


def _bytes_of(folder: Path, paths: tuple[str, ...]) -> int | None:
    try:
        return sum(os.path.getsize(f"{folder}/{path}") for path in paths)
    except FileNotFoundError:
        return None


def _respell(folder: Path, path: str, wanted: str) -> None:
    """Renames a path to the wanted spelling, since a disk that ignores case keeps the first one that it saw."""
    for old, new in zip(path.split("/"), wanted.split("/"), strict=True):
        if old != new and (folder / old).exists():
            (folder / old).rename(folder / new)
        folder /= new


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

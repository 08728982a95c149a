"""The hidden folder beside OUT in which an export is built, and the step that makes it OUT."""

import csv
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from inspector.dataset import Dataset
from inspector.errors import DataError, reason
from inspector.storage import FolderTaken, locked, require_empty
from inspector.wording import listed

FORMAT = "inspector-export"
VERSION = 1
RECORD = "export.json"
MANIFEST = "manifest.csv"
_LITTER = ("__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini")


class EarlierExport(FolderTaken):
    """An output folder holds an export of ours, which may be overwritten."""


@dataclass(frozen=True)
class Stage:
    out: Path

    @property
    def root(self) -> Path:
        return self.out.with_name(f".{self.out.name}.partial")

    @property
    def data(self) -> Path:
        """Becomes OUT."""
        return self.root / "data"

    @property
    def pieces(self) -> Path:
        """For files that only serve to build others."""
        return self.root / "pieces"

    @property
    def journal(self) -> Path:
        return self.root / "journal"

    @property
    def lock(self) -> Path:
        return self.root / "lock"

    @property
    def was_publishing(self) -> bool:
        """Then OUT is the work of the export that was stopped, and the same command may replace it."""
        return self._published.exists() and not self._has_displaced

    def keep_only(self, files: set[str]) -> None:
        """An earlier attempt may have written samples that are no longer wanted."""
        for path in set(_files_in(self.data)) - files:
            (self.data / path).unlink()
        for folder, _, _ in os.walk(self.data, topdown=False):
            if folder != str(self.data) and not os.listdir(folder):
                os.rmdir(folder)

    def publish(self, overwrite: bool) -> None:
        _require_free(self.out, overwrite)
        shutil.rmtree(self._previous, ignore_errors=True)
        try:
            if self.out.exists():
                self.out.rename(self._previous)
            self._published.touch()
            self.data.rename(self.out)
        finally:
            self.recover()
        self.remove()

    def recover(self) -> None:
        """Puts back an earlier export that had made room for one that never arrived, or else finishes deleting it."""
        if not self._has_displaced:
            shutil.rmtree(self._previous, ignore_errors=True)
            return
        self._published.unlink(missing_ok=True)
        require_empty(self.out)
        if self.out.exists():
            self.out.rmdir()
        self._previous.rename(self.out)

    def remove(self) -> None:
        """By name and with the lock last, as the next export may begin here once that has gone."""
        for folder in (self._previous, self.pieces, self.data):
            shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            for file in (self.journal, self._published, self.lock):
                file.unlink(missing_ok=True)
            self.root.rmdir()

    @property
    def _has_displaced(self) -> bool:
        return self._previous.exists() and self.data.exists()

    @property
    def _published(self) -> Path:
        return self.root / "published"

    @property
    def _previous(self) -> Path:
        return self.root / "previous"


@contextmanager
def staging(out: Path, overwrite: bool) -> Iterator[Stage]:
    """Holds the stage against other exports. The system lets go of the lock however the process ends."""
    stage = Stage(out.resolve())
    stage.root.mkdir(parents=True, exist_ok=True)
    try:
        with locked(stage.lock):
            stage.recover()
            try:
                _require_free(out, overwrite)
            except FolderTaken:
                if not stage.journal.exists():
                    stage.remove()
                raise
            stage.data.mkdir(exist_ok=True)
            yield stage
    except BlockingIOError as error:
        raise DataError(f"Another export is writing {out}. Wait for it, or choose another folder.") from error
    if sys.platform == "win32":  # It cannot delete the lock while anyone holds it.
        with suppress(OSError):
            stage.lock.unlink()
            stage.root.rmdir()


def check_destination(out: Path, dataset: Dataset, overwrite: bool) -> None:
    target = out.resolve()
    for folder in sorted(dataset.folders):
        source = Path(folder).resolve()
        if target.is_relative_to(source) or source.is_relative_to(target):
            raise DataError(f"{out} overlaps the dataset's folder {folder}. Choose a folder outside the dataset.")
    if os.path.ismount(target):
        raise DataError(f"{out} is the top of a drive, so an export cannot take its place. Choose a folder inside it.")
    try:
        _require_free(out, overwrite)
    except OSError as error:
        raise DataError(f"Cannot use {out}: {reason(error)}. Put that right, or choose another folder.") from error


def can_resume(out: Path) -> bool:
    return bool(out.name) and Stage(out.resolve()).journal.exists()


def _require_free(out: Path, overwrite: bool) -> None:
    if (own := _own_files(out)) is None:
        try:
            require_empty(out)
        except FolderTaken as error:
            raise FolderTaken(f"{error} Only an earlier export can be overwritten.") if overwrite else error from None
    elif not overwrite and not Stage(out.resolve()).was_publishing:
        raise EarlierExport(
            f"{out} is not empty: it holds an earlier export. Replace it (--overwrite), or choose another folder."
        )
    elif added := sorted(path for path in set(_files_in(out)) - own if not set(path.split("/")) & set(_LITTER)):
        raise FolderTaken(
            f"{out} holds files that the earlier export did not write: {listed(added, 3)}. "
            "Move them away, or choose another folder."
        )


def _own_files(out: Path) -> set[str] | None:
    """None unless the folder is an export of ours."""
    with suppress(OSError, ValueError, KeyError, TypeError, csv.Error):
        record = json.loads((out / RECORD).read_bytes())
        if record["format"] == FORMAT:
            with (out / MANIFEST).open(encoding="utf-8", newline="") as file:
                return {
                    row.get(column, "") for row in csv.DictReader(file) for column in ("image", "mask", "target")
                } | {*record["files"]}
    return None


def _files_in(folder: Path) -> Iterator[str]:
    """Links to folders count as files."""
    for parent, folders, names in os.walk(folder):
        names += [name for name in folders if Path(parent, name).is_symlink()]
        prefix = Path(parent).relative_to(folder).as_posix()
        yield from (name if prefix == "." else f"{prefix}/{name}" for name in names)

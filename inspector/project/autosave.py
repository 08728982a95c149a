"""Keeps the work on each dataset in the user's data folder, and remembers what was open."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from inspector.basics.errors import InspectorError
from inspector.dataset import Dataset, Source, open_dataset
from inspector.dataset.model import ANSWER_FIELDS, PATH_FIELDS
from inspector.project.file import SUFFIX, load_project, save_project
from inspector.project.model import Project
from inspector.storage import data_folder, write_atomically
from inspector.work import Work

_RECENT_VERSION = 1
_RECENT_COUNT = 10

_Stamp = tuple[int, int, int] | None


@dataclass(frozen=True)
class Document:
    """A project and the file that every edit is written to: the user's own, or else an autosave."""

    project: Project
    path: Path
    warning: str | None = None
    stored: Project | None = None
    """What the file held when it was last read or written."""
    stamp: _Stamp = None

    @classmethod
    def for_source(cls, source: Source) -> "Document":
        """With the earlier work on this dataset, if there is any."""
        path = _autosave_of(source)
        if not path.exists():
            return cls(Project(source), path)
        try:
            document = cls.for_file(str(path))
            # What was answered in the window holds until the command line says otherwise.
            given = {name: value for name, value in asdict(source).items() if value}
            return replace(
                document, project=replace(document.project, source=replace(document.project.source, **given))
            )
        except InspectorError as error:
            kept = path.replace(path.with_suffix(f".{path.stat().st_mtime_ns}.unreadable"))
            return cls(Project(source), path, f"The autosave could not be opened and was kept as {kept}. {error}")

    @classmethod
    def for_file(cls, path: str) -> "Document":
        stamp, project = _stamp(Path(path)), load_project(path)
        return cls(project, Path(path), stored=project, stamp=stamp)

    @property
    def is_autosave(self) -> bool:
        return self.path.parent == _autosaves()

    @property
    def has_work(self) -> bool:
        return self.project != Project(self.project.source)

    @property
    def is_outdated(self) -> bool:
        return _stamp(self.path) not in (None, self.stamp)

    def opened(self, work: Work) -> tuple["Document", Dataset]:
        """Opens the dataset. An answer that no longer fits the files is dropped, or the work could never be reached."""
        source = self.project.source
        try:
            return self, open_dataset(source, work)
        except InspectorError as error:
            for name in (name for name in self._answers if getattr(source, name)):
                with suppress(InspectorError):
                    dataset = open_dataset(replace(source, **{name: None}), work)  # type: ignore[arg-type]
                    warning = f"An earlier answer no longer fits the files, and is dropped. {error}"
                    return replace(self, project=replace(self.project, source=dataset.source), warning=warning), dataset
            raise

    @property
    def _answers(self) -> tuple[str, ...]:
        """The mask set is one too, unless it is what this autosave is for."""
        identity = _autosave_of(replace(self.project.source, mask_set=None))
        return (*ANSWER_FIELDS, "mask_set") if self.path == identity else ANSWER_FIELDS

    def moved_to(self, source: Source) -> "Document":
        """This work on another dataset, unless that one has work of its own."""
        project = replace(self.project, source=source)
        if not self.is_autosave:
            return replace(self, project=project)
        other = Document.for_source(source)
        return other if other.has_work else replace(other, project=project)

    def reread(self) -> "Document":
        """With what another program has written to the file meanwhile. The dataset stays the same."""
        if not self.is_outdated:
            return self
        theirs = Document.for_file(str(self.path))
        return replace(theirs, project=replace(theirs.project, source=self.project.source))

    def save(self) -> "Document":
        """Returns the document as saved. Only what is new is written, so opening a project leaves its file alone."""
        if self.project == self.stored and self.path.exists():
            return self
        save_project(self.project, self.path)
        return replace(self, stored=self.project, stamp=_stamp(self.path))


def recent_files() -> list[str]:
    """Project files and autosaves, the latest first."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return [path for path in json.loads(_recent_list().read_bytes())["files"] if os.path.isfile(path)]
    return []


def note_recent(document: Document) -> None:
    files = list(dict.fromkeys([str(document.path), *recent_files()]))[:_RECENT_COUNT]
    write_atomically(_recent_list(), json.dumps({"version": _RECENT_VERSION, "files": files}))


def _stamp(path: Path) -> _Stamp:
    with suppress(OSError):
        status = path.stat()
        return (status.st_ino, status.st_mtime_ns, status.st_size)
    return None


def _autosave_of(source: Source) -> Path:
    """Windows takes a path in any case and with either slash."""
    given = {name: value for name, value in asdict(source).items() if value and name not in ANSWER_FIELDS}
    identity = given | {name: os.path.normcase(given[name]) for name in PATH_FIELDS if name in given}
    return _autosaves() / f"{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]}{SUFFIX}"


def _autosaves() -> Path:
    return data_folder() / "autosave"


def _recent_list() -> Path:
    return data_folder() / "recent.json"

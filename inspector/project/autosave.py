"""Keeps the work on each dataset in the user's data folder, and remembers what was open."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from inspector.dataset import Source
from inspector.errors import InspectorError
from inspector.project.file import SUFFIX, load_project, save_project
from inspector.project.model import Project
from inspector.storage import data_folder, write_atomically

_RECENT_VERSION = 1
_RECENT_COUNT = 10


@dataclass(frozen=True)
class Document:
    """A project and the file that every edit is written to: the user's own, or else an autosave."""

    project: Project
    path: Path
    warning: str | None = None

    @classmethod
    def for_source(cls, source: Source) -> "Document":
        """With the earlier work on this dataset, if there is any."""
        identity = os.fsencode(json.dumps({name: value for name, value in asdict(source).items() if value}))
        path = _autosaves() / f"{hashlib.sha256(identity).hexdigest()[:16]}{SUFFIX}"
        if not path.exists():
            return cls(Project(source), path)
        try:
            return cls(replace(load_project(path), source=source), path)
        except InspectorError as error:
            kept = path.replace(path.with_suffix(f".{path.stat().st_mtime_ns}.unreadable"))
            return cls(Project(source), path, f"The autosave could not be opened and was kept as {kept}. {error}")

    @classmethod
    def for_file(cls, path: str) -> "Document":
        return cls(load_project(path), Path(path))

    @property
    def is_autosave(self) -> bool:
        return self.path.parent == _autosaves()

    def moved_to(self, source: Source) -> "Document":
        """This work on another dataset, unless that one has an autosave of its own."""
        project = replace(self.project, source=source)
        if not self.is_autosave:
            return Document(project, self.path)
        other = Document.for_source(source)
        return other if other.project.palette else Document(project, other.path)

    def save(self) -> None:
        save_project(self.project, self.path)


def recent_files() -> list[str]:
    """Project files and autosaves, the latest first."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return [path for path in json.loads(_recent_list().read_bytes())["files"] if os.path.isfile(path)]
    return []


def note_recent(document: Document) -> None:
    files = list(dict.fromkeys([str(document.path), *recent_files()]))[:_RECENT_COUNT]
    write_atomically(_recent_list(), json.dumps({"version": _RECENT_VERSION, "files": files}))


def _autosaves() -> Path:
    return data_folder() / "autosave"


def _recent_list() -> Path:
    return data_folder() / "recent.json"

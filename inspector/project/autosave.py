"""Keeps the work on each dataset in the user's data folder, and remembers what was open."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from inspector.basics.errors import InspectorError
from inspector.dataset import Source
from inspector.dataset.model import ANSWER_FIELDS, PATH_FIELDS
from inspector.project.document import Document
from inspector.project.file import SUFFIX
from inspector.storage import data_folder, write_atomically

_RECENT_VERSION = 1
_RECENT_COUNT = 10


def autosave_path(source: Source) -> Path:
    """Returns the autosave's path. Its name is a released format: a hash of the source without its answers."""
    given = {name: value for name, value in vars(source).items() if value and name not in ANSWER_FIELDS}
    identity = given | {name: os.path.normcase(given[name]) for name in PATH_FIELDS if name in given}
    return _autosaves() / f"{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]}{SUFFIX}"


def is_autosave(document: Document) -> bool:
    return document.path.parent == _autosaves()


def set_aside(autosave: Path, why: str) -> Path:
    """Renames an autosave so that it is neither used nor overwritten, and returns its new path."""
    return autosave.replace(autosave.with_suffix(f".{autosave.stat().st_mtime_ns}.{why}"))


def saved_work() -> list[Document]:
    """Returns all readable autosaves and recent project files, the one that was changed last first."""
    found = []
    for path in {*_autosaves().glob(f"*{SUFFIX}"), *map(Path, recent_files())}:
        with suppress(InspectorError, OSError):
            found.append((path.stat().st_mtime_ns, Document.load(path)))
    return [document for _, document in sorted(found, key=lambda timed: -timed[0])]


def recent_files() -> list[str]:
    """Returns the project files and autosaves that were open, the latest first."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return [path for path in json.loads(_recent_list().read_bytes())["files"] if os.path.isfile(path)]
    return []


def note_recent(document: Document) -> None:
    files = list(dict.fromkeys([str(document.path), *recent_files()]))[:_RECENT_COUNT]
    with suppress(InspectorError):  # The next start then opens earlier work, and nothing is lost.
        write_atomically(_recent_list(), json.dumps({"version": _RECENT_VERSION, "files": files}), sync=False)


def _autosaves() -> Path:
    return data_folder() / "autosave"


def _recent_list() -> Path:
    return data_folder() / "recent.json"

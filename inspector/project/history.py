"""Keeps each project's undo history in the user's data folder, so that a shared project carries no deleted work.

A history is one file that is replaced whole, so two windows cannot mix their steps. Whatever goes wrong with it, the
project opens and saves without.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

import msgspec

from inspector.basics.errors import InspectorError
from inspector.project.file import project_from
from inspector.project.model import Project
from inspector.project.steps import Difference, Lines, Stack, Step
from inspector.storage import data_folder, write_atomically
from inspector.storage.paths import fingerprint
from inspector.storage.writing import rename

_MOST_BYTES = 4 * 2**20
"""The steps of Undo are cut off at this size, and so are those of Redo, since every edit writes them all."""
_MOST_FILES = 100
_SUFFIX, _DRAFT_SUFFIX = ".history-1", ".draft-1"
_UNUSABLE = (OSError, ValueError, InspectorError, msgspec.MsgspecError)


class _Header(msgspec.Struct):
    """The header is the file's first line, so that a search reads no steps."""

    place: bytes
    """Paths and labels are bytes, since a file's name need not be valid Unicode."""
    project_checksum: int
    body_checksum: int


class _StoredStep(msgspec.Struct, array_like=True):
    label: bytes
    place: bytes
    patch: Difference


class _Stored(msgspec.Struct):
    place: bytes
    """The project lay here when the history was written."""
    end: Lines
    """The project had this text when the history was written. The patches start from it."""
    done: list[_StoredStep]
    undone: list[_StoredStep]


@dataclass
class History:
    done: Stack = field(default_factory=Stack)
    undone: Stack = field(default_factory=Stack)

    @contextmanager
    def saved_with(self, path: Path, text: Lines) -> Iterator[None]:
        """Stores the history if the block, which writes the project, succeeds.

        A draft is written first. After a kill, the draft counts if the project was written, and else the old history.
        """
        file = _file_for(path)
        has_draft = False
        with suppress(*_UNUSABLE):
            if self.done.steps or self.undone.steps:
                _write(file.with_suffix(_DRAFT_SUFFIX), *self._packed(path, text))
                has_draft = True
        yield
        with suppress(OSError):
            if has_draft:
                rename(file.with_suffix(_DRAFT_SUFFIX), file)
            elif not (self.done.steps or self.undone.steps):  # Any history here is that of a project that is gone.
                file.unlink()

    def store_unless_current(self, path: Path, text: Lines) -> None:
        """Stores the history after another program's change. Another window's own steps tell more, and stay."""
        file = _file_for(path)
        if not (_ends_in(file.with_suffix(_DRAFT_SUFFIX), path) or _ends_in(file, path)):
            with suppress(*_UNUSABLE):
                _write(file, *self._packed(path, text))

    def _packed(self, path: Path, text: Lines) -> tuple[_Header, bytes]:
        place = os.fsencode(os.path.realpath(path))
        done, undone = (_stored(stack.below(text)) for stack in (self.done, self.undone))
        body = msgspec.msgpack.encode(_Stored(place, text, done, undone))
        return _Header(place, zlib.crc32(b"\n".join(text)), zlib.crc32(body)), body


def load_history(path: Path, project: Project) -> tuple[History, Project]:
    """Returns the history of the project at this path, and the project that it ends in, which may be an earlier one."""
    file = _file_for(path)
    with suppress(*_UNUSABLE):
        if _ends_in(file.with_suffix(_DRAFT_SUFFIX), path):
            rename(file.with_suffix(_DRAFT_SUFFIX), file)
    _drop_the_oldest(keep=file)
    with suppress(*_UNUSABLE):
        if not file.exists():
            _follow_move(path, file)
        header, body = _read(file)
        if header.body_checksum == zlib.crc32(body):
            stored, place = msgspec.msgpack.decode(body, type=_Stored), os.path.realpath(path)
            stacks = (
                Stack(_steps(steps, os.fsdecode(stored.place), place), stored.end)
                for steps in (stored.done, stored.undone)
            )
            return History(*stacks), project_from(b"\n".join(stored.end), path)
    return History(), project


def _file_for(path: Path) -> Path:
    return data_folder() / "history" / f"{fingerprint(path)}{_SUFFIX}"


def _write(file: Path, header: _Header, body: bytes) -> None:
    write_atomically(file, b"%b\n%b" % (msgspec.json.encode(header), body), sync=False)


def _header(file: Path) -> _Header:
    with file.open("rb") as opened:
        return msgspec.json.decode(opened.readline(), type=_Header)


def _read(file: Path) -> tuple[_Header, bytes]:
    header, _, body = file.read_bytes().partition(b"\n")
    return msgspec.json.decode(header, type=_Header), body


def _ends_in(file: Path, path: Path) -> bool:
    with suppress(*_UNUSABLE):
        return _header(file).project_checksum == zlib.crc32(path.read_bytes())
    return False


def _follow_move(path: Path, file: Path) -> None:
    """Takes over the history of a project file that is gone, if it had exactly the text of this one."""
    own = zlib.crc32(path.read_bytes())
    for other in file.parent.glob(f"*{_SUFFIX}"):
        with suppress(*_UNUSABLE):
            header = _header(other)
            if header.project_checksum == own and not os.path.exists(header.place):
                header, body = _read(other)
                header.place = os.fsencode(os.path.realpath(path))
                _write(file, header, body)
                other.unlink()
                return


def _drop_the_oldest(keep: Path) -> None:
    """Drafts and temporary files that a kill has left count as histories, and so go in their turn."""
    with suppress(OSError):
        others = sorted(set(keep.parent.iterdir()) - {keep}, key=os.path.getmtime, reverse=True)
        for file in others[_MOST_FILES - 1 :]:
            file.unlink()


def _stored(steps: list[Step]) -> list[_StoredStep]:
    sizes = accumulate(sum(len(change[2]) for change in step.patch if change) for step in reversed(steps))
    count = max(1, sum(size <= _MOST_BYTES for size in sizes))
    return [
        _StoredStep(step.label.encode(errors="surrogatepass"), os.fsencode(step.place), step.patch)
        for step in steps[-count:]
    ]


def _steps(stored: list[_StoredStep], old: str, new: str) -> list[Step]:
    """Follows a project from its old path to its new. An earlier file of it that is gone may have moved along."""

    def now(place: str) -> str:
        if place == old:
            return new
        with suppress(ValueError):  # Another drive.
            moved = os.path.normpath(os.path.join(new, os.path.relpath(place, old)))
            return place if os.path.exists(place) or not os.path.exists(moved) else moved
        return place

    return [
        Step(step.label.decode(errors="surrogatepass"), now(os.fsdecode(step.place)), step.patch) for step in stored
    ]

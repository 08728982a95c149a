"""A document is an open project, with its undo history and the file that every edit is written to."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from inspector.basics.errors import InspectorError
from inspector.dataset import Source
from inspector.project.file import load_project, project_text, save_project, with_own_patches
from inspector.project.history import History, load_history
from inspector.project.locking import locked
from inspector.project.model import Project
from inspector.project.steps import Lines, Stack, Step

Edit = Callable[[Project], Project]

_THEIR_CHANGES = "Changes by another program"


class Document:
    """Edits are functions, applied after the file is reread, so they never overwrite another program's change.

    Saving does not wait for the disk. The window syncs the file in the background.
    """

    def __init__(self, project: Project, path: Path) -> None:
        self.project, self.path = project, path
        self.failure: InspectorError | None = None
        """This is why the file lacks the latest edits, if it does."""
        self._stored: Project | None = None
        self._stamp: tuple[int, int, int] | None = None
        self._typing_in: str | None = None
        self._has_unsaved_steps = False
        self._last_text: tuple[Project, Path, str] | None = None

    @classmethod
    def load(cls, path: Path) -> "Document":
        stamp = _stamp(path)
        document = cls(load_project(path), path)
        document._stored, document._stamp = document.project, stamp
        return document

    @cached_property
    def history(self) -> History:
        """The history is read on first use, since most documents are only loaded to be listed."""
        if self._stored is None:
            return History()
        history, end = load_history(self.path, self._stored)
        if _files_of(end.source) != _files_of(self._stored.source):
            return History()
        if _with_work_of(end, self._stored) != self._stored:
            self._push(history.done, _THEIR_CHANGES, end)
            history.undone = Stack()
            history.store_unless_current(self.path, _lines(self._text(self._stored, self.path)))
        return history

    @property
    def done(self) -> list[Step]:
        return self.history.done.steps

    @property
    def undone(self) -> list[Step]:
        return self.history.undone.steps

    @property
    def has_work(self) -> bool:
        project = self.project
        return project != Project(project.source, other_mask_set=project.other_mask_set, landmarks=project.landmarks)

    def edit(self, label: str | None, edit: Edit, typing: bool = False) -> None:
        """Applies and saves an edit, which is an undo step if it has a label. Keystrokes in one field undo together."""
        with locked(self.path):
            self.catch_up()
            project = edit(self.project)
            if label and project != self.project:
                self._add_step(label, typing)
            self.project = project
            self.save()

    def undo(self) -> None:
        self._travel(self.history.done, self.history.undone)

    def redo(self) -> None:
        self._travel(self.history.undone, self.history.done)

    def catch_up(self) -> bool:
        """Takes in what another program has written, as an undo step. Returns whether that changed the project."""
        if not self._is_outdated:
            return False
        try:
            theirs = Document.load(self.path)
        except InspectorError as error:
            self.failure = error
            return False
        merged = theirs.project.with_change(self._stored or Project(self.project.source), self.project)
        _ = self.history  # It is read against the project that was loaded.
        self._stored, self._stamp = theirs.project, theirs._stamp
        if merged == self.project:
            return False
        self._add_step(_THEIR_CHANGES)
        self.project = merged
        self.history.store_unless_current(self.path, _lines(self._text(merged, self.path)))
        return True

    def save(self) -> None:
        """Writes the project if it is new. A file that was changed elsewhere and cannot be read is left alone."""
        if self._is_outdated:
            return
        try:
            if self.project != self._stored or self._has_unsaved_steps or not self.path.exists():
                self.save_as(self.path)
            self.failure = None
        except InspectorError as error:
            self.failure = error

    def save_as(self, path: Path) -> None:
        self.project = with_own_patches(self.project, path)
        history, text = self.history, self._text(self.project, path)
        with history.saved_with(path, _lines(text)):
            save_project(self.project, path, sync=False, text=text)
        self._has_unsaved_steps = False
        self.path, self._stored, self._stamp, self.failure = path, self.project, _stamp(path), None

    @property
    def _is_outdated(self) -> bool:
        return _stamp(self.path) not in (None, self._stamp)

    def _add_step(self, label: str, typing: bool = False) -> None:
        if not (typing and self._typing_in == label):
            self._push(self.history.done, label, self.project)
        self._typing_in = label if typing else None
        self.history.undone = Stack()

    def _push(self, stack: Stack, label: str, project: Project) -> None:
        stack.push(Step(label, os.path.realpath(self.path), project=project), _lines(self._text(project, self.path)))

    def _text(self, project: Project, path: Path) -> str:
        """Remembers the latest text, since the project that was saved last is the one that the next step keeps."""
        if not (self._last_text and self._last_text[0] is project and self._last_text[1] == path):
            self._last_text = project, path, project_text(project, path)
        return self._last_text[2]

    def _travel(self, origin: Stack, destination: Stack) -> None:
        with locked(self.path):
            if not self.catch_up() and origin.steps:
                label, project = origin.pop()
                self._push(destination, label, self.project)
                self.project = _with_work_of(project, self.project)
                self._typing_in, self._has_unsaved_steps = None, True
            self.save()


def _with_work_of(other: Project, now: Project) -> Project:
    """Undo changes the work. Where the dataset lies, how it is read and where it is exported to all stay."""
    return replace(other, source=now.source, out=now.out, other_mask_set=now.other_mask_set, landmarks=now.landmarks)


def _files_of(source: Source) -> tuple[str | None, ...]:
    return (source.path, source.masks, source.mask_set, source.labels, source.boxes, source.annotations)


def _lines(text: str) -> Lines:
    return text.encode().split(b"\n")


def _stamp(path: Path) -> tuple[int, int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return (status.st_ino, status.st_mtime_ns, status.st_size)
    return None

"""A document is an open project, with its undo history and the file that every edit is written to."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from inspector.basics.errors import InspectorError
from inspector.project.file import load_project, save_project
from inspector.project.model import Project

Edit = Callable[[Project], Project]

_UNDO_DEPTH = 500


class Step(NamedTuple):
    label: str
    project: Project
    """Undoing or redoing the step leads to this project."""


class Document:
    """Edits are functions, applied after the file is reread, so they never overwrite another program's change.

    Saving does not wait for the disk. The window syncs the file in the background.
    """

    def __init__(self, project: Project, path: Path) -> None:
        self.project, self.path = project, path
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self.failure: InspectorError | None = None
        """This is why the file lacks the latest edits, if it does."""
        self._stored: Project | None = None
        self._stamp: tuple[int, int, int] | None = None
        self._typing_in: str | None = None

    @classmethod
    def load(cls, path: Path) -> "Document":
        stamp = _stamp(path)
        document = cls(load_project(path), path)
        document._stored, document._stamp = document.project, stamp
        return document

    @property
    def has_work(self) -> bool:
        project = self.project
        return project != Project(project.source, other_mask_set=project.other_mask_set, landmarks=project.landmarks)

    def edit(self, label: str | None, edit: Edit, typing: bool = False) -> None:
        """Applies and saves an edit, which is an undo step if it has a label. Keystrokes in one field undo together."""
        self.catch_up()
        project = edit(self.project)
        if label and project != self.project:
            self._add_step(label, typing)
        self.project = project
        self.save()

    def undo(self) -> None:
        self._travel(self.done, self.undone)

    def redo(self) -> None:
        self._travel(self.undone, self.done)

    def catch_up(self) -> bool:
        """Takes in what another program has written, as an undo step. Returns whether that changed the project."""
        if not self._is_outdated:
            return False
        try:
            theirs = Document.load(self.path)
        except InspectorError as error:
            self.failure = error
            return False
        unsaved = (self._stored or Project(self.project.source)).change_to(self.project)
        self._stored, self._stamp = theirs.project, theirs._stamp
        merged = theirs.project.changed(unsaved)
        if merged == self.project:
            return False
        self._add_step("Changes by another program")
        self.project = merged
        return True

    def save(self) -> None:
        """Writes the project if it is new. A file that was changed elsewhere and cannot be read is left alone."""
        if self._is_outdated:
            return
        try:
            if self.project != self._stored or not self.path.exists():
                self.save_as(self.path)
            self.failure = None
        except InspectorError as error:
            self.failure = error

    def save_as(self, path: Path) -> None:
        save_project(self.project, path, sync=False)
        self.path, self._stored, self._stamp, self.failure = path, self.project, _stamp(path), None

    @property
    def _is_outdated(self) -> bool:
        return _stamp(self.path) not in (None, self._stamp)

    def _add_step(self, label: str, typing: bool = False) -> None:
        if not (typing and self._typing_in == label):
            self.done = [*self.done[-_UNDO_DEPTH:], Step(label, self.project)]
        self._typing_in = label if typing else None
        self.undone = []

    def _travel(self, origin: list[Step], destination: list[Step]) -> None:
        """Undo changes the work. Where the dataset lies, how it is read and where it is exported to all stay."""
        if not self.catch_up() and origin:
            step, now = origin.pop(), self.project
            destination.append(Step(step.label, now))
            self.project = replace(step.project, source=now.source, out=now.out, landmarks=now.landmarks)
            self._typing_in = None
        self.save()


def _stamp(path: Path) -> tuple[int, int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return (status.st_ino, status.st_mtime_ns, status.st_size)
    return None

"""Undo and redo, as lists of earlier and later projects."""

from dataclasses import dataclass, replace

from inspector.dataset import Source
from inspector.project.model import Project

_DEPTH = 500


@dataclass(frozen=True)
class _Change:
    project: Project
    label: str


class History:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._undone: list[_Change] = []
        self._done: list[_Change] = []
        self._open_edit: str | None = None

    @property
    def undo_label(self) -> str | None:
        return self._done[-1].label if self._done else None

    @property
    def redo_label(self) -> str | None:
        return self._undone[-1].label if self._undone else None

    @property
    def earlier(self) -> list[Project]:
        """The oldest first."""
        return [change.project for change in self._done]

    def commit(self, project: Project, label: str, typing: bool = False) -> None:
        """Keystrokes in one field, marked by `typing` and the same label, undo together."""
        if not (typing and self._open_edit == label):
            self._done = [*self._done[-_DEPTH:], _Change(self.project, label)]
        self._open_edit = label if typing else None
        self._undone.clear()
        self.project = project

    def move_to(self, source: Source) -> None:
        """How the files are read is no step, since undoing it would need them opened again."""
        self.project = replace(self.project, source=source)
        for changes in (self._done, self._undone):
            changes[:] = [_Change(replace(change.project, source=source), change.label) for change in changes]

    def undo(self) -> None:
        self._step(self._done, self._undone)

    def redo(self) -> None:
        self._step(self._undone, self._done)

    def _step(self, source: list[_Change], target: list[_Change]) -> None:
        if source:
            change = source.pop()
            target.append(_Change(self.project, change.label))
            self.project, self._open_edit = change.project, None

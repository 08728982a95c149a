"""Keeps the dataset's decisions up to date in the background, and stores the user's answers in the project."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.basics.decisions import Decision
from inspector.gui.shell.opener import Opener
from inspector.gui.state.workspace import Workspace
from inspector.labeling.account import Account, account_of
from inspector.palette.white import with_meaning

_JOB = "decisions"


class Questions(QObject):
    changed = Signal()
    first_asked = Signal()
    """The dataset that was just opened has open questions."""

    def __init__(self, workspace: Workspace, opener: Opener) -> None:
        super().__init__(workspace)
        self._workspace, self._opener = workspace, opener
        self.account: Account | None = None
        self._inputs: tuple[object, ...] = ()
        workspace.opened.connect(self._forget)
        workspace.changed.connect(self._update)

    def answer(self, decision: Decision, answer: str) -> None:
        workspace, project = self._workspace, self._workspace.project
        if decision.code == "orientation":
            workspace.edit("Choose orientation", corrections=replace(project.corrections, orientation=answer))
        elif decision.code == "value-255" and project.palette:
            corrections = replace(project.corrections, guessed_255=False)
            workspace.edit("Say what 255 means", palette=with_meaning(project.palette, answer), corrections=corrections)
        elif decision.code == "mask-set":
            self._opener.answer_mask_set(answer)
        else:
            workspace.read_anew(**{decision.question.keyword: answer})

    def _forget(self) -> None:
        self._workspace.jobs.drop(_JOB)
        self.account, self._inputs = None, ()
        self.changed.emit()

    def _update(self) -> None:
        workspace = self._workspace
        inputs = (workspace.dataset, workspace.project.palette, workspace.project.corrections)
        if workspace.scan_complete and inputs != self._inputs:
            self._inputs = inputs
            gather = partial(account_of, workspace.scan, workspace.choice, workspace.project.corrections)
            workspace.jobs.start(_JOB, lambda work: gather(), self._show)

    def _show(self, account: Account) -> None:
        is_first, self.account = self.account is None, account
        self.changed.emit()
        if is_first and account.unsure:
            self.first_asked.emit()

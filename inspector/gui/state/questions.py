"""Keeps the dataset's decisions up to date in the background, and stores the user's answers in the project."""

from PySide6.QtCore import QObject, Signal

from inspector.basics.decisions import Decision
from inspector.gui.state.derived import Derived
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.labeling.account import Account
from inspector.palette.white import with_meaning


class Questions(QObject):
    changed = Signal()
    first_asked = Signal()
    """The dataset that was just opened has open questions."""
    mask_set_chosen = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._derived = Derived(workspace, "decisions", _key, lambda now, work: now.context.account)
        self.account: Account | None = None
        workspace.closing.connect(self._forget)
        workspace.changed.connect(self._derived.get)
        self._derived.changed.connect(self._show)

    def answer(self, decision: Decision, answer: str) -> None:
        workspace = self._workspace
        if decision.code == "orientation":
            workspace.set("Choose orientation", {"corrections.orientation": answer})
        elif decision.code == "value-255" and workspace.project.palette:
            change = {"palette": with_meaning(workspace.palette, answer), "corrections.guessed_255": False}
            workspace.set("Say what 255 means", change)
        elif decision.code == "mask-set":
            self.mask_set_chosen.emit(answer)
        else:
            if decision.code == "annotation-format" and answer != decision.chosen and workspace.project.palette:
                painted_with = workspace.palette if workspace.project.corrections.reserved else None
                workspace.set("Drop the palette", {"palette": None, "painted_with": painted_with})
                workspace.news.emit("These labels have other values, so your palette was dropped. Undo restores it.")
            workspace.read_anew(**{decision.question.keyword: answer})

    def _forget(self) -> None:
        self.account = None
        self.changed.emit()

    def _show(self) -> None:
        is_first, self.account = self.account is None, self._derived.value
        self.changed.emit()
        if is_first and self.account and self.account.unsure:
            self.first_asked.emit()


def _key(inspection: Inspection) -> object:
    return (inspection.project.palette, inspection.project.corrections)

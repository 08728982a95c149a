"""The history names the steps of Undo and Redo: in the menu, on the Undo button, and in the status bar once taken."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton

from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import action_button, literal, tip
from inspector.gui.state.workspace import Workspace

_NARROWEST, _WIDEST, _PADDING = 64, 340, 20


class _UndoButton(QToolButton):
    """This button names the step to undo. Its size ignores the name, or it would move away from the pointer."""

    def __init__(self, action: QAction) -> None:
        super().__init__()
        self.setDefaultAction(action)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMaximumWidth(_WIDEST)

    def name_step(self, text: str) -> None:
        self.setAccessibleName(text)
        short = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width() - _PADDING)
        self.defaultAction().setIconText(literal(short))

    def sizeHint(self) -> QSize:
        return QSize(_NARROWEST, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.name_step(self.accessibleName())


class History(QObject):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__(workspace)
        self._workspace, self._actions = workspace, actions
        self.undo_button, self.redo_button = _UndoButton(actions["undo"]), action_button(actions["redo"])
        actions["redo"].setIconText("Redo")  # The bar only has room for one step's name.
        actions.on(undo=partial(self._travel, "undo", workspace.undo, "Undone"))
        actions.on(redo=partial(self._travel, "redo", workspace.redo, "Redone"))
        workspace.changed.connect(self._name_steps)
        self._name_steps()

    def _next_step(self, name: str) -> str | None:
        document = self._workspace.document
        steps = document and (document.done if name == "undo" else document.undone)
        return steps[-1].label if steps else None

    def _travel(self, name: str, travel: Callable[[], None], verb: str) -> None:
        step = self._next_step(name)
        travel()
        # Another program's edit may have arrived instead.
        if step and step == self._next_step("redo" if name == "undo" else "undo"):
            self._workspace.hint.emit(f"{verb}: {step}")

    def _name_steps(self) -> None:
        for name in ("undo", "redo"):
            action, step = self._actions[name], self._next_step(name)
            text = f"{name.capitalize()}: {step}" if step else name.capitalize()
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setEnabled(step is not None)
            action.setText(literal(text))
            action.setToolTip(tip(f"{text}  ({keys})" if step else f"There is nothing to {name}"))
            if name == "undo":
                self.undo_button.name_step(text)

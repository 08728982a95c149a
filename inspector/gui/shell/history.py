"""The history names the steps of Undo and Redo: in the menu, on their buttons, and in the status bar once taken."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QSizePolicy, QWidget

from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import action_button, literal, tip
from inspector.gui.state.workspace import Workspace

_NARROWEST, _WIDEST, _PADDING, _GAP = 56, 300, 22, 8


class _StepButtons(QWidget):
    """These buttons are as wide as their steps' names, room permitting. Under the pointer they stay in place."""

    def __init__(self, undo: QAction, redo: QAction) -> None:
        super().__init__()
        self._buttons = [action_button(undo), action_button(redo)]
        for button in self._buttons:
            button.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def name_steps(self, texts: Sequence[str]) -> None:
        for button, text in zip(self._buttons, texts, strict=True):
            button.setAccessibleName(text)
        if not self.underMouse():
            self._place()
        self._write()

    def sizeHint(self) -> QSize:
        return QSize(2 * _NARROWEST + _GAP, self._buttons[0].sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Leave):
            self._place()
            self._write()
        return super().event(event)

    def _place(self) -> None:
        """Puts the buttons at the right end. Each may take half of the room, and what the other leaves."""
        advance, room = self.fontMetrics().horizontalAdvance, self.width() - _GAP
        undo, redo = (min(max(advance(one.accessibleName()) + _PADDING, _NARROWEST), _WIDEST) for one in self._buttons)
        undo = min(undo, max(room // 2, room - redo))
        redo = min(redo, room - undo)
        self._buttons[0].setGeometry(room - redo - undo, 0, undo, self.height())
        self._buttons[1].setGeometry(self.width() - redo, 0, redo, self.height())

    def _write(self) -> None:
        for button in self._buttons:
            text, room = button.accessibleName(), button.width() - _PADDING + 2
            short = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
            verb, _, step = text.partition(": ")
            button.defaultAction().setIconText(literal(short) if short.startswith(f"{verb}: {step[:2]}") else verb)


class History(QObject):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__(workspace)
        self._workspace, self._actions = workspace, actions
        self.buttons = _StepButtons(actions["undo"], actions["redo"])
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
        texts = []
        for name in ("undo", "redo"):
            action, step = self._actions[name], self._next_step(name)
            text = f"{name.capitalize()}: {step}" if step else name.capitalize()
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setEnabled(step is not None)
            action.setText(literal(text))
            action.setToolTip(tip(f"{text}  ({keys})" if step else f"There is nothing to {name}"))
            texts.append(text)
        self.buttons.name_steps(texts)

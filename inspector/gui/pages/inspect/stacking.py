"""This module puts the image beside its mask or above it, whichever shows them larger, until the user chooses."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from inspector.gui.canvas.tiling import best_columns
from inspector.gui.kit.actions import Actions
from inspector.gui.state.workspace import Workspace

_MODES = ("side", "stacked")


class Stacking(QObject):
    """Stacking chooses the panes' arrangement by the most common size, so that it holds from sample to sample."""

    changed = Signal()

    def __init__(self, canvas: QWidget, workspace: Workspace, actions: Actions) -> None:
        super().__init__(canvas)
        self._canvas, self._workspace, self._actions = canvas, workspace, actions
        self.is_automatic = True
        actions.on(**dict.fromkeys(_MODES, self._leave_to_user))
        workspace.changed.connect(self._choose)
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show):
            self._choose()
        return False

    def _leave_to_user(self) -> None:
        if self._actions["stacked"].isEnabled():  # With a single pane there was nothing to choose.
            self.is_automatic = False

    def _choose(self) -> None:
        side, stacked = (self._actions[mode] for mode in _MODES)
        has_two_panes = stacked.isEnabled() and (side.isChecked() or stacked.isChecked())
        size = next(iter(self._workspace.scan.sizes), None)
        if not (self.is_automatic and has_two_panes and size and self._canvas.isVisible()):
            return
        best = stacked if best_columns(2, size, self._canvas.size()) == 1 else side
        if not best.isChecked():
            best.setChecked(True)
            self.changed.emit()

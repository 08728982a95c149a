"""Holds what the pages have in common."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QPushButton, QWidget

from inspector.gui.kit.widgets import column, framed, scrolling
from inspector.gui.state.derived import Derived
from inspector.gui.state.workspace import Workspace


class Page(QFrame):
    """Only the page in sight keeps up with the workspace."""

    status = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("page")
        self.workspace = workspace
        workspace.changed.connect(self._refresh_if_visible)

    def follow(self, *results: Derived[Any]) -> None:
        for result in results:
            result.changed.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        """Shows the workspace's present state."""

    def warm_up(self) -> None:
        """Starts what would make the first visit slow."""

    def shut_down(self) -> None:
        """Ends the page's threads and processes."""

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _refresh_if_visible(self) -> None:
        if self.isVisible():
            self.refresh()


def offer_buttons(is_current: bool, *areas: QWidget) -> None:
    """Disables the buttons of a stale result. Its remedies were made for an earlier project, and would undo edits."""
    for area in areas:
        for widget in area.findChildren(QPushButton):
            widget.setEnabled(is_current)


def side_panel(settings: QLayout, main_button: QWidget, width: int = 340) -> QFrame:
    """Returns a panel of settings that scroll, above a button that stays in sight."""
    settings.setContentsMargins(12, 12, 2, 0)  # The scroll bar has the rest of the right margin.
    panel = framed(column(scrolling(settings, "panel"), column(main_button, margin=12), spacing=0), "panel")
    panel.setFixedWidth(width)
    return panel

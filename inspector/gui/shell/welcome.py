"""The window shows this page while no dataset is open."""

from PySide6.QtWidgets import QFrame

from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import STRETCH, button, column, framed, label, row
from inspector.gui.state.workspace import Workspace

_INVITATION = "Drop a dataset's folder or archive here. Its images, labels and splits are found for you."


class Welcome(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("page")
        self._jobs = workspace.jobs
        self._title = label(role="title")
        ways = row(
            button("Open folder…", actions["open"].trigger, "primary"),
            button("Open project…", actions["open_project"].trigger),
            button("Open the demo", actions["open_demo"].trigger),
            STRETCH,
        )
        self._ways = framed(column(label(_INVITATION, "dim"), ways, spacing=14))
        self.setLayout(row(STRETCH, column(STRETCH, self._title, self._ways, STRETCH), STRETCH))
        self._jobs.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        is_opening = "open" in self._jobs.active
        self._title.setText("Opening…" if is_opening else "No dataset is open")
        self._ways.setVisible(not is_opening)

"""These commands copy the current sample's path, show its file, or save a picture of it."""

import os
import sys
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QProcess, Qt, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from inspector.basics.errors import InspectorError
from inspector.dataset import Dataset
from inspector.dataset.guard import check_file
from inspector.gui.kit.actions import Actions
from inspector.gui.pages.grid.commands import MARKING
from inspector.gui.state.workspace import Workspace

_COMMANDS = ("copy_image_path", "copy_target_path", "reveal", "save_view")


class SampleCommands(QObject):
    def __init__(self, workspace: Workspace, actions: Actions, views: Sequence[QWidget]) -> None:
        """Each view gets the commands as its context menu. The first one in sight is saved as the picture."""
        super().__init__(views[0])
        self._workspace, self._actions, self._views = workspace, actions, views
        actions.on(copy_image_path=partial(self._copy, 0), copy_target_path=partial(self._copy, -1))
        actions.on(reveal=self._reveal, save_view=self._save_view)
        line = QAction(self)
        line.setSeparator(True)
        for view in views:
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            view.addActions([*(actions[name] for name in _COMMANDS), line])
            view.addActions([actions[name] for name in (*MARKING, "copies", "similar")])
        workspace.opened.connect(self._follow_dataset)
        self._follow_dataset()

    def _follow_dataset(self) -> None:
        sample = self._workspace.focus.sample
        for name in _COMMANDS:
            self._actions[name].setEnabled(sample is not None)
        self._actions["copy_target_path"].setVisible(sample is None or len(sample.ids) > 1)
        if sample:
            self._actions["copy_target_path"].setText(f"Copy the path of the {self._workspace.dataset.partner}")

    def _copy(self, place: int) -> None:
        if sample := self._workspace.focus.sample:
            QApplication.clipboard().setText(sample.ids[place])
            self._workspace.hint.emit(f"Copied {sample.ids[place]}")

    def _reveal(self) -> None:
        """Opens the sample's folder. Only Windows and macOS have a standard way to select the file in it."""
        if sample := self._workspace.focus.sample:
            command = {"win32": ("explorer", "/select,"), "darwin": ("open", "-R")}.get(sys.platform)
            if command:
                QProcess.startDetached(command[0], [command[1], sample.files[0]])
            elif not QDesktopServices.openUrl(QUrl.fromLocalFile(os.path.dirname(sample.files[0]))):
                self._workspace.problem.emit(f"No file manager answered. The file is {sample.image}")

    def _save_view(self) -> None:
        workspace = self._workspace
        workspace.page_wanted.emit("Inspect")
        view = next(view for view in self._views if view.isVisible())
        picture = view.grab().toImage()
        name = os.path.basename(workspace.focus.sample.name if workspace.focus.sample else "")
        suggestion = os.path.join(os.path.expanduser("~"), f"{name}-view.png")
        if path := QFileDialog.getSaveFileName(view, "Save the view", suggestion, "Pictures (*.png *.jpg)")[0]:
            target = path if os.path.splitext(path)[1] else f"{path}.png"
            save = partial(_save, picture, target, workspace.dataset)
            workspace.jobs.start("save view", lambda work: save(), workspace.hint.emit, lasting=True)


def _save(picture: QImage, path: str, dataset: Dataset) -> str:
    check_file(path, dataset)
    if not picture.save(path):
        raise InspectorError(f"Cannot write {path}. Choose another folder, and end the name in .png.")
    return f"Wrote {path}"

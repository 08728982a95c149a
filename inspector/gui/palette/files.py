"""Loads and saves the palette through file dialogs."""

import os

from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.errors import InspectorError
from inspector.gui.workspace import Workspace
from inspector.palette import Palette

_SAVED_AS = {"Palette (*.json)": ("json", ".json"), "CSV (*.csv)": ("csv", ".csv"), "Python (*.py)": ("python", ".py")}


def load_palette(parent: QWidget, workspace: Workspace) -> None:
    if path := QFileDialog.getOpenFileName(parent, "Load a palette", workspace.dataset.source.path)[0]:
        workspace.edit_palette("Load palette", lambda _: Palette.load(path))


def save_palette(parent: QWidget, workspace: Workspace) -> None:
    suggestion = os.path.expanduser(f"~/{workspace.dataset.name}-palette")
    path, kind = QFileDialog.getSaveFileName(parent, "Save the palette", suggestion, ";;".join(_SAVED_AS))
    if not path:
        return
    format, suffix = _SAVED_AS[kind]
    typed_suffix = os.path.splitext(path)[1]
    try:
        # A suffix that the user typed outranks the list's first entry.
        losses = workspace.palette.save(
            path + suffix * (not typed_suffix), None if typed_suffix not in ("", suffix) else format
        )
    except InspectorError as error:
        losses = [str(error)]
    if losses:
        workspace.problem.emit(" ".join(losses))

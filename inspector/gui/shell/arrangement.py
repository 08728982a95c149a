"""Remembers how the user has arranged the window. It is a convenience, so nothing that goes wrong here is reported."""

import json
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QWidget

from inspector.basics.errors import InspectorError
from inspector.gui.canvas.canvas import PANE_MODES
from inspector.gui.kit.actions import Actions
from inspector.gui.pages.inspect.page import InspectPage
from inspector.storage import data_folder, write_atomically

_VERSION = 1


def restore_arrangement(window: QWidget, page: InspectPage, actions: Actions) -> None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(_file().read_bytes())
        window.restoreGeometry(QByteArray(bytes.fromhex(stored["geometry"])))
        if min(stored["panels"]) > 0:
            page.panels.setSizes(list(map(int, stored["panels"])))
        # Side by side was the default before the panes stacked by themselves, so it tells of no choice.
        is_automatic = bool(stored.get("automatic", stored["panes"] != "stacked"))
        if stored["panes"] in PANE_MODES:
            actions[stored["panes"]].trigger()
        page.viewer.stacking.is_automatic = is_automatic


def save_arrangement(window: QWidget, page: InspectPage, actions: Actions) -> None:
    arrangement = {
        "version": _VERSION,
        "geometry": bytes(window.saveGeometry().data()).hex(),
        "panels": page.panels.sizes(),
        "panes": actions.checked(*PANE_MODES, "grid"),
        "automatic": page.viewer.stacking.is_automatic,
    }
    with suppress(InspectorError):
        write_atomically(_file(), json.dumps(arrangement))


def _file() -> Path:
    return data_folder() / "window.json"

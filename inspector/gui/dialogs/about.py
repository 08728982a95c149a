"""Says what this program is, with the versions that a bug report needs."""

import platform
from importlib import metadata

from PySide6.QtWidgets import QApplication, QWidget

from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.widgets import STRETCH, Growing, button, column, label, row
from inspector.version import __version__

_LIBRARIES = ("numpy", "pillow", "torch", "torchvision", "PySide6-Essentials", "pyqtgraph")
_PURPOSE = (
    "Finds and fixes the faults in an image and mask dataset before training does. It never writes into your data."
)


def show_about(parent: QWidget) -> None:
    dialog, title = Dialog(parent, "About"), f"Dataset Inspector {__version__}"
    system = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    versions = "\n".join([system, *map(_version, _LIBRARIES)])
    icon = label()
    icon.setPixmap(parent.windowIcon().pixmap(64, 64))
    text = column(
        label(title, "title"), label(_PURPOSE, wrap=True), label(versions, "code"), label("MIT licensed.", "dim")
    )
    copy = button("Copy the versions", lambda: QApplication.clipboard().setText(f"{title}\n{versions}"))
    choices = row(STRETCH, copy, button("Close", dialog.accept, "primary"))
    body = row(column(icon, STRETCH), Growing(text), spacing=18)
    dialog.present(column(body, choices, margin=18, spacing=14), 480)


def _version(library: str) -> str:
    try:
        return f"{library} {metadata.version(library)}"
    except metadata.PackageNotFoundError:
        return f"{library} is not installed"

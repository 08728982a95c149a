"""No model is downloaded before the user has agreed to this question."""

import os
from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.gui.dialogs.base import ask
from inspector.reviewing.models import Download


def ask_to_download(
    parent: QWidget,
    feature: str,
    download: Download,
    without: str,
    answers: Mapping[str, Callable[[], object]],
    on_cancel: Callable[[], object] | None = None,
) -> None:
    size = f" It is {download.bytes / 1e6:,.0f} MB." if download.bytes else ""
    question = (
        f"{feature} uses the model {download.name}, which is downloaded once from the Hugging Face Hub.{size} "
        f"It runs here, and no image leaves this machine.\n\n{without}"
    )
    dialog = ask(parent, "Download the model?", question, answers)
    if on_cancel:
        dialog.rejected.connect(on_cancel)


def choose_model_folder(parent: QWidget) -> str | None:
    folder = QFileDialog.getExistingDirectory(parent, "Choose the model's folder, which holds config.json")
    return os.path.normpath(folder) if folder else None

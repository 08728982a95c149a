"""Loads and saves the palette through file dialogs and the clipboard."""

import os
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.basics.errors import InspectorError
from inspector.dataset.guard import check_file
from inspector.gui.state.workspace import Workspace
from inspector.palette.formats import WRITABLE, Format, parse_label_map, read_palette, write_palette
from inspector.work import Work


def load_palette(parent: QWidget, workspace: Workspace) -> None:
    if path := QFileDialog.getOpenFileName(parent, "Load a palette", workspace.dataset.source.path)[0]:
        use = partial(workspace.use_palette, f"Load {os.path.basename(path)}")
        workspace.jobs.start("load palette", lambda work: read_palette(path), use)


def paste_palette(workspace: Workspace) -> None:
    if text := QGuiApplication.clipboard().text().strip("\r\n"):
        use = partial(workspace.use_palette, "Paste a label map")
        workspace.jobs.start("load palette", lambda work: parse_label_map(text), use)
    else:
        workspace.problem.emit("The clipboard holds no text. Copy a label map, or a Python dict or list of colors.")


def save_palette(parent: QWidget, workspace: Workspace) -> None:
    # Our own formats lead the list.
    formats = {_filter(format): format for format in sorted(WRITABLE.values(), key=_is_foreign)}
    suggestion = os.path.expanduser(f"~/{workspace.dataset.name}-palette")
    path, kind = QFileDialog.getSaveFileName(parent, "Save the palette", suggestion, ";;".join(formats))
    if not path:
        return
    format = formats.get(kind, WRITABLE["json"])
    typed_suffix = os.path.splitext(path)[1].lower()
    # A name that the user typed outranks the list's first entry, and an entry with another suffix.
    by_name = typed_suffix and (format.name == "json" or typed_suffix != _suffix(format))
    target = path if typed_suffix else path + _suffix(format)
    dataset, palette = workspace.dataset, workspace.palette

    def write(work: Work) -> list[str]:
        check_file(target, dataset, kind="palette")
        if target != path and os.path.exists(target):  # The dialog only asked about the name as it was typed.
            raise InspectorError(f"{target} exists. To replace it, choose it by its full name.")
        return write_palette(palette, target, None if by_name else format.name)

    def tell(losses: list[str]) -> None:
        if losses:
            workspace.problem.emit(" ".join(losses))

    workspace.jobs.start(("save palette", target), write, tell, lasting=True)


def _is_foreign(format: Format) -> bool:
    return not format.file_names[0].startswith(".")


def _suffix(format: Format) -> str:
    return "." + format.file_names[0].rpartition(".")[2]


def _filter(format: Format) -> str:
    title = f"{format.title}, {format.file_names[0]}" if _is_foreign(format) else format.title
    return f"{title} (*{_suffix(format)})"

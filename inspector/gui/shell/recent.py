"""The menu of recent work."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QMenu

from inspector.basics.errors import InspectorError
from inspector.demo import demo_path
from inspector.gui.kit.widgets import literal
from inspector.project.autosave import Document, recent_files


def list_recent(menu: QMenu, on_open: Callable[[str], object]) -> None:
    menu.clear()
    for path in recent_files():
        with suppress(InspectorError):
            menu.addAction(literal(_title(Document.for_file(path))), partial(on_open, path))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def _title(document: Document) -> str:
    source = document.project.source
    if not document.is_autosave:
        return str(document.path)
    masks = source.mask_set or source.masks
    return "The demo" if source.path == str(demo_path()) else source.path + f" · masks: {masks}" * bool(masks)

"""The toolbox frames a page's panes. While correcting, it has the tools at their left and the settings above."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QWidget

from inspector.gui.correcting.chooser import ClassButton
from inspector.gui.correcting.editor import MaskEditor
from inspector.gui.correcting.strokes import SIZES
from inspector.gui.kit import theme
from inspector.gui.kit.actions import TOOLS
from inspector.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    Growing,
    action_button,
    column,
    framed,
    label,
    menu_button,
    restyle,
    row,
    slider,
    tip,
)

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="60" viewBox="0 0 20 20"><path d="{}" fill="none" '
    'stroke="{}" stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round"/></svg>'
)
_PATHS = {
    "eraser": "M7 16 3 12l8-8 6 6-6 6zM7 8l6 6M11 16h6",
    "brush": "M17 3 9 9l2 2zM8 11c-3 0-2 4-5 5 4 2 7 0 6-4z",
    "polygon": "M4 8l7-5 6 4-2 9-8 1zM3 7h2v2H3zM10 2h2v2h-2zM16 6h2v2h-2zM14 15h2v2h-2zM6 16h2v2H6z",
    "fill": "M8 4l6 6-6 6-6-6zM8 4 6 2M2 10h12M16.5 12c-3 4-1 5 0 5s3-1 0-5z",
    "pick": "M11 5l4 4M13 7l3.5-3.5M12 6l-8 8-1 3 3-1 8-8",
    "pan": "M10 2v16M2 10h16M8 4l2-2 2 2M8 16l2 2 2-2M4 8l-2 2 2 2M16 8l2 2-2 2",
    "segment": "M3 17l8-8M13 2v3M13 9v3M8 7h1M15 7h3M16 4l1-1M16 10l1 1M10 4 9 3",
}


class Toolbox(QWidget):
    def __init__(self, editor: MaskEditor, panes: QWidget) -> None:
        super().__init__()
        self._editor, session, actions = editor, editor.session, editor.actions
        buttons = [action_button(actions[name]) for name in TOOLS]
        for name, widget in zip(TOOLS, buttons, strict=True):
            actions[name].setIcon(_icon(_PATHS[name]))
            actions[name].setIconVisibleInMenu(False)
            widget.setIconSize(QSize(20, 20))
            widget.setProperty("role", "tool")
            widget.setAccessibleName(actions[name].text())
        self.paint = ClassButton("Class to paint", session.workspace, session.choose_class)
        self.over = ClassButton("Paint only over", session.workspace, session.set_over, "any class", 124)
        self.brush_size = slider("Brush size", len(SIZES) - 1, 0)
        self.brush_size.setFixedWidth(80)
        self.brush_size.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._pixels = label(role="dim")
        self._size_row = framed(row(self.brush_size, self._pixels))
        self.status = ElidedLabel("small", Qt.TextElideMode.ElideRight)
        self._endings = framed(row(action_button(actions["finish"]), action_button(actions["cancel"]), spacing=4))
        whole = menu_button("Whole mask", editor.whole_masks.menu)
        whole.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        choices = (self.paint, label("over", "dim"), self.over, self._size_row, self._endings)
        self._bars = (
            framed(row(*choices, STRETCH, whole, margin=(8, 0, 8, 6))),
            framed(column(*buttons, STRETCH, margin=(8, 0, 6, 0), spacing=3)),
            framed(row(Growing(self.status), margin=(8, 3, 8, 0))),
        )
        middle = row(self._bars[1], Growing(panes), spacing=0)
        self.setLayout(column(self._bars[0], Growing(middle), self._bars[2], spacing=0))
        self.brush_size.valueChanged.connect(lambda place: session.set_width(SIZES[place]))
        actions.on(choose_class=self._open_classes)
        session.changed.connect(self._refresh)
        self._refresh()

    def _open_classes(self) -> None:
        if self.isVisible():
            self.paint.click()

    def _refresh(self) -> None:
        editor, session, actions = self._editor, self._editor.session, self._editor.actions
        for bar in self._bars:
            bar.setVisible(editor.is_on)
        if not editor.is_on:
            return
        self.paint.show_class(session.index)
        self.over.show_class(session.over)
        for choice in (self.paint, self.over):
            choice.setEnabled(not actions["eraser"].isChecked())
        self._endings.setVisible(actions.checked(*TOOLS) in ("polygon", "segment"))
        self._size_row.setVisible(editor.tool.has_width)
        with QSignalBlocker(self.brush_size):
            self.brush_size.setValue(SIZES.index(session.width))
        self._pixels.setText(f"{session.width} px")
        self.status.setText(editor.status)
        self.status.setToolTip(tip(editor.status))
        restyle(self.status, "role", "caution" if session.target and session.obstacle else "small")


def _icon(path: str) -> QIcon:
    return QIcon(QPixmap.fromImage(QImage.fromData(_ICON.format(path, theme.color("text").name()).encode())))

"""A board tiles panes that share zoom and pan, each with a footer of its own."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from inspector.findings.differences import Drawing
from inspector.gui.canvas.pane import Pane
from inspector.gui.canvas.tiling import best_columns
from inspector.gui.canvas.viewport import Viewport
from inspector.gui.kit.widgets import Growing, column, framed
from inspector.viewing.boxes import BoxOverlay

_FOOTER_HEIGHT = 62
_AROUND_PICTURE = 48
"""A cell's margins and its pane's caption take this much of its height."""
_NARROWEST = 290
_GAP = 6


class Cell(QFrame):
    def __init__(self, name: str, viewport: Viewport, footer: QLayout) -> None:
        super().__init__()
        self.setProperty("card", "plain")
        self._viewport = viewport
        self.pane = Pane(name, viewport)
        self.pane.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.pane.setMinimumSize(1, 1)
        foot = framed(footer)
        foot.setFixedHeight(_FOOTER_HEIGHT)
        self.setLayout(column(Growing(self.pane), foot, margin=3, spacing=0))

    def show_drawing(self, drawing: Drawing, notice: str = "") -> None:
        """Draws it as wide as the viewport's image. The notice stands in for a missing picture."""
        picture, width = drawing.picture, self._viewport.image.width()
        self.pane.boxes, self.pane.notice = None, notice if picture is None else ""
        self.pane.image.set_source(picture, 1 if picture is None else picture.shape[1] / width)
        if picture is not None and drawing.boxes:
            height = width * picture.shape[0] / picture.shape[1]
            self.pane.boxes = BoxOverlay(drawing.boxes.corners * ((width, height) * 2), drawing.boxes.faults)
        self.pane.follow_viewport()


class Board(QWidget):
    def __init__(self, usual_size: tuple[int, int]) -> None:
        """The tiling suits pictures of the usual size, so that the footers' buttons stay put."""
        super().__init__()
        self.viewport = Viewport(self)
        self._usual_size = usual_size
        self._cells: Sequence[Cell] = ()

    def show_cells(self, cells: Sequence[Cell]) -> None:
        before, self._cells = self._cells, cells
        self._tile()
        for cell in (*before, *cells):
            cell.setVisible(cell in cells)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._tile()

    def _tile(self) -> None:
        """Gives all cells one size, which a grid layout does not where their texts wrap."""
        if not self._cells:
            return
        taken = _FOOTER_HEIGHT + _AROUND_PICTURE
        columns = best_columns(len(self._cells), self._usual_size, self.size(), taken, _NARROWEST)
        width = (self.width() + _GAP) // columns
        height = (self.height() + _GAP) // math.ceil(len(self._cells) / columns)
        for place, cell in enumerate(self._cells):
            cell.setGeometry(place % columns * width, place // columns * height, width - _GAP, height - _GAP)

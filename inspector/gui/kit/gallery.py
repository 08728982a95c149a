"""Shows pictures in a grid, each with a caption."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from inspector.gui.kit import painting, theme
from inspector.gui.kit.painting import paint_boxes
from inspector.viewing.boxes import BoxOverlay

_GAP = 10


@dataclass(frozen=True)
class Tile:
    caption: str
    image: QImage | None = None
    at_fault: bool = False
    notice: str = ""
    """The notice stands in for a missing image."""
    boxes: BoxOverlay | None = None
    """The boxes' coordinates are fractions of the image's sides."""


class Gallery(QWidget):
    clicked = Signal(int)

    def __init__(self, name: str, tallest: int, columns: int | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.tiles: Sequence[Tile] = ()
        self._tallest = tallest
        self._fixed_columns = columns
        self._aspect = 0.6
        self.in_pairs = False
        """Keeps each second tile beside the one before it."""

    def show_tiles(self, tiles: Sequence[Tile], size: tuple[int, int]) -> None:
        """Shows tiles that are shaped for pictures of this height and width."""
        self.tiles, self._aspect = tiles, min(max(size[0] / size[1], 0.2), 1.5)
        self._fit_height()
        self.update()

    def set_tallest(self, tallest: int) -> None:
        self._tallest = tallest
        self._fit_height()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, self.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for number in range(len(self.tiles)):
            if self._area(number).contains(event.position()):
                self.clicked.emit(number)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for number, tile in enumerate(self.tiles):
                area = self._area(number)
                painting.rounded(painter, area, theme.color("canvas"), radius=5)
                if tile.image is None:
                    painting.write(painter, area, tile.notice, "dim", Qt.AlignmentFlag.AlignHCenter)
                else:
                    shown = painting.picture(painter, area, tile.image)
                    if tile.boxes:
                        painter.setClipRect(area)
                        paint_boxes(painter, tile.boxes, shown)
                        painter.setClipping(False)
                text = f"✕ {tile.caption}" if tile.at_fault else tile.caption
                if text:
                    painting.caption(painter, area.bottomLeft() - QPointF(0, 20), text, area.width())
                if tile.at_fault:
                    painting.rounded(painter, area, None, theme.color("error"), radius=5, width=2)

    def _columns(self) -> int:
        fitting = self._fixed_columns or max(1, self.width() // (400 if self._aspect < 0.45 else 220))
        return 2 * math.ceil(fitting / 2) if self.in_pairs else fitting

    def _area(self, number: int) -> QRectF:
        columns = self._columns()
        width = (self.width() - 2 - _GAP * (columns - 1)) / columns
        height = min(width * self._aspect, self._tallest)
        return QRectF(1 + number % columns * (width + _GAP), 1 + number // columns * (height + _GAP), width, height)

    def _fit_height(self) -> None:
        self.setFixedHeight(math.ceil(self._area(len(self.tiles) - 1).bottom()) + 2 if self.tiles else 0)

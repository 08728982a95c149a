"""Draws one epoch as a strip of batches."""

from collections.abc import Collection

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from inspector.gui.kit import painting, theme

_NARROWEST_CELL = 5
_WIDEST_CELL = 26


class EpochStrip(QWidget):
    """In a long epoch a cell stands for several batches, and fails if one of them does."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Batches of one epoch")
        self.setToolTip("Click a batch to see it. Up and Down step through them.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(28)
        self._count, self._current = 0, 0
        self._failing: Collection[int] = ()

    def show_epoch(self, count: int, failing: Collection[int], current: int) -> None:
        self._count, self._failing, self._current = count, failing, current
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        failing = {self._cell_of(place) for place in self._failing}
        with QPainter(self) as painter:
            for cell in range(self._cells()):
                area = QRectF(2 + cell * self._pitch(), 3, self._pitch() - min(3, self._pitch() / 4), 22)
                is_current = cell == self._cell_of(self._current)
                fill = theme.color("error" if cell in failing else "good")
                shape = area if cell in failing else area.adjusted(0, 3, 0, -3)
                painting.rounded(painter, shape, fill, theme.color("text") if is_current else None, 3, 2)
                if cell in failing and area.width() >= 10:
                    painting.write(painter, area, "×", "page", Qt.AlignmentFlag.AlignHCenter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = int((event.position().x() - 2) // self._pitch())
        if 0 <= cell < self._cells():
            first = -(-cell * self._count // self._cells())
            self.picked.emit(next((place for place in self._failing if self._cell_of(place) == cell), first))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(event.key())
        if step and 0 <= self._current + step < self._count:
            self.picked.emit(self._current + step)

    def _cells(self) -> int:
        return min(self._count, max(1, self.width() // _NARROWEST_CELL))

    def _pitch(self) -> float:
        return min(_WIDEST_CELL, (self.width() - 2) / max(1, self._cells()))

    def _cell_of(self, place: int) -> int:
        return place * self._cells() // max(1, self._count)

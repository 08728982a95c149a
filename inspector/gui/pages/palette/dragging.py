"""The selected rows are dragged onto a class to merge, between classes to reorder, or onto a button."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QAbstractButton, QTableView

from inspector.gui.kit import painting, theme
from inspector.gui.pages.palette.delegate import ROW_HEIGHT
from inspector.gui.pages.palette.model import PaletteModel

_EDGE = 6
_CAPTION_WIDTH = 170
_SCROLL_DELAY_MS, _SCROLL_STEP_MS = 350, 30


def area_of(table: QTableView, number: int) -> QRectF:
    return QRectF(1, table.rowViewportPosition(number), table.viewport().width() - 2, table.rowHeight(number))


@dataclass(frozen=True)
class _Landing:
    """A drop lands on the row, or else in the gap above it."""

    row: int
    onto: bool


class RowDrag(QObject):
    dropped = Signal(object, bool)
    """The selection was dropped at this row: on it if True, and else into the gap above it."""

    def __init__(self, table: QTableView, model: PaletteModel) -> None:
        super().__init__(table)
        self._table, self._model = table, model
        self.buttons: list[QAbstractButton] = []
        """Dropping the selection on one of these buttons clicks it."""
        self._pointer: QPoint | None = None
        self._scroller = QTimer(self, singleShot=True)
        self._scroller.timeout.connect(self._scroll_toward_pointer)

    @property
    def is_active(self) -> bool:
        return self._pointer is not None

    def move_to(self, point: QPoint) -> None:
        self._pointer = point
        if not self._scroll_distance(point):
            self._scroller.stop()
        elif not self._scroller.isActive():  # It waits, since a drag to a button only passes the table's edge.
            self._scroller.start(_SCROLL_DELAY_MS)
        self._table.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
        self._show()

    def drop(self) -> None:
        landing, button = self._landing(), self._button_under_pointer()
        self.end()
        if landing:
            self.dropped.emit(self._model.rows[landing.row], landing.onto)
        elif button:
            button.click()

    def end(self) -> None:
        """Ends a drag without an effect."""
        if self.is_active:
            self._pointer = None
            self._scroller.stop()
            self._table.viewport().unsetCursor()
            self._show()

    def paint(self, painter: QPainter) -> None:
        """Shows where a drop would land, and what it would do."""
        if self._pointer is None or (landing := self._landing()) is None:
            return
        index = self._model.rows[landing.row].index
        target = next(row for row in self._model.rows if row.index == index)
        verb = {"class": f"Merge into {target.name}", "ignored": "Ignore"}.get(target.kind, "Unassign")
        area = area_of(self._table, landing.row)
        if not landing.onto:
            area.setHeight(0)
        painting.rounded(painter, area, None, theme.color("link"), width=2)
        left = min(self._pointer.x() + 16, self._table.viewport().width() - _CAPTION_WIDTH)
        corner = QPoint(left, self._pointer.y() - 10).toPointF()
        painting.caption(painter, corner, verb if landing.onto else "Move here", _CAPTION_WIDTH, theme.color("accent"))

    def _show(self) -> None:
        under = self._button_under_pointer()
        for button in self.buttons:
            button.setDown(button is under)
        self._table.viewport().update()

    def _button_under_pointer(self) -> QAbstractButton | None:
        if self._pointer is None:
            return None
        point = self._table.viewport().mapToGlobal(self._pointer)
        offered = (button for button in self.buttons if button.isVisible() and button.isEnabled())
        return next((button for button in offered if button.rect().contains(button.mapFromGlobal(point))), None)

    def _landing(self) -> _Landing | None:
        table, rows = self._table, self._model.rows
        if self._pointer is None or not table.viewport().rect().contains(self._pointer):
            return None
        if (number := table.rowAt(self._pointer.y())) < 0:
            return None
        dragged = {index.row() for index in table.selectedIndexes()}
        if all(rows[at].kind == "class" for at in dragged):
            offset = self._pointer.y() - table.rowViewportPosition(number)
            gap = number if offset < _EDGE else number + 1 if offset >= table.rowHeight(number) - _EDGE else len(rows)
            if gap < len(rows) and rows[gap].kind in ("class", "ignored"):
                return _Landing(gap, onto=False)
        return None if number in dragged else _Landing(number, onto=True)

    def _scroll_distance(self, point: QPoint) -> int:
        if self._button_under_pointer():
            return 0
        bottom = self._table.viewport().height()
        return min(0, point.y() - ROW_HEIGHT // 2) + max(0, point.y() - bottom + ROW_HEIGHT // 2)

    def _scroll_toward_pointer(self) -> None:
        if self._pointer is not None:
            bar = self._table.verticalScrollBar()
            bar.setValue(bar.value() + self._scroll_distance(self._pointer))
            self._scroller.start(_SCROLL_STEP_MS)

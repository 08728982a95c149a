"""In the editor's table, rows are dragged onto a class to merge, or between classes to reorder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QItemSelectionModel, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QHeaderView, QTableView, QWidget

from inspector.gui.kit import painting, theme
from inspector.gui.pages.palette.delegate import PaletteDelegate, has_assign_button
from inspector.gui.pages.palette.model import COLOR, FILES, INDEX, NAME, SHARE, PaletteModel, Row

_ROW_HEIGHT = 28
_EDGE = 6


@dataclass(frozen=True)
class Drop:
    """A drop lands on the row, or else in the gap above it."""

    row: int
    onto: bool


class PaletteTable(QTableView):
    dropped = Signal(object, bool)
    """The selection was dropped at this row: on it if True, and else into the gap above it."""
    assign_wanted = Signal(QPoint)
    color_wanted = Signal()

    def __init__(self, model: PaletteModel, names: Callable[[], list[str]]) -> None:
        """Builds the table. `names` returns the names to suggest for a class."""
        super().__init__()
        self._model = model
        self._pressed_at: QPoint | None = None
        self._pointer: QPoint | None = None
        """The pointer is here during a drag."""
        self._scroller = QTimer(self, interval=30)
        self._scroller.timeout.connect(self._scroll_toward_pointer)
        self.setAccessibleName("Classes")
        self.setModel(model)
        self.setItemDelegate(PaletteDelegate(self, model, names))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QTableView.EditTrigger.DoubleClicked)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setMinimumSectionSize(10)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        for column, width in ((INDEX, 52), (COLOR, 22), (SHARE, 74), (FILES, 46)):
            self.setColumnWidth(column, width)

    @property
    def is_busy(self) -> bool:
        """Returns whether the user is typing or dragging. The rows must then stay where they are."""
        return self.state() == QTableView.State.EditingState or self._pointer is not None

    def abandon(self) -> None:
        """Ends any typing or dragging without an effect."""
        if editor := self.indexWidget(self.currentIndex()):
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)
        self._end_drag()

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Tab goes on to the next class's name, once this edit has been applied."""
        hints, current = QAbstractItemDelegate.EndEditHint, self.currentIndex()
        super().closeEditor(editor, hints.NoHint)
        if hint in (hints.EditNextItem, hints.EditPreviousItem) and current.column() == NAME:
            QTimer.singleShot(0, self, partial(self._edit_neighbor, current.row(), hint == hints.EditNextItem))

    def _edit_neighbor(self, number: int, is_next: bool) -> None:
        rows = self._model.rows
        others = range(number + 1, len(rows)) if is_next else range(min(number, len(rows)) - 1, -1, -1)
        if (found := next((at for at in others if rows[at].kind == "class"), None)) is not None:
            self.setCurrentIndex(self._model.index(found, NAME))
            self.edit_current(NAME)

    def selected_rows(self) -> list[Row]:
        """Returns the rows in the order in which they were selected."""
        return [self._model.rows[index.row()] for index in self.selectionModel().selectedRows()]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            if self._pointer is None:
                self.clearSelection()
            self._end_drag()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.is_busy:
            self.edit_current(NAME)
        else:
            super().keyPressEvent(event)

    def edit_current(self, column: int) -> None:
        index = self.currentIndex().siblingAtColumn(column)
        if index.isValid() and index.flags() & Qt.ItemFlag.ItemIsEditable:
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.edit(index)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        is_plain = event.button() == Qt.MouseButton.LeftButton and event.modifiers() == Qt.KeyboardModifier.NoModifier
        self._pressed_at = point if is_plain and index.isValid() else None
        # A press on a selected row keeps the others selected, in case they are about to be dragged.
        if self._pressed_at is None or not self.selectionModel().isSelected(index) or self.is_busy:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pressed_at is None or not event.buttons() & Qt.MouseButton.LeftButton:
            return
        if (
            self._pointer is not None
            or (point - self._pressed_at).manhattanLength() >= QApplication.startDragDistance()
        ):
            self._pointer = point
            self._scroller.start()
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drop, clicked = self._drop(), self._pressed_at if self._pointer is None else None
        self._end_drag()
        if drop:
            self.dropped.emit(self._model.rows[drop.row], drop.onto)
        elif clicked is not None and (index := self.indexAt(clicked)).isValid():
            if has_assign_button(self._model.rows[index.row()], index.column()):
                self.assign_wanted.emit(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
            else:
                self.selectRow(index.row())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and self._model.rows[index.row()].kind == "class":
            self.setCurrentIndex(index)
            if index.column() == COLOR:
                self.color_wanted.emit()
            else:
                self.edit_current(index.column())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if (drop := self._drop()) and self._pointer is not None:
            area = QRectF(1, self.rowViewportPosition(drop.row), self.viewport().width() - 2, _ROW_HEIGHT * drop.onto)
            verb = {"class": "Merge", "ignored": "Ignore"}.get(self._target_kind(drop), "Unassign")
            with QPainter(self.viewport()) as painter:
                painting.rounded(painter, area, None, theme.color("link"), width=2)
                corner = self._pointer.toPointF() + QPoint(16, -10).toPointF()
                painting.caption(painter, corner, verb if drop.onto else "Move here", 120, theme.color("accent"))

    def _target_kind(self, drop: Drop) -> str:
        index = self._model.rows[drop.row].index
        return next(row.kind for row in self._model.rows if row.index == index)

    def _drop(self) -> Drop | None:
        if self._pointer is None or not self.viewport().rect().contains(self._pointer):
            return None
        number, rows = self.rowAt(self._pointer.y()), self._model.rows
        if number < 0:
            return None
        if all(row.kind == "class" for row in self.selected_rows()):
            offset = self._pointer.y() - self.rowViewportPosition(number)
            gap = number if offset < _EDGE else number + 1 if offset >= _ROW_HEIGHT - _EDGE else len(rows)
            if gap < len(rows) and rows[gap].kind in ("class", "ignored"):
                return Drop(gap, onto=False)
        return None if self.selectionModel().isRowSelected(number) else Drop(number, onto=True)

    def _scroll_toward_pointer(self) -> None:
        if self._pointer is not None:
            y, bar = self._pointer.y(), self.verticalScrollBar()
            beyond = min(0, y - _ROW_HEIGHT // 2) + max(0, y - self.viewport().height() + _ROW_HEIGHT // 2)
            bar.setValue(bar.value() + beyond)

    def _end_drag(self) -> None:
        if self._pointer is not None:
            self._scroller.stop()
            self.viewport().unsetCursor()
            self.viewport().update()
        self._pressed_at = self._pointer = None

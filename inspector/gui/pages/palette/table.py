"""The table lists the editor's rows, and turns keys and clicks on them into signals."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QModelIndex, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QStatusTipEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QHeaderView, QTableView, QWidget

from inspector.gui.kit import painting, theme
from inspector.gui.pages.palette.delegate import INDENT, ROW_HEIGHT, PaletteDelegate, has_assign_button
from inspector.gui.pages.palette.dragging import RowDrag, area_of
from inspector.gui.pages.palette.examples import Examples
from inspector.gui.pages.palette.model import Index, PaletteModel
from inspector.gui.pages.palette.rows import COLOR, CROPS, FILES, INDEX, NAME, SHARE, Row
from inspector.gui.pages.palette.sizing import crops_width, taller_rows
from inspector.gui.state.focus import Selection

_ROWS_AHEAD = 2
_MOST_BLANK_ROWS = 3


class PaletteTable(QTableView):
    hovered = Signal(object)
    """The pointer has come to this row, or to None."""
    fold_wanted = Signal(object)
    search_wanted = Signal()
    assign_wanted = Signal(QPoint)
    color_wanted = Signal()
    escaped = Signal()
    letter_typed = Signal()

    def __init__(self, model: PaletteModel, examples: Examples, names: Callable[[], list[str]]) -> None:
        """Builds the table. `names` returns the names to suggest for a class."""
        super().__init__()
        self._model, self._examples = model, examples
        self.delegate = PaletteDelegate(self, model, examples, names)
        self.drag = RowDrag(self, model)
        self._pressed_at: QPoint | None = None
        self._is_grouping = False
        self._taller: dict[int, int] = {}
        self.setAccessibleName("Classes")
        self.setModel(model)
        self.setItemDelegate(self.delegate)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QTableView.EditTrigger.DoubleClicked)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self._set_up_headers()
        model.modelReset.connect(self._scroll_back_to_rows)
        model.modelReset.connect(self._fit_rows)
        model.dataChanged.connect(self._fit_rows)
        examples.arrived.connect(self.viewport().update)
        self.verticalScrollBar().valueChanged.connect(self._follow_scrolling)

    def _set_up_headers(self) -> None:
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setMinimumSectionSize(10)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        for column, width in ((INDEX, 44), (COLOR, 20), (SHARE, 60), (FILES, 44)):
            self.setColumnWidth(column, width)

    @property
    def is_busy(self) -> bool:
        """Returns whether the user is typing or dragging. The rows must then stay where they are."""
        return self.state() == QTableView.State.EditingState or self.drag.is_active

    @property
    def current_row(self) -> Row | None:
        return self._row_at(self.currentIndex())

    @property
    def selection(self) -> Selection:
        ranges = self.selectionModel().selection()
        numbers = {at for part in ranges for at in range(part.top(), part.bottom() + 1)}  # type: ignore[attr-defined]
        rows = [self._model.rows[number] for number in numbers]
        return Selection(
            frozenset(row.index for row in rows if row.kind not in ("value", "more")),
            frozenset(row.values[0] for row in rows if row.kind == "value"),
        )

    def show_selection(self, wanted: Selection, reveal: bool) -> None:
        """Selects these rows, and puts the cursor on the first. `reveal` scrolls to them."""
        numbers = [number for number, row in enumerate(self._model.rows) if row.is_in(wanted)]
        selection = QItemSelection()
        for number in numbers:
            selection.select(self._model.index(number, INDEX), self._model.index(number, CROPS))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if numbers:
            self.put_cursor(numbers[0])
        if numbers and reveal:
            self._reveal(numbers[-1])
            self._reveal(numbers[0])

    def put_cursor(self, number: int) -> None:
        """Moves the cursor to this row or the last, without selecting or scrolling."""
        index = self._model.index(min(number, len(self._model.rows) - 1), NAME)
        self.setAutoScroll(False)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.setAutoScroll(True)

    def set_grouping(self, is_grouping: bool) -> None:
        """While classes are grouped, the rows after the cursor stay in sight, and no row changes its height."""
        self._is_grouping = is_grouping
        self._fit_rows()

    def scrollTo(self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible) -> None:
        if self._is_grouping and index.isValid():
            super().scrollTo(self._model.index(min(index.row() + _ROWS_AHEAD, len(self._model.rows) - 1), NAME))
        super().scrollTo(index, hint)

    def reveal_cursor(self) -> None:
        self._reveal(self.currentIndex().row())

    def abandon(self) -> None:
        """Ends any typing or dragging without an effect."""
        if editor := self.indexWidget(self.currentIndex()):
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)
        self._end_drag()

    def hover(self, number: int = -1) -> None:
        if number != self.delegate.hovered_row:
            self.delegate.hovered_row = number
            QApplication.sendEvent(self, QStatusTipEvent(""))
            self.viewport().update()
            self.hovered.emit(self._model.rows[number] if number >= 0 else None)

    def edit_current(self, column: int) -> None:
        index = self.currentIndex().siblingAtColumn(column)
        if index.isValid() and index.flags() & Qt.ItemFlag.ItemIsEditable:
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.edit(index)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Tab goes on to the next name, once this edit has been applied."""
        hints, current = QAbstractItemDelegate.EndEditHint, self.currentIndex()
        super().closeEditor(editor, hints.NoHint)
        if hint in (hints.EditNextItem, hints.EditPreviousItem) and current.column() == NAME:
            QTimer.singleShot(0, self, partial(self._edit_neighbor, current.row(), hint == hints.EditNextItem))

    def updateGeometries(self) -> None:
        """Keeps the rows in place when the table grows at its bottom, where Qt would scroll to fill the room."""
        bar = self.verticalScrollBar()
        position = bar.value()
        super().updateGeometries()
        if position > bar.maximum():
            bar.setMaximum(position)
            bar.setValue(position)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setColumnWidth(CROPS, crops_width(self.width()))
        super().resizeEvent(event)
        self._fit_rows()

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        ends = {QTableView.CursorAction.MoveHome: 0, QTableView.CursorAction.MoveEnd: len(self._model.rows) - 1}
        return self._model.index(ends[action], NAME) if action in ends else super().moveCursor(action, modifiers)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, row = event.key(), self.current_row
        self.hover()
        if key == Qt.Key.Key_Escape:
            if not self.drag.is_active:
                self.escaped.emit()
            self._end_drag()
        elif self.is_busy:
            super().keyPressEvent(event)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.edit_current(NAME)
        elif key == Qt.Key.Key_Space and event.modifiers() == Qt.KeyboardModifier.NoModifier and row:
            self.fold_wanted.emit(row)
        elif event.text() == "/":
            self.search_wanted.emit()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, text: str) -> None:
        """Most letters are commands, so Qt's jump to a typed name would work for some names and edit for others."""
        self.letter_typed.emit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.viewport().update()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.hover()
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        is_plain = event.button() == Qt.MouseButton.LeftButton and event.modifiers() == Qt.KeyboardModifier.NoModifier
        self._pressed_at = point if is_plain and index.isValid() else None
        # A press on a selected row keeps the others selected, in case they are about to be dragged.
        if self._pressed_at is None or not self.selectionModel().isSelected(index) or self.is_busy:
            self.setAutoScroll(False)  # Or a row that is half in sight would move under the pointer.
            super().mousePressEvent(event)
            self.setAutoScroll(True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pressed_at is None or not event.buttons() & Qt.MouseButton.LeftButton:
            self.hover(self.rowAt(point.y()))
            QApplication.sendEvent(self, QStatusTipEvent(self.indexAt(point).data(Qt.ItemDataRole.StatusTipRole) or ""))
        elif self.drag.is_active or (point - self._pressed_at).manhattanLength() >= QApplication.startDragDistance():
            self.hover()
            self.drag.move_to(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, self._pressed_at = self._pressed_at, None
        if self.drag.is_active:
            self.drag.drop()
        elif clicked is not None:
            self._click(clicked)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        row = self._row_at(index)
        if row and self._is_on_arrow(point, row):
            self.fold_wanted.emit(row)
        elif row and row.kind in ("class", "value"):
            self.setCurrentIndex(index)
            if index.column() == COLOR and row.kind == "class":
                self.color_wanted.emit()
            else:
                self.edit_current(index.column())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            if self.drag.is_active:
                self.drag.paint(painter)
            elif self.hasFocus() and self.currentIndex().isValid():
                area = area_of(self, self.currentIndex().row()).adjusted(0, 1, 0, -1)
                painting.rounded(painter, area, None, theme.color("link"), width=2)
            if not self._model.rows and self._model.listing.search:
                area = QRectF(self.viewport().rect()).adjusted(8, 8, -8, 0)
                area.setHeight(ROW_HEIGHT)
                painting.write(painter, area, "No name, index or value matches.", "dim")

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:  # type: ignore[override]
        super().currentChanged(current, previous)
        self.viewport().update()

    def _reveal(self, number: int) -> None:
        self.updateGeometries()  # After a change of the rows, Qt would only do so later.
        self.scrollTo(self._model.index(number, NAME))

    def _row_at(self, index: QModelIndex) -> Row | None:
        return self._model.rows[index.row()] if index.isValid() else None

    def _fit_rows(self) -> None:
        before = self._taller
        self._taller = (
            {} if self._is_grouping else taller_rows(self.viewport().height(), self.delegate, self._model.rows)
        )
        for number in before | self._taller:
            self.setRowHeight(number, self._taller.get(number, ROW_HEIGHT))

    def _is_on_arrow(self, point: QPoint, row: Row) -> bool:
        return bool(row.members) and 0 <= point.x() - self.columnViewportPosition(NAME) < INDENT + 4

    def _click(self, point: QPoint) -> None:
        index = self.indexAt(point)
        if (row := self._row_at(index)) is None:
            return
        if has_assign_button(row, index.column()):
            self.assign_wanted.emit(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
            return
        self.setAutoScroll(False)
        self.selectRow(index.row())
        self.setAutoScroll(True)
        if self._is_on_arrow(point, row):
            self.fold_wanted.emit(row)
        elif index.column() == CROPS:
            for area, example in self.delegate.examples_in(row, self.visualRect(index)):
                if area.contains(point):
                    self._examples.open(example)

    def _edit_neighbor(self, number: int, is_next: bool) -> None:
        count = len(self._model.rows)
        others = range(number + 1, count) if is_next else range(min(number, count) - 1, -1, -1)
        names = (self._model.index(at, NAME) for at in others)
        if found := next((index for index in names if index.flags() & Qt.ItemFlag.ItemIsEditable), None):
            self.setCurrentIndex(found)
            self.edit_current(NAME)

    def _follow_scrolling(self) -> None:
        self.hover()
        self._examples.forget_waiting()
        self.viewport().update()

    def _scroll_back_to_rows(self) -> None:
        """Gives up the position that `updateGeometries` holds, if the rows have become much fewer."""
        bar, hidden = self.verticalScrollBar(), len(self._model.rows) * ROW_HEIGHT - self.viewport().height()
        if hidden <= 0 or bar.value() > hidden + _MOST_BLANK_ROWS * ROW_HEIGHT:
            bar.setValue(max(0, hidden))

    def _end_drag(self) -> None:
        self._pressed_at = None
        self.drag.end()

"""These tables only look at the rows in sight, so their length costs nothing."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from inspector.gui.kit.widgets import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

TOP = QModelIndex()
_ROW_HEIGHT = 24
_NUMBER_WIDTH = 128


class Row(NamedTuple):
    texts: Sequence[str]
    """A name is followed by numbers."""
    color: tuple[int, ...] | None = None


class _Rows(QAbstractTableModel):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self._titles: Sequence[str] = ()
        self._count = 0
        self._row_at: Callable[[int], Row] = lambda row: Row(())

    def fill(self, titles: Sequence[str], count: int, row_at: Callable[[int], Row]) -> None:
        self.beginResetModel()
        self._titles, self._count, self._row_at = titles, count, row_at
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return self._count

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return self._titles[section]
        return _alignment(section) if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self._row_at(index.row()).texts[index.column()]
        if role == Role.ToolTipRole:
            return tip(self.data(index))
        if role == Role.DecorationRole and index.column() == 0 and (color := self._row_at(index.row()).color):
            return QColor(*color)
        return _alignment(index.column()) if role == Role.TextAlignmentRole else None


class Table(QTableView):
    chosen = Signal(int)
    """The user has gone to this row."""

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._rows = _Rows(self)
        self._is_quiet = False
        self.setTabKeyNavigation(False)
        self.setObjectName("scores")
        self.setAccessibleName(name)
        self.setModel(self._rows)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setDefaultSectionSize(_NUMBER_WIDTH)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        self.selectionModel().currentRowChanged.connect(self._report)

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    def show_rows(self, titles: Sequence[str], count: int, row_at: Callable[[int], Row]) -> None:
        self._rows.fill(titles, count, row_at)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def mark(self, row: int) -> None:
        """Makes this the current row without a signal. With -1, there is none."""
        self._is_quiet = True
        self.setCurrentIndex(self._rows.index(row, 0))
        self._is_quiet = False

    def step(self, offset: int) -> None:
        if 0 <= self.row + offset < self._rows.rowCount():
            self.setCurrentIndex(self._rows.index(self.row + offset, 0))

    def _report(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_quiet:
            self.chosen.emit(index.row())


def _alignment(column: int) -> Qt.AlignmentFlag:
    return Qt.AlignmentFlag.AlignVCenter | (Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft)

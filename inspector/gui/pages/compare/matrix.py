"""The confusion matrix has a row for each labelled class, and a column for each class that occurs."""

import math
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from inspector.basics.wording import counted
from inspector.comparing import Comparison
from inspector.comparing.comparison import Cell, Subject, percentage
from inspector.gui.kit import painting, theme
from inspector.gui.kit.widgets import keep_arrow_keys, tip
from inspector.gui.pages.compare.tables import TOP, Index, Role

_CELL_WIDTH, _CELL_HEIGHT = 22, 19
_ROW_NAMES, _COLUMN_NAMES = 86, 76
_FONT_PIXELS = 11
_MOST_OPACITY = 0.55
_SHARE = Role.UserRole


class _Cells(QAbstractTableModel):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self._comparison: Comparison | None = None
        self._rows: list[int] = []
        self._columns: list[int] = []
        """Both list places in the comparison's matrix."""

    def fill(self, comparison: Comparison | None) -> None:
        self.beginResetModel()
        self._comparison, classes = comparison, comparison.classes if comparison else ()
        self._rows = [place for place, own in enumerate(classes) if own.labelled_pixels]
        self._columns = [place for place, own in enumerate(classes) if own.iou is not None]
        if comparison and comparison.matrix[:, -1].any():
            self._columns.append(len(classes))
        self.endResetModel()

    def cell(self, index: Index) -> Cell:
        assert self._comparison
        return self._comparison.cell_at(self._rows[index.row()], self._columns[index.column()])

    def index_of(self, cell: Cell) -> QModelIndex:
        row = next((at for at in range(len(self._rows)) if self.cell(self.index(at, 0)).label == cell.label), -1)
        in_row = (self.index(row, column) for column in range(len(self._columns)))
        return next((index for index in in_row if index.isValid() and self.cell(index) == cell), TOP)

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        places = self._columns if orientation == Qt.Orientation.Horizontal else self._rows
        if role not in (Role.DisplayRole, Role.ToolTipRole) or not self._comparison or not 0 <= section < len(places):
            return None
        name = self._comparison.name_of(self._comparison.cell_at(0, places[section]).predicted)
        return name if role == Role.DisplayRole else tip(name)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        assert self._comparison
        row = self._rows[index.row()]
        pixels = int(self._comparison.matrix[row, self._columns[index.column()]])
        share = pixels / self._comparison.classes[row].labelled_pixels
        if role in (Role.ToolTipRole, Role.AccessibleTextRole):
            text = f"{self._comparison.title(self.cell(index))}: {counted(pixels, 'pixel')}, {share:.1%} of the label"
            return tip(text) if role == Role.ToolTipRole else text
        if role == Role.DisplayRole:
            return percentage(share) if pixels else ""
        return share if role == _SHARE else None


class Matrix(QTableView):
    chosen = Signal(object)
    """The user has gone to this cell."""

    def __init__(self) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False)
        self.cells = _Cells(self)
        self._is_quiet = False
        self.setTabKeyNavigation(False)
        self.setObjectName("matrix")
        self.setAccessibleName("Confusion matrix")
        self.setModel(self.cells)
        self.setItemDelegate(_CellDelegate(self))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalHeader(_Names(Qt.Orientation.Horizontal, self, _CELL_WIDTH))
        self.setVerticalHeader(_Names(Qt.Orientation.Vertical, self, _CELL_HEIGHT))
        self.horizontalHeader().setFixedHeight(_COLUMN_NAMES)
        self.verticalHeader().setFixedWidth(_ROW_NAMES)
        keep_arrow_keys(self)
        self.selectionModel().currentChanged.connect(self._report)

    def mark(self, subject: Subject) -> None:
        """Makes this the current cell without a signal. Anything but a cell leaves none."""
        self._is_quiet = True
        self.setCurrentIndex(self.cells.index_of(subject) if isinstance(subject, Cell) else TOP)
        self._is_quiet = False

    def _report(self, index: QModelIndex) -> None:
        for names in (self.horizontalHeader(), self.verticalHeader()):
            names.viewport().update()
        if index.isValid() and not self._is_quiet:
            self.chosen.emit(self.cells.cell(index))


class _Names(QHeaderView):
    """This header writes the names of columns upwards, and stands those of the current cell out."""

    def __init__(self, orientation: Qt.Orientation, matrix: Matrix, side: int) -> None:
        super().__init__(orientation, matrix)
        self._matrix = matrix
        self.setMinimumSectionSize(side)
        self.setDefaultSectionSize(side)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        name, current = self._matrix.cells.headerData(section, self.orientation()), self._matrix.currentIndex()
        _use_small_font(painter)
        if self.orientation() == Qt.Orientation.Vertical:
            token = "link" if section == current.row() else "dim"
            painting.write(painter, QRectF(area).adjusted(0, 0, -4, 0), name, token, Qt.AlignmentFlag.AlignRight)
            return
        painter.translate(area.bottomLeft())
        painter.rotate(-90)
        token = "link" if section == current.column() else "dim"
        painting.write(painter, QRectF(3, 0, area.height() - 3, area.width()), name, token)


class _CellDelegate(QStyledItemDelegate):
    def __init__(self, matrix: Matrix) -> None:
        super().__init__(matrix)
        self._matrix = matrix

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cells, area = self._matrix.cells, QRectF(option.rect).adjusted(0, 0, -1, -1)
        painter.fillRect(area, theme.color("page"))
        if share := cells.data(index, _SHARE):
            cell = cells.cell(index)
            fill = theme.color("accent" if cell.label == cell.predicted else "warning")
            fill.setAlphaF(min(_MOST_OPACITY, math.sqrt(share)))
            painter.fillRect(area, fill)
            _use_small_font(painter)
            painter.setPen(theme.color("text"))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, percentage(share))
        if index == self._matrix.currentIndex():
            painting.rounded(painter, area.adjusted(0.5, 0.5, -0.5, -0.5), None, theme.color("text"), 2, 1.5)


def _use_small_font(painter: QPainter) -> None:
    font = painter.font()
    font.setPixelSize(_FONT_PIXELS)
    painter.setFont(font)

"""Presents one image's table of boxes to Qt."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt

from inspector.dataset.boxes.table import BoxTable
from inspector.gui.kit import theme
from inspector.gui.kit.widgets import tip
from inspector.gui.pages.inspect.thumbnails import Index

Role = Qt.ItemDataRole


class BoxModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table = BoxTable(None, (), (), 0)
        self._faults: Mapping[int, str] = {}

    def show_table(self, table: BoxTable | None, faults: Mapping[int, str]) -> None:
        self.beginResetModel()
        self.table, self._faults = table or BoxTable(None, (), (), 0), faults
        self.endResetModel()

    def fault(self, row: int) -> str:
        return f"The box on line {self.table.lines[row]} {self._faults[row]}." if row in self._faults else ""

    def rowCount(self, parent: Index | None = None) -> int:
        return self.table.count

    def columnCount(self, parent: Index | None = None) -> int:
        return self.table.width

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.table.rows[index.row()][index.column()]
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.ToolTipRole and index.row() in self._faults:
            return tip(self.fault(index.row()))
        return theme.color("error") if role == Role.ForegroundRole and index.row() in self._faults else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        """Rows are numbered by their lines in the file, as the findings name them."""
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.table.titles[section] if section < self.table.width else None
        mark = "✕ " if section in self._faults else ""
        return f"{mark}{self.table.lines[section]}" if section < self.table.count else None

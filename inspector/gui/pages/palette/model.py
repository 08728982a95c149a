"""The model hands the editor's rows to Qt. Its hints go to the status bar, as a tooltip would cover the next rows."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from inspector.basics.values import Value, spelled
from inspector.basics.wording import counted, listed, percent
from inspector.gui.pages.palette.rows import COLOR, CROPS, FILES, INDEX, NAME, SHARE, Listing, Row, Sorting
from inspector.labeling.coverage import Coverage
from inspector.palette import UNMAPPED
from inspector.scanning.counting import UNCOUNTED

Index = QModelIndex | QPersistentModelIndex

_TITLES = {INDEX: "Index", COLOR: "", NAME: "Class", SHARE: "Pixels", FILES: "Files", CROPS: "Examples"}
_HEADER_HINTS = {COLOR: "Collapse or expand all groups  (E)", CROPS: "Click an example to open its sample"}
_HINTS = {
    INDEX: "Double-click to set the index",
    COLOR: "Double-click to set the color",
    NAME: "Double-click to rename",
    CROPS: _HEADER_HINTS[CROPS],
}
_MOST_MEMBERS_IN_A_TIP = 30
_SELECTABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _SELECTABLE | Qt.ItemFlag.ItemIsEditable


class PaletteModel(QAbstractTableModel):
    renamed = Signal(object, str)
    """This row is to have this name."""
    reindexed = Signal(int, int)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []
        self.listing = Listing()
        self.total_pixels = 1
        self.most_pixels = 1
        self._shown_titles: list[str] = []
        self._spell: Callable[[Value], str] = spelled

    def show_coverage(self, coverage: Coverage) -> None:
        """Lists the rows anew, and repaints only those that changed unless the scale of their bars did."""
        before, rows, scale = self.rows, self.listing.rows(coverage), (self.total_pixels, self.most_pixels)
        self._spell = coverage.scan.census.spelled
        self.total_pixels = max(1, coverage.total_pixels)
        self.most_pixels = max([1, *(tally.pixels for tally in coverage.by_index.values())])
        changed = [at for at, (new, old) in enumerate(zip(rows, before, strict=False)) if new != old]
        if rows and len(rows) == len(before) and all(rows[at].key == before[at].key for at in changed):
            self.rows = rows
            if scale != (self.total_pixels, self.most_pixels):
                changed = [0, len(rows) - 1]
            if changed:
                self.dataChanged.emit(self.index(changed[0], 0), self.index(changed[-1], CROPS))
        else:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        titles = list(map(self._title, _TITLES))
        if titles != self._shown_titles:  # The table answers this signal by painting all rows.
            self._shown_titles = titles
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, INDEX, CROPS)

    def stored_as(self, row: Row) -> str:
        """Returns the value of a row that has one, unless that is its name."""
        text = self._spell(row.values[0]) if row.members is None and row.kind in ("class", "value") else ""
        return "" if text == row.name else text

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            return self._title(section)
        if role == Qt.ItemDataRole.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignRight if section in (SHARE, FILES) else Qt.AlignmentFlag.AlignLeft
            return Qt.AlignmentFlag.AlignVCenter | side
        return _HEADER_HINTS.get(section, "Click to sort") if role == Qt.ItemDataRole.StatusTipRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        row = self.rows[index.row()]
        if row.kind == "class" and index.column() in (INDEX, NAME):
            return _EDITABLE
        if row.kind == "value" and row.index != UNMAPPED and index.column() == NAME:
            return _EDITABLE
        return Qt.ItemFlag.ItemIsEnabled if row.kind == "more" else _SELECTABLE

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.rows[index.row()]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            share = percent(row.tally.pixels / self.total_pixels) if row.tally.pixels else "–"
            files = "…" if row.tally.files == UNCOUNTED else f"{row.tally.files:,}"
            return {INDEX: row.index, NAME: row.name, SHARE: share, FILES: files}.get(index.column())
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return self._contents(row)
        if role == Qt.ItemDataRole.StatusTipRole and row.kind != "more" and row.tally.files != UNCOUNTED:
            counts = f"{counted(row.tally.pixels, 'pixel')} in {counted(row.tally.files, 'file')}"
            hint = {"class": _HINTS.get(index.column()), "value": "Drag onto a class"}.get(row.kind)
            return " · ".join(filter(None, [row.name, counts, self._contents(row), hint]))
        return None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        row = self.rows[index.row()]
        if index.column() == INDEX and value != row.index:
            self.reindexed.emit(row.index, value)
        elif index.column() == NAME and value.strip() not in ("", row.name):
            self.renamed.emit(row, value.strip())
        return True

    def _title(self, section: int) -> str:
        sorting = self.listing.sorting
        if section == COLOR:
            return "▾" if self.listing.opened else "▸"
        if section == sorting.column and sorting != Sorting():
            return _TITLES[section] + ("↓" if sorting.descending else "↑")
        return _TITLES[section]

    def _contents(self, row: Row) -> str:
        if row.members:
            return f"Holds {listed(row.members, _MOST_MEMBERS_IN_A_TIP)}"
        stored = self.stored_as(row)
        return f"Stored as {stored}" if stored else ""

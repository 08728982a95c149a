"""The class table shows how many samples and pixels of each class every split gets."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from inspector.exporting.split_table import ABSENT, ClassRow, SplitTable
from inspector.gui.kit.widgets import Growing, button, column, label, row

_FEW_ROWS = 6
_MOST_UNFOLDED_ROWS = 9
_MOST_ROWS_IN_SIGHT = 40
_NAME_WIDTH = 230
_NUMBER_WIDTH = 84
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ClassTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._splits = SplitTable()
        self._is_expanded = False
        self.table = QTreeWidget()
        self.table.setAccessibleName("Classes by split")
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionsMovable(False)
        self._legend = label(role="small", wrap=True)
        self._more = button("", self._toggle, "link")
        head = row(Growing(label("Classes by split", "heading")), self._more)
        self.setLayout(column(head, self._legend, self.table, spacing=2))
        self.hide()

    def show_splits(self, splits: SplitTable) -> None:
        self._splits = splits
        self.setVisible(bool(splits.classes))
        self._fill()

    def _toggle(self) -> None:
        self._is_expanded = not self._is_expanded
        self._fill()

    def _fill(self) -> None:
        splits, table = self._splits, self.table
        is_long = len(splits.classes) > _MOST_UNFOLDED_ROWS
        rows = splits.rarest_first[: _FEW_ROWS if is_long and not self._is_expanded else None]
        self._more.setVisible(is_long)
        self._more.setText("Show less" if self._is_expanded else f"Show all {len(splits.classes):,}")
        self._more.setAccessibleName(self._more.text())
        self._legend.setText(f"{splits.legend} Those in the fewest samples come first.")
        table.clear()
        table.setColumnCount(1 + len(splits.titles))
        table.setHeaderItem(_item("class", splits.titles))
        table.addTopLevelItems([_item("All samples", splits.totals()), *(_class_item(one, splits) for one in rows)])
        for place in range(table.columnCount()):
            mode = QHeaderView.ResizeMode.Fixed if place else QHeaderView.ResizeMode.Stretch
            table.header().setSectionResizeMode(place, mode)
            table.setColumnWidth(place, _NUMBER_WIDTH)
        table.setMaximumWidth(_NAME_WIDTH + _NUMBER_WIDTH * len(splits.titles))
        table.ensurePolished()
        in_sight = 1 + min(len(rows), _MOST_ROWS_IN_SIGHT)
        table.setFixedHeight(table.header().sizeHint().height() + in_sight * table.sizeHintForRow(0) + 4)


def _item(name: str, cells: list[str]) -> QTreeWidgetItem:
    item = QTreeWidgetItem([name, *cells])
    for place in range(1, item.columnCount()):
        item.setTextAlignment(place, _RIGHT)
    return item


def _class_item(one: ClassRow, splits: SplitTable) -> QTreeWidgetItem:
    item = _item(one.name, [f"⚠ {cell}" if cell == ABSENT else cell for cell in splits.cells(one)])
    item.setData(0, Qt.ItemDataRole.DecorationRole, QColor(*one.color))
    return item

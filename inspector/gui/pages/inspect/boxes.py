"""Lists the current image's boxes, in place of the palette."""

import os
from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPointF, QRectF, Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QHeaderView, QTableView, QWidget

from inspector.basics.wording import counted
from inspector.dataset.boxes.table import FORMS, BoxColumns, BoxTable
from inspector.gui.canvas.canvas import Canvas
from inspector.gui.kit import theme
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, Choice, button, column, label, row, show_text, tip
from inspector.gui.pages.grid.tiles import Index
from inspector.gui.state.workspace import Workspace
from inspector.viewing.sample import SampleView

_REACH = 5
"""A click may miss a thin box by this many screen pixels."""
_MEASURED_ROWS = 30
_FORMS = {"xywh": "top left corner and size", "xyxy": "two corners", "cxcywh": "center and size"}
Role = Qt.ItemDataRole


class BoxPanel(QFrame):
    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._workspace = workspace
        self._pane, self._viewport = canvas.image_pane, canvas.viewport
        self.model = BoxModel(self)
        self.columns = ColumnsForm(workspace)
        self.table = self._table_view()
        self._summary, self._fault = label(role="dim", wrap=True), label(role="error", wrap=True)
        self._next_bad = button("Next bad box", self._select_next_bad, "link")
        head = row(label("Boxes", "heading"), STRETCH, self._next_bad)
        self.setLayout(column(head, self.columns, self._summary, self.table, self._fault, margin=10))
        self.table.selectionModel().selectionChanged.connect(self._highlight)
        self.table.activated.connect(self._zoom_to)
        canvas.picked.connect(self._pick)

    def show_view(self, view: SampleView | None) -> None:
        """Lists the view's boxes. The canvas must have the view already, since it finds the bad ones."""
        table, faults = view.boxes if view else None, self._pane.boxes.faults if self._pane.boxes else {}
        self.model.show_table(table, faults)
        self.table.resizeColumnsToContents()
        others = (own for own in self._workspace.scan.tables.values() if own.count)
        self.columns.show_table(table if table and (table.header or table.count) else next(others, None))
        self._summary.setText(_summary(view, len(faults)) if view else "")
        self._next_bad.setVisible(bool(faults))
        self._highlight()

    def _table_view(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False, cornerButtonEnabled=False)
        table.setModel(self.model)
        table.setAccessibleName("Boxes")
        table.setToolTip("Double-click a row to zoom to its box")
        table.setStyleSheet("QTableCornerButton::section { background: transparent; border: none; }")
        table.setTabKeyNavigation(False)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setDefaultSectionSize(24)
        table.horizontalHeader().setMinimumSectionSize(44)
        table.horizontalHeader().setResizeContentsPrecision(_MEASURED_ROWS)
        for header in (table.horizontalHeader(), table.verticalHeader()):
            header.setHighlightSections(False)
        return table

    def _chosen(self) -> int | None:
        return next((index.row() for index in self.table.selectedIndexes()), None)

    def _select(self, row: int) -> None:
        self.table.selectRow(row)
        self.table.scrollTo(self.model.index(row, max(0, self.table.columnAt(0))))

    def _highlight(self) -> None:
        self._pane.chosen_box = row = self._chosen()
        self._pane.viewport().update()
        show_text(self._fault, "" if row is None else self.model.fault(row))
        region = self._pane.boxes.region(row) if self._pane.boxes and row is not None else None
        if region and not self._viewport.visible(self._pane.room).intersects(area := QRectF(*region)):
            self._viewport.look_at(area.center())

    def _zoom_to(self, index: QModelIndex) -> None:
        if self._pane.boxes:
            self._viewport.show_spot(self._pane.boxes.region(index.row()))

    def _pick(self, position: QPointF) -> None:
        """Selects the smallest box at this position. Another click there goes on to the next larger one."""
        boxes, chosen = self._pane.boxes, self._chosen()
        reach = _REACH / self._viewport.scale(self._pane.room)
        if rows := boxes.rows_at(position.x(), position.y(), reach) if boxes else []:
            self._select(rows[(rows.index(chosen) + 1) % len(rows)] if chosen in rows else rows[0])
        else:
            self.table.clearSelection()

    def _select_next_bad(self) -> None:
        chosen, rows = self._chosen(), list(self._pane.boxes.faults) if self._pane.boxes else []
        self._select(next((row for row in rows if chosen is None or row > chosen), rows[0]))


def _summary(view: SampleView, bad: int) -> str:
    if view.boxes is None:
        return " ".join(for_window(error) for error in view.errors if error.path == view.sample.target)
    text = f"{counted(view.boxes.count, 'box')} in {os.path.basename(view.sample.target or '')}"
    return f"{text}, {bad:,} of them bad (✕)" if bad else text


class ColumnsForm(QWidget):
    """Lets the user say which four columns make a box, and in which form."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._table: BoxTable | None = None
        self.form = Choice("Form of the boxes", _FORMS, self._set_form)
        self.columns = [Choice("Column", {}, partial(self._set_column, role)) for role in range(4)]
        self._roles = [label(role="dim") for _ in self.columns]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(label("Form", "dim"), 0, 0)
        grid.addWidget(self.form, 0, 1, 1, 3)
        for role, (caption, choice) in enumerate(zip(self._roles, self.columns, strict=True)):
            grid.addWidget(caption, 1 + role // 2, role % 2 * 2)
            grid.addWidget(choice, 1 + role // 2, role % 2 * 2 + 1)
            grid.setColumnStretch(role % 2 * 2 + 1, 1)

    def show_table(self, table: BoxTable | None) -> None:
        self._table = table
        self.setEnabled(table is not None)
        if table:
            self.form.show_value(table.form)
            titles = dict(enumerate(table.header or (f"column {place + 1}" for place in range(table.width))))
            for caption, choice, role, place in zip(
                self._roles, self.columns, FORMS[table.form], table.places, strict=True
            ):
                caption.setText(role)
                choice.setAccessibleName(f"Column of {role}")
                choice.set_options(titles)
                choice.show_value(place)

    def _set_form(self, form: str) -> None:
        if self._table:
            self._reopen(self._table, form, self._table.places)

    def _set_column(self, role: int, place: int) -> None:
        """Gives a column this role. If it had another role, the two columns swap."""
        if table := self._table:
            swap = {place: table.places[role], table.places[role]: place}
            self._reopen(table, table.form, tuple(swap.get(own, own) for own in table.places))

    def _reopen(self, table: BoxTable, form: str, places: tuple[int, ...]) -> None:
        """Reads the tables anew. Columns are named by title where possible, since tables may order them differently."""
        tables = (own for own in self._workspace.scan.tables.values() if own.count)
        titled = BoxColumns(form, tuple(table.titles[place] for place in places))
        is_clear = titled.places(table.header, table.width) == places and not any("," in n for n in titled.names)
        numbered = BoxColumns(form, tuple(str(place + 1) for place in places))
        columns = titled if is_clear and all(other.header for other in tables) else numbered
        self._workspace.read_anew(box_columns=str(columns))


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

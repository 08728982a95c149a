"""Lists the current image's boxes, in place of the palette."""

import os

from PySide6.QtCore import QModelIndex, QPointF, QRectF
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from inspector.basics.wording import counted
from inspector.gui.canvas.canvas import Canvas
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, button, column, label, row, show_text
from inspector.gui.pages.inspect.boxes.columns import ColumnsForm
from inspector.gui.pages.inspect.boxes.model import BoxModel
from inspector.gui.state.workspace import Workspace
from inspector.viewing.sample import SampleView

_REACH = 5
"""A click may miss a thin box by this many screen pixels."""
_MEASURED_ROWS = 30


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

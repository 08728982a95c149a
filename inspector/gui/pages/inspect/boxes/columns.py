"""Lets the user say which four columns make a box, and in which form."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from inspector.dataset.boxes.table import FORMS, BoxColumns, BoxTable
from inspector.gui.kit.widgets import Choice, label
from inspector.gui.state.workspace import Workspace

_FORMS = {"xywh": "top left corner and size", "xyxy": "two corners", "cxcywh": "center and size"}


class ColumnsForm(QWidget):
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

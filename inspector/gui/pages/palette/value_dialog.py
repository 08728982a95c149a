"""This dialog asks for a value that is in no mask yet, and for the class that it is to have."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from inspector.basics.errors import InspectorError
from inspector.basics.values import Value
from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.widgets import STRETCH, button, column, form, label, restyle, row
from inspector.gui.pages.palette.delegate import Suggestions
from inspector.labeling.coverage import Coverage
from inspector.palette import edits
from inspector.palette.typed import example, new_value


class ValueDialog(Dialog):
    def __init__(self, parent: QWidget, coverage: Coverage, name: str, add: Callable[[Value, str], None]) -> None:
        """Opens the dialog with this class's name filled in. `add` gets the value, and the name of its class."""
        super().__init__(parent, "Add a value")
        self._coverage, self._add = coverage, add
        self.value = QLineEdit(placeholderText=example(coverage.match.reading).capitalize())
        self.name = QLineEdit(name, placeholderText="A new or an existing class")
        self.name.setCompleter(Suggestions([entry.name for entry in coverage.palette.classes], self.name))
        self._outcome = label(role="dim", wrap=True)
        self._outcome.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self._accept = button("Add", self._finish, "primary")
        fields = {"Value": self.value, "Class": self.name}
        for title, field in fields.items():
            field.setAccessibleName(title)
            field.textChanged.connect(self._check)
        purpose = label("Masks that you add later may hold a value that these do not.", wrap=True)
        choices = row(STRETCH, button("Cancel", self.reject), self._accept)
        parts = (label("Add a value", "heading"), purpose, form(fields), self._outcome, choices)
        self._check()
        self.present(column(*parts, margin=18, spacing=12), 460)
        self._accept.setDefault(True)
        self.value.setFocus()

    def _typed_value(self) -> Value:
        return new_value(self.value.text(), self._coverage.match.reading, self._coverage.palette)

    def _check(self) -> None:
        palette, problem = self._coverage.palette, ""
        try:
            self._typed_value()
        except InspectorError as error:
            problem = str(error)
        target = edits.class_named(palette, self.name.text().strip())
        outcome = f"It joins class {target.index}." if target else f"It becomes class {edits.next_index(palette)}."
        self._accept.setEnabled(not problem)
        self._outcome.setText((problem or outcome) if self.value.text().strip() else "")
        restyle(self._outcome, "role", "warning" if problem else "dim")

    def _finish(self) -> None:
        value, name = self._typed_value(), self.name.text().strip()
        self.accept()
        self._add(value, name)

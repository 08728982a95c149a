"""Shows a step's arguments as a form, which is built from its `StepType`."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from inspector.basics.wording import counted
from inspector.batches.parsing import parse_value
from inspector.batches.pipeline import InvalidStep, Step
from inspector.batches.steps import REQUIRED, Parameter
from inspector.batches.steps.kinds import OPAQUE, TEXT
from inspector.gui.kit.widgets import STRETCH, Choice, button, column, form, label, restyle, row, show_text, tip
from inspector.gui.pages.batches.step_editor.wording import spelled
from inspector.gui.pages.batches.wheel import spare_from_wheel

_NARROWEST_FIELD = 100
_NARROWEST_NAME = 44


class StepForm(QWidget):
    edited = Signal(object, str)
    """This is the step after an edit of the named argument."""
    grown = Signal()
    """The form has new fields."""

    def __init__(self, step: Step) -> None:
        super().__init__()
        self._step = step
        self._parameters = {one.name: one for one in step.type.parameters if one.kind is not OPAQUE}
        self._refused: dict[str, Any] = {}
        """These values do not fit the other arguments, and are tried again when one of those is edited."""
        self._shows_all = False
        self.fields: dict[str, QWidget] = {}
        """A field is built when it is first shown."""
        self._form = form({})
        self._form.setVerticalSpacing(4)
        self._form.setHorizontalSpacing(8)
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        self._complaint = label(role="error", wrap=True)
        self._more = button("", self._toggle, "link")
        self.setLayout(column(self._form, self._complaint, row(self._more, STRETCH), spacing=2))
        self._complaint.hide()
        self._show_fields()

    def show_step(self, step: Step) -> None:
        """Shows the step's arguments. A field that the user is typing in keeps its text."""
        is_new, self._step = step.given != self._step.given, step
        if is_new:
            self._refused.clear()
            show_text(self._complaint, "")
            for name in self.fields:
                self._show_value(name)
        self._show_fields()

    def _show_fields(self) -> None:
        usual = [name for name, parameter in self._parameters.items() if self._is_usual(parameter)]
        shown = list(self._parameters) if self._shows_all else usual
        missing = [name for name in shown if name not in self.fields]
        for name in missing:
            self._add_field(self._parameters[name])
        for name, field in self.fields.items():
            self._form.setRowVisible(field, name in shown or field.hasFocus())
        rest = len(self._parameters) - len(usual)
        self._more.setText("Fewer arguments" if self._shows_all else counted(rest, "more argument"))
        self._more.setAccessibleName(self._more.text())
        self._more.setVisible(rest > 0)
        if missing:
            self.grown.emit()

    def _is_usual(self, parameter: Parameter) -> bool:
        if self._step.type.is_unknown:  # Its code stands on the card, and the rest says what that does.
            return parameter.default is not REQUIRED
        is_noted = any(note.argument == parameter.name for note in self._step.notes)
        return parameter.prominent or is_noted or parameter.name in dict(self._step.given)

    def _add_field(self, parameter: Parameter) -> None:
        name, field = parameter.name, self._choice(parameter) if parameter.kind.choices else self._line(parameter)
        description = parameter.kind.description
        field.setAccessibleName(f"{self._step.name} {name}")
        field.setToolTip(tip(description[0].upper() + description[1:]))
        field.setMinimumWidth(_NARROWEST_FIELD)
        spare_from_wheel(field)
        self.fields[name] = field
        caption = label(name, "dim")
        caption.setMinimumWidth(max(_NARROWEST_NAME, caption.sizeHint().width()))
        self._form.insertRow([other for other in self._parameters if other in self.fields].index(name), caption, field)
        self._show_value(name)

    def _choice(self, parameter: Parameter) -> Choice:
        options = {choice: str(choice) for choice in parameter.kind.choices}
        return Choice(parameter.name, options, partial(self._set, parameter.name))

    def _line(self, parameter: Parameter) -> QLineEdit:
        field = QLineEdit()
        if self._step.type.is_unknown and parameter.default is None:
            field.setPlaceholderText("unchanged, or height, width" if parameter.name == "size" else "unchanged")
        elif parameter.default is not REQUIRED:
            field.setPlaceholderText(spelled(parameter.default))
        field.textEdited.connect(partial(self._typed, parameter))
        return field

    def _show_value(self, name: str) -> None:
        field, parameter, value = self.fields[name], self._parameters[name], self._step.arguments[name]
        restyle(field, "invalid", not (value == parameter.default or parameter.kind.accepts(value)))
        if isinstance(field, Choice):
            field.show_value(value)
        elif isinstance(field, QLineEdit):
            is_unset = value is None and parameter.default is None
            field.setText("" if is_unset else str(value) if parameter.kind is TEXT else spelled(value))
            field.setCursorPosition(0)

    def _toggle(self) -> None:
        self._shows_all = not self._shows_all
        self._show_fields()

    def _typed(self, parameter: Parameter, text: str) -> None:
        try:
            value = _value_of(parameter, text)
        except InvalidStep as error:
            self._refused.pop(parameter.name, None)
            self._complain(parameter.name, str(error))
        else:
            self._set(parameter.name, value)

    def _set(self, name: str, value: Any) -> None:
        self._refused[name] = value
        for changes in (dict(self._refused), {name: value}):
            try:
                self._step = self._step.with_arguments(**changes)
            except InvalidStep as error:
                self._complain(name, str(error))
                continue
            for taken in changes:
                del self._refused[taken]
                self._complain(taken, "")
            self.edited.emit(self._step, name)
            return

    def _complain(self, name: str, problem: str) -> None:
        restyle(self.fields[name], "invalid", bool(problem))
        show_text(self._complaint, problem)


def _value_of(parameter: Parameter, text: str) -> Any:
    if not text.strip() and parameter.default is not REQUIRED:
        return parameter.default
    if parameter.kind is TEXT:
        return text
    return parse_value(text.replace("×", ",").replace("x", ",") if parameter.name == "size" else text)

"""Shows one transform as a form, which is built from its `StepType`."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPixmap
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QWidget

from inspector.batches.parsing import parse_value
from inspector.batches.pipeline import InvalidStep, Step
from inspector.batches.steps import REQUIRED, Parameter
from inspector.gui.kit.widgets import (
    STRETCH,
    Choice,
    ElidedLabel,
    Growing,
    button,
    column,
    form,
    label,
    restyle,
    row,
    show_text,
    tip,
)

_PICTURE_SIZE = QSize(72, 24)
_MOVES = (("↑", -1, "Move up"), ("↓", 1, "Move down"))


class StepCard(QFrame):
    edited = Signal(object)
    moved = Signal(int)
    dragged = Signal(QPoint, bool)
    """The card was dragged to this point of the list. True means that it was dropped there."""
    removed = Signal()

    def __init__(self, step: Step) -> None:
        super().__init__()
        self.setProperty("card", "plain")
        self.step = step
        self.switch = QCheckBox(step.name)
        self.switch.setToolTip(tip(f"{step.type.summary}\nUntick to leave the step out."))
        self.switch.clicked.connect(lambda on: self.edited.emit(replace(self.step, enabled=on)))
        self.fields = {parameter.name: self._field(parameter) for parameter in step.type.parameters}
        self._form = form(self.fields)
        self._expanded = False
        self._more = button("⋯", self._toggle, "flat", "Show all arguments")
        self._problem = label(role="error", wrap=True)
        self.result = ElidedLabel("code")
        up, down = (button(sign, partial(self.moved.emit, by), "flat", hint) for sign, by, hint in _MOVES)
        remove = button("✕", self.removed.emit, "flat", "Remove")
        head = row(label("⠿ ", "dim"), self.switch, STRETCH, self._more, up, down, remove, spacing=0)
        self.picture = label()
        self.picture.setAccessibleName("The sample after this step")
        self.picture.setFixedHeight(_PICTURE_SIZE.height())
        outcome = row(Growing(self.result), self.picture)
        self.setLayout(column(head, self._form, self._problem, outcome, margin=8, spacing=3))
        self._problem.hide()
        self._more.setVisible(any(not _is_always_shown(parameter) for parameter in step.type.parameters))
        self.show_step(step)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setCursor(Qt.CursorShape.ClosedHandCursor)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.dragged.emit(self.mapToParent(event.position().toPoint()), False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.unsetCursor()
        self.dragged.emit(self.mapToParent(event.position().toPoint()), True)

    def show_step(self, step: Step) -> None:
        """Shows the step's arguments. A field that the user is typing in keeps its text."""
        is_new, self.step = step != self.step, step
        self.switch.setChecked(step.enabled)
        for parameter in step.type.parameters:
            field, value = self.fields[parameter.name], step.arguments[parameter.name]
            if isinstance(field, Choice):
                field.show_value(value)
            elif isinstance(field, QLineEdit) and (is_new or not (field.text() or field.hasFocus())):
                field.setText(_spelled(value))
                field.setCursorPosition(0)
                self._complain(field, "")
            is_shown = self._expanded or _is_always_shown(parameter) or value != parameter.default or field.hasFocus()
            self._form.setRowVisible(field, is_shown)

    def show_result(self, text: str, is_bad: bool) -> None:
        show_text(self.result, text)
        restyle(self.result, "role", "failure" if is_bad else "code")

    def show_picture(self, image: QImage | None) -> None:
        ratio, smooth = self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
        small = image.scaled(_PICTURE_SIZE * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth) if image else QImage()
        small.setDevicePixelRatio(ratio)
        self.picture.setPixmap(QPixmap.fromImage(small))

    def _field(self, parameter: Parameter) -> QWidget:
        if parameter.kind.choices:
            options = {choice: str(choice) for choice in parameter.kind.choices}
            return Choice(parameter.name, options, partial(self._set, parameter.name))
        field = QLineEdit()
        field.setAccessibleName(f"{self.step.name} {parameter.name}")
        field.setToolTip(tip(parameter.kind.description.capitalize()))
        field.textEdited.connect(partial(self._typed, parameter.name))
        return field

    def _toggle(self) -> None:
        self._expanded = not self._expanded
        self.show_step(self.step)

    def _typed(self, name: str, text: str) -> None:
        try:
            value = parse_value(text.replace("×", ",").replace("x", ",") if name == "size" else text)
        except InvalidStep as error:
            self._complain(self.fields[name], str(error))
        else:
            self._set(name, value)

    def _set(self, name: str, value: Any) -> None:
        try:
            self.step = self.step.with_arguments(**{name: value})
        except InvalidStep as error:
            self._complain(self.fields[name], str(error))
        else:
            self._complain(self.fields[name], "")
            self.edited.emit(self.step)

    def _complain(self, field: QWidget, problem: str) -> None:
        restyle(field, "invalid", bool(problem))
        show_text(self._problem, problem)


def _is_always_shown(parameter: Parameter) -> bool:
    return parameter.prominent or parameter.default is REQUIRED


def _spelled(value: Any) -> str:
    return ", ".join(map(repr, value)) if isinstance(value, tuple) and len(value) > 1 else repr(value)

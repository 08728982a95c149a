"""This dialog takes pasted code or a file, shows the steps that were read, and asks for what the code leaves open."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QMimeData, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit, QPlainTextEdit, QSplitter, QWidget

from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted, spelled_size
from inspector.batches.guesses import spelled_mode
from inspector.batches.parsing import Pipelines, Reading, code_in, read_pipeline, shown_code
from inspector.batches.pipeline import Pipeline, Step
from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import (
    STRETCH,
    Choice,
    Growing,
    button,
    column,
    form,
    framed,
    label,
    refill,
    row,
    scrolling,
    show_text,
    tip,
)
from inspector.gui.state.workspace import Workspace

DIALECT_TITLES = {"v1": "torchvision v1", "v2": "torchvision v2", "albumentations": "Albumentations"}
_ROLES = {
    "pipeline": "the image, and the mask as the code shows",
    "mask_pipeline": "the mask alone, as an image of its own",
}
_NOTE_ROLES = {"guess": "warning", "default": "dim", "old": "note"}
_FILES = "Python and notebooks (*.py *.ipynb);;All files (*)"
_INDENT = 18
_MOST_ROWS = 300
_READ_AT_ONCE = 5000
"""Longer code is read after a pause in the typing."""


class _CodeField(QPlainTextEdit):
    """Pasting into this field replaces what it took from the clipboard, until the user works on that."""

    replaced = Signal(str)

    def __init__(self) -> None:
        super().__init__(placeholderText="transforms.Compose([...]), or your whole script or notebook")
        self.setTabChangesFocus(True)
        self.setAccessibleName("Code")
        self.setStyleSheet("font-family: monospace")
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.is_untouched = True
        for signal in (self.cursorPositionChanged, self.textChanged):
            signal.connect(self._note_touch)

    def insertFromMimeData(self, source: QMimeData) -> None:
        text, own = source.text(), self.toPlainText()
        is_the_same = shown_code(text).split() == own.split()
        if self.is_untouched or is_the_same or len(self.textCursor().selectedText()) == len(own):
            self.replaced.emit(text)
        else:
            super().insertFromMimeData(source)

    def _note_touch(self) -> None:
        self.is_untouched = False


class PasteDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Paste your transforms")
        self._workspace = workspace
        self._reading = Reading()
        self._choice: str | None = None
        self._field = "pipeline"
        self._pause = QTimer(self, singleShot=True, interval=300)
        self._pause.timeout.connect(self._read)
        self.answers: dict[str, QLineEdit] = {}
        self.code = _CodeField()
        self.pipelines = Choice("Pipeline", {}, self._choose)
        self._reason = label(role="dim", wrap=True)
        self.role = Choice("Applies to", _ROLES, self._apply_to)
        self._form = form({"Pipeline": self.pipelines, "": self._reason, "Applies to": self.role})
        self._form.setRowVisible(self.role, workspace.dataset.has_masks)
        self._values_title = label("Values that the code leaves open", "strong")
        self._values = form({})
        self._lines = column(spacing=3)
        self.result_area = scrolling(column(self._values_title, self._values, self._lines, STRETCH, margin=8))
        self._use = button("Use these steps", self.accept, "primary")
        self._lay_out()
        self.accepted.connect(self._adopt)
        self.code.textChanged.connect(self._start_over)
        self.code.replaced.connect(self._load)
        copied = QApplication.clipboard().text()
        self._load(copied if "(" in copied else "")
        self.code.is_untouched = True
        self.code.setFocus()

    def accept(self) -> None:
        if self._pause.isActive():
            self._read()
        if self._use.isEnabled():
            super().accept()

    def _adopt(self) -> None:
        if self._field == "pipeline":
            self._workspace.set("Paste code", changes_for(self._workspace, self._reading))
        else:
            self._workspace.set("Paste code", {self._field: self._reading.pipeline})

    def _lay_out(self) -> None:
        halves = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
        halves.addWidget(self.code)
        halves.addWidget(framed(column(self._form, Growing(self.result_area), margin=(12, 0, 0, 0))))
        halves.setSizes([500, 500])
        halves.setMinimumHeight(300)
        choices = row(
            button("Open a file…", self._open),
            label("The code is read, never run.", "dim"),
            STRETCH,
            button("Cancel", self.reject),
            self._use,
        )
        self.present_large(column(Growing(halves), choices, margin=18, spacing=12))

    def _open(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Your script or notebook", "", _FILES)[0]:
            try:
                self._load(code_in(path))
            except InspectorError as error:
                self._show(Reading(problems=[str(error)]))

    def _load(self, text: str) -> None:
        with QSignalBlocker(self.code):
            self.code.setPlainText(shown_code(text))
        self._choice, self.code.is_untouched = None, False
        self._ask_for({}, keep_answered=False)
        self._read()
        self._scroll_to_pipeline()

    def _start_over(self) -> None:
        text = self.code.toPlainText()
        if shown_code(text) != text:
            self._load(text)
            return
        self._choice = None
        if len(text) > _READ_AT_ONCE:
            self._pause.start()
            self._use.setEnabled(True)  # A click reads the code first.
        else:
            self._read()

    def _choose(self, title: str) -> None:
        self._choice = title
        self._read()
        self._scroll_to_pipeline()

    def _scroll_to_pipeline(self) -> None:
        block = self.code.document().findBlockByNumber(self._reading.line - 1)
        if block.isValid():
            self.code.setTextCursor(QTextCursor(block))
            self.code.centerCursor()

    def _apply_to(self, field: str) -> None:
        self._field = field
        self._read()
        self._scroll_to_pipeline()

    def _read(self) -> None:
        self._pause.stop()
        code = self.code.toPlainText()
        values = {name: field.text() for name, field in self.answers.items() if field.text().strip()}
        self._show(read_pipeline(code, None, self._choice, values, for_masks=self._field == "mask_pipeline"))

    def _show(self, reading: Reading) -> None:
        self._reading = reading
        self.pipelines.set_options({title: title for title in reading.titles})
        self.pipelines.show_value(reading.chosen)
        self._form.setRowVisible(self.pipelines, len(reading.titles) > 1)
        show_text(self._reason, reading.choice.reason if reading.choice else "")
        self._form.setRowVisible(self._reason, reading.choice is not None)
        self._ask_for(reading.open_values, keep_answered=True)
        lines = [label(for_window(problem), "error", wrap=True) for problem in reading.problems[:_MOST_ROWS]]
        if (pipeline := reading.pipeline) and pipeline.steps:
            lines += [label(f"Steps, as {DIALECT_TITLES[pipeline.dialect]}", "strong"), *_rows(pipeline.steps, set())]
            lines += self._rows_around(pipeline)
        lines += [
            label(text, "dim", wrap=True) for text in reading.skipped[:_MOST_ROWS] if text not in reading.problems
        ]
        refill(self._lines, *lines)
        self._use.setEnabled(bool(pipeline and pipeline.steps))

    def _rows_around(self, pipeline: Pipeline) -> Iterator[QLabel]:
        """Yields what the code shows of the loading and of the mask's way."""
        if mode := pipeline.loading.image_mode:
            yield label(f"The code loads images as {spelled_mode(mode)}.", "dim", wrap=True)
        if self._field != "pipeline" or not self._workspace.dataset.has_masks:
            return
        own = self._reading.mask_pipeline
        if guess := (own or pipeline).mask_guess:
            yield label("The mask", "strong")
            yield label(guess, "warning", wrap=True)
        if own:
            yield from _rows(own.steps, set())

    def _ask_for(self, stand_ins: dict[str, object], keep_answered: bool) -> None:
        """Offers a field for each open value. A field that is in use stays, since its answer has closed the value."""
        for name, field in list(self.answers.items()):
            if name not in stand_ins and not (keep_answered and (field.text() or field.hasFocus())):
                self._values.removeRow(self.answers.pop(name))
        for name, stand_in in stand_ins.items():
            if name not in self.answers:
                field = self.answers[name] = QLineEdit()
                field.setAccessibleName(name)
                field.setToolTip(tip(name))
                field.textEdited.connect(self._read)
                self._values.addRow(label(name if len(name) <= 30 else f"…{name[-29:]}", "dim"), field)
            hint = "such as 224" if name in self._reading.needed else "a value, or true or false"
            self.answers[name].setPlaceholderText(hint if stand_in is None else str(stand_in))
        self._values_title.setVisible(bool(self.answers))


def changes_for(workspace: Workspace, reading: Reading) -> dict[str, Pipeline | None]:
    """Returns what the project takes from the image's code: its steps, and the mask's where the code shows them."""
    project, read = workspace.project, Pipelines(reading.pipeline, guessed_mask=reading.mask_pipeline)
    return read.replacing(project.pipeline, project.mask_pipeline, workspace.dataset.has_masks)


def _rows(steps: Sequence[Step], noted: set[str], depth: int = 0) -> Iterator[QLabel]:
    """Yields a line for each step, indented by its containers, and for each note that is not `noted` yet."""
    for step in steps[:_MOST_ROWS]:
        if step.type.is_unknown:
            yield _line(step.title, "warning", depth)
            yield _line(f"This step is not simulated, and is assumed to {_effect_of(step)}.", "dim", depth + 1)
        else:
            arguments = ", ".join(f"{key}={value!r}" for key, value in step.given)
            yield _line(f"{step.name}({arguments})" if step.type.is_container else str(step), None, depth)
        for note in step.notes:
            if note.text not in noted:
                noted.add(note.text)
                yield _line(note.text, _NOTE_ROLES[note.kind], depth + 1)
        yield from _rows(step.inner, noted, depth + 1)


def _effect_of(unknown: Step) -> str:
    size, channels = unknown.arguments["size"], unknown.arguments["channels"]
    effects = [*([spelled_size(size)] if size else []), *([counted(channels, "channel")] if channels else [])]
    return f"give {' and '.join(effects)}" if effects else "keep the shape"


def _line(text: str, role: str | None, depth: int) -> QLabel:
    line = label(text, role, wrap=True)
    line.setIndent(depth * _INDENT)
    return line

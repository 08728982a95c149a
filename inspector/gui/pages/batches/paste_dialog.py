"""Takes pasted code, lets the user choose among its pipelines, and asks for values that it does not settle."""

from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QWidget

from inspector.basics.errors import InspectorError
from inspector.batches.parsing import NeedsValue, SeveralPipelines, parse_pipeline
from inspector.batches.pipeline import Pipeline
from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.widgets import STRETCH, Choice, button, column, form, label, restyle, row
from inspector.gui.state.workspace import Workspace

DIALECT_TITLES = {"v1": "torchvision v1", "v2": "torchvision v2", "albumentations": "Albumentations"}


class PasteDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Paste your transforms")
        self._workspace = workspace
        self._pipeline: Pipeline | None = None
        self._line: int | None = None
        self._field = "pipeline"
        self.answers: dict[str, QLineEdit] = {}
        self.code = QPlainTextEdit(
            placeholderText="transforms.Compose([...]), or your whole script", tabChangesFocus=True
        )
        self.code.setAccessibleName("Code")
        self.code.setStyleSheet("font-family: monospace")
        self.pipelines = Choice("Pipeline", {}, self._choose)
        roles = {"pipeline": "image and mask together", "mask_pipeline": "the mask alone, as an image of its own"}
        self._role = Choice("Applies to", roles, lambda field: setattr(self, "_field", field))
        self._form = form({"Pipeline": self.pipelines, "Applies to": self._role})
        self._form.setRowVisible(self._role, workspace.dataset.has_masks)
        self.status = label(wrap=True)
        self._use = button("Use these steps", self.accept, "primary")
        choices = row(label("The code is read, never run.", "dim"), STRETCH, button("Cancel", self.reject), self._use)
        self.code.setMinimumHeight(240)
        self.present(column(self.code, self._form, self.status, choices, margin=18), 760)
        self.accepted.connect(lambda: workspace.set("Paste code", {self._field: self._pipeline}))
        self.code.textChanged.connect(self._start_over)
        copied = QApplication.clipboard().text()
        self.code.setPlainText(copied if "(" in copied else "")

    def _start_over(self) -> None:
        self._line = None
        self._form.setRowVisible(self.pipelines, False)
        while self.answers:
            self._form.removeRow(self.answers.popitem()[1])
        self._parse()

    def _choose(self, line: int) -> None:
        self._line = line
        self._parse()

    def _parse(self) -> None:
        values = {name: field.text() for name, field in self.answers.items() if field.text().strip()}
        self._pipeline = None
        try:
            self._pipeline = pipeline = parse_pipeline(self.code.toPlainText(), None, self._line, values)
            status = f"As {DIALECT_TITLES[pipeline.dialect]}: {pipeline}" if pipeline.steps else ""
        except SeveralPipelines as several:
            if self._line is None:
                self.pipelines.set_options({candidate.line: str(candidate) for candidate in several.candidates})
                self._form.setRowVisible(self.pipelines, True)
                self._choose(several.candidates[0].line)
                return
            status = "Several pipelines start on this line. Put each on a line of its own."
        except NeedsValue as need:
            self._ask_for(need.name)
            status = f"Line {need.line}: the code does not settle {need.name}. Give its value above."
        except InspectorError as error:
            status = str(error)
        self.status.setText(status)
        restyle(self.status, "role", "code" if self._pipeline else "error")
        self._use.setEnabled(bool(self._pipeline and self._pipeline.steps))

    def _ask_for(self, name: str) -> None:
        if name not in self.answers:
            field = self.answers[name] = QLineEdit(placeholderText="such as 224")
            field.setAccessibleName(name)
            field.textEdited.connect(self._parse)
            self._form.addRow(label(name[:30], "dim"), field)

"""Runs the user's own Dataset, once they ask for it here. Nothing of it is kept in the project."""

from contextlib import closing
from functools import partial

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from inspector.basics.wording import counted, listed
from inspector.batches.loader import Loader
from inspector.batches.own_dataset import OwnDatasetRun, own_dataset_request
from inspector.batches.runner import Runner
from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.verdict import Verdict
from inspector.gui.kit.widgets import STRETCH, button, column, form, label, row, scrolling
from inspector.gui.state.workspace import Workspace
from inspector.work import Work

_JOB = "own dataset"


class OwnDatasetDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Run your own Dataset")
        self._workspace = workspace
        self.file, self.name = QLineEdit(placeholderText="train.py"), QLineEdit(placeholderText="make_dataset")
        self.file.setAccessibleName("File")
        self.name.setAccessibleName("Name")
        self.verdict = Verdict()
        answer = scrolling(column(self.verdict, STRETCH), "page")
        answer.setMinimumHeight(280)
        self.verdict.say("plain", "Not run yet.", "Name a Dataset, or a function that makes one without arguments.")
        warning = label(
            "This imports your file, and so runs its code, in a child process. It uses this page's loader settings.",
            "warning",
            wrap=True,
        )
        fields = form({"File": row(self.file, button("Browse…", self._browse)), "Name": self.name})
        choices = row(STRETCH, button("Close", self.reject), button("Import and run", self._run, "primary"))
        self.finished.connect(lambda: workspace.jobs.drop(_JOB))
        self.present(column(warning, fields, answer, choices, margin=18), 760)

    def _browse(self) -> None:
        self.file.setText(QFileDialog.getOpenFileName(self, "Your script", "", "Python (*.py)")[0] or self.file.text())

    def _run(self) -> None:
        self.verdict.say("plain", "Running…")
        run = partial(
            _simulated, f"{self.file.text().strip()}:{self.name.text().strip()}", self._workspace.project.loader
        )
        self._workspace.jobs.start(
            _JOB,
            run,
            self._show,
            lambda error: self.verdict.say("error", "It could not be run.", str(error)),
            "Running",
        )

    def _show(self, simulation: OwnDatasetRun) -> None:
        shapes = (
            f"{list(s.image)} with {None if s.target is None else list(s.target)} ({counted(s.samples, 'sample')})"
            for s in simulation.shapes
        )
        lines = [
            f"Shapes: {listed(shapes, 4, '; ')}",
            *(f"{name.capitalize()}: {seen}" for name, seen in simulation.fields.items()),
        ]
        errors = "\n".join(finding.message for finding in simulation.findings)
        self.verdict.say(
            "good" if simulation.ok else "error",
            simulation.verdict,
            "\n".join([*lines, simulation.assumptions]),
            errors,
        )


def _simulated(source: str, loader: Loader, work: Work) -> OwnDatasetRun:
    """Runs the Dataset in a process of its own, so that the user's code cannot spoil later runs."""
    with closing(Runner()) as runner:
        return runner.run_own_dataset(own_dataset_request(source, loader, "auto"), work)

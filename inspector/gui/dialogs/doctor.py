"""Shows what `doctor` finds, in our own environment or in the one that the user trains in."""

from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QFrame, QLineEdit, QWidget

from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.widgets import STRETCH, Growing, button, card, column, label, refill, restyle, row, scrolling
from inspector.gui.state.jobs import Jobs
from inspector.installation import Check, Checkup, doctor

_JOB = "check the installation"
_NAME_WIDTH = 108


class DoctorDialog(Dialog):
    def __init__(self, parent: QWidget, jobs: Jobs) -> None:
        super().__init__(parent, "Check the installation")
        self._jobs = jobs
        self.python = QLineEdit(
            placeholderText="The interpreter or environment that you train in. Empty: this program's"
        )
        self.python.setAccessibleName("Python")
        self._status = label(wrap=True)
        self._checks = column(spacing=6)
        check = button("Check", self._check, "primary")
        choice = row(label("Python", "dim"), self.python, button("Browse…", self._browse), check)
        results = scrolling(self._checks, "page")
        results.setMinimumHeight(420)
        self.finished.connect(lambda: jobs.drop(_JOB))
        closing = row(STRETCH, button("Close", self.reject))
        self.present(column(choice, self._status, results, closing, margin=18, spacing=10), 760)
        check.setDefault(True)
        self._check()

    def _browse(self) -> None:
        # A folder, since file dialogs follow a venv's interpreter, which is a link, out of the venv.
        if folder := QFileDialog.getExistingDirectory(self, "The environment's folder", self.python.text()):
            self.python.setText(folder)
            self._check()

    def _check(self) -> None:
        python = self.python.text().strip() or None
        self._show("Checking… Importing torch takes a few seconds.", "dim")
        self._jobs.start(
            _JOB,
            lambda work: doctor(python, progress=work.progress),
            self._show_checkup,
            lambda error: self._show(str(error), "error"),
        )

    def _show_checkup(self, checkup: Checkup) -> None:
        faults_first = sorted(checkup.checks, key=lambda check: ("error", "warning", "ok").index(check.status))
        self._show(checkup.summary, "strong", *map(_check_card, faults_first))

    def _show(self, status: str, role: str, *cards: QFrame) -> None:
        self._status.setText(status)
        restyle(self._status, "role", role)
        refill(self._checks, *cards, STRETCH)


def _check_card(check: Check) -> QFrame:
    name = label(check.name, "strong")
    name.setFixedWidth(_NAME_WIDTH)
    status = label("OK", "dim") if check.status == "ok" else label(check.status.capitalize(), check.status)
    head = row(name, Growing(label(check.message, wrap=True)), status)
    body = column(head, margin=10, spacing=5)
    if check.advice:
        body.addWidget(label(check.advice, "dim", wrap=True))
    if check.command:
        copy = button("Copy", partial(QGuiApplication.clipboard().setText, check.command), hint="Copy the command")
        body.addLayout(row(Growing(label(check.command, "code", wrap=True)), copy))
    return card(body, "plain" if check.status == "ok" else check.status)

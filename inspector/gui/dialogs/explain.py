"""Takes a pasted error, and shows its cause, its files and its fixes."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from inspector.basics.wording import counted
from inspector.explaining import Explanation, explain, recognize
from inspector.findings import Remedy
from inspector.gui.dialogs.base import Dialog
from inspector.gui.dialogs.remedies import button_text, offer_remedy
from inspector.gui.kit.verdict import Verdict
from inspector.gui.kit.widgets import STRETCH, button, column, label, refill, row, scrolling
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.scanning import with_decoded_images
from inspector.work import Work

_JOB = "explain"
_MOST_LINKS = 6
_MOST_FIXES = 4
_KEPT_TEXT = "explainedError"
_INVITATION = (
    "Paste what stopped your training above, such as “stack expects each tensor to be equal size” or “Target 255 is "
    "out of bounds”. Its cause appears here, with the files behind it in the open dataset, and the fixes."
)


class ExplainDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Explain an error")
        self._workspace = workspace
        self.explanation: Explanation | None = None
        self.text = QPlainTextEdit(placeholderText="Paste the error, or the whole traceback", tabChangesFocus=True)
        self.text.setAccessibleName("Error")
        self.text.setStyleSheet("font-family: monospace")
        self.text.setFixedHeight(150)
        self.verdict = Verdict(reword=str)  # The flags in these fixes are meant for a terminal.
        self._files = column(spacing=2)
        answer = scrolling(column(self.verdict, self._files, STRETCH), "page")
        answer.setMinimumHeight(360)
        self.present(column(self.text, answer, row(STRETCH, button("Close", self.reject)), margin=18), 820)
        self.finished.connect(self._put_away)
        self.text.textChanged.connect(self._start)
        workspace.changed.connect(self._start)
        self.text.setPlainText(self._first_text())
        self.text.selectAll()

    def _first_text(self) -> str:
        """Returns an error from the clipboard, or else the last text, since following a link closes the dialog."""
        copied = QApplication.clipboard().text()
        return copied if "Error" in copied else self._window.property(_KEPT_TEXT) or ""

    def _put_away(self) -> None:
        self._workspace.changed.disconnect(self._start)
        self._workspace.jobs.drop(_JOB)
        self._window.setProperty(_KEPT_TEXT, self.text.toPlainText())

    def _start(self) -> None:
        workspace, text = self._workspace, self.text.toPlainText()
        self.explanation = None
        refill(self._files)
        if not text.strip():
            self.verdict.say("plain", "No error yet", _INVITATION)
            workspace.jobs.drop(_JOB)
            return
        self.verdict.say("plain", "Working…")
        job = partial(_explained, text, workspace.inspection if workspace.scan_complete else None)
        workspace.jobs.start(_JOB, job, self._show, lambda error: self.verdict.say("error", str(error)))

    def _show(self, explanation: Explanation) -> None:
        self.explanation, workspace = explanation, self._workspace
        fixes: dict[str, Callable[[], object]] = {
            button_text(remedy): partial(self._offer, remedy, explanation.files) for remedy in explanation.remedies
        }
        changes = {
            f"{fix.title} ✓" if fix.safe else fix.title: partial(self._simulate, fix) for fix in explanation.changes
        }
        shown = list(changes.items())[: max(1, _MOST_FIXES - len(fixes))] + list(fixes.items())
        detail = f"{explanation.message}\n\n{explanation.fix}"
        kind = "error" if explanation.cause else "plain"
        self.verdict.say(kind, explanation.title, detail, explanation.error or "", dict(shown))
        if explanation.is_about_files and not workspace.scan_complete:
            refill(self._files, label(workspace.reason_to_wait("The files will be listed when the scan ends…"), "dim"))
        else:
            self._list_files(explanation)

    def _list_files(self, explanation: Explanation) -> None:
        dataset, files = self._workspace.dataset, explanation.files
        sample_of = {path: dataset.samples[at] for path in files[:_MOST_LINKS] for at in dataset.positions([path])}
        rows = []
        for path in files[:_MOST_LINKS]:
            name = os.path.join(os.path.basename(os.path.dirname(path)), os.path.basename(path))
            if sample := sample_of.get(path):
                rows.append(button(name, self._closing(self._workspace.focus.inspect, sample), "link", path))
        if count := len(dataset.positions(files)):
            show_all = self._closing(self._workspace.focus.show_files, explanation.title, files)
            rows.append(button(f"Show {counted(count, 'sample')}", show_all))
        strays = [label(path, "code", wrap=True) for path in files[:_MOST_LINKS] if path not in sample_of]
        refill(self._files, *strays, *(row(link, STRETCH) for link in rows))

    def _closing(self, action: Callable[..., object], *arguments: object) -> Callable[[], None]:
        def close_and_act() -> None:
            self.accept()
            action(*arguments)

        return close_and_act

    def _offer(self, remedy: Remedy, files: tuple[str, ...]) -> None:
        self.accept()
        offer_remedy(self._window, self._workspace, remedy, files)
        if not remedy.changes_labels:
            self._workspace.news.emit(f"{remedy.title}: done. It takes effect on export.")

    def _simulate(self, fix: Remedy) -> None:
        """Applies the fix and opens the Batches page, which shows its result and has it as code."""
        self.accept()
        self._workspace.apply(fix)
        self._workspace.page_wanted.emit("Batches")


def _explained(text: str, inspection: Inspection | None, work: Work) -> Explanation:
    recognition = recognize(text)
    if inspection and recognition.needs_pixels:
        inspection = Inspection.of(with_decoded_images(inspection.scan, work), inspection.project)
    return explain(recognition, inspection.setup() if inspection else None)

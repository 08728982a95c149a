"""The status bar shows what lies under the pointer, the running job, and whether the work is saved."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from inspector.gui.kit.widgets import ElidedLabel, button, framed, label, restyle, row, tip
from inspector.gui.state.jobs import Job
from inspector.gui.state.workspace import Workspace
from inspector.project.autosave import is_autosave

_HINT_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.readout = ElidedLabel("dim")
        self._hint = ""
        self._hint_timer = QTimer(self, singleShot=True, interval=_HINT_MS)
        self._hint_timer.timeout.connect(self._drop_hint)
        self._task = label(role="dim")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self._progress = framed(row(self._task, self._bar, button("Cancel", self._cancel, "link")))
        self._saved = label(role="dim")
        self.setSizeGripEnabled(False)
        self.setContentsMargins(10, 0, 10, 0)
        self.setFixedHeight(30)
        self.addWidget(self.readout, 1)
        self.addPermanentWidget(self._progress)
        self.addPermanentWidget(self._saved)
        self._device = label("  Device: CPU for previews", "dim")
        self._device.setToolTip(tip("Run for real, on the Batches page, uses a GPU if there is one, and names it here"))
        self.addPermanentWidget(self._device)
        # Polling keeps a fast job from flooding the event loop, and a short one from flashing by.
        self._timer = QTimer(self, interval=120)
        self._timer.timeout.connect(self._show_progress)
        workspace.jobs.changed.connect(self._watch)
        workspace.saved.connect(self._show_saved)
        workspace.hint.connect(self._show_hint)
        workspace.ran_on.connect(lambda device: self._device.setText(f"  Device: {device}"))
        self._progress.hide()

    def show_readout(self, text: str) -> None:
        """A recent hint shows while there is nothing to read out."""
        self.readout.setText(text or self._hint)

    def _show_hint(self, text: str) -> None:
        self._hint = text
        self._hint_timer.start()
        self.readout.setText(text)

    def _drop_hint(self) -> None:
        if self.readout.text() == self._hint:
            self.readout.clear()
        self._hint = ""

    def _job(self) -> Job | None:
        return next((job for job in reversed(self._workspace.jobs.active.values()) if job.title), None)

    def _watch(self) -> None:
        if not self._job():
            self._timer.stop()
            self._progress.hide()
        elif not self._timer.isActive():
            self._timer.start()

    def _cancel(self) -> None:
        if job := self._job():
            self._workspace.jobs.cancel(job.key)

    def _show_progress(self) -> None:
        if job := self._job():
            task, done, total = job.progress
            count = f" {done:,} of {total:,}" if total else "…"
            left = job.seconds_left
            time = "" if left is None else f", {left / 60:.0f} min left" if left > 90 else f", {left:.0f} s left"
            self._task.setText(f"{task or job.title}{count}{time}")
            self._bar.setRange(0, total)
            self._bar.setValue(done)
            self._progress.show()

    def _show_saved(self) -> None:
        if document := self._workspace.document:
            where = "Saved" if is_autosave(document) else f"Saved to {document.path.name}"
            self._saved.setText("Not saved" if document.failure else where)
            self._saved.setToolTip(tip(f"Every edit is written to {document.path}"))
            restyle(self._saved, "role", "error" if document.failure else "dim")

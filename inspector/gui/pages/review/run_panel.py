"""This panel starts and stops the review, and says how far it is and what it could not test."""

import os
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QProgressBar, QWidget

from inspector.gui.dialogs.base import Dialog
from inspector.gui.dialogs.download import ask_to_download, choose_model_folder
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, Choice, Growing, button, column, label, restyle, row, show_text, tip
from inspector.gui.pages.review.run import Run
from inspector.gui.state.workspace import Workspace
from inspector.reviewing.models import DEFAULT_MODEL, NO_MODEL, Download

_IN_USE, _OTHER_FOLDER = "in use", "other folder"
_MOST_LISTED = 1000


class RunPanel(QWidget):
    def __init__(self, workspace: Workspace, run: Run) -> None:
        super().__init__()
        self._workspace, self._run = workspace, run
        self.title = label(role="heading", wrap=True)
        self.state = label(role="dim", wrap=True)
        self.model = Choice("Model", {}, self._pick_model)
        self.model.setToolTip(tip("A model finds wrong and missing objects. Without one, only the borders are tested."))
        self.start_button = button("", run.start, "primary", "Rank all samples. Nothing is changed.")
        self._stop = button("Stop", run.stop, hint="What is done is kept, and the review can go on from there")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress of the review")
        self._notes = label(role="small", wrap=True)
        self._skipped = button("", self._list_skipped, "link", "List them, with the reasons")
        self.again = button("Run again", run.start, "link", "Rank the samples that are in use now")
        self._save = button("Save as HTML…", self._save_page, "link", "Write the suspects as one page, with pictures")
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._show_progress)
        choice = row(label("Model", "dim"), Growing(self.model), self.again)
        controls = (choice, row(Growing(self._bar), self._stop))
        remarks = (self._notes, row(self._save, STRETCH, self._skipped))
        self.setLayout(column(self.title, self.state, *controls, self.start_button, *remarks, spacing=6))
        run.download_needed.connect(self._ask_to_download)

    def refresh(self) -> None:
        ranking, is_running = self._run.ranking, self._run.job is not None
        count = ranking.summary if ranking else ""
        self.title.setText(count or "Suspects")
        state, role, offer = self._state()
        show_text(self.state, state)
        restyle(self.state, "role", role)
        self.start_button.setText(offer)
        self.start_button.setVisible(bool(offer))
        self.start_button.setEnabled(self._workspace.scan_complete)
        for widget in (self.again, self._save):
            widget.setVisible(not offer and not is_running)
        self._bar.setVisible(is_running)
        self._stop.setVisible(is_running)
        notes = ranking.review.notes if ranking else ()
        show_text(self._notes, "\n".join(for_window(note, self._workspace.dataset) for note in notes))
        self._skipped.setVisible(bool(ranking and ranking.skipped))
        self._skipped.setText(f"{len(ranking.skipped):,} skipped…" if ranking else "")
        self._show_model()
        self._show_progress()

    def _state(self) -> tuple[str, str, str]:
        """Returns a sentence on the run, its role in the style sheet, and what the button offers."""
        run = self._run
        if run.error:
            return for_window(run.error, self._workspace.dataset), "error", "Try again"
        if run.has_old_labels or run.has_old_settings:
            what = "labels" if run.has_old_labels else "review's settings"
            return f"This queue is out of date, since the {what} have changed.", "warning", "Run again"
        if run.job:
            return "The review is running, and the queue fills as it goes.", "dim", ""
        if run.inspection is None:
            wait = self._workspace.reason_to_wait("The review can start when the scan ends.")
            return "" if self._workspace.scan_complete else wait, "dim", "Find suspects"
        if not run.is_complete:
            return "The review was stopped, so suspects may be missing.", "warning", "Resume"
        return "", "dim", ""

    def _show_progress(self) -> None:
        if job := self._run.job:
            _, done, total = job.progress
            self._bar.setRange(0, total)
            self._bar.setValue(done)
            self._timer.start()
        else:
            self._timer.stop()

    def _show_model(self) -> None:
        settings = self._workspace.project.review
        own = os.path.basename(settings.model_folder) if settings.model_folder else settings.model
        options = {None: os.path.basename(DEFAULT_MODEL), NO_MODEL: "None", _OTHER_FOLDER: "From a folder…"}
        is_listed = not settings.model_folder and own in (None, NO_MODEL)
        self.model.set_options(options if is_listed else {_IN_USE: own or ""} | options)
        self.model.show_value(own if is_listed else _IN_USE)

    def _pick_model(self, choice: str | None) -> None:
        if choice == _OTHER_FOLDER:
            self._choose_folder()
        elif choice != _IN_USE:
            self._set_model(choice)
        self._show_model()

    def _set_model(self, name: str | None, folder: str | None = None) -> None:
        self._workspace.set("Choose the review's model", {"review.model": name, "review.model_folder": folder})

    def _choose_folder(self) -> bool:
        if folder := choose_model_folder(self):
            self._set_model(None, folder)
        return bool(folder)

    def _ask_to_download(self, download: Download) -> None:
        def use_folder() -> None:
            if self._choose_folder():
                self._run.start()

        def do_without() -> None:
            self._set_model(NO_MODEL)
            self._run.start()

        without = "only the masks' borders are tested" if self._workspace.dataset.has_masks else "no label is tested"
        answers = {"Download": self._run.start_with_download, "Use a folder…": use_folder, "Go on without": do_without}
        ask_to_download(self, "The review", download, f"Without a model, {without}.", answers)

    def _save_page(self) -> None:
        from inspector.reviewing.html_report import write_review

        workspace, ranking, inspection = self._workspace, self._run.ranking, self._run.inspection
        suggestion = os.path.expanduser(f"~/{workspace.dataset.name}-review.html")
        if ranking and inspection and (path := QFileDialog.getSaveFileName(self, "Save the review", suggestion)[0]):
            write = partial(write_review, ranking.review, inspection.context, path)
            tell = partial(workspace.news.emit, f"Wrote {path}")
            workspace.jobs.start("review page", write, lambda _: tell(), title="Writing the page", lasting=True)

    def _list_skipped(self) -> None:
        skipped = self._run.ranking.skipped if self._run.ranking else ()
        worded = partial(for_window, dataset=self._workspace.dataset)
        lines = [f"{worded(sample.image)}: {worded(sample.skipped)}" for sample in skipped[:_MOST_LISTED]]
        if len(skipped) > _MOST_LISTED:
            lines.append(f"and {len(skipped) - _MOST_LISTED:,} more")
        text = QPlainTextEdit("\n".join(lines), readOnly=True)
        text.setAccessibleName("Skipped samples")
        dialog = Dialog(self, "Skipped samples")
        images = (sample.image for sample in skipped)
        dialog.accepted.connect(partial(self._workspace.focus.show_files, "skipped by the review", images))
        choices = row(STRETCH, button("Close", dialog.reject), button("Show samples", dialog.accept, "primary"))
        dialog.present(column(label("These samples could not be judged", "heading"), text, choices, margin=18), 680)

"""This row says which of the pasted code's pipelines was taken, and offers the others."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inspector.basics.decisions import decided
from inspector.batches.parsing import read_pipeline
from inspector.batches.pipeline import Pipeline
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import Choice, Growing, label, row, show_text, tip
from inspector.gui.pages.batches.paste_dialog import PasteDialog, changes_for
from inspector.gui.state.workspace import Workspace


@dataclass(frozen=True)
class _Pasted:
    code: str
    values: dict[str, str]
    titles: tuple[str, ...]

    def marked(self, pipeline: Pipeline, title: str) -> Pipeline:
        """Notes the choice in the pipeline, so that it follows edits and undoing."""
        return replace(pipeline, choice=decided("pipeline", title, self.titles, True, "You chose it."))


class PipelineChooser(QWidget):
    taken = Signal()
    """A pipeline from pasted code has replaced the steps."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._pasted: dict[frozenset[str], _Pasted] = {}
        """The code is found by its pipelines' titles. A project never stores it."""
        self.pipelines = Choice("Pipeline of the pasted code", {}, self._switch)
        self._caption, self.doubt = label(role="dim"), label(role="tag")
        self.setLayout(row(self._caption, Growing(self.pipelines), self.doubt))

    def paste(self) -> None:
        dialog = PasteDialog(self.window(), self._workspace)
        dialog.accepted.connect(partial(self._remember, dialog, self._workspace.project.pipeline))

    def refresh(self) -> None:
        choice, pasted = self._workspace.project.pipeline.choice, self._current
        self.setVisible(pasted is not None)
        if choice and pasted:
            self._caption.setText(f"Of {len(pasted.titles)} pipelines")
            self.pipelines.set_options({title: title for title in pasted.titles})
            self.pipelines.show_value(choice.chosen)
            show_text(self.doubt, "" if choice.sure else "guess")
            self.setToolTip(tip(choice.reason))

    @property
    def _current(self) -> _Pasted | None:
        choice = self._workspace.project.pipeline.choice
        return self._pasted.get(frozenset(choice.answers)) if choice else None

    def _remember(self, dialog: PasteDialog, before: Pipeline) -> None:
        pipeline, offered = self._workspace.project.pipeline, dialog.pipelines
        if pipeline is before:  # The code was for the mask.
            return
        self.taken.emit()
        if offered.count() < 2:
            return
        values = {name: field.text() for name, field in dialog.answers.items() if field.text().strip()}
        pasted = _Pasted(dialog.code.toPlainText(), values, tuple(map(offered.itemText, range(offered.count()))))
        self._pasted[frozenset(pasted.titles)] = pasted
        if pipeline.choice is None:
            self._workspace.set(None, {"pipeline": pasted.marked(pipeline, offered.currentText())})
        self.refresh()

    def _switch(self, title: str) -> None:
        choice, pasted = self._workspace.project.pipeline.choice, self._current
        if not (choice and pasted) or title == choice.chosen:
            return
        reading = read_pipeline(pasted.code, None, title, pasted.values)
        if reading.pipeline:
            reading.pipeline = pasted.marked(reading.pipeline, title)
            self._workspace.set(f"Take {title}", changes_for(self._workspace, reading))
            self.taken.emit()
        else:
            cause = f"needs {', '.join(reading.needed)}." if reading.needed else "cannot be read."
            detail = "" if reading.needed else f" {for_window(reading.problems[0])}"
            self._workspace.problem.emit(f"{title} {cause}{detail} Choose it under Paste code.")
            self.refresh()

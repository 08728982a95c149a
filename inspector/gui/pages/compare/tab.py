"""The tab has the choice of predictions on top, the figures on the left, and their samples on the right."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QSplitter, QStackedWidget

from inspector.basics.decisions import PredictionAnswers
from inspector.basics.wording import counted
from inspector.comparing.comparison import Cell, Subject
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.verdict import Verdict
from inspector.gui.kit.widgets import STRETCH, Choice, ElidedLabel, Growing, button, column, framed, label, row, tip
from inspector.gui.pages.compare.figures import Figures
from inspector.gui.pages.compare.results import Compared, Results, files_key
from inspector.gui.pages.compare.samples import Samples
from inspector.gui.pages.page import Page, offer_buttons
from inspector.gui.state.workspace import Workspace

_CHOICE_WIDTH = 200
_FIGURES_WIDTH = 530
_CHOOSE = "Choose a folder…"
_INTRODUCTION = (
    "Choose a folder with a predicted mask for each image, or a second annotator's masks. They may hold indices or "
    "colors, at any size. Where a good model and a label disagree, the label is often the one that is wrong."
)


class PredictionsTab(Page):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__(workspace)
        self._actions, self._results = actions, Results(workspace)
        self.compared: Compared | None = None
        """This comparison is in sight. After an edit of the labels, it stays until the next is there."""
        self._files: object = None
        self._subject: Subject = None
        self.choice = Choice("Compare with", {}, self._pick)
        self.choice.setFixedWidth(_CHOICE_WIDTH)
        self.headline = ElidedLabel("heading")
        self._caveat = button("", lambda: self.figures.show_notes(), "finding", "Show the notes")
        self._caveat.setProperty("severity", "warning")
        self._save = button("Save as HTML…", self._save_page, hint="Write this comparison as one page")
        self.verdict = Verdict(lambda message: for_window(message, workspace.dataset))
        self.figures, self.samples = Figures(workspace), Samples(workspace, self._results)
        body = QSplitter(childrenCollapsible=False, handleWidth=1)
        body.addWidget(framed(column(self.figures), "panel"))
        body.addWidget(self.samples)
        body.setStretchFactor(1, 1)
        body.setSizes([_FIGURES_WIDTH, _FIGURES_WIDTH])
        self._stack = QStackedWidget()
        self._stack.addWidget(framed(column(self.verdict, STRETCH, margin=(160, 60, 160, 0))))
        self._stack.addWidget(body)
        parts = (label("Compare with", "dim"), self.choice, self.headline, self._caveat, STRETCH, self._save)
        top = framed(row(*parts, margin=(12, 6, 12, 6), spacing=10), "topBar")
        self.setLayout(column(top, Growing(self._stack), spacing=0))
        self.follow(*self._results.all)
        self.figures.chosen.connect(self._choose)
        self.samples.readout.connect(self.status)
        workspace.closing.connect(partial(self._take, None))

    def refresh(self) -> None:
        workspace = self.workspace
        is_wanted = bool(workspace.project.review.compared and workspace.dataset.has_masks)
        present = self._results.compared() if is_wanted else None
        if present or self._results.error or self._files != files_key(workspace.inspection):
            self._take(None if self._results.error else present)
        self._show_choice()
        self._show_headline(is_current=present is not None)
        self._stack.setCurrentIndex(1 if self.compared else 0)
        if self.compared:
            self.samples.show_subject(self.compared.comparison, self._subject)
        else:
            self._explain()

    def showEvent(self, event: QShowEvent) -> None:
        samples = self.samples
        zooms = {"zoom_in": partial(samples.zoom, 1.5), "zoom_out": partial(samples.zoom, 1 / 1.5)}
        steps = {"previous": partial(samples.table.step, -1), "next": partial(samples.table.step, 1)}
        self._actions.divert(fit=samples.lineup.viewport.fit, **zooms, **steps)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._actions.divert()

    def _take(self, compared: Compared | None) -> None:
        before, self.compared = self.compared, compared
        self._files = files_key(self.workspace.inspection)
        if compared is before:
            return
        if _names(before, self._subject) != _names(compared, self._subject):
            self._subject = None
        self.figures.show_figures(compared)
        self.figures.mark(self._subject)
        if compared is None:
            self.samples.show_subject(None, None)
        elif before is None and compared.caveat:
            self.figures.show_notes()

    def _choose(self, subject: Subject) -> None:
        self._subject = subject
        self.figures.mark(subject)
        self.refresh()

    def _show_choice(self) -> None:
        dataset, place = self.workspace.dataset, self.workspace.project.review.compared
        places = dict.fromkeys([*([place] if place else []), *dataset.mask_sets[1:]])
        titles = {own: os.path.basename(own) if os.path.isabs(own) else f"Masks: {own}" for own in sorted(places)}
        self.choice.set_options({"": "Nothing", **titles, None: _CHOOSE})
        self.choice.show_value(place or "")
        self.choice.setToolTip(tip(place or "A folder of predictions, or another mask set"))
        self.choice.setEnabled(dataset.has_masks)

    def _show_headline(self, is_current: bool) -> None:
        compared = self.compared
        self.headline.setText("" if compared is None else compared.comparison.summary if is_current else "Updating…")
        doubt = compared and is_current and (compared.caveat.removeprefix(", ") or _counted_warnings(compared))
        self._caveat.setText(f"⚠ {doubt}" if doubt else "")
        self._caveat.setAccessibleName(doubt or "Notes")
        self._caveat.setVisible(bool(doubt))
        self._save.setEnabled(is_current)
        offer_buttons(is_current, self.figures.notes)

    def _explain(self) -> None:
        workspace, settings = self.workspace, self.workspace.project.review
        fixes: dict[str, Callable[[], object]] = {_CHOOSE: self._ask_for_folder}
        if not workspace.dataset.has_masks:
            self.verdict.say("plain", "Predictions are compared with masks", "This dataset has none.")
        elif not settings.compared:
            fixes |= {f"Compare with {name}": partial(self._pick, name) for name in workspace.dataset.mask_sets[1:4]}
            self.verdict.say("plain", "Hold predictions against the labels", _INTRODUCTION, fixes=fixes)
        elif error := self._results.error:
            fixes["Try again"] = self._start_anew
            if settings.answers != PredictionAnswers():
                fixes["Drop my answers"] = self._drop_answers
            self.verdict.say("error", "There is no comparison", error, fixes=fixes)
        elif workspace.scan_complete:
            self.verdict.say("plain", "Comparing…", settings.compared)
        else:
            self.verdict.say("plain", "Waiting", workspace.reason_to_wait("The comparison starts when the scan ends."))

    def _pick(self, place: str | None) -> None:
        if place is None:
            self._ask_for_folder()
        elif place:
            self._results.forget()  # The same folder may hold new files.
            self.workspace.edit("Choose predictions", lambda old: replace(old, review=old.review.comparing(place)))
        else:
            self.workspace.set("Compare with nothing", {"review.predictions": None, "review.compared_set": None})
        self.refresh()

    def _ask_for_folder(self) -> None:
        start = self.workspace.project.review.predictions or self.workspace.dataset.source.path
        if folder := QFileDialog.getExistingDirectory(self, "Choose the predictions' folder", os.path.dirname(start)):
            self._pick(os.path.abspath(folder))

    def _start_anew(self) -> None:
        self._results.forget()
        self.refresh()

    def _drop_answers(self) -> None:
        self.workspace.set("Drop the answers", {f"review.{name}": None for name in vars(PredictionAnswers())})

    def _save_page(self) -> None:
        from inspector.comparing.html_report import write_comparison

        workspace, compared = self.workspace, self.compared
        suggestion = os.path.expanduser(f"~/{workspace.dataset.name}-comparison.html")
        if compared and (path := QFileDialog.getSaveFileName(self, "Save the comparison", suggestion)[0]):
            write = partial(write_comparison, compared.comparison, path)
            tell = partial(workspace.news.emit, f"Wrote {path}")
            workspace.jobs.start("comparison page", write, lambda _: tell(), title="Writing the page", lasting=True)


def _counted_warnings(compared: Compared) -> str:
    return counted(len(compared.warnings), "warning") if compared.warnings else ""


def _names(compared: Compared | None, subject: Subject) -> list[str | None]:
    """Returns the names of a subject's classes. After an edit, its indices may be those of others, or of none."""
    names = {own.index: own.name for own in compared.comparison.classes} if compared else {}
    return [names.get(index) for index in (subject if isinstance(subject, Cell) else [subject]) if index is not None]

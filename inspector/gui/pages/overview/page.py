"""The Overview page has the findings on the left and the figures on the right."""

import os
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QSizePolicy, QWidget

from inspector.basics.wording import counted
from inspector.findings import Finding
from inspector.findings.checking import Report, summary_of
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.steady import SteadyList
from inspector.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    Growing,
    action_button,
    button,
    card,
    column,
    framed,
    label,
    refill,
    row,
    scrolling,
)
from inspector.gui.pages.overview.figures import Figures
from inspector.gui.pages.overview.finding_list import FindingList
from inspector.gui.pages.overview.question_cards import QuestionCards
from inspector.gui.pages.page import Page, offer_buttons
from inspector.gui.state.questions import Questions
from inspector.gui.state.review import Review
from inspector.gui.state.workspace import Workspace
from inspector.inspection.fixing import with_dismissal
from inspector.labeling.statistics import Statistics

_PENDING = "Findings appear here as they are found. Their fixes follow once every file has been read."


class OverviewPage(Page):
    def __init__(self, workspace: Workspace, actions: Actions, review: Review, questions: Questions) -> None:
        super().__init__(workspace)
        self._review = review
        self._shown: object = None
        self._charted: Statistics | None = None
        self.title = ElidedLabel("title", Qt.TextElideMode.ElideRight)
        self.findings = FindingList(workspace, self._dismiss)
        self._settled_cards = column()
        self._card_area = framed(column(self.findings, self._settled_cards))
        self.figures = Figures(workspace)
        self.questions = QuestionCards(workspace, questions)
        cards = column(self.questions.asking, self._card_area, self.questions, STRETCH, margin=(16, 0, 6, 16))
        self.list = SteadyList(self, cards, "panel")
        # The title does not scroll, since it tells a partial list from a whole one.
        head = row(Growing(self.title), action_button(actions["save_report"]), margin=(16, 14, 16, 10))
        left = framed(column(head, self.list.area, spacing=0), "panel")
        left.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        figures = column(self.figures, STRETCH, margin=16)
        self.setLayout(row(Growing(left), Growing(scrolling(figures, "page")), spacing=0))
        for signal in (review.changed, review.early.changed, questions.changed):
            signal.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        report, early = self._review.report, self._review.early
        if report is None:
            early.update()
        self.title.setText(self._verdict())
        with self.list.changing():
            self.questions.refresh()
            if (shown := early.findings if report is None else report) is not self._shown:
                self._shown = shown
                findings = (finding for finding in shown if finding.code != "unsure-decision")  # Those are asked above.
                self.findings.show_findings(findings, with_fixes=report is not None)
                refill(
                    self._settled_cards,
                    *([label(_PENDING, "dim", wrap=True)] if report is None else self._settled(report)),
                )
            # This part ends the list, so each new finding would push it down.
            self.questions.setVisible(report is not None)
            offer_buttons(report is None or self._review.is_current, self._card_area)
        self._chart(early.statistics if report is None else report.statistics)

    def _verdict(self) -> str:
        if (report := self._review.report) is not None:
            return report.summary if report.findings else "Nothing is wrong."
        found = self._review.early.findings
        so_far = f"Still checking. So far {summary_of(found)}" if found else "Still checking every file…"
        return self.workspace.reason_to_wait(so_far)

    def _chart(self, statistics: Statistics | None) -> None:
        self.figures.setVisible(statistics is not None)
        if statistics and statistics is not self._charted:
            self.figures.show_statistics(statistics)
        self._charted = statistics

    def _settled(self, report: Report) -> list[QWidget]:
        lines = [row(label(f"✓ {finding.title}", wrap=True)) for finding in report.fixed]
        if excluded := tuple(self.workspace.excluded):
            show = button("Show", partial(self.workspace.focus.show_files, "Excluded", excluded), "link")
            lines.append(row(label(f"✓ {counted(len(excluded), 'sample')} excluded"), STRETCH, show))
        dismissed = [
            row(
                label(finding.title, "dim"),
                STRETCH,
                button("Restore", partial(self._dismiss, finding, False), "link"),
            )
            for finding in report.dismissed
        ]
        groups = (("Fixed or left out on export", lines, "good"), ("Dismissed", dismissed, "plain"))
        return [
            card(column(label(title, "strong"), *rows, margin=12, spacing=4), kind)
            for title, rows, kind in groups
            if rows
        ]

    def _dismiss(self, finding: Finding, dismissed: bool = True) -> None:
        edit = partial(with_dismissal, findings=[finding], dismissed=dismissed)
        self.workspace.edit(f"{'Dismiss' if dismissed else 'Restore'} {finding.code}", edit)


def save_report(parent: QWidget, workspace: Workspace, report: Report) -> None:
    from inspector.findings.html_report import write_report

    suggestion = os.path.expanduser(f"~/{workspace.dataset.name}-report.html")
    if path := QFileDialog.getSaveFileName(parent, "Save the report", suggestion)[0]:
        write, tell = partial(write_report, report, path), partial(workspace.news.emit, f"Wrote {path}")
        workspace.jobs.start("report", write, lambda _: tell(), title="Writing the report", lasting=True)

"""The Overview page has the findings on the left and the figures on the right."""

import os
from functools import partial

from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.basics.wording import counted
from inspector.findings import RULES, Finding
from inspector.findings.checking import Report
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import (
    STRETCH,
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
from inspector.gui.pages.finding_cards import finding_card
from inspector.gui.pages.overview.figures import Figures
from inspector.gui.pages.overview.question_cards import QuestionCards
from inspector.gui.pages.page import Page, offer_buttons
from inspector.gui.state.questions import Questions
from inspector.gui.state.review import Review
from inspector.gui.state.workspace import Workspace
from inspector.inspection.fixing import with_dismissal


class OverviewPage(Page):
    def __init__(self, workspace: Workspace, actions: Actions, review: Review, questions: Questions) -> None:
        super().__init__(workspace)
        self._review = review
        self._shown: Report | None = None
        self.title = label(role="title")
        self._cards = column()
        self._card_area = framed(self._cards)
        self.figures = Figures(workspace)
        self.questions = QuestionCards(workspace, questions)
        findings = column(
            row(self.title, STRETCH, action_button(actions["save_report"])),
            self.questions.asking,
            self._card_area,
            self.questions,
            STRETCH,
            margin=16,
            spacing=10,
        )
        figures = column(self.figures, STRETCH, margin=16)
        self.setLayout(row(Growing(scrolling(findings, "panel")), Growing(scrolling(figures, "page")), spacing=0))
        review.changed.connect(self._refresh_if_visible)
        questions.changed.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        report = self._review.report
        self.questions.refresh()
        self.figures.setVisible(report is not None)
        if report is None:
            self.title.setText(self.workspace.reason_to_wait("Checking every file…"))
            refill(self._cards)
        elif report is not self._shown:
            self.title.setText(report.summary if report.findings else "Nothing is wrong.")
            findings = (finding for finding in report if finding.code != "unsure-decision")  # Those are asked above.
            cards = [finding_card(finding, self.workspace, partial(self._dismiss, finding)) for finding in findings]
            refill(self._cards, *cards, *self._settled(report))
            self.figures.show_statistics(report.statistics)
        self._shown = report
        offer_buttons(self._review.is_current, self._card_area)

    def _settled(self, report: Report) -> list[QWidget]:
        lines = [row(label(f"✓ {RULES[finding.code].title}", wrap=True)) for finding in report.fixed]
        if excluded := tuple(self.workspace.excluded):
            show = button("Show", partial(self.workspace.focus.show_files, "Excluded", excluded), "link")
            lines.append(row(label(f"✓ {counted(len(excluded), 'sample')} excluded"), STRETCH, show))
        dismissed = [
            row(
                label(RULES[finding.code].title, "dim"),
                STRETCH,
                button("Restore", partial(self._dismiss, finding, False), "link"),
            )
            for finding in report.dismissed
        ]
        groups = (("Fixed on export", lines, "good"), ("Dismissed", dismissed, "plain"))
        return [
            card(column(label(title, "strong"), *rows, margin=12, spacing=4), kind)
            for title, rows, kind in groups
            if rows
        ]

    def _dismiss(self, finding: Finding, dismissed: bool = True) -> None:
        edit = partial(with_dismissal, findings=[finding], dismissed=dismissed)
        self.workspace.edit("Dismiss" if dismissed else "Restore", edit)


def save_report(parent: QWidget, workspace: Workspace, report: Report) -> None:
    from inspector.findings.html_report import write_report

    suggestion = os.path.expanduser(f"~/{workspace.dataset.name}-report.html")
    if path := QFileDialog.getSaveFileName(parent, "Save the report", suggestion)[0]:
        write, tell = partial(write_report, report, path), partial(workspace.news.emit, f"Wrote {path}")
        workspace.jobs.start("report", write, lambda _: tell(), title="Writing the report", lasting=True)

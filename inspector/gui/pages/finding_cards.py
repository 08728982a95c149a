"""A finding's card says what is wrong, and leads to its samples and its remedies."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from inspector.basics.wording import counted, listed
from inspector.findings import RULES, Finding, Remedy
from inspector.gui.dialogs.groups import GroupDialog
from inspector.gui.dialogs.remedies import button_text, offer_remedy
from inspector.gui.kit.gallery import Gallery
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, ElidedLabel, Growing, button, column, label, refill, row, tip
from inspector.gui.state.workspace import Workspace
from inspector.inspection.fixing import entries_at_issue

_MOST_COUNTED = 5000  # Looking up more files would make the window pause.


class FindingCard(QFrame):
    """A card shows one finding. If it has pictures, it also explains the finding."""

    def __init__(self, workspace: Workspace, pictures: Gallery | None = None) -> None:
        super().__init__()
        self.setProperty("card", "plain")
        self._workspace, self._pictures = workspace, pictures
        self._head, self._foot = column(spacing=5), column(spacing=5)
        self.setLayout(column(self._head, *([pictures] if pictures else []), self._foot, margin=12, spacing=5))

    def show_finding(
        self, finding: Finding, dismiss: Callable[[], object] | None = None, with_message: bool = True
    ) -> None:
        """With `dismiss`, it also offers the finding's remedies."""
        rule, dataset = RULES[finding.code], self._workspace.dataset
        samples = len(dataset.positions(finding.files[:_MOST_COUNTED]))
        lines: list[QWidget] = [label(for_window(finding.message, dataset), wrap=True)] if with_message else []
        if finding.files and not samples and not (self._pictures and self._pictures.tiles):
            lines.append(self._names(finding))
        refill(self._head, self._title(finding, samples), *lines)
        self.setToolTip(tip(f"{finding.code}\n{for_window(rule.explanation)}"))
        if finding.code == "unsure-decision":
            answer = button("Answer…", partial(self._workspace.page_wanted.emit, "Overview"), "primary")
            refill(self._foot, row(answer, STRETCH))
            return
        texts = (rule.explanation, finding.fix) if self._pictures else (finding.fix,)
        advice = label(" ".join(map(for_window, texts)), "dim", wrap=True)
        refill(self._foot, advice, *(self._fixes(finding, dismiss) if dismiss else []))

    def _title(self, finding: Finding, samples: int) -> QHBoxLayout:
        severity = label(finding.severity.capitalize(), finding.severity)
        head = row(severity, Growing(label(finding.title, "strong", wrap=True)))
        if finding.groups:
            compare = partial(GroupDialog, self, self._workspace, finding)
            hint = "See the copies side by side, and keep one of each group"
            head.addWidget(button(f"Compare {counted(len(finding.groups), 'group')}…", compare, "link", hint))
        if samples:
            text = "Show the samples" if len(finding.files) > _MOST_COUNTED else f"Show {counted(samples, 'sample')}"
            head.addWidget(button(text, partial(show_samples, finding, self._workspace), "link"))
        return head

    def _names(self, finding: Finding) -> QWidget:
        names = ElidedLabel("code")
        names.setText(listed(finding.files, 2, word=partial(for_window, dataset=self._workspace.dataset)))
        names.setToolTip(tip(listed(finding.files, 20, "\n")))
        return names

    def _fixes(self, finding: Finding, dismiss: Callable[[], object]) -> list[QHBoxLayout]:
        lines = [self._remedy_line(remedy, finding) for remedy in finding.remedies] or [row(STRETCH)]
        lines[-1].addWidget(button("Dismiss", dismiss, "flat", "Stop reporting this"))
        return lines

    def _remedy_line(self, remedy: Remedy, finding: Finding) -> QHBoxLayout:
        role = "primary" if remedy.safe and remedy is finding.remedies[0] else None
        take = button(button_text(remedy), partial(offer_remedy, self, self._workspace, remedy, finding.files), role)
        return row(take, Growing(label(remedy.effect, "dim", wrap=True)), spacing=10)


def finding_card(finding: Finding, workspace: Workspace, with_message: bool = True) -> FindingCard:
    """Returns a card without pictures or remedies."""
    card = FindingCard(workspace)
    card.show_finding(finding, with_message=with_message)
    return card


def show_samples(finding: Finding, workspace: Workspace) -> None:
    workspace.focus.show_files(finding.title, finding.files, entries_at_issue(finding, workspace.coverage))

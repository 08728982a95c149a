"""Shows a finding as a card."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QHBoxLayout

from inspector.basics.wording import counted, listed
from inspector.findings import RULES, Finding, Remedy
from inspector.gui.dialogs.groups import GroupDialog
from inspector.gui.dialogs.remedies import button_text, offer_remedy
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, Growing, button, card, column, label, row, tip
from inspector.gui.state.workspace import Workspace
from inspector.inspection.fixing import entries_at_issue

_MOST_COUNTED = 5000  # Looking up more files would make the window pause.


def finding_card(
    finding: Finding, workspace: Workspace, dismiss: Callable[[], object] | None = None, with_message: bool = True
) -> QFrame:
    """Returns a finding's card. With `dismiss`, it also offers the finding's remedies."""
    rule, samples = RULES[finding.code], len(workspace.dataset.positions(finding.files[:_MOST_COUNTED]))
    head = row(label(finding.severity.capitalize(), finding.severity), Growing(label(rule.title, "strong", wrap=True)))
    body = column(head, margin=12, spacing=5)
    if with_message:
        body.addWidget(label(for_window(finding.message, workspace.dataset), wrap=True))
    frame = card(body)
    frame.setToolTip(tip(f"{finding.code}\n{for_window(rule.explanation)}"))
    if finding.groups:
        compare = partial(GroupDialog, frame, workspace, finding)
        head.addWidget(button(f"Compare {counted(len(finding.groups), 'group')}…", compare, "link"))
    if samples:
        text = "Show the samples" if len(finding.files) > _MOST_COUNTED else f"Show {counted(samples, 'sample')}"
        head.addWidget(button(text, partial(_show_samples, finding, workspace), "link"))
    elif finding.files:
        body.addWidget(label(listed(finding.files, 3, "\n"), "code", wrap=True))
    if finding.code == "unsure-decision":
        body.addLayout(row(button("Answer…", partial(workspace.page_wanted.emit, "Overview"), "primary"), STRETCH))
        return frame
    texts = (rule.explanation, finding.fix) if dismiss else (finding.fix,)
    body.addWidget(label(" ".join(map(for_window, texts)), "dim", wrap=True))
    if dismiss:
        lines = [_remedy_line(remedy, finding, frame, workspace) for remedy in finding.remedies] or [row(STRETCH)]
        lines[-1].addWidget(button("Dismiss", dismiss, "flat", "Stop reporting this"))
        body.addLayout(column(*lines, spacing=5))
    return frame


def _remedy_line(remedy: Remedy, finding: Finding, parent: QFrame, workspace: Workspace) -> QHBoxLayout:
    role = "primary" if remedy.safe and remedy is finding.remedies[0] else None
    take = button(button_text(remedy), partial(offer_remedy, parent, workspace, remedy, finding.files), role)
    return row(take, Growing(label(remedy.effect, "dim", wrap=True)), spacing=10)


def _show_samples(finding: Finding, workspace: Workspace) -> None:
    workspace.focus.show_files(RULES[finding.code].title, finding.files, entries_at_issue(finding, workspace.coverage))

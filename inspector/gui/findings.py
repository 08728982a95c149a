"""A finding as a card."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame

from inspector.findings import RULES, Finding
from inspector.gui.messages import with_short_paths, without_flags
from inspector.gui.remedies import offer_remedy
from inspector.gui.widgets import STRETCH, button, card, column, label, row, tip
from inspector.gui.workspace import Workspace
from inspector.project.fixing import entries_at_issue
from inspector.wording import counted, listed


def finding_card(
    finding: Finding, workspace: Workspace, dismiss: Callable[[], object] | None = None, with_message: bool = True
) -> QFrame:
    """With `dismiss`, it also offers the finding's remedies."""
    rule, samples = RULES[finding.code], len(workspace.directory.positions(finding.files))
    head = row(label(finding.severity.capitalize(), finding.severity), label(rule.title, "strong", wrap=True))
    head.setStretch(1, 1)
    body = column(head, margin=12, spacing=5)
    if with_message:
        body.addWidget(label(without_flags(with_short_paths(finding.message, workspace.dataset)), wrap=True))
    frame = card(body)
    frame.setToolTip(tip(f"{finding.code}\n{rule.explanation}"))
    if samples:
        head.addWidget(button(f"Show {counted(samples, 'sample')}", partial(_show_samples, finding, workspace), "link"))
    elif finding.files:
        body.addWidget(label(listed(finding.files, 3, "\n"), "code", wrap=True))
    body.addWidget(
        label(without_flags(f"{rule.explanation} {finding.fix}" if dismiss else finding.fix), "dim", wrap=True)
    )
    if dismiss:
        buttons = [
            button(
                remedy.title + "…" * remedy.changes_labels,
                partial(offer_remedy, frame, workspace, remedy, finding.files),
            )
            for remedy in finding.remedies
        ]
        if buttons and finding.remedies[0].safe:
            buttons[0].setProperty("role", "primary")
        body.addLayout(row(*buttons, STRETCH, button("Dismiss", dismiss, "flat", "Stop reporting this")))
    return frame


def _show_samples(finding: Finding, workspace: Workspace) -> None:
    workspace.show_files(RULES[finding.code].title, finding.files, entries_at_issue(finding, workspace.coverage))

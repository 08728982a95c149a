"""A finding as a card."""

from functools import partial

from PySide6.QtWidgets import QFrame

from inspector.findings import RULES, Finding
from inspector.gui.widgets import STRETCH, button, card, column, label, row
from inspector.gui.workspace import Workspace
from inspector.wording import counted


def finding_card(finding: Finding, workspace: Workspace) -> QFrame:
    rule = RULES[finding.code]
    show = partial(workspace.show_files, rule.title, finding.files)
    links = [button(f"Show {counted(len(finding.files), 'file')}", show, "link")] if finding.files else []
    head = row(label(finding.severity.capitalize(), finding.severity), label(rule.title, "strong"), STRETCH, *links)
    return card(
        column(head, label(finding.message, wrap=True), label(finding.fix, "dim", wrap=True), margin=12, spacing=4)
    )

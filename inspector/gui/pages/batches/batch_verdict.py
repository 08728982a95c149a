"""The verdict on an epoch adds links to the findings below it, and a line for what it rests on."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import cast

from PySide6.QtWidgets import QBoxLayout

from inspector.findings import RULES, Finding
from inspector.gui.kit.flow import Flow
from inspector.gui.kit.verdict import Verdict
from inspector.gui.kit.widgets import Growing, button, framed, label, row

OWN_DATASET = "Run your own Dataset…"


class BatchVerdict(Verdict):
    def __init__(self, run_own_dataset: Callable[[], object]) -> None:
        super().__init__()
        self.links = Flow(spacing=4)
        self.caveat = label(role="warning", wrap=True)
        self.own_dataset = button(OWN_DATASET, run_own_dataset, hint="Runs your real code, so nothing is assumed")
        self._caveat_row = framed(row(Growing(self.caveat), self.own_dataset, spacing=12))
        for part in (self._caveat_row, self.links):
            cast(QBoxLayout, self.layout()).addWidget(part)
            part.hide()

    def say(
        self,
        kind: str,
        title: object,
        detail: object = "",
        error: str = "",
        fixes: Mapping[str, Callable[[], object]] | None = None,
    ) -> None:
        super().say(kind, title, detail, error, fixes)
        self.caveat.clear()
        self._caveat_row.hide()
        self.links.hold(())

    def set_apart(self, caveat: str, has_unknown_steps: bool) -> None:
        """Moves the caveat from the title's end to its own line."""
        self.title.setText(self.title.text().removesuffix(caveat).rstrip())
        self.caveat.setText(caveat)
        self.own_dataset.setVisible(has_unknown_steps)
        self._caveat_row.setVisible(bool(caveat))

    def link_to(self, findings: Sequence[Finding], show: Callable[[Finding], object]) -> None:
        """Names the other findings here, since their cards lie below the pictures and so out of sight."""
        links = []
        for finding in findings:
            text = f"{finding.severity.capitalize()}: {RULES[finding.code].title}"
            links.append(button(text, partial(show, finding), "finding", self._reword(finding.message)))
            links[-1].setProperty("severity", finding.severity)
        self.links.hold(links)

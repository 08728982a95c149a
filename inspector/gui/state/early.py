"""Early findings are those in the files that have been read so far, while the check goes on."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from inspector.findings import Finding
from inspector.findings.checking import findings_so_far
from inspector.gui.state.workspace import Workspace
from inspector.labeling.context import Context
from inspector.labeling.statistics import Statistics
from inspector.scanning import Scan
from inspector.work import Work

_JOB = "early findings"


class EarlyFindings(QObject):
    """Early findings slow the check a little, so they are only worked out when asked for, one job at a time."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.findings: tuple[Finding, ...] = ()
        self.statistics: Statistics | None = None
        self._decoded: Scan | None = None
        self._asked: tuple[Context, Scan | None] | None = None
        workspace.closing.connect(self._forget)

    def take_decoded(self, scan: Scan) -> None:
        """Takes a scan in which the first images are decoded."""
        if scan.dataset is self._workspace.dataset:
            self._decoded = scan
            self.changed.emit()

    def update(self) -> None:
        workspace = self._workspace
        asked = context, decoded = (workspace.inspection.context, self._decoded)
        if asked == self._asked or _JOB in workspace.jobs.active or not workspace.scan.images:
            return
        self._asked, has_all_labels = asked, workspace.scan_complete

        def find(work: Work) -> tuple[tuple[Finding, ...], Statistics | None]:
            findings = findings_so_far(
                replace(context, as_scanned=decoded) if decoded else context, has_all_labels, work
            )
            return findings, worked_out(context.statistics) if has_all_labels else None

        workspace.jobs.start(_JOB, find, self._show, lambda error: None)  # The whole check reports any error.

    def stop(self) -> None:
        self._workspace.jobs.drop(_JOB)
        self._forget()

    def _forget(self) -> None:
        self.findings = ()
        self.statistics = self._decoded = self._asked = None

    def _show(self, found: tuple[tuple[Finding, ...], Statistics | None]) -> None:
        self.findings, self.statistics = found
        self.changed.emit()


def worked_out(statistics: Statistics) -> Statistics:
    """Computes what the charts need. The statistics keep it, which spares the GUI thread."""
    statistics.to_json()
    if statistics.coverage.scan.dataset.has_masks:
        _ = statistics.by_split, statistics.location(0)
    return statistics

"""Keeps the findings up to date in the background."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from inspector.dataset import Sample
from inspector.findings import Finding
from inspector.findings.checking import Report
from inspector.gui.state.derived import Derived
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.work import Work


@dataclass(frozen=True, eq=False)
class _Reviewed:
    report: Report
    files: list[frozenset[str]]
    """These are the files of each finding."""


class Review(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._derived = Derived(workspace, "review", lambda now: (now.context, now.project.strict), _reviewed)
        self._latest: _Reviewed | None = None
        workspace.closing.connect(self._forget)
        workspace.changed.connect(self._update)
        self._derived.changed.connect(self._show)

    @property
    def report(self) -> Report | None:
        """Returns the latest report, which stays in sight while the next is worked out."""
        return self._latest.report if self._latest else None

    @property
    def is_current(self) -> bool:
        """Returns whether the report fits the project. If not, its remedies would undo the edits since."""
        return self._derived.value is not None

    def findings_of(self, sample: Sample) -> list[Finding]:
        """Returns the sample's findings, the most severe first."""
        listed = zip(self._latest.report, self._latest.files, strict=True) if self._latest else ()
        return [finding for finding, files in listed if not files.isdisjoint(sample.ids)]

    def badges_of(self, sample: Sample) -> list[Finding]:
        """Returns the findings that single a sample out: no notes, and no fault that every sample has."""
        count = max(2, len(self._workspace.dataset))
        return [f for f in self.findings_of(sample) if f.severity != "note" and len(f.files) < count]

    def _forget(self) -> None:
        self._latest = None
        self.changed.emit()

    def _update(self) -> None:
        if self._workspace.scan.is_decoded:
            self._derived.get()

    def _show(self) -> None:
        self._latest = self._derived.value
        if error := self._derived.error:
            self._workspace.problem.emit(error)
        self.changed.emit()


def _reviewed(inspection: Inspection, work: Work) -> _Reviewed:
    report = inspection.report(work)
    report.to_json()  # The report keeps what this works out, which spares the GUI thread.
    if inspection.scan.dataset.has_masks:
        _ = report.statistics.by_split, report.statistics.location(0)
    return _Reviewed(report, [frozenset(finding.files) for finding in report])

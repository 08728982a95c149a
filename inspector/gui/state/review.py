"""Keeps the findings up to date in the background."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from inspector.dataset import Sample
from inspector.findings import RULES, Finding
from inspector.findings.checking import Report
from inspector.gui.state.derived import Derived
from inspector.gui.state.early import EarlyFindings, worked_out
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.work import Work


@dataclass(frozen=True, eq=False)
class _Reviewed:
    report: Report
    files: list[frozenset[str]]
    """These are the files of each finding."""
    badges: list[int]
    """The findings at these places in the report single their samples out."""
    groups: dict[str, tuple[Finding, int]]
    """For each image that has copies, this gives the most severe finding about them, and the number of its group."""


class Review(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._derived = Derived(workspace, "review", lambda now: (now.context, now.project.strict), _reviewed)
        self._latest: _Reviewed | None = None
        self.early = EarlyFindings(workspace)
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
        """Returns the findings that single a sample out: no notes, and no faults of the whole dataset."""
        if not (latest := self._latest):
            return []
        return [latest.report[at] for at in latest.badges if not latest.files[at].isdisjoint(sample.ids)]

    def has_copies(self, sample: Sample) -> bool:
        return self.group_of(sample) is not None

    def group_of(self, sample: Sample) -> tuple[Finding, int] | None:
        """Returns a finding about the sample's copies, and the number of their group in it."""
        return self._latest.groups.get(sample.image) if self._latest else None

    def _forget(self) -> None:
        self._latest = None
        self.changed.emit()

    def _update(self) -> None:
        if self._workspace.scan.is_decoded:
            self._derived.get()

    def _show(self) -> None:
        self._latest = self._derived.value
        if self._latest:
            self.early.stop()
        if error := self._derived.error:
            self._workspace.problem.emit(error)
        self.changed.emit()


def _reviewed(inspection: Inspection, work: Work) -> _Reviewed:
    report = inspection.report(work)
    report.to_json()  # The report keeps what this works out, which spares the GUI thread.
    worked_out(report.statistics)
    files = [frozenset(finding.files) for finding in report]
    badges = [at for at, finding in enumerate(report) if _singles_out(finding, inspection)]
    groups = {
        image: (finding, number)
        for finding in reversed(report.findings)
        for number, group in enumerate(finding.groups)
        for image in group
    }
    return _Reviewed(report, files, badges, groups)


def _singles_out(finding: Finding, inspection: Inspection) -> bool:
    if finding.severity == "note" or RULES[finding.code].about_dataset:
        return False
    in_use = max(2, len(inspection.context.dataset))
    return bool(finding.groups) or len(inspection.scan.dataset.positions(finding.files)) < in_use

"""Keeps the findings up to date in the background."""

import os
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.dataset import Dataset, Sample
from inspector.findings import Finding
from inspector.findings.checking import Report
from inspector.gui.state.prepared import prepared
from inspector.gui.state.workspace import Workspace
from inspector.inspection.fixing import report_on
from inspector.labeling.coverage import Coverage
from inspector.palette import Palette
from inspector.project import Project
from inspector.scanning import Scan, with_decoded_images
from inspector.work import Work

_Listed = list[tuple[Finding, frozenset[str]]]


class Review(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.report: Report | None = None
        self.excluded: set[str] = set()
        self._listed: _Listed = []
        """Each finding with its files."""
        self._decoding: Dataset | None = None
        self._inputs: tuple[object, ...] = ()
        self._reported: tuple[object, ...] = ()
        workspace.opened.connect(self._forget)
        workspace.changed.connect(self._update)

    def findings_of(self, sample: Sample) -> list[Finding]:
        """The most severe first."""
        return [finding for finding, files in self._listed if not files.isdisjoint(sample.ids)]

    def badges_of(self, sample: Sample) -> list[Finding]:
        """Notes, and faults that every sample has, would single nothing out."""
        count = max(2, len(self._workspace.dataset))
        return [f for f in self.findings_of(sample) if f.severity != "note" and len(f.files) < count]

    @property
    def is_current(self) -> bool:
        """If not, the report's remedies were made from an earlier palette, and would undo the edits since."""
        return self.report is not None and self._reported == self._inputs_now()

    def save_report(self, parent: QWidget) -> None:
        from inspector.findings.html_report import write_report

        workspace, report = self._workspace, self.report
        suggestion = os.path.expanduser(f"~/{workspace.dataset.name}-report.html")
        if report is not None and (path := QFileDialog.getSaveFileName(parent, "Save the report", suggestion)[0]):
            write, done = partial(write_report, report, path), f"Wrote {path}"
            workspace.jobs.start("report", write, lambda _: workspace.news.emit(done), title="Writing the report")

    def _inputs_now(self) -> tuple[object, ...]:
        project = self._workspace.project
        return (self._workspace.scan, project.palette, project.corrections, project.export.unmapped)

    def _forget(self) -> None:
        for job in ("decode", "review"):
            self._workspace.jobs.drop(job)
        self.report, self._listed, self.excluded = None, [], set()
        self.changed.emit()

    def _update(self) -> None:
        workspace = self._workspace
        dataset, project = workspace.dataset, workspace.project
        if self.excluded != (excluded := project.corrections.excluded_files(dataset)):
            self.excluded = excluded
            self.changed.emit()
        if workspace.scan_complete and self._decoding is not dataset:
            self._decoding = dataset
            stopped = partial(workspace.report_stop, "The check was stopped, so there are no findings. F5 goes on.")
            workspace.jobs.start(
                "decode",
                partial(_decoded, workspace.scan, project.palette),
                workspace.adopt_decoded,
                workspace.report_stop,
                "Checking",
                stopped,
            )
        if workspace.is_decoded and (inputs := self._inputs_now()) != self._inputs:
            self._inputs = inputs
            workspace.jobs.start("review", partial(_reviewed, workspace.scan, project), self._show)

    def _show(self, result: tuple[Report, _Listed]) -> None:
        self.report, self._listed = result
        self._reported = self._inputs
        self.changed.emit()


def _decoded(scan: Scan, palette: Palette | None, work: Work) -> Coverage:
    return prepared(with_decoded_images(scan, work), palette)


def _reviewed(scan: Scan, project: Project, work: Work) -> tuple[Report, _Listed]:
    report = report_on(scan, project)
    report.to_json()  # Worked out here, and remembered, to spare the GUI thread.
    if scan.dataset.has_masks:
        _ = report.statistics.by_split, report.statistics.location(0)
    return report, [(finding, frozenset(finding.files)) for finding in report]

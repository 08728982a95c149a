"""Settings on the left; what will be written, and what that costs, on the right."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QResizeEvent

from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted, listed, spelled_size
from inspector.dataset import Dataset
from inspector.exporting.exporter import export_plan
from inspector.exporting.forecast import forecast
from inspector.exporting.output.destination import can_resume, check_destination
from inspector.exporting.output.staging import EarlierExport
from inspector.exporting.planning.plan import Plan, plan_export
from inspector.exporting.refusal import Refusal
from inspector.exporting.result import Export
from inspector.findings.model import REPAIR
from inspector.gui.dialogs.remedies import offer_remedy
from inspector.gui.kit.messages import with_short_paths, without_flags
from inspector.gui.kit.verdict import Verdict
from inspector.gui.kit.widgets import STRETCH, button, column, framed, label, refill, row, scrolling, show_text
from inspector.gui.pages.export.before_after import BeforeAfter
from inspector.gui.pages.export.destination import Destination
from inspector.gui.pages.export.settings_form import SettingsForm
from inspector.gui.pages.finding_cards import finding_card
from inspector.gui.pages.page import Page, side_panel
from inspector.gui.state.workspace import Workspace
from inspector.storage import FolderTaken
from inspector.work import Work

Fixes = dict[str, Callable[[], object]]

_AROUND_PICTURES = 300


class ExportPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.settings = SettingsForm(workspace)
        self.destination = Destination(workspace)
        self.export_button = button("Export", self._export, "primary")
        self.verdict = Verdict()
        self.preview = BeforeAfter(workspace)
        self._ended: tuple[tuple[object, ...], Export | InspectorError] | None = None
        """What the last export was made from, and how it ended. That stays in sight until something changes."""
        self._replaceable: Path | None = None
        """The earlier export that the user has agreed to replace."""
        self._forecast: tuple[tuple[object, ...], Export | None] = ((), None)
        """The latest, with what it is made from. It may read every mask, so it is only made anew if that changes."""
        self._findings = column()
        self._notes = label(role="dim", wrap=True)
        results = column(self.verdict, self._findings, self.preview, self._notes, STRETCH, margin=18, spacing=12)
        panel = side_panel(column(self.settings, STRETCH), framed(column(self.destination, self.export_button)))
        self.setLayout(row(panel, scrolling(results, "page"), spacing=0))

    def refresh(self) -> None:
        workspace = self.workspace
        self.settings.refresh()
        self.destination.refresh()
        if "export" in workspace.jobs.active:
            return
        if self._ended and self._ended[0] == self._inputs():
            self._show_outcome(self._ended[1])
            return
        self._ended = None
        if workspace.scan_complete:
            basis = (workspace.scan, workspace.choice, workspace.project.export, workspace.project.corrections)
            if basis != self._forecast[0]:
                workspace.jobs.drop("forecast")
                self._forecast = (basis, None)
            workspace.jobs.start("plan export", self._planner(), self._show_plan, self._refuse)
        else:
            self._withhold("plain", workspace.reason_to_wait("Waiting for the scan…"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.preview.set_room(max(300, self.height() - _AROUND_PICTURES))

    def _inputs(self) -> tuple[object, ...]:
        return (self.workspace.dataset, self.workspace.project)

    def _planner(self) -> Callable[[Work], Plan]:
        workspace, out = self.workspace, self.destination.path
        scan, choice, project = workspace.scan, workspace.choice, workspace.project
        overwrite = out == self._replaceable

        def plan(work: Work) -> Plan:
            check_destination(out, scan.dataset, overwrite)
            return plan_export(scan, choice, project.export, project.corrections, work)

        return plan

    def _withhold(self, kind: str, title: str, detail: str = "", fixes: Fixes | None = None) -> None:
        self._stop_planning()
        self.verdict.say(kind, title, detail, fixes=fixes)
        self._show_costs(None)
        self.preview.show_plan(None)

    def _stop_planning(self) -> None:
        for job in ("plan export", "forecast"):
            self.workspace.jobs.drop(job)
        self.export_button.setEnabled(False)

    def _refuse(self, error: Exception, last_resort: Fixes | None = None) -> None:
        workspace = self.workspace
        fixes: Fixes = {}
        for text, changes in error.ways_out.items() if isinstance(error, Refusal) else ():
            fixes[text] = partial(self._take_way_out, text, changes)
        if REPAIR.title in fixes:
            fixes[REPAIR.title] = partial(offer_remedy, self, workspace, REPAIR)
        if isinstance(error, Refusal) and error.files:
            fixes["Show the samples"] = partial(workspace.show_files, "Refused", error.files)
        if isinstance(error, FolderTaken):
            fixes["Use a new folder"] = partial(self._export_again, self.destination.path)
        if isinstance(error, EarlierExport):
            fixes["Replace it"] = self._agree_to_replace
        self._withhold(
            "error",
            "This cannot be exported yet.",
            with_short_paths(str(error), workspace.dataset),
            fixes | (last_resort or {}),
        )

    def _take_way_out(self, text: str, changes: dict[str, Any]) -> None:
        project = self.workspace.project
        if changes.keys() <= vars(project.source).keys():
            self.workspace.read_anew(**changes)
            return
        patch = "export" if changes.keys() <= vars(project.export).keys() else "corrections"
        self.workspace.edit(text, **{patch: replace(getattr(project, patch), **changes)})

    def _agree_to_replace(self) -> None:
        self._replaceable = self.destination.path
        self._try_again()

    def _show_plan(self, plan: Plan) -> None:
        out = self.destination.path
        self.verdict.say("plain", f"Checking {_amount(plan, None)}…", "Working out the size and the cost…")
        verb = "Replace the earlier export" if out == self._replaceable else "Export"
        self.export_button.setText("Resume the export" if can_resume(out) else verb)
        self.export_button.setEnabled(True)
        self.preview.show_plan(plan)
        if known := self._forecast[1]:
            self._show_forecast(plan, known)
        elif "forecast" not in self.workspace.jobs.active:
            show = partial(self._show_forecast, plan)
            self.workspace.jobs.start("forecast", partial(forecast, plan, out), show, self._refuse)

    def _show_forecast(self, plan: Plan, export: Export) -> None:
        self._forecast = (self._forecast[0], export)
        keeps_all = plan.dataset.has_masks and export.size and not export.lost_classes
        figures = [*export.figures, *["every class stays in every mask"] * bool(keeps_all)]
        detail, fixes = " · ".join(figures) + _left_out(export, self.workspace.dataset), {}
        if len(plan.sizes) > 1 and not (plan.recipe.settings.size or plan.recipe.settings.masks_only):
            detail += "\nTheir sizes differ, so they will only batch if your transforms resize or crop them."
            fixes = {"Give them one size": partial(self.settings.set_sizing, "auto")}
        if export.warnings:
            title = f"Read {counted(len(export.warnings), 'warning')} before you write {_amount(plan, export)}."
            self.verdict.say("warning", title, detail, fixes=fixes)
        else:
            self.verdict.say("note", f"Ready to write {_amount(plan, export)}.", detail, fixes=fixes)
        self._show_costs(export)

    def _show_costs(self, export: Export | None) -> None:
        refill(
            self._findings, *(finding_card(finding, self.workspace) for finding in export.findings) if export else ()
        )
        show_text(self._notes, without_flags("\n".join(export.notes)) if export else "")

    def _export(self) -> None:
        out, plan = self.destination.path, self._planner()
        overwrite = out == self._replaceable
        self._stop_planning()
        self.verdict.say("plain", "Exporting…", f"{out} appears once it is complete. If you stop, you can resume.")
        end = partial(self._end, self._inputs())
        self.workspace.jobs.start(
            "export", lambda work: export_plan(plan(work), out, work, overwrite), end, end, "Exporting", self.refresh
        )

    def _end(self, inputs: tuple[object, ...], outcome: Export | InspectorError) -> None:
        self._ended = (inputs, outcome)
        if isinstance(outcome, Export):
            self._replaceable = None
        if not self.isVisible() or inputs != self._inputs():
            if isinstance(outcome, InspectorError):
                self.workspace.problem.emit(f"The export failed. {outcome}")
            else:
                self.workspace.news.emit(f"Exported {counted(outcome.samples, 'sample')} to {outcome.out}")
        self._refresh_if_visible()

    def _show_outcome(self, outcome: Export | InspectorError) -> None:
        if isinstance(outcome, InspectorError):
            self._refuse(outcome, {"Try again": self._try_again})
        else:
            self._show_result(outcome)

    def _try_again(self) -> None:
        self._ended = None
        self.refresh()

    def _show_result(self, export: Export) -> None:
        self.export_button.setEnabled(False)
        self.export_button.setText("Export")
        self.destination.field.setText(str(export.out))
        fixes: Fixes = {
            "Show folder": partial(QDesktopServices.openUrl, QUrl.fromLocalFile(export.out)),
            "Export again": partial(self._export_again, export.out),
        }
        lines = [export.verdict, " · ".join([f"In {export.out}", *export.figures])]
        warnings = f", with {counted(len(export.warnings), 'warning')}" if export.warnings else ""
        title = f"Exported {counted(export.samples, 'sample')}{warnings}."
        detail = "\n".join(filter(None, lines)) + _left_out(export, self.workspace.dataset)
        self.verdict.say("warning" if export.warnings else "good", title, detail, fixes=fixes)
        self._show_costs(export)

    def _export_again(self, last: Path) -> None:
        self.destination.move_on(last)
        self._try_again()


def _amount(plan: Plan, export: Export | None) -> str:
    settings = plan.recipe.settings
    count = export.samples if export else sum(n * len(plan.recipe.geometries(size)) for size, n in plan.sizes.items())
    noun = "tile" if settings.tiles else "mask" if settings.masks_only else "sample"
    return f"{counted(count, noun)} at {spelled_size(settings.size) if settings.size else 'their own sizes'}"


def _left_out(export: Export, dataset: Dataset) -> str:
    """With their folders, since a file of the same name may be exported from another."""
    reasons = (f"{with_short_paths(path, dataset)} ({cause})" for path, cause in export.skipped.items())
    return f"\nLeft out: {listed(reasons)}." if export.skipped else ""

"""The Export page has the settings on the left, and what will be written and what that costs on the right."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QResizeEvent, QShowEvent

from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted, listed, spelled_size
from inspector.dataset import Dataset
from inspector.dataset.unused import Unused
from inspector.exporting.output.staging import EarlierExport, can_resume, check_destination
from inspector.exporting.planning.plan import Plan
from inspector.exporting.refusal import Refusal
from inspector.exporting.result import Export
from inspector.exporting.split_table import SplitTable
from inspector.gui.dialogs.remedies import offers_of
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.verdict import Verdict
from inspector.gui.kit.widgets import STRETCH, button, column, framed, label, refill, row, scrolling, show_text
from inspector.gui.pages.export.before_after import BeforeAfter
from inspector.gui.pages.export.class_table import ClassTable
from inspector.gui.pages.export.destination import Destination
from inspector.gui.pages.export.settings_form import SettingsForm
from inspector.gui.pages.export.tag_form import TagForm
from inspector.gui.pages.finding_cards import finding_card
from inspector.gui.pages.page import Page, offer_buttons, side_panel
from inspector.gui.state.derived import Derived
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.storage import FolderTaken
from inspector.work import Work

Fixes = dict[str, Callable[[], object]]

_AROUND_PICTURES = 300
_TAKEN = "This folder holds an earlier export. “Replace it” deletes nothing until you export."
_REPLACING = "The earlier export stays until you press the button below and the new one is complete."
_SPLIT_WARNINGS = ("split-shares", "class-missing-in-split")


class ExportPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.tags = TagForm(workspace)
        self.settings = SettingsForm(workspace, self.tags.counts)
        self.destination = Destination(workspace)
        self.export_button = button("Export", self._export, "primary")
        self.verdict = Verdict()
        self.classes = ClassTable()
        self.preview = BeforeAfter(workspace)
        self._plan = Derived[Plan](workspace, "plan export", _settings, Inspection.plan)
        self._forecast = Derived(workspace, "forecast", _settings, _forecast)
        self._resumable = Derived(workspace, "check folder", lambda now: None, _check_folder)
        self._shown: tuple[object, ...] = ()
        self._ended: tuple[tuple[object, ...], Export | InspectorError] | None = None
        """The last export was made from these inputs and ended so. That stays in sight until something changes."""
        self._replaceable: Path | None = None
        """The user has agreed to replace the earlier export in this folder."""
        self._findings = column()
        self._notes, self._split_notes = label(role="dim", wrap=True), label(role="dim", wrap=True)
        self._duplicates = button("Show these samples", self._show_duplicates, "link", "List the duplicates")
        self._results = column(
            self.verdict,
            self._findings,
            column(self._split_notes, row(self._duplicates, STRETCH), spacing=0),
            self.classes,
            self.preview,
            self._notes,
            STRETCH,
            margin=18,
            spacing=12,
        )
        forms = column(self.tags, self.settings, STRETCH, spacing=14)
        panel = side_panel(forms, framed(column(self.destination, self.export_button)))
        self.setLayout(row(panel, scrolling(self._results, "page"), spacing=0))
        self._duplicates.hide()
        self.follow(self._plan, self._forecast, self._resumable, self.tags.counts)
        workspace.closing.connect(self._clear)

    def refresh(self) -> None:
        self.tags.refresh()
        self.settings.refresh()
        self.destination.refresh()
        if "export" in self.workspace.jobs.active:
            return
        if self._ended and self._ended[0] == self._inputs():
            self._show_outcome(self._ended[1])
        elif self.workspace.scan_complete:
            self._ended = None
            self._show_prospect()
        else:
            self._withhold("plain", self.workspace.reason_to_wait("Waiting for the scan…"))

    @property
    def forecast(self) -> Export | None:
        return self._forecast.value

    def showEvent(self, event: QShowEvent) -> None:
        self._resumable.forget()  # The folder may have changed in the meantime.
        super().showEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.preview.set_room(max(300, self.height() - _AROUND_PICTURES))

    def _clear(self) -> None:
        if "export" not in self.workspace.jobs.active:
            self.destination.warn("")
            self._withhold("plain", "Planning…")

    def _inputs(self) -> tuple[object, ...]:
        return (self.workspace.dataset, self.workspace.project)

    def _show_prospect(self) -> None:
        out = self.destination.path
        plan, is_resumable = self._plan.get(), self._resumable.get(out, out == self._replaceable)
        export = self._forecast.get(plan) if plan else None
        error, folder_error = self._plan.error or self._forecast.error, self._resumable.error
        self.export_button.setEnabled(plan is not None and is_resumable is not None and error is None)
        verb = "Replace the earlier export" if out == self._replaceable else "Export"
        resumes = is_resumable and not self.workspace.project.export.corrected_only
        self.export_button.setText("Resume the export" if resumes else verb)
        self._show_folder(folder_error)
        shown = (plan, export, error, folder_error is None)
        if error and shown != self._shown:
            self._refuse(error)
        elif plan and not error and shown != self._shown:
            self.preview.show_plan(plan)
            self._show_forecast(plan, export)
        self._shown = shown
        offer_buttons(bool(plan or error), self.verdict)

    def _show_folder(self, error: InspectorError | None) -> None:
        if isinstance(error, EarlierExport):
            self.destination.warn(_TAKEN, self._folder_fixes(error))
        elif error:
            self.destination.warn(for_window(error), self._folder_fixes(error))
        elif self.destination.path == self._replaceable:
            self.destination.warn(_REPLACING)
        else:
            self.destination.warn("")

    def _folder_fixes(self, error: Exception) -> Fixes:
        fixes: Fixes = {}
        if isinstance(error, FolderTaken):
            fixes["Use a new folder"] = lambda: self._export_again(self.destination.path)
        if isinstance(error, EarlierExport):
            fixes["Replace it"] = self._agree_to_replace
        return fixes

    def _withhold(self, kind: str, title: str, detail: str = "", fixes: Fixes | None = None) -> None:
        self._shown = ()
        self.export_button.setEnabled(False)
        self.verdict.say(kind, title, detail, fixes=fixes)
        self._show_costs(None)
        self.preview.show_plan(None)

    def _refuse(self, error: Exception, last_resort: Fixes | None = None) -> None:
        workspace = self.workspace
        fixes = offers_of(error.remedies if isinstance(error, Refusal) else (), self, workspace)
        if isinstance(error, Refusal) and error.files:
            fixes["Show the samples"] = partial(workspace.focus.show_files, "Refused", error.files)
        fixes |= self._folder_fixes(error)
        self._withhold(
            "error",
            "This cannot be exported yet.",
            for_window(error, workspace.dataset),
            fixes | (last_resort or {}),
        )

    def _agree_to_replace(self) -> None:
        self._replaceable = self.destination.path
        self._try_again()

    def _show_forecast(self, plan: Plan, export: Export | None) -> None:
        if export is None:
            self.verdict.say(
                "plain", f"Checking {_amount(plan, None)}…", "Working out the size on disk, and what would be lost…"
            )
            return
        keeps_all = plan.dataset.has_masks and export.size and not export.lost_classes
        figures = [*export.figures, "every class stays in every mask"] if keeps_all else export.figures
        detail, fixes = " · ".join(figures), {}
        if on_splits := [f"{one.title}." for one in export.warnings if one.code in _SPLIT_WARNINGS]:
            detail += "\n" + " ".join(on_splits)
        if len(plan.sizes) > 1 and not (plan.recipe.settings.size or plan.recipe.settings.masks_only):
            detail += "\nTheir sizes differ, so they only form batches if your transforms resize or crop them."
            fixes = {"Give them one size": partial(self.settings.set_sizing, "auto")}
        if export.corrected:
            fixes["Show the corrected"] = partial(self.workspace.focus.show_files, "Corrected", tuple(export.corrected))
        detail += _left_out(export, self.workspace.dataset)
        if self._resumable.error:
            self.verdict.say("warning", f"Choose where to write {_amount(plan, export)}.", detail, fixes=fixes)
        elif export.warnings:
            title = f"Read {counted(len(export.warnings), 'warning')} before you write {_amount(plan, export)}."
            self.verdict.say("warning", title, detail, fixes=fixes)
        else:
            self.verdict.say("note", f"Ready to write {_amount(plan, export)}.", detail, fixes=fixes)
        self._show_costs(export)

    def _show_costs(self, export: Export | None) -> None:
        refill(
            self._findings, *(finding_card(finding, self.workspace) for finding in export.findings) if export else ()
        )
        plan = self._plan.value if export else None
        new_splits = plan.new_splits if plan else None
        on_splits = new_splits.notes if new_splits else ()
        self.classes.show_splits(export.split_table if export else SplitTable())
        self._results.removeWidget(self.classes)  # Only new splits matter more than the pictures.
        self._results.insertWidget(self._results.indexOf(self.preview) + (0 if new_splits else 1), self.classes)
        self._duplicates.setVisible(bool(new_splits and new_splits.duplicates))
        show_text(self._split_notes, "\n".join(map(for_window, on_splits)))
        others = (note for note in (export.notes if export else ()) if note not in on_splits)
        show_text(self._notes, "\n".join(map(for_window, others)))

    def _show_duplicates(self) -> None:
        if (plan := self._plan.value) and plan.new_splits:
            self.workspace.focus.show_files("Duplicates and near-duplicates", plan.new_splits.duplicates)

    def _export(self) -> None:
        out, jobs = self.destination.path, self.workspace.jobs
        export = partial(self.workspace.inspection.export, out, out == self._replaceable)
        self._shown = ()
        self._forecast.forget()
        self._resumable.forget()
        self.export_button.setEnabled(False)
        self.destination.warn("")
        self.verdict.say("plain", "Exporting…", f"{out} appears once it is complete. If you stop, you can resume.")
        end = partial(self._end, self._inputs())
        jobs.start("export", export, end, end, "Exporting", self.refresh, lasting=True)

    def _end(self, inputs: tuple[object, ...], outcome: Export | InspectorError) -> None:
        self._ended = (inputs, outcome)
        if isinstance(outcome, Export):
            self._replaceable = None
        if not self.isVisible() or inputs != self._inputs():
            if isinstance(outcome, InspectorError):
                self.workspace.problem.emit(f"The export failed. {outcome}")
            else:
                self.workspace.news.emit(f"Exported {counted(outcome.samples, outcome.noun)} to {outcome.out}")
        self._refresh_if_visible()

    def _show_outcome(self, outcome: Export | InspectorError) -> None:
        if isinstance(outcome, InspectorError):
            self._refuse(outcome, {"Try again": self._try_again})
        else:
            self._show_result(outcome)

    def _try_again(self) -> None:
        self._ended = None
        self._resumable.forget()
        self.refresh()

    def _show_result(self, export: Export) -> None:
        self.export_button.setEnabled(False)
        self.export_button.setText("Export")
        self.destination.field.setText(str(export.out))
        fixes: Fixes = {
            "Show folder": partial(QDesktopServices.openUrl, QUrl.fromLocalFile(export.out)),
            "Export again": partial(self._export_again, export.out),
        }
        lines = [for_window(export.verdict), " · ".join([f"In {export.out}", *export.figures])]
        if (export.out / "dataset.py").is_file():
            lines.append("To train a few steps on it, run dataset.py in that folder.")
        warnings = f", with {counted(len(export.warnings), 'warning')}" if export.warnings else ""
        title = f"Exported {counted(export.samples, export.noun)}{warnings}."
        detail = "\n".join(filter(None, lines)) + _left_out(export, self.workspace.dataset)
        self.verdict.say("warning" if export.warnings else "good", title, detail, fixes=fixes)
        self._show_costs(export)

    def _export_again(self, last: Path) -> None:
        self.destination.move_on(last)
        self._try_again()


def _settings(inspection: Inspection) -> object:
    return (inspection.context, inspection.project.export, inspection.project.marks, inspection.project.strict)


def _forecast(inspection: Inspection, work: Work, plan: Plan) -> Export:
    return inspection.forecast(plan, Path(), work)


def _check_folder(inspection: Inspection, work: Work, out: Path, overwrite: bool) -> bool:
    """Raises if the export may not go there. Returns whether a stopped export lies there, which would be resumed."""
    check_destination(out, inspection.scan.dataset, overwrite)
    return can_resume(out)


def _amount(plan: Plan, export: Export | None) -> str:
    settings = plan.recipe.settings
    count = export.samples if export else sum(n * len(plan.recipe.geometries(size)) for size, n in plan.sizes.items())
    if settings.corrected_only:
        return counted(count, "corrected mask")
    noun = "tile" if settings.tiles else "mask" if settings.masks_only else "sample"
    return f"{counted(count, noun)} at {spelled_size(settings.size) if settings.size else 'their own sizes'}"


def _left_out(export: Export, dataset: Dataset) -> str:
    """Lists the skipped files with their folders, since a file of the same name may be exported from another."""
    by_reason = dict(Unused(export.skipped))

    def with_files(reason: str) -> str:
        files = by_reason[reason]
        example = f"{for_window(files[0], dataset)} ({for_window(reason)})"
        return example if len(files) == 1 else f"{len(files):,} files such as {example}"

    return f"\nLeft out: {listed(by_reason, 4, '; ', with_files)}." if by_reason else ""

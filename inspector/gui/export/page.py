"""Settings on the left; what will be written on the right."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QResizeEvent

from inspector.errors import InspectorError
from inspector.exporting import Export, export_dataset
from inspector.exporting.plan import Plan, Refusal, check_destination, plan_export
from inspector.findings.masks import REPAIR
from inspector.gui.export.before_after import before_and_after
from inspector.gui.export.settings_form import SettingsForm
from inspector.gui.findings import finding_card
from inspector.gui.gallery import Gallery, Tile
from inspector.gui.page import Page, side_panel
from inspector.gui.painting import to_qimage
from inspector.gui.remedies import offer_remedy
from inspector.gui.verdict import Verdict
from inspector.gui.widgets import STRETCH, button, column, label, refill, row, scrolling, show_text
from inspector.gui.workspace import Workspace
from inspector.storage import FolderTaken, unused_name
from inspector.values import Array
from inspector.wording import counted, listed, spelled_size
from inspector.work import Work

_ABOVE_PICTURES = 170


class ExportPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.settings = SettingsForm(workspace)
        self.export_button = button("Export", self._export, "primary")
        self.verdict = Verdict()
        self._ended: tuple[tuple[object, ...], Export | InspectorError] | None = None
        """What the last export was made from, and how it ended. That stays in sight until something changes."""
        self._findings = column()
        self._sample_title = label(role="heading", wrap=True)
        self._gallery = Gallery("Before and after", tallest=300, columns=2)
        results = column(
            self.verdict, self._findings, self._sample_title, self._gallery, STRETCH, margin=18, spacing=12
        )
        panel = side_panel(column(self.settings, STRETCH), self.export_button)
        self.setLayout(row(panel, scrolling(results, "page"), spacing=0))
        workspace.sample_changed.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        workspace = self.workspace
        self.settings.refresh()
        if "export" in workspace.jobs.active:
            return
        if self._ended and self._ended[0] == self._inputs():
            self._show_outcome(self._ended[1])
            return
        self._ended = None
        if not workspace.scan_complete:
            self._withhold("plain", workspace.reason_to_wait("Waiting for the scan…"))
            return
        scan, palette, project, out = (
            workspace.scan,
            workspace.palette,
            workspace.project,
            self.settings.destination,
        )

        def plan(work: Work) -> Plan:
            check_destination(Path(out), scan.dataset)
            return plan_export(scan, palette, project.export, project.corrections)

        workspace.jobs.start("plan export", plan, self._show_plan, self._refuse)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._gallery.set_tallest(max(150, (self.height() - _ABOVE_PICTURES) // 2))

    def _inputs(self) -> tuple[object, ...]:
        return (self.workspace.dataset, self.workspace.project)

    def _withhold(
        self, kind: str, title: str, detail: str = "", fixes: dict[str, Callable[[], object]] | None = None
    ) -> None:
        for job in ("plan export", "preview export"):
            self.workspace.jobs.drop(job)
        self.export_button.setEnabled(False)
        self.verdict.say(kind, title, detail, fixes=fixes)
        refill(self._findings)
        show_text(self._sample_title, "")
        self._gallery.show_tiles((), (1, 1))

    def _refuse(self, error: Exception, last_resort: dict[str, Callable[[], object]] | None = None) -> None:
        workspace = self.workspace
        fixes: dict[str, Callable[[], object]] = {}
        for text, changes in error.ways_out.items() if isinstance(error, Refusal) else ():
            fixes[text] = partial(workspace.edit, text, export=replace(workspace.project.export, **changes))
        if REPAIR.title in fixes:
            fixes[REPAIR.title] = partial(offer_remedy, self, workspace, REPAIR)
        if isinstance(error, Refusal) and error.files:
            fixes["Show the samples"] = partial(workspace.show_files, "Refused", error.files)
        if isinstance(error, FolderTaken):
            fixes["Use a new folder"] = partial(self._export_again, Path(self.settings.destination))
        self._withhold("error", "This cannot be exported yet.", str(error), fixes | (last_resort or {}))

    def _show_plan(self, plan: Plan) -> None:
        settings, palette = plan.recipe.settings, plan.recipe.palette
        what = counted(len(plan.items), "mask" if settings.masks_only else "sample")
        size = f"at {spelled_size(settings.size)}" if settings.size else "at their own sizes"
        detail = (
            f"Masks hold {counted(len(palette.classes), 'class')}, with {palette.ignore_index} for ignored pixels. "
            "Each is read back and compared. The source is not touched."
        )
        self.verdict.say(
            "note",
            f"Ready to write {what} {size}.",
            (detail if self.workspace.dataset.has_masks else "The source is not touched.") + _left_out(plan.skipped),
        )
        self.export_button.setEnabled(True)
        refill(self._findings, *(finding_card(finding, self.workspace) for finding in plan.findings))
        item = next((item for item in plan.items if item.sample == self.workspace.sample), plan.items[0])
        show_text(self._sample_title, f"{item.sample.name}, before and after")
        draw = partial(before_and_after, item, plan.recipe)
        self.workspace.jobs.start("preview export", lambda work: draw(), self._show_pictures)

    def _show_pictures(self, pictures: dict[str, Array]) -> None:
        tiles = [Tile(caption, to_qimage(pixels)) for caption, pixels in pictures.items()]
        self._gallery.show_tiles(tiles, next(iter(pictures.values())).shape[:2])

    def _export(self) -> None:
        workspace, out = self.workspace, self.settings.destination
        workspace.jobs.drop("plan export")
        self.export_button.setEnabled(False)
        self.verdict.say("plain", "Exporting…", f"{out} appears once it is complete.")
        export = partial(
            export_dataset,
            workspace.scan,
            workspace.choice,
            workspace.project.export,
            workspace.project.corrections,
            out,
        )
        end = partial(self._end, self._inputs())
        workspace.jobs.start("export", export, end, end, "Exporting", self.refresh)

    def _end(self, inputs: tuple[object, ...], outcome: Export | InspectorError) -> None:
        self._ended = (inputs, outcome)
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
        self.settings.out.setText(str(export.out))
        show_folder = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(export.out))
        another = partial(self._export_again, export.out)
        detail = "\n".join([f"They are in {export.out}", *export.notes]) + _left_out(export.skipped)
        title = f"Exported {counted(export.samples, 'sample')}."
        self.verdict.say("good", title, detail, fixes={"Show folder": show_folder, "Export again": another})

    def _export_again(self, last: Path) -> None:
        self.workspace.edit("Set export folder", out=str(unused_name(last)))
        self._try_again()


def _left_out(skipped: dict[str, str]) -> str:
    reasons = (f"{Path(path).name} ({cause})" for path, cause in skipped.items())
    return f"\nLeft out: {listed(reasons)}." if skipped else ""

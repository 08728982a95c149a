"""Transforms and loader on the left; the verdict, the epoch and a batch on the right."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QApplication, QWidget

from inspector.batches.fixes import Fix
from inspector.batches.predicting.mask_effects import mask_effects
from inspector.batches.predicting.predictor import predict
from inspector.batches.predicting.tracing import StepResult, trace
from inspector.batches.runner import Runner
from inspector.batches.setup import Setup
from inspector.batches.simulation import Simulation
from inspector.dataset import Kind
from inspector.findings import Finding
from inspector.gui.dialogs.remedies import offer_remedy
from inspector.gui.kit.verdict import Verdict
from inspector.gui.kit.widgets import STRETCH, button, column, framed, label, refill, row, scrolling
from inspector.gui.pages.batches.batch_view import BatchView
from inspector.gui.pages.batches.loader_form import LoaderForm
from inspector.gui.pages.batches.own_dataset_dialog import OwnDatasetDialog
from inspector.gui.pages.batches.shapes import shape_bars
from inspector.gui.pages.batches.transforms_panel import TransformsPanel
from inspector.gui.pages.finding_cards import finding_card
from inspector.gui.pages.page import Page, side_panel
from inspector.gui.state.workspace import Workspace
from inspector.scanning import Scan
from inspector.work import Work

_MOST_FIXES = 3


@dataclass(frozen=True)
class Answer:
    simulation: Simulation
    stages: list[StepResult]

    @classmethod
    def of(cls, simulation: Simulation) -> "Answer":
        simulation.to_json()  # Worked out here, and remembered, to spare the GUI thread.
        return cls(simulation, trace(simulation.setup))


class BatchesPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._runner = Runner()
        self._setup: Setup | None = None
        self._included: tuple[tuple[object, ...], Scan] | None = None
        self.simulation: Simulation | None = None
        self._copy_button = button("Copy as code", self._copy, hint="This pipeline and its DataLoader, ready to run")
        self.transforms = TransformsPanel(workspace, self._copy_button)
        self.steps = self.transforms.steps
        self.loader = LoaderForm(workspace)
        self.run_button = button(
            "Run for real", self._run, "primary", "Runs one epoch with torch, on a GPU if there is one"
        )
        self.verdict = Verdict()
        self.batch = BatchView(workspace, self._runner)
        self._findings, self._details = column(), column()
        self._results = framed(column(self.batch, self._findings, self._details, spacing=14))
        own = button("Run your own Dataset…", partial(OwnDatasetDialog, self, workspace), "link")
        settings = side_panel(column(self.transforms, self.loader, own, STRETCH, spacing=18), self.run_button)
        results = scrolling(column(self.verdict, self._results, STRETCH, margin=18, spacing=14), "page")
        self.setLayout(row(settings, results, spacing=0))
        self.batch.staged.connect(self.steps.show_pictures)

    def refresh(self) -> None:
        workspace, project = self.workspace, self.workspace.project
        self.transforms.refresh()
        self.loader.refresh()
        for widget in (self.run_button, self._copy_button):
            widget.setEnabled(workspace.scan_complete)
        if not workspace.scan_complete:
            self._fail(workspace.reason_to_wait("Waiting for the scan…"), "plain")
            return
        if not (scan := self._included_scan()).images:
            self._fail("Every sample is excluded. Take some back in on the Inspect page.", "plain")
            return
        setup = Setup(
            scan,
            replace(workspace.choice, given=True),
            project.pipeline,
            project.loader,
            project.mask_pipeline,
        )
        if self._setup is None or _inputs(setup) != _inputs(self._setup):
            self._setup = setup
            workspace.jobs.drop("mask effects")
            workspace.jobs.start(
                "simulate", lambda work: Answer.of(Simulation(setup, predict(setup))), self._show_first, self._fail
            )

    def shut_down(self) -> None:
        self._runner.close()

    def _included_scan(self) -> Scan:
        """Kept, since a new subset would have to be counted and simulated anew."""
        scan, corrections = self.workspace.scan, self.workspace.project.corrections
        if self._included is None or self._included[0] != (scan, corrections.excluded):
            self._included = ((scan, corrections.excluded), scan.without(corrections))
        return self._included[1]

    def _run(self) -> None:
        def run(setup: Setup, work: Work) -> Answer:
            return Answer.of(Simulation(setup, self._runner.run(setup, "auto", work)))

        if self._setup:
            self.workspace.jobs.start("simulate", partial(run, self._setup), self._show_first, title="Running")

    def _copy(self) -> None:
        def copy(code: str) -> None:
            QApplication.clipboard().setText(code)
            self.status.emit("Copied a script with this pipeline and its DataLoader.")

        if simulation := self.simulation:
            self.workspace.jobs.start("code", lambda work: simulation.code(), copy)

    def _fail(self, message: object, kind: str = "error") -> None:
        for job in ("simulate", "mask effects"):
            self.workspace.jobs.drop(job)
        self._setup = self.simulation = None
        self.verdict.say(kind, str(message))
        self._results.hide()

    def _show_first(self, answer: Answer) -> None:
        """The findings that need the masks' pixels follow."""
        simulation = answer.simulation
        self._show(answer)
        self._results.show()
        self.batch.show_simulation(simulation)
        self.status.emit(_provenance(simulation))
        if simulation.device:
            self.workspace.ran_on.emit(simulation.device)
        self.workspace.jobs.start(
            "mask effects",
            lambda work: Answer.of(replace(simulation, effects=mask_effects(simulation.setup, work))),
            self._show,
        )

    def _show(self, answer: Answer) -> None:
        self.simulation = simulation = answer.simulation
        failure, findings = simulation.first_failure, simulation.findings
        main = findings[0] if findings and not simulation.ok else None
        others = [finding for finding in findings if finding is not main]
        below = f" See {', '.join(finding.code for finding in others)} below." * bool(others)
        self.verdict.say(
            "error" if not simulation.ok else "warning" if any(f.severity == "warning" for f in findings) else "good",
            simulation.verdict,
            main.message if main else " ".join([_provenance(simulation), *simulation.figures]) + below,
            f"{failure.exception}: {failure.error}" if failure else "",
            self._fixes(simulation, main) if main else None,
        )
        self.steps.show_stages(answer.stages)
        refill(self._findings, *(self._card(simulation, finding, finding is main) for finding in findings))
        notes = label(" ".join([*simulation.figures, simulation.assumptions]), "dim", wrap=True)
        refill(self._details, label("Shapes after the last step", "heading"), shape_bars(simulation), notes)

    def _card(self, simulation: Simulation, finding: Finding, is_main: bool) -> QWidget:
        """The main finding's message and fixes are in the verdict."""
        card = finding_card(finding, self.workspace, with_message=not is_main)
        if not is_main and (fixes := self._fixes(simulation, finding)) and (body := card.layout()):
            body.addWidget(framed(row(*(button(title, fix) for title, fix in fixes.items()), STRETCH)))
        return card

    def _fixes(self, simulation: Simulation, finding: Finding) -> dict[str, Callable[[], object]]:
        own = [fix for fix in simulation.fixes if fix.code == finding.code][:_MOST_FIXES]
        fixes: dict[str, Callable[[], object]] = {
            fix.title + " ✓" * fix.passes: partial(self._apply, fix) for fix in own
        }
        for remedy in finding.remedies:
            fixes[remedy.title + "…" * remedy.changes_labels] = partial(
                offer_remedy, self, self.workspace, remedy, finding.files
            )
        if finding.code == "shape-mismatch" and len({shape.image[1:] for shape in simulation.shapes}) > 1:
            fixes["Export at a fixed size…"] = partial(self._export_at, simulation.shapes[0].image[1:])
        return fixes

    def _apply(self, fix: Fix) -> None:
        setup = fix.setup
        self.run_button.setFocus()  # Or the page would scroll to wherever the focus goes when this button does.
        self.workspace.edit(fix.title, pipeline=setup.pipeline, mask_pipeline=setup.mask_pipeline, loader=setup.loader)

    def _export_at(self, size: tuple[int, ...]) -> None:
        settings = replace(self.workspace.project.export, size=(size[0], size[1]), masks_only=False)
        self.workspace.edit("Set export size", export=settings)
        self.workspace.page_wanted.emit("Export")


def _inputs(setup: Setup) -> tuple[object, ...]:
    return (setup.scan, setup.choice.palette, setup.pipeline, setup.mask_pipeline, setup.loader)


def _provenance(simulation: Simulation) -> str:
    if simulation.device:
        return f"Observed in a real run on {simulation.device}."
    dataset = simulation.setup.scan.dataset
    also = " and mask values" if dataset.has_masks else " and the tables" if dataset.kind is Kind.BOXES else ""
    return f"Predicted from file headers{also}."

"""Transforms and loader on the left; the verdict, the epoch and a batch on the right."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from inspector.batches import Pipeline, Setup, Simulation, predict
from inspector.batches.remedies import pipeline_remedies
from inspector.batches.runner import Runner
from inspector.batches.tracing import Stage, trace
from inspector.findings import Finding
from inspector.gui.batches.batch_view import BatchView
from inspector.gui.batches.loader_form import LoaderForm
from inspector.gui.batches.shapes import shape_bars
from inspector.gui.batches.steps import StepList
from inspector.gui.findings import finding_card
from inspector.gui.page import Page, side_panel
from inspector.gui.verdict import Verdict
from inspector.gui.widgets import STRETCH, button, column, framed, label, refill, row, scrolling
from inspector.gui.workspace import Workspace
from inspector.work import Work


@dataclass(frozen=True)
class Report:
    """Everything that the page shows, worked out off the GUI thread."""

    simulation: Simulation
    findings: tuple[Finding, ...]
    stages: list[Stage]
    remedies: dict[str, Pipeline]

    @classmethod
    def of(cls, simulation: Simulation) -> "Report":
        return cls(simulation, simulation.findings, trace(simulation.setup), pipeline_remedies(simulation))


class BatchesPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._runner = Runner()
        self._setup: Setup | None = None
        self.simulation: Simulation | None = None
        self.steps = StepList(workspace)
        self.loader = LoaderForm(workspace)
        self.run_button = button(
            "Run for real", self._run, "primary", "Runs one epoch with torch, on a GPU if there is one"
        )
        self.verdict = Verdict()
        self.batch = BatchView(workspace, self._runner)
        self._details = column()
        self._results = framed(column(self.batch, self._details, spacing=14))
        results = scrolling(column(self.verdict, self._results, STRETCH, margin=18, spacing=14), "page")
        self.setLayout(
            row(side_panel(column(self.steps, self.loader, STRETCH, spacing=18), self.run_button), results, spacing=0)
        )

    def refresh(self) -> None:
        workspace = self.workspace
        self.steps.refresh()
        self.loader.refresh()
        self.run_button.setEnabled(workspace.scan_complete)
        if not workspace.scan_complete:
            self._fail("Waiting for the scan…" if workspace.document else "Open a dataset first.", "plain")
            return
        setup = Setup(
            workspace.scan, replace(workspace.choice, given=True), workspace.project.pipeline, workspace.project.loader
        )
        if self._setup is None or _inputs(setup) != _inputs(self._setup):
            self._setup = setup
            workspace.jobs.start(
                "simulate", lambda work: Report.of(Simulation(setup, predict(setup))), self._show, self._fail
            )

    def shut_down(self) -> None:
        self._runner.close()

    def _run(self) -> None:
        def run(setup: Setup, work: Work) -> Report:
            return Report.of(Simulation(setup, self._runner.run(setup, "auto", work)))

        if self._setup:
            self.workspace.jobs.start("simulate", partial(run, self._setup), self._show, title="Running")

    def _fail(self, message: object, kind: str = "error") -> None:
        self.workspace.jobs.drop("simulate")
        self._setup = self.simulation = None
        self.verdict.say(kind, str(message))
        self._results.hide()

    def _show(self, report: Report) -> None:
        self.simulation = simulation = report.simulation
        failure = simulation.first_failure
        self.verdict.say(
            "good" if simulation.ok else "error",
            simulation.verdict,
            report.findings[0].message if report.findings and not simulation.ok else _provenance(simulation),
            f"{failure.exception}: {failure.error}" if failure else "",
            self._fixes(report),
        )
        self.steps.show_stages(report.stages)
        self._results.show()
        self.batch.show_simulation(simulation)
        cards = [finding_card(finding, self.workspace) for finding in report.findings]
        shapes = (label("Shapes after the last step", "heading"), shape_bars(simulation))
        refill(self._details, *shapes, *cards, label(simulation.assumptions, "dim", wrap=True))
        self.status.emit(_provenance(simulation))

    def _fixes(self, report: Report) -> dict[str, Callable[[], object]]:
        workspace, loader = self.workspace, report.simulation.setup.loader
        fixes: dict[str, Callable[[], object]] = {}
        if loader.as_stored and any(finding.code.startswith("target-") for finding in report.findings):
            fixes["Use the palette"] = partial(
                workspace.edit, "Use the palette", loader=replace(loader, as_stored=False)
            )
        fixes |= {text: partial(workspace.edit, text, pipeline=fixed) for text, fixed in report.remedies.items()}
        if report.remedies:
            fixes["Export at a fixed size…"] = partial(self._export_at, report.simulation.shapes[0].image[1:])
        return fixes

    def _export_at(self, size: tuple[int, ...]) -> None:
        settings = replace(self.workspace.project.export, size=(size[0], size[1]), masks_only=False)
        self.workspace.edit("Set export size", export=settings)
        self.workspace.page_wanted.emit("Export")


def _inputs(setup: Setup) -> tuple[object, ...]:
    return (setup.scan, setup.choice.palette, setup.pipeline, setup.loader)


def _provenance(simulation: Simulation) -> str:
    if simulation.device:
        return f"Observed in a real run on {simulation.device}."
    return "Predicted from file headers and mask values."

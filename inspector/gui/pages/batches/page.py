"""The Batches page has transforms and loader on the left, and the verdict, the epoch and a batch on the right."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QApplication, QGridLayout, QProgressBar, QWidget

from inspector.basics.wording import counted
from inspector.batches.outcome import Outcome
from inspector.batches.pipeline import Place
from inspector.batches.predicting.tracing import StepResult, trace
from inspector.batches.runner import Runner
from inspector.batches.sentences import caveat_of
from inspector.batches.simulation import Simulation
from inspector.dataset import Kind
from inspector.findings import Finding, Remedy
from inspector.gui.dialogs.remedies import offers_of
from inspector.gui.kit.flow import Flow
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, button, column, framed, label, refill, row, scrolling
from inspector.gui.pages.batches.batch_verdict import OWN_DATASET, BatchVerdict
from inspector.gui.pages.batches.batch_view import BatchView
from inspector.gui.pages.batches.loader_form import LoaderForm
from inspector.gui.pages.batches.own_dataset_dialog import OwnDatasetDialog
from inspector.gui.pages.batches.transforms_panel import TransformsPanel
from inspector.gui.pages.finding_cards import finding_card
from inspector.gui.pages.page import Page, offer_buttons, side_panel
from inspector.gui.state.derived import Derived
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.work import Work

_MOST_FIXES = 3
_MOST_SHAPES = 8
_PANEL_WIDTH = 420
_IN_CAVEAT = ("unknown-step", "assumed-value")


@dataclass(frozen=True, eq=False)
class _Answer:
    simulation: Simulation
    step_results: list[StepResult]
    notes: str


class BatchesPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._runner = runner = Runner()
        self._real_run = Derived[Outcome](
            workspace, "run", _training, lambda now, work: runner.run(now.setup(), "auto", work), "Running"
        )
        # The verdict comes at once. The findings that need the masks' pixels follow.
        self._first = Derived(workspace, "simulate", _everything, _answer)
        self._full = Derived(workspace, "mask effects", _everything, partial(_answer, reads_masks=True))
        self._shown: _Answer | None = None
        self._copy_button = button("Copy as code", self._copy, hint="This pipeline and its DataLoader, ready to run")
        self.transforms = TransformsPanel(workspace, self._copy_button)
        self.steps = self.transforms.steps
        self.loader = LoaderForm(workspace)
        self.run_button = button(
            "Run for real", self._run, "primary", "Runs one epoch with torch, on a GPU if there is one"
        )
        self.verdict = BatchVerdict(self._run_own_dataset)
        self.batch = BatchView(workspace, self._runner)
        self._findings, self._details = column(), column()
        self._results = framed(column(self.batch, self._findings, self._details, spacing=14))
        own = button(OWN_DATASET, self._run_own_dataset, "link")
        settings = side_panel(
            column(self.transforms, self.loader, own, STRETCH, spacing=18), self.run_button, _PANEL_WIDTH
        )
        self._cards: dict[int, QWidget] = {}
        self.results_area = scrolling(column(self.verdict, self._results, STRETCH, margin=18, spacing=14), "page")
        self.setLayout(row(settings, self.results_area, spacing=0))
        self.batch.staged.connect(self.steps.show_pictures)
        self.follow(self._first, self._full)
        workspace.closing.connect(partial(self._withhold, "plain", "Simulating…"))
        self._real_run.changed.connect(self._end_run)
        self._real_run.abandoned.connect(lambda: workspace.news.emit("The real run was stopped: its settings changed."))

    @property
    def simulation(self) -> Simulation | None:
        return self._shown.simulation if self._shown else None

    def refresh(self) -> None:
        workspace = self.workspace
        self.transforms.refresh()
        self.loader.refresh()
        for widget in (self.run_button, self._copy_button):
            widget.setEnabled(workspace.scan_complete)
        if not workspace.scan_complete:
            self._withhold("plain", workspace.reason_to_wait("Waiting for the scan…"))
        elif all(sample.image in workspace.excluded for sample in workspace.dataset.samples):
            self._withhold("plain", "Every sample is excluded. Take some back in on the Inspect page.")
        elif first := self._first.get(self._real_run.value):
            self._show(self._full.get(first.simulation.outcome) or first)
        elif error := self._first.error:
            self._withhold("error", error)
        offer_buttons(self._first.value is not None, self.verdict, self._results)

    def warm_up(self) -> None:
        """Starts torch before the first pictures are asked for. If it cannot start, those will say why."""
        self.workspace.jobs.start("torch", self._runner.warm_up, lambda _: None, lambda _: None, lasting=True)

    def shut_down(self) -> None:
        self._runner.close()

    def _run(self) -> None:
        self._real_run.forget()
        self._real_run.get()

    def _run_own_dataset(self) -> None:
        OwnDatasetDialog(self, self.workspace)

    def _end_run(self) -> None:
        if outcome := self._real_run.value:
            self.workspace.ran_on.emit(outcome.device)
        elif error := self._real_run.error:
            self.workspace.problem.emit(error)
        self._refresh_if_visible()

    def _copy(self) -> None:
        def copy(code: str) -> None:
            QApplication.clipboard().setText(code)
            self.status.emit("Copied a script with this pipeline and its DataLoader.")

        if simulation := self._first.value and self.simulation:
            self.workspace.jobs.start("code", lambda work: simulation.code(), copy)

    def _withhold(self, kind: str, message: object) -> None:
        self._shown = None
        self.verdict.say(kind, message)
        self._results.hide()

    def _show(self, answer: _Answer) -> None:
        if answer is self._shown:
            return
        before, simulation, self._shown = self.simulation, answer.simulation, answer
        if before is None or before.outcome is not simulation.outcome or answer is self._first.value:
            self._results.show()
            self.batch.show_simulation(simulation)
            self.status.emit(_provenance(simulation))
        findings = simulation.findings
        main = findings[0] if findings and not simulation.ok else None
        self._show_verdict(simulation, main)
        self.steps.show_stages(answer.step_results)
        self._cards = {id(finding): self._card(simulation, finding, finding is main) for finding in findings}
        refill(self._findings, *self._cards.values())
        notes = label(answer.notes, "dim", wrap=True)
        refill(self._details, label("Shapes after the last step", "heading"), shape_bars(simulation), notes)

    def _show_verdict(self, simulation: Simulation, main: Finding | None) -> None:
        failure, findings = simulation.first_failure, simulation.findings
        error = f"{failure.exception}: {for_window(failure.error)}" if failure else ""
        detail = for_window(main.message) if main else " ".join([_provenance(simulation), *simulation.figures])
        fixes = self._fixes(simulation, main) if main else {}
        if main and (place := _failing_place(simulation)):
            fixes["Show the step"] = partial(self.steps.reveal, place)
        self.verdict.say(
            "error" if not simulation.ok else "warning" if any(f.severity == "warning" for f in findings) else "good",
            simulation.verdict,
            detail.replace(f": {error}", "") if error else detail,  # The error has a line of its own.
            error,
            fixes,
        )
        self.verdict.set_apart(caveat_of(simulation.setup), bool(simulation.setup.unknown_steps))
        others = [finding for finding in findings if finding is not main and finding.code not in _IN_CAVEAT]
        self.verdict.link_to(others, self._scroll_to)

    def _scroll_to(self, finding: Finding) -> None:
        card = self._cards[id(finding)]
        self.results_area.ensureWidgetVisible(card, 0, self.results_area.height() // 3)

    def _card(self, simulation: Simulation, finding: Finding, is_main: bool) -> QWidget:
        """Returns a finding's card. The main finding's message and fixes stand in the verdict instead."""
        card = finding_card(finding, self.workspace, with_message=not is_main)
        if not is_main and (fixes := self._fixes(simulation, finding)) and (body := card.layout()):
            body.addWidget(Flow(button(title, fix) for title, fix in fixes.items()))
        return card

    def _fixes(self, simulation: Simulation, finding: Finding) -> dict[str, Callable[[], object]]:
        own = [fix for code, fix in simulation.fixes if code == finding.code][:_MOST_FIXES]
        fixes: dict[str, Callable[[], object]] = {
            f"{fix.title} ✓" if fix.safe else fix.title: partial(self._apply, fix) for fix in own
        }
        fixes |= offers_of(finding.remedies, self, self.workspace, finding.files)
        if finding.code == "shape-mismatch" and len({shape.image[1:] for shape in simulation.shapes}) > 1:
            fixes["Export at a fixed size…"] = partial(self._export_at, simulation.shapes[0].image[1:])
        if finding.code == "unknown-step":
            fixes[OWN_DATASET] = self._run_own_dataset
        return fixes

    def _apply(self, fix: Remedy) -> None:
        self.run_button.setFocus()  # Or the page would scroll to wherever the focus goes when this button does.
        self.workspace.apply(fix)

    def _export_at(self, size: tuple[int, ...]) -> None:
        self.workspace.set("Set export size", {"export.size": size, "export.masks_only": False})
        self.workspace.page_wanted.emit("Export")


def _training(inspection: Inspection) -> object:
    """Returns what a real run depends on. It reads the files itself, so the end of the check leaves it running."""
    project = inspection.project
    return (inspection.labeling, project.pipeline, project.mask_pipeline, project.loader)


def _everything(inspection: Inspection) -> object:
    return (inspection.context, _training(inspection), inspection.project.strict)


def _answer(inspection: Inspection, work: Work, outcome: Outcome | None, reads_masks: bool = False) -> _Answer:
    simulation = inspection.simulation(work if reads_masks else None, outcome)
    simulation.to_json()  # The simulation keeps what this works out, which spares the GUI thread.
    return _Answer(
        simulation, trace(simulation.setup), " ".join([*simulation.figures, for_window(simulation.assumptions)])
    )


def _provenance(simulation: Simulation) -> str:
    if simulation.device:
        return f"Observed in a real run on {simulation.device}."
    dataset = simulation.setup.scan.dataset
    also = " and mask values" if dataset.has_masks else " and the tables" if dataset.kind is Kind.BOXES else ""
    return f"Predicted from file headers{also}."


def _failing_place(simulation: Simulation) -> Place:
    """Returns the place of the step that is likeliest to raise. It is empty if none does."""
    return next((risk.place for risk in simulation.risks), ())


def shape_bars(simulation: Simulation) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setColumnStretch(4, 1)
    shapes = simulation.shapes
    for number, shape in enumerate(shapes[:_MOST_SHAPES]):
        bar = QProgressBar(maximum=shapes[0].samples, value=shape.samples, textVisible=False)
        bar.setFixedWidth(200)
        target = "" if shape.target is None else f"target {list(shape.target)}"
        cells = (label(f"image {list(shape.image)}", "code"), label(target, "code"), bar)
        for place, cell in enumerate((*cells, label(counted(shape.samples, "sample"), "dim"))):
            grid.addWidget(cell, number, place)
    if len(shapes) > _MOST_SHAPES:
        grid.addWidget(label(f"and {len(shapes) - _MOST_SHAPES:,} more", "dim"), _MOST_SHAPES, 0)
    return grid

"""An inspection is one project on one scan. The API, the commands and the window all get their results from it.

Its methods import what they need, since start-up is a good share of a short command.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from inspector.labeling.context import Context
from inspector.labeling.labeler import Labeler
from inspector.palette.reserved import without_reserved
from inspector.project.model import Project
from inspector.scanning import Scan
from inspector.scanning.corrected import with_corrected_masks
from inspector.work import Work

if TYPE_CHECKING:
    from inspector.batches.outcome import Outcome
    from inspector.batches.setup import Setup
    from inspector.batches.simulation import Simulation
    from inspector.correcting.applying import Edited
    from inspector.correcting.edits import MaskEdit
    from inspector.exporting.planning.plan import Plan
    from inspector.exporting.result import Export
    from inspector.exporting.returning.plan import ReturnPlan
    from inspector.findings.checking import Report
    from inspector.reviewing.result import Review
    from inspector.reviewing.similar import Similar
    from inspector.work.torch_process import TorchProcess


@dataclass(frozen=True, eq=False)
class Inspection:
    project: Project
    context: Context = field(repr=False)
    """The context remembers what has been worked out, so it is kept for as long as the labels stay the same."""

    @classmethod
    def of(cls, scan: Scan, project: Project, work: Work | None = None) -> Inspection:
        """With `work`, the corrected masks are read now, and otherwise when a result first needs them."""
        if work:
            with_corrected_masks(scan, project.corrections, work)
        choice, export = scan.choose_palette(project.palette), project.export
        if not choice.given:
            choice = choice.with_paint_of(project.painted_with, scan.clean_census)
        repairs = export.unmapped == "repair"
        return cls(project, Context(scan, choice, project.corrections, repairs, export.ignore_doubtful))

    @property
    def scan(self) -> Scan:
        return self.context.as_scanned

    @property
    def labeling(self) -> tuple[object, ...]:
        """Returns all that decides which samples are in use and what their labels are. Class names do not."""
        context, palette = self.context, self.context.choice.palette
        corrections = replace(context.corrections, dismissed=(), guessed_255=False)
        labels = (palette.mapping, palette.ignore_index, palette.class_count, context.choice.given)
        return (*labels, corrections, context.repairs, context.ignore_doubtful)

    @property
    def sample_labeling(self) -> tuple[object, ...]:
        """Returns all that decides one sample's pixels and labels, apart from the correction of its own mask."""
        context, palette = self.context, without_reserved(self.context.choice.palette)
        only_painted = [(label.index, label.name) for label in palette.classes if not label.values]
        repair = (context.repairs, context.ignore_doubtful)
        return (palette.mapping, only_painted, palette.ignore_index, context.corrections.image_fixes, repair)

    def with_project(self, project: Project) -> Inspection:
        def inputs(one: Project) -> tuple[object, ...]:
            repair = (one.export.unmapped == "repair", one.export.ignore_doubtful)
            return (one.palette, one.painted_with, one.corrections, repair)

        if inputs(project) == inputs(self.project):
            return replace(self, project=project)
        return Inspection.of(self.scan, project)

    def changed(self, change: Mapping[str, Any]) -> Inspection:
        return self.with_project(self.project.changed(change))

    def labeler(self) -> Labeler:
        return self.context.labeler

    def edit_masks(self, edits: Mapping[str, MaskEdit], folder: str, work: Work) -> Edited:
        """Writes the patches for these edits into the folder. The result gives the change to the project."""
        from inspector.correcting.applying import edit_masks

        return edit_masks(self.context, edits, folder, work)

    def with_edited(self, edited: Edited) -> Inspection:
        return self.changed(edited.change(self.project.corrections, self.context.choice))

    def report(self, work: Work | None = None) -> Report:
        """Lists the findings. Those about the images' pixels need a scan that decoded them."""
        from inspector.findings.checking import Report

        return Report(self.context, self.project.strict, work or Work())

    def review(self, work: Work, torch: TorchProcess, on_update: Callable[[Review], None] | None = None) -> Review:
        """Ranks the samples by how likely their labels are wrong. It downloads the model if it must."""
        from inspector.comparing import pair_predictions
        from inspector.reviewing.reviewer import review

        settings, predictions = self.project.review, None
        if settings.compared:
            predictions = pair_predictions(self.context, settings.compared, work, settings.answers)
        return review(self.context, settings.chosen_model, predictions, work, torch, on_update)

    def similar(self, image: str, work: Work, torch: TorchProcess) -> Similar:
        from inspector.reviewing.similar import similar_to

        return similar_to(image, self.context, self.project.review.chosen_model, work, torch)

    def setup(self) -> Setup:
        from inspector.batches.setup import Setup

        return Setup(self.context, self.project.pipeline, self.project.loader, self.project.mask_pipeline)

    def simulation(self, work: Work | None, outcome: Outcome | None = None) -> Simulation:
        """Explains the outcome of a real run, or else of the prediction. Without `work`, no pixel is read."""
        from inspector.batches.predicting.mask_effects import MaskEffects, mask_effects
        from inspector.batches.predicting.predictor import predict
        from inspector.batches.predicting.spans import image_spans
        from inspector.batches.simulation import Simulation
        from inspector.findings.checks.guesses import doubts_about

        setup, context = self.setup(), self.context
        effects = mask_effects(setup, work) if work else MaskEffects()
        outcome = outcome or predict(setup)
        spans = image_spans(setup, work) if work else {}
        return Simulation(setup, outcome, effects, context.account, doubts_about(context), self.project.strict, spans)

    def plan(self, work: Work) -> Plan:
        from inspector.exporting.planning.plan import plan_export

        with self._remedies_with_effects():
            if self.project.export.corrected_only:
                from inspector.exporting.returning.plan import plan_return

                return plan_return(self.context, self.project.export, self.project.marks)
            return plan_export(self.context, self.project.export, self.project.marks, work)

    def suggested_size(self, suggestion: str, work: Work) -> tuple[int, int]:
        from inspector.exporting.sizing import suggested_size

        return suggested_size(suggestion, self.changed({"export": self.project.export.unsized()}).plan(work), work)

    def forecast(self, plan: Plan, out: Path, work: Work) -> Export:
        """Says what exporting the plan would give, and writes nothing."""
        from inspector.exporting.forecast import forecast

        with self._remedies_with_effects():
            if plan.recipe.settings.corrected_only:
                from inspector.exporting.returning.exporter import forecast_return

                return forecast_return(cast("ReturnPlan", plan), out, work, self.project.strict)
            return forecast(plan, out, work, self.project.strict)

    def export(self, out: Path, overwrite: bool, work: Work) -> Export:
        from inspector.exporting.exporter import export_plan

        with self._remedies_with_effects():
            plan = self.plan(work)
            if plan.recipe.settings.corrected_only:
                from inspector.exporting.returning.exporter import export_return

                return export_return(cast("ReturnPlan", plan), out, work, overwrite, self.project.strict)
            return export_plan(plan, out, work, overwrite, self.project.strict)

    @contextmanager
    def _remedies_with_effects(self) -> Iterator[None]:
        from inspector.exporting.refusal import Refusal
        from inspector.findings.effects import effect_of

        try:
            yield
        except Refusal as refusal:
            refusal.remedies = tuple(replace(one, effect=effect_of(one, self.context)) for one in refusal.remedies)
            raise

"""A simulation explains the outcome of one epoch with failures, findings and fixes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from inspector.basics.decisions import Decision
from inspector.basics.wording import percent
from inspector.batches.diagnosis import Evidence, diagnose
from inspector.batches.diagnosis.chances import CERTAIN, Risk
from inspector.batches.diagnosis.failures import chance_of_mixing
from inspector.batches.fixes import fixes_for, keywords_of
from inspector.batches.outcome import BatchShapes, Failure, Outcome, ShapeCount, verdict_of
from inspector.batches.picture import Shape
from inspector.batches.predicting.costs import Memory, memory_of, padding_shares, speed_sentence
from inspector.batches.predicting.mask_effects import MaskEffects
from inspector.batches.predicting.spans import Span
from inspector.batches.sentences import assumptions_of, caveat_of, first_batch_sentence
from inspector.batches.setup import Setup
from inspector.findings import Finding, Remedy, by_severity, has_errors
from inspector.findings.effects import with_effects
from inspector.labeling.account import Account


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    setup: Setup
    outcome: Outcome
    effects: MaskEffects = field(default_factory=MaskEffects)
    account: Account = field(default_factory=Account)
    doubts: tuple[Finding, ...] = ()
    """These are the dataset's open questions and contradictions, which no transform can fix."""
    strict: bool = False
    """In strict mode a warning also makes `ok` false."""
    spans: Mapping[str, Span] = field(default_factory=dict)
    """These are the lowest and highest values in a few images of each type."""

    def __repr__(self) -> str:
        return f"<Simulation: {self.verdict}>"

    @property
    def batches(self) -> int:
        return len(self.setup.epoch)

    @property
    def failing_batches(self) -> int:
        return len(self.failures)

    @property
    def device(self) -> str | None:
        """Returns the device of a real run, and None for a prediction."""
        return self.outcome.device

    @property
    def as_stored(self) -> bool:
        return self.setup.as_stored

    @property
    def first_batch(self) -> BatchShapes:
        return self.outcome.first_batch

    @cached_property
    def failures(self) -> tuple[Failure, ...]:
        return tuple(self.failures_by_place.values())

    @cached_property
    def failures_by_place(self) -> dict[int, Failure]:
        failures = {}
        for place, batch in enumerate(self.setup.epoch):
            if failure := self._evidence.loader_failure(batch):
                failures[place] = failure
            elif stop := self.outcome.stops.get(place):
                failures[place] = Failure.of(batch, stop, self._evidence.files_of([stop]))
        return failures

    @property
    def first_failure(self) -> Failure | None:
        return self.failures[0] if self.failures else None

    @cached_property
    def shapes(self) -> tuple[ShapeCount, ...]:
        return self.outcome.shape_counts

    @cached_property
    def shape_range(self) -> tuple[Shape, Shape] | None:
        """Returns the smallest and largest length of each image axis, if the sizes are random."""
        if not self._evidence.random_shapes:
            return None
        prospects = set(self._evidence.predictor.prospects.values())
        axes = list(zip(*(result.image.shape for own in prospects for result in own.results), strict=True))
        return (tuple(map(min, axes)), tuple(map(max, axes)))

    @property
    def risks(self) -> list[Risk]:
        """Returns the steps that raise for some sample, each with its chance."""
        return self._evidence.risks

    @cached_property
    def failure_chance(self) -> float:
        """Returns the chance that an epoch in this order fails, over all draws of the transforms."""
        chance = self._evidence.failure_chance
        is_drawn = chance > 0 and all(failure.stage in ("transform", "collate") for failure in self.failures)
        if self.device and not self.failures and chance > CERTAIN:  # The run has disproved it.
            return 0
        return chance if is_drawn else float(bool(self.failures))

    @cached_property
    def shuffled_failure_chance(self) -> float:
        return chance_of_mixing(self._evidence)

    @cached_property
    def padding(self) -> dict[str, float]:
        return padding_shares(self.setup, self.outcome)

    @cached_property
    def memory(self) -> Memory | None:
        return memory_of(self.setup, self.outcome)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return by_severity(with_effects(one, self.setup.context) for one in (*self._diagnosis, *self.doubts))

    @cached_property
    def fixes(self) -> list[tuple[str, Remedy]]:
        """Returns the changes to the training that remove a finding, each with that finding's code."""
        return fixes_for(self._evidence, self._diagnosis)

    @property
    def ok(self) -> bool:
        return not self.failing_batches and not has_errors(self.findings, self.strict)

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return (*self.account.decisions, *self.setup.choices)

    @property
    def verdict(self) -> str:
        too_large = any(finding.code == "out-of-memory" for finding in self.findings)
        flaw = "they would not fit the card" if too_large else "training would learn wrong labels"
        is_flawed = self.failing_batches or has_errors(self.findings)
        odds = f"an epoch fails with a chance of {percent(self.failure_chance)}"
        if self.failure_chance and not self.failures:
            flaw = f"only with this seed: {odds}"
        verdict = verdict_of(self.batches, self.failures, bool(self.device), flaw if is_flawed else None)
        draw = f"That is one draw: {odds}." if self.failures and self.failure_chance <= CERTAIN else ""
        return " ".join(filter(None, [verdict, draw, caveat_of(self.setup)]))

    @property
    def samples_per_second(self) -> float | None:
        return len(self.outcome.shapes) / self.outcome.seconds if self.outcome.seconds else None

    @property
    def figures(self) -> list[str]:
        """Describes the sizes, padding, speed and memory in sentences, where they are known."""
        figures = [first_batch_sentence(self.outcome)] if self.first_batch else []
        if self.shape_range and self.shape_range[0] != self.shape_range[1]:
            least, most = map(list, self.shape_range)
            figures.append(f"Sizes are random: images range from {least} to {most}.")
        if any(self.padding.values()):
            pad, bucket = map(percent, self.padding.values())
            figures.append(
                f"Padding is {pad} of the pixels with pad, and {bucket} with bucket. Stack and list add none."
            )
        if speed := self.samples_per_second:
            figures.append(speed_sentence(self.outcome, speed))
        return [*figures, str(self.memory)] if self.memory else figures

    @property
    def assumptions(self) -> str:
        return assumptions_of(self.setup, is_run=bool(self.device))

    def code(self) -> str:
        """Returns a script with a DataLoader that applies this pipeline to image and mask together."""
        from inspector.batches.codegen import script_for

        return script_for(self.setup)

    def to_json(self) -> dict[str, Any]:
        return {
            "batches": self.batches,
            "failing_batches": self.failing_batches,
            "device": self.device,
            "shapes": [shape.to_json() for shape in self.shapes],
            "first_batch": {name: _as_lists(shape) for name, shape in self.first_batch.items()},
            "first_failure": self.first_failure.to_json() if self.first_failure else None,
            "failures": [failure.to_json() for failure in self.failures],
            "findings": [finding.to_json() for finding in self.findings],
            "fixes": [
                {
                    "code": code,
                    "title": fix.title,
                    "passes": fix.safe,
                    "effect": fix.effect,
                    "options": keywords_of(fix),
                }
                for code, fix in self.fixes
            ],
            "shape_range": self.shape_range and dict(zip(("least", "most"), map(list, self.shape_range), strict=True)),
            "shuffled_failure_chance": self.shuffled_failure_chance,
            "failure_chance": self.failure_chance,
            "risks": [risk.to_json() for risk in self.risks],
            "unknown_steps": [step.title for step in self.setup.unknown_steps],
            "verdict": self.verdict,
            "transforms": str(self.setup.pipeline),
            "padding": self.padding,
            "memory": self.memory and self.memory.to_json(),
            "samples_per_second": self.samples_per_second,
            "peak_bytes": self.outcome.peak_bytes,
            "training_peak_bytes": self.outcome.training_peak_bytes,
            "as_stored": self.as_stored,
            "assumptions": self.assumptions,
            **replace(self.account, decisions=self.decisions).to_json(),
        }

    @cached_property
    def _diagnosis(self) -> tuple[Finding, ...]:
        return diagnose(self._evidence)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.setup, self.outcome, self.effects, self.spans)


def _as_lists(shape: Shape | list[Shape]) -> list[Any]:
    return list(map(list, shape)) if isinstance(shape, list) else list(shape)

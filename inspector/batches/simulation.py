"""The result of simulating an epoch."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from inspector.batches.diagnosis import diagnose, files_of
from inspector.batches.loader import skipped_by_image_folder
from inspector.batches.outcome import Failure, Outcome
from inspector.batches.picture import Shape
from inspector.batches.setup import Setup
from inspector.findings import Finding, has_errors
from inspector.wording import counted, listed


@dataclass(frozen=True)
class ShapeCount:
    image: Shape
    target: Shape | None
    samples: int


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    setup: Setup
    outcome: Outcome

    def __repr__(self) -> str:
        return f"<Simulation: {self.verdict}>"

    @property
    def batches(self) -> int:
        return len(self.setup.epoch)

    @property
    def failing_batches(self) -> int:
        return len(self.outcome.stops)

    @property
    def device(self) -> str | None:
        """Where it ran; None for a prediction."""
        return self.outcome.device

    @cached_property
    def failures(self) -> tuple[Failure, ...]:
        failures = []
        for place, stop in self.outcome.stops.items():
            batch, files = self.setup.epoch[place], tuple(files_of(self.setup, [stop]))
            exception, _, error = stop.error.partition(": ")
            failures.append(Failure(batch.number, batch.split, stop.stage, stop.code, files, exception, error))
        return tuple(failures)

    @property
    def first_failure(self) -> Failure | None:
        return self.failures[0] if self.failures else None

    @cached_property
    def shapes(self) -> tuple[ShapeCount, ...]:
        return tuple(ShapeCount(*both, count) for both, count in Counter(self.outcome.shapes.values()).most_common())

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return diagnose(self.setup, self.outcome)

    @property
    def ok(self) -> bool:
        return not self.failing_batches and not has_errors(self.findings)

    @property
    def verdict(self) -> str:
        if failure := self.first_failure:
            where = f"batch {failure.batch}" + (f" of {failure.split}" if failure.split else "")
            verb = "fails" if self.failing_batches == 1 else "fail"
            stops = "stops" if self.device else "would stop"
            return f"Training {stops} at {where}. {self.failing_batches:,} of {counted(self.batches, 'batch')} {verb}."
        if not self.batches:
            return "There is no full batch, so training would see no data."
        passing = "The only batch passes" if self.batches == 1 else f"All {self.batches:,} batches pass"
        return f"{passing}." if self.ok else f"{passing}, but training would learn wrong labels."

    @property
    def assumptions(self) -> str:
        targets, dataset = self.setup.targets, self.setup.scan.dataset
        if not dataset.has_masks:
            skipped = [sample.image for sample in dataset.samples if skipped_by_image_folder(dataset, sample)]
            loading = (
                "Images are loaded as RGB, as ImageFolder does." if targets.as_rgb else "Images are taken as stored."
            )
            return loading + f" It skips {listed(skipped)}." * bool(skipped)
        return (
            f"Masks {'go through the palette' if targets.palette else 'are taken as stored'}. Cross-entropy has "
            f"{counted(targets.classes, 'class')} and ignore_index={targets.ignore_index}; torch's own default is -100."
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "batches": self.batches,
            "failing_batches": self.failing_batches,
            "device": self.device,
            "shapes": [
                {"image": list(s.image), "target": None if s.target is None else list(s.target), "samples": s.samples}
                for s in self.shapes
            ],
            "first_failure": self.first_failure.to_json() if self.first_failure else None,
            "failures": [failure.to_json() for failure in self.failures],
            "findings": [finding.to_json() for finding in self.findings],
            "assumptions": self.assumptions,
        }

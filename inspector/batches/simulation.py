"""The result of simulating an epoch."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from inspector.batches.costs import Memory, memory_of, padding_shares
from inspector.batches.diagnosis import Evidence, diagnose
from inspector.batches.diagnosis.failures import chance_of_mixing
from inspector.batches.loader import skipped_by_image_folder
from inspector.batches.mask_effects import MaskEffects
from inspector.batches.models import model_named
from inspector.batches.outcome import BatchShapes, Failure, Outcome, verdict_of
from inspector.batches.picture import Shape
from inspector.batches.prediction import Transformed, transformed
from inspector.batches.remedies import Fix, fixes_for
from inspector.batches.setup import LUCKS, Setup
from inspector.findings import Finding, has_errors
from inspector.wording import counted, listed, percent, spelled_bytes

_MEANINGS = {
    "valid": "valid is True for the rows that are boxes, and False for padding.",
    "crops": (
        "For TensorFlow's crop_and_resize, boxes are y1, x1, y2, x2 from 0 to 1, and box_indices is a vector of each "
        "box's image, below the batch size. For torchvision's roi_align, rois are that index and x1, y1, x2, y2 "
        "in pixels."
    ),
}


@dataclass(frozen=True)
class ShapeCount:
    image: Shape
    target: Shape | None
    samples: int

    def to_json(self) -> dict[str, Any]:
        return {
            "image": list(self.image),
            "target": None if self.target is None else list(self.target),
            "samples": self.samples,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    setup: Setup
    outcome: Outcome
    effects: MaskEffects = field(default_factory=MaskEffects)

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

    @property
    def first_batch(self) -> BatchShapes:
        return self.outcome.first_batch

    @cached_property
    def failures(self) -> tuple[Failure, ...]:
        stops, epoch = self.outcome.stops.items(), self.setup.epoch
        return tuple(Failure.of(epoch[place], stop, self._evidence.files_of([stop])) for place, stop in stops)

    @property
    def first_failure(self) -> Failure | None:
        return self.failures[0] if self.failures else None

    @cached_property
    def shapes(self) -> tuple[ShapeCount, ...]:
        return tuple(ShapeCount(*both, count) for both, count in Counter(self.outcome.shapes.values()).most_common())

    @cached_property
    def shape_range(self) -> tuple[Shape, Shape] | None:
        """For random sizes, the least and the most that each axis of an image can be."""
        training = self.setup.training
        if not training.has_random_size:
            return None
        headers = {image.header for image in self.setup.scan.images if image.header}
        results = (
            transformed(training, header, None, luck / (LUCKS - 1)) for header in headers for luck in range(LUCKS)
        )
        axes = list(zip(*(result.image.shape for result in results if isinstance(result, Transformed)), strict=True))
        return (tuple(map(min, axes)), tuple(map(max, axes))) if axes else None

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
        return diagnose(self._evidence)

    @cached_property
    def fixes(self) -> list[Fix]:
        return fixes_for(self._evidence, self.findings)

    @property
    def ok(self) -> bool:
        return not self.failing_batches and not has_errors(self.findings)

    @property
    def verdict(self) -> str:
        too_large = any(finding.code == "out-of-memory" for finding in self.findings)
        flaw = None if self.ok else "they would not fit the card" if too_large else "training would learn wrong labels"
        return verdict_of(self.batches, self.failures, bool(self.device), flaw)

    @property
    def samples_per_second(self) -> float | None:
        return len(self.outcome.shapes) / self.outcome.seconds if self.outcome.seconds else None

    @property
    def figures(self) -> list[str]:
        """Sizes, padding, speed and memory in sentences, where there is something to say."""
        figures = []
        if self.first_batch:
            tensors = (f"{name} {_spelled(shape)}" for name, shape in self.first_batch.items())
            which = "A batch that passes" if self.failures else "The first batch"
            figures.append(f"{which} is {', '.join(tensors)}. {_MEANINGS.get(tuple(self.first_batch)[-1], '')}".strip())
        if self.shape_range:
            figures.append(
                f"Sizes are random: images range from {list(self.shape_range[0])} to {list(self.shape_range[1])}."
            )
        if any(self.padding.values()):
            pad, bucket = map(percent, self.padding.values())
            figures.append(
                f"Padding is {pad} of the pixels with pad, and {bucket} with bucket. Stack and list add none."
            )
        if speed := self.samples_per_second:
            peak = f", with a peak of {spelled_bytes(self.outcome.peak_bytes)}" if self.outcome.peak_bytes else ""
            figures.append(f"It ran at {speed:,.0f} samples per second on {self.device}{peak}.")
        return figures + [str(self.memory)] * bool(self.memory)

    @property
    def assumptions(self) -> str:
        training, dataset, loader = self.setup.training, self.setup.scan.dataset, self.setup.loader
        loading = "as stored" if training.image_mode == "stored" else f"as {training.image_mode.replace('rgb', 'RGB')}"
        sentences = [f"Images are loaded {loading}, and transformed by {training.pipeline.dialect}'s rules."]
        if skipped := [sample.image for sample in dataset.samples if skipped_by_image_folder(dataset, sample)]:
            sentences.append(f"ImageFolder skips {listed(skipped)}, and so does this.")
        sentences += dataset.notes if dataset.target_kind or dataset.samples[0].yuv else ()
        if dataset.has_masks:
            as_stored = 'go through convert("L")' if loader.target_format else "are taken as stored"
            sentences.append(f"Masks {'go through the palette' if training.palette else as_stored}.")
        if training.task == "mask2former":
            sentences.append(f"The processor has its default sizes, and ignore_index={loader.ignore_index}.")
        if training.box_texts:
            sentences.append("Text in the tables becomes its place among its column's sorted texts.")
        if training.task == "labels" and loader.loss == "cross-entropy" and (dataset.has_masks or dataset.classes):
            ignoring = f" and ignore_index={training.ignore_index}; torch's own default is -100" * dataset.has_masks
            sentences.append(f"Cross-entropy has {counted(training.classes, 'class')}{ignoring}.")
        if loader.model and model_named(loader.model).segments != dataset.has_masks:
            sentences.append(f"{loader.model} is not made for these targets, so it is tried apart from the loss.")
        return " ".join(sentences)

    def code(self) -> str:
        """A script with this pipeline, for image and mask together, and its DataLoader."""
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
                {"code": f.code, "title": f.title, "passes": f.passes, "options": f.options(self.setup)}
                for f in self.fixes
            ],
            "shape_range": self.shape_range and dict(zip(("least", "most"), map(list, self.shape_range), strict=True)),
            "shuffled_failure_chance": self.shuffled_failure_chance,
            "padding": self.padding,
            "memory": self.memory and self.memory.to_json(),
            "samples_per_second": self.samples_per_second,
            "peak_bytes": self.outcome.peak_bytes,
            "assumptions": self.assumptions,
        }

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.setup, self.outcome, self.effects)


def _as_lists(shape: Shape | list[Shape]) -> list[Any]:
    return list(map(list, shape)) if isinstance(shape, list) else list(shape)


def _spelled(shape: Shape | list[Shape]) -> str:
    return f"as a list of {listed(map(list, shape), 2)}" if isinstance(shape, list) else str(list(shape))

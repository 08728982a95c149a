"""The evidence gathers all that the checks of a simulation look at."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from inspector.batches.diagnosis.chances import Risk, chance_of_failing, risks_of
from inspector.batches.loader import Batch
from inspector.batches.outcome import Failure, Outcome, Stop
from inspector.batches.picture import Picture, Shape
from inspector.batches.predicting.mask_effects import MaskEffects
from inspector.batches.predicting.predictor import Predictor
from inspector.batches.predicting.spans import Span
from inspector.batches.setup import Setup
from inspector.dataset.image_folder import EmptyClasses, empty_classes
from inspector.findings import Finding
from inspector.findings.checks.loaders import empty_class_finding, refusal_finding


@dataclass(frozen=True, eq=False)
class Evidence:
    setup: Setup
    outcome: Outcome
    effects: MaskEffects
    spans: Mapping[str, Span] = field(default_factory=dict)

    @cached_property
    def predictor(self) -> Predictor:
        """Returns a predictor with every sample loaded. A real run needs it too, as silent damage raises no error."""
        predictor = Predictor(self.setup)
        for batch in self.setup.epoch:
            for sample in batch.samples:
                predictor.load(sample)
        return predictor

    @cached_property
    def masks(self) -> dict[int, Picture]:
        return {sample: result.mask for sample, result in self.predictor.samples.items() if result.mask}

    @cached_property
    def risks(self) -> list[Risk]:
        return risks_of(self.setup, self.predictor)

    @cached_property
    def failure_chance(self) -> float:
        return chance_of_failing(self.setup, self.predictor)

    @cached_property
    def random_shapes(self) -> dict[int, set[Shape]]:
        """Returns the image's possible shapes, for each sample whose shape depends on the draws."""
        shapes_of = cache(lambda prospects: {result.image.shape for result in prospects.results})
        return {at: shapes for at, own in self.predictor.prospects.items() if len(shapes := shapes_of(own)) > 1}

    def stops(self, code: str) -> list[Stop]:
        return [stop for stop in self.outcome.stops.values() if stop.code == code]

    def files(self, samples: Iterable[int], masks: bool = True) -> list[str]:
        chosen = (self.setup.scan.dataset.samples[at] for at in sorted(samples))
        return [sample.annotation_id if masks else sample.image for sample in chosen]

    def files_of(self, stops: Iterable[Stop]) -> list[str]:
        return [path for stop in stops for path in self.files(stop.samples, stop.in_mask)]

    def loader_findings(self) -> Iterator[Finding]:
        """Reports what ImageFolder or Pillow would refuse. Our own decoders do not fail there, even in a real run."""
        if self._empty_classes:
            yield empty_class_finding(self.setup.scan.dataset, self._empty_classes)
        if self._refusals:
            yield refusal_finding(dict(self._refusals.values()))

    def loader_failure(self, batch: Batch) -> Failure | None:
        """Returns the batch's failure in loading. If ImageFolder refuses a split, all of its batches fail."""
        for root in self._empty_classes:
            if batch.split in root.splits:
                stop = Stop("load", "empty-class", f"FileNotFoundError: {root.error}", ())
                return Failure.of(batch, stop, root.folders)
        for sample in batch.samples if self._refusals else ():
            if sample in self._refusals:
                path, error = self._refusals[sample]
                return Failure.of(batch, Stop("load", "pillow-refuses", error, (sample,)), [path])
        return None

    @cached_property
    def _empty_classes(self) -> list[EmptyClasses]:
        wanted = self.setup.loader.split
        return [root for root in empty_classes(self.setup.scan.dataset) if wanted is None or wanted in root.splits]

    @cached_property
    def _refusals(self) -> dict[int, tuple[str, str]]:
        """Returns the file and Pillow's error by sample. A TIFF loaded as stored is assumed to go through tifffile."""
        scan, refusals = self.setup.scan, {}
        is_converted = self.setup.training.image_mode != "stored"
        for at in (at for batch in self.setup.epoch for at in batch.samples):
            for side, facts in enumerate((scan.images[at], scan.annotations[at])):
                header = facts.header if facts else None
                if header and header.pillow_error and (header.format != "TIFF" or (is_converted and side == 0)):
                    refusals[at] = (scan.dataset.samples[at].ids[side], header.pillow_error)
        return refusals

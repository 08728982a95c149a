"""The evidence gathers all that the checks of a simulation look at."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from inspector.batches.diagnosis.loading import LoaderFaults
from inspector.batches.outcome import Outcome, Stop
from inspector.batches.picture import Picture
from inspector.batches.predicting.mask_effects import MaskEffects
from inspector.batches.predicting.predictor import Predictor
from inspector.batches.setup import Setup


@dataclass(frozen=True, eq=False)
class Evidence:
    setup: Setup
    outcome: Outcome
    effects: MaskEffects

    @cached_property
    def predictor(self) -> Predictor:
        """Returns a predictor with every sample loaded. A real run needs it too, as silent damage raises no error."""
        predictor = Predictor(self.setup)
        for batch in self.setup.epoch:
            for sample in batch.samples:
                predictor.load(sample)
        return predictor

    @cached_property
    def loader_faults(self) -> LoaderFaults:
        return LoaderFaults(self.setup)

    @cached_property
    def masks(self) -> dict[int, Picture]:
        return {sample: result.mask for sample, result in self.predictor.samples.items() if result.mask}

    def stops(self, code: str) -> list[Stop]:
        return [stop for stop in self.outcome.stops.values() if stop.code == code]

    def files(self, samples: Iterable[int], masks: bool = True) -> list[str]:
        chosen = (self.setup.scan.dataset.samples[at] for at in sorted(samples))
        return [sample.annotation_id if masks else sample.image for sample in chosen]

    def files_of(self, stops: Iterable[Stop]) -> list[str]:
        return [path for stop in stops for path in self.files(stop.samples, stop.in_mask)]

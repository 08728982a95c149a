"""This module gives each sample its prediction, in the classes of the user's palette."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inspector.basics.decisions import Decision, PredictionAnswers, settled
from inspector.basics.errors import DataError
from inspector.basics.values import Array
from inspector.basics.wording import counted, listed_causes, spelled_size
from inspector.comparing.meaning import THRESHOLD, choose_meaning
from inspector.comparing.problems import Problem, problem_with, unreadable_problem
from inspector.comparing.reading import ScannedPredictions, place_of, scan_predictions
from inspector.comparing.resemblance import pairing_doubts
from inspector.comparing.source import SCORES
from inspector.dataset import Sample
from inspector.dataset.masks.mask import resized
from inspector.labeling.context import Context
from inspector.labeling.coverage import Coverage
from inspector.labeling.labeler import Labeler
from inspector.storage import PathLike
from inspector.work import Work

NO_CLASS = -1


@dataclass(frozen=True, eq=False)
class Prediction:
    """This is one sample's prediction. It holds no pixels, and can be pickled."""

    sample: Sample
    """The prediction is this sample's mask."""
    labeler: Labeler

    @property
    def file(self) -> str:
        return self.sample.annotation_id

    def labels(self, shape: tuple[int, ...]) -> Array:
        """Returns the class indices at this height and width, with -1 for no class. Raises `UnreadableFile`."""
        indices = resized(self.labeler.labels(self.sample).indices, shape).astype(np.int32)
        indices[indices == self.labeler.palette.ignore_index] = NO_CLASS
        return indices


@dataclass(frozen=True, eq=False)
class Predictions:
    scanned: ScannedPredictions
    context: Context
    coverage: Coverage
    """This is the predictions' scan, through a palette that gives their values the labels' classes."""
    decisions: tuple[Decision, ...]

    @classmethod
    def interpreted(cls, scanned: ScannedPredictions, context: Context, answers: PredictionAnswers) -> "Predictions":
        if not len(scanned.scan.census.entries):
            causes = listed_causes(scanned.scan.errors)
            raise DataError(f"No prediction in {scanned.place} can be read: {causes}. Save them as plain masks.")
        coverage, decision = choose_meaning(context, scanned.scan, answers.prediction_values)
        return cls(scanned, context, coverage, settled((*scanned.decisions, decision), answers))

    def of(self, sample: Sample) -> Prediction | None:
        """Returns None if the sample has no prediction that can be read."""
        return self._by_image.get(sample.image)

    @cached_property
    def labeler(self) -> Labeler:
        return Labeler(self.coverage.palette, self.coverage.match.reading, np.zeros(0, np.int64))

    @cached_property
    def _needs_repair(self) -> Array:
        """Marks the lossy predictions, and those with blended colors. Blended indices are just other indices."""
        scan = self.scanned.scan
        if self.decisions[-1].chosen == THRESHOLD:
            return np.zeros(len(scan.masks), bool)
        needs = np.array([bool(facts and facts.header and facts.header.lossy) for facts in scan.masks])
        if scan.census.reading.has_colors:
            needs[scan.occurrences.holders(self.coverage.noise)] = True
        return needs

    @cached_property
    def _by_image(self) -> dict[str, Prediction]:
        scan, found = self.scanned.scan, {}
        for (sample, _, facts), needs_repair in zip(scan, self._needs_repair, strict=True):
            if facts and not facts.error:
                labeler = self.labeler
                if needs_repair:
                    is_noise = self.coverage.noise[np.searchsorted(scan.census.entries, facts.entries)]
                    labeler = replace(labeler, noise=facts.entries[is_noise], repairs=True)
                found[sample.image] = Prediction(sample, labeler)
        return found

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """Lists the files that are left out or may mislead. Those of excluded samples are not among them."""
        in_use = {sample.image for sample in self.context.dataset.samples}
        rows = [(sample, facts) for sample, _, facts in self.scanned.scan if facts and sample.image in in_use]
        errors = {sample.annotation_id: facts.error for sample, facts in rows if facts.error}
        repaired = [own.file for sample, _ in rows if (own := self.of(sample)) and own.labeler.repairs]
        scores = [sample.annotation_id for sample, facts in rows if facts.header and facts.header.mode == SCORES]
        return (
            *self._missing(),
            *self.scanned.problems,
            *pairing_doubts(self.context.coverage, self.coverage, self.decisions[-1].sure),
            *unreadable_problem(errors),
            *self._stretched(),
            *problem_with(
                repaired,
                "lossy-prediction",
                f"Lossy saving or blending blurred {counted(len(repaired), 'prediction')}. They were repaired, so "
                "their borders are estimates. Save predictions as PNG.",
            ),
            *problem_with(
                scores,
                "scores",
                f"Took {counted(len(scores), 'file')} for scores. The highest channel is the class, and a single "
                "channel is cut at 0.5, or at 0 if it has negative numbers.",
            ),
        )

    def _missing(self) -> list[Problem]:
        dataset, predicted = self.context.dataset, {sample.image for sample in self.scanned.scan.dataset.samples}
        missing = replace(dataset, samples=tuple(own for own in dataset.samples if own.image not in predicted))
        parts = [f"{count:,} of {dataset.splits[split]:,} in {split}" for split, count in missing.splits.items()]
        message = f"Left out {counted(len(missing), 'sample')} without a prediction"
        message += f": {', '.join(parts)}." if parts else "."
        return problem_with((sample.image for sample in missing.samples), "missing-prediction", message)

    def _stretched(self) -> list[Problem]:
        labels = {sample.image: facts.header for sample, _, facts in self.context.scan if facts}
        sizes = {
            sample.annotation_id: (facts.header.size, label.size)
            for sample, _, facts in self.scanned.scan
            if facts and facts.header and not facts.error and (label := labels.get(sample.image))
            if not _is_scaled(facts.header.size, label.size)
        }
        if not sizes:
            return []
        own, wanted = map(spelled_size, next(iter(sizes.values())))
        message = (
            f"Stretched {counted(len(sizes), 'prediction')} of another aspect ratio, such as {own} to {wanted}. That "
            "is right if the model's input was resized, and wrong if it was cropped, padded or turned."
        )
        return [Problem("aspect-ratio", message, tuple(sizes))]


def pair_predictions(
    context: Context, folder: PathLike, work: Work, answers: PredictionAnswers | None = None
) -> Predictions:
    """Finds each sample's prediction in a folder, or in the mask set of that name."""
    answers, labels = answers or PredictionAnswers(), context.as_scanned
    scanned = scan_predictions(labels, place_of(labels.dataset, folder), work, answers)
    return Predictions.interpreted(scanned, context, answers)


def _is_scaled(size: tuple[int, int], wanted: tuple[int, int]) -> bool:
    """Returns whether one factor gives both sides, within the rounding of the smaller picture."""
    (height, width), (other_height, other_width) = sorted((size, wanted))
    return abs(height * other_width - width * other_height) <= max(other_height, other_width)

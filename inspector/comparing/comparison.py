"""A comparison holds the IoU of each class and each sample, and leads from a confusion to its samples."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from inspector.basics import values
from inspector.basics.decisions import Decision
from inspector.basics.errors import DataError, InspectorError
from inspector.basics.values import Array, Color
from inspector.basics.wording import choose_from, counted, listed
from inspector.comparing.counting import Overlaps, count_overlaps
from inspector.comparing.predictions import Predictions
from inspector.comparing.problems import DOUBTFUL_PAIRING, Problem, problem_with, unreadable_problem
from inspector.dataset import Sample
from inspector.palette import UNMAPPED, Palette
from inspector.work import Work

NO_CLASS_NAME = "no class"
_MOST_CLASSES = 4096
_LISTED_MISTAKES = 20
_LISTED_EXAMPLES = 5


@dataclass(frozen=True)
class ClassScore:
    index: int
    name: str
    iou: float | None
    """The IoU is None for a class that is neither labelled nor predicted."""
    labelled_pixels: int
    predicted_pixels: int
    color: Color = field(repr=False)


@dataclass(frozen=True)
class SampleScore:
    image: str
    prediction: str
    iou: float | None
    """This is the IoU of the class that was asked for, or else the mean over the sample's classes."""
    pixels: int
    """So many pixels lie in the cell that was asked for, or else are wrong."""
    sample: Sample = field(repr=False)


class Cell(NamedTuple):
    """A cell of the confusion matrix goes by class indices. `predicted` is None where no class is predicted."""

    label: int
    predicted: int | None


class Mistake(NamedTuple):
    cell: Cell
    pixels: int


Subject = Cell | int | None
"""A list of samples is about a cell, about a class, or about all of them."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """A ranking lists samples, the worst first. It makes a score only when asked, since there may be very many."""

    subject: Subject
    samples: list[Sample]
    positions: Array
    """These are the places in `samples` of those that are listed."""
    score: Callable[[int], SampleScore]

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rank: int) -> SampleScore:
        return self.score(int(self.positions[rank]))

    def rank_of(self, image: str) -> int | None:
        return next((rank for rank, at in enumerate(self.positions.tolist()) if self.samples[at].image == image), None)


class Comparison:
    """The rows and columns of `confusion` are in the order of `classes`. Ignored pixels count nowhere."""

    def __init__(self, predictions: Predictions, overlaps: Overlaps) -> None:
        self.predictions, self._overlaps = predictions, overlaps
        self.palette: Palette = predictions.context.choice.palette
        count = len(self.palette.classes)
        # The place after the last class stands for no class, and takes UNMAPPED as the table's last item.
        self._places = places = np.full(max(self.palette.class_count, self.palette.ignore_index + 1) + 1, count)
        places[list(self.palette.by_index)] = np.arange(count)
        is_labelled = places[overlaps.labels] < count
        self._positions, self._pixels = overlaps.positions[is_labelled], overlaps.pixels[is_labelled]
        self._rows, self._columns = places[overlaps.labels[is_labelled]], places[overlaps.predicted[is_labelled]]
        self.matrix: Array = np.zeros((count, count + 1), np.int64)
        """This is `confusion` with one more column, for the pixels that are predicted as no class."""
        np.add.at(self.matrix, (self._rows, self._columns), self._pixels)

    def __repr__(self) -> str:
        return f"<Comparison: {self.summary}{self.caveat}>"

    @property
    def summary(self) -> str:
        scores = f"mean IoU {spelled_iou(self.mean_iou)}, pixel accuracy {spelled_iou(self.pixel_accuracy)}"
        return f"{counted(len(self._overlaps.samples), 'sample')}, {scores}"

    @property
    def confusion(self) -> Array:
        """Counts the pixels of each labelled class (a row) that are predicted as each class (a column)."""
        return self.matrix[:, :-1]

    @cached_property
    def classes(self) -> tuple[ClassScore, ...]:
        sums = (self.matrix.diagonal().tolist(), self.matrix.sum(axis=1).tolist(), self.confusion.sum(axis=0).tolist())
        return tuple(
            ClassScore(own.index, own.name, _ratio(both, labelled + predicted - both), labelled, predicted, own.color)
            for own, both, labelled, predicted in zip(self.palette.classes, *sums, strict=True)
        )

    @property
    def mean_iou(self) -> float | None:
        scores = [own.iou for own in self.classes if own.iou is not None]
        return _ratio(sum(scores), len(scores))

    @property
    def pixel_accuracy(self) -> float | None:
        return _ratio(int(self.matrix.trace()), int(self.matrix.sum()))

    @cached_property
    def samples(self) -> tuple[SampleScore, ...]:
        """Lists the compared samples, the worst first. One whose pixels are all ignored has no IoU, and comes last."""
        return self.samples_for(None)

    def samples_of(self, label: int | str) -> tuple[SampleScore, ...]:
        """Lists the samples in which a class is labelled or predicted, the lowest IoU of that class first."""
        return self.samples_for(self._index(label))

    def samples_in(self, label: int | str, predicted: int | str | None) -> tuple[SampleScore, ...]:
        """Lists the samples of one cell, the worst first: by its pixels or, on the diagonal, by the class's IoU."""
        return self.samples_for(Cell(self._index(label), None if predicted is None else self._index(predicted)))

    def samples_for(self, subject: Subject, limit: int | None = None) -> tuple[SampleScore, ...]:
        ranking = self.ranking(subject)
        return tuple(map(ranking.score, ranking.positions[:limit].tolist()))

    def ranking(self, subject: Subject) -> Ranking:
        if isinstance(subject, Cell):
            row, column = (
                self._places[subject.label],
                self._places[UNMAPPED if subject.predicted is None else subject.predicted],
            )
            ious, pixels = self._class_ious(row)[0], self._by_sample((self._rows == row) & (self._columns == column))
            order = np.argsort(ious if row == column else -pixels, kind="stable")
            order = order[pixels[order] > 0]
        else:
            ious, pixels = self._mean_ious() if subject is None else self._class_ious(self._places[subject])
            order = np.lexsort((-pixels, ious))
            order = order if subject is None else order[~np.isnan(ious[order])]
        return Ranking(subject, self._overlaps.samples, order, lambda at: self._score(at, ious[at], int(pixels[at])))

    def mistakes(self, limit: int = _LISTED_MISTAKES) -> list[Mistake]:
        """Lists the cells off the diagonal that hold the most pixels."""
        rows, columns = np.nonzero(self.matrix)
        rows, columns = rows[rows != columns], columns[rows != columns]
        order = np.argsort(-self.matrix[rows, columns], kind="stable")[:limit]
        cells = zip(rows[order].tolist(), columns[order].tolist(), strict=True)
        return [Mistake(self.cell_at(row, column), int(self.matrix[row, column])) for row, column in cells]

    def cell_at(self, row: int, column: int) -> Cell:
        return Cell(self.classes[row].index, self.classes[column].index if column < len(self.classes) else None)

    def name_of(self, index: int | None) -> str:
        return NO_CLASS_NAME if index is None else self.palette.by_index[index].name

    def title(self, subject: Subject) -> str:
        if isinstance(subject, Cell):
            return f"{self.name_of(subject.label)} predicted as {self.name_of(subject.predicted)}"
        return "All classes" if subject is None else self.name_of(subject)

    @property
    def decisions(self) -> tuple[Decision, ...]:
        """Returns the guesses about the dataset, and then those about the predictions."""
        return (*self.predictions.context.account.decisions, *self.predictions.decisions)

    @property
    def caveat(self) -> str:
        """Returns the end of a sentence that states the figures. It is empty if nothing puts them in doubt."""
        if any(problem.code == DOUBTFUL_PAIRING for problem in self.warnings):
            return ", if the files are paired rightly"
        return "" if all(decision.sure for decision in self.decisions) else ", if the guesses are right"

    @cached_property
    def warnings(self) -> tuple[Problem, ...]:
        unreadable = unreadable_problem(self._overlaps.errors)
        return (*self.predictions.problems, *unreadable, *self._values_without_class(), *self._unmapped_labels())

    def to_json(self) -> dict[str, Any]:
        def examples(mistake: Mistake) -> dict[str, Any]:
            worst = self.samples_for(mistake.cell, _LISTED_EXAMPLES)
            samples = [{"image": own.image, "pixels": own.pixels} for own in worst]
            return {**mistake.cell._asdict(), "pixels": mistake.pixels, "samples": samples}

        return {
            "mean_iou": self.mean_iou,
            "pixel_accuracy": self.pixel_accuracy,
            "classes": [{key: value for key, value in vars(own).items() if key != "color"} for own in self.classes],
            "confusion": self.confusion.tolist(),
            "no_class": self.matrix[:, -1].tolist(),
            "mistakes": list(map(examples, self.mistakes())),
            "samples": [
                {"image": own.image, "prediction": own.prediction, "iou": own.iou, "wrong_pixels": own.pixels}
                for own in self.samples
            ],
            "decisions": [decision.to_json() for decision in self.decisions],
            "warnings": [problem.to_json() for problem in self.warnings],
        }

    def _values_without_class(self) -> list[Problem]:
        """Lists the predicted values that are no class. Where the label is ignored, they do no harm."""
        rows, problems = self._overlaps, []
        is_labelled = np.isin(rows.labels, list(self.palette.by_index))
        for code, index in (("unknown-value", UNMAPPED), ("ignored-value", self.palette.ignore_index)):
            chosen, held = is_labelled & (rows.predicted == index), "an ignored value"
            if index == UNMAPPED:
                codes = self.predictions.labeler.reading.values(values.distinct(rows.predicted_entries[chosen]))
                names = listed(values.distinct(codes).tolist(), 6, "; ", lambda own: values.spelled(values.decode(own)))
                held = f"a value that is no class ({names})"
            pixels = counted(int(rows.pixels[chosen].sum()), "labelled pixel")
            message = f"The predictions hold {held} on {pixels}, which counts as wrong."
            problems += problem_with(map(self._prediction_file, np.unique(rows.positions[chosen])), code, message)
        return problems

    def _unmapped_labels(self) -> list[Problem]:
        rows = self._overlaps
        chosen = rows.labels == UNMAPPED
        files = (rows.samples[at].annotation_id for at in np.unique(rows.positions[chosen]))
        message = (
            f"Left out {counted(int(rows.pixels[chosen].sum()), 'pixel')} of the labels whose value has no class. "
            "Give it one in the palette or, if it is noise, fix the finding on it."
        )
        return problem_with(files, "unmapped-label", message)

    def _index(self, label: int | str) -> int:
        for own in self.classes:
            if label in (own.index, own.name):
                return own.index
        raise InspectorError(f"There is no class {label!r}. {choose_from(str(label), (c.name for c in self.classes))}")

    def _by_sample(self, chosen_rows: Array) -> Array:
        return np.bincount(self._positions[chosen_rows], self._pixels[chosen_rows], len(self._overlaps.samples))

    def _class_ious(self, place: int) -> tuple[Array, Array]:
        """Returns each sample's IoU for one class, which is NaN where it lacks the class, and its wrong pixels."""
        is_labelled, is_predicted = self._rows == place, self._columns == place
        shared, union = self._by_sample(is_labelled & is_predicted), self._by_sample(is_labelled | is_predicted)
        return _shares(shared, union), union - shared

    def _mean_ious(self) -> tuple[Array, Array]:
        """Returns each sample's mean IoU over the classes in its label or its prediction, and its wrong pixels."""
        width, is_right = len(self.classes) + 1, self._rows == self._columns
        is_false = ~is_right & (self._columns < len(self.classes))
        # A pixel adds to the union of its label and, if that is another class, to the union of its prediction.
        cells = np.concatenate(
            [self._positions * width + self._rows, (self._positions * width + self._columns)[is_false]]
        )
        cells, places = np.unique(cells, return_inverse=True)
        unions = np.bincount(places, np.concatenate([self._pixels, self._pixels[is_false]]))
        shared = np.bincount(places[: len(is_right)], self._pixels * is_right, len(cells))
        count = len(self._overlaps.samples)
        sums, classes = (np.bincount(cells // width, weights, count) for weights in (shared / unions, None))
        return _shares(sums, classes), self._by_sample(~is_right)

    def _score(self, position: int, iou: float, pixels: int) -> SampleScore:
        sample = self._overlaps.samples[position]
        return SampleScore(
            sample.image, self._prediction_file(position), None if np.isnan(iou) else float(iou), pixels, sample
        )

    def _prediction_file(self, position: int) -> str:
        prediction = self.predictions.of(self._overlaps.samples[position])
        assert prediction
        return prediction.file


def compare_predictions(predictions: Predictions, work: Work) -> Comparison:
    if (count := len(predictions.context.choice.palette.classes)) > _MOST_CLASSES:
        raise DataError(
            f"There are {count:,} classes, and a confusion matrix holds at most {_MOST_CLASSES:,}. Check that the "
            "masks hold classes and not instance ids, or merge classes in the palette."
        )
    return Comparison(predictions, count_overlaps(predictions, work))


def spelled_iou(iou: float | None) -> str:
    return "none" if iou is None else f"{iou:.3f}"


def percentage(share: float) -> str:
    """Returns a cell's text. A dot stands for less than a half, and only a whole row gives 100."""
    return "·" if share < 0.005 else str(100 if share == 1 else min(99, round(100 * share)))


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _shares(parts: Array, wholes: Array) -> Array:
    return np.divide(parts, wholes, out=np.full(len(wholes), np.nan), where=wholes > 0)

"""These results follow one from the other: the predictions' scan, the comparison, a ranking and a sample's pictures."""

from dataclasses import dataclass

from inspector.basics.errors import InspectorError
from inspector.comparing import Comparison, Predictions, compare_predictions
from inspector.comparing.comparison import Mistake, Ranking, Subject
from inspector.comparing.pictures import Pictures, draw_sample
from inspector.comparing.problems import Problem
from inspector.comparing.reading import ScannedPredictions, scan_predictions
from inspector.dataset import Sample
from inspector.gui.state.derived import Derived
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.work import Work

_LISTED_MISTAKES = 1000
_LONGEST_SIDE = 2560


@dataclass(frozen=True, eq=False)
class Compared:
    """This is a comparison with those of its parts that are too slow for the window's thread."""

    comparison: Comparison
    mistakes: list[Mistake]
    warnings: tuple[Problem, ...]
    caveat: str


class Results:
    def __init__(self, workspace: Workspace) -> None:
        self._scanned = Derived(workspace, "predictions", files_key, _scan, "Reading the predictions")
        self._compared = Derived(workspace, "comparison", _labels_key, _compare, "Comparing")
        # These depend on their arguments alone, so the last comparison can be browsed until the next is there.
        self.ranking = Derived(workspace, "ranking", lambda now: None, _rank)
        self.pictures = Derived(workspace, "compared pictures", lambda now: None, _draw)
        self.all = (self._scanned, self._compared, self.ranking, self.pictures)

    @property
    def error(self) -> InspectorError | None:
        return self._scanned.error or self._compared.error or self.ranking.error

    def compared(self) -> Compared | None:
        """Returns the present comparison if it is at hand. Otherwise it starts the step that is missing."""
        scanned = self._scanned.get()
        return self._compared.get(scanned) if scanned else None

    def forget(self) -> None:
        for result in self.all:
            result.forget()


def files_key(inspection: Inspection) -> object:
    """Returns what decides which files are the predictions."""
    settings = inspection.project.review
    return (settings.compared, settings.prediction_set, settings.prediction_split)


def _labels_key(inspection: Inspection) -> object:
    palette, meaning = inspection.context.choice.palette, inspection.project.review.prediction_values
    return (files_key(inspection), inspection.labeling, palette, meaning)


def _scan(inspection: Inspection, work: Work) -> ScannedPredictions:
    settings = inspection.project.review
    assert settings.compared
    return scan_predictions(inspection.scan, settings.compared, work, settings.answers)


def _compare(inspection: Inspection, work: Work, scanned: ScannedPredictions) -> Compared:
    predictions = Predictions.interpreted(scanned, inspection.context, inspection.project.review.answers)
    comparison = compare_predictions(predictions, work)
    return Compared(comparison, comparison.mistakes(_LISTED_MISTAKES), comparison.warnings, comparison.caveat)


def _rank(inspection: Inspection, work: Work, comparison: Comparison, subject: Subject) -> Ranking:
    return comparison.ranking(subject)


def _draw(inspection: Inspection, work: Work, comparison: Comparison, sample: Sample, subject: Subject) -> Pictures:
    return draw_sample(comparison.predictions, sample, subject, _LONGEST_SIDE)

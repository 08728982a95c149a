"""This function holds predictions against the labels."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from inspector.api.opening import opened, project_of
from inspector.api.options import Data, PaletteOption
from inspector.basics.advice import Advice, joined
from inspector.basics.decisions import PredictionAnswers
from inspector.basics.errors import InspectorError
from inspector.dataset import Dataset
from inspector.dataset.guard import check_file
from inspector.inspection import Inspection
from inspector.project.review import ReviewSettings
from inspector.scanning import scan_dataset
from inspector.storage import PathLike
from inspector.work import Progress, Work

if TYPE_CHECKING:
    from inspector.comparing import Comparison


def compare(
    data: Data,
    predictions: PathLike | None = None,
    *,
    palette: PaletteOption = None,
    html: PathLike | None = None,
    prediction_set: str | None = None,
    prediction_split: str | None = None,
    prediction_values: str | None = None,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> Comparison:
    """Holds a folder of predicted masks, or another mask set, against the labels: by class, by sample and by cell.

    `html` names a file for a self-contained report. The `prediction_` keywords answer the result's `decisions`.
    """
    from inspector import comparing

    dataset, work = opened(data), Work(workers, cache, progress, scheduler)
    comparing.require_masks(dataset)
    project = project_of(dataset, palette, {})
    answers = PredictionAnswers(prediction_set, prediction_split, prediction_values)
    settings = with_predictions(project.review, dataset, predictions, answers)
    if not settings.compared:
        raise InspectorError(joined("Name the folder of predictions", Advice(" with --predictions"), "."))
    if html:
        check_file(html, dataset, {"the palette": palette})
    context = Inspection.of(scan_dataset(dataset, work, keep_masks=True), project, work).context
    paired = comparing.pair_predictions(context, settings.compared, work, settings.answers)
    comparison = comparing.compare_predictions(paired, work)
    if html:
        from inspector.comparing.html_report import write_comparison

        write_comparison(comparison, html, work)
    return comparison


def with_predictions(
    settings: ReviewSettings, dataset: Dataset, predictions: PathLike | None, answers: PredictionAnswers
) -> ReviewSettings:
    """Lays a call's predictions and answers over the project's."""
    from inspector import comparing

    if predictions:
        comparing.require_masks(dataset)
        settings = settings.comparing(comparing.place_of(dataset, predictions))
    return replace(settings, **{name: answer for name, answer in vars(answers).items() if answer})

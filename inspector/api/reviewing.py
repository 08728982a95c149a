"""This function looks for wrong labels."""

from __future__ import annotations

import os
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from inspector.api.comparing import with_predictions
from inspector.api.opening import opened, project_of
from inspector.api.options import Data, PaletteOption
from inspector.basics.decisions import PredictionAnswers
from inspector.dataset.guard import check_file
from inspector.inspection import Inspection
from inspector.scanning import scan_dataset
from inspector.storage import PathLike
from inspector.work import Progress, Work

if TYPE_CHECKING:
    from inspector.reviewing.result import Review


def review(
    data: Data,
    predictions: PathLike | None = None,
    *,
    model: PathLike | None = None,
    palette: PaletteOption = None,
    html: PathLike | None = None,
    prediction_set: str | None = None,
    prediction_split: str | None = None,
    prediction_values: str | None = None,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> Review:
    """Ranks every sample by how likely its label is wrong, and names the suspect regions. It changes nothing.

    `model` is a name on the Hugging Face Hub, which is downloaded once, or a folder, or "none" for the borders alone.
    `predictions` add to the evidence, and are read as by `compare`. `html` names a file for a self-contained report.
    """
    from inspector.work.torch_process import TorchProcess

    dataset, work = opened(data), Work(workers, cache, progress, scheduler)
    project = project_of(dataset, palette, {})
    answers = PredictionAnswers(prediction_set, prediction_split, prediction_values)
    settings = with_predictions(project.review, dataset, predictions, answers)
    settings = settings.with_model(os.fspath(model)) if model else settings
    if html:
        check_file(html, dataset, {"the palette": palette})
    inspection = Inspection.of(scan_dataset(dataset, work), replace(project, review=settings), work)
    with closing(TorchProcess()) as torch:
        result = inspection.review(work, torch)
    if html:
        from inspector.reviewing.html_report import write_review

        write_review(result, inspection.context, html, work)
    return result

"""This module writes a comparison as one self-contained HTML page."""

import os
from contextlib import suppress
from functools import partial

from inspector.basics.errors import UnreadableFile
from inspector.comparing.comparison import Comparison, Subject, percentage, spelled_iou
from inspector.comparing.pictures import draw_sample
from inspector.dataset import Sample
from inspector.dataset.guard import check_file
from inspector.storage import PathLike, write_atomically
from inspector.storage.templates import render
from inspector.viewing.inline import inline_picture
from inspector.work import Work

_SIDE = 480
_DRAWN_SAMPLES = 6
_DRAWN_MISTAKES = 10
_LINKED_CELLS = 1000
_LISTED_SAMPLES = 12


def write_comparison(comparison: Comparison, path: PathLike, work: Work) -> None:
    """Writes the page. Its paths are relative, since it is meant to be sent to others."""
    dataset, place = comparison.predictions.context.dataset, comparison.predictions.scanned.place
    check_file(path, comparison.predictions.scanned.scan.dataset)
    mistakes = comparison.mistakes(_LINKED_CELLS)
    present = [(row, own) for row, own in enumerate(comparison.classes) if own.iou is not None]
    subjects: list[Subject] = [*(own.index for _, own in present), *(mistake.cell for mistake in mistakes)]
    lists = {subject: comparison.samples_for(subject, _LISTED_SAMPLES) for subject in subjects}
    drawn: list[tuple[Sample, Subject]] = [(own.sample, None) for own in comparison.samples[:_DRAWN_SAMPLES]]
    drawn += [(lists[mistake.cell][0].sample, mistake.cell) for mistake in mistakes[:_DRAWN_MISTAKES]]
    pictures = work.map("Drawing", partial(_pictures, comparison), drawn)

    def relative(text: str) -> str:
        for root in (dataset.source.path, os.path.dirname(place)):
            text = text.replace(root + os.sep, "") if root else text
        return text

    page = render(
        "comparison.html.jinja",
        comparison=comparison,
        dataset=dataset,
        predictions=os.path.basename(place),
        present=present,
        has_no_class=comparison.matrix[:, -1].any(),
        mistakes=mistakes[:_DRAWN_MISTAKES],
        lists=lists,
        anchors={subject: f"list-{number}" for number, subject in enumerate(subjects)},
        pictures={(sample.image, subject): own for (sample, subject), own in zip(drawn, pictures, strict=True)},
        percentage=percentage,
        iou=spelled_iou,
        relative=relative,
    )
    write_atomically(path, page)


def _pictures(comparison: Comparison, wanted: tuple[Sample, Subject]) -> dict[str, str]:
    with suppress(UnreadableFile):
        pictures = draw_sample(comparison.predictions, *wanted, _SIDE).by_caption
        return {caption: inline_picture(picture, "JPEG") for caption, picture in pictures.items()}
    return {}

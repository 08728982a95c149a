"""This module writes the worst suspects of a review as one self-contained HTML page."""

import math
from functools import partial

import numpy as np
from PIL import Image

from inspector.basics.values import Array
from inspector.dataset import Sample
from inspector.dataset.guard import check_file
from inspector.dataset.masks.mask import resized
from inspector.findings.html_report import without_roots
from inspector.labeling.context import Context
from inspector.reviewing.pictures import DIFFERENCE_COLORS, SURROUNDINGS, SuspectView, view_suspect
from inspector.reviewing.result import Review
from inspector.reviewing.suspects import Suspect
from inspector.storage import PathLike, write_atomically
from inspector.storage.templates import render
from inspector.viewing.coloring import blended, outline
from inspector.viewing.inline import inline_picture
from inspector.work import Work

_MOST_DRAWN = 40
_MOST_LISTED = 1000
_SIDE = 480


def write_review(review: Review, context: Context, path: PathLike, work: Work) -> None:
    """Writes the page. Its paths are relative to the dataset, since it is meant to be sent to others."""
    dataset = context.whole.dataset
    check_file(path, dataset)
    suspects = review.suspect_samples
    drawn = suspects[:_MOST_DRAWN]
    wanted = [(dataset.samples[dataset.positions([ranked.image])[0]], ranked.suspects[0]) for ranked in drawn]
    page = render(
        "review.html.jinja",
        review=review,
        dataset=dataset,
        drawn=list(zip(drawn, work.map("Drawing", partial(_pictures, context), wanted), strict=True)),
        listed=suspects[_MOST_DRAWN:],
        skipped=[ranked for ranked in review if ranked.skipped],
        most_listed=_MOST_LISTED,
        relative=partial(without_roots, dataset.source),
    )
    write_atomically(path, page)


def _pictures(context: Context, wanted: tuple[Sample, Suspect]) -> dict[str, str]:
    """Returns the pictures of a suspect by their captions, or none if its image cannot be read."""
    view = view_suspect(context, *wanted)
    if view.picture is None:
        return {}
    window = _window(view, view.picture.shape)
    crop = Image.fromarray(np.ascontiguousarray(view.picture[window]))
    width, height = (math.ceil(side * _SIDE / max(crop.size)) for side in crop.size)
    image, colors = np.asarray(crop.resize((width, height))), view.colors(context.choice.palette)
    pictures = {"Image": image}
    for caption, labels, table in (
        ("Label", view.labels, colors),
        ("Proposal", view.proposal, colors),
        ("Difference", view.changed, DIFFERENCE_COLORS),
    ):
        if labels is not None:
            pictures[caption] = _overlaid(image, resized(labels[window], (height, width)), table)
    return {caption: inline_picture(picture, "JPEG") for caption, picture in pictures.items()}


def _window(view: SuspectView, size: tuple[int, ...]) -> tuple[slice, slice]:
    left, top, width, height = view.region or (0, 0, size[1], size[0])
    around = math.ceil(max(SURROUNDINGS * min(size[:2]), width / 4, height / 4))
    return slice(max(0, top - around), top + height + around), slice(max(0, left - around), left + width + around)


def _overlaid(image: Array, labels: Array, table: Array) -> Array:
    colors = table[labels]
    return blended(blended(image, colors, 0.45), colors * outline(labels)[..., None], 1)

"""This module draws a sample's image, label, prediction and their difference, for the window and the HTML page."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.values import LUMA, Array
from inspector.comparing.comparison import Cell, Subject
from inspector.comparing.predictions import NO_CLASS, Predictions
from inspector.dataset import Sample
from inspector.dataset.masks.mask import resized
from inspector.viewing.coloring import blended, index_colors
from inspector.viewing.display import stride_for
from inspector.viewing.sample import view_sample
from inspector.viewing.spotting import Region, region_of

CAPTIONS = ("Image", "Label", "Prediction", "Difference")
MARKED, OTHER = (255, 214, 10), (190, 60, 150)
"""In the difference, the pixels in question are bright, and other wrong pixels are darker."""
_OPACITY = 0.7
_DIMMED = 0.35


@dataclass(frozen=True, eq=False)
class Pictures:
    by_caption: dict[str, Array]
    labels: Array
    predicted: Array
    """Both hold class indices, with -1 for ignored pixels and for no class."""
    step: int
    """Of a large sample, only every so many rows and columns are drawn."""
    spot: Region | None
    """The pixels in question lie here, if they are too few to be seen otherwise."""


def draw_sample(predictions: Predictions, sample: Sample, subject: Subject, longest_side: int) -> Pictures:
    """Raises `UnreadableFile` for the label or the prediction. An image that cannot be read stays black."""
    context, prediction = predictions.context, predictions.of(sample)
    assert prediction
    palette, whole = context.choice.palette, context.labeler.labels(sample).indices
    step = stride_for(whole.shape, longest_side)
    labels, predicted = whole[::step, ::step].astype(np.int32), prediction.labels(whole.shape)[::step, ::step]
    labels[labels == palette.ignore_index] = NO_CLASS
    picture = view_sample(sample, orientation=context.corrections.orientation).picture
    image = np.zeros((*labels.shape, 3), np.uint8) if picture is None else resized(picture, labels.shape)

    def tinted(indices: Array) -> Array:
        table = index_colors(np.append(np.arange(indices.max() + 1), palette.ignore_index), palette)
        table[-1] = (0, 0, 0, 255)  # NO_CLASS picks the last row.
        return blended(image, table[indices], _OPACITY)

    difference = np.repeat((image @ np.array(LUMA, np.float32) * _DIMMED).astype(np.uint8)[..., None], 3, axis=2)
    is_wrong = (labels != predicted) & (labels != NO_CLASS)
    difference[is_wrong] = OTHER
    in_question = _in_question(labels, predicted, is_wrong, subject)
    difference[in_question] = MARKED
    pictures = (image, tinted(labels), tinted(predicted), difference)
    return Pictures(dict(zip(CAPTIONS, pictures, strict=True)), labels, predicted, step, region_of(in_question))


def _in_question(labels: Array, predicted: Array, is_wrong: Array, subject: Subject) -> Array:
    if subject is None:
        return is_wrong
    if isinstance(subject, Cell):
        return (labels == subject.label) & (predicted == (NO_CLASS if subject.predicted is None else subject.predicted))
    return is_wrong & ((labels == subject) | (predicted == subject))

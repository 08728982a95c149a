"""This module reads what shows a suspect: the image, its labels, the proposal, and where those two differ."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.errors import InspectorError
from inspector.basics.values import Array
from inspector.correcting.draft import Draft
from inspector.dataset import Sample
from inspector.dataset.masks.mask import resized
from inspector.labeling.context import Context
from inspector.palette import Palette
from inspector.reviewing.proposals import labels_of
from inspector.reviewing.suspects import Box, Suspect
from inspector.viewing.coloring import index_colors
from inspector.viewing.sample import view_sample
from inspector.viewing.spotting import Region

DIFFERENCE_COLORS = np.array([(0, 0, 0, 0), (255, 60, 90, 255)], np.uint8)
SURROUNDINGS = 0.15
"""This share of the image's shorter side is shown around a region, which is hard to judge by itself."""


@dataclass(frozen=True, eq=False)
class SuspectView:
    """All arrays have the image's size, since the review stretches a mask to its image."""

    picture: Array | None = None
    labels: Array | None = None
    proposal: Array | None = None
    changed: Array | None = None
    """This is 1 where the proposal differs from the labels, and else 0."""
    region: Region | None = None
    """This is None where the suspect is about the whole image."""
    indices: tuple[int, ...] = ()
    """The labels and the proposal hold no others than these."""
    error: InspectorError | None = None

    @property
    def nbytes(self) -> int:
        arrays = (self.picture, self.labels, self.proposal, self.changed)
        return sum(array.nbytes for array in arrays if array is not None)

    def colors(self, palette: Palette) -> Array:
        """Returns a table of RGBA colors that the labels index."""
        table = np.zeros((max(self.indices, default=0) + 1, 4), np.uint8)
        table[list(self.indices)] = index_colors(np.array(self.indices, np.int64), palette)
        return table


def view_suspect(context: Context, sample: Sample, suspect: Suspect | None) -> SuspectView:
    view = view_sample(sample, orientation=context.corrections.orientation)
    if view.picture is None or view.slots is None:
        return SuspectView(view.picture, error=next(iter(view.errors), None))
    size, stored = view.picture.shape[:2], context.labeler.labels(sample)
    labels = resized(stored.indices, size)
    if suspect is None or (proposal := suspect.proposal(stored.indices)) is None:
        return SuspectView(view.picture, labels, indices=tuple(stored.counts))
    proposal = resized(proposal, size)
    region = None if suspect.move else _region(suspect.box, stored.indices.shape, size)
    indices = (*stored.counts, *(index for index in (suspect.given, suspect.proposed) if index is not None))
    return SuspectView(view.picture, labels, proposal, (labels != proposal).view(np.uint8), region, indices)


def view_draft(picture: Array, draft: Draft, proposed: Draft | None, suspect: Suspect | None) -> SuspectView:
    """Shows a mask that is being corrected, and what accepting a proposal would make of it."""
    size, ignored = picture.shape[:2], draft.paints.palette.ignore_index
    numbers = np.concatenate([own.classes.numbers for own in (draft, proposed) if own])
    indices = (*np.unique(numbers[numbers >= 0]).tolist(), ignored)
    labels = resized(labels_of(draft), size)
    if proposed is None:
        return SuspectView(picture, labels, indices=indices)
    proposal = labels if proposed is draft else resized(labels_of(proposed), size)
    region = _region(suspect.box, draft.size, size) if suspect and not suspect.move else None
    return SuspectView(picture, labels, proposal, (labels != proposal).view(np.uint8), region, indices)


def _region(box: Box, mask_size: tuple[int, ...], image_size: tuple[int, ...]) -> Region:
    top, left, bottom, right = (np.array(box) * np.tile(np.divide(image_size, mask_size), 2)).round().astype(int)
    return (int(left), int(top), int(right - left), int(bottom - top))

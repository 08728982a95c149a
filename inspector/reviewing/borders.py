"""This module measures how one sample's mask fits its image, more finely than a check does."""

import numpy as np
from scipy import ndimage

from inspector.alignment.fit import Fit, fit_of, working_size
from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array
from inspector.dataset.masks.mask import resized
from inspector.dataset.no_data import filled, gaps_in, no_data_in
from inspector.labeling.labeler import Labeler
from inspector.reviewing.subjects import Subject

_PIXELS = 65_000
_WIDEST_OUTLINE = 9


def measure_fit(labeler: Labeler, subject: Subject) -> Fit | UnreadableFile | None:
    try:
        with subject.pixels() as pixels:
            labels = labeler.labels(subject.sample).indices
            size, own_size = working_size(pixels.shape, _PIXELS), working_size(labels.shape, _PIXELS)
            if size is None:
                return None
            gaps, void = gaps_in(pixels, no_data_in(pixels, subject.no_data)), labeler.palette.ignore_index
            labels = _without_outlines(resized(labels, own_size or labels.shape), void)
            return fit_of(pixels if gaps is None else filled(pixels, gaps), labels, size, void)
    except UnreadableFile as error:
        return error


def _without_outlines(labels: Array, ignore_index: int) -> Array:
    """Gives thin ignored strips their nearest class, or each border would lie twice beside the true edge."""
    is_ignored = labels == ignore_index
    if not is_ignored.any():
        return labels
    is_thin = is_ignored & ~ndimage.grey_opening(is_ignored.view(np.uint8), _WIDEST_OUTLINE + 1).view(bool)
    return labels[tuple(ndimage.distance_transform_edt(is_thin, return_distances=False, return_indices=True))]

"""This module shows one mask before and after a fix, and marks the pixels that change."""

from dataclasses import dataclass

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array
from inspector.dataset import Sample
from inspector.dataset.masks.mask import resized
from inspector.dataset.sources import MaskSource
from inspector.labeling.labeler import Labeler
from inspector.palette import UNMAPPED, Match, Palette
from inspector.viewing.coloring import blended, class_colors, index_colors, stored_colors
from inspector.viewing.sample import view_sample


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Array
    after: Array
    changed: Array


def compare(source: MaskSource, before: Palette | None, after: Labeler) -> Comparison:
    """Compares the labels of a mask. Without a palette `before`, stored numbers are labels and colors are not."""
    mask = source.read()
    if before is None:
        colors = stored_colors(mask.entries)
        is_color = values.kind_of(mask.entries) == values.RGBA
        indices = np.where(is_color, UNMAPPED, values.numbers_of(mask.entries))
    else:
        match = Match.of(mask.entries, after.reading, before)
        colors, indices = class_colors(match, before), match.indices
        colors[indices == UNMAPPED] = stored_colors(mask.entries)[indices == UNMAPPED]
    labels = after.labels_of(mask).indices
    return Comparison(
        mask.paint(colors[:, :3]), index_colors(labels, after.palette)[..., :3], mask.paint(indices) != labels
    )


def compare_corrections(before: Sample, after: Sample, labeler: Labeler, orientation: str | None) -> Comparison:
    """Compares two states of a sample's mask, each over the image, by which alone they can be judged."""
    old, new = labeler.labels(before).indices, labeler.labels(after).indices
    old, image = resized(old, new.shape), view_sample(after, orientation=orientation).picture
    image = np.zeros((*new.shape, 3), np.uint8) if image is None else resized(image, new.shape)
    first, second = (blended(image, index_colors(labels, labeler.palette)) for labels in (old, new))
    return Comparison(first, second, old != new)

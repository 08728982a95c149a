"""This module notices predictions that are paired with the wrong samples, as files numbered from 1 instead of 0 are."""

import numpy as np

from inspector.basics.values import Array
from inspector.comparing.problems import DOUBTFUL_PAIRING, Problem
from inspector.dataset.structure.files import evenly_spaced
from inspector.labeling.coverage import Coverage

_PROBED_SAMPLES = 200
_FEWEST_SAMPLES = 5
_FEWEST_POINTS = 20
_STRANGERS = 8
_MUCH_FEWER, _HARDLY_FEWER = 0.5, 0.85


def pairing_doubts(labels: Coverage, predicted: Coverage, has_sure_values: bool) -> list[Problem]:
    """Holds the predictions against the labels of other samples, at the scan's grid of points. No file is read."""
    positions, sketches = [], []
    for at in evenly_spaced(range(len(predicted.scan.masks)), _PROBED_SAMPLES):
        for position in labels.scan.dataset.positions([predicted.scan.dataset.samples[at].image]):
            if (sketch := _sketch(predicted, at)) is not None and _sketch(labels, position) is not None:
                positions.append(position)
                sketches.append(sketch)
    if len(positions) < _FEWEST_SAMPLES:
        return []
    classes, predictions = list(labels.palette.by_index), np.array(sketches)
    own = np.array([_sketch(labels, position) for position in positions])

    def misses(others: Array) -> Array:
        """Counts the points at which predictions differ from own labels and from others, and those two differ."""
        is_shared = np.isin(own, classes) & np.isin(others, classes)
        return np.count_nonzero(is_shared & [predictions != own, predictions != others, own != others], axis=(1, 2, 3))

    def doubt(message: str) -> list[Problem]:
        return [
            Problem(DOUBTFUL_PAIRING, message, tuple(sample.annotation_id for sample in predicted.scan.dataset.samples))
        ]

    for offset, word in ((-1, "previous"), (1, "next")):
        found = zip(own, (_sketch(labels, position + offset) for position in positions), strict=True)
        wrong, wrong_there, _ = misses(np.array([mine if other is None else other for mine, other in found]))
        if wrong >= _FEWEST_POINTS and wrong_there < _MUCH_FEWER * wrong:
            return doubt(
                f"The predictions fit the {word} sample's label far better than their own, so their names are "
                "probably off by one. Name each after its image."
            )
    shifts = evenly_spaced(range(1, len(own)), _STRANGERS)
    wrong, by_chance, between_labels = np.mean([misses(np.roll(own, shift, axis=0)) for shift in shifts], axis=0)
    # Where all labels are alike, any prediction fits another's label as well as its own.
    is_telling = has_sure_values and between_labels >= max(_FEWEST_POINTS, _MUCH_FEWER * wrong)
    if is_telling and wrong >= _HARDLY_FEWER * by_chance:
        return doubt(
            "The predictions fit their own labels hardly better than those of other samples. They may be named after "
            "other images or be turned, or the model has learned little."
        )
    return []


def _sketch(coverage: Coverage, position: int) -> Array | None:
    """Returns a mask's class indices at the grid of points."""
    masks = coverage.scan.masks
    if not (0 <= position < len(masks) and (facts := masks[position])) or facts.error:
        return None
    return coverage.indices[np.searchsorted(coverage.scan.census.entries, facts.entries)][facts.sketch]

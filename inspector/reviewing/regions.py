"""This module finds the regions of one mask that opinions doubt, and weighs the doubt."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from inspector.basics.values import Array
from inspector.comparing import NO_CLASS
from inspector.reviewing.opinions import Opinion
from inspector.reviewing.suspects import Area, Box, Suspect

REGION_PIXELS = 16_000
"""Regions are looked for at about this size."""
LEAST_LOG_ODDS = -1.5
"""No weaker doubt is ever suspect."""
_LEAST_SHARE = 0.001
_MOST = 0.6
_MOST_SUSPECTS = 3
_RING = 2
_AGREEMENT_WEIGHT = 2.0

Window = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class _Region:
    window: Window
    pixels: Array
    """This marks the region within the window, which leaves room for a ring around it."""
    given: int
    is_whole: bool
    """The region is one of the mask's own. Otherwise it is where one other class is predicted."""


@dataclass(frozen=True, eq=False)
class _Doubt:
    region: _Region
    proposed: int
    log_odds: float


def region_suspects(labels: Array, opinions: Sequence[Opinion], full_size: tuple[int, ...]) -> list[Suspect]:
    """Returns the strongest doubt, however weak, and a few more that may count. Their scores are log odds."""
    depth = _depth(labels)
    doubts = []
    for opinion in opinions:
        for region in _regions(labels, opinion.predicted):
            if region.given in opinion.untaught:
                continue
            if not region.is_whole and depth[region.window][region.pixels].max() < 1:
                continue  # It is a sliver along a border.
            doubt = _weighed(region, labels, depth, opinion)
            others = (other.predicted[region.window][region.pixels] for other in opinions if other is not opinion)
            agreement = sum(float(np.mean(predicted == doubt.proposed)) for predicted in others)
            doubts.append((replace(doubt, log_odds=doubt.log_odds + _AGREEMENT_WEIGHT * agreement), opinion))
    suspects: list[Suspect] = []
    explained = np.zeros(labels.shape, bool)
    for doubt, opinion in sorted(doubts, key=lambda pair: -pair[0].log_odds):
        if len(suspects) == _MOST_SUSPECTS or (suspects and doubt.log_odds < LEAST_LOG_ODDS):
            break
        if explained[doubt.region.window][doubt.region.pixels].mean() < 1 - _MOST:
            suspects.append(_suspect(doubt, labels, opinion.predicted, full_size))
            explained |= suspects[-1].proposal(labels) != labels
    return suspects


def _depth(labels: Array) -> Array:
    """Weights each pixel by how far it is from a border, where neither a label nor an opinion is exact."""
    inner = ndimage.maximum_filter(labels, 3) == ndimage.minimum_filter(labels, 3)
    return (1.0 + inner + ndimage.minimum_filter(inner, 3)) / 3


def _regions(labels: Array, predicted: Array) -> Iterator[_Region]:
    least, is_wrong = _LEAST_SHARE * labels.size, (predicted != labels) & (labels != NO_CLASS)
    for given in _frequent(labels[is_wrong], least):
        is_given = labels == given
        for window, pixels in _components(is_given, least):
            if is_wrong[window][pixels].mean() > 1 - _MOST:
                yield _Region(window, pixels, given, is_whole=True)
        for other in _frequent(predicted[is_given & is_wrong], least):
            for window, pixels in _components(is_given & (predicted == other), least):
                yield _Region(window, pixels, given, is_whole=False)


def _frequent(classes: Array, least: float) -> list[int]:
    distinct, counts = np.unique(classes, return_counts=True)
    return distinct[counts >= least].tolist()


def _components(flags: Array, least: float) -> Iterator[tuple[Window, Array]]:
    """Yields the large connected parts. It looks only at the rows that have any, which are mostly few."""
    used = np.flatnonzero(flags.any(axis=1))
    top = max(0, used[0] - _RING)
    numbers, _ = ndimage.label(flags[top : used[-1] + 1 + _RING])
    sizes = np.bincount(numbers.ravel())
    for number, bounds in enumerate(ndimage.find_objects(numbers), 1):
        if sizes[number] >= least:
            rows, columns = (slice(max(0, own.start - _RING), own.stop + _RING) for own in bounds)
            yield (slice(top + rows.start, top + rows.stop), columns), numbers[rows, columns] == number


def _weighed(region: _Region, labels: Array, depth: Array, opinion: Opinion) -> _Doubt:
    """Gives the log odds that the region is wrong. The factors are a logistic regression on planted errors."""
    window, pixels = region.window, region.pixels
    weights = depth[window][pixels]
    logarithms = opinion.logarithms[:, *window][:, pixels] @ weights / weights.sum()
    is_given = opinion.classes == region.given
    best = int(np.where(is_given, -np.inf, logarithms).argmax())
    proposed = int(opinion.classes[best])
    log_odds = (
        -7.35
        - 0.66 * logarithms[is_given].item()
        + 0.32 * math.log(weights.sum() / labels.size)
        + 1.36 * weights.mean()
        + 2.73 * opinion.reliability.recall[region.given]
        + 2.13 * opinion.reliability.precision[proposed]
    )
    if not region.is_whole:
        confidence = opinion.probabilities[best, *window][pixels] @ weights / weights.sum()
        # A region that touches the proposed class is mostly just a border that the opinion draws elsewhere.
        ring = labels[window][ndimage.maximum_filter(pixels, 2 * _RING + 1) & ~pixels]
        touching = np.count_nonzero(ring == proposed) / max(1, len(ring))
        log_odds += 3.55 * confidence - 2.88 * math.sqrt(touching)
    return _Doubt(region, proposed, float(log_odds))


def _suspect(doubt: _Doubt, labels: Array, predicted: Array, full_size: tuple[int, ...]) -> Suspect:
    """Names the doubt. If it covers most of a region of the mask, it takes that region's exact border."""
    given, proposed = doubt.region.given, doubt.proposed
    area = np.zeros(labels.shape, bool)
    area[doubt.region.window] = doubt.region.pixels
    around = ndimage.binary_propagation(area, mask=labels == given)
    kind = "missing-object"
    if doubt.region.is_whole or np.mean(predicted[around] != given) >= _MOST:
        kind, area = "wrong-class", around
        both_ways = (predicted[labels == one] == other for one, other in ((given, proposed), (proposed, given)))
        if all(len(agrees) and agrees.mean() >= _MOST for agrees in both_ways):
            kind = "swapped"
    # At full size, the given class reaches into the small pixels beyond its border.
    with_rim = area | (ndimage.maximum_filter(area, 3) & (labels != given))
    return Suspect(kind, doubt.log_odds, _box(area, full_size), given, proposed, area=Area.of(with_rim))


def _box(area: Array, full_size: tuple[int, ...]) -> Box:
    (rows, columns), (height, width) = ndimage.find_objects(area.view(np.uint8))[0], full_size[:2]
    down, across = height / area.shape[0], width / area.shape[1]
    top, left = math.floor(rows.start * down), math.floor(columns.start * across)
    return top, left, min(height, math.ceil(rows.stop * down)), min(width, math.ceil(columns.stop * across))

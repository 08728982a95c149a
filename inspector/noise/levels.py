"""This module finds the class colors of compressed masks, in which each class is a cluster of similar colors."""

import numpy as np

from inspector.basics.values import Array
from inspector.noise.space import distance, is_mix

SHIFT = 8
"""Compression moves the color of a large region by at most this many levels."""
SMALL_SHIFT = 18
"""Compression moves the color of a small patch by at most this many levels."""
_MINOR_SHARE = 0.05
_FEWEST_DEEP = 48
_CLUSTER = 12
_CLUSTER_CLEARANCE = 40
_FEWEST_CALM = 24
_MOST_CANDIDATES = 2048
_HIGHEST_INDEX = 40
_FEWEST_INDICES = 3
_INDEX_SHIFT = 2
_INDEX_SHARE = 0.2


def find_levels(points: Array, deep: Array, calm: Array, pixels: Array, known: Array) -> list[int]:
    """Returns the positions of the points that are classes, other than the `known` ones."""
    solid = _strongest(np.where(deep >= _FEWEST_DEEP, deep, 0))
    pure = solid[deep[solid] >= _INDEX_SHARE * pixels[solid]]
    if _are_indices(points[pure]):
        return _index_levels(points, pure, deep, known)
    found = _solid_levels(points, solid, deep, known)
    found += _clustered_levels(points, calm, np.concatenate([known, points[found]]))
    # A tiny mask has no solid region, and still needs a class.
    return found if found or len(known) else [int(pixels.argmax())]


def _are_indices(points: Array) -> bool:
    """Returns whether the points are small class indices. Beside white, 0 and 1 are more likely both black."""
    small = int((points <= _HIGHEST_INDEX).sum())
    return points.shape[1] == 1 and (small == len(points) > 1 or small >= _FEWEST_INDICES)


def _index_levels(points: Array, pure: Array, deep: Array, known: Array) -> list[int]:
    """Finds classes among indices. A number is a shifted class only if that class is isolated and absent."""
    numbers = np.sort(known[:, 0])
    is_wide = np.diff(numbers, prepend=-np.inf, append=np.inf) > _INDEX_SHIFT
    is_lone = is_wide[:-1] & is_wide[1:]
    shifted = np.setdiff1d(numbers[is_lone], points[pure, 0])
    found = [at for at in pure if points[at, 0] <= _HIGHEST_INDEX and not (abs(shifted - points[at, 0]) <= 1).any()]
    return [*map(int, found), *_solid_levels(points, pure[points[pure, 0] > _HIGHEST_INDEX], deep, known)]


def _strongest(weights: Array) -> Array:
    present = np.flatnonzero(weights)
    return present[np.argsort(-weights[present], kind="stable")[:_MOST_CANDIDATES]]


def _solid_levels(points: Array, solid: Array, deep: Array, known: Array) -> list[int]:
    """Keeps the most common of each group of near-equal colors. A small patch may lie further from its class."""
    found: list[int] = []
    for at in solid:
        reach = np.where(deep[at] < _MINOR_SHARE * deep[found], SMALL_SHIFT, SHIFT)
        if (distance(points[found], points[at]) > reach).all():
            found.append(int(at))
    return [at for at in found if not (distance(known, points[at]) <= SHIFT).any()]


def _clustered_levels(points: Array, calm: Array, classes: Array) -> list[int]:
    """Finds small classes without a flat area, as clusters that lie far from all classes and their mixes."""
    candidates = np.flatnonzero(calm)
    for point in classes:
        candidates = candidates[distance(points[candidates], point) > _CLUSTER_CLEARANCE]
    candidates = candidates[_strongest(calm[candidates])]
    colors, weights = points[candidates], calm[candidates]
    density = np.array([weights[distance(colors, point) <= _CLUSTER].sum() for point in colors])
    found = []
    while len(density) and density.max() >= _FEWEST_CALM:
        members = np.flatnonzero(distance(colors, colors[density.argmax()]) <= _CLUSTER)
        middle = np.average(colors[members], axis=0, weights=weights[members])
        best = members[distance(colors[members], middle).argmin()]
        density[distance(colors, colors[best]) <= _CLUSTER_CLEARANCE] = 0
        if points.shape[1] == 1 or not is_mix(colors[best], classes, SHIFT):
            found.append(int(candidates[best]))
    return found

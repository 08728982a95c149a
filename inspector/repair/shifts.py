"""This module finds the values that compression has moved slightly off a palette's classes.

Without a palette, the most common color of a flat area passes for a class. Only the true palette shows it to be noise.
"""

import numpy as np

from inspector.basics.values import Array, Codes, distinct
from inspector.noise.damage import Damage
from inspector.noise.evidence import CALM, DAMAGE, DEEP
from inspector.noise.levels import find_levels
from inspector.noise.space import distance, points_of
from inspector.palette import UNMAPPED, Census, Match, Palette
from inspector.repair.candidates import listed_values
from inspector.repair.ripples import classes_in_reach, find_ripples

_FURTHEST = 40
"""The color of a small region may ripple this far from its class. A flat area must lie far closer."""


def shifted_classes(
    census: Census, match: Match, palette: Palette, places: Array, samples: Array, counts: Array, evidence: Array
) -> Codes:
    """Returns the class index that each entry was shifted from, or UNMAPPED.

    The last four have a row for each entry of each mask, as for `find_noise`.
    """
    indices = np.full(len(census.entries), UNMAPPED)
    known_codes, known_indices = listed_values(palette, match.reading)
    if not len(known_codes):
        return indices
    codes, value_of_entry = np.unique(match.reading.values(census.entries), return_inverse=True)
    points, known = np.split(points_of(np.concatenate([codes, known_codes])), [len(codes)])
    value_of_row = value_of_entry[places]
    suspects = (match.indices == UNMAPPED) & ~census.noise

    compressed = evidence[:, DAMAGE] == Damage.COMPRESSED
    explained = compressed.copy()
    if compressed.any():
        weights = (evidence[:, DEEP], evidence[:, CALM], counts)
        deep, calm, pixels = (np.bincount(value_of_row, weight * compressed, len(codes)) for weight in weights)
        explained &= ~np.isin(value_of_row, find_levels(points, deep, calm, pixels, known))
    is_near = suspects & (classes_in_reach(points, known) >= 0)[value_of_entry]
    for sample in distinct(samples[is_near[places] & ~compressed]):
        rows = slice(*np.searchsorted(samples, [sample, sample + 1]))
        explained[rows] = find_ripples(points[value_of_row[rows]], counts[rows], evidence[rows], known)

    # A value that even one mask holds on purpose is no noise.
    suspects[places[~explained]] = False
    for entry in np.flatnonzero(suspects):
        distances = distance(known, points[value_of_entry[entry]])
        if distances.min() <= _FURTHEST:
            indices[entry] = known_indices[distances.argmin()]
    return indices

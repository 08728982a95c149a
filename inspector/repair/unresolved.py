"""This module finds a mask's *unresolved* entries. They have no class and are not noise, so no repair may map them."""

import numpy as np

from inspector.basics.values import Array
from inspector.noise.damage import Damage
from inspector.noise.evidence import CALM, CROWDED, DAMAGE, DEEP
from inspector.noise.levels import SMALL_SHIFT, find_levels
from inspector.noise.space import ROUNDING, distance, hull_distance, is_mix

_MOST_TESTED = 512


def find_unresolved(points: Array, counts: Array, evidence: Array, mapped: Array, noise: Array, known: Array) -> Array:
    """Returns their slots. `known` holds the palette's points, and the other arrays have a row for each entry."""
    if evidence[0, DAMAGE] == Damage.COMPRESSED:
        # A class's exact color says nothing here: it may be missing from its region, or be a ripple of another.
        levels = find_levels(points, evidence[:, DEEP], evidence[:, CALM], counts, known)
        shifted = [at for at in levels if noise[at] and (distance(known, points[at]) <= SMALL_SHIFT).any()]
        return np.array([at for at in levels if not mapped[at] and at not in shifted], np.intp)
    if not len(known):
        return np.flatnonzero(~noise if not noise.all() else counts == counts.max())
    unresolved = np.flatnonzero(~mapped & ~noise)
    if evidence[0, DAMAGE] == Damage.NONE or len(unresolved) > _MOST_TESTED:
        return unresolved
    return unresolved[[not _is_blend(points[at], counts[at], evidence[at], known) for at in unresolved]]


def _is_blend(point: Array, count: int, evidence: Array, known: Array) -> bool:
    """Returns whether an entry is a mix of the palette's colors, as a smoothed thin line is.

    Nearly every number lies between two others, so a number must also lie among blends.
    """
    if evidence[DEEP]:
        return False
    if 2 * evidence[CROWDED] > count:
        return bool(hull_distance(point[None], known)[0] <= ROUNDING)
    return len(point) > 1 and is_mix(point, known)

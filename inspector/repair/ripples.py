"""This module recognizes a JPEG that was saved again as PNG, by how its values cluster around the palette's.

The survey misses such a mask if its borders are few and straight, or its contrast is low.
"""

import numpy as np

from inspector.basics.values import Array
from inspector.noise.evidence import DEEP
from inspector.noise.levels import SHIFT, SMALL_SHIFT
from inspector.noise.space import MOST_ENDS, distance

_SHARE_OF_GAP = 0.25
_RIPPLE_SHARE = 0.25
_FEWEST_RIPPLES = 3


def classes_in_reach(points: Array, known: Array) -> Array:
    """Returns the `known` point that each point lies very near, or -1. Consecutive indices must match exactly."""
    owners = np.full(len(points), -1)
    if 1 < len(known) <= MOST_ENDS:
        gaps = np.sort(distance(known[:, None], known), axis=1)[:, 1]
        for at, reach in enumerate(np.minimum(SMALL_SHIFT, _SHARE_OF_GAP * gaps)):
            owners[distance(points, known[at]) <= reach] = at
    return owners


def find_ripples(points: Array, counts: Array, evidence: Array, known: Array) -> Array:
    """Returns whether each entry of one mask is a class's flat area or a ripple in it. A clean mask has neither."""
    owners = classes_in_reach(points, known)
    flat, ripples = np.zeros(len(points), bool), np.zeros(len(points), bool)
    for owner in np.unique(owners[owners >= 0]):
        members = owners == owner
        largest = np.argmax(counts * members)
        if distance(points[largest], known[owner]) <= SHIFT:
            flat[largest] = True
            ripples |= members & (counts < _RIPPLE_SHARE * counts[largest]) & (evidence[:, DEEP] == 0)
    # An edge rings on both of its sides. Values near one class alone could be small classes of their own.
    rings = ripples.sum() >= _FEWEST_RIPPLES and len(np.unique(owners[ripples])) > 1
    return (flat | ripples) & rings

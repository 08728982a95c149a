"""This module counts, for each entry of a mask, the runs that lie on a border between two other entries."""

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.masks.mask import Mask

_THIN = 2
_BETWEEN_SHARE = 0.5


def border_runs(mask: Mask, runs: Array) -> tuple[Array, Array]:
    """Counts the runs that divide two different entries, and the *seams*: thin runs between them in value."""
    count, slots = len(mask.entries), mask.run_slots
    own, before, after = slots[1:-1], slots[:-2], slots[2:]
    is_between = (before < own) == (own < after)
    dividing, between = (np.bincount(own, chosen, count) for chosen in (before != after, is_between))
    # A horizontal seam has few, long runs, and only the rows above and below reveal it.
    suspects = (between >= _BETWEEN_SHARE * runs) | (mask.counts <= _THIN * mask.header.width)
    if not suspects.any():
        return dividing, np.zeros(count)
    tested = np.flatnonzero(suspects[own]) + 1
    is_seam = (is_between[tested - 1] & (mask.run_lengths[tested] <= _THIN)) | _lie_between_rows(mask, tested)
    return dividing, np.bincount(slots[tested], is_seam, count)


def _lie_between_rows(mask: Mask, tested: Array) -> Array:
    """Returns whether each run's value lies between the values just above and below its middle."""
    ends, own = mask.run_lengths.cumsum(), mask.run_slots[tested]
    middles, step = ends[tested] - 1 - mask.run_lengths[tested] // 2, _THIN * mask.header.width
    above, below = (mask.run_slots[ends[:-1].searchsorted(middles + offset, "right")] for offset in (-step, step))
    return (np.minimum(above, below) < own) & (own < np.maximum(above, below))

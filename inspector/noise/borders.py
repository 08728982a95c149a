"""Counts, for each entry of a mask, the runs that lie on a border between two other entries."""

import numpy as np

from inspector.dataset.mask import Mask
from inspector.values import Array

_THIN = 2
_BETWEEN_SHARE = 0.5


def border_runs(mask: Mask, runs: Array) -> tuple[Array, Array]:
    """Returns the runs that divide two different entries, and those that are also thin and between them in value."""
    count, slots = len(mask.entries), mask.run_slots
    own, before, after = slots[1:-1], slots[:-2], slots[2:]
    is_between = (before < own) == (own < after)
    dividing, between = (np.bincount(own, chosen, count) for chosen in (before != after, is_between))
    suspects = between >= _BETWEEN_SHARE * runs
    if not suspects.any():
        return dividing, np.zeros(count)
    tested = np.flatnonzero(is_between & suspects[own]) + 1
    return dividing, np.bincount(slots[tested], _are_thin(mask, tested), count)


def _are_thin(mask: Mask, tested: Array) -> Array:
    """A flat seam has long runs, so it is measured down the column through their middle."""
    ends, lengths = mask.run_lengths.cumsum(), mask.run_lengths[tested]
    middles = ends[tested] - 1 - lengths // 2
    is_flat = np.ones(len(tested), bool)
    for step in (-_THIN * mask.header.width, _THIN * mask.header.width):
        neighbors = ends.searchsorted((middles + step).clip(0, ends[-1] - 1), "right")
        is_flat &= mask.run_slots[neighbors] != mask.run_slots[tested]
    return (lengths <= _THIN) | is_flat

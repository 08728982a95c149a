"""This module removes specks, which are tiny regions of one label."""

import numpy as np
from scipy import ndimage

from inspector.basics.values import Array

_WITH_CORNERS = np.ones((3, 3), bool)  # A thin slanted line is then one region, and no row of specks.


def without_specks(slots: Array, largest: int, may_go: Array, may_spread: Array) -> Array:
    """Gives each speck the slot that most of its border has. `may_go` and `may_spread` have a flag per slot.

    Specks among specks are filled from the outside in. One that touches nothing which may spread stays.
    """
    slots, specks = slots.copy(), _numbered_specks(slots, largest, may_go)
    rows, columns = specks.nonzero()
    while len(rows):
        numbers, winners = _commonest_neighbors(slots, specks, rows, columns, may_spread)
        if not len(numbers):
            break
        own = specks[rows, columns]
        is_settled = np.isin(own, numbers)
        settled = rows[is_settled], columns[is_settled]
        slots[settled], specks[settled] = winners[numbers.searchsorted(own[is_settled])], 0
        rows, columns = rows[~is_settled], columns[~is_settled]
    return slots


def _numbered_specks(slots: Array, largest: int, may_go: Array) -> Array:
    """Returns a picture in which each speck has a number of its own, and all else is 0."""
    specks, count = np.zeros(slots.shape, np.int32), 0
    for slot, window in enumerate(ndimage.find_objects(slots.astype(np.int32) + 1)):
        if window and may_go[slot]:
            regions, found = ndimage.label(slots[window] == slot, _WITH_CORNERS)
            is_small = np.bincount(regions.ravel()) <= largest
            is_small[0] = False
            chosen = is_small[regions]
            specks[window][chosen] = regions[chosen] + count
            count += found
    return specks


def _commonest_neighbors(
    slots: Array, specks: Array, rows: Array, columns: Array, may_spread: Array
) -> tuple[Array, Array]:
    """Returns the sorted numbers of the specks that touch something else than specks, and the slot that each gets."""
    pairs = []
    for down, right in ((0, 1), (0, -1), (1, 0), (-1, 0)):
        beside = (rows + down).clip(0, slots.shape[0] - 1), (columns + right).clip(0, slots.shape[1] - 1)
        counts = (specks[beside] == 0) & may_spread[slots[beside]]
        pairs.append(specks[rows, columns][counts].astype(np.int64) * len(may_spread) + slots[beside][counts])
    distinct, votes = np.unique(np.concatenate(pairs), return_counts=True)
    numbers, neighbors = np.divmod(distinct[np.argsort(-votes, kind="stable")], len(may_spread))
    numbers, firsts = np.unique(numbers, return_index=True)
    return numbers, neighbors[firsts]

"""This module shrinks a mask by giving each new pixel the label that covers most of it."""

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.masks.sampling import nearest_positions

_STRIP_PIXELS = 4_000_000


def resize_by_majority(labels: Array, size: tuple[int, int]) -> Array:
    """Lets each old pixel vote in the new pixel that holds its center.

    In a tie, the nearest neighbor's label wins, or else the lowest.
    """
    for axis, side in enumerate(size):
        if side > labels.shape[axis]:
            labels = labels.take(nearest_positions(labels.shape[axis], side), axis)
    result = labels[nearest_positions(labels.shape[0], size[0])].take(
        nearest_positions(labels.shape[1], size[1]), axis=1
    )
    rows, columns = ((2 * np.arange(old) + 1) * new // (2 * old) for old, new in zip(labels.shape, size, strict=True))
    step = max(1, _STRIP_PIXELS * size[0] // labels.size)
    for top in range(0, size[0], step):
        first, last = np.searchsorted(rows, (top, top + step))
        cells = (rows[first:last, None] - top) * size[1] + columns
        _vote(result[top : top + step], cells, labels[first:last])
    return result


def _vote(result: Array, cells: Array, labels: Array) -> None:
    """Counts votes only in the cells where some pixel differs from the nearest neighbor's label."""
    nearest = result.reshape(-1)
    is_mixed = np.zeros(nearest.size, bool)
    is_mixed[cells[nearest[cells] != labels]] = True
    voters = is_mixed[cells]
    ballots, votes = np.unique(cells[voters] << 16 | labels[voters], return_counts=True)
    cell, label = ballots >> 16, ballots & 0xFFFF
    order = np.lexsort((label != nearest[cell], -votes, cell))
    winners = order[np.diff(cell[order], prepend=-1) > 0]
    result[np.divmod(cell[winners], result.shape[1])] = label[winners]

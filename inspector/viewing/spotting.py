"""This module makes a few pixels of a large mask easy to find."""

import numpy as np

from inspector.basics.values import Array
from inspector.viewing.display import stride_for

Region = tuple[int, int, int, int]
"""A region is given by its left, top, width and height."""

_FEW = 0.005
_CELLS = 8
_STRIP_ROWS = 512
_MOST_COMPARED = 8
_CHANGED, _NEAR_CHANGED = (255, 60, 90), (130, 30, 50)


def flags_of(slots: Array, chosen: Array) -> Array:
    """Marks the pixels whose slot is chosen. Comparing is much faster than indexing, which widens slots to 8 bytes."""
    wanted, flags = np.flatnonzero(chosen).tolist(), np.zeros(slots.shape, bool)
    for top in range(0, len(slots), _STRIP_ROWS):
        strip = slice(top, top + _STRIP_ROWS)
        if len(wanted) > _MOST_COMPARED:
            flags[strip] = chosen[slots[strip]]
        else:
            for slot in wanted:
                flags[strip] |= slots[strip] == slot
    return flags


def region_of(flags: Array) -> Region | None:
    """Returns the region to zoom to if few pixels are flagged: all of them, or the densest part if they scatter."""
    if not 0 < np.count_nonzero(flags) <= _FEW * flags.size:
        return None
    region = _bounds(flags)
    if 2 * region[2] <= flags.shape[1] and 2 * region[3] <= flags.shape[0]:
        return region
    step = stride_for(flags.shape, _CELLS)
    corners = ((top, left) for top in range(0, flags.shape[0], step) for left in range(0, flags.shape[1], step))
    cells = {(top, left): flags[top : top + step, left : left + step] for top, left in corners}
    top, left = max(cells, key=lambda corner: np.count_nonzero(cells[corner]))
    x, y, width, height = _bounds(cells[top, left])
    return (left + x, top + y, width, height)


def marked(picture: Array, flags: Array) -> Array:
    """Dims the picture and paints the flagged pixels red. A halo keeps single pixels visible when zoomed out."""
    (height, width), step = flags.shape, stride_for(flags.shape, 300)
    rows = np.logical_or.reduceat(flags, np.arange(0, height, step), axis=0)
    blocks = np.logical_or.reduceat(rows, np.arange(0, width, step), axis=1)
    result = picture // 4
    result[blocks.repeat(step, axis=1).repeat(step, axis=0)[:height, :width]] = _NEAR_CHANGED
    result[flags] = _CHANGED
    return result


def _bounds(flags: Array) -> Region:
    rows, columns = np.flatnonzero(flags.any(axis=1)).tolist(), np.flatnonzero(flags.any(axis=0)).tolist()
    return (columns[0], rows[0], columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1)

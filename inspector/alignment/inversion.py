"""This module finds the binary masks in which object and background have changed places."""

import numpy as np

from inspector.basics.values import Array

_FEWEST_MASKS = 8
_CLEAR_AGREEMENT = 0.5
_LEAST_AGREEMENT = 0.1
_MOST_UNCLEAR = 0.03
_SHARED_CONTRAST = 0.85


def inverted_masks(sketches: Array, brightness: Array) -> Array:
    """Returns the positions of the masks that are the opposite of nearly all others.

    Both arrays are `[samples, cells]`. The sketches are boolean, and each holds both classes.
    """
    none = np.zeros(0, np.intp)
    if len(sketches) < _FEWEST_MASKS:
        return none
    usual = sketches.mean(axis=0, dtype=np.float32) - 0.5
    agreement = (2 * np.einsum("ij,j", sketches, usual) - usual.sum()) / (np.abs(usual).sum() or 1)
    is_opposite = agreement <= -_CLEAR_AGREEMENT
    # Where a class covers anything from none to all of a tile, as water does, the far end is no fault.
    unclear = np.count_nonzero(~is_opposite & (agreement < _LEAST_AGREEMENT))
    if not is_opposite.any() or unclear > _MOST_UNCLEAR * len(sketches) or unclear >= is_opposite.sum():
        return none
    inside = np.einsum("ij,ij->i", sketches, brightness, dtype=np.float32) / sketches.sum(axis=1)
    is_brighter = inside > brightness.mean(axis=1, dtype=np.float32)
    # An object that is as bright as objects usually are is just a large one.
    for contrast in (is_brighter, ~is_brighter):
        if contrast[~is_opposite].mean() >= _SHARED_CONTRAST:
            is_opposite = is_opposite & ~contrast
    return np.flatnonzero(is_opposite)

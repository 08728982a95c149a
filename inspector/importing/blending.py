"""This module finds the edge of a soft brush in a mask of numbers, where the blended values are classes too."""

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array

_FEWEST_STEPS = 8
_BLENDED_SHARE = 0.25


def is_blended(levels: Array, changed: Array) -> bool:
    """Tells whether many changed pixels on borders are single steps of a slope, with several values among them."""
    steps, borders = np.zeros(levels.shape, bool), np.zeros(levels.shape, bool)
    for own, is_step, is_border in ((levels, steps, borders), (levels.T, steps.T, borders.T)):
        before, middle, after = own[:-2], own[1:-1], own[2:]
        is_step[1:-1] |= ((before < middle) & (middle < after)) | ((before > middle) & (middle > after))
        is_border[1:-1] |= (before != middle) | (middle != after)
    steps &= changed
    is_many = np.count_nonzero(steps) >= max(_FEWEST_STEPS, _BLENDED_SHARE * np.count_nonzero(borders & changed))
    return bool(is_many) and len(values.distinct(levels[steps])) > 1

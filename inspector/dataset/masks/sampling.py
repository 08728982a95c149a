"""This module resizes masks by nearest-neighbor sampling."""

import numpy as np

from inspector.basics.values import Array


def nearest_positions(length: int, new_length: int) -> Array:
    """Returns the old pixel under each new pixel's center. Summing steps rounds ties as Pillow and OpenCV do."""
    steps = np.full(new_length, length / new_length)
    steps[0] /= 2
    return np.minimum(np.cumsum(steps).astype(np.intp), length - 1)

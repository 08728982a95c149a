"""This module holds one tile during a repair: its colors, its candidate classes, and the distance to each class."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array
from inspector.noise.pixels import over_squares
from inspector.repair.candidates import NONE

REACH = 8
"""Distances to a class are measured up to this many pixels."""
ABSENT = REACH + 1
CHUNK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class RepairTile:
    colors: Array
    """The colors have the shape `[H, W, channels]`."""
    points: Array
    """The classes' colors have the shape `[classes, channels]`."""
    seeds: Array
    """This holds, as `[H, W]`, the class of each *seed*, a pixel whose class is certain. The rest are NONE."""
    open: Array
    """This marks, as `[H, W]`, the *open* pixels, whose class is still to be decided."""

    def distances(self) -> Array:
        """Returns `[open pixels, classes]`: the distance to the nearest seed, up to REACH, or ABSENT."""
        where = np.flatnonzero(self.open)
        distances = np.full((len(self.points), len(where)), ABSENT, np.uint8)
        for label in np.flatnonzero(np.bincount(self.seeds[self.seeds != NONE])):
            near = self.seeds == label
            steps = np.full(near.shape, REACH, np.uint8)
            for _ in range(REACH):
                steps -= near
                near = over_squares(near, 1, np.logical_or)
            distances[label] = steps.ravel()[where]
        return np.ascontiguousarray(distances.T)

    def chunks(self, count: int) -> list[slice]:
        """Divides `count` pixels into slices that are small enough for a table of pixels by classes."""
        step = max(1, CHUNK_CELLS // len(self.points))
        return [slice(start, start + step) for start in range(0, count, step)]


def squared_distances(colors: Array, points: Array) -> Array:
    """Returns `[colors, points]`. It sums by channel, since a matrix product loses large numbers to rounding."""
    total = np.zeros((len(colors), len(points)), np.float32)
    for color, point in zip(colors.T, points.T, strict=True):
        total += np.square(color[:, None] - point)
    return total

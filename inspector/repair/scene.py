"""One tile as the repair sees it: its colors, the classes in play, and how near each of them is."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array
from inspector.noise.pixels import over_squares
from inspector.repair.candidates import NONE

REACH = 8
"""Beyond this many pixels, a class is merely somewhere in the tile."""
ABSENT = REACH + 1
CHUNK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Scene:
    colors: Array
    """`[H, W, channels]`"""
    points: Array
    """`[classes, channels]`"""
    seeds: Array
    """`[H, W]`: the class of each pixel that proves its class to be there, or NONE."""
    open: Array
    """`[H, W]`: the pixels to decide."""

    def distances(self) -> Array:
        """`[open pixels, classes]`: the steps to the nearest seed, up to REACH, or ABSENT."""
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
        """Parts of `count` pixels, small enough for a table of pixels by classes."""
        step = max(1, CHUNK_CELLS // len(self.points))
        return [slice(start, start + step) for start in range(0, count, step)]


def squared_distances(colors: Array, points: Array) -> Array:
    """`[colors, points]`. Channel by channel, since the expanded product loses large numbers to rounding."""
    total = np.zeros((len(colors), len(points)), np.float32)
    for color, point in zip(colors.T, points.T, strict=True):
        total += np.square(color[:, None] - point)
    return total

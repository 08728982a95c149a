"""Repairs a tile of a lossless mask with blended borders."""

import numpy as np

from inspector.noise.pixels import over_squares
from inspector.repair.candidates import NONE
from inspector.repair.refining import Refiner
from inspector.repair.scene import Scene
from inspector.repair.unmixing import unmix
from inspector.values import Array

_DISTANCE_COST = np.array([0, 0, 0, 2, 4, 6, 8, 10, 20, 150], np.float32)
_SMOOTHNESS = 4.0
_ROUNDS = 24
_TRUE_BLUR = 0.15


def repair_blends(colors: Array, points: Array, exact: Array) -> tuple[Array, Array]:
    """The class of each pixel, and whether it is doubtful. `exact` is the class of the pixels that must stay."""
    scene = Scene(colors, points, _seeds(exact, points), exact == NONE)
    labels, doubtful = exact.copy(), np.zeros(exact.shape, bool)
    distances = scene.distances()
    labels[scene.open], doubtful[scene.open] = unmix(scene, distances)
    refiner = Refiner(scene, labels, _DISTANCE_COST[distances], _SMOOTHNESS)
    # A resize mixes by fractions of a pixel, which no blur of the labels explains.
    if points.shape[1] > 1 or len(points) == 2:
        if refiner.fit() <= _TRUE_BLUR:
            refiner.descend(_ROUNDS)
            refiner.fit()
            refiner.descend(_ROUNDS)
            labels[scene.open], doubtful[scene.open] = refiner.labels, refiner.margins < _SMOOTHNESS
    return labels, doubtful


def _seeds(exact: Array, points: Array) -> Array:
    """A blend of two numbers is often a third class by chance, so there only solid patches count."""
    if points.shape[1] > 1:
        return exact
    core = over_squares(exact, 1, np.minimum) == over_squares(exact, 1, np.maximum)
    return np.where(over_squares(core & (exact != NONE), 1, np.logical_or), exact, NONE)

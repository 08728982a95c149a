"""This module repairs a tile of a lossless mask with blended borders."""

import numpy as np

from inspector.basics.values import Array
from inspector.noise.pixels import local_range, over_squares
from inspector.repair.candidates import NONE
from inspector.repair.refining import Refiner
from inspector.repair.tile import RepairTile
from inspector.repair.unmixing import unmix

# The index is the distance to a class's nearest seed. The last cost is for a class without seeds.
_DISTANCE_COST = np.array([0, 0, 0, 0.5, 1, 1.5, 2, 2.5, 5, 60], np.float32)
_UNIT = 16.0
_ROUNDS = 24
_TRUE_BLUR = 0.25


def repair_blends(colors: Array, points: Array, exact: Array) -> tuple[Array, Array]:
    """Returns each pixel's class, and whether it is doubtful. `exact` has the class of pixels that must stay."""
    tile = RepairTile(colors, points, _seeds(exact, points), exact == NONE)
    labels, doubtful = exact.copy(), np.zeros(exact.shape, bool)
    distances = tile.distances()
    labels[tile.open], doubtful[tile.open] = unmix(tile, distances)
    if points.shape[1] == 1 and len(points) > 2:
        return labels, doubtful  # Numbers mix to other classes, and those wrong pixels would mislead the fit.
    refiner = Refiner(tile, labels, _DISTANCE_COST[distances])
    # A resize mixes by fractions of a pixel, which no blur of the labels explains.
    if refiner.fit() <= _TRUE_BLUR:
        refiner.unit = _UNIT
        refiner.descend(_ROUNDS)
        refiner.fit()
        refiner.descend(_ROUNDS)
        labels[tile.open], doubtful[tile.open] = refiner.labels, refiner.margins < 1
    return labels, doubtful


def _seeds(exact: Array, points: Array) -> Array:
    """Returns the pixels whose class is certain. Blended numbers often hit a third class, so they must be solid."""
    if points.shape[1] > 1:
        return exact
    core = local_range(exact, 1) == 0
    return np.where(over_squares(core & (exact != NONE), 1, np.logical_or), exact, NONE)

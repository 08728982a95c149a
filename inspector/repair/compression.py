"""This module repairs a tile of a mask that went through lossy compression."""

import numpy as np

from inspector.basics.values import LUMA, Array
from inspector.noise.pixels import local_range, over_squares
from inspector.repair.candidates import NONE
from inspector.repair.refining import Refiner
from inspector.repair.tile import RepairTile, squared_distances

# This converts to JPEG's luma and chroma. JPEG stores chroma more coarsely, so it counts for less.
_LUMA_CHROMA = np.array([LUMA, [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)
_CHROMA_WEIGHT = 0.8
_FIRST_CHROMA_WEIGHT = 0.4
_SEED_DISTANCE = 10
_FEWEST_SEEDS = 4
# The index is the distance to a class's nearest seed. The last cost is for a class without seeds.
_DISTANCE_COST = np.array([0, 0, 0.25, 0.6, 1.1, 1.7, 2.5, 3.2, 5, 22], np.float32)
_FIRST_UNIT = 40
_UNIT_PER_VARIANCE = 1.5
_LEAST_UNIT = 0.25
_ROUNDS = 10


def repair_compression(entry_points: Array, slots: Array, points: Array, exact: Array | None) -> tuple[Array, Array]:
    """Returns each pixel's class, and whether it is doubtful. `exact` has the class of pixels that must stay."""
    table, points = _as_stored(entry_points), _as_stored(points)
    nearest, is_close = _nearest(table, points)
    labels = nearest[slots]
    seeds = _seeds(np.where(is_close, nearest, NONE)[slots])
    is_open = over_squares(seeds == NONE, 1, np.logical_or) | (local_range(labels, 1) > 0)
    if exact is not None:
        labels, is_open = np.where(exact == NONE, labels, exact), is_open & (exact == NONE)
    tile = RepairTile(table[slots], points, seeds, is_open)
    costs = _DISTANCE_COST[tile.distances()]
    doubtful = np.zeros(labels.shape, bool)
    if is_open.any():
        labels[is_open] = _first_guess(tile, costs * _FIRST_UNIT * _scale(points))
        refiner = Refiner(tile, labels, costs)
        refiner.fit()
        refiner.unit = max(_LEAST_UNIT, _UNIT_PER_VARIANCE * refiner.variance)
        refiner.descend(_ROUNDS)
        labels[is_open], doubtful[is_open] = refiner.labels, refiner.margins < 1
    return labels, doubtful


def _as_stored(colors: Array) -> Array:
    if colors.shape[1] == 1:
        return colors
    weights = np.array([1, _CHROMA_WEIGHT, _CHROMA_WEIGHT], np.float32)
    return np.hstack([colors[:, :3] @ _LUMA_CHROMA.T * weights, colors[:, 3:]])


def _scale(points: Array) -> float:
    """Returns a factor for the costs, since small indices lie closer together and ripple less than colors do."""
    return min(1.0, float(np.ptp(points, axis=0).max()) / 128) ** 2


def _nearest(colors: Array, points: Array) -> tuple[Array, Array]:
    squares = squared_distances(colors, points)
    return squares.argmin(axis=1).astype(np.int32), squares.min(axis=1) <= _SEED_DISTANCE**2


def _seeds(close: Array) -> Array:
    """Returns the pixels whose class is certain. Ripples may hit a class's color, but hardly in a whole patch."""
    core = (local_range(close, 1) == 0) & (close != NONE)
    is_common = np.bincount(close[core], minlength=close.max() + 2) >= _FEWEST_SEEDS
    return np.where(over_squares(core & is_common[close], 1, np.logical_or), close, NONE)


def _first_guess(tile: RepairTile, costs: Array) -> Array:
    weights = np.array([1, _FIRST_CHROMA_WEIGHT, _FIRST_CHROMA_WEIGHT, 1], np.float32)[: tile.points.shape[1]]
    colors, points = tile.colors[tile.open] * weights, tile.points * weights
    parts = tile.chunks(len(colors))
    return np.concatenate([(squared_distances(colors[part], points) + costs[part]).argmin(axis=1) for part in parts])

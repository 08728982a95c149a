"""This module repairs a tile of a lossless mask with blended borders."""

import numpy as np

from inspector.basics.values import Array
from inspector.noise.pixels import local_range, over_squares
from inspector.repair.candidates import NONE
from inspector.repair.refining import Refiner
from inspector.repair.tile import RepairTile, squared_distances

# The index is the distance to a class's nearest seed. The last cost is for a class without seeds.
_DISTANCE_COST = np.array([0, 0, 0, 0.5, 1, 1.5, 2, 2.5, 5, 60], np.float32)
_UNIT = 16.0
_ROUNDS = 24
_TRUE_BLUR = 0.25
# Costs are in levels of color that a mix leaves unexplained.
_MIX_DISTANCE_COST = np.array([0, 0, 0.3, 0.8, 1.4, 2, 2.5, 3, 3.5, 14], np.float32)
_THIRD_CLASS_COST = 1.0
_OVERSHOOT_COST = 0.25
_OVERSHOOT = 0.25
_TIE = 1.01  # In levels: rounding moves an even mix this far.
_CLOSE_CALL = 0.1
_POOR_FIT = 16


def repair_blends(colors: Array, points: Array, exact: Array) -> tuple[Array, Array]:
    """Returns each pixel's class, and whether it is doubtful. `exact` has the class of pixels that must stay."""
    tile = RepairTile(colors, points, _seeds(exact, points), exact == NONE)
    labels, doubtful = exact.copy(), np.zeros(exact.shape, bool)
    distances = tile.distances()
    labels[tile.open], doubtful[tile.open] = _unmix(tile, distances)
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


def _unmix(tile: RepairTile, distances: Array) -> tuple[Array, Array]:
    """Returns the class with the largest share in each open pixel's mix, and whether it is doubtful."""
    colors = tile.colors[tile.open]
    parts = [_best_mix(colors[part], tile.points, distances[part]) for part in tile.chunks(len(colors))]
    cost, lead, *classes = np.concatenate(parts, axis=1)
    labels, rivals = np.array(classes, np.int32)
    contrast = tile.points[rivals] - tile.points[labels]
    ties = np.flatnonzero(lead * np.abs(contrast).max(axis=1) <= _TIE)
    towards_rival = (_slopes(tile, ties) * contrast[ties]).sum(axis=1) > 0
    labels[ties] = np.where(towards_rival, rivals[ties], labels[ties])
    return labels, (lead < _CLOSE_CALL) | (cost > _POOR_FIT)


def _slopes(tile: RepairTile, chosen: Array) -> Array:
    """Returns the color gradient to the right and down. All ties go that way, so no region grows or shrinks."""
    rows, columns = (axis[chosen] for axis in np.nonzero(tile.open))
    padded = np.pad(tile.colors, ((1, 1), (1, 1), (0, 0)), "edge")
    later = padded[rows + 2, columns + 1] + padded[rows + 1, columns + 2]
    return later - padded[rows, columns + 1] - padded[rows + 1, columns]


def _best_mix(colors: Array, points: Array, distances: Array) -> Array:
    """Tries each of the two nearest classes with any other, and both with a third. Rows are as in `_pair`."""
    costs, squares = _MIX_DISTANCE_COST[distances], squared_distances(colors, points)
    nearest = np.argsort(distances + squares / (squares.max() + 1), axis=1, kind="stable")[:, :2].T
    mixes = [_pair(squares, points, costs, host) for host in nearest]
    if points.shape[1] > 1 and len(points) > 2:
        mixes.append(_triple(colors, points, costs, *nearest))
    table: Array = np.array(mixes)
    return table[table[:, 0].argmin(axis=0), :, np.arange(len(colors))].T


def _pair(squares: Array, points: Array, costs: Array, host: Array) -> list[Array]:
    """Returns the cost of the best mix of `host` and one guest class, the larger share's lead, and both classes."""
    rows = np.arange(len(host))
    span, to_host = squared_distances(points, points)[host], squares[rows, host][:, None]
    along = (to_host + span - squares) / 2
    share = (along / span.clip(min=1e-6)).clip(-_OVERSHOOT, 1 + _OVERSHOOT)
    off = np.sqrt((to_host - 2 * share * along + share**2 * span).clip(min=0))
    overshoot = np.abs(share - share.clip(0, 1)) * np.sqrt(span)
    total = off + _OVERSHOOT_COST * overshoot + costs + costs[rows, host][:, None]
    guest = total.argmin(axis=1)
    share = share[rows, guest]
    return [total[rows, guest], np.abs(2 * share - 1), *np.where(share > 0.5, [guest, host], [host, guest])]


def _triple(colors: Array, points: Array, costs: Array, first: Array, second: Array) -> list[Array]:
    """Works like `_pair` where three classes meet, by least squares in the plane of two hosts and each guest."""
    rows = np.arange(len(colors))
    origin = points[first]
    offset, edge = colors - origin, points[second] - origin
    edge_edge, offset_edge = (edge**2).sum(axis=1)[:, None], (offset * edge).sum(axis=1)[:, None]
    guest_guest = squared_distances(points, points)[first]
    guest_edge = edge @ points.T - (edge * origin).sum(axis=1)[:, None]
    guest_offset = offset @ points.T - (offset * origin).sum(axis=1)[:, None]
    determinant = (edge_edge * guest_guest - guest_edge**2).clip(min=1)
    to_second = ((offset_edge * guest_guest - guest_offset * guest_edge) / determinant).clip(0, 1)
    to_guest = ((guest_offset * edge_edge - offset_edge * guest_edge) / determinant).clip(0, 1 - to_second)
    off = (offset**2).sum(axis=1)[:, None] + to_second * (to_second * edge_edge - 2 * offset_edge)
    off += to_guest * (to_guest * guest_guest - 2 * guest_offset + 2 * to_second * guest_edge)
    total = np.sqrt(off.clip(min=0)) + costs + (costs[rows, first] + costs[rows, second])[:, None]
    guest = total.argmin(axis=1)
    to_second, to_guest = to_second[rows, guest], to_guest[rows, guest]
    shares = np.stack([1 - to_second - to_guest, to_second, to_guest])
    largest = np.argsort(-shares, axis=0, kind="stable")[:2]
    lead = shares[largest[0], rows] - shares[largest[1], rows]
    return [total[rows, guest] + _THIRD_CLASS_COST, lead, *np.stack([first, second, guest])[largest, rows]]

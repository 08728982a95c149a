"""This module finds the labels that would look like the mask if they were damaged in the same way.

The damage is a blur for each channel, fitted to the mask. Pixels change class one by one while that brings the
blurred labels closer to the mask. This restores corners and thin lines, which hold no majority of any pixel.
"""

import numpy as np

from inspector.basics.values import Array
from inspector.noise.pixels import local_range
from inspector.repair.tile import RepairTile, squared_distances

_RADIUS = 2
_ROWS, _COLUMNS = np.mgrid[-_RADIUS : _RADIUS + 1, -_RADIUS : _RADIUS + 1].reshape(2, -1)
# Taps at the same distance share a weight.
_RINGS = np.equal.outer(_ROWS**2 + _COLUMNS**2, np.unique(_ROWS**2 + _COLUMNS**2)).astype(np.float32)
_CENTER = _RINGS[:, 0]
_NEIGHBORS = np.flatnonzero(np.maximum(np.abs(_ROWS), np.abs(_COLUMNS)) == 1)
_FITTED_PIXELS = 4000
_MARGIN = 2 * _RADIUS
_LEAST_GAIN = 1e-3
_SCATTER = 2654435761


class Refiner:
    """This improves a tile's labels. Its pictures are padded and flattened, so a neighbor is a fixed offset away."""

    def __init__(self, tile: RepairTile, labels: Array, costs: Array) -> None:
        """Takes `costs` as `[open pixels, classes]`. Each neighbor of another class adds 1 to a pixel's cost."""
        self._tile, self._costs = tile, costs
        self.unit = 1.0
        """A squared error of this size costs 1."""
        self.variance = 0.0
        """This is the mean squared error along the borders after the last fit."""
        self._shape = (labels.shape[0] + 2 * _MARGIN, labels.shape[1] + 2 * _MARGIN)
        self._labels = np.pad(labels, _MARGIN, "edge").ravel()
        self._inside = np.pad(np.ones(labels.shape, bool), _MARGIN).ravel()
        self._colors = np.stack([np.pad(plane, _MARGIN).ravel() for plane in np.moveaxis(tile.colors, 2, 0)])
        self._open = np.flatnonzero(np.pad(tile.open, _MARGIN))
        self._taps = _ROWS * self._shape[1] + _COLUMNS
        self._kernels = np.tile(_CENTER, (len(self._colors), 1))
        self._residual = np.zeros_like(self._colors)
        self.margins = np.full(len(self._open), np.inf, np.float32)
        """This says for each open pixel how much more its second best class costs."""

    @property
    def labels(self) -> Array:
        """Returns the classes of the open pixels."""
        return self._labels[self._open]

    def fit(self) -> float:
        """Fits the blur to the present labels. Returns the median share of a border's blend that stays unexplained."""
        border = np.flatnonzero((local_range(self._labels.reshape(self._shape), _RADIUS) > 0).ravel() & self._inside)
        sample = border[:: len(border) // _FITTED_PIXELS + 1]
        around = self._labels[sample[:, None] + self._taps]
        for kernel, colors, points in zip(self._kernels, self._colors, self._tile.points.T, strict=True):
            own = points[self._labels[sample]]
            rings = ((points[around] - own[:, None]) @ _RINGS[:, 1:]).astype(np.float64)
            weights = np.linalg.lstsq(rings, colors[sample] - own, rcond=None)[0]
            kernel[:] = _RINGS[:, 1:] @ weights
            kernel += _CENTER * (1 - kernel.sum())
        self._measure(border)
        blend = np.abs(self._colors[:, sample] - self._tile.points[self._labels[sample]].T).sum(axis=0)
        left = np.abs(self._residual[:, sample]).sum(axis=0)
        self.variance = float(np.square(self._residual[:, sample]).sum() / max(1, len(sample)))
        return float(np.median(left[blend > 0] / blend[blend > 0])) if blend.any() else 1.0

    def descend(self, rounds: int) -> None:
        """Lowers the cost in rounds. Each makes the changes that gain more than any other change nearby."""
        gains, choices = np.zeros(len(self._open), np.float32), self.labels
        stale = np.arange(len(self._open))
        for _ in range(rounds):
            for part in self._tile.chunks(len(stale)):
                gains[stale[part]], choices[stale[part]] = self._weigh(stale[part])
            winners = self._winners(gains)
            if not len(winners):
                return
            self._change(self._open[winners], choices[winners])
            touched = np.zeros(len(self._labels), bool)
            touched[self._open[winners][:, None] + self._taps] = True
            stale = np.flatnonzero(touched[self._open])

    def _measure(self, border: Array) -> None:
        around = self._labels[border[:, None] + self._taps]
        for channel, points in enumerate(self._tile.points.T):
            expected = points[self._labels]
            expected[border] = points[around] @ self._kernels[channel]
            self._residual[channel] = (self._colors[channel] - expected) * self._inside

    def _weigh(self, chosen: Array) -> tuple[Array, Array]:
        """Returns what each of these open pixels gains by taking its best class, and that class."""
        where, rows, points = self._open[chosen], np.arange(len(chosen)), self._tile.points
        around, own = where[:, None] + self._taps, self._labels[where]
        pull = np.stack([plane[around] @ kernel for plane, kernel in zip(self._residual, self._kernels, strict=True)])
        norms = np.linalg.norm(self._kernels, axis=1)
        errors = squared_distances(points[own] * norms + pull.T / norms, points * norms)
        costs = errors / self.unit + self._costs[chosen]
        for neighbor in self._labels[around[:, _NEIGHBORS]].T:
            costs[rows, neighbor] -= 1
        best, present = costs.argmin(axis=1), costs[rows, own]
        least = costs[rows, best]
        costs[rows, best] = np.inf
        self.margins[chosen] = costs.min(axis=1) - least
        return present - least, best

    def _winners(self, gains: Array) -> Array:
        hopeful = np.flatnonzero(gains > _LEAST_GAIN)
        # Ties are broken in a fixed but scattered order, so that a straight line changes in many places at once.
        order = np.lexsort((hopeful * _SCATTER % 2**32, gains[hopeful]))
        ranks = np.zeros(len(self._labels), np.int32)
        ranks[self._open[hopeful[order]]] = np.arange(1, len(order) + 1)
        where = self._open[hopeful]
        return hopeful[ranks[where[:, None] + self._taps].max(axis=1) == ranks[where]]

    def _change(self, where: Array, labels: Array) -> None:
        steps = self._tile.points[labels] - self._tile.points[self._labels[where]]
        around = where[:, None] + self._taps
        for plane, kernel, step in zip(self._residual, self._kernels, steps.T, strict=True):
            np.subtract.at(plane, around.ravel(), (step[:, None] * kernel * self._inside[around]).ravel())
        self._labels[where] = labels

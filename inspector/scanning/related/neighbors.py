"""Picks for each image the few others that it is most like, without comparing all pairs."""

import numpy as np

from inspector.basics.values import Array

_CELL, _LARGEST_CELL = 300, 2000
_CELLS_EACH = 3
_CHUNK = 4000


def nearest_pairs(points: Array, each: int) -> Array:
    """Pairs each point with so many others, by the cosine around the mean. Returns `[count, 2]`, the closest first."""
    points = (points - points.mean(axis=0)).reshape(len(points), -1)
    points /= np.linalg.norm(points, axis=1, keepdims=True).clip(1e-6)
    rows = []
    for cell in _cells(points):
        products = points[cell] @ points[cell].T
        np.fill_diagonal(products, -np.inf)
        for columns, values in _largest(products, min(each, len(cell) - 1)):
            rows.append((cell, cell[columns], values))
    first, second, values = map(np.concatenate, zip(*rows, strict=True))
    # An image lies in several cells. Only the best of all their pairs are kept.
    _, once = np.unique(first * len(points) + second, return_index=True)
    order = once[np.lexsort((-values[once], first[once]))]
    order = order[np.arange(len(order)) - np.searchsorted(first[order], first[order]) < each]
    pairs = np.sort(np.column_stack([first, second])[order[np.argsort(-values[order], kind="stable")]])
    return pairs[np.sort(np.unique(pairs @ [len(points), 1], return_index=True)[1])]


def _cells(points: Array) -> list[Array]:
    """Gives each point to the nearest few of some points drawn at random, as an inverted file index does."""
    if len(points) <= _LARGEST_CELL:
        return [np.arange(len(points))]
    centers = points[np.random.default_rng(0).choice(len(points), len(points) // _CELL, replace=False)]
    chunks = np.split(points, range(_CHUNK, len(points), _CHUNK))
    nearest = np.vstack([np.array([own for own, _ in _largest(part @ centers.T, _CELLS_EACH)]).T for part in chunks])
    order = np.argsort(nearest, axis=None, kind="stable")
    cells = np.split(order // _CELLS_EACH, np.cumsum(np.bincount(nearest.ravel()))[:-1])
    return [part for cell in cells for part in np.array_split(cell, len(cell) // _LARGEST_CELL + 1)]


def _largest(products: Array, count: int) -> list[tuple[Array, Array]]:
    """Takes the largest few out of each row, as columns and values. For so few that is faster than a partition."""
    rows, found = np.arange(len(products)), []
    for _ in range(count):
        columns = products.argmax(axis=1)
        found.append((columns, products[rows, columns]))
        products[rows, columns] = -np.inf
    return found

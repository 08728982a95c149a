"""This module treats values as points in color space, so that they can lie near or between each other."""

import numpy as np

from inspector.basics import values
from inspector.basics.values import INTEGER, RGBA, Array, Codes

ROUNDING = 1.5
MOST_ENDS = 256
_HULL_STEPS = 4


def points_of(codes: Codes) -> Array:
    """Returns `[codes, channels]`. Numbers and grays have one channel, and alpha is included only if it varies."""
    kinds = values.kind_of(codes)
    if (kinds == INTEGER).all():
        return values.numbers_of(codes)[:, None].astype(np.float64)
    looks = values.colors_of(codes).astype(np.float64)
    if (kinds >= RGBA).any() and np.ptp(looks[:, 3]):
        return looks
    return looks[:, :1] if (looks[:, :3] == looks[:, :1]).all() else looks[:, :3]


def distance(first: Array, second: Array) -> Array:
    """Returns the largest difference in any channel, which is the Chebyshev distance."""
    return np.abs(first - second).max(axis=-1)


def on_line(points: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """Returns how far along the line each point lies, from 0 at `start` to 1 at `end`, and how far off it."""
    direction, offset = end - start, points - start
    along = (offset * direction).sum(axis=-1) / np.maximum((direction**2).sum(axis=-1), 1e-9)
    return along, distance(offset, along[..., None] * direction)


def is_mix(point: Array, ends: Array, tolerance: float = ROUNDING) -> bool:
    """Returns whether the point lies strictly between two of the first `MOST_ENDS` ends."""
    ends = ends[:MOST_ENDS]
    ends = ends[distance(ends, point) > 0]
    along, off = on_line(point, ends[:, None], ends[None])
    return bool(((along > 0) & (along < 1) & (off <= tolerance)).any())


def hull_distance(points: Array, corners: Array) -> Array:
    """Returns a lower bound on each point's distance from the convex hull of the corners, by Frank-Wolfe steps."""
    mixes, bound = np.tile(corners.mean(axis=0), (len(points), 1)), np.zeros(len(points))
    for _ in range(_HULL_STEPS):
        away = points - mixes
        away /= np.linalg.norm(away, axis=1, keepdims=True).clip(min=1e-9)
        corner = corners[(away @ corners.T).argmax(axis=1)]
        bound = np.maximum(bound, ((points - corner) * away).sum(axis=1))
        mixes += on_line(points, mixes, corner)[0].clip(0, 1)[:, None] * (corner - mixes)
    return bound

"""Lays one image's signature over another's, and measures how well their fine detail then agrees.

All functions take stacks of signatures, `[count, side, side]`. A pose is a matrix `[2, 3]` that takes a cell of the
first signature, as row, column and 1 and counted from the center, to its place in the second.
"""

from functools import cache

import numpy as np

from inspector.basics.blurring import blurred
from inspector.basics.values import Array
from inspector.dataset.image import turned
from inspector.scanning.pixels import SIGNATURE_SIDE as SIDE

_CENTER = (SIDE - 1) / 2
_CELLS = np.vstack([np.indices((SIDE, SIDE)).reshape(2, -1) - _CENTER, np.ones(SIDE**2)]).astype(np.float32)
_ZOOM = 5
"""A signature is enlarged this many times, so that the nearest point can stand in for interpolation."""
_RADII, _HARMONICS, _ANGLES = np.arange(2, 11.5, 1.25), 16, 72
_PADDED = 36
_MOST_SHIFT = 12
_STEPS = 6
_SHIFTED_PATTERN, _TURNED_PATTERN = 0.55, 0.75
_LEAST_DETAIL = 36
"""Fewer cells with detail away from outlines, as in a digit or a shape on a plain ground, match by chance."""
_TURNS = np.array([turned(np.moveaxis(np.indices((2, 2)), 0, 2), orientation) for orientation in range(1, 9)])
TURNS = np.stack([_TURNS[:, 1, 0] - _TURNS[:, 0, 0], _TURNS[:, 0, 1] - _TURNS[:, 0, 0]], axis=2).astype(np.float32)
"""These are the poses, without a shift, in which EXIF's orientations 1 to 8 turn the second image into the first."""
_TILTS, _ZOOMS = (-24, -16, -10, -5, 5, 10, 16, 24), (0.7, 0.85, 1.18, 1.4)


def relief(signatures: Array) -> Array:
    """Returns the structure of middle size at an even contrast, which brightness, noise and blur hardly change."""
    band = blurred(signatures, 0.6) - blurred(signatures, 1.6)
    return band / np.sqrt(blurred(band * band, 1.5) + 1)


def ring_spectra(reliefs: Array) -> Array:
    """Returns the harmonics along rings around the center. Rotating or mirroring an image only changes their phases."""
    spectra = (reliefs.reshape(len(reliefs), -1) @ _ring_waves()).view(np.complex64)
    return spectra.reshape(len(reliefs), len(_RADII), _HARMONICS)


def layouts(signatures: Array) -> Array:
    """Returns the coarse structure of the middle, which a mild crop hardly changes, and mirroring not at all."""
    coarse = (blurred(signatures, 1.2) - blurred(signatures, 4))[:, 3:-3:2, 3:-3]
    left, right = coarse[:, :, : SIDE // 2 - 3 : 2], coarse[:, :, : SIDE // 2 - 4 : -2]
    both = np.stack([left + right, np.abs(left - right)], axis=1)
    return both / _length(both)[:, None, None, None]


def best_rotations(first: Array, second: Array) -> tuple[Array, Array]:
    """Returns for pairs of ring spectra the best pose that rotates and may mirror, and its correlation."""
    products = np.stack([(first.conj() * second).sum(axis=1), (first * second).sum(axis=1)], axis=1)
    by_angle = _by_angle(products).reshape(len(first), -1)
    is_mirrored, step = np.divmod(by_angle.argmax(axis=1), _ANGLES)
    cos, sin, sign = np.cos(2 * np.pi * step / _ANGLES), np.sin(2 * np.pi * step / _ANGLES), 1 - 2 * is_mirrored
    poses = np.array([[cos, -sign * sin, 0 * cos], [sin, sign * cos, 0 * cos]], np.float32).transpose(2, 0, 1)
    return poses, by_angle.max(axis=1) / (_length(first) * _length(second))


def rotation_scores(first: Array, second: Array) -> Array:
    """Returns the correlation at the best rotation of each of the first ring spectra with each of the second."""
    own, others = first.transpose(2, 0, 1), second.transpose(2, 1, 0)
    products = np.stack([own.conj() @ others, own @ others]).transpose(2, 3, 0, 1)
    return _by_angle(products).max(axis=(2, 3)) / np.outer(_length(first), _length(second))


def best_shifts(first: Array, second: Array) -> tuple[Array, Array]:
    """Returns for pairs of reliefs the best pose that only shifts, and its correlation."""
    size, shifts = (_PADDED, _PADDED), np.arange(-_MOST_SHIFT, _MOST_SHIFT + 1)
    sums = np.fft.irfft2(np.fft.rfft2(first, size).conj() * np.fft.rfft2(second, size), size)[:, shifts][:, :, shifts]
    shares = np.sqrt(1 - np.abs(shifts) / SIDE)
    scores = (sums / np.outer(shares, shares)).reshape(len(first), -1)
    poses = np.tile(np.eye(2, 3, dtype=np.float32), (len(first), 1, 1))
    poses[:, :, 2] = shifts[np.column_stack(np.divmod(scores.argmax(axis=1), len(shifts)))]
    return poses, scores.max(axis=1) / (_length(first) * _length(second))


def searched(first: Array, second: Array, aspects: Array) -> Array:
    """Returns for pairs of signatures the best of many poses: each turn, tilt and zoom, with any shift.

    `aspects` are the first images' widths over their heights. A wide image's signature is sheared when it is tilted.
    """
    first, large = relief(first), _enlarged(relief(second))
    stretch = np.array([[aspects**0, aspects], [1 / aspects, aspects**0]]).transpose(2, 0, 1)
    tilts = [stretch * [[np.cos(own), -np.sin(own)], [np.sin(own), np.cos(own)]] for own in np.radians(_TILTS)]
    changes = [*tilts, *(zoom * TURNS[0] for zoom in _ZOOMS)]
    best, best_scores = np.zeros((len(first), 2, 3), np.float32), np.full(len(first), -np.inf)
    for start in (*TURNS, *(turn @ change for turn in TURNS[:2] for change in changes)):
        poses = np.zeros_like(best)
        poses[:, :, :2] = start
        shifts, scores = best_shifts(first, np.multiply(*_moved(large, poses)))
        poses[:, :, 2:] = poses[:, :, :2] @ shifts[:, :, 2:]
        best[scores > best_scores] = poses[scores > best_scores]
        best_scores = np.maximum(scores, best_scores)
    return best


def fitted(first: Array, second: Array, poses: Array) -> tuple[Array, Array]:
    """Improves the poses of pairs of signatures, and returns them with the likeness where the two overlap.

    The likeness is the correlation of their detail. It has to hold away from strong edges too, since two hands or two
    digits share an outline.
    """
    poses = _refined(relief(first), relief(second), poses)
    moved, is_inside = _moved(_enlarged(second), poses)
    is_shared = is_inside[:, 2:, 2:] & is_inside[:, :-2, :-2] & is_inside[:, 2:, :-2] & is_inside[:, :-2, 2:]
    details = np.array([_detail(first), _detail(moved)]) * is_shared
    slopes = np.sqrt(blurred(np.square(np.gradient(first, axis=(1, 2))).sum(axis=0), 0.7))[:, 1:-1, 1:-1]
    calm = details / (1 + (slopes / (2 * np.quantile(slopes, 0.35, axis=(1, 2), keepdims=True) + 6)) ** 2)
    both = [(one * other).sum(axis=(1, 2)) / (_length(one) * _length(other)) for one, other in (details, calm)]
    return poses, np.where(np.minimum(*map(_length, calm)) ** 2 >= _LEAST_DETAIL, np.minimum(*both), 0)


def is_pattern(signatures: Array) -> Array:
    """Marks the images whose detail matches itself when shifted or turned, as a weave or a wheel does."""
    detail = _detail(signatures)
    sums = np.fft.irfft2(np.abs(np.fft.rfft2(detail, (_PADDED, _PADDED))) ** 2)
    shifts = np.arange(-_MOST_SHIFT // 2, _MOST_SHIFT // 2 + 1)
    shares = 1 - np.abs(shifts) / detail.shape[1]
    shifted = (sums[:, shifts][:, :, shifts] / np.outer(shares, shares))[:, np.hypot(*np.ix_(shifts, shifts)) > 2.5]
    turned = (detail * detail[:, ::-1, ::-1]).sum(axis=(1, 2))
    return np.maximum(shifted.max(axis=1) / _SHIFTED_PATTERN, turned / _TURNED_PATTERN) > _length(detail) ** 2


def is_turned(poses: Array, degrees: float) -> Array:
    """Marks the poses that mirror, or that rotate by more than so many degrees."""
    angles = np.arctan2(poses[:, 1, 0] - poses[:, 0, 1], poses[:, 0, 0] + poses[:, 1, 1])
    return (np.linalg.det(poses[:, :, :2]) < 0) | (np.abs(angles) > np.radians(degrees))


def _detail(signatures: Array) -> Array:
    """Returns the mixed derivative, in which borders and stripes vanish, with strong edges counting like weak ones."""
    twist = signatures[:, 2:, 2:] + signatures[:, :-2, :-2] - signatures[:, 2:, :-2] - signatures[:, :-2, 2:]
    return twist / (np.abs(twist) + 2.8)


def _by_angle(products: Array) -> Array:
    """Turns products of ring spectra, with the harmonics last, into the correlation at each angle."""
    phases = np.outer(np.arange(1, _HARMONICS + 1), np.arange(_ANGLES)) * (2 * np.pi / _ANGLES)
    waves = np.stack([np.cos(phases), -np.sin(phases)], axis=1).reshape(-1, _ANGLES).astype(np.float32)
    parts = np.ascontiguousarray(products).view(np.float32)
    return (parts.reshape(-1, len(waves)) @ waves).reshape(*parts.shape[:-1], _ANGLES)


def _refined(first: Array, second: Array, poses: Array) -> Array:
    """Fits the poses of pairs of reliefs by the method of Lucas and Kanade, which adds zoom and shear."""
    slopes = np.stack([np.gradient(first, axis=axis) for axis in (1, 2)], axis=1).reshape(len(first), 2, 1, -1)
    effects, large = (slopes * _CELLS).reshape(len(first), 6, -1), _enlarged(second)
    for _ in range(_STEPS):
        moved, is_inside = _moved(large, poses)
        seen = effects * is_inside.reshape(len(first), 1, -1)
        errors = (first - moved).reshape(len(first), -1, 1)
        steps = np.linalg.solve(seen @ effects.transpose(0, 2, 1) + np.eye(6, dtype=np.float32), seen @ errors)
        poses = poses + poses[:, :, :2] @ steps.reshape(-1, 2, 3)
    return poses


def _moved(large: Array, poses: Array) -> tuple[Array, Array]:
    """Returns enlarged signatures as the poses see them, and which cells lie inside."""
    places = poses @ _CELLS
    is_inside = (np.abs(places) < SIDE / 2 - 0.25).all(axis=1)
    rows, columns = ((places + SIDE / 2) * _ZOOM).clip(0, SIDE * _ZOOM - 1).astype(np.intp).transpose(1, 0, 2)
    points = (np.arange(len(large))[:, None] * SIDE * _ZOOM + rows) * SIDE * _ZOOM + columns
    return large.take(points).reshape(-1, SIDE, SIDE), is_inside.reshape(-1, SIDE, SIDE)


def _length(stack: Array) -> Array:
    return np.linalg.norm(stack.reshape(len(stack), -1), axis=1).clip(1e-6)


def _enlarged(signatures: Array) -> Array:
    weights = _interpolation((np.arange(SIDE * _ZOOM) + 0.5) / _ZOOM - 0.5)
    return weights @ signatures @ weights.T


def _interpolation(places: Array) -> Array:
    """Returns each cell's weight at each of these places along an axis, by Lanczos's kernel."""
    distances = np.subtract.outer(places, np.arange(SIDE))
    weights = np.sinc(distances) * np.sinc(distances / 3) * (np.abs(distances) < 3)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@cache
def _ring_waves() -> Array:
    """Returns the matrix that takes a signature's cells to the real and imaginary parts of its ring spectrum."""
    angles = 2 * np.pi * np.arange(_ANGLES) / _ANGLES
    rings = []
    for radius in _RADII:
        rows, columns = (_interpolation(_CENTER + radius * wave(angles)) for wave in (np.cos, np.sin))
        points = (rows[:, :, None] * columns[:, None, :]).reshape(_ANGLES, -1)
        rings.append(np.sqrt(radius) * np.fft.rfft(points.T)[:, 1 : _HARMONICS + 1])
    return np.hstack(rings).astype(np.complex64, order="C").view(np.float32)

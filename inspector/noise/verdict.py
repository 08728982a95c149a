"""This module weighs the evidence of all masks. A value is noise only if no mask shows it to be a class."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array, Codes
from inspector.dataset.masks.reading import Reading
from inspector.noise.damage import Damage
from inspector.noise.evidence import CALM, CORE, CROWDED, DAMAGE, DEEP, RUNS
from inspector.noise.levels import SHIFT, find_levels
from inspector.noise.space import MOST_ENDS, distance, hull_distance, is_mix, points_of

_BULKY_PIXELS = 32
_BULKY_RUN = 3
_SOLID_DEEP = 4
_SOLID_SHARE = 0.25
_LARGE_DEEP = 32
_LARGE_SHARE = 0.1
_MINOR_SHARE = 0.02
_CROWDED_SHARE = 0.25
_SMALL_SHARE = 0.1
_MOST_SMALL = 512
_OVERSHOOT = 0.25
_MOST_THIN = 16
_MOST_TESTED = 20_000
_HALF_CONTRAST = 128


@dataclass(frozen=True, eq=False)
class _Rows:
    """Each array but `points` has one row for each entry of each mask."""

    points: Array
    """This holds the point of each distinct value."""
    value: Array
    samples: Array
    counts: Array
    evidence: Array
    damage: Array

    def total(self, chosen: Array, weights: Array | None = None) -> Array:
        """Sums `weights` over the chosen rows for each value. Without weights, it counts those rows."""
        return np.bincount(self.value[chosen], None if weights is None else weights[chosen], len(self.points))


def find_noise(
    entries: Codes, places: Array, samples: Array, counts: Array, evidence: Array, lossy: Array, reading: Reading
) -> Array:
    """Returns whether each of a dataset's sorted `entries` is noise.

    The next five have a row for each entry of each mask: its position in `entries`, its sample, its pixels, its row
    of the `survey`, and whether the file is lossy.
    """
    if not len(places) or not (lossy.any() or evidence[:, DAMAGE].any()):
        return np.zeros(len(entries), bool)
    codes, value_of_entry = np.unique(reading.values(entries), return_inverse=True)
    damage = np.where(lossy, Damage.COMPRESSED, evidence[:, DAMAGE])
    rows = _Rows(points_of(codes), value_of_entry[places], samples, counts, evidence, damage)
    is_class = _in_clean_masks(rows)
    is_class[_solid_in_blended_masks(rows, is_class)] = True
    is_class[_in_compressed_masks(rows, is_class)] = True
    is_class[_small_in_blended_masks(rows, is_class)] = True
    is_class[_thin_in_blended_masks(rows, is_class)] = True
    is_class[_thin_in_compressed_masks(rows, is_class)] = True
    return ~is_class[value_of_entry]


def _in_clean_masks(rows: _Rows) -> Array:
    """Marks the values of clean masks. If most masks are blended, a thin value must win a vote of the masks."""
    clean, blended = rows.damage == Damage.NONE, rows.damage == Damage.BLENDED
    clean_files = rows.total(clean)
    has_borders = np.bincount(rows.samples)[rows.samples] > 1
    if len(np.unique(rows.samples[blended])) <= len(np.unique(rows.samples[clean & has_borders])):
        return clean_files > 0
    # A blended mask with few borders can pass for a clean one.
    bulky = rows.counts >= np.maximum(_BULKY_PIXELS, _BULKY_RUN * rows.evidence[:, RUNS])
    return (rows.total(clean & bulky) > 0) | (clean_files >= rows.total(blended).clip(min=1))


def _solid_in_blended_masks(rows: _Rows, is_class: Array) -> Array:
    """Returns the values with solid regions. A large one suffices, as blends may hit a class's number too."""
    deep, share = rows.evidence[:, DEEP], rows.evidence[:, CORE] / rows.counts
    solid = ((deep >= _SOLID_DEEP) & (share >= _SOLID_SHARE)) | ((deep >= _LARGE_DEEP) & (share >= _LARGE_SHARE))
    found = np.flatnonzero(rows.total(solid & (rows.damage == Damage.BLENDED)))
    return found[~_are_shades(rows, found, np.union1d(found, np.flatnonzero(is_class)))]


def _are_shades(rows: _Rows, tested: Array, classes: Array) -> Array:
    """Marks the values that are almost the color of a far larger class, as overshoot leaves them."""
    if rows.points.shape[1] == 1:
        return np.zeros(len(tested), bool)
    pixels = np.bincount(rows.value, rows.counts, len(rows.points))
    shades = np.zeros(len(tested), bool)
    for major in classes[np.argsort(-pixels[classes], kind="stable")[:MOST_ENDS]]:
        is_near = distance(rows.points[tested], rows.points[major]) <= SHIFT
        shades |= is_near & (pixels[tested] < _MINOR_SHARE * pixels[major])
    return shades


def _in_compressed_masks(rows: _Rows, is_class: Array) -> list[int]:
    compressed = rows.damage == Damage.COMPRESSED
    if not compressed.any():
        return []
    deep, calm = (rows.total(compressed, rows.evidence[:, column]) for column in (DEEP, CALM))
    return find_levels(rows.points, deep, calm, rows.total(compressed, rows.counts), rows.points[is_class])


def _small_in_blended_masks(rows: _Rows, is_class: Array) -> list[int]:
    """Returns the small patches and isolated pixels that are not a mix of two other classes."""
    blended = rows.damage == Damage.BLENDED
    pixels = rows.total(blended, rows.counts)
    has_core = rows.total(blended & (rows.evidence[:, CORE] >= _SMALL_SHARE * rows.counts)) > 0
    is_apart = rows.total(blended, rows.evidence[:, CROWDED]) < _CROWDED_SHARE * pixels
    small = np.flatnonzero((has_core | is_apart) & ~is_class)
    small = small[np.argsort(-pixels[small], kind="stable")[:_MOST_SMALL]]
    small = small[~_are_shades(rows, small, np.flatnonzero(is_class))]
    ends = np.concatenate([rows.points[is_class], rows.points[small]])
    return [int(at) for at in small if not is_mix(rows.points[at], ends)]


def _thin_in_blended_masks(rows: _Rows, is_class: Array) -> list[int]:
    """Returns thin classes without a pure patch: values that no mix of classes reaches, even by overshoot."""
    pixels = rows.total(rows.damage == Damage.BLENDED, rows.counts) * ~is_class
    tested = np.argsort(-pixels, kind="stable")[: min(_MOST_TESTED, np.count_nonzero(pixels))]
    corners, found = rows.points[is_class], list[int]()
    while len(tested) and 0 < len(corners) <= MOST_ENDS and len(found) < _MOST_THIN:
        distances = hull_distance(rows.points[tested], corners)
        beyond = distances > _OVERSHOOT * np.linalg.norm(np.ptp(corners, axis=0))
        if beyond.any():
            found.append(int(tested[distances.argmax()]))
        corners, tested = np.concatenate([corners, rows.points[found[-1:]]]), tested[beyond]
    return found


def _thin_in_compressed_masks(rows: _Rows, is_class: Array) -> list[int]:
    """Returns the value furthest from the background if nothing else is solid, as in a mask of thin lines."""
    if is_class.sum() != 1:
        return []
    distances = distance(rows.points, rows.points[is_class])
    return [int(distances.argmax())] if distances.max() >= _HALF_CONTRAST else []

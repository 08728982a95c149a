"""Weighs the evidence of all masks. A value is noise only if no mask shows it to be a class."""

from dataclasses import dataclass

import numpy as np

from inspector.dataset.reading import Reading
from inspector.noise.damage import Damage
from inspector.noise.evidence import CALM, CORE, CROWDED, DAMAGE, DEEP, RUNS
from inspector.noise.levels import find_levels
from inspector.noise.space import apart, is_mix, points_of
from inspector.values import Array, Codes

_BULKY_PIXELS = 32
_BULKY_RUN = 3
_SOLID_DEEP = 4
_SOLID_SHARE = 0.25
_SMALL_SHARE = 0.1
_MOST_SMALL = 512
_OVERSHOOT = 0.5


@dataclass(frozen=True, eq=False)
class _Rows:
    """One row for each entry of each mask."""

    points: Array
    """Of each value."""
    value: Array
    samples: Array
    counts: Array
    evidence: Array
    damage: Array

    def total(self, chosen: Array, weights: Array | None = None) -> Array:
        """For each value, the sum of `weights` over the chosen rows, or else their number."""
        return np.bincount(self.value[chosen], None if weights is None else weights[chosen], len(self.points))


def find_noise(
    entries: Codes, slots: Array, samples: Array, counts: Array, evidence: Array, lossy: Array, reading: Reading
) -> Array:
    """Whether each of a dataset's sorted `entries` is noise.

    The next five have a row for each entry of each mask: its position in `entries`, its sample, its pixels, its row
    of the `survey`, and whether the file is lossy.
    """
    if not len(slots) or not (lossy.any() or evidence[:, DAMAGE].any()):
        return np.zeros(len(entries), bool)
    codes, value_of_entry = np.unique(reading.values(entries), return_inverse=True)
    damage = np.where(lossy, Damage.COMPRESSED, evidence[:, DAMAGE])
    rows = _Rows(points_of(codes), value_of_entry[slots], samples, counts, evidence, damage)
    is_class = _in_clean_masks(rows) | _solid_in_blended_masks(rows)
    is_class[_in_compressed_masks(rows, is_class)] = True
    is_class[_small_in_blended_masks(rows, is_class)] = True
    is_class[_peak_of_thin_lines(rows, is_class)] = True
    return ~is_class[value_of_entry]


def _in_clean_masks(rows: _Rows) -> Array:
    """Where most masks are blended, one may have too little border to show it, so its thin values go to a vote."""
    clean, blended = rows.damage == Damage.NONE, rows.damage == Damage.BLENDED
    clean_files = rows.total(clean)
    has_borders = np.bincount(rows.samples)[rows.samples] > 1
    if len(np.unique(rows.samples[blended])) <= len(np.unique(rows.samples[clean & has_borders])):
        return clean_files > 0
    bulky = rows.counts >= np.maximum(_BULKY_PIXELS, _BULKY_RUN * rows.evidence[:, RUNS])
    return (rows.total(clean & bulky) > 0) | (clean_files >= rows.total(blended).clip(min=1))


def _solid_in_blended_masks(rows: _Rows) -> Array:
    solid = (rows.evidence[:, DEEP] >= _SOLID_DEEP) & (rows.evidence[:, CORE] >= _SOLID_SHARE * rows.counts)
    return rows.total(solid & (rows.damage == Damage.BLENDED)) > 0


def _in_compressed_masks(rows: _Rows, is_class: Array) -> list[int]:
    compressed = rows.damage == Damage.COMPRESSED
    if not compressed.any():
        return []
    deep, calm = (rows.total(compressed, rows.evidence[:, column]) for column in (DEEP, CALM))
    return find_levels(rows.points, deep, calm, rows.total(compressed, rows.counts), rows.points[is_class])


def _small_in_blended_masks(rows: _Rows, is_class: Array) -> list[int]:
    """Small patches, and pixels that keep apart from the blends, are classes unless two others mix to them."""
    blended = rows.damage == Damage.BLENDED
    pixels = rows.total(blended, rows.counts)
    has_core = rows.total(blended & (rows.evidence[:, CORE] >= _SMALL_SHARE * rows.counts)) > 0
    is_apart = 2 * rows.total(blended, rows.evidence[:, CROWDED]) < pixels
    small = np.flatnonzero((has_core | is_apart) & ~is_class)
    small = small[np.argsort(-pixels[small], kind="stable")[:_MOST_SMALL]]
    ends = np.concatenate([rows.points[is_class], rows.points[small[has_core[small]]]])
    return [int(at) for at in small if not is_mix(rows.points[at], ends)]


def _peak_of_thin_lines(rows: _Rows, is_class: Array) -> list[int]:
    """Blends need two classes. If only the background is solid, the value furthest from it is the other."""
    if is_class.sum() != 1:
        return []
    distances = apart(rows.points, rows.points[is_class])
    has_blends = (rows.damage == Damage.BLENDED).any()
    return [int(distances.argmax())] if has_blends or distances.max() > _OVERSHOOT * 255 else []

"""This module lists the values that a mask's pixels may have had before the damage."""

from dataclasses import dataclass

import numpy as np

from inspector.basics import values
from inspector.basics.values import INTEGER, Array, Codes, Value
from inspector.dataset.masks.mask import Mask
from inspector.dataset.masks.reading import Reading
from inspector.noise.damage import Damage
from inspector.noise.evidence import CALM, CROWDED, DAMAGE, DEEP
from inspector.noise.levels import SMALL_SHIFT, find_levels
from inspector.noise.space import ROUNDING, distance, hull_distance, is_mix, points_of
from inspector.palette import UNMAPPED, Palette
from inspector.repair.ripples import find_ripples

NONE = -1
_MOST_TESTED = 512


@dataclass(frozen=True, eq=False)
class Candidates:
    """The palette's values come first, and then the mask's unresolved values, which are neither mapped nor noise."""

    points: Array
    indices: Array
    entry_points: Array
    exact: Array
    """This holds the candidate that each entry equals, or NONE."""
    unresolved: tuple[Value, ...]
    is_compressed: bool

    @classmethod
    def of(
        cls, mask: Mask, indices: Array, noise: Array, reading: Reading, palette: Palette, evidence: Array
    ) -> "Candidates":
        stored, mapped = reading.values(mask.entries), indices != UNMAPPED
        listed, listed_indices = listed_values(palette, reading)
        # A mapped entry comes first: it may have matched in a way that its value does not show.
        codes, first = np.unique(np.concatenate([stored[mapped], listed]), return_index=True)
        known_indices = np.concatenate([indices[mapped], listed_indices])[first]
        entry_points, points = np.split(points_of(np.concatenate([stored, codes])), [len(stored)])
        unresolved = _find_unresolved(entry_points, mask.counts, evidence, mapped, noise, points)
        is_compressed = bool(evidence[0, DAMAGE] == Damage.COMPRESSED)
        if len(unresolved) and not is_compressed:
            is_ripple = find_ripples(entry_points, mask.counts, evidence, points)[unresolved]
            unresolved, is_compressed = unresolved[~is_ripple], bool(is_ripple.any())
        exact = np.where(mapped, np.searchsorted(codes, stored), NONE)
        exact[unresolved] = len(codes) + np.arange(len(unresolved))
        return cls(
            np.concatenate([points, entry_points[unresolved]]),
            np.concatenate([known_indices, np.full(len(unresolved), palette.ignore_index)]),
            entry_points,
            exact,
            tuple(map(values.decode, np.unique(stored[unresolved]).tolist())),
            is_compressed,
        )


def listed_values(palette: Palette, reading: Reading) -> tuple[Codes, Codes]:
    """Returns the palette's values that masks can hold under this reading, and their class indices."""
    codes, indices = values.encode_all(palette.mapping), np.fromiter(palette.mapping.values(), np.int64)
    is_number, looks = values.kind_of(codes) == INTEGER, values.colors_of(codes)
    if reading.gray:
        usable = is_number if is_number.any() else (looks[:, :3] == looks[:, :1]).all(axis=1)
    else:
        usable = ~is_number | (is_number.all() & (looks[:, 0] >= 0) & (looks[:, 0] <= 255))
    return reading.values(codes[usable]), indices[usable]


def _find_unresolved(points: Array, counts: Array, evidence: Array, mapped: Array, noise: Array, known: Array) -> Array:
    """Returns the slots of the entries that have no class and are not noise, so that no repair may map them.

    `known` holds the palette's points, and the other arrays have a row for each entry.
    """
    if evidence[0, DAMAGE] == Damage.COMPRESSED:
        # A class's exact color says nothing here: it may be missing from its region, or be a ripple of another.
        levels = find_levels(points, evidence[:, DEEP], evidence[:, CALM], counts, known)
        shifted = [at for at in levels if noise[at] and (distance(known, points[at]) <= SMALL_SHIFT).any()]
        return np.array([at for at in levels if not mapped[at] and at not in shifted], np.intp)
    if not len(known):
        return np.flatnonzero(~noise if not noise.all() else counts == counts.max())
    unresolved = np.flatnonzero(~mapped & ~noise)
    if evidence[0, DAMAGE] == Damage.NONE or len(unresolved) > _MOST_TESTED:
        return unresolved
    return unresolved[[not _is_blend(points[at], counts[at], evidence[at], known) for at in unresolved]]


def _is_blend(point: Array, count: int, evidence: Array, known: Array) -> bool:
    """Returns whether an entry is a mix of the palette's colors, as a smoothed thin line is.

    Nearly every number lies between two others, so a number must also lie among blends.
    """
    if evidence[DEEP]:
        return False
    if 2 * evidence[CROWDED] > count:
        return bool(hull_distance(point[None], known)[0] <= ROUNDING)
    return len(point) > 1 and is_mix(point, known)

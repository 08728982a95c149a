"""This module detects whether a mask was smoothed or compressed, from the pixels along all of its borders."""

from enum import IntEnum

import numpy as np

from inspector.basics import values
from inspector.basics.values import INDEXED, Array
from inspector.dataset.masks.mask import Mask
from inspector.noise.gaps import FEWEST_BORDERS, Gaps, Lines
from inspector.noise.pixels import Pixels
from inspector.noise.space import ROUNDING, distance, on_line, points_of

_THIN_RUN = 2
_THIN_SHARE = 0.05
_MANY_VALUES = 6
_SOFT_SHARE = 0.2
_INDEX_CONTRAST = 64
_INDEX_SOFT_SHARE = 0.4
_MIRRORED_SHARE = 0.5
_LOOSE_SHARE = 0.1
_HUMP_SHARE = 0.4
_OVERSHOOT = 0.3
_OFF_LINE = 0.1
_RIPPLE = 6
_RIPPLE_SPAN = 12
_RIPPLE_TURNS = 0.2
_FEWEST_RIPPLES = 0.5
_MOST_RINGING = 2.6
_HUMP_VALUES = 3


class Damage(IntEnum):
    NONE = 0
    BLENDED = 1
    COMPRESSED = 2


def damage_of(mask: Mask, runs: Array) -> Damage:
    """Classifies a mask's damage. `runs` holds the number of runs of each entry."""
    if mask.header.lossy:
        return Damage.COMPRESSED
    if not _is_suspicious(mask, runs):
        return Damage.NONE
    lines = Lines.of(Pixels(mask))
    spaces = [points_of(mask.entries)]
    if values.kind_of(mask.entries[:1])[0] == INDEXED:
        # A palette file was smoothed either as colors or as indices.
        spaces.append(values.numbers_of(mask.entries)[:, None].astype(np.float64))
    return max(_damage_along(lines, points) for points in spaces)


def _is_suspicious(mask: Mask, runs: Array) -> bool:
    """Returns whether some entries come mostly in very short runs. This cheap test clears most masks."""
    if len(mask.entries) < 3:
        return False
    if len(mask.run_slots) < mask.header.height:
        return True  # The borders are horizontal, so only the columns cross them.
    thin = 2 * np.bincount(mask.run_slots[mask.run_lengths <= _THIN_RUN], minlength=len(runs)) > runs
    return bool(thin.sum() >= _MANY_VALUES or runs[thin].sum() >= _THIN_SHARE * len(mask.run_slots))


def _damage_along(lines: Lines, points: Array) -> Damage:
    gaps = Gaps.of(lines, points)
    if gaps is None:
        return Damage.NONE
    ripples = _ripples(gaps)
    # A Lanczos resize rings too, but only once or twice at a border.
    if ripples < _MOST_RINGING and (_has_ramps(gaps) or _has_humps(gaps)):
        return Damage.BLENDED
    return Damage.COMPRESSED if ripples >= _FEWEST_RIPPLES else Damage.NONE


def _ripples(gaps: Gaps) -> float:
    """Returns the ripples per gap: the tiny steps up and down that compression leaves on both sides of an edge."""
    exits = np.concatenate([gaps.before, gaps.after - 1])
    step = np.median(distance(gaps.points[exits], gaps.points[exits + 1]))
    thin = gaps.runs[gaps.thin]
    distinct = gaps.points[thin[np.unique(gaps.lines.slots[thin], return_index=True)[1]]]
    if step > _RIPPLE or len(distinct) < _MANY_VALUES:
        return 0
    ordered = np.sort(distinct, axis=0)
    # The outermost two may be ignore values.
    span = (ordered[-3] - ordered[2]).max()
    tiny = np.abs(np.hstack(gaps.steps)).max(axis=1) <= _RIPPLE
    ripples = int((gaps.turns & tiny).sum())
    if span < _RIPPLE_SPAN * max(step, 2) or ripples < _RIPPLE_TURNS * tiny.sum():
        return 0
    return ripples / len(gaps.before)


def _has_ramps(gaps: Gaps) -> bool:
    """Returns whether borders lead from one solid region to the next through mixes of the two."""
    start, end = gaps.points[gaps.before][gaps.gap], gaps.points[gaps.after][gaps.gap]
    along, off = on_line(gaps.points[gaps.runs], start, end)
    contrast = distance(start, end)
    strays = (np.abs(along - 0.5) > 0.5 + _OVERSHOOT) | (off > ROUNDING + _OFF_LINE * contrast) | (contrast == 0)
    mixes = (along > 0) & (along < 1) & gaps.thin
    soft = (gaps.count(strays) == 0) & (gaps.count(mixes) > 0) & gaps.could_blend()
    if soft.sum() < FEWEST_BORDERS:
        return False
    chosen = mixes & soft[gaps.gap]
    are_indices = gaps.points.shape[1] == 1 and np.median(contrast[chosen]) < _INDEX_CONTRAST
    if are_indices and _are_outlines(gaps, chosen, along):
        return False
    variety = _variety(gaps, chosen)
    # A gray level between two others may be an outline, as in a trimap. A color is hardly an exact mix by chance.
    is_exact_color = gaps.points.shape[1] > 1 and np.median(off[soft[gaps.gap]]) <= ROUNDING
    is_common = soft.sum() >= (_INDEX_SOFT_SHARE if are_indices else _SOFT_SHARE) * (len(soft) + gaps.hard)
    return variety >= _MANY_VALUES or bool(is_common and (variety > 1 or is_exact_color))


def _are_outlines(gaps: Gaps, chosen: Array, along: Array) -> bool:
    """Returns whether the chosen runs are drawn outlines, whose index lies between its neighbors' by chance.

    An outline keeps its value along the border. A blend breaks into pieces where the border turns, and is symmetric
    where it is straight.
    """
    counts, gap = gaps.count(chosen), gaps.gap[chosen]
    is_mirrored = (counts > 1) & np.isclose(np.bincount(gap, along[chosen], len(counts)), counts / 2)
    runs = gaps.runs[chosen & (gaps.lines.lengths[gaps.runs] == 1)]
    loose_ends = gaps.lines.pixels.equal_neighbors(gaps.lines.starts[runs]) < 2
    return bool(is_mirrored[gap].mean() < _MIRRORED_SHARE and loose_ends.sum() < _LOOSE_SHARE * len(runs))


def _variety(gaps: Gaps, chosen: Array) -> int:
    """Returns the largest number of values that the chosen runs have between any one pair of regions."""
    slots, gap = gaps.lines.slots, gaps.gap[chosen]
    pairs = np.sort([slots[gaps.before[gap]], slots[gaps.after[gap]]], axis=0)
    pair = np.unique(pairs[0] * len(gaps.lines.bulky) + pairs[1], return_inverse=True)[1]
    distinct = np.unique(slots[gaps.runs[chosen]] * len(pair) + pair)
    return int(np.bincount(distinct % len(pair)).max())


def _has_humps(gaps: Gaps) -> bool:
    """Detects smoothed thin lines, which rise from the background through several values and fall back."""
    returns = gaps.lines.slots[gaps.before] == gaps.lines.slots[gaps.after]
    base = gaps.points[gaps.before][gaps.gap]
    off = on_line(gaps.points[gaps.runs], base, gaps.points[gaps.runs + 1])[1]
    is_last = gaps.runs + 1 == gaps.after[gaps.gap]
    strays = ~is_last & (off > ROUNDING + _OFF_LINE * distance(gaps.points[gaps.runs], base))
    single_peak = (gaps.count(gaps.turns) == 1) & (gaps.count(strays) == 0)
    humps = returns & single_peak & (gaps.after - gaps.before > 2) & gaps.could_blend()
    if humps.sum() < max(FEWEST_BORDERS, _HUMP_SHARE * (len(humps) + gaps.hard)):
        return False
    return _variety(gaps, humps[gaps.gap] & gaps.thin) >= _HUMP_VALUES

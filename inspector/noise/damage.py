"""Whether a mask's borders were smoothed or compressed. One value cannot tell, but all borders together can."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from inspector import values
from inspector.dataset.mask import Mask
from inspector.noise.lines import Lines
from inspector.noise.pixels import Pixels
from inspector.noise.space import apart, on_line, points_of
from inspector.values import INDEXED, Array

_THIN_RUN = 2
_THIN_SHARE = 0.05
_MANY_VALUES = 6
_FEWEST_BORDERS = 6
_SOFT_SHARE = 0.2
_HUMP_SHARE = 0.4
_LONGEST_RAMP = 32
_OVERSHOOT = 0.3
_OFF_LINE = 0.1
_ROUNDING = 1.5
_RIPPLE = 6
_RIPPLE_SPAN = 12
_RIPPLE_TURNS = 0.3


class Damage(IntEnum):
    NONE = 0
    BLENDED = 1
    COMPRESSED = 2


def damage_of(mask: Mask, runs: Array) -> Damage:
    """`runs` counts the runs of each entry."""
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
    """All that most masks pay: noise has entries that mostly come in very short runs."""
    if len(mask.entries) < 3:
        return False
    if len(mask.run_slots) < mask.header.height:
        return True  # The borders lie flat, and only the columns cross them.
    thin = 2 * np.bincount(mask.run_slots[mask.run_lengths <= _THIN_RUN], minlength=len(runs)) > runs
    return bool(thin.sum() >= _MANY_VALUES or runs[thin].sum() >= _THIN_SHARE * len(mask.run_slots))


def _damage_along(lines: Lines, points: Array) -> Damage:
    gaps = _Gaps.of(lines, points)
    if gaps is None:
        return Damage.NONE
    if _has_ripples(gaps):
        return Damage.COMPRESSED
    return Damage.BLENDED if _has_ramps(gaps) or _has_humps(gaps) else Damage.NONE


@dataclass(frozen=True, eq=False)
class _Gaps:
    """The stretches between solid regions that hold other runs. `runs` lists those, and `gap` says whose they are."""

    lines: Lines
    points: Array
    """Of every run of the lines."""
    before: Array
    after: Array
    runs: Array
    gap: Array
    hard: int
    """The borders at which two solid regions of distant values touch."""

    @classmethod
    def of(cls, lines: Lines, points: Array) -> "_Gaps | None":
        before, after = lines.gaps()
        points, sizes = points[lines.slots], after - before - 1
        hard = int(((sizes == 0) & (apart(points[before], points[after]) > 1)).sum())
        before, after, sizes = before[sizes > 0], after[sizes > 0], sizes[sizes > 0]
        if len(sizes) < _FEWEST_BORDERS:
            return None
        gap = np.repeat(np.arange(len(sizes)), sizes)
        runs = np.arange(len(gap)) - (np.cumsum(sizes) - sizes)[gap] + before[gap] + 1
        return cls(lines, points, before, after, runs, gap, hard)

    @property
    def thin(self) -> Array:
        return ~self.lines.bulky[self.lines.slots[self.runs]]

    @property
    def steps(self) -> tuple[Array, Array]:
        """The change into each run, and out of it."""
        here = self.points[self.runs]
        return here - self.points[self.runs - 1], self.points[self.runs + 1] - here

    @property
    def turns(self) -> Array:
        return np.multiply(*self.steps).sum(axis=1) < 0

    def count(self, chosen_runs: Array) -> Array:
        return np.bincount(self.gap[chosen_runs], minlength=len(self.before))

    def could_blend(self) -> Array:
        """Rings of consecutive indices never skip a value, and bands that were drawn are wider than a pixel."""
        skips = np.abs(np.hstack(self.steps)).max(axis=1) > 1
        narrow = self.thin & (self.lines.lengths[self.runs] == 1)
        return (self.count(skips) > 0) & (self.count(narrow) > 0) & (self.after - self.before <= _LONGEST_RAMP)


def _has_ripples(gaps: _Gaps) -> bool:
    """Compression leaves each solid region by tiny steps up and down, on both sides of a strong edge."""
    exits = np.concatenate([gaps.before, gaps.after - 1])
    step = np.median(apart(gaps.points[exits], gaps.points[exits + 1]))
    thin = gaps.runs[gaps.thin]
    distinct = gaps.points[thin[np.unique(gaps.lines.slots[thin], return_index=True)[1]]]
    if step > _RIPPLE or len(distinct) < _MANY_VALUES:
        return False
    ordered = np.sort(distinct, axis=0)
    # The outermost two may be ignore values.
    span = (ordered[-3] - ordered[2]).max()
    tiny = np.abs(np.hstack(gaps.steps)).max(axis=1) <= _RIPPLE
    restless = (gaps.turns & tiny).sum() >= max(_RIPPLE_TURNS * tiny.sum(), len(gaps.before) / 2)
    return bool(span >= _RIPPLE_SPAN * max(step, 2) and restless)


def _has_ramps(gaps: _Gaps) -> bool:
    """Smoothing leads from one solid region to another through mixes of the two."""
    start, end = gaps.points[gaps.before][gaps.gap], gaps.points[gaps.after][gaps.gap]
    along, off = on_line(gaps.points[gaps.runs], start, end)
    contrast = apart(start, end)
    strays = (np.abs(along - 0.5) > 0.5 + _OVERSHOOT) | (off > _ROUNDING + _OFF_LINE * contrast) | (contrast == 0)
    mixes = (along > 0) & (along < 1) & gaps.thin
    soft = (gaps.count(strays) == 0) & (gaps.count(mixes) > 0) & gaps.could_blend()
    if soft.sum() < _FEWEST_BORDERS:
        return False
    variety = _variety(gaps, mixes & soft[gaps.gap])
    # One gray level between two others is as likely an outline, as in a trimap. A color is there by no such chance.
    is_exact_color = gaps.points.shape[1] > 1 and np.median(off[soft[gaps.gap]]) <= _ROUNDING
    is_common = soft.sum() >= _SOFT_SHARE * (len(soft) + gaps.hard)
    return variety >= _MANY_VALUES or bool(is_common and (variety > 1 or is_exact_color))


def _variety(gaps: _Gaps, chosen: Array) -> int:
    """The most values that the chosen runs have between any one pair of regions."""
    slots, gap = gaps.lines.slots, gaps.gap[chosen]
    pairs = np.sort([slots[gaps.before[gap]], slots[gaps.after[gap]]], axis=0)
    pair = np.unique(pairs[0] * len(gaps.lines.bulky) + pairs[1], return_inverse=True)[1]
    distinct = np.unique(slots[gaps.runs[chosen]] * len(pair) + pair)
    return int(np.bincount(distinct % len(pair)).max())


def _has_humps(gaps: _Gaps) -> bool:
    """A smoothed line has no solid middle: it rises from its background through several values, and falls back."""
    returns = gaps.lines.slots[gaps.before] == gaps.lines.slots[gaps.after]
    base = gaps.points[gaps.before][gaps.gap]
    off = on_line(gaps.points[gaps.runs], base, gaps.points[gaps.runs + 1])[1]
    is_last = gaps.runs + 1 == gaps.after[gaps.gap]
    strays = ~is_last & (off > _ROUNDING + _OFF_LINE * apart(gaps.points[gaps.runs], base))
    single_peak = (gaps.count(gaps.turns) == 1) & (gaps.count(strays) == 0)
    humps = returns & single_peak & (gaps.after - gaps.before > 2) & gaps.could_blend()
    if humps.sum() < max(_FEWEST_BORDERS, _HUMP_SHARE * (len(humps) + gaps.hard)):
        return False
    return _variety(gaps, humps[gaps.gap] & gaps.thin) >= _MANY_VALUES

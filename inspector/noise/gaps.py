"""This module finds the *gaps*: stretches of a row or column between one solid region and the next."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array
from inspector.noise.pixels import Pixels
from inspector.noise.space import distance

_SAMPLED_PIXELS = 100_000
_FEWEST_LINES = 8
_BULKY_RUN = 3
_ANCHOR_RUN = 4
FEWEST_BORDERS = 6
_SHORT_RAMP = 4
_LONGEST_RAMP = 32
_GENTLE_STEP = 1.6


@dataclass(frozen=True, eq=False)
class Lines:
    """These are the runs along a sample of a mask's rows and columns."""

    pixels: Pixels
    slots: Array
    lengths: Array
    line: Array
    """This is the number of the row or column that holds each run."""
    starts: Array
    """This is the position of each run's first pixel in the mask."""
    bulky: Array
    """This says for each entry whether its runs are long both across and down."""

    @classmethod
    def of(cls, pixels: Pixels) -> "Lines":
        height, width = pixels.mask.header.size
        # Lines are chosen where runs end, so that they hit even a small object in a large mask.
        rows, columns = np.divmod(_some(pixels.run_ends, _SAMPLED_PIXELS) - 1, width)
        across = _runs(pixels, _chosen(rows, height, width)[:, None] * width + np.arange(width))
        down = _runs(pixels, _chosen(columns, width, height)[:, None] + np.arange(height) * width)
        entries = len(pixels.mask.entries)
        bulky = np.minimum(_mean_lengths(across, entries), _mean_lengths(down, entries)) >= _BULKY_RUN
        down[2] += height
        slots, lengths, line, starts = np.concatenate([across, down], axis=1)
        return cls(pixels, slots, lengths, line, starts, bulky)

    def gaps(self) -> tuple[Array, Array]:
        """Returns the runs at both ends of each stretch from one solid region to the next."""
        anchors = np.flatnonzero(self.bulky[self.slots] & (self.lengths >= _ANCHOR_RUN))
        same_line = self.line[anchors[:-1]] == self.line[anchors[1:]]
        return anchors[:-1][same_line], anchors[1:][same_line]


def _some(items: Array, most: int) -> Array:
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).astype(np.intp)]


def _chosen(busy: Array, count: int, length: int) -> Array:
    most = max(_FEWEST_LINES, _SAMPLED_PIXELS // length)
    return np.union1d(_some(np.unique(busy), most), _some(np.arange(count), _FEWEST_LINES))


def _runs(pixels: Pixels, positions: Array) -> Array:
    """Returns `[4, runs]`: the slot, the length, the line and the start of each run."""
    lines = pixels.at(positions)
    is_start = np.ones(lines.shape, bool)
    is_start[:, 1:] = lines[:, 1:] != lines[:, :-1]
    starts = np.flatnonzero(is_start)
    lengths = np.diff(starts, append=lines.size)
    return np.stack([lines[is_start], lengths, starts // lines.shape[1], positions[is_start]])


def _mean_lengths(runs: Array, entries: int) -> Array:
    return np.bincount(runs[0], runs[1], entries) / np.bincount(runs[0], minlength=entries).clip(min=1)


@dataclass(frozen=True, eq=False)
class Gaps:
    """Each gap lies between the runs `before` and `after`. `runs` lists the runs inside, and `gap` the gap of each."""

    lines: Lines
    points: Array
    """This holds the point of every run of the lines."""
    before: Array
    after: Array
    runs: Array
    gap: Array
    hard: int
    """This counts the borders at which two solid regions of distant values touch directly."""

    @classmethod
    def of(cls, lines: Lines, points: Array) -> "Gaps | None":
        before, after = lines.gaps()
        points, sizes = points[lines.slots], after - before - 1
        hard = int(((sizes == 0) & (distance(points[before], points[after]) > 1)).sum())
        before, after, sizes = before[sizes > 0], after[sizes > 0], sizes[sizes > 0]
        if len(sizes) < FEWEST_BORDERS:
            return None
        gap = np.repeat(np.arange(len(sizes)), sizes)
        runs = np.arange(len(gap)) - (np.cumsum(sizes) - sizes)[gap] + before[gap] + 1
        return cls(lines, points, before, after, runs, gap, hard)

    @property
    def thin(self) -> Array:
        return ~self.lines.bulky[self.lines.slots[self.runs]]

    @property
    def steps(self) -> tuple[Array, Array]:
        """Returns the change in value into each run, and out of it."""
        here = self.points[self.runs]
        return here - self.points[self.runs - 1], self.points[self.runs + 1] - here

    @property
    def turns(self) -> Array:
        return np.multiply(*self.steps).sum(axis=1) < 0

    def count(self, chosen_runs: Array) -> Array:
        return np.bincount(self.gap[chosen_runs], minlength=len(self.before))

    def could_blend(self) -> Array:
        """Marks the gaps that skip values and have a one-pixel run, unlike rings of indices and drawn bands."""
        travelled = np.append(0, np.cumsum(distance(self.points[1:], self.points[:-1])))
        steps = self.after - self.before
        skips = travelled[self.after] - travelled[self.before] > steps * np.where(steps > _SHORT_RAMP, _GENTLE_STEP, 1)
        narrow = self.thin & (self.lines.lengths[self.runs] == 1)
        return skips & (self.count(narrow) > 0) & (steps <= _LONGEST_RAMP)

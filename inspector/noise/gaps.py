"""This module finds the *gaps*: stretches of a row or column between one solid region and the next."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array
from inspector.noise.lines import Lines
from inspector.noise.space import distance

FEWEST_BORDERS = 6
_SHORT_RAMP = 4
_LONGEST_RAMP = 32
_GENTLE_STEP = 1.6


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

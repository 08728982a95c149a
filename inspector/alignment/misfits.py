"""This module tells the masks that do not lie on their images, by holding each fit against the dataset's usual one."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from inspector.alignment.fit import Fit
from inspector.dataset.masks.moves import Move

FOREIGN = "foreign"
_TELLING_MATCH, _CLEAR_MATCH = 5.5, 6.5
"""A mask reaches about 4 by chance, at the best of the places that are tried."""
_LEAST_GAIN = 3.5
_LEAST_FACTOR = 1.3
_LEAST_SHARE_OF_USUAL = 0.4
_FEWEST_FOR_FOREIGN = 6
_MOST_SHARE_FOR_FOREIGN = 0.5
_DEVIATIONS = 3
_DEVIATION_PER_MAD = 1.4826


@dataclass(frozen=True)
class Misfit:
    score: float
    """From 1 on, the mask is suspect."""
    move: Move | None = None
    """Without a move, the mask fits nowhere."""

    @property
    def kind(self) -> str:
        return self.move.fault if self.move else FOREIGN


@dataclass(frozen=True)
class UsualFit:
    """This is how well a dataset's masks fit after their best moves, so it holds even if all of them are shifted."""

    count: int
    match: float
    border_length: float
    scatter: float
    """This is the standard deviation of the matches' logarithms, without the outliers."""

    @classmethod
    def of(cls, fits: Iterable[Fit]) -> "UsualFit":
        rows = np.array([(max(fit.match, fit.moved_match, 1), fit.border_length) for fit in fits])
        if not len(rows):
            return cls(0, 0, 0, 0)
        match, length = np.median(rows, axis=0).tolist()
        deviation = float(np.median(np.abs(np.log(rows[:, 0] / match))))
        return cls(len(rows), match, length, _DEVIATION_PER_MAD * deviation)

    @property
    def is_telling(self) -> bool:
        """Says whether the borders follow the images' edges at all. Scribbles and rough outlines do not."""
        return self.match >= _TELLING_MATCH

    def misfit(self, fit: Fit) -> Misfit:
        if not self.is_telling:
            return Misfit(0)
        # A short border cannot match as clearly as a long one.
        expected = self.match * min(1, math.sqrt(fit.border_length / self.border_length))
        as_is = max(fit.match, 0.5)
        if fit.moved_match >= max(_CLEAR_MATCH, _LEAST_SHARE_OF_USUAL * expected, _LEAST_FACTOR * as_is):
            return Misfit((fit.moved_match - as_is) / _LEAST_GAIN, fit.move)
        if self.count < _FEWEST_FOR_FOREIGN:
            return Misfit(0)
        least = expected * min(_MOST_SHARE_FOR_FOREIGN, math.exp(-_DEVIATIONS * self.scatter))
        return Misfit(max(0, 1 + (least - as_is) / _LEAST_GAIN) if as_is < 2 * least else 0)


def shared_move(moves: list[Move], total: int) -> Move | None:
    """Returns the move that most of a dataset's `total` masks need, with the median of their shifts."""
    if not moves:
        return None
    orientation = Counter(move.orientation for move in moves).most_common(1)[0][0]
    shifts = np.array([(move.down, move.right) for move in moves if move.orientation == orientation])
    usual = np.median(shifts, axis=0)
    alike = np.linalg.norm(shifts - usual, axis=1) <= np.linalg.norm(usual) / 2
    return Move(orientation, *map(round, usual.tolist())) if alike.sum() > max(1, total / 2) else None

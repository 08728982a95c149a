"""An overlay is a stored mask with its correction, in memory: first moved as a whole, and then painted over."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from inspector.basics.values import NO_CODE, Array, Codes
from inspector.dataset.masks.mask import Mask
from inspector.dataset.masks.moves import Move
from inspector.dataset.objects.region import Size
from inspector.dataset.patches.runs import Runs, combined


@dataclass(frozen=True)
class Placement:
    """A placement is a move that leaves the mask at this size."""

    move: Move
    size: Size

    def applied(self, picture: Runs) -> Runs:
        return picture.rearranged(partial(self.move.applied, size=self.size))


@dataclass(frozen=True, eq=False)
class Overlay:
    stored: Mask
    placements: tuple[Placement, ...]
    base: Runs
    """These are the stored entries after the placements."""
    patch: Runs
    outlines: Runs | None = None
    """Each object that was painted as one has a number of its own here, and all else is NO_CODE."""
    stand_ins: Codes | None = None
    """In a mask that was copied back, each reserved entry of the first row lies over the stored one of the second."""

    @classmethod
    def of(cls, stored: Mask) -> "Overlay":
        return cls(stored, (), Runs.of_entries(stored), Runs.filled(stored.header.size, NO_CODE))

    def placed(self, placement: Placement) -> "Overlay":
        base, patch = placement.applied(self.base), placement.applied(self.patch)
        outlines = self.outlines and placement.applied(self.outlines)
        return Overlay(self.stored, (*self.placements, placement), base, patch, outlines)

    @cached_property
    def entries(self) -> Runs:
        return laid_over(self.patch, self.base)

    @property
    def painted(self) -> Runs:
        """Returns 1 where a pixel is painted, and 0 elsewhere."""
        return self.patch.mapped(lambda entries: entries != NO_CODE)

    def mask(self) -> "OverlaidMask":
        return OverlaidMask(**vars(self.entries.as_mask(self.stored.header)), overlay=self)


@dataclass(frozen=True, eq=False)
class OverlaidMask(Mask):
    """This mask still knows its parts, since a repair must leave the painted pixels alone."""

    overlay: Overlay


def laid_over(patch: Runs, below: Runs) -> Runs:
    def topmost(painted: Codes, own: Codes) -> Array:
        return np.where(painted == NO_CODE, own, painted)

    return combined(topmost, patch, below)

"""Tells from a value's shapes in all masks whether it forms regions, outlines, seams or stray pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array, Codes
from inspector.noise.evidence import DIVIDING, RUNS, SEAM
from inspector.palette import Census
from inspector.palette.white import WHITES
from inspector.scanning.counting import Occurrences
from inspector.scanning.facts import MaskFacts

_MOST_STRAY_PIXELS = 20
_STRAY_SHARE = 0.02
_SLIP_SHARE = 0.001
_STRAY_RUN = 1.5
_FEWEST_SEAM_PIXELS = 64
_SEAM_SHARE = 0.8
_REGION_PIXELS = 32
_MOST_SKETCHES = 300


@dataclass(frozen=True, eq=False)
class Shapes:
    """Only integer values that are not noise are looked at."""

    census: Census
    occurrences: Occurrences
    masks: Sequence[MaskFacts | None]

    @cached_property
    def pixels(self) -> dict[int, int]:
        if self.census.reading.has_colors:
            return {}
        counts = self.census.without_noise().pixels_by_value.items()
        return {number: count for number, count in counts if isinstance(number, int) and number >= 0}

    @property
    def white(self) -> int | None:
        """Returns 255 or 65535, if that is the highest value."""
        highest = max(self.pixels, default=None)
        return highest if highest in WHITES else None

    def holders(self, numbers: Sequence[int], solid: bool = False) -> Array:
        """Returns the samples that hold these values. With `solid`, a few stray pixels do not count."""
        rows = self.occurrences
        chosen = np.isin(self._values, values.encode_all(numbers))[rows.entries]
        if solid:
            sizes = np.bincount(rows.samples, rows.pixels)[rows.samples]
            chosen &= rows.pixels > np.minimum(_MOST_STRAY_PIXELS, _STRAY_SHARE / 2 * sizes)
        return values.distinct(rows.samples[chosen])

    def is_sparse(self, number: int) -> bool:
        return not len(self.holders([number], solid=True))

    @cached_property
    def strays(self) -> tuple[int, ...]:
        """Returns the values of scattered pixels and slips of the brush, in masks that hold much white."""
        if self.white is None:
            return ()
        white = self.pixels[self.white]
        few = [number for number, count in self.pixels.items() if number and count < _STRAY_SHARE * white]
        runs = self._totals(self._evidence(RUNS)) if few else {}
        files = self._totals(np.ones(len(self.occurrences.samples))) if few else {}

        def is_stray(number: int) -> bool:
            is_scattered = self.pixels[number] <= max(_MOST_STRAY_PIXELS, _STRAY_RUN * runs[number])
            is_slip = self.pixels[number] < _SLIP_SHARE * white and files[number] <= _STRAY_SHARE * len(self.masks)
            return is_scattered or is_slip

        return tuple(filter(is_stray, few))

    @cached_property
    def seams(self) -> tuple[int, ...]:
        """Returns the values that are nothing but thin lines between a lower and a higher value."""
        if len(self.pixels) < 3:
            return ()
        own_runs, own_seams = self._evidence(RUNS), self._evidence(SEAM)
        is_region = (own_seams < own_runs / 2) & (self.occurrences.pixels >= _REGION_PIXELS)
        runs, seams, regions = map(self._totals, (own_runs, own_seams, is_region))
        thin = (number for number in self.pixels if seams[number] >= _SEAM_SHARE * runs[number] and not regions[number])
        return tuple(number for number in thin if self.pixels[number] >= _FEWEST_SEAM_PIXELS)

    def dividing_share(self, number: int) -> float:
        """Returns the share of the value's runs that have different values on their two sides, as an outline has."""
        return self._totals(self._evidence(DIVIDING))[number] / self._totals(self._evidence(RUNS))[number]

    def shares_at_edge_and_inside(self, number: int) -> tuple[float, float]:
        """Returns how much of the masks' outermost part the value covers, and how much of the rest."""
        is_number, holders = self._values == values.encode(number), self.holders([number])
        masks = (self.masks[at] for at in holders[:: len(holders) // _MOST_SKETCHES + 1].tolist())
        grids = [is_number[np.searchsorted(self.census.entries, m.entries)][m.sketch] for m in masks if m]
        cover = np.mean(grids, axis=0)
        inside = cover[1:-1, 1:-1]
        return float((cover.sum() - inside.sum()) / (cover.size - inside.size)), float(inside.mean())

    @cached_property
    def _values(self) -> Codes:
        return self.census.reading.values(self.census.entries)

    def _evidence(self, column: int) -> Array:
        return np.concatenate([mask.evidence[:, column] for mask in self.masks if mask and len(mask.entries)])

    def _totals(self, by_row: Array) -> dict[int, float]:
        codes, places = np.unique(self._values, return_inverse=True)
        totals = np.bincount(places[self.occurrences.entries], by_row, len(codes))
        return dict(zip(values.numbers_of(codes).tolist(), totals.tolist(), strict=True))

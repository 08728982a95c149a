"""Tells from a value's shapes in all masks whether it forms regions, outlines, seams or stray pixels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from inspector.basics import values
from inspector.basics.decisions import decided
from inspector.basics.values import Array, Codes
from inspector.basics.wording import counted, listed
from inspector.noise.evidence import DIVIDING, RUNS, SEAM
from inspector.palette import Census
from inspector.palette.white import WHITES, White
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
_OUTLINE_SHARE = 0.5
_EDGE_FACTOR = 2
_DOMINANCE = 4
_LEVEL_GAP = 16
_MOST_INDEX_SPREAD = 10
_DENSE = 100
_MOST_LEVELS = 64


@dataclass(frozen=True, eq=False)
class Shapes:
    """Only integer values that are not noise are looked at."""

    census: Census
    occurrences: Occurrences
    masks: Sequence[MaskFacts | None]

    @cached_property
    def pixels(self) -> dict[int, int]:
        if self.census.reading.has_colors or self.census.categories:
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


def judge_white(shapes: Shapes, answer: str | None, mask_files: Callable[[Array], list[str]]) -> White | None:
    """Decides whether 255, or 65535 in 16 bits, marks pixels to ignore or a class. Returns None if it is absent."""
    white = shapes.white
    if white is None:
        return None
    others = [number for number in shapes.pixels if number != white and number not in shapes.strays]
    chosen, is_sure, reason = _verdict(shapes, white, others)
    if shapes.strays:
        reason += f" The few stray pixels of {listed(shapes.strays)} do not count."
    if answer and (answer != "merge" or 1 in shapes.pixels):
        chosen = answer
    answers = ("ignore", "class", "merge") if others == [0, 1] else ("ignore", "class")
    files = mask_files(shapes.holders([white]))
    return White(white, decided("value-255", chosen, answers, is_sure, reason, files), shapes.strays)


def _verdict(shapes: Shapes, white: int, others: list[int]) -> tuple[str, bool, str]:
    if others == [0]:
        return "class", True, f"The only labels in the masks are 0 and {white}."
    if _are_even_levels([*others, white]):
        return "class", True, f"The masks hold evenly spaced gray levels: {listed([*others, white], 8)}."
    if len(others) >= _DENSE and white - 1 in others:
        return "class", True, f"The values count up to {white}."
    if len(others) < 2:
        return "class", False, f"Without {white}, the masks would hold {'one class only' if others else 'no class'}."
    classes = [number for number in others if number]
    holders = shapes.holders([white])
    alone = len(np.setdiff1d(holders, shapes.holders(classes, solid=True)))
    is_mostly_alone = 2 * alone > len(holders)
    if others == [0, 1] and alone == len(holders) and not _lies_at_edges(shapes, white):
        masks = counted(len(shapes.holders([1], solid=True)), "mask")
        return "merge", False, f"The foreground is 1 in {masks}, and {white} in {alone:,}. No mask holds both."
    if min(high - low for low, high in pairwise([*others, white])) >= _LEVEL_GAP:
        reason = f"The values {listed([*others, white], 8)} lie far apart, like gray levels and unlike indices."
        return "class", False, reason
    if is_mostly_alone:
        reason = f"In {alone:,} of the {counted(len(holders), 'mask')} that hold {white}, there is nothing else but 0."
        if 1 in others and shapes.pixels[white] < _DOMINANCE * sum(shapes.pixels[number] for number in classes):
            return "ignore", False, f"{reason} But the other masks hold the class indices {listed(others, 8)}."
        if _lies_at_edges(shapes, white):
            return "ignore", False, f"{reason} But it lies at their edges, as padding does."
        return "class", False, reason
    if shapes.dividing_share(white) >= _OUTLINE_SHARE and _are_compact(others):
        return "ignore", True, f"It lies between the regions of the class indices {listed(others, 8)}."
    if len(others) == 2 and not (shapes.is_sparse(white) or _lies_at_edges(shapes, white)):
        return (
            "ignore",
            False,
            f"Beside {others[0]} and {others[1]}, {white} has regions of its own, unlike an outline.",
        )
    if _are_compact(others):
        return "ignore", True, f"It stands far above the class indices {listed(others, 8)}."
    return "ignore", False, f"The other values, {listed(others, 8)}, are spread too widely to be sure of."


def _are_even_levels(numbers: list[int]) -> bool:
    if not 2 <= len(numbers) <= _MOST_LEVELS or numbers[0] != 0:
        return False
    step = numbers[-1] / (len(numbers) - 1)
    return all(abs(number - position * step) <= 1 for position, number in enumerate(numbers))


def _are_compact(numbers: list[int]) -> bool:
    return numbers[-1] < max(2 * _LEVEL_GAP + 2, _MOST_INDEX_SPREAD * len(numbers))


def _lies_at_edges(shapes: Shapes, white: int) -> bool:
    edge, inside = shapes.shares_at_edge_and_inside(white)
    return edge > _EDGE_FACTOR * inside

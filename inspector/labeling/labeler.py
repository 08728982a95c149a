"""Turns a stored mask into class indices, repairing it where that was asked for."""

from dataclasses import dataclass

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array, Value
from inspector.dataset.masks.mask import Mask, run_starts
from inspector.exporting.converting.recipe import Recipe
from inspector.palette import UNMAPPED, Match

Counts = dict[int, int]
"""Pixels by label, in sorted order."""


@dataclass(frozen=True, eq=False)
class Labels:
    indices: Array
    counts: Counts
    repaired: int = 0
    """How many pixels repair changed."""
    unresolved: tuple[Value, ...] = ()
    """Values that got the ignore index for want of a class."""


def labels_of(mask: Mask, recipe: Recipe) -> Labels:
    palette, settings = recipe.palette, recipe.settings
    match = Match.of(mask.entries, recipe.reading, palette)
    unmapped = match.indices == UNMAPPED
    if settings.unmapped == "repair" and (mask.header.lossy or unmapped.any()):
        from inspector.repair import repair

        noise = np.isin(mask.entries, recipe.noise)
        result = repair(mask, match.indices, noise, recipe.reading, palette, settings.ignore_doubtful)
        changed = int(np.count_nonzero(result.changed))
        return Labels(result.labels, count_labels(result.labels), changed, tuple(result.unresolved))
    table = np.where(unmapped, palette.ignore_index, match.indices).astype(palette.dtype)
    unresolved = tuple(map(values.decode, match.values[unmapped].tolist()))
    return Labels(mask.paint(table), _summed(table, mask.counts), unresolved=unresolved)


def count_labels(labels: Array) -> Counts:
    pixels = labels.reshape(-1, 1)
    starts = run_starts(pixels)
    return _summed(pixels[starts, 0], np.diff(starts, append=len(pixels)))


def _summed(labels: Array, pixels: Array) -> Counts:
    totals = np.bincount(labels, pixels).astype(np.int64)
    present = np.flatnonzero(totals)
    return dict(zip(present.tolist(), totals[present].tolist(), strict=True))

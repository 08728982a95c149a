"""Turns a stored mask into class indices, repairing it where that was asked for."""

from dataclasses import dataclass

import numpy as np

from inspector import values
from inspector.dataset.mask import Mask
from inspector.exporting.plan import Recipe
from inspector.palette import UNMAPPED, Match
from inspector.values import Array, Value


@dataclass(frozen=True, eq=False)
class Labels:
    indices: Array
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
        return Labels(result.labels, int(np.count_nonzero(result.changed)), tuple(result.unresolved))
    indices = mask.paint(np.where(unmapped, palette.ignore_index, match.indices).astype(palette.dtype))
    return Labels(indices, unresolved=tuple(map(values.decode, match.values[unmapped].tolist())))

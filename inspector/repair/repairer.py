"""This module repairs a mask tile by tile."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array, Value
from inspector.dataset.masks.mask import Mask
from inspector.dataset.masks.reading import Reading
from inspector.noise.evidence import survey
from inspector.noise.pixels import Pixels
from inspector.palette import UNMAPPED, Palette
from inspector.repair.blends import repair_blends
from inspector.repair.candidates import NONE, Candidates
from inspector.repair.compression import repair_compression
from inspector.repair.tile import CHUNK_CELLS, REACH, squared_distances

_MOST_CLASSES = 64


@dataclass(frozen=True, eq=False)
class Repair:
    labels: Array
    """This holds the class indices, as `[H, W]`."""
    changed: Array
    """This marks, as `[H, W]`, the pixels whose stored value was unmapped or now has another index."""
    doubtful: int
    """This counts the pixels that another class fits almost as well, or that no class fits."""
    unresolved: tuple[Value, ...]
    """These values are not noise and have no class. Their pixels get the ignore index."""


def repair(
    mask: Mask, indices: Array, noise: Array, reading: Reading, palette: Palette, ignore_doubtful: bool = False
) -> Repair:
    """Repairs a mask. For each of its entries, `indices` has the class index and `noise` says whether it is noise."""
    changed = np.zeros(mask.header.size, bool)
    if not mask.header.lossy and (indices != UNMAPPED).all():
        return Repair(mask.paint(indices.astype(palette.dtype)), changed, 0, ())
    candidates = Candidates.of(mask, indices, noise, reading, palette, survey(mask))
    labels, doubts = np.empty(mask.header.size, palette.dtype), 0
    for tile in Pixels(mask).tiles(margin=2 * REACH):
        chosen, doubtful = _repair_tile(tile.slots, candidates, mask.header.lossy)
        found, doubtful = candidates.indices[chosen[tile.inner]], doubtful[tile.inner]
        if ignore_doubtful:
            found[doubtful] = palette.ignore_index
        labels[tile.place], changed[tile.place] = found, found != indices[tile.slots[tile.inner]]
        doubts += int(doubtful.sum())
    return Repair(labels, changed, doubts, candidates.unresolved)


def _repair_tile(slots: Array, candidates: Candidates, lossy: bool) -> tuple[Array, Array]:
    """Returns each pixel's candidate, and whether it is doubtful."""
    counts = np.bincount(slots.ravel())
    present = np.flatnonzero(counts)
    if not lossy and (candidates.exact[present] != NONE).all():
        return candidates.exact[slots], np.zeros(slots.shape, bool)
    colors, slots = candidates.entry_points[present].astype(np.float32), (np.cumsum(counts > 0) - 1)[slots]
    exact = candidates.exact[present]
    shortlist = _shortlist(candidates.points, colors, counts[present])
    points = candidates.points[shortlist].astype(np.float32)
    local = np.where(np.isin(exact, shortlist), np.searchsorted(shortlist, exact), NONE).astype(np.int32)
    if candidates.is_compressed:
        labels, doubtful = repair_compression(colors, slots, points, None if lossy else local[slots])
    else:
        labels, doubtful = repair_blends(colors[slots], points, local[slots])
    stays = (exact[slots] != NONE) & (not lossy)
    return np.where(stays, exact[slots], shortlist[labels]), doubtful & ~stays


def _shortlist(points: Array, colors: Array, counts: Array) -> Array:
    """Limits a large palette to the values that lie nearest to the most pixels."""
    if len(points) <= _MOST_CLASSES:
        return np.arange(len(points))
    parts = np.array_split(colors, len(colors) * len(points) // CHUNK_CELLS + 1)
    nearest = np.concatenate([squared_distances(part, points).argmin(axis=1) for part in parts])
    return np.sort(np.argsort(-np.bincount(nearest, counts, len(points)), kind="stable")[:_MOST_CLASSES])

"""The labeler is the only route from a sample to its class indices: read, map through the palette, repair."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array, Codes, Value
from inspector.dataset import Sample
from inspector.dataset.masks.mask import Mask, run_starts
from inspector.dataset.masks.reading import Reading
from inspector.dataset.sources import MaskSource
from inspector.palette import UNMAPPED, Match, Palette

Counts = dict[int, int]
"""This gives the number of pixels for each label, in sorted order."""


@dataclass(frozen=True, eq=False)
class Labels:
    indices: Array
    counts: Counts
    repaired: int = 0
    """Repair changed this many pixels."""
    unresolved: tuple[Value, ...] = ()
    """These values have no class, and got the ignore index."""


@dataclass(frozen=True, eq=False)
class Labeler:
    """A labeler can be pickled, so workers and the torch process label exactly as the window does."""

    palette: Palette
    reading: Reading
    noise: Codes
    """These entries are noise and no class."""
    repairs: bool = False
    ignore_doubtful: bool = False
    """In a repair, pixels that could belong to several classes get the ignore index."""

    def labels(self, sample: Sample) -> Labels:
        assert isinstance(sample.annotation, MaskSource)
        return self.labels_of(sample.annotation.read())

    def labels_of(self, mask: Mask) -> Labels:
        match = Match.of(mask.entries, self.reading, self.palette)
        unmapped = match.indices == UNMAPPED
        if self.repairs and (mask.header.lossy or unmapped.any()):
            from inspector.repair.repairer import repair

            noise = np.isin(mask.entries, self.noise)
            result = repair(mask, match.indices, noise, self.reading, self.palette, self.ignore_doubtful)
            changed = int(np.count_nonzero(result.changed))
            return Labels(result.labels, count_labels(result.labels), changed, tuple(result.unresolved))
        table = self.indices(match).astype(self.palette.dtype)
        unresolved = tuple(map(values.decode, match.values[unmapped].tolist()))
        return Labels(mask.paint(table), _summed(table, mask.counts), unresolved=unresolved)

    def indices(self, match: Match) -> Codes:
        """Returns each entry's label before any repair. An entry without a class is ignored."""
        return np.where(match.indices == UNMAPPED, self.palette.ignore_index, match.indices)

    def key(self, sample: Sample) -> str:
        """Returns a text that changes whenever the sample's labels could. Class names and colors are not part of it."""
        source = sample.annotation or sample.image_source
        return f"{self._digest} {source.stamp()} {source.id}"

    @cached_property
    def _digest(self) -> str:
        repair = self.repairs and (self.noise.tolist(), self.ignore_doubtful)
        parts = (self.palette.mapping, self.palette.ignore_index, self.reading, repair)
        return hashlib.blake2s(repr(parts).encode(), digest_size=8).hexdigest()


def count_labels(labels: Array) -> Counts:
    pixels = labels.reshape(-1, 1)
    starts = run_starts(pixels)
    return _summed(pixels[starts, 0], np.diff(starts, append=len(pixels)))


def _summed(labels: Array, pixels: Array) -> Counts:
    totals = np.bincount(labels, pixels).astype(np.int64)
    present = np.flatnonzero(totals)
    return dict(zip(present.tolist(), totals[present].tolist(), strict=True))

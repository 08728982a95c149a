"""The labeler is the only route from a sample to its class indices: read, apply the palette, repair, correct."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array, Codes, Value
from inspector.dataset import Sample
from inspector.dataset.masks.mask import Mask, run_starts
from inspector.dataset.masks.reading import Reading
from inspector.dataset.patches.overlay import OverlaidMask, Overlay
from inspector.dataset.sources import CorrectedMask, MaskSource
from inspector.palette import UNMAPPED, Match, Palette
from inspector.palette.reserved import without_reserved

if TYPE_CHECKING:
    from inspector.repair.repairer import Repair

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
        match = self.match(mask.entries)
        unmapped = match.indices == UNMAPPED
        needs_repair = self.repairs and (mask.header.lossy or unmapped.any())
        if needs_repair and not isinstance(mask, OverlaidMask):
            result = self.repair(mask)
            changed = int(np.count_nonzero(result.changed))
            return Labels(result.labels, count_labels(result.labels), changed, tuple(result.unresolved))
        table = self.indices(match).astype(self.palette.dtype)
        unresolved = tuple(map(values.decode, match.values[unmapped].tolist()))
        labels = Labels(mask.paint(table), _summed(table, mask.counts), unresolved=unresolved)
        return self._repaired_below(mask.overlay, labels) if needs_repair and isinstance(mask, OverlaidMask) else labels

    def repair(self, mask: Mask) -> "Repair":
        from inspector.repair.repairer import repair

        palette, noise = without_reserved(self.palette), np.isin(mask.entries, self.noise)
        indices = Match.of(mask.entries, self.reading, palette).indices
        return repair(mask, indices, noise, self.reading, palette, self.ignore_doubtful)

    def _repaired_below(self, overlay: Overlay, plain: Labels) -> Labels:
        """Repairs the mask below the patch, since painted pixels are exact."""
        result = self.repair(overlay.base.as_mask(overlay.stored.header))
        is_painted = overlay.painted.is_set()
        indices = np.where(is_painted, plain.indices, result.labels)
        unresolved = tuple(own for own in plain.unresolved if own in result.unresolved or values.is_reserved(own))
        return Labels(indices, count_labels(indices), int(np.count_nonzero(result.changed & ~is_painted)), unresolved)

    def corrected_pixels(self, mask: Mask, labels: Labels) -> int:
        """Counts the pixels of `labels_of(mask)` that a correction has changed. With a new size, that is all."""
        if not isinstance(mask, OverlaidMask):
            return 0
        before, after = self.labels_of(mask.overlay.stored).indices, labels.indices
        return int(np.count_nonzero(before != after)) if before.shape == after.shape else after.size

    def match(self, entries: Codes) -> Match:
        return Match.of(entries, self.reading, self.palette)

    def indices(self, match: Match) -> Codes:
        """Returns each entry's label before any repair. An entry without a class is ignored."""
        return np.where(match.indices == UNMAPPED, self.palette.ignore_index, match.indices)

    def key(self, sample: Sample) -> str:
        """Returns a text that changes whenever the sample's labels could. Class names and colors are not part of it."""
        source = sample.annotation or sample.image_source
        if isinstance(source, CorrectedMask):
            return f"{self._digest} {source.stamp()} {source.id} {source.correction.result} {self._reserved}"
        return f"{self._digest} {source.stamp()} {source.id}"

    @cached_property
    def _reserved(self) -> dict[Value, int]:
        return {value: index for value, index in self.palette.mapping.items() if values.is_reserved(value)}

    @cached_property
    def _digest(self) -> str:
        """Leaves the reserved values out, so that painting one mask keeps what is cached of the others."""
        repair = self.repairs and (self.noise.tolist(), self.ignore_doubtful)
        parts = (without_reserved(self.palette).mapping, self.palette.ignore_index, self.reading, repair)
        return hashlib.blake2s(repr(parts).encode(), digest_size=8).hexdigest()


def count_labels(labels: Array) -> Counts:
    pixels = labels.reshape(-1, 1)
    starts = run_starts(pixels)
    return _summed(pixels[starts, 0], np.diff(starts, append=len(pixels)))


def _summed(labels: Array, pixels: Array) -> Counts:
    totals = np.bincount(labels, pixels).astype(np.int64)
    present = np.flatnonzero(totals)
    return dict(zip(present.tolist(), totals[present].tolist(), strict=True))

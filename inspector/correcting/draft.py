"""A draft is one sample's mask while it is being corrected. It is immutable, and each edit gives a new one."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from inspector.basics.errors import InspectorError
from inspector.basics.values import NO_CODE, Array, Codes
from inspector.correcting.paints import Paints
from inspector.dataset import Sample
from inspector.dataset.masks.mask import Mask
from inspector.dataset.objects.region import Size
from inspector.dataset.patches.files import write_patch
from inspector.dataset.patches.overlay import Overlay, Placement, laid_over
from inspector.dataset.patches.runs import Runs, aligned, combined
from inspector.dataset.sources import CorrectedMask, MaskSource
from inspector.dataset.sources.corrected import (
    CONTRADICTED,
    STALE,
    BrokenCorrection,
    Keeping,
    MaskCorrection,
    uncorrected,
)
from inspector.palette.reserved import is_contradicted

KEEP = -1
"""Where a picture of wanted classes has this number, the mask stays as it is."""
_REDRAWN_SHARE = 0.75


@dataclass(frozen=True, eq=False)
class _Base:
    """This is the mask below the patch. All strokes on it share its classes, which may need a repair."""

    overlay: Overlay
    paints: Paints

    @cached_property
    def is_noisy(self) -> bool:
        stored = self.overlay.stored
        return stored.header.lossy or bool(np.isin(stored.entries, self.paints.labeler.noise).any())

    @cached_property
    def classes(self) -> Runs:
        entries, labeler = self.overlay.base, self.paints.labeler
        classes = entries.mapped(self.paints.classes_of)
        if not self.is_noisy:
            return classes
        repaired = Runs.of(labeler.repair(entries.as_mask(self.overlay.stored.header)).labels)
        is_noise = entries.mapped(lambda own: np.isin(own, labeler.noise))

        def chosen(own: Codes, mended: Codes, noise: Codes) -> Array:
            has_no_class = (own < 0) & (noise == 0) & (mended == labeler.palette.ignore_index)
            return np.where(has_no_class, own, mended)

        return combined(chosen, classes, repaired, is_noise)


@dataclass(frozen=True, eq=False)
class Draft:
    sample: Sample
    overlay: Overlay
    _base: _Base = field(repr=False)

    @classmethod
    def of(cls, sample: Sample, paints: Paints, stored: Mask | None = None, keeping: Keeping | None = None) -> "Draft":
        """Reads the sample's mask, unless the stored one is given."""
        source = sample.annotation
        if not isinstance(source, MaskSource):
            raise InspectorError(f"{sample.image} has no mask. Only masks can be corrected.")
        stored = stored or uncorrected(source).read()
        overlay = source.over(stored, keeping) if isinstance(source, CorrectedMask) else Overlay.of(stored)
        stand_ins, labeler = overlay.stand_ins, paints.labeler
        if stand_ins is not None and not keeping and is_contradicted(stand_ins, labeler.reading, labeler.palette):
            raise BrokenCorrection(source.id, CONTRADICTED, STALE)
        return cls(sample, overlay, _Base(overlay, paints))

    @property
    def paints(self) -> Paints:
        return self._base.paints

    @property
    def size(self) -> Size:
        return self.overlay.base.size

    @cached_property
    def classes(self) -> Runs:
        """Returns each pixel's class, as `Paints.classes_of` numbers them. Noise has the class that repair gives it."""
        classes_of = self.paints.classes_of
        painted = self.overlay.patch.mapped(lambda own: np.where(own == NO_CODE, NO_CODE, classes_of(own)))
        return laid_over(painted, self._base.classes)

    def relabelled(self, wanted: Runs) -> "Draft":
        """Gives each pixel its wanted class. One that has it already, or has it in the stored mask, is not painted."""
        patch, painted = self.overlay.patch, wanted.mapped(self.paints.entries_of)
        if self._base.is_noisy:  # What a pixel has there depends on a repair, so the user's word is kept as it is.
            return self._with_patch(laid_over(painted, patch))

        def entry(wanted: Codes, now: Codes, stored: Codes, before: Codes, paint: Codes) -> Array:
            return np.select([(wanted == KEEP) | (wanted == now), wanted == stored], [before, NO_CODE], paint)

        return self._with_patch(combined(entry, wanted, self.classes, self._base.classes, patch, painted))

    def outlined(self, where: Runs) -> "Draft":
        """Notes that these pixels are one object, which only matters if some of them are painted."""
        overlay = self.overlay
        if not combined(np.logical_and, where, overlay.painted).area:
            return self
        outlines = overlay.outlines or Runs.filled(self.size, NO_CODE)
        number, replaced = outlines.numbers.max() + 1, _mostly_covered(outlines, where)
        outlines = outlines.mapped(lambda own: np.where(np.isin(own, replaced), NO_CODE, own))
        return replace(self, overlay=replace(overlay, outlines=_set(outlines, where, number)))

    def erased(self, where: Runs) -> "Draft":
        overlay = self.overlay
        outlines = overlay.outlines and _set(overlay.outlines, where, NO_CODE)
        return replace(self, overlay=replace(overlay, patch=_set(overlay.patch, where, NO_CODE), outlines=outlines))

    def placed(self, placement: Placement) -> "Draft":
        overlay = self.overlay.placed(placement)
        return Draft(self.sample, overlay, _Base(overlay, self.paints))

    def store(self, folder: str) -> MaskCorrection | None:
        """Writes the patch, and returns what the project should note. That is None if the mask is as stored."""
        overlay, patch = self.overlay, self.overlay.patch
        stored, result = Runs.of_entries(overlay.stored).digest, overlay.entries.digest
        is_painted = bool((patch.numbers != NO_CODE).any())
        if result == stored and not (is_painted and self._base.is_noisy):
            return None
        painted, outlines = (_written(own, folder) if is_painted else None for own in (patch, overlay.outlines))
        return MaskCorrection(stored, result, painted, overlay.placements, folder, outlines)

    def stored_as(self, correction: MaskCorrection | None) -> "Draft":
        """Returns the draft as reading it would give it, once the project has the result of `store`."""
        assert isinstance(self.sample.annotation, MaskSource)
        source = uncorrected(self.sample.annotation)
        if correction is None:
            return Draft.of(replace(self.sample, annotation=source), self.paints, self.overlay.stored)
        return replace(self, sample=replace(self.sample, annotation=CorrectedMask(source, correction)))

    def _with_patch(self, patch: Runs) -> "Draft":
        return replace(self, overlay=replace(self.overlay, patch=patch))


def _set(picture: Runs, where: Runs, number: int) -> Runs:
    return combined(lambda inside, own: np.where(inside, number, own), where, picture)


def _mostly_covered(outlines: Runs, where: Runs) -> Codes:
    """Returns the numbers of the outlines that a new one draws again. What is left of those is no object."""
    ends, (numbers, inside) = aligned(outlines, where)
    distinct, places = np.unique(numbers, return_inverse=True)
    lengths = np.diff(ends, prepend=0)
    return distinct[np.bincount(places, lengths * inside) > _REDRAWN_SHARE * np.bincount(places, lengths)]


def _written(picture: Runs | None, folder: str) -> str | None:
    """Returns the file's digest, or None for a picture that holds nothing."""
    if picture is None or (picture.numbers == NO_CODE).all():
        return None
    write_patch(picture, folder)
    return picture.digest

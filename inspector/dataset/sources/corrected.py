"""A corrected mask is a stored mask of any source, with the correction that the project has for it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from inspector.basics import values
from inspector.basics.values import INDEXED, NO_CODE
from inspector.dataset.decoding import Header
from inspector.dataset.masks.mask import Mask
from inspector.dataset.objects.flaws import BrokenLabel
from inspector.dataset.patches.files import LostPatch, patch_file, read_patch
from inspector.dataset.patches.overlay import OverlaidMask, Overlay, Placement, laid_over
from inspector.dataset.patches.runs import Runs, aligned
from inspector.dataset.sources.base import MaskSource
from inspector.storage import stamp_of

CODES = STALE, RESIZED, LOST = "stale-correction", "resized-correction", "lost-correction"
_NEXT_STEPS = {
    STALE: "Drop the correction, or keep it on the new mask.",
    RESIZED: "Drop the correction, or put the earlier mask back.",
    LOST: "Put the folder of corrections back beside the project, or drop the correction.",
}
CONTRADICTED = "it has changed since it was corrected, and holds another class where it was painted"
Keeping = Literal["all", "paint"]
"""This much of a correction is laid over a mask that has changed. Paint alone suits one that is moved already."""


class BrokenCorrection(BrokenLabel):
    def __str__(self) -> str:
        return f"Cannot use {self.path}: {self.cause}. {_NEXT_STEPS[self.code]}"


@dataclass(frozen=True)
class MaskCorrection:
    """This is what a project notes of one corrected mask. It names pixels by their digests."""

    stored: str
    result: str
    patch: str | None = None
    placements: tuple[Placement, ...] = ()
    folder: str = ""
    """The files lie here."""
    outlines: str | None = None

    def __post_init__(self) -> None:
        for digest in self.files:
            if not digest.isalnum():
                raise ValueError(f"{digest!r} is no digest")

    @property
    def files(self) -> list[str]:
        return [digest for digest in (self.patch, self.outlines) if digest]


@dataclass(frozen=True, slots=True)
class CorrectedMask(MaskSource):
    source: MaskSource
    correction: MaskCorrection

    @property
    def id(self) -> str:
        return self.source.id

    @property
    def container(self) -> str:
        return self.source.container

    @property
    def paths(self) -> tuple[str, ...]:
        return self.source.paths

    @property
    def file(self) -> None:
        return None

    def stamp(self) -> str | None:
        own = self.correction
        stamps = [self.source.stamp(), *(stamp_of(patch_file(own.folder, digest)) for digest in own.files)]
        return None if None in stamps else f"{stamps} {own.stored} {own.files} {own.placements}"

    def header(self) -> Header:
        header = self.source.header()
        for placement in self.correction.placements:
            header = replace(header, height=placement.size[0], width=placement.size[1])
        return header

    def read(self) -> OverlaidMask:
        return self.over(self.source.read()).mask()

    def over(self, stored: Mask, keeping: Keeping | None = None) -> Overlay:
        """Lays the correction over the stored mask, which must be the one that was corrected."""
        overlay, own = Overlay.of(stored), self.correction
        is_changed = overlay.base.digest != own.stored
        if is_changed and overlay.base.digest == own.result:  # The user has copied the corrected mask into the dataset.
            return overlay
        try:
            patch, outlines = (read_patch(own.folder, one) if one else None for one in (own.patch, own.outlines))
        except LostPatch as error:
            raise BrokenCorrection(self.id, str(error), LOST) from error
        if is_changed and patch and (copied := _as_copied_back(overlay, patch, own.result)):
            return copied
        placements = () if is_changed and keeping == "paint" else own.placements
        if patch and patch.size != (placements[-1].size if placements else overlay.base.size):
            raise BrokenCorrection(self.id, "it has another size than when it was painted", RESIZED)
        if is_changed and not keeping:
            raise BrokenCorrection(self.id, "it has changed since it was corrected", STALE)
        for placement in placements:
            overlay = overlay.placed(placement)
        return replace(overlay, patch=patch, outlines=outlines) if patch else overlay


def _as_copied_back(bare: Overlay, patch: Runs, result: str) -> Overlay | None:
    """Returns None unless the stored mask is the corrected one, with the paint in a form that the file can hold.

    It has then been moved already. The patch still applies, since a reserved value says more than its stand-in.
    """
    if bare.base.size != patch.size or laid_over(patch, bare.base).digest != result:
        return None
    pairs = np.unique(aligned(patch, bare.base)[1], axis=1)
    pairs = pairs[:, pairs[0] != NO_CODE]
    painted, held = pairs
    kinds, is_reserved = values.kind_of(held), values.are_reserved(painted)
    is_other_form = (values.kind_of(painted) != kinds) | (values.tags_of(painted) != values.tags_of(held))
    looks_alike = (values.colors_of(painted) == values.colors_of(held)).all(axis=1)
    shares_index = (kinds == INDEXED) & (values.numbers_of(painted) == values.numbers_of(held))
    is_alike = is_reserved | is_other_form | looks_alike | shares_index
    if not is_alike.all() or len(values.distinct(painted)) < len(painted):
        return None
    return replace(bare, patch=patch, stand_ins=pairs[:, is_reserved])


def uncorrected(source: MaskSource) -> MaskSource:
    return source.source if isinstance(source, CorrectedMask) else source

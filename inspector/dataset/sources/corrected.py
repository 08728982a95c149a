"""A corrected mask is a stored mask of any source, with the correction that the project has for it."""

from dataclasses import dataclass, replace

from inspector.dataset.decoding import Header
from inspector.dataset.masks.mask import Mask
from inspector.dataset.objects.flaws import BrokenLabel
from inspector.dataset.patches.files import LostPatch, patch_file, read_patch
from inspector.dataset.patches.overlay import OverlaidMask, Overlay, Placement
from inspector.dataset.sources.base import MaskSource
from inspector.storage import stamp_of

STALE, LOST = "stale-correction", "lost-correction"
_NEXT_STEPS = {
    STALE: "Drop the correction, or keep it on the new mask.",
    LOST: "Put the folder of corrections back beside the project, or drop the correction.",
}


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
    """The patch lies here."""

    def __post_init__(self) -> None:
        if self.patch and not self.patch.isalnum():
            raise ValueError(f"{self.patch!r} is no digest")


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
        stamps = [self.source.stamp(), *([stamp_of(patch_file(own.folder, own.patch))] if own.patch else [])]
        return None if None in stamps else f"{stamps} {own.stored} {own.patch} {own.placements}"

    def header(self) -> Header:
        header = self.source.header()
        for placement in self.correction.placements:
            header = replace(header, height=placement.size[0], width=placement.size[1])
        return header

    def read(self) -> OverlaidMask:
        return self.over(self.source.read()).mask()

    def over(self, stored: Mask, accept_changes: bool = False) -> Overlay:
        """Lays the correction over the stored mask, which must be the one that was corrected."""
        overlay, own = Overlay.of(stored), self.correction
        if overlay.base.digest != own.stored:
            if overlay.base.digest == own.result:  # The user has copied the corrected mask into the dataset.
                return overlay
            if not accept_changes:
                raise BrokenCorrection(self.id, "it has changed since it was corrected", STALE)
        for placement in own.placements:
            overlay = overlay.placed(placement)
        try:
            patch = read_patch(own.folder, own.patch) if own.patch else overlay.patch
        except LostPatch as error:
            raise BrokenCorrection(self.id, str(error), LOST) from error
        if patch.size != overlay.base.size:
            raise BrokenLabel(self.id, "it has another size than when it was corrected", STALE)
        return replace(overlay, patch=patch)


def uncorrected(source: MaskSource) -> MaskSource:
    return source.source if isinstance(source, CorrectedMask) else source

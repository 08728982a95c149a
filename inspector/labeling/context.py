"""A context is a scan with the user's palette and corrections. Checks, simulations and exports start from one."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from inspector.dataset import Dataset
from inspector.dataset.corrections import Corrections
from inspector.dataset.decoding import Header
from inspector.labeling.account import Account, account_of
from inspector.labeling.coverage import Coverage
from inspector.labeling.labeler import Labeler
from inspector.labeling.statistics import Statistics
from inspector.palette import PaletteChoice
from inspector.scanning import Scan
from inspector.scanning.corrected import with_corrected_masks, with_stand_ins_checked
from inspector.work import Work


@dataclass(frozen=True, eq=False)
class Context:
    as_scanned: Scan
    choice: PaletteChoice
    corrections: Corrections = field(default_factory=Corrections)
    repairs: bool = False
    """Noisy masks are repaired."""
    ignore_doubtful: bool = False

    @cached_property
    def moved(self) -> Scan:
        """Returns the scan of the stored masks, with the user's moves between splits. It never reads a file."""
        return self.as_scanned.with_moves(self.corrections)

    @cached_property
    def whole(self) -> Scan:
        """Returns that scan with the corrected masks, which it may have to read. It still has the excluded samples."""
        if not self.corrections.masks:
            return self.moved
        corrected = with_corrected_masks(self.as_scanned, self.corrections, Work())
        return with_stand_ins_checked(corrected, self.choice.palette).with_moves(self.corrections)

    def without_corrected_masks(self) -> "Context":
        return replace(self, corrections=replace(self.corrections, masks={})) if self.corrections.masks else self

    @cached_property
    def scan(self) -> Scan:
        """Returns the scan without the excluded samples."""
        return self.whole.without(self.corrections)

    @cached_property
    def with_fixed_images(self) -> Scan:
        """Returns the scan with the headers that the images have once they are turned and converted."""
        fixes = self.corrections.image_fixes
        if not fixes:
            return self.scan
        images = (
            replace(image, header=fixes.header(image.header, mask.header if mask else None)) if image.header else image
            for _, image, mask in self.scan
        )
        return replace(self.scan, images=tuple(images))

    @cached_property
    def labeler(self) -> Labeler:
        census, reading = self.as_scanned.census, self.coverage.match.reading
        return Labeler(self.choice.palette, reading, census.entries[census.noise], self.repairs, self.ignore_doubtful)

    @property
    def dataset(self) -> Dataset:
        return self.scan.dataset

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.scan, self.choice.palette)

    @cached_property
    def account(self) -> Account:
        return account_of(self.moved, self.choice, self.corrections)

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics(self.coverage)

    def images(self) -> Iterator[tuple[str, Header]]:
        return ((sample.image, image.header) for sample, image, _ in self.scan if image.header and not image.error)

    def masks(self) -> Iterator[tuple[str, Header]]:
        return ((s.mask, mask.header) for s, _, mask in self.scan if s.mask and mask and mask.header and not mask.error)

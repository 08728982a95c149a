"""Everything that a check looks at."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from inspector.dataset import Dataset
from inspector.dataset.corrections import Corrections
from inspector.dataset.decoding import Header
from inspector.labeling.account import Account, account_of
from inspector.labeling.coverage import Coverage
from inspector.labeling.statistics import Statistics
from inspector.palette import PaletteChoice
from inspector.scanning import Scan


@dataclass(frozen=True, eq=False)
class Context:
    whole: Scan
    """With the excluded samples."""
    choice: PaletteChoice
    corrections: Corrections
    repairs: bool
    """Whether the export will repair noisy masks."""

    @cached_property
    def scan(self) -> Scan:
        return self.whole.without(self.corrections)

    @property
    def dataset(self) -> Dataset:
        return self.scan.dataset

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.scan, self.choice.palette)

    @cached_property
    def account(self) -> Account:
        return account_of(self.whole, self.choice, self.corrections)

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics(self.coverage)

    def images(self) -> Iterator[tuple[str, Header]]:
        return ((sample.image, image.header) for sample, image, _ in self.scan if image.header and not image.error)

    def masks(self) -> Iterator[tuple[str, Header]]:
        return ((s.mask, mask.header) for s, _, mask in self.scan if s.mask and mask and mask.header and not mask.error)

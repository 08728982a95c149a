"""This module counts each class in each split of an export. It counts whole samples, before they are resized or cut."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from inspector.basics.values import Array, Color
from inspector.basics.wording import percent
from inspector.dataset.model import SPLITS
from inspector.exporting.layouts import UNSPLIT
from inspector.labeling.statistics import Statistics

ABSENT = "none"


@dataclass(frozen=True)
class ClassRow:
    index: int
    name: str
    color: Color
    samples: dict[str, int]
    """This many samples of each split hold the class."""
    shares: dict[str, float] | None
    """The class has this share of each split's labelled pixels. It is None for classes of whole images."""
    pixels: int

    @property
    def absent_from(self) -> list[str]:
        return [split for split, count in self.samples.items() if not count and split != UNSPLIT]

    def cells(self, split: str) -> list[str]:
        if not self.samples[split]:
            return [ABSENT, ""] if self.shares else [ABSENT]
        return [f"{self.samples[split]:,}", *([percent(self.shares[split])] if self.shares else [])]


@dataclass(frozen=True)
class SplitTable:
    samples: dict[str, int] = field(default_factory=dict)
    classes: tuple[ClassRow, ...] = ()
    """The table is empty without splits, and leaves out the classes that no exported sample holds."""

    @classmethod
    def of(cls, statistics: Statistics, splits: Sequence[str | None]) -> "SplitTable":
        """Counts the classes. `splits` has one for each sample of the statistics, or None if it is not written."""
        names = [split for split in (*SPLITS, UNSPLIT) if split in splits]
        if not set(names) & set(SPLITS):
            return cls()
        column_of = {split: column for column, split in enumerate([*names, None])}
        columns = np.array([column_of[split] for split in splits])
        samples, classes, pixels = statistics.class_pixels
        shape = (len(statistics.classes), len(column_of))
        cells = classes * shape[1] + columns[samples]
        holders, areas = (np.bincount(cells, by, shape[0] * shape[1]).reshape(shape)[:, :-1] for by in (None, pixels))
        shares = areas / areas.sum(axis=0).clip(1)
        has_masks = statistics.coverage.scan.dataset.has_masks

        def by_split(numbers: Array) -> dict[str, Any]:
            return dict(zip(names, numbers.tolist(), strict=False))

        rows = (
            ClassRow(*label, by_split(holders[at]), by_split(shares[at]) if has_masks else None, int(areas[at].sum()))
            for at, label in enumerate(statistics.classes)
            if holders[at].any()
        )
        return cls(by_split(np.bincount(columns)), tuple(rows))

    @property
    def rarest_first(self) -> list[ClassRow]:
        """Returns first the classes that a split lacks, and then those in the fewest samples and pixels."""
        return sorted(self.classes, key=lambda row: (not row.absent_from, sum(row.samples.values()), row.pixels))

    @property
    def has_shares(self) -> bool:
        return any(row.shares for row in self.classes)

    @property
    def titles(self) -> list[str]:
        """Returns the titles of the columns after the class's name."""
        return [title for split in self.samples for title in ([split, "pixels"] if self.has_shares else [split])]

    @property
    def legend(self) -> str:
        if self.has_shares:
            return (
                "The samples that hold each class, and its share of the split's labelled pixels, before any resizing."
            )
        return "The samples of each class."

    def totals(self) -> list[str]:
        counts = (f"{count:,}" for count in self.samples.values())
        return [cell for count in counts for cell in ([count, ""] if self.has_shares else [count])]

    def cells(self, row: ClassRow) -> list[str]:
        return [cell for split in self.samples for cell in row.cells(split)]

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"index": row.index, "name": row.name, "samples": row.samples, "pixel_shares": row.shares}
            for row in self.classes
        ]

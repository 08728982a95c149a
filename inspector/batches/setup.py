"""Everything that a simulation depends on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector import values
from inspector.batches.loader import Batch, Loader, plan_epoch
from inspector.batches.pipeline import Pipeline
from inspector.dataset.decoding import Header
from inspector.dataset.reading import Reading
from inspector.palette import UNMAPPED, Match, Palette, PaletteChoice
from inspector.scanning import Coverage, Scan
from inspector.values import Codes


@dataclass(frozen=True)
class Targets:
    """How masks become targets, and what the loss accepts."""

    classes: int
    ignore_index: int
    palette: Palette | None
    """None for masks as stored."""
    reading: Reading
    as_rgb: bool = False
    """The loader calls `convert("RGB")`, as ImageFolder does."""

    def labels(self, entries: Codes, header: Header) -> Codes:
        """The label of each entry of a single-channel or mapped mask. Unmapped values are ignored."""
        if self.palette:
            indices = Match.of(entries, self.reading, self.palette).indices
            return np.where(indices == UNMAPPED, self.palette.ignore_index, indices)
        is_scaled_by_pillow = header.mode == "gray" and header.bits in (2, 4)
        return values.numbers_of(entries) * (255 // (2**header.bits - 1) if is_scaled_by_pillow else 1)

    def is_valid(self, label: float) -> bool:
        return 0 <= label < self.classes or label == self.ignore_index


@dataclass(frozen=True, eq=False)
class Setup:
    scan: Scan
    choice: PaletteChoice
    pipeline: Pipeline
    loader: Loader

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.scan, self.choice.palette)

    @cached_property
    def epoch(self) -> tuple[Batch, ...]:
        return plan_epoch(self.scan.dataset, self.loader)

    @cached_property
    def targets(self) -> Targets:
        palette, loader = self.choice.palette, self.loader
        return Targets(
            loader.classes or max(1, palette.class_count, *(index + 1 for index in self.scan.dataset.classes.values())),
            palette.ignore_index if loader.ignore_index is None else loader.ignore_index,
            palette if self.choice.given and not loader.as_stored else None,
            self.coverage.match.reading,
            self.scan.dataset.in_class_folders,
        )

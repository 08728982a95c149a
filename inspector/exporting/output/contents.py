"""This module presents what an export wrote as a scan, so that statistics and simulation read no file again."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from inspector.basics import values
from inspector.dataset import Dataset, Kind, Source
from inspector.dataset.decoding import Header
from inspector.dataset.sources import EncodedImage, RasterMask
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.output.pieces import Piece, Written
from inspector.exporting.planning.plan import Plan
from inspector.labeling.coverage import Coverage
from inspector.labeling.statistics import Statistics
from inspector.palette import Census
from inspector.scanning import Scan
from inspector.scanning.facts import MaskFacts, PixelFacts
from inspector.storage.blobs import DiskFile


@dataclass(frozen=True, eq=False)
class Contents:
    out: Path
    plan: Plan
    written: tuple[Written, ...]
    """There is one result for each of the plan's items."""

    @property
    def recipe(self) -> Recipe:
        return self.plan.recipe

    @cached_property
    def pieces(self) -> list[tuple[Item, Piece]]:
        return [(item, piece) for item, w in zip(self.plan.items, self.written, strict=True) for piece in w.pieces]

    @cached_property
    def by_split(self) -> dict[str, list[tuple[Item, Piece]]]:
        splits = defaultdict(list)
        for item, piece in self.pieces:
            splits[item.sample.split or self.recipe.unsplit].append((item, piece))
        return dict(splits)

    @property
    def corrected(self) -> dict[str, int]:
        """Maps each corrected mask of the dataset to its number of changed pixels."""
        both = zip(self.plan.items, self.written, strict=True)
        return {item.sample.annotation_id: written.corrected for item, written in both if written.corrected}

    @property
    def has_masks(self) -> bool:
        return self.plan.dataset.has_masks

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics(Coverage(self.scan, self.recipe.exported_palette))

    @property
    def basis(self) -> str:
        """Names the samples that the statistics are taken from."""
        return "the training split" if self.statistics.basis else "all samples"

    @property
    def class_names(self) -> list[str]:
        """Returns the names in index order. Placeholders fill the gaps, so that no class changes its index."""
        names = {index: name for index, name, _ in self.statistics.classes}
        return [names.get(index, f"unused_{index}") for index in range(max(names, default=-1) + 1)]

    @cached_property
    def scan(self) -> Scan:
        original, palette, top = self.plan.dataset, self.recipe.exported_palette, f"{self.out}/"
        samples = tuple(
            replace(
                item.sample,
                name=piece.name,
                image_source=EncodedImage(DiskFile(top + (piece.image or ""))),
                annotation=RasterMask(DiskFile(top + piece.mask)) if piece.mask else None,
            )
            for item, piece in self.pieces
        )
        indices = {sample.split: original.classes for sample in samples} if original.classes else {}
        dataset = Dataset(
            Source(str(self.out)), samples, Kind.MASKS if self.has_masks else Kind.CLASSES, class_indices=indices
        )
        images = tuple(PixelFacts(piece.header, None, piece.moments) for _, piece in self.pieces)
        masks = tuple(_mask_facts(piece, palette.dtype.__name__) for _, piece in self.pieces)
        entries = values.pack_integers(np.array(sorted({*palette.by_index, palette.ignore_index})))
        return Scan(dataset, images, masks, Census.of(entries, np.zeros_like(entries)))


def _mask_facts(piece: Piece, dtype: str) -> MaskFacts | None:
    if not (piece.mask or piece.objects):
        return None
    labels, pixels = piece.counts
    return MaskFacts(_mask_header(piece.size, dtype), None, values.pack_integers(labels), pixels)


@lru_cache(maxsize=64)
def _mask_header(size: tuple[int, int], dtype: str) -> Header:
    return Header("PNG", *size, "gray", 1, dtype, 8 * np.dtype(dtype).itemsize)

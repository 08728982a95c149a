"""Converts one sample, in memory: into one part, or one for each tile."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from inspector.dataset.decoding import Raster, read_raster
from inspector.dataset.image import turned
from inspector.dataset.mask import Mask
from inspector.errors import DataError, UnreadableFile
from inspector.exporting.fitting import Fitting
from inspector.exporting.masks import Counts, Labels, count_labels, labels_of
from inspector.exporting.recipe import Item, Recipe
from inspector.values import Array, spelled
from inspector.wording import listed


@dataclass(frozen=True, eq=False)
class Part:
    fitting: Fitting
    labels: Array | None
    counts: Counts
    is_dropped: bool


@dataclass(frozen=True, eq=False)
class Conversion:
    """The files are read when they are first needed."""

    item: Item
    recipe: Recipe

    @cached_property
    def raster(self) -> Raster:
        raster = read_raster(self.item.sample.image)
        self._require_planned_size(self.item.sample.image, turned(raster.pixels, self.item.orientation))
        return raster

    @cached_property
    def picture(self) -> Array:
        return turned(self.recipe.form.picture(self.raster), self.item.orientation)

    @cached_property
    def labels(self) -> Labels | None:
        if not (path := self.item.sample.mask):
            return None
        labels = labels_of(self.item.mask or Mask.read(path), self.recipe)
        self._require_planned_size(path, labels.indices)
        if labels.unresolved and self.recipe.settings.unmapped != "ignore":
            names = listed(map(spelled, labels.unresolved), separator="; ")
            raise DataError(f"{path} holds values that have no class and are not noise: {names}. Give each a class.")
        return labels

    def parts(self) -> Iterator[Part]:
        recipe, settings = self.recipe, self.recipe.settings
        empty = {recipe.palette.ignore_index, recipe.background and recipe.background.index}
        for fitting in recipe.fittings(self.item.size):
            if self.labels is None:
                yield Part(fitting, None, {}, is_dropped=False)
                continue
            labels = fitting.fit_mask(self.labels.indices, recipe.mask_fill, settings.mask_sampling)
            counts = self.labels.counts if labels is self.labels.indices else count_labels(labels)
            yield Part(fitting, labels, counts, settings.tiles and settings.drop_empty and counts.keys() <= empty)

    def lost(self, kept: set[int]) -> tuple[int, ...]:
        """The classes of the source mask that none of its parts holds. Tiles keep every pixel."""
        if self.labels is None or self.recipe.settings.tiles:
            return ()
        return tuple(sorted(self.labels.counts.keys() - kept - {self.recipe.palette.ignore_index}))

    def _require_planned_size(self, path: str, pixels: Array) -> None:
        if pixels.shape[:2] != self.item.size:
            raise UnreadableFile(path, "its size has changed since the scan")

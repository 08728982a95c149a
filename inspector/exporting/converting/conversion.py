"""This module converts one sample in memory, into one patch or into a patch for each tile."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inspector.basics.errors import DataError, UnreadableFile
from inspector.basics.values import Array, spelled
from inspector.basics.wording import listed
from inspector.dataset.boxes.table import BoxTable
from inspector.dataset.decoding import Raster
from inspector.dataset.image import turned
from inspector.dataset.masks.mask import Mask
from inspector.dataset.no_data import missing, no_data_in
from inspector.dataset.patches.overlay import OverlaidMask
from inspector.dataset.patches.runs import Runs, combined
from inspector.dataset.sources import BoxSource, DrawnMask, ImageSource, MaskSource
from inspector.dataset.sources.corrected import uncorrected
from inspector.dataset.sources.slices import VolumeSlice
from inspector.exporting.converting import objects
from inspector.exporting.converting.corrected_objects import corrected_ids, corrected_shapes
from inspector.exporting.converting.geometry import Geometry
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.converting.targets import count_cut
from inspector.labeling.labeler import Counts, Labels, count_labels
from inspector.scanning.facts import KeptMask


@dataclass(frozen=True, eq=False)
class Patch:
    geometry: Geometry
    labels: Array | None
    counts: Counts
    shown: frozenset[int]
    """These labels occur outside the padding, which may itself be filled with a class."""
    is_dropped: bool
    cut_boxes: int = 0


@dataclass(frozen=True, eq=False)
class Conversion:
    """A conversion converts one sample, and reads each of its files when it is first needed."""

    item: Item
    recipe: Recipe

    @cached_property
    def raster(self) -> Raster:
        source = self.item.sample.image_source
        is_windowed = self.recipe.form.depth == "uint8"
        raster = source.read_in_8_bits() if isinstance(source, VolumeSlice) and is_windowed else source.read()
        self._require_planned_size(self.item.sample.image, turned(raster.pixels, self.item.orientation))
        no_data = no_data_in(raster.pixels, raster.header.no_data)
        return raster if no_data is None else replace(raster, header=replace(raster.header, no_data=no_data))

    @cached_property
    def no_data(self) -> float | None:
        """Returns the no-data value of `picture`, if any pixel has it. A header may declare one that never occurs."""
        header = self.raster.header
        if header.no_data is None or not missing(self.raster.pixels, header.no_data).any():
            return None
        return self.recipe.form.result(header).no_data

    @cached_property
    def picture(self) -> Array:
        return turned(self.recipe.form.picture(self.raster), self.item.orientation)

    @cached_property
    def _mask(self) -> Mask:
        assert isinstance(self.item.sample.annotation, MaskSource)
        return self.item.sample.annotation.read()

    @property
    def corrected_pixels(self) -> int:
        """Counts the pixels of the original mask whose label the user's correction changes."""
        if not self.labels or not isinstance(mask := self._mask, OverlaidMask):
            return 0
        if self.recipe.objects == "ids" and mask.header.size == mask.overlay.stored.header.size:
            # Another id is another object, even of the same class.
            return combined(np.not_equal, Runs.of_entries(mask.overlay.stored), mask.overlay.entries).area
        return self.recipe.labeler.corrected_pixels(mask, self.labels)

    @cached_property
    def labels(self) -> Labels | None:
        path = self.item.sample.mask
        if path is None:
            return None
        labels = self.recipe.labeler.labels_of(self._mask)
        self._require_planned_size(path, labels.indices)
        if labels.unresolved and self.recipe.settings.unmapped != "ignore":
            names = listed(map(spelled, labels.unresolved), separator="; ")
            raise DataError(f"{path} holds values that have no class and are not noise: {names}. Give each a class.")
        return labels

    @cached_property
    def instances(self) -> list[objects.Instance]:
        recipe, source, labels = self.recipe, self.item.sample.annotation, self.labels
        source = source.source if isinstance(source, KeptMask) else source
        assert isinstance(source, MaskSource)
        assert labels
        mask, labeler, classes = self._mask, recipe.labeler, recipe.yolo_numbers
        found: Iterable[objects.Instance]
        if recipe.objects == "shapes" and isinstance(drawn := uncorrected(source), DrawnMask):
            if isinstance(mask, OverlaidMask):
                found = corrected_shapes(drawn.painting(), mask.overlay, labels.indices, labeler, classes)
            else:
                found = objects.from_shapes(drawn.painting(), labeler)
        elif recipe.objects == "ids" and isinstance(mask, OverlaidMask):
            found = corrected_ids(mask.overlay, labels.indices, labeler, classes)
        elif recipe.objects == "ids":
            found = objects.from_ids(mask, labeler)
        else:
            found = objects.from_regions(labels.indices, [own for own in labels.counts if own in classes])
        return [instance for instance in found if instance.index in classes and instance.region.area]

    @cached_property
    def boxes(self) -> BoxTable | None:
        source = self.item.sample.annotation
        return source.read() if isinstance(source, BoxSource) else None

    @cached_property
    def target(self) -> "Conversion | None":
        """Returns the conversion of a target that is a picture. It is converted like an image, at its own scale."""
        sample, scale = self.item.sample, self.recipe.target_scale
        if not isinstance(sample.annotation, ImageSource):
            return None
        size = (round(self.item.size[0] * scale), round(self.item.size[1] * scale))
        item = replace(self.item, sample=replace(sample, image_source=sample.annotation, annotation=None), size=size)
        return Conversion(item, replace(self.recipe, form=self.recipe.target_form))

    def fitted(self, geometry: Geometry) -> Array:
        return geometry.fit_image(self.picture, self.no_data)

    def patches(self) -> Iterator[Patch]:
        return map(self.patch, self.recipe.geometries(self.item.size))

    def patch(self, geometry: Geometry) -> Patch:
        recipe, settings = self.recipe, self.recipe.settings
        drops_empty = settings.tiles and settings.drop_empty
        if self.labels is None:
            cut = count_cut(self.boxes, self.item.size, geometry) if self.boxes else 0
            is_empty = self.boxes is not None and cut == self.boxes.count
            return Patch(geometry, None, {}, frozenset(), is_dropped=drops_empty and is_empty, cut_boxes=cut)
        labels = geometry.fit_mask(self.labels.indices, recipe.mask_fill, settings.mask_sampling)
        counts = self.labels.counts if labels is self.labels.indices else count_labels(labels)
        shown = frozenset(label for label, _ in counts.items() - {(recipe.mask_fill, geometry.padding)})
        empty = {recipe.palette.ignore_index, recipe.background and recipe.background.index}
        return Patch(geometry, labels, counts, shown, is_dropped=drops_empty and shown <= empty)

    def lost(self, shown: Set[int]) -> tuple[int, ...]:
        """Returns the classes of the original mask that are not among those shown. Tiles lose none."""
        if self.labels is None or self.recipe.settings.tiles:
            return ()
        return tuple(sorted(self.labels.counts.keys() - shown - {self.recipe.palette.ignore_index}))

    def _require_planned_size(self, path: str, pixels: Array) -> None:
        if pixels.shape[:2] != self.item.size:
            raise UnreadableFile(path, "its size has changed since the scan")

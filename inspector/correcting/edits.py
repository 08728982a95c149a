"""These are the edits of a mask. Each is a value, so a tool, a remedy and a worker process can all hand one on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from inspector.basics.errors import DataError
from inspector.basics.values import Array, Codes
from inspector.basics.wording import spelled_size
from inspector.correcting.draft import KEEP, Draft
from inspector.dataset.image import turned_size
from inspector.dataset.masks.moves import Move
from inspector.dataset.objects.region import Region, Size
from inspector.dataset.patches.overlay import Placement
from inspector.dataset.patches.runs import Runs, combined
from inspector.dataset.sources.corrected import Keeping


class MaskEdit(ABC):
    keeping: Keeping | None = None
    """With this, the edit also applies where the stored mask has changed since it was corrected."""

    @abstractmethod
    def applied(self, draft: Draft) -> Draft: ...


@dataclass(frozen=True)
class Paint(MaskEdit):
    region: Region
    index: int
    over: int | None = None
    """Only pixels that have this index now are painted."""
    as_object: bool = False
    """The region is one whole object, which an export of objects keeps apart from those that it touches."""

    def applied(self, draft: Draft) -> Draft:
        draft.paints.require(self.index)
        where = outline = Runs.of_region(self.region, draft.size)
        if self.over is not None:
            where = combined(lambda inside, own: inside & (own == self.over), where, draft.classes)
        draft = draft.relabelled(where.mapped(lambda inside: np.where(inside, self.index, KEEP)))
        if not self.as_object:
            return draft
        return draft.outlined(combined(lambda inside, own: inside & (own == self.index), outline, draft.classes))


@dataclass(frozen=True, eq=False)
class PaintPixels(MaskEdit):
    """This paints where a boolean array of the mask's size is true."""

    where: Array
    index: int
    as_object: bool = False

    def applied(self, draft: Draft) -> Draft:
        if self.where.shape != draft.size:
            raise DataError(
                f"The pixels to paint have the shape {self.where.shape}, and the mask {draft.sample.mask} is "
                f"{spelled_size(draft.size)}. Give an array of the mask's height and width."
            )
        return Paint(Region.of(self.where), self.index, as_object=self.as_object).applied(draft)


@dataclass(frozen=True)
class Erase(MaskEdit):
    """This takes the paint off. In a mask that was moved, the moved label shows again."""

    region: Region

    def applied(self, draft: Draft) -> Draft:
        return draft.erased(Runs.of_region(self.region, draft.size))


@dataclass(frozen=True)
class Fill(MaskEdit):
    """This paints the region of one class around a pixel. Pixels that only touch at a corner are apart."""

    row: int
    column: int
    index: int

    def applied(self, draft: Draft) -> Draft:
        from scipy import ndimage

        if not (0 <= self.row < draft.size[0] and 0 <= self.column < draft.size[1]):
            return draft
        own = draft.classes.at(self.row, self.column)
        alike = Region.of(draft.classes.mapped(lambda classes: classes == own).is_set())
        numbers, _ = ndimage.label(alike.bitmap)
        region = Region(alike.top, alike.left, numbers == numbers[self.row - alike.top, self.column - alike.left])
        return Paint(region, self.index).applied(draft)


@dataclass(frozen=True)
class MoveMask(MaskEdit):
    move: Move
    size: Size | None = None
    """Without a size, a mask keeps its own. One whose rows become columns is stretched to its image."""

    def applied(self, draft: Draft) -> Draft:
        size = self.size or draft.size
        if self.size is None and self.move.swaps_axes:
            image = draft.sample.image_source.header()
            is_upright = draft.overlay.stored.header.is_upright
            size = turned_size(image, image.orientation if is_upright else 1)
        return draft.placed(Placement(self.move, size)) if self.move or size != draft.size else draft


@dataclass(frozen=True)
class Swap(MaskEdit):
    first: int
    second: int

    def applied(self, draft: Draft) -> Draft:
        def swapped(classes: Codes) -> Array:
            return np.select([classes == self.first, classes == self.second], [self.second, self.first], KEEP)

        draft.paints.require(self.first)
        draft.paints.require(self.second)
        return draft.relabelled(draft.classes.mapped(swapped))


@dataclass(frozen=True)
class Invert(MaskEdit):
    """This swaps the palette's two classes or, if it has more, the two that the mask holds."""

    def applied(self, draft: Draft) -> Draft:
        indices = list(draft.paints.palette.by_index)
        if len(indices) != 2:
            indices = sorted(set(draft.classes.numbers.tolist()).intersection(indices))
        if len(indices) != 2:
            raise DataError(
                f"Only a mask of two classes can be inverted, and {draft.sample.mask} holds {len(indices)}. "
                "Swap two classes instead."
            )
        return Swap(*indices).applied(draft)


@dataclass(frozen=True)
class RemoveSpecks(MaskEdit):
    """This gives each region of at most `largest` pixels the label that most of its border has."""

    largest: int

    def applied(self, draft: Draft) -> Draft:
        from inspector.correcting.specks import without_specks

        classes, slots = draft.classes.slots()
        is_class = (classes >= 0) & (classes != draft.paints.palette.ignore_index)
        cleaned = Runs.of(without_specks(slots, self.largest, is_class, classes >= 0)).mapped(classes.take)
        return draft.relabelled(combined(lambda own, now: np.where(own == now, KEEP, own), cleaned, draft.classes))


@dataclass(frozen=True)
class AcceptChanges(MaskEdit):
    """This keeps a correction, though the stored mask has changed."""

    keeping: Keeping = "all"

    def applied(self, draft: Draft) -> Draft:
        return draft

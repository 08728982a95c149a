"""This module holds what is needed to convert any one sample independently of the others."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from inspector.dataset import Sample
from inspector.exporting.converting.geometry import Geometry, Size, geometries
from inspector.exporting.converting.image_form import ImageForm
from inspector.exporting.layouts import LAYOUTS, UNSPLIT, Layout
from inspector.exporting.settings import ExportSettings
from inspector.labeling.labeler import Labeler
from inspector.palette import LabelClass, Palette

_BACKGROUND_NAMES = ("background", "_background_", "__background__", "bg")
_UNLABELLED_NAMES = ("unlabeled", "unlabelled", "void")
_BLACKS = {0, (0, 0, 0)}


@dataclass(frozen=True, eq=False)
class Recipe:
    labeler: Labeler
    """The labeler's palette has the layout's ignore index."""
    settings: ExportSettings
    form: ImageForm
    target_form: ImageForm = field(default_factory=ImageForm)
    target_scale: float = 1
    unsplit: str = "train"
    """Samples without a split count toward this one."""
    objects: str | None = None
    """In a layout of objects, these come from `shapes`, `ids` or `regions`."""

    @property
    def palette(self) -> Palette:
        return self.labeler.palette

    @cached_property
    def layout(self) -> Layout:
        layout = LAYOUTS[self.settings.layout]
        return layout.with_unsplit_apart() if self.unsplit == UNSPLIT else layout

    @property
    def mask_fill(self) -> int:
        return self.palette.ignore_index if self.settings.mask_fill is None else self.settings.mask_fill

    @cached_property
    def background(self) -> LabelClass | None:
        """Returns the class that is named background, or else the class of 0 or black.

        The latter does not count if it has another name and the palette is not binary.
        """
        classes = self.palette.classes
        named = (label for label in classes if label.name.lower() in _BACKGROUND_NAMES)
        black = (
            label
            for label in classes
            if _BLACKS.intersection(label.values) and (len(classes) == 2 or label.name == f"class {label.index}")
        )
        return next(named, None) or next(black, None)

    @cached_property
    def object_classes(self) -> list[LabelClass]:
        empty = () if self.objects == "shapes" else _UNLABELLED_NAMES
        return [label for label in self.palette.classes if label != self.background and label.name.lower() not in empty]

    @cached_property
    def yolo_numbers(self) -> dict[int, int]:
        """Numbers the classes of objects from 0, since YOLO has no class for the background."""
        return {label.index: number for number, label in enumerate(self.object_classes)}

    @cached_property
    def exported_palette(self) -> Palette:
        """Returns a palette that maps every index to itself, so that exporting an export changes nothing."""
        classes = tuple(replace(label, values=(label.index,)) for label in self.palette.classes)
        return Palette(classes, (self.palette.ignore_index,), self.palette.ignore_index)

    @cached_property
    def pixel_settings(self) -> tuple[object, ...]:
        """Returns all that the written pixels depend on, apart from each item's `key`."""
        settings = self.settings.per_sample()
        return (settings, self.form, self.target_form, self.objects, self.background and self.background.index)

    def key(self, item: "Item") -> str:
        return f"{item.orientation} {self.labeler.key(item.sample)}"

    def geometries(self, original: Size) -> list[Geometry]:
        return geometries(original, self.settings.size, self.settings.fit, self.settings.overlap)


@dataclass(frozen=True, slots=True)
class Item:
    """An item is one sample of the dataset, as the export plans to write it."""

    sample: Sample
    """The sample has the split that it is exported to."""
    name: str
    orientation: int
    size: Size
    """The image has this size once the orientation is applied."""
    class_folder: str | None = None
    reserved: tuple[int, ...] = ()
    """Its mask is painted with these reserved values."""

    @property
    def pixel_count(self) -> int:
        return self.size[0] * self.size[1]

"""What is needed to convert any one sample, apart from all others."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from inspector.basics.values import Codes
from inspector.dataset import Sample
from inspector.dataset.corrections import Corrections
from inspector.dataset.masks.reading import Reading
from inspector.exporting.converting.geometry import Geometry, Size, geometries
from inspector.exporting.converting.image_form import ImageForm
from inspector.exporting.layouts import LAYOUTS, UNSPLIT, Layout
from inspector.exporting.settings import ExportSettings
from inspector.palette import LabelClass, Palette
from inspector.scanning import Scan

_BACKGROUND_NAMES = ("background", "_background_", "__background__", "bg")
_BLACKS = {0, (0, 0, 0)}


@dataclass(frozen=True, eq=False)
class Recipe:
    palette: Palette
    """With the layout's ignore index."""
    reading: Reading
    settings: ExportSettings
    noise: Codes
    """The entries that are noise."""
    form: ImageForm
    target_form: ImageForm = field(default_factory=ImageForm)
    target_scale: float = 1
    unsplit: str = "train"
    """The split that samples without one count for."""

    @classmethod
    def of(cls, scan: Scan, palette: Palette, settings: ExportSettings, corrections: Corrections) -> "Recipe":
        census, form = scan.census, ImageForm(corrections.channels, corrections.depth)
        return cls(
            palette=palette,
            reading=census.match(palette).reading,
            settings=settings,
            noise=census.entries[census.noise],
            form=form,
            target_form=form,
            target_scale=scan.target_scale,
        )

    @cached_property
    def layout(self) -> Layout:
        layout = LAYOUTS[self.settings.layout]
        return layout.with_unsplit_apart() if self.unsplit == UNSPLIT else layout

    @property
    def mask_fill(self) -> int:
        return self.palette.ignore_index if self.settings.mask_fill is None else self.settings.mask_fill

    @cached_property
    def background(self) -> LabelClass | None:
        """The class of that name. Otherwise that of 0 or black, unless it has a name among several others."""
        classes = self.palette.classes
        named = (label for label in classes if label.name.lower() in _BACKGROUND_NAMES)
        black = (
            label
            for label in classes
            if _BLACKS.intersection(label.values) and (len(classes) == 2 or label.name == f"class {label.index}")
        )
        return next(named, None) or next(black, None)

    @cached_property
    def exported_palette(self) -> Palette:
        """Maps every index to itself, so that exporting an export changes nothing."""
        classes = tuple(replace(label, values=(label.index,)) for label in self.palette.classes)
        return Palette(classes, (self.palette.ignore_index,), self.palette.ignore_index)

    def geometries(self, source: Size) -> list[Geometry]:
        return geometries(source, self.settings.size, self.settings.fit, self.settings.overlap)


@dataclass(frozen=True, slots=True)
class Item:
    """One source sample's part in an export."""

    sample: Sample
    """With the split that it is exported to."""
    name: str
    orientation: int
    size: Size
    """Once it is upright."""
    class_folder: str | None = None

    @property
    def pixel_count(self) -> int:
        return self.size[0] * self.size[1]

"""This module holds `inspector.Palette`: the palette model, with the methods that users call.

The methods need presets, file formats and mask readers, which all import the model. Only a subclass can offer them
without a circle of imports. Each method imports what it needs, so that `import inspector` stays fast.
"""

from dataclasses import fields
from typing import Any, Literal, Self

from inspector.basics.values import Array
from inspector.palette import model
from inspector.palette.presets import preset_named
from inspector.storage import PathLike


class Palette(model.Palette):
    """A palette maps the values that masks store to classes. It is immutable."""

    @classmethod
    def preset(cls, name: str) -> Self:
        """Returns a built-in palette, such as `cityscapes`."""
        return cls._copy_of(preset_named(name).palette())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Reads a palette file, or a label map in any known format."""
        from inspector.palette.formats import read_palette

        return cls._copy_of(read_palette(path))

    def save(self, path: PathLike, format: str | None = None) -> list[str]:
        """Writes the palette, by default in the format that the name suggests. Returns what the format left out."""
        from inspector.palette.formats import write_palette

        return write_palette(self, path, format)

    def to_indices(self, mask: Any, unmapped: Literal["error", "ignore"] = "error") -> Array:
        """Returns the `[H, W]` class indices of a mask, which is an array, a Pillow image or a path."""
        from inspector.palette.conversion import to_indices

        return to_indices(self, mask, unmapped)

    def __eq__(self, other: object) -> bool:
        """Compares the classes and what is ignored, also with the base class. The names of members do not count."""
        if not isinstance(other, model.Palette):
            return NotImplemented
        return (self.classes, self.ignore, self.ignore_index) == (other.classes, other.ignore, other.ignore_index)

    __hash__ = model.Palette.__hash__

    @classmethod
    def _copy_of(cls, palette: model.Palette) -> Self:
        return cls(**{field.name: getattr(palette, field.name) for field in fields(palette)})

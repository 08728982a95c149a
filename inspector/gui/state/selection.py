"""What the user has picked: classes and values, or some of the samples."""

from dataclasses import dataclass, replace

from inspector.basics.values import Codes, Value
from inspector.palette import Palette


@dataclass(frozen=True)
class Selection:
    indices: frozenset[int] = frozenset()
    values: frozenset[Value] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.indices or self.values)


@dataclass(frozen=True, eq=False)
class SampleFilter:
    title: str
    positions: tuple[int, ...]
    entries: Codes | None = None
    """The pixels in question. Where they are few, a sample opens zoomed to them."""


def carried_over(selection: Selection, before: Palette, after: Palette) -> Selection:
    """The default palette is numbered anew whenever the scan finds another color."""
    held = {index: label.values for index, label in before.by_index.items() if label.values}
    indices = (after.mapping.get(held[index][0]) if index in held else index for index in selection.indices)
    return replace(selection, indices=frozenset(index for index in indices if index is not None))

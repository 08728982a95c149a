"""This module infers a palette from the masks' values, for datasets that have no label map."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from inspector.basics.errors import DataError
from inspector.basics.values import Color, Value, display_color, distinct_color
from inspector.dataset.masks.mask import SEVERAL_CHANNELS
from inspector.palette import edits
from inspector.palette.model import HIGHEST_INDEX, MAX_CLASSES, LabelClass, Palette
from inspector.palette.white import White

Names = Mapping[Value, tuple[str, Color]]


@dataclass(frozen=True)
class Inference:
    palette: Palette
    origin: str
    renumbered: bool = True
    """The indices depend on which values are present."""


def infer(present: Sequence[Value], names: Names, white: White | None) -> Inference:
    """Makes a palette for the values that are `present`, which must be sorted."""
    if len(present) > MAX_CLASSES + 1:
        raise DataError(
            f"The masks hold {len(present):,} different values, and the limit is {MAX_CLASSES:,} classes. "
            "Check that the mask folder holds class masks, not photos or instance ids."
        )
    numbers = [value for value in present if isinstance(value, int)]
    if len(numbers) < len(present):
        return Inference(_numbered(present, names), "the colors, one class each, numbered in sorted order")
    ignored = [number for number in numbers if number < 0 and number != SEVERAL_CHANNELS]
    if white and white.decision.chosen == "ignore":
        ignored.append(white.value)
    kept = [number for number in numbers if number >= 0 and number not in ignored]
    ignoring = f", with {' and '.join(map(str, ignored))} ignored" if ignored else ""
    if white and white.decision.chosen == "merge":
        palette = edits.assign(Palette.of((_class(n, n, names) for n in kept[:-1]), ignored), [white.value], 1)
        return Inference(palette, f"the stored integers, with {white.value} in the class of 1{ignoring}", False)
    if white and white.decision.chosen == "class" and 2 * len(kept) <= white.value:
        strays_last = sorted(kept, key=lambda number: number in white.strays)
        return Inference(_numbered(strays_last, {}, ignored), f"gray levels, numbered from 0{ignoring}")
    if kept and kept[-1] > HIGHEST_INDEX:
        return Inference(_numbered(kept, names, ignored), f"integers too large for indices, numbered from 0{ignoring}")
    palette = Palette.of((_class(number, number, names) for number in kept), ignored)
    return Inference(palette, f"the stored integers as they are{ignoring}", False)


def _numbered(present: Sequence[Value], names: Names, ignored: Sequence[Value] = ()) -> Palette:
    return Palette.of((_class(index, value, names) for index, value in enumerate(present)), ignored)


def _class(index: int, value: Value, names: Names) -> LabelClass:
    color = distinct_color(index) if isinstance(value, int) else display_color(value)
    return LabelClass(index, *names.get(value, (f"class {index}", color)), (value,))

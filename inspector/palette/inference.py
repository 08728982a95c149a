"""The palette that a mask set gets when nothing says what its values mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from inspector.dataset.one_hot import SEVERAL_CHANNELS
from inspector.errors import DataError
from inspector.palette.model import HIGHEST_INDEX, MAX_CLASSES, LabelClass, Palette
from inspector.values import Color, Value, display_color, distinct_color

Names = Mapping[Value, tuple[str, Color]]

_WHITES = (255, 65535)


@dataclass(frozen=True)
class Inference:
    palette: Palette
    origin: str
    renumbered: bool = True
    """Whether the indices depend on which values are present."""
    warnings: tuple[str, ...] = ()


def infer(present: Sequence[Value], names: Names) -> Inference:
    """`present` is sorted."""
    if len(present) > MAX_CLASSES + 1:
        raise DataError(
            f"The masks hold {len(present):,} different values, and the limit is {MAX_CLASSES:,} classes. "
            "Check that the mask folder holds class masks, not photos or instance ids."
        )
    numbers = [value for value in present if isinstance(value, int)]
    if len(numbers) < len(present):
        return Inference(_numbered(present, names), "one class per color, numbered in sorted order")
    ignored = [number for number in numbers if number < 0 and number != SEVERAL_CHANNELS]
    levels = [number for number in numbers if number >= 0]
    are_even = _are_even_levels(levels)
    ignored += [white for white in _WHITES if levels[-1:] == [white] and not are_even]
    kept = [number for number in levels if number not in ignored]
    ignoring = f", with {' and '.join(map(str, ignored))} ignored" if ignored else ""
    if are_even:
        return Inference(_numbered(kept, {}, ignored), f"evenly spaced gray levels, numbered from 0{ignoring}")
    if kept and kept[-1] > HIGHEST_INDEX:
        return Inference(_numbered(kept, names, ignored), f"integers too large for indices, numbered from 0{ignoring}")
    palette = Palette.of((_class(number, number, names) for number in kept), ignored)
    return Inference(palette, f"the stored integers as they are{ignoring}", False, _doubts(kept, ignored))


def _numbered(present: Sequence[Value], names: Names, ignored: Sequence[Value] = ()) -> Palette:
    return Palette.of((_class(index, value, names) for index, value in enumerate(present)), ignored)


def _class(index: int, value: Value, names: Names) -> LabelClass:
    color = distinct_color(index) if isinstance(value, int) else display_color(value)
    return LabelClass(index, *names.get(value, (f"class {index}", color)), (value,))


def _are_even_levels(numbers: Sequence[int]) -> bool:
    if not 2 <= len(numbers) <= 64 or numbers[0] != 0 or numbers[-1] not in _WHITES:
        return False
    step = numbers[-1] / (len(numbers) - 1)
    return all(abs(number - position * step) <= 1 for position, number in enumerate(numbers))


def _doubts(kept: Sequence[int], ignored: Sequence[int]) -> tuple[str, ...]:
    """Indices lie close together. A few numbers spread over the range are gray levels, of which white is one."""
    if 255 in ignored and len(kept) == 1:
        return ("255 is ignored, which leaves a single class. If 255 is a class too, give it one.",)
    if 255 in ignored and kept and kept[-1] >= max(32, 10 * len(kept)):
        return ("255 is ignored, but among such widely spread values it may be a class. If so, give it one.",)
    return ()

"""This module reduces a palette to what a simpler format holds, and says what was left out."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from inspector.basics.values import Color, spelled
from inspector.basics.wording import listed
from inspector.palette.model import LabelClass, Palette


@dataclass(frozen=True)
class Capacity:
    """A capacity says what a format can hold besides a name for each class."""

    colors: bool = False
    gaps: bool = False
    banned: str = ""
    """A name cannot contain anything that this pattern matches."""

    def rows(self, palette: Palette) -> list[LabelClass]:
        """Returns a row per class. Where order gives the index, placeholders fill the gaps so that no index changes."""
        rows = {label.index: LabelClass(label.index, self._name(label), _color(label)) for label in palette.classes}
        if self.gaps:
            return list(rows.values())
        spare = _spare_colors(palette)
        return [rows.get(at) or LabelClass(at, f"unused_{at}", next(spare)) for at in range(palette.class_count)]

    def losses(self, palette: Palette) -> list[str]:
        gaps = [] if self.gaps else [str(at) for at in range(palette.class_count) if at not in palette.by_index]
        renamed = [f"{c.name!r} as {self._name(c)!r}" for c in palette.classes if self._name(c) != c.name]
        sentences = {
            "The format numbers classes by their order, so placeholder classes fill the gaps at {}.": gaps,
            "The format cannot hold some names, and writes {}.": renamed,
            "The format cannot mark values as ignored, and leaves out {}.": list(map(spelled, palette.ignore)),
        } | (_color_losses(palette) if self.colors else _number_losses(palette))
        return [sentence.format(listed(items, separator="; ")) for sentence, items in sentences.items() if items]

    def _name(self, label: LabelClass) -> str:
        name = re.sub(self.banned, "_", label.name.strip()) if self.banned else label.name
        return name or f"class {label.index}"


def _color(label: LabelClass) -> Color:
    """Returns the color that masks store for the class, or else its display color."""
    stored = (value for value in label.values if isinstance(value, tuple) and max(value) <= 255)
    red, green, blue = next(stored, label.color)[:3]
    return (red, green, blue)


def _spare_colors(palette: Palette) -> Iterator[Color]:
    taken = {*map(_color, palette.classes), *palette.mapping}
    colors = ((1 + number // 65536, number // 256 % 256, number % 256) for number in count())
    return (color for color in colors if color not in taken and len(set(color)) > 1)


def _color_losses(palette: Palette) -> dict[str, list[str]]:
    uses = Counter(map(_color, palette.classes))
    return {
        "The format holds one color for each class, and leaves out {}.": [
            f"{spelled(value)} of {label.name!r}"
            for label in palette.classes
            for value in label.values
            if value not in (_color(label), label.index)
        ],
        "These classes have one color in the file, which only the first will match: {}.": [
            repr(label.name) for label in palette.classes if uses[_color(label)] > 1
        ],
    }


def _number_losses(palette: Palette) -> dict[str, list[str]]:
    sentence = "The format holds no colors or stored values, so it only fits masks of class indices. It leaves out {}."
    lost = [f"{spelled(v)} of {c.name!r}" for c in palette.classes for v in c.values if v != c.index]
    return {sentence: lost}

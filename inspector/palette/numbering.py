"""This module decides whether a bare list of class names starts at 0, or at 1 with a background that it leaves out."""

import re
from dataclasses import replace

from inspector.basics.decisions import Decision, decided
from inspector.basics.values import distinct_color
from inspector.palette.census import Census
from inspector.palette.model import LabelClass, Palette
from inspector.palette.white import WHITES

_BACKGROUND = re.compile(
    r"back.?ground|^_*bg_*$|\bvoid|unlabel|ignore|^(none|other|empty|unknown|clutter)", re.IGNORECASE
)
_BACKGROUND_SHARE = 0.25


def numbered(stated: Palette, census: Census, answer: str | None) -> tuple[Palette, tuple[Decision, ...]]:
    """Returns the label map as it is to be numbered, and the decision if there was one to make."""
    pixels = {value: count for value, count in census.pixels_by_value.items() if isinstance(value, int)}
    if not (stated.numbered_by_order and stated.open_to == "numbers" and stated.classes and pixels):
        return stated, ()
    chosen, is_sure, reason = _verdict(stated, pixels)
    chosen = answer if answer in ("from-0", "from-1") else chosen
    decision = decided("numbering", chosen, ("from-0", "from-1"), is_sure, reason)
    return (stated if chosen == "from-0" else _from_one(stated, 0 in pixels)), (decision,)


def _verdict(stated: Palette, pixels: dict[int, int]) -> tuple[str, bool, str]:
    first, count = stated.classes[0].name, len(stated.classes)
    highest = max((number for number in pixels if number not in WHITES), default=0)
    if _BACKGROUND.search(first):
        return "from-0", True, f"The label map has no numbers, and starts with {first!r}."
    counts = f"The label map has {count:,} names and no numbers, and the masks count up to {highest}."
    if highest == count:
        return "from-1", False, counts
    if highest < count - 1 and pixels.get(0, 0) > _BACKGROUND_SHARE * sum(pixels.values()):
        return "from-0", False, f"The label map has no numbers. Many pixels are 0, which would make them {first!r}."
    return "from-0", True, counts


def _from_one(stated: Palette, has_zero: bool) -> Palette:
    classes = [replace(label, index=label.index + 1, values=(label.index + 1,)) for label in stated.classes]
    background = [LabelClass(0, "background", distinct_color(0), (0,))] if has_zero else []
    return replace(Palette.of([*background, *classes]), open_to="numbers", notes=stated.notes)

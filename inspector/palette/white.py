"""This module reads and sets what a palette does with 255, or with 65535 in 16-bit masks."""

from dataclasses import dataclass

from inspector.basics.decisions import Decision
from inspector.palette import edits
from inspector.palette.model import Palette

WHITES = (255, 65535)


@dataclass(frozen=True)
class White:
    """This holds the decision on the masks' highest value, where that is 255 or 65535."""

    value: int
    decision: Decision
    strays: tuple[int, ...] = ()
    """These values occur in only a few stray pixels, so they must not shift the index of any class."""


def meaning_in(palette: Palette, white: int) -> str | None:
    """Returns the answer that the palette gives, or None if it does not mention the value."""
    if white in palette.ignore:
        return "ignore"
    if white not in palette.mapping:
        return None
    return "merge" if palette.mapping[white] == palette.mapping.get(1) else "class"


def with_meaning(palette: Palette, answer: str) -> Palette:
    """Gives 255 or 65535 this meaning, and changes no other value's class.

    A palette that mentions neither stays as it is.
    """
    white = max((value for value in WHITES if value in palette.mapping), default=None)
    if white is None or meaning_in(palette, white) == answer:
        return palette
    if answer == "ignore":
        return edits.ignore(palette, values=[white])
    if answer == "merge" and palette.mapping.get(1) in palette.by_index:
        return edits.assign(palette, [white], palette.mapping[1])
    return edits.add_class(palette, [white])

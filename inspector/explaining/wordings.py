"""This module finds a library's message in text that may be wrapped anywhere, and reads its shapes and numbers.

A wording is the message as the library writes it. `[name]` stands for a shape in any spelling, `{name}` for a number,
and `...` for a stretch that does not matter.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from inspector.batches.picture import Shape

_SLOT = re.compile(r"(\[[a-z_]+\]|\{[a-z_]+\}|\.\.\.)")
_MOST_DIGITS = 18


@dataclass(frozen=True)
class Clues:
    """Clues are the shapes and numbers in a message, under the names that its wording gives them."""

    shapes: dict[str, Shape] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)

    @property
    def pair(self) -> tuple[Shape, Shape] | None:
        """Returns the two shapes that could not be stacked."""
        return (self.shapes["first"], self.shapes["second"]) if "second" in self.shapes else None

    @property
    def spelled(self) -> dict[str, str]:
        """Returns the clues as text, to fill in a cause's `details`."""
        words = {name: str(list(shape)) for name, shape in self.shapes.items()}
        words |= {name: str(number) for name, number in self.numbers.items()}
        return words | ({"difference": _difference(*self.pair)} if self.pair else {})


def matches(wording: str, text: str, squeezed_text: str) -> Iterator[tuple[re.Match[str], Clues]]:
    parts = [part for part in _SLOT.split(wording) if part]
    if not all(_SLOT.fullmatch(part) or squeezed(part) in squeezed_text for part in parts):
        return
    pattern = r"\s*".join(_pattern(part, is_last=at == len(parts)) for at, part in enumerate(parts, 1))
    for match in re.finditer(pattern, text, re.IGNORECASE | re.DOTALL):
        found = {
            name: tuple(int(digits[:_MOST_DIGITS]) for digits in re.findall(r"-?\d+", squeezed(value)))
            for name, value in match.groupdict().items()
        }
        shapes = {name: value for name, value in found.items() if f"[{name}]" in parts}
        yield match, Clues(shapes, {name: value[0] for name, value in found.items() if name not in shapes})


def squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _pattern(part: str, is_last: bool) -> str:
    if not _SLOT.fullmatch(part):
        return _anywhere_wrapped(part)
    if part == "...":
        return ".{0,200}?"
    if part[0] == "{":
        # Digits on the next line only continue a number if more of the wording follows them.
        return rf"(?P<{part[1:-1]}>-?\s*\d+" + (")" if is_last else r"(?:\n\d+)?)")
    return rf"(?:{_anywhere_wrapped('torch.Size(')}\s*)?[\[(](?P<{part[1:-1]}>[\d\s,xL]*)[\])](?:\s*\))?"


def _anywhere_wrapped(literal: str) -> str:
    return r"\s*".join(map(re.escape, squeezed(literal)))


def _difference(first: Shape, second: Shape) -> str:
    if len(first) != len(second):
        return f"the number of axes ({len(first)} against {len(second)})"
    sides = enumerate(zip(first, second, strict=True))
    return " and ".join(f"axis {axis} ({one} against {other})" for axis, (one, other) in sides if one != other)

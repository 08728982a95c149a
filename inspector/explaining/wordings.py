"""This module finds a library's message in text that may be wrapped anywhere, and reads its shapes and numbers.

A wording is the message as the library writes it. `[name]` stands for a shape in any spelling, `{name}` for a number,
`<one|other>` for either text, and `...` for a stretch that does not matter.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from inspector.batches.picture import Shape

_SLOT = re.compile(r"(\[[a-z_]+\]|\{[a-z_]+\}|<[^<>|]*(?:\|[^<>|]*)+>|\.\.\.)")
_MOST_DIGITS = 18
_LONGEST_LINE = 1000
_NEAR_LINES = 10
_PACKAGE = re.compile(r"(?:site|dist)-packages[\\/]+(?!numpy\b)(\w+)")
MOST_CHANNELS = 4
"""An axis up to this length is taken for an image's channels."""


@dataclass(frozen=True)
class Clues:
    """Clues are the shapes and numbers in a message, under the names that its wording gives them."""

    shapes: dict[str, Shape] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)
    line: str = ""
    """This is the message to the end of its line, squeezed."""
    frames: tuple[str, ...] = ()
    """These are the lines of the traceback that lead up to the message."""

    @property
    def last_frames(self) -> str:
        return "\n".join(self.frames[-_NEAR_LINES:])

    @property
    def channels(self) -> int | None:
        """Returns the channels of the `given` array, if only they keep it from fitting its `room`."""
        given, room = self.shapes.get("given", ()), self.shapes.get("room", ())
        if room in ((3,), (4,)) and len(given) in (2, 3):  # The room is a mean, with a number for each channel.
            return 1 if len(given) == 2 and given[1] > MOST_CHANNELS else _last_if_channels(given)
        for (count, size), (other, other_size) in product(_as_picture(given), _as_picture(room)):
            if size == other_size and count != other:
                return count
        return None

    @property
    def pair(self) -> tuple[Shape, Shape] | None:
        """Returns the two shapes that could not be stacked."""
        return (self.shapes["first"], self.shapes["second"]) if "second" in self.shapes else None

    @property
    def spelled(self) -> dict[str, str]:
        """Returns the clues as text, to fill in a cause's `details`."""
        words = {name: str(list(shape)) for name, shape in self.shapes.items()}
        words |= {name: str(number) for name, number in self.numbers.items()}
        if packages := _PACKAGE.findall("\n".join(self.frames)):
            words["package"] = packages[-1]
        return words | ({"difference": _difference(*self.pair)} if self.pair else {})


def _last_if_channels(shape: Shape) -> int | None:
    return shape[2] if len(shape) == 3 and shape[2] <= MOST_CHANNELS else None


def _as_picture(shape: Shape) -> Iterator[tuple[int, Shape]]:
    """Yields each way to read a shape as a number of channels and the other axes."""
    if len(shape) >= 2 and min(shape[-2:]) > MOST_CHANNELS:
        yield 1, shape
    for axis in {len(shape) - 3, len(shape) - 1} if len(shape) >= 3 else ():
        if shape[axis] <= MOST_CHANNELS:
            yield shape[axis], shape[:axis] + shape[axis + 1 :]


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
        numbers = {name: value[0] for name, value in found.items() if name not in shapes}
        rest = text[match.end() : match.end() + _LONGEST_LINE].partition("\n")[0]
        yield match, Clues(shapes, numbers, squeezed(match[0] + rest))


def squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _pattern(part: str, is_last: bool) -> str:
    if not _SLOT.fullmatch(part):
        return _anywhere_wrapped(part)
    if part == "...":
        return ".{0,200}?"
    if part[0] == "<":
        return f"(?:{'|'.join(map(_anywhere_wrapped, part[1:-1].split('|')))})"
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

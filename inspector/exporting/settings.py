"""What the user asks of an export."""

import re
from dataclasses import dataclass

from inspector.errors import InspectorError
from inspector.values import is_whole
from inspector.wording import choose_from

FITS = ("pad", "stretch", "crop")
UNMAPPED_CHOICES = ("error", "ignore", "repair")
LONGEST_SIDE = 32768


@dataclass(frozen=True)
class ExportSettings:
    masks_only: bool = False
    size: tuple[int, int] | None = None
    """Height and width; None keeps each sample's own."""
    fit: str = "pad"
    mask_fill: int | None = None
    """By default, the ignore index."""
    unmapped: str = "error"
    ignore_doubtful: bool = False
    """In a repair, pixels that could belong to several classes get the ignore index."""
    skip_broken: bool = False

    def __post_init__(self) -> None:
        for name, choice, choices in (("fit", self.fit, FITS), ("unmapped", self.unmapped, UNMAPPED_CHOICES)):
            if choice not in choices:
                raise InspectorError(f"{choice!r} is no choice for {name}. {choose_from(choice, choices)}")
        if self.size is not None:
            sides = tuple(self.size) if isinstance(self.size, tuple | list) else ()
            if len(sides) != 2 or not all(is_whole(side) and 0 < side <= LONGEST_SIDE for side in sides):
                raise InspectorError(
                    f"The size must be a height and a width from 1 to {LONGEST_SIDE}, not {self.size}."
                )
            object.__setattr__(self, "size", (int(sides[0]), int(sides[1])))


def parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d+)\s*[x×X]\s*(\d+)\s*", text)):
        raise InspectorError(f"{text!r} is not a size. Write height x width, as in 192x640.")
    return (int(match[1]), int(match[2]))

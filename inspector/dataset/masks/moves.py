"""A move flips, turns or shifts a whole mask."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from inspector.basics.values import Array
from inspector.basics.wording import counted
from inspector.dataset.image import turned
from inspector.dataset.masks.mask import resized

ORIENTATIONS = {
    2: ("mirrored", "mirror it left to right"),
    3: ("turned", "turn it by 180 degrees"),
    4: ("mirrored", "mirror it top to bottom"),
    5: ("transposed", "transpose it"),
    6: ("turned", "turn it clockwise by 90 degrees"),
    7: ("transposed", "transpose it across the other diagonal"),
    8: ("turned", "turn it counterclockwise by 90 degrees"),
}
"""For each EXIF orientation, this gives the fault that it mends, and what it does."""


@dataclass(frozen=True)
class Move:
    orientation: int = 1
    """The flips and turns are numbered as in EXIF. They come before the shift."""
    down: int = 0
    right: int = 0

    def __bool__(self) -> bool:
        return self != Move()

    def __str__(self) -> str:
        ways = [
            f"{counted(abs(pixels), 'pixel')} {forward if pixels > 0 else back}"
            for pixels, forward, back in ((self.right, "right", "left"), (self.down, "down", "up"))
            if pixels
        ]
        steps = [ORIENTATIONS[self.orientation][1]] if self.orientation > 1 else []
        if ways:
            steps.append(f"shift it {' and '.join(ways)}")
        return ", then ".join(steps)

    @property
    def fault(self) -> str:
        return ORIENTATIONS[self.orientation][0] if self.orientation > 1 else "shifted"

    @property
    def swaps_axes(self) -> bool:
        return self.orientation >= 5

    def applied(self, labels: Array, size: tuple[int, int] | None = None) -> Array:
        """Returns the moved labels, stretched to the image's size. A shift repeats the edge that it leaves."""
        height, width = size or labels.shape[:2]
        moved = resized(turned(labels, self.orientation), (height, width))
        rows = (np.arange(height) - self.down).clip(0, height - 1)
        columns = (np.arange(width) - self.right).clip(0, width - 1)
        return moved[rows][:, columns]

    def to_json(self) -> dict[str, Any]:
        return {"orientation": self.orientation, "down": self.down, "right": self.right}

"""A suspect is one reason to doubt a sample's label, with what would mend it."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.masks.mask import resized
from inspector.dataset.masks.moves import Move

Box = tuple[int, int, int, int]
"""A box is top, left, bottom and right, the last two exclusive. A region's is in the mask's pixels."""


@dataclass(frozen=True)
class Area:
    """An area is a set of pixels, packed and at a small size, so that a review of any dataset fits in memory."""

    size: tuple[int, int]
    packed: bytes = field(repr=False)

    @classmethod
    def of(cls, pixels: Array) -> "Area":
        return cls(pixels.shape, zlib.compress(np.packbits(pixels).tobytes()))

    def pixels(self, size: tuple[int, ...]) -> Array:
        bits = np.unpackbits(np.frombuffer(zlib.decompress(self.packed), np.uint8), count=self.size[0] * self.size[1])
        return resized(bits.reshape(self.size).astype(bool), size)


@dataclass(frozen=True)
class Suspect:
    kind: str
    """This is shifted, mirrored, transposed, turned, foreign, wrong-class, missing-object, swapped or wrong-label."""
    score: float
    """A judge gives log odds. In a review they have become the factor by which the doubt passes the bar."""
    box: Box
    given: int | None = None
    proposed: int | None = None
    move: Move | None = None
    area: Area | None = None

    def proposal(self, labels: Array) -> Array | None:
        """Returns the labels as they should probably be, or None if the suspect proposes no mask."""
        if self.move:
            return self.move.applied(labels, self.box[2:])
        if self.area is None or self.proposed is None:
            return None
        if self.kind == "swapped":
            swapped = labels.copy()
            swapped[labels == self.given], swapped[labels == self.proposed] = self.proposed, self.given
            return swapped
        changed = self.area.pixels(labels.shape) & (labels == self.given)
        return np.where(changed, self.proposed, labels).astype(labels.dtype)

    def sentence(self, name_of: Callable[[int], str]) -> str:
        if self.move:
            return f"The mask may be {self.kind}. It fits the image better if you {self.move}."
        if self.given is None or self.proposed is None:
            return "The mask may belong to another image. Its borders follow none of this image's edges."
        given, proposed = name_of(self.given), name_of(self.proposed)
        return {
            "wrong-class": f"A region of {given} looks like {proposed}.",
            "missing-object": f"A part of {given} looks like {proposed}.",
            "swapped": f"{given} and {proposed} may be swapped.",
            "wrong-label": f"The image is labelled {given}, and looks like {proposed}.",
        }[self.kind]

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "score": round(self.score, 3),
            "box": list(self.box),
            "given": self.given,
            "proposed": self.proposed,
            "move": self.move and self.move.to_json(),
        }

"""These values pass between a `Segmenter` and its torch process."""

from dataclasses import dataclass
from enum import Enum, auto

from inspector.basics.values import Array


class State(Enum):
    READY = auto()
    WAITING = auto()
    """This picture or another is being encoded."""
    SEND_PIXELS = auto()


@dataclass(frozen=True, eq=False)
class Encoding:
    folder: str
    digest: bytes
    urgent: frozenset[bytes]
    """Someone waits for these pictures, so all others give way to them."""
    pixels: Array | None = None


@dataclass(frozen=True, eq=False)
class Question:
    """Its places are x and y, as shares of the encoded picture's width and height."""

    digest: bytes
    points: Array
    labels: Array
    corners: Array | None
    logits: Array | None

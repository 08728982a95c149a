"""What is remembered of a written sample. There may be a million, so these stay small."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array
from inspector.dataset.decoding import Header


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """One sample of the export: a source sample, or one of its tiles. Paths are relative to the export."""

    name: str
    top: int
    left: int
    size: tuple[int, int]
    image: str | None
    mask: str | None
    header: Header | None
    moments: Array
    """Of the image without its padding. See `Measures`."""
    counts: Array
    """`[2, labels]`: each label of the mask, and its pixels."""
    padding: int
    bytes: int
    checksum: str
    """The CRC-32 of each of its files, with spaces between."""
    target: str | None = None
    cut_boxes: int = 0

    @property
    def pixel_count(self) -> int:
        return self.size[0] * self.size[1]

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.image, self.mask, self.target)))


@dataclass(frozen=True, slots=True)
class Written:
    pieces: tuple[Piece, ...] = ()
    dropped: int = 0
    """Empty tiles."""
    lost: tuple[int, ...] = ()
    """The classes that the source mask holds and the pieces do not."""
    repaired: int = 0
    """How many of the stored mask's pixels repair changed."""
    fault: UnreadableFile | None = None


def checksum(contents: Iterable[bytes]) -> str:
    return " ".join(f"{zlib.crc32(content):08x}" for content in contents)

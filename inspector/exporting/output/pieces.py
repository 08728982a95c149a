"""This module defines what is kept in memory of each written sample. It is small, as there may be a million."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array
from inspector.dataset.decoding import Header
from inspector.exporting.converting.object_texts import WrittenObjects


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """A piece is one exported sample: a whole sample of the dataset, or a tile. Paths are relative to the export."""

    name: str
    top: int
    left: int
    size: tuple[int, int]
    image: str | None
    mask: str | None
    header: Header | None
    moments: Array
    """These are the image's moments without its padding. See `Measures`."""
    counts: Array
    """The array is `[2, labels]`: each label of the mask, and its pixel count."""
    padding: int
    bytes: int
    checksum: str
    """Holds the CRC-32 of each of its files, with spaces between."""
    target: str | None = None
    cut_boxes: int = 0
    objects: WrittenObjects | None = None

    @property
    def pixel_count(self) -> int:
        return self.size[0] * self.size[1]

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.image, self.mask, self.target)))


class Tally(NamedTuple):
    """A tally counts what exporting one sample gives, or would give."""

    pieces: int
    pixels: int
    padding: int
    dropped: int = 0
    lost: tuple[int, ...] = ()
    cut_boxes: int = 0


@dataclass(frozen=True, slots=True)
class Written:
    pieces: tuple[Piece, ...] = ()
    dropped: int = 0
    """This many empty tiles were left out."""
    lost: tuple[int, ...] = ()
    """These classes are in the original mask and in none of the pieces."""
    repaired: int = 0
    """Repair changed this many pixels of the original mask."""
    corrected: int = 0
    """The user's correction changed this many."""
    fault: UnreadableFile | None = None

    @property
    def tally(self) -> Tally:
        pixels = sum(piece.pixel_count for piece in self.pieces)
        padding = sum(piece.padding for piece in self.pieces)
        cut_boxes = sum(piece.cut_boxes for piece in self.pieces)
        return Tally(len(self.pieces), pixels, padding, self.dropped, self.lost, cut_boxes)


def piece_checksum(contents: Iterable[bytes]) -> str:
    return " ".join(f"{zlib.crc32(content):08x}" for content in contents)

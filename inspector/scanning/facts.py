"""What the scan learns from one file. These functions are pure and picklable, and never raise on a bad file."""

from dataclasses import dataclass, field

import numpy as np

from inspector.dataset.decoding import Header, read_header
from inspector.dataset.mask import Mask
from inspector.errors import UnreadableFile
from inspector.values import Codes
from inspector.work import MEMORY

_NOTHING = np.zeros(0, np.int64)


@dataclass(frozen=True, slots=True, eq=False)
class ImageFacts:
    header: Header | None = None
    error: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class MaskFacts:
    header: Header | None = None
    error: str | None = None
    entries: Codes = field(default_factory=lambda: _NOTHING)
    counts: Codes = field(default_factory=lambda: _NOTHING)
    mask: Mask | None = None
    """Only kept for an export that follows at once, to spare it a second decode."""

    @classmethod
    def of(cls, mask: Mask) -> "MaskFacts":
        return cls(mask.header, None, mask.entries, mask.counts, mask)


def image_facts(path: str) -> ImageFacts:
    try:
        return ImageFacts(read_header(path))
    except UnreadableFile as error:
        return ImageFacts(error=error.cause)


def mask_facts(path: str) -> MaskFacts:
    header = None
    try:
        header = read_header(path)
        with MEMORY.reserve(2 * header.decoded_bytes):
            return MaskFacts.of(Mask.read(path))
    except UnreadableFile as error:
        return MaskFacts(header, error.cause)

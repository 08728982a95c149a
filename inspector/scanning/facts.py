"""What the scan learns from one file. These functions are pure and picklable, and never raise on a bad file."""

from dataclasses import dataclass, field

import numpy as np

from inspector.dataset.decoding import Header, read_header, read_raster
from inspector.dataset.decoding.yuv import Yuv
from inspector.dataset.image import picture_of
from inspector.dataset.mask import Mask
from inspector.errors import UnreadableFile
from inspector.noise import survey
from inspector.scanning.pixels import measure
from inspector.values import Array, Codes
from inspector.work import MEMORY

SKETCH_SIDE = 24
_NOTHING = np.zeros(0, np.int64)


def _nothing() -> Array:
    return _NOTHING


@dataclass(frozen=True, slots=True, eq=False)
class ImageFacts:
    """From the header alone."""

    header: Header | None = None
    error: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class PixelFacts(ImageFacts):
    """From a full decode. See `Measures`."""

    moments: Array = field(default_factory=_nothing)
    signature: Array = field(default_factory=_nothing)

    @property
    def has_non_finite(self) -> bool:
        return bool(self.header and self.moments.size and self.moments[0].min() < self.header.pixel_count)


@dataclass(frozen=True, slots=True, eq=False)
class MaskFacts:
    header: Header | None = None
    error: str | None = None
    entries: Codes = field(default_factory=_nothing)
    counts: Codes = field(default_factory=_nothing)
    evidence: Array = field(default_factory=_nothing)
    """For each entry, what tells a class from noise."""
    sketch: Array = field(default_factory=_nothing)
    """The slots at a grid of points."""
    mask: Mask | None = None
    """Only kept for an export that follows at once, to spare it a second decode."""


def image_facts(path: str, yuv: Yuv | None = None) -> ImageFacts:
    try:
        return ImageFacts(read_header(path, yuv))
    except UnreadableFile as error:
        return ImageFacts(error=error.cause)


def pixel_facts(path: str, yuv: Yuv | None = None) -> PixelFacts:
    header = None
    try:
        header = read_header(path, yuv)
        with MEMORY.reserve(3 * header.decoded_bytes):
            measures = measure(picture_of(read_raster(path, yuv)))
    except UnreadableFile as error:
        return PixelFacts(header, error.cause)
    return PixelFacts(header, None, measures.moments, measures.signature)


def mask_facts(path: str, keep_mask: bool) -> MaskFacts:
    header = None
    try:
        header = read_header(path)
        with MEMORY.reserve(2 * header.decoded_bytes):
            mask = Mask.read(path)
            evidence, sketch = survey(mask), mask.sketch(SKETCH_SIDE)
    except UnreadableFile as error:
        return MaskFacts(header, error.cause)
    return MaskFacts(mask.header, None, mask.entries, mask.counts, evidence, sketch, mask if keep_mask else None)

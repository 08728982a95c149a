"""Facts are what the scan learns from one file. These functions are pure, and never raise on a bad file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from inspector.alignment.fit import fit_of, working_size
from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array, Codes
from inspector.dataset import Sample
from inspector.dataset.boxes.table import BoxTable
from inspector.dataset.decoding import Header, Raster
from inspector.dataset.image import picture_of
from inspector.dataset.masks.mask import Mask, PhotoAsMask
from inspector.dataset.no_data import filled, gaps_in, no_data_in
from inspector.dataset.objects.flaws import BrokenLabel, Flaw
from inspector.dataset.objects.painting import Painting
from inspector.dataset.patches.overlay import OverlaidMask
from inspector.dataset.sources import BoxSource, DrawnMask, ImageSource, MaskSource, SampleSource
from inspector.noise.evidence import survey, without_signs
from inspector.scanning.blankness import Blankness, blankness
from inspector.scanning.pixels import measure
from inspector.work import MEMORY

SKETCH_SIDE = 24
_GRAIN_SIDE = 12
_FIT_PIXELS = 8_000
_LEAST_PIXELS_FOR_FIT = 96 * 96  # Smaller images decode so fast that the test would take longer than all else.
_NOTHING = np.zeros(0, np.int64)


def _nothing() -> Array:
    return _NOTHING


@dataclass(frozen=True, slots=True, eq=False)
class ImageFacts:
    """These facts come from the header alone."""

    header: Header | None = None
    error: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class PixelFacts(ImageFacts):
    """These facts come from the decoded image. `Measures` describes the first two."""

    moments: Array = field(default_factory=_nothing)
    signature: Array = field(default_factory=_nothing)
    grain: Array = field(default_factory=_nothing)
    """A grid of single pixels of a lossy file shows the sensor's noise, which the signature hides."""
    checksum: int = 0
    """The checksum is that of the decoded pixels."""
    blankness: int = Blankness.NONE
    has_non_finite: bool = False
    fit: Array = field(default_factory=_nothing)
    """These are the numbers of a `Fit` of the sample's mask, if it could be measured."""


@dataclass(frozen=True, slots=True, eq=False)
class MaskFacts:
    header: Header | None = None
    error: str | None = None
    entries: Codes = field(default_factory=_nothing)
    counts: Codes = field(default_factory=_nothing)
    evidence: Array = field(default_factory=_nothing)
    """Each entry has a row of the numbers that tell a class from noise."""
    sketch: Array = field(default_factory=_nothing)
    """The sketch is a small copy of the mask, as slots."""
    is_photo: bool = False
    kept: "KeptMask | None" = None
    """The pixels are only kept for an export that follows at once, to spare it a second decode."""
    drawn: "DrawingFacts | None" = None
    error_code: str | None = None
    """This is the code of the finding, if the file can be read and its labels cannot be used."""
    stand_ins: Codes | None = None
    """These are the `Overlay.stand_ins` of a corrected mask."""


class DrawingFacts(NamedTuple):
    """These are the facts of a mask that was painted from objects."""

    categories: dict[int, str]
    """This names each value that an object has, even one that is wholly covered."""
    objects: int
    crowds: int
    hidden_pixels: int
    """Objects lose this many pixels to objects of other classes."""
    flaws: tuple[Flaw, ...]

    @classmethod
    def of(cls, painting: Painting) -> "DrawingFacts":
        objects, hidden = painting.objects, sum(painting.hidden_pixels.values())
        crowds = sum(shape.is_crowd for shape in painting.shapes)
        categories = {shape.value: shape.category for shape in objects if shape.is_object or shape.region.area}
        return cls(categories, sum(shape.is_object for shape in objects), crowds, hidden, tuple(painting.flaws()))


@dataclass(frozen=True, slots=True, eq=False)
class BoxFacts:
    header: None = None
    error: str | None = None
    table: BoxTable | None = None


Facts = ImageFacts | MaskFacts | BoxFacts


@dataclass(frozen=True, eq=False)
class KeptMask(MaskSource):
    """This stands in for a source whose mask is already decoded, for as long as the source has not changed."""

    source: MaskSource
    mask: Mask
    stamp_then: str | None

    @property
    def id(self) -> str:
        return self.source.id

    @property
    def container(self) -> str:
        return self.source.container

    def stamp(self) -> str | None:
        return self.source.stamp()

    def header(self) -> Header:
        return self.read().header

    def read(self) -> Mask:
        return self.mask if self.stamp_then and self.stamp() == self.stamp_then else self.source.read()


@dataclass(frozen=True, eq=False)
class MaskedImage(ImageSource):
    """This stands in for an image whose facts say how its mask fits, and so are outdated by a change to either."""

    image: ImageSource
    mask: MaskSource

    @property
    def id(self) -> str:
        return self.image.id

    @property
    def container(self) -> str:
        return self.image.container

    def stamp(self) -> str | None:
        image, mask = self.image.stamp(), self.mask.stamp()
        return image and mask and f"{image} {mask} {self.mask.id!a}"

    def header(self) -> Header:
        return self.image.header()

    def read(self) -> Raster:
        return self.image.read()


def sources_of(sample: Sample, decode_images: bool) -> tuple[SampleSource, ...]:
    if decode_images and isinstance(sample.annotation, MaskSource):
        return (MaskedImage(sample.image_source, sample.annotation), sample.annotation)
    return sample.sources


def facts_type(source: SampleSource, decode_images: bool) -> type[Facts]:
    if isinstance(source, ImageSource):
        return PixelFacts if decode_images else ImageFacts
    return MaskFacts if isinstance(source, MaskSource) else BoxFacts


def facts_of(sources: Sequence[SampleSource], decode_images: bool, keep_mask: bool) -> list[Facts]:
    """Returns the facts of some sources of one sample."""
    match sources:
        case [MaskedImage() as image, MaskSource() as mask]:
            of_mask = mask_facts(mask, keep_mask=True)
            of_image = pixel_facts(replace(image, mask=of_mask.kept) if of_mask.kept else image.image)
            return [of_image, of_mask if keep_mask else replace(of_mask, kept=None)]
    return [_facts_of(source, decode_images, keep_mask) for source in sources]


def _facts_of(source: SampleSource, decode_images: bool, keep_mask: bool) -> Facts:
    if isinstance(source, ImageSource):
        return pixel_facts(source) if decode_images else image_facts(source)
    if isinstance(source, MaskSource):
        return mask_facts(source, keep_mask)
    assert isinstance(source, BoxSource)
    try:
        return BoxFacts(table=source.read())
    except UnreadableFile as error:
        return BoxFacts(error=error.cause)


def blank_images(images: Sequence[ImageFacts]) -> dict[int, int]:
    """Returns how blank each blank image is, by position. Nearly blank ones are fine if most are, as with stars."""
    kinds = {
        at: image.blankness for at, image in enumerate(images) if isinstance(image, PixelFacts) and image.blankness
    }
    wholly = {at: kind for at, kind in kinds.items() if kind == Blankness.WHOLLY}
    return wholly if 2 * (len(kinds) - len(wholly)) > len(images) else kinds


def image_facts(source: ImageSource) -> ImageFacts:
    try:
        if header := source.header_if_whole():
            return ImageFacts(header)
    except UnreadableFile as error:
        return ImageFacts(error=error.cause)
    decoded = pixel_facts(source)
    return ImageFacts(decoded.header, decoded.error)


def pixel_facts(source: ImageSource) -> PixelFacts:
    header = None
    try:
        header = source.header()
        with MEMORY.reserve(3 * header.decoded_bytes):
            return _measured(source.read(), source.mask if isinstance(source, MaskedImage) else None)
    except UnreadableFile as error:
        return PixelFacts(header, error.cause)


def _measured(raster: Raster, mask: MaskSource | None) -> PixelFacts:
    picture, header = picture_of(raster), raster.header
    if (no_data := no_data_in(picture, header.no_data)) != header.no_data:
        header = replace(header, no_data=no_data)
    measures, has_non_finite = measure(picture, no_data), False
    if (gaps := gaps_in(picture, no_data)) is not None:
        has_non_finite = not np.isfinite(picture).all()
        picture = filled(picture, gaps)
    return PixelFacts(
        header,
        moments=measures.moments,
        signature=measures.signature,
        grain=_grain(picture) if header.lossy else _NOTHING,
        checksum=_checksum(picture),
        blankness=blankness(picture),
        has_non_finite=has_non_finite,
        fit=_fit(picture, header, mask) if mask else _NOTHING,
    )


def _fit(picture: Array, header: Header, source: MaskSource) -> Array:
    """Leaves out the pairs that have a finding for their sizes or an EXIF tag, and masks whose borders are noise."""
    size = working_size(header.size, _FIT_PIXELS)
    if not size or header.pixel_count < _LEAST_PIXELS_FOR_FIT or header.orientation != 1:
        return _NOTHING
    try:
        mask = source.read()
    except UnreadableFile:
        return _NOTHING
    if mask.header.size != header.size or mask.header.lossy:
        return _NOTHING
    fit = fit_of(picture, mask.sketch(*size), size)
    return np.array(fit, np.float32) if fit else _NOTHING


def _grain(picture: Array) -> Array:
    rows, columns = (slice(side // (2 * _GRAIN_SIDE), None, max(1, side // _GRAIN_SIDE)) for side in picture.shape[:2])
    points = np.atleast_3d(picture)[rows, columns][:_GRAIN_SIDE, :_GRAIN_SIDE]
    return points[..., points.shape[2] // 2].copy()


def _checksum(picture: Array) -> int:
    from imagecodecs import deflate_crc32

    return int(deflate_crc32(np.ascontiguousarray(picture).reshape(-1).view(np.uint8)))  # type: ignore[arg-type]


def mask_facts(source: MaskSource, keep_mask: bool) -> MaskFacts:
    header, stamp = None, source.stamp() if keep_mask else None
    try:
        if isinstance(source, DrawnMask):
            painting = source.painting()
            with MEMORY.reserve(2 * math.prod(painting.drawing.size)):
                mask, drawn, evidence = painting.mask, DrawingFacts.of(painting), without_signs(painting.mask)
        else:
            header = source.header()
            with MEMORY.reserve(2 * header.decoded_bytes):
                mask, drawn = source.read(), None
                evidence = survey(mask)
    except UnreadableFile as error:
        code = error.code if isinstance(error, BrokenLabel) else None
        return MaskFacts(header, error.cause, is_photo=isinstance(error, PhotoAsMask), error_code=code)
    kept = KeptMask(source, mask, stamp) if keep_mask else None
    sketch = mask.sketch(SKETCH_SIDE)
    facts = MaskFacts(mask.header, None, mask.entries, mask.counts, evidence, sketch, kept=kept, drawn=drawn)
    return replace(facts, stand_ins=mask.overlay.stand_ins) if isinstance(mask, OverlaidMask) else facts

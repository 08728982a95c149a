"""This module decodes a sample for display."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array, Codes
from inspector.dataset import Dataset, Sample
from inspector.dataset.boxes.table import BoxTable
from inspector.dataset.decoding import Header
from inspector.dataset.decoding.yuv import Yuv
from inspector.dataset.image import orientation_for, picture_of, turned
from inspector.dataset.masks.mask import Mask
from inspector.dataset.objects.flaws import BrokenLabel
from inspector.dataset.objects.painting import Painting
from inspector.dataset.patches.overlay import Overlay
from inspector.dataset.sources import (
    BoxSource,
    CorrectedMask,
    DrawnMask,
    ImageSource,
    MaskSource,
    VolumeSlice,
    YuvFrame,
)
from inspector.dataset.sources.corrected import uncorrected
from inspector.viewing.display import Reduction, Tone, displayed, stride_for


@dataclass(frozen=True, eq=False)
class SampleView:
    """Holds a decoded sample. The image or the annotation may be missing, and `errors` then says why."""

    sample: Sample
    image_header: Header | None = None
    pixels: Array | None = None
    """These are the image's own values, turned to match the mask."""
    picture: Array | None = None
    """This is the image as 8-bit RGB."""
    mask_header: Header | None = None
    slots: Array | None = None
    """Holds for each pixel of the mask its position in `entries`."""
    entries: Codes = field(default_factory=lambda: np.zeros(0, np.int64))
    errors: tuple[UnreadableFile, ...] = ()
    boxes: BoxTable | None = None
    target_header: Header | None = None
    target_picture: Array | None = None
    """This is the target as 8-bit RGB, where the target is a picture."""
    yuv: Yuv | None = None
    """A raw frame was read with these parameters, including those that were guessed."""
    reduction: Reduction | None = None
    """This is the picture reduced for the zoom at which it is likely to be shown."""
    painting: Painting | None = None
    """A mask that is drawn from annotations has its objects here."""
    stored: Mask | None = None
    """This is the mask without its correction, so that another correction needs no file read again."""
    overlay: Overlay | None = None
    """A corrected mask has its parts here."""

    @property
    def target_density(self) -> float:
        """Returns the target's width divided by the image's."""
        if self.picture is None or self.target_picture is None:
            return 1
        return float(self.target_picture.shape[1] / self.picture.shape[1])

    @property
    def size(self) -> tuple[int, int]:
        """Returns the height and width that hold both the image and its annotation, in the image's pixels."""
        shapes = [array.shape for array in (self.picture, self.slots) if array is not None]
        if self.target_picture is not None:
            shapes.append(tuple(round(side / self.target_density) for side in self.target_picture.shape[:2]))
        return (max((shape[0] for shape in shapes), default=1), max((shape[1] for shape in shapes), default=1))

    @property
    def nbytes(self) -> int:
        arrays = {
            id(array): array
            for array in (self.pixels, self.picture, self.slots, self.entries, self.target_picture)
            if array is not None
        }
        more = [self.reduction.picture] if self.reduction else []
        if self.painting:
            more += [self.painting.owners, *(shape.region.bitmap for shape in self.painting.shapes)]
        return sum(array.nbytes for array in (*arrays.values(), *more)) + (self.stored.nbytes if self.stored else 0)


def view_sample(sample: Sample, tone: Tone | None = None, orientation: str | None = None) -> SampleView:
    try:
        view = _with_annotation(SampleView(sample), tone)
    except UnreadableFile as error:
        view = SampleView(sample, errors=(error,))
    source = sample.image_source
    try:
        raster = source.read()
    except UnreadableFile as error:
        return replace(view, errors=(error, *view.errors))
    pixels = turned(picture_of(raster), orientation_for(raster.header, view.mask_header, orientation))
    if isinstance(source, YuvFrame):
        with suppress(OSError, ValueError), source.blob.open() as file:
            view = replace(view, yuv=source.yuv.settled(file))
    picture = displayed(pixels, tone, raster.header.no_data)
    return replace(view, image_header=raster.header, pixels=pixels, picture=picture)


def with_correction(view: SampleView, sample: Sample, overlay: Overlay | None = None) -> SampleView:
    """Returns the view of the same sample with another correction, or none. `overlay` spares reading its patch."""
    stored = view.stored
    assert stored
    errors = tuple(error for error in view.errors if not isinstance(error, BrokenLabel))
    view = replace(view, sample=sample, errors=errors, overlay=None)
    if isinstance(sample.annotation, CorrectedMask):
        try:
            view = replace(view, overlay=overlay or sample.annotation.over(stored))
        except BrokenLabel as error:
            return replace(view, mask_header=None, slots=None, entries=view.entries[:0], errors=(*errors, error))
    mask = view.overlay.mask() if view.overlay else stored
    return replace(view, mask_header=mask.header, slots=mask.slots(), entries=mask.entries)


def _with_annotation(view: SampleView, tone: Tone | None) -> SampleView:
    match view.sample.annotation:
        case MaskSource() as masks:
            masks = uncorrected(masks)
            painting = masks.painting() if isinstance(masks, DrawnMask) else None
            stored = painting.mask if painting else masks.read()
            return with_correction(replace(view, stored=stored, painting=painting), view.sample)
        case BoxSource() as boxes:
            return replace(view, boxes=boxes.read())
        case ImageSource() as pictures:
            target = pictures.read()
            picture = displayed(picture_of(target), tone, target.header.no_data)
            return replace(view, target_header=target.header, target_picture=picture)
    return view


def middle_slice(dataset: Dataset, volume: str | None = None) -> int:
    """Returns the position of the middle of this volume, or else of the first. Its ends are mostly empty."""
    start = min(dataset.positions([f"{volume}#0"]), default=0) if volume else 0
    first = dataset.samples[start].image_source
    return start + (first.count // 2 if isinstance(first, VolumeSlice) else 0)


def thumbnail(view: SampleView, longest_side: int) -> SampleView:
    from PIL import Image

    picture = slots = None
    if view.picture is not None:
        step = stride_for(view.picture.shape, 4 * longest_side)
        small = Image.fromarray(np.ascontiguousarray(view.picture[::step, ::step]))
        small.thumbnail((longest_side, longest_side), Image.Resampling.BILINEAR)
        picture = np.asarray(small)
    if view.slots is not None:
        step = max(1, stride_for(view.slots.shape, longest_side) - 1)
        slots = view.slots[::step, ::step].copy()
    return replace(
        view, pixels=None, picture=picture, slots=slots, target_picture=None, painting=None, stored=None, overlay=None
    )

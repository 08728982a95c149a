"""A sample, decoded for looking at."""

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array, Codes
from inspector.dataset import Sample
from inspector.dataset.boxes.csv_files import read_boxes
from inspector.dataset.boxes.table import BoxReading, BoxTable
from inspector.dataset.decoding import EXTENSIONS, Header, read_raster
from inspector.dataset.decoding.yuv import Yuv
from inspector.dataset.image import orientation_for, picture_of, turned
from inspector.dataset.masks.mask import Mask
from inspector.viewing.display import Reduction, Tone, displayed, stride_for


@dataclass(frozen=True, eq=False)
class SampleView:
    """Either half may be missing, with the reason among the errors."""

    sample: Sample
    image_header: Header | None = None
    pixels: Array | None = None
    """The image's own values, turned to fit the mask."""
    picture: Array | None = None
    """8-bit RGB."""
    mask_header: Header | None = None
    slots: Array | None = None
    """For each pixel of the mask, its place in `entries`."""
    entries: Codes = field(default_factory=lambda: np.zeros(0, np.int64))
    errors: tuple[UnreadableFile, ...] = ()
    boxes: BoxTable | None = None
    target_header: Header | None = None
    target_picture: Array | None = None
    """8-bit RGB, where the target is a picture."""
    yuv: Yuv | None = None
    """How a raw frame was read, with nothing left open."""
    reduction: Reduction | None = None
    """Of the picture, for the zoom at which it is likely to be shown."""

    @property
    def target_density(self) -> float:
        """How many of the target's pixels lie along one of the image's."""
        if self.picture is None or self.target_picture is None:
            return 1
        return float(self.target_picture.shape[1] / self.picture.shape[1])

    @property
    def size(self) -> tuple[int, int]:
        """Of the larger half, in the image's pixels."""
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
        return sum(array.nbytes for array in arrays.values()) + (self.reduction.picture.nbytes if self.reduction else 0)


def view_sample(
    sample: Sample, tone: Tone | None = None, orientation: str | None = None, box_reading: BoxReading | None = None
) -> SampleView:
    """A target is read as a table where there is a `box_reading`, and as a picture otherwise."""
    view = SampleView(sample)
    try:
        if sample.mask:
            mask = Mask.read(sample.mask)
            view = replace(view, mask_header=mask.header, slots=mask.slots(), entries=mask.entries)
        elif sample.target and box_reading:
            view = replace(view, boxes=read_boxes(sample.target, box_reading))
        elif sample.target and os.path.splitext(sample.target)[1].lower() in EXTENSIONS:
            target = read_raster(sample.target, sample.yuv)
            picture = displayed(picture_of(target), tone, target.header.no_data)
            view = replace(view, target_header=target.header, target_picture=picture)
    except UnreadableFile as error:
        view = replace(view, errors=(error,))
    try:
        raster = read_raster(sample.image, sample.yuv)
    except UnreadableFile as error:
        return replace(view, errors=(error, *view.errors))
    pixels = turned(picture_of(raster), orientation_for(raster.header, view.mask_header, orientation))
    if raster.header.format == "YUV":
        with suppress(OSError, ValueError), open(sample.image, "rb") as file:
            view = replace(view, yuv=(sample.yuv or Yuv()).settled(file))
    picture = displayed(pixels, tone, raster.header.no_data)
    return replace(view, image_header=raster.header, pixels=pixels, picture=picture)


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
    return replace(view, pixels=None, picture=picture, slots=slots, target_picture=None)

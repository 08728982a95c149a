"""This module holds the user's corrections to a dataset. They are saved in the project and applied on export."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from inspector.basics.wording import require_choice
from inspector.dataset.decoding import Header, Raster
from inspector.dataset.image import converted, orientation_for, picture_of, turned, turned_size
from inspector.dataset.marks import Keys, SampleSet, images_of, sample_keys, with_keys
from inspector.dataset.model import SPLITS, Dataset
from inspector.dataset.sample import Sample
from inspector.dataset.sources import CorrectedMask, MaskSource
from inspector.dataset.sources.corrected import MaskCorrection, uncorrected

ORIENTATIONS = ("stored", "exif")
# These can be converted from. Only the first two of each can be converted to.
CHANNELS = ("RGB", "gray", "RGBA", "gray+alpha", "palette", "CMYK")
DEPTHS = ("uint8", "uint16")


@dataclass(frozen=True)
class ImageFixes:
    """These are the rotation and the conversions that the user chose, in the form that a simulation applies."""

    orientation: str | None
    channels: str | None
    depth: str | None

    def __bool__(self) -> bool:
        return bool(self.orientation or self.channels or self.depth)

    def header(self, image: Header, mask: Header | None) -> Header:
        """Returns the header of the fixed image, which is the same object if nothing changes."""
        turn = self._turn(image, mask)
        mode = self.channels if self.channels and image.mode != "bands" else image.mode
        dtype = self.depth if self.depth and image.dtype in DEPTHS else image.dtype
        if (turn, mode, dtype) == (1, image.mode, image.dtype):
            return image
        mode = "RGB" if mode in ("palette", "CMYK") else mode
        channels = {"RGB": 3, "gray": 1}.get(mode, image.channels)
        return Header(image.format, *turned_size(image, turn), mode, channels, dtype, 8 * np.dtype(dtype).itemsize)

    def raster(self, image: Raster, mask: Header | None) -> Raster:
        header = self.header(image.header, mask)
        if header is image.header:
            return image
        pixels = converted(picture_of(image), image.header, self.channels, self.depth)
        return Raster(header, turned(pixels, self._turn(image.header, mask)))

    def _turn(self, image: Header, mask: Header | None) -> int:
        return orientation_for(image, mask, self.orientation) if self.orientation else 1


@dataclass(frozen=True)
class Corrections:
    orientation: str | None = None
    """This applies where a mask's size cannot tell whether to use the EXIF tag. None leaves images as stored."""
    channels: str | None = None
    depth: str | None = None
    excluded: Keys = ()
    dismissed: tuple[str, ...] = ()
    """These are the dismissed findings, each by its `dismissal_key`."""
    guessed_255: bool = False
    """True means that the palette was edited from a default which guessed what 255 means, so that is still open."""
    moved: dict[str, Keys] = field(default_factory=dict, hash=False)
    """These samples were moved to another split, and are listed by that split."""
    masks: dict[str, MaskCorrection] = field(default_factory=dict, hash=False)
    """The corrected masks are listed by their samples' keys."""
    reserved: int = 0
    """This many reserved values are used up. None is given twice, since a patch may outlast its class."""

    def __post_init__(self) -> None:
        for split in self.moved:
            require_choice(split, SPLITS, "split")
        for name, choices in (("orientation", ORIENTATIONS), ("channels", CHANNELS[:2]), ("depth", DEPTHS)):
            if (choice := getattr(self, name)) is not None:
                require_choice(choice, choices, name)

    @property
    def image_fixes(self) -> ImageFixes:
        return ImageFixes(self.orientation, self.channels, self.depth)

    def excluded_files(self, dataset: Dataset) -> set[str]:
        return set(images_of(dataset, self.excluded).values())

    def with_exclusion(self, dataset: Dataset, files: Iterable[str], excluded: bool = True) -> "Corrections":
        """Excludes the samples or ambiguous groups that these files belong to, or includes them again."""
        files = files if isinstance(files, SampleSet) else list(files)
        wanted = set(files if dataset.ambiguous else ())
        groups = (group[0] for group in dataset.ambiguous if not wanted.isdisjoint(group))
        keys = [*sample_keys(dataset, files), *dataset.keys_of(groups)]
        return replace(self, excluded=with_keys(self.excluded, keys, excluded))

    def moved_images(self, dataset: Dataset) -> dict[str, str]:
        """Returns the split that each moved image is now in, by its id."""
        return {image: split for split, keys in self.moved.items() for image in images_of(dataset, keys).values()}

    def with_move(self, dataset: Dataset, files: Iterable[str], split: str | None) -> "Corrections":
        """Moves the samples that these files belong to into a split or, with None, back to their own."""
        if split is not None:
            require_choice(split, SPLITS, "split")
        samples = [dataset.samples[position] for position in dataset.positions(files)]
        keys = dataset.keys_of(sample.image for sample in samples)
        moved = {own: with_keys(self.moved.get(own, ()), keys, is_on=False) for own in SPLITS}
        if split:  # A sample that is there already has not moved, and stays free for new splits.
            arriving = (key for key, sample in zip(keys, samples, strict=True) if sample.split != split)
            moved[split] = with_keys(moved[split], arriving, is_on=True)
        return replace(self, moved={own: held for own, held in moved.items() if held})

    def corrected_images(self, dataset: Dataset) -> set[str]:
        return set(images_of(dataset, self.masks).values())

    def corrected(self, dataset: Dataset, sample: Sample) -> Sample:
        """Returns the sample with its mask as it is corrected now."""
        if not isinstance(sample.annotation, MaskSource):
            return sample
        stored = uncorrected(sample.annotation)
        correction = self.masks.get(dataset.keys_of([sample.image])[0]) if self.masks else None
        source = CorrectedMask(stored, correction) if correction else stored
        return sample if source is sample.annotation else replace(sample, annotation=source)

    def with_masks(self, changed: Mapping[str, MaskCorrection | None]) -> "Corrections":
        """Sets the corrections of the samples with these keys. None reverts a sample."""
        masks = {**self.masks, **changed}
        return replace(self, masks={key: own for key in sorted(masks) if (own := masks[key])})

    def reverted(self, dataset: Dataset, files: Iterable[str]) -> "Corrections":
        return self.with_masks(dict.fromkeys(sample_keys(dataset, files)))

"""A scan holds the facts of a whole dataset. Most later steps work from these, without reading a pixel."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np

from inspector.basics import values
from inspector.basics.values import Codes, Value
from inspector.dataset import Dataset, Sample
from inspector.dataset.boxes.table import BoxTable
from inspector.dataset.corrections import Corrections
from inspector.dataset.decoding import Header
from inspector.dataset.masks.mask import NO_CHANNEL
from inspector.dataset.sources.corrected import MaskCorrection
from inspector.palette import Census, Palette, PaletteChoice, choose_palette
from inspector.palette.white import White
from inspector.scanning.counting import Counted, Occurrences, count_entries
from inspector.scanning.duplicates import Duplicates, find_duplicates
from inspector.scanning.facts import BoxFacts, Facts, ImageFacts, MaskFacts, PixelFacts
from inspector.scanning.related import Relatives, find_relatives
from inspector.scanning.shapes import Shapes, judge_white
from inspector.scanning.targets import PicturePairs, box_faults, box_texts, odd_scales, usual_scale

_SAME_IN_ANY_SPLIT = (
    "counted",
    "census",
    "occurrences",
    "shapes",
    "white",
    "default_choice",
    "duplicates",
    "relatives",
)
"""These results of a scan are slow to work out, and still hold after samples have moved."""


@dataclass(frozen=True)
class ValueCount:
    value: Value
    pixels: int
    files: int


@dataclass
class CorrectedFacts:
    """A scan remembers here what it has learned of corrected masks, so that a stroke reads only its own."""

    facts: dict[tuple[int, MaskCorrection], tuple[ImageFacts, MaskFacts]] = field(default_factory=dict)
    """These are listed by the sample's position and its correction."""
    latest: "Scan | None" = None
    masks: dict[str, MaskCorrection] = field(default_factory=dict)
    """The latest scan has these corrections."""


@dataclass(frozen=True, eq=False, repr=False)
class Scan:
    """The facts `images[i]` and `annotations[i]` belong to `dataset.samples[i]`."""

    dataset: Dataset
    images: tuple[ImageFacts, ...]
    annotations: tuple[Facts | None, ...]
    parent: Census | None = None
    """A part of a scan reads its masks as the whole does."""

    def __repr__(self) -> str:
        return f"<Scan: {self.dataset.summary}, {len(self.sizes)} sizes, {len(self.values)} values>"

    def __iter__(self) -> Iterator[tuple[Sample, ImageFacts, MaskFacts | None]]:
        return zip(self.dataset.samples, self.images, self.masks, strict=True)

    @cached_property
    def masks(self) -> tuple[MaskFacts | None, ...]:
        """Returns the annotations if they are masks, and else None for each sample."""
        return cast(tuple[MaskFacts, ...], self.annotations) if self.dataset.has_masks else (None,) * len(self.images)

    @cached_property
    def tables(self) -> dict[int, BoxTable]:
        """Returns the readable tables of boxes, by the position of their sample."""
        boxes = ((at, facts.table) for at, facts in enumerate(self.annotations) if isinstance(facts, BoxFacts))
        return {at: table for at, table in boxes if table}

    @cached_property
    def box_counts(self) -> Counter[int]:
        """Counts the tables that have each number of boxes."""
        return Counter(table.count for table in self.tables.values())

    @cached_property
    def pictures(self) -> dict[int, ImageFacts]:
        """Returns the facts of the readable target pictures, by the position of their sample."""
        return {at: own for at, own in enumerate(self.annotations) if isinstance(own, ImageFacts) and not own.error}

    @cached_property
    def corrected_facts(self) -> CorrectedFacts:
        return CorrectedFacts()

    def by_id(self) -> Iterator[tuple[str, Facts]]:
        """Yields the id and the facts of every image and annotation."""
        for sample, image, annotation in zip(self.dataset.samples, self.images, self.annotations, strict=True):
            yield sample.image, image
            if annotation:
                yield sample.annotation_id, annotation

    def annotation_headers(self) -> dict[str, Header]:
        """Returns the header of each mask or target picture that has one, by id."""
        both = zip(self.dataset.samples, self.annotations, strict=True)
        return {sample.annotation_id: facts.header for sample, facts in both if facts and facts.header}

    def choose_palette(self, given: Palette | None = None) -> PaletteChoice:
        if given is None:
            return self.default_choice
        return choose_palette(self.clean_census, given, (), self.dataset.source, self.white if given.open_to else None)

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(self.census, self.occurrences, self.masks)

    @property
    def is_white_a_class(self) -> bool:
        return self.white is not None and self.white.decision.chosen != "ignore"

    @cached_property
    def white(self) -> White | None:
        if self.dataset.categories:
            return None
        return judge_white(self.shapes, self.dataset.source.value_255, self.mask_files)

    @cached_property
    def default_choice(self) -> PaletteChoice:
        choice = choose_palette(self.clean_census, None, self.dataset.texts, self.dataset.source, self.white)
        if NO_CHANNEL in choice.palette.ignore and self.has_one_hot_masks:
            doubt = f"Pixels with no channel set ({NO_CHANNEL}) are ignored. If they are background, give them a class."
            return replace(choice, warnings=(*choice.warnings, doubt))
        return choice

    @property
    def is_decoded(self) -> bool:
        """Returns whether the images' pixels were read, and not only their headers."""
        return bool(self.images) and isinstance(self.images[0], PixelFacts)

    @property
    def has_one_hot_masks(self) -> bool:
        return any(mask and mask.header and mask.header.mode == "one-hot" for mask in self.masks)

    def without(self, corrections: Corrections) -> "Scan":
        """Returns the scan without the excluded samples."""
        if not (excluded := corrections.excluded_files(self.dataset)):
            return self
        return self.subset([at for at, sample in enumerate(self.dataset.samples) if sample.image not in excluded])

    def with_moves(self, corrections: Corrections) -> "Scan":
        """Returns the scan with the moved samples in their new splits."""
        if not (moved := corrections.moved_images(self.dataset)):
            return self
        scan = replace(self, dataset=self.dataset.with_splits(moved))
        vars(scan).update({name: own for name, own in vars(self).items() if name in _SAME_IN_ANY_SPLIT})
        return scan

    def subset(self, positions: list[int]) -> "Scan":
        dataset = replace(self.dataset, samples=tuple(self.dataset.samples[position] for position in positions))
        images = tuple(self.images[at] for at in positions)
        return Scan(dataset, images, tuple(self.annotations[at] for at in positions), self.census)

    def mask_files(self, positions: Iterable[int]) -> list[str]:
        return [mask for position in positions if (mask := self.dataset.samples[position].mask)]

    def headers(self, position: int) -> tuple[Header | None, Header | None]:
        mask = self.masks[position]
        return self.images[position].header, mask.header if mask else None

    @cached_property
    def sizes(self) -> dict[tuple[int, int], int]:
        """Counts the images of each height and width, the most common first."""
        return dict(Counter(image.header.size for image in self.images if image.header).most_common())

    @cached_property
    def errors(self) -> dict[str, str]:
        """Returns the cause for each unreadable file."""
        return {own: facts.error for own, facts in self.by_id() if facts.error}

    @cached_property
    def box_faults(self) -> dict[int, list[str]]:
        return box_faults(self.images, self.tables)

    @cached_property
    def box_texts(self) -> dict[int, dict[str, int]]:
        return box_texts(self.tables.values())

    @cached_property
    def target_scale(self) -> float:
        return usual_scale(self._picture_pairs)

    @cached_property
    def odd_scales(self) -> dict[int, str]:
        return odd_scales(self._picture_pairs, self.target_scale)

    @property
    def _picture_pairs(self) -> PicturePairs:
        headers = ((at, self.images[at].header, facts.header) for at, facts in self.pictures.items())
        return {at: (image, target) for at, image, target in headers if image and target}

    @property
    def census(self) -> Census:
        return self.counted.census

    @cached_property
    def clean_census(self) -> Census:
        return self.census.without_noise()

    @cached_property
    def duplicates(self) -> Duplicates:
        """Returns the duplicates, which only a scan that decoded the images can find."""
        found = find_duplicates(self.images)
        if self.dataset.slice_axis is None:
            return found
        # Neighboring slices are alike, and so are those of two patients. Only a copy in another volume counts.
        volumes = ({self.dataset.samples[at].group: at for at in reversed(group)} for group in found.same)
        return Duplicates(tuple(tuple(sorted(own.values())) for own in volumes if len(own) > 1))

    @cached_property
    def relatives(self) -> Relatives:
        """Returns the augmented copies, frames and tiles. A volume's slices are known to belong together anyway."""
        if self.dataset.slice_axis is not None:
            return Relatives()
        return find_relatives(self.dataset, self.images, self.duplicates)

    @property
    def occurrences(self) -> Occurrences:
        return self.counted.occurrences

    @cached_property
    def values(self) -> tuple[ValueCount, ...]:
        """Returns every value of the masks, in sorted order."""
        return self.count_values(self.census.reading.values(self.census.entries))

    def count_values(self, value_of_entry: Codes, quick: bool = False) -> tuple[ValueCount, ...]:
        codes, places = np.unique(value_of_entry, return_inverse=True)
        pixels, files = self.occurrences.tally(places, len(codes), quick)
        return tuple(map(ValueCount, map(values.decode, codes.tolist()), pixels.tolist(), files.tolist()))

    @cached_property
    def counted(self) -> Counted:
        counted = count_entries(self.masks, self.parent, self.dataset)
        if self.dataset.source.odd_values != "noise" or self.parent:
            return counted
        census, strays = counted.census, Shapes(counted.census, counted.occurrences, self.masks).strays
        noise = census.noise | np.isin(census.reading.values(census.entries), values.encode_all(strays))
        return replace(counted, census=replace(census, noise=noise), suspected=noise)

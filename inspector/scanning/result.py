"""The facts of a whole dataset. Everything after the scan works from these, without reading a pixel."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from inspector import values
from inspector.dataset import Dataset, Sample
from inspector.dataset.corrections import Corrections
from inspector.dataset.decoding import Header
from inspector.dataset.one_hot import NO_CHANNEL
from inspector.dataset.reading import Reading
from inspector.noise import find_noise
from inspector.palette import Census, Palette, PaletteChoice, choose_palette
from inspector.scanning.facts import ImageFacts, MaskFacts, PixelFacts
from inspector.scanning.targets import TargetFacts, scale_fault, usual_scale
from inspector.scanning.twins import Twins, find_twins
from inspector.values import Array, Codes, Value


@dataclass(frozen=True)
class ValueCount:
    value: Value
    pixels: int
    files: int


@dataclass(frozen=True, eq=False)
class Occurrences:
    """One row for each entry of each mask: the sample, the entry's place in the census, and its pixels there."""

    samples: Array
    entries: Array
    pixels: Array

    def tally(self, group_of_entry: Array, groups: int) -> tuple[Codes, Codes]:
        """The pixels and the files of each group of entries."""
        group = group_of_entry[self.entries]
        pixels = np.bincount(group, self.pixels, groups).astype(np.int64)
        return pixels, np.bincount(values.distinct(self.samples * groups + group) % max(1, groups), minlength=groups)

    def holders(self, chosen_entries: Array) -> Array:
        """The samples that hold any entry for which `chosen_entries` is true."""
        return values.distinct(self.samples[chosen_entries[self.entries]])


@dataclass(frozen=True, eq=False, repr=False)
class Scan:
    """`images[i]` and `masks[i]` belong to `dataset.samples[i]`."""

    dataset: Dataset
    images: tuple[ImageFacts, ...]
    masks: tuple[MaskFacts | None, ...]
    parent: Census | None = None
    """A part of a scan reads its masks as the whole does."""
    targets: tuple[TargetFacts, ...] = ()
    """Only where the samples have a `target`."""

    def __repr__(self) -> str:
        return f"<Scan: {self.dataset.summary}, {len(self.sizes)} sizes, {len(self.values)} values>"

    def __iter__(self) -> Iterator[tuple[Sample, ImageFacts, MaskFacts | None]]:
        return zip(self.dataset.samples, self.images, self.masks, strict=True)

    def choose_palette(self, given: Palette | None = None) -> PaletteChoice:
        return choose_palette(self.clean_census, given) if given else self.default_choice

    @cached_property
    def default_choice(self) -> PaletteChoice:
        choice = choose_palette(self.clean_census, None, self.dataset.texts)
        if NO_CHANNEL in choice.palette.ignore and self.has_one_hot_masks:
            doubt = f"Pixels with no channel set ({NO_CHANNEL}) are ignored. If they are background, give them a class."
            return replace(choice, warnings=(*choice.warnings, doubt))
        return choice

    @property
    def is_decoded(self) -> bool:
        """Whether the images' pixels were read, and not only their headers."""
        return bool(self.images) and isinstance(self.images[0], PixelFacts)

    @property
    def has_one_hot_masks(self) -> bool:
        return any(mask and mask.header and mask.header.mode == "one-hot" for mask in self.masks)

    def without(self, corrections: Corrections) -> "Scan":
        """Less the excluded samples."""
        excluded = corrections.excluded_files(self.dataset)
        return (
            self.subset([at for at, s in enumerate(self.dataset.samples) if s.image not in excluded])
            if excluded
            else self
        )

    def subset(self, positions: list[int]) -> "Scan":
        dataset = replace(self.dataset, samples=tuple(self.dataset.samples[position] for position in positions))
        images, masks = tuple(self.images[at] for at in positions), tuple(self.masks[at] for at in positions)
        return Scan(dataset, images, masks, self.census, tuple(self.targets[at] for at in positions if self.targets))

    def mask_files(self, positions: Iterable[int]) -> list[str]:
        return [mask for position in positions if (mask := self.dataset.samples[position].mask)]

    def headers(self, position: int) -> tuple[Header | None, Header | None]:
        mask = self.masks[position]
        return self.images[position].header, mask.header if mask else None

    @cached_property
    def sizes(self) -> dict[tuple[int, int], int]:
        """How many images have each height and width, most common first."""
        return dict(Counter(image.header.size for image in self.images if image.header).most_common())

    @cached_property
    def errors(self) -> dict[str, str]:
        """Each unreadable file with its cause."""
        files = ((path, facts) for sample, *both in self for path, facts in zip(sample.files, both, strict=False))
        errors = {path: facts.error for path, facts in files if facts and facts.error}
        targets = zip(self.dataset.samples, self.targets, strict=False)
        return errors | {sample.target: facts.error for sample, facts in targets if sample.target and facts.error}

    @cached_property
    def box_faults(self) -> dict[int, list[str]]:
        """For each sample with bad boxes, what is wrong on which line."""
        return {
            at: [f"line {target.table.lines[row]} {fault}" for row, fault in faults.items()]
            for at, (image, target) in enumerate(zip(self.images, self.targets, strict=False))
            if image.header and target.table and (faults := target.table.faults(image.header.size))
        }

    @cached_property
    def box_texts(self) -> dict[int, dict[str, int]]:
        """For each column of the tables that holds text, a number for each text."""
        texts: dict[int, set[str]] = {}
        for table in (target.table for target in self.targets if target.table):
            for place, own in table.texts.items():
                texts.setdefault(place, set()).update(own)
        return {place: {text: code for code, text in enumerate(sorted(own))} for place, own in sorted(texts.items())}

    @cached_property
    def target_scale(self) -> float:
        return usual_scale(list(self._picture_pairs.values()))

    @cached_property
    def odd_scales(self) -> dict[int, str]:
        """For each picture target that is not at the usual scale, how it differs."""
        return {
            at: fault for at, pair in self._picture_pairs.items() if (fault := scale_fault(*pair, self.target_scale))
        }

    @cached_property
    def _picture_pairs(self) -> dict[int, tuple[Header, Header]]:
        both = enumerate(zip(self.images, self.targets, strict=False))
        return {at: (image.header, target.header) for at, (image, target) in both if image.header and target.header}

    @property
    def census(self) -> Census:
        return self._counted[0]

    @cached_property
    def clean_census(self) -> Census:
        return self.census.without_noise()

    @cached_property
    def twins(self) -> Twins:
        """Needs a scan that decoded the images."""
        return find_twins(self.images)

    @property
    def occurrences(self) -> Occurrences:
        return self._counted[1]

    @cached_property
    def values(self) -> tuple[ValueCount, ...]:
        """Every value of the masks, in sorted order."""
        return self.count_values(self.census.reading.values(self.census.entries))

    def count_values(self, value_of_entry: Codes) -> tuple[ValueCount, ...]:
        codes, slots = np.unique(value_of_entry, return_inverse=True)
        pixels, files = self.occurrences.tally(slots, len(codes))
        return tuple(map(ValueCount, map(values.decode, codes.tolist()), pixels.tolist(), files.tolist()))

    def to_json(self) -> dict[str, Any]:
        dataset, labels = self.dataset, self.dataset.label_counts
        return {
            "samples": len(dataset),
            "splits": dataset.splits,
            "mask_sets": list(dataset.mask_sets),
            "sizes": [{"height": size[0], "width": size[1], "samples": count} for size, count in self.sizes.items()],
            "values": [
                {"value": values.as_json(count.value), "pixels": count.pixels, "files": count.files}
                for count in self.values
            ],
            "classes": [{"index": i, "name": name, "samples": labels[name]} for name, i in dataset.classes.items()],
            "boxes": sum(target.count for target in self.targets) if dataset.box_reading else None,
            "mask_set": dataset.mask_sets[0] if dataset.has_masks else None,
            "uncertain": dataset.uncertain,
            "notes": list(dataset.notes),
            "noise_values": len(self.values) - len(self.clean_census.pixels_by_value),
            "unreadable": [{"file": path, "cause": cause} for path, cause in self.errors.items()],
            "unpaired": [*dataset.unpaired_images, *dataset.unpaired_masks],
            "ambiguous": [list(files) for files in dataset.ambiguous],
        }

    @cached_property
    def _counted(self) -> tuple[Census, Occurrences]:
        masks = [mask or _NO_MASK for mask in (*self.masks, _NO_MASK)]
        entries, slots = np.unique(np.concatenate([mask.entries for mask in masks]), return_inverse=True)
        pixels = np.concatenate([mask.counts for mask in masks])
        samples = np.repeat(np.arange(len(masks)), [len(mask.entries) for mask in masks])
        totals, rows = np.bincount(slots, pixels, len(entries)).astype(np.int64), Occurrences(samples, slots, pixels)
        if self.parent or not len(entries):
            whole = self.parent or Census.of(entries, totals)
            return Census(entries, totals, whole.reading, whole.noise[np.searchsorted(whole.entries, entries)]), rows
        reading = Reading.of(entries)
        evidence = np.concatenate([mask.evidence for mask in masks if len(mask.entries)])
        lossy = np.array([bool(mask.header and mask.header.lossy) for mask in masks])[samples]
        return Census(
            entries, totals, reading, find_noise(entries, slots, samples, pixels, evidence, lossy, reading)
        ), rows


_NO_MASK = MaskFacts()

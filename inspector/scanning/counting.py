"""Adds up the facts of all masks to a census, and notes where each entry occurs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array, Codes
from inspector.dataset import Dataset
from inspector.dataset.masks.reading_choice import ReadingChoice, choose_reading
from inspector.dataset.objects.categories import Categories
from inspector.noise.verdict import find_noise
from inspector.palette import Census
from inspector.scanning.facts import MaskFacts

UNCOUNTED = -1
_NO_MASK = MaskFacts()


@dataclass(frozen=True, eq=False)
class Occurrences:
    """This table has a row for each entry of each mask: the sample, the entry's place in the census, its pixels."""

    samples: Array
    entries: Array
    pixels: Array

    @cached_property
    def by_entry(self) -> tuple[Array, Array]:
        """Counts the pixels and the files of each entry."""
        return np.bincount(self.entries, self.pixels), np.bincount(self.entries)

    def tally(self, group_of_entry: Array, groups: int, quick: bool = False) -> tuple[Codes, Codes]:
        """Counts the pixels and the files of each group of entries.

        The files of a group with several entries take a pass over all rows. With `quick`, they are UNCOUNTED instead.
        """
        pixels, files = (np.bincount(group_of_entry, own, groups).astype(np.int64) for own in self.by_entry)
        has_several = np.bincount(group_of_entry, minlength=groups) > 1
        if quick or not has_several.any():
            return pixels, np.where(has_several, UNCOUNTED, files)
        pairs = values.distinct(self.samples * groups + group_of_entry[self.entries])
        return pixels, np.bincount(pairs % groups, minlength=groups)

    def holders(self, chosen_entries: Array) -> Array:
        """Returns the samples that hold any entry for which `chosen_entries` is true."""
        return values.distinct(self.samples[chosen_entries[self.entries]])


@dataclass(frozen=True, eq=False)
class Counted:
    census: Census
    occurrences: Occurrences
    reading: ReadingChoice
    suspected: Array
    """This marks the entries that look like noise, whatever the user has answered."""


def _categories(masks: Sequence[MaskFacts], whole: Census | None, dataset: Dataset) -> Categories | None:
    if whole or dataset.categories is None:
        return whole.categories if whole else None
    return dataset.categories.used(
        {value: name for m in masks if m.drawn for value, name in m.drawn.categories.items()}
    )


def count_entries(facts: Sequence[MaskFacts | None], whole: Census | None, dataset: Dataset) -> Counted:
    """Counts the entries of all masks. A partial or corrected set takes its reading and noise from the `whole`."""
    source = dataset.source
    masks = [mask or _NO_MASK for mask in (*facts, _NO_MASK)]  # NumPy cannot concatenate nothing.
    entries, places = np.unique(values.concatenated([mask.entries for mask in masks]), return_inverse=True)
    pixels = values.concatenated([mask.counts for mask in masks])
    samples = np.repeat(np.arange(len(masks)), [len(mask.entries) for mask in masks])
    totals = np.bincount(places, pixels, len(entries)).astype(np.int64)
    choice = ReadingChoice(whole.reading) if whole else choose_reading(entries, totals, source.read_by)
    noise = np.zeros(len(entries), bool)
    if whole:
        noise = np.isin(entries, whole.entries[whole.noise])
    elif len(entries) and not dataset.has_exact_masks:
        evidence = values.concatenated([mask.evidence for mask in masks if len(mask.entries)])
        lossy = np.array([bool(mask.header and mask.header.lossy) for mask in masks])[samples]
        noise = find_noise(entries, places, samples, pixels, evidence, lossy, choice.reading)
    census = Census(
        entries, totals, choice.reading, noise & (source.odd_values != "class"), _categories(masks, whole, dataset)
    )
    return Counted(census, Occurrences(samples, places, pixels), choice, noise)

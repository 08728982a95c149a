"""This module works out which samples the lines of a split list name."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence

from inspector.basics.errors import InspectorError
from inspector.dataset.decoding import EXTENSIONS
from inspector.dataset.model import SPLITS, Dataset, SplitLists
from inspector.dataset.sample import Sample
from inspector.dataset.splits.files import Entry, SplitFile, split_files
from inspector.dataset.structure.lookup import Lookup
from inspector.dataset.structure.words import hints

_MOST_OFFERS = 8


def find_split_lists(dataset: Dataset) -> list[SplitLists]:
    """Returns the ways to split that name any sample or cannot be read, the likeliest first."""
    offers = list(split_files(dataset.texts).items())[:_MOST_OFFERS]
    if not offers:
        return []
    names = _Names(dataset.samples)
    read = (_read(place, files, names) for place, files in offers)
    found = (one for one in read if one.splits or one.ambiguous)
    return sorted(found, key=lambda one: (not are_for_masks(one), -len(one.splits)))


def are_for_masks(lists: SplitLists) -> bool:
    """Returns whether the lists are named for segmentation. Pascal VOC has other lists for its other tasks."""
    return "mask" in hints(os.path.basename(lists.place))


class _Names:
    """This finds the samples of a line, which may name either file, the start of both names, or a video's folder."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self._splits = [sample.split for sample in samples]
        self._lookup = Lookup((name, at) for at, s in enumerate(samples) for name in (*s.ids, s.name, *_shared(s)))
        self._groups: dict[str, set[int]] = defaultdict(set)
        for at, sample in enumerate(samples):
            if sample.label is None and "/" in sample.name:
                self._groups[os.path.basename(os.path.dirname(sample.image))].add(at)

    def samples_in(self, entries: Sequence[Entry]) -> list[set[int]]:
        folders_count = self._lookup.knows_folders(entry.text for entry in entries)
        return [self._samples_in(entry.text, entry.split, folders_count) for entry in entries]

    def _samples_in(self, line: str, split: str | None, folders_count: bool) -> set[int]:
        """Tries the whole line as a name first, since names may hold spaces, and then one of its columns."""
        cells = [cell.strip(' "') for cell in re.split(r"[,;\t]", line)]
        pictures = [cell for cell in cells if cell.lower().endswith(tuple(EXTENSIONS))]
        for name in (line.strip(' "'), *(pictures[:1] or cells[:1]), *line.split()[:1]):
            if name and (found := self._lookup.find(name, folders_count)):
                return {at for at in found if self._splits[at] == split} or found
        return set()

    def group_in(self, line: str) -> set[int]:
        return self._groups.get(line.strip(), set())


def _shared(sample: Sample) -> list[str]:
    """Returns `12` for `12_sat.jpg` and `12_mask.png`."""
    starts = [re.sub(r"[_-][^_-]*$", "", os.path.basename(own)) for own in sample.ids]
    return starts[:1] if starts[:1] == starts[1:] else []


def _read(place: str, files: list[SplitFile], names: _Names) -> SplitLists:
    result, entries = SplitLists(place, [file.path for file in files]), []
    for file in files:
        try:
            entries += file.entries()
        except (InspectorError, ValueError):
            result.ambiguous.append(f"{os.path.basename(file.path)}, which cannot be read")
    entries.sort(key=lambda entry: (*SPLITS, None).index(entry.split))
    samples = names.samples_in(entries)
    groups = [names.group_in(entry.text) for entry in entries]
    are_groups = sum(map(bool, groups)) > sum(len(found) == 1 for found in samples)
    for entry, found in zip(entries, groups if are_groups else samples, strict=True):
        if not found:
            result.unknown += [entry.place] if entry.split and entry.text.strip(" \t,;") else []
        elif entry.split is None or (len(found) > 1 and not are_groups):
            result.ambiguous.append(entry.place)
        else:
            for at in found:
                if entry.split not in (splits := result.splits.setdefault(at, [])):
                    splits.append(entry.split)
    return result

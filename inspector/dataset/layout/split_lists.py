"""Splits given as list files, such as `train.txt`."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from inspector.dataset.layout.lookup import Lookup
from inspector.dataset.layout.words import hints, split_in, tokens
from inspector.dataset.model import SPLITS, Dataset
from inspector.errors import InspectorError
from inspector.spreadsheet import read_text
from inspector.wording import counted

_FILLER = re.compile(r"lists?|set|split|ids?|files?|names|images?|data|pairs|seg")
_MOST_FOLDERS = 8


def with_listed_splits(dataset: Dataset) -> Dataset:
    """A sample that no list names keeps the split of its folder, if it has one."""
    folders = _lists_by_folder(dataset.texts)
    if not folders:
        return dataset
    lookup = Lookup((path, at) for at, sample in enumerate(dataset.samples) for path in (*sample.files, sample.name))
    options = {folder: _listed(lists, lookup) for folder, lists in list(folders.items())[:_MOST_FOLDERS]}
    # Pascal VOC has lists for each task, and those for segmentation are the ones that apply.
    folder = max(options, key=lambda f: (bool(options[f]), "mask" in hints(os.path.basename(f)), len(options[f])))
    listed = options[folder]
    if not listed:
        return dataset
    samples = tuple(replace(s, split=listed[at][0]) if at in listed else s for at, s in enumerate(dataset.samples))
    unlisted = len(samples) - len(listed)
    note = f"Splits are from the lists in {folder}."
    note += f" {counted(unlisted, 'sample')} that no list names will stay in the dataset." if unlisted else ""
    twice = tuple(samples[at].image for at, splits in listed.items() if len(splits) > 1)
    return replace(dataset, samples=samples, notes=(*dataset.notes, note), listed_twice=twice)


def _lists_by_folder(texts: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """A `trainval` list stands for training, unless it is divided by lists of its own."""
    folders, joint = defaultdict(list), {}
    for path in texts:
        folder, name = os.path.split(path)
        stem, extension = os.path.splitext(name)
        rest = [token for token in tokens(stem) if not (_FILLER.fullmatch(token) or token.isdigit())]
        if extension.lower() != ".json" and len(rest) == 1 and (split := split_in(rest[0])):
            folders[folder].append((split, path))
        elif extension.lower() != ".json" and "".join(rest) == "trainval":
            joint[folder] = path
    for folder, path in joint.items():
        if folder in folders and all(split == "test" for split, _ in folders[folder]):
            folders[folder].append(("train", path))
    return {folder: lists for folder, lists in folders.items() if len(lists) <= 3 * len(SPLITS)}


def _listed(lists: list[tuple[str, str]], lookup: Lookup) -> dict[int, list[str]]:
    """The splits of each listed sample, `train` first."""
    splits: dict[int, list[str]] = defaultdict(list)
    for split, path in sorted(lists, key=lambda entry: SPLITS.index(entry[0])):
        with suppress(InspectorError):
            for line in read_text(path).splitlines():
                found = _named_in(line, lookup)
                if len(found) == 1 and split not in splits[at := found.pop()]:
                    splits[at].append(split)
    return splits


def _named_in(line: str, lookup: Lookup) -> set[int]:
    """The whole line may be a name with spaces, or its first column may be."""
    for name in (line, re.split(r"[,;\t]", line)[0], *line.split()[:1]):
        if name.strip() and (found := lookup.find(name.strip(' "'))):
            return found
    return set()

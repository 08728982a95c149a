"""This module makes splits that are seeded, stratified by class, and keep related samples together."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from inspector.basics.advice import Advice, joined
from inspector.basics.values import Array
from inspector.basics.wording import listed
from inspector.dataset import Dataset
from inspector.dataset.structure.words import hints, split_in
from inspector.exporting.planning.allotment import allot
from inspector.exporting.planning.split_checks import misses_shares
from inspector.exporting.settings import ExportSettings
from inspector.labeling.coverage import Coverage
from inspector.labeling.statistics import Statistics
from inspector.scanning.duplicates import connected


def make_splits(coverage: Coverage, settings: ExportSettings) -> tuple[Dataset, list[str]]:
    """Returns the dataset with new splits, and notes. The scan must have decoded the images, to know duplicates."""
    scan, dataset = coverage.scan, coverage.scan.dataset
    shares = settings.shares
    duplicates = [*scan.duplicates.same, *scan.duplicates.near]
    groups_by_name = defaultdict(list)
    for position, sample in enumerate(dataset.samples):
        if sample.group is not None:
            groups_by_name[sample.group].append(position)
    related = [*duplicates, *map(tuple, groups_by_name.values())]
    notes = ["The dataset's own splits are replaced."] if dataset.splits else []
    statistics = Statistics(coverage)
    samples, classes, _ = statistics.class_pixels
    origins = _origins(dataset) if settings.groups == "folders" else [()] * len(dataset)
    groups, folder_notes = _groups(origins, related, len(shares), samples, classes)
    notes += folder_notes
    if duplicates:
        notes.append(f"Duplicates and near-duplicates ({len(set().union(*duplicates)):,} images) stay with their like.")
    places = allot(groups, samples, classes, np.array(list(shares.values())), settings.seed)
    names = list(shares)
    result = replace(
        dataset,
        samples=tuple(replace(s, split=names[at]) for s, at in zip(dataset.samples, places.tolist(), strict=True)),
        class_indices=dict.fromkeys(names, dataset.classes) if dataset.classes else {},
    )
    if misses_shares([result.splits.get(split, 0) for split in names], list(shares.values())):
        notes.append(
            f"The largest group that stays together has {max(map(len, groups)):,} of {len(dataset):,} samples."
        )
    for place, split in enumerate(names):
        if split not in result.splits:
            notes.append(f"There are too few independent samples to fill {split}.")
        elif len(absent := np.setdiff1d(classes, classes[places[samples] == place])):
            notes.append(f"Too rare to be in {split} too: {listed(statistics.classes[at][1] for at in absent)}.")
    return result, notes


def _groups(
    origins: Sequence[tuple[str, ...]], related: list[tuple[int, ...]], splits: int, samples: Array, classes: Array
) -> tuple[list[list[int]], list[str]]:
    """Groups samples by the outermost folders that can fill the splits, so that a patient's visits stay together."""
    notes = []
    for depth in range(1, max(map(len, origins), default=0) + 1):
        folders = defaultdict(list)
        for position, origin in enumerate(origins):
            if origin:
                folders[origin[:depth]].append(position)
        if _are_classes(list(folders.values()), samples, classes):
            notes = ["The subfolders each hold a class of their own, so every split gets a share of them."]
            continue
        groups = _merged(len(origins), [*related, *map(tuple, folders.values())])
        if len(groups) >= splits:
            if any(len(folder) > 1 for folder in folders.values()):
                advice = Advice(" To part them, use --groups none.")
                notes.append(joined(f"Each subfolder ({len(folders):,} in all) stays in one split.", advice))
            return groups, notes
        if len(folders) > 1 and not notes:
            notes.append(
                f"{len(folders)} subfolders are too few or too alike to fill {splits} splits, so they are parted. "
                "If each is one patient or video, scores will look better than they are."
            )
    return _merged(len(origins), related), notes


def _are_classes(folders: list[list[int]], samples: Array, classes: Array) -> bool:
    """Tells whether each folder has a class that no other has. One may lack it, as a folder of healthy cases does."""
    folder_of = {sample: number for number, folder in enumerate(folders) for sample in folder}
    holders = defaultdict(set)
    for sample, kind in zip(samples.tolist(), classes.tolist(), strict=True):
        holders[kind].add(folder_of.get(sample))
    owners = {number for numbers in holders.values() if len(numbers) == 1 for number in numbers} - {None}
    return len(owners) >= max(2, len(folders) - 1)


def _origins(dataset: Dataset) -> list[tuple[str, ...]]:
    """Returns each sample's folders, without those that only name a class, a split or the images."""
    folders = {folder: Path(folder).parts for folder in {os.path.dirname(sample.image) for sample in dataset.samples}}
    top = len(Path(os.path.commonpath(list(folders))).parts)
    steps = {parts[: end + 1] for parts in folders.values() for end in range(top, len(parts))}
    alike = Counter((step[:-1], _role(step[-1])) for step in steps)
    # `train2017` is a split, but `Training_001` beside `Training_002` is a patient.
    plain = {step for step in steps if (role := _role(step[-1])) and alike[step[:-1], role] == 1}
    telling = {
        folder: [parts[end] for end in range(top, len(parts)) if parts[: end + 1] not in plain]
        for folder, parts in folders.items()
    }
    return [tuple(name for name in telling[os.path.dirname(s.image)] if name != s.label) for s in dataset.samples]


def _role(name: str) -> str | None:
    return split_in(name) or ("image" if "image" in hints(name) and not any(map(str.isdigit, name)) else None)


def _merged(count: int, related: list[tuple[int, ...]]) -> list[list[int]]:
    return list(connected(count, [[group[0], other] for group in related for other in group[1:]]))

"""Makes splits that are seeded, stratified by class, and keep related samples together."""

import os
import random
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from inspector.dataset import Dataset
from inspector.dataset.layout.words import hints, split_in
from inspector.dataset.model import SPLITS
from inspector.exporting.settings import ExportSettings
from inspector.scanning import Coverage
from inspector.scanning.statistics import Statistics
from inspector.scanning.twins import connected
from inspector.values import Array
from inspector.wording import listed

_NOTABLE_MISS = 5


@dataclass(frozen=True)
class Splitting:
    dataset: Dataset
    notes: tuple[str, ...]


def make_splits(coverage: Coverage, settings: ExportSettings) -> Splitting:
    """Needs a scan that decoded the images, to know the duplicates."""
    assert settings.make_splits
    scan, dataset = coverage.scan, coverage.scan.dataset
    shares = {split: share / 100 for split, share in zip(SPLITS, settings.make_splits, strict=False) if share}
    twins = [*scan.twins.same, *scan.twins.near]
    notes = ["The dataset's own splits are replaced."] if dataset.splits else []
    folders = _folder_groups(dataset) if settings.groups == "folders" else []
    groups = _merged(len(dataset), [*twins, *folders])
    if len(folders) > 1 and len(groups) >= len(shares):
        notes.append(f"Each of the {len(folders):,} subfolders stays in one split. To part them, use --groups none.")
    else:
        groups = _merged(len(dataset), twins)
        if len(folders) > 1:
            notes.append(
                f"{len(folders)} subfolders are too few to fill {len(shares)} splits, so their samples are parted. "
                "If each is one patient or video, scores will look better than they are."
            )
    if twins:
        notes.append(f"Duplicates and near-duplicates ({len(set().union(*twins)):,} images) stay with their like.")
    statistics = Statistics(coverage)
    samples, classes, _ = statistics.class_pixels
    places = _assign(groups, samples, classes, np.array(list(shares.values())), settings.seed)
    names = list(shares)
    result = replace(
        dataset,
        samples=tuple(replace(s, split=names[at]) for s, at in zip(dataset.samples, places.tolist(), strict=True)),
        class_indices=dict.fromkeys(names, dataset.classes) if dataset.classes else {},
    )
    reached = [100 * result.splits.get(split, 0) / len(dataset) for split in names]
    if max(abs(own - 100 * share) for own, share in zip(reached, shares.values(), strict=True)) > _NOTABLE_MISS:
        notes.append(f"What stays together only allows {'/'.join(f'{share:.0f}' for share in reached)} percent.")
    for place, split in enumerate(names):
        if split not in result.splits:
            notes.append(f"There are too few independent samples to fill {split}.")
        elif len(absent := np.setdiff1d(classes, classes[places[samples] == place])):
            notes.append(f"Too rare to be in {split} too: {listed(statistics.classes[at][1] for at in absent)}.")
    return Splitting(result, tuple(notes))


def _folder_groups(dataset: Dataset) -> list[tuple[int, ...]]:
    """Folders for a class, a split or the images as such say nothing of where a sample comes from."""
    folders = [os.path.dirname(sample.image) for sample in dataset.samples]
    top = os.path.commonpath(set(folders))
    groups = defaultdict(list)
    for position, (sample, folder) in enumerate(zip(dataset.samples, folders, strict=True)):
        parts = (part for part in folder[len(top) :].split(os.sep) if part and part != sample.label)
        if key := tuple(part for part in parts if not split_in(part) and not _is_image_folder(part)):
            groups[key].append(position)
    return list(map(tuple, groups.values()))


def _is_image_folder(name: str) -> bool:
    return "image" in hints(name) and not any(map(str.isdigit, name))


def _merged(count: int, related: list[tuple[int, ...]]) -> list[list[int]]:
    return list(connected(count, [[group[0], other] for group in related for other in group[1:]]))


def _assign(groups: list[list[int]], samples: Array, classes: Array, shares: Array, seed: int) -> Array:
    """Large groups and those with rare classes go first, each to the split that lacks most of what it brings."""
    count = sum(map(len, groups))
    group_of = np.empty(count, np.intp)
    for number, group in enumerate(groups):
        group_of[group] = number
    totals = np.bincount(classes, minlength=1)
    keys, holders = np.unique(group_of[samples] * len(totals) + classes, return_counts=True)
    bounds = np.searchsorted(keys // len(totals), np.arange(len(groups) + 1)).tolist()
    kinds = keys % len(totals)
    brought = holders / totals[kinds]
    weight = np.array([len(group) / count for group in groups])
    is_large = weight > shares.min()
    np.maximum.at(weight, keys // len(totals), brought * ~is_large[keys // len(totals)])
    weight += is_large
    order = list(range(len(groups)))
    random.Random(seed).shuffle(order)
    order.sort(key=weight.__getitem__, reverse=True)

    held, sizes = np.zeros((len(shares), len(totals))), np.zeros(len(shares))
    places = np.empty(len(groups), np.intp)
    for done, number in enumerate(order):
        own, size = slice(bounds[number], bounds[number + 1]), len(groups[number]) / count
        # How full each split would be halfway through taking the group, as Sainte-Laguë allots seats.
        fullness = (sizes + size / 2) / shares
        if own.stop > own.start:
            by_class = (held[:, kinds[own]] + brought[own] / 2) / shares[:, None]
            fullness = fullness + by_class @ brought[own] / size
        empty = np.flatnonzero(sizes == 0)
        open_places = empty if len(order) - done <= len(empty) else np.flatnonzero(sizes + size / 2 <= shares + 1e-9)
        open_places = open_places if len(open_places) else np.arange(len(shares))
        place = places[number] = open_places[fullness[open_places].argmin()]
        sizes[place] += size
        held[place, kinds[own]] += brought[own]
    return places[group_of]

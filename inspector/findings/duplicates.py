"""Findings about images that are there more than once."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from inspector.dataset import Sample
from inspector.dataset.model import SPLITS
from inspector.findings.case import Case
from inspector.findings.model import Finding, excluding, found
from inspector.scanning.facts import MaskFacts
from inspector.values import Array
from inspector.wording import counted, listed

_MOST_RESAMPLING_DIFFERENCE = 0.06


def _groups(case: Case, groups: Iterable[Sequence[int]]) -> list[list[int]]:
    """Without the excluded samples, and with training samples last, since a leak is best closed on that side."""
    samples, excluded = case.whole.dataset.samples, case.corrections.excluded_files(case.dataset)
    order = (*reversed(SPLITS), None)
    kept = (
        sorted((at for at in g if samples[at].image not in excluded), key=lambda at: order.index(samples[at].split))
        for g in groups
    )
    return [group for group in kept if len(group) > 1]


def _example(group: Sequence[Sample], separator: str = " = ") -> str:
    names = (s.name if s.split is None or "/" in s.name else f"{s.name} ({s.split})" for s in group)
    return listed(names, 3, separator)


def _images(groups: Iterable[Sequence[Sample]]) -> list[str]:
    return [sample.image for group in groups for sample in group]


def duplicate_images(case: Case) -> Iterator[Finding]:
    samples = case.whole.dataset.samples
    groups = ([samples[at] for at in group] for group in _groups(case, case.whole.twins.same))
    by_split = (list(run) for group in groups for _, run in groupby(group, lambda sample: sample.split))
    copies = [group for group in by_split if len(group) > 1]
    if copies:
        conflicting = set(_images(_conflicts(case)))
        extra = _images(group[1:] for group in copies)
        remedy = excluding(extra, "Exclude the copies", safe=conflicting.isdisjoint(extra))
        message = f"There are copies of {counted(len(copies), 'image')}, such as {_example(copies[0])}."
        yield found("duplicate-image", message, _images(copies), remedy)


def conflicting_labels(case: Case) -> Iterator[Finding]:
    if groups := _conflicts(case):
        files = [path for group in groups for sample in group for path in sample.files]
        images = counted(len(groups), "image")
        message = f"The copies of {images} are labelled differently, such as {_example(groups[0])}."
        yield found("conflicting-labels", message, files, excluding(files, "Exclude all of them", safe=False))


def _conflicts(case: Case) -> list[list[Sample]]:
    samples, masks = case.whole.dataset.samples, case.whole.masks
    conflicts = []
    for first, *others in _groups(case, case.whole.twins.same):
        labels = {samples[at].label for at in (first, *others)} - {None}
        if len(labels) > 1 or any(_masks_differ(case, masks[first], masks[at]) for at in others):
            conflicts.append([samples[at] for at in (first, *others)])
    return conflicts


def _masks_differ(case: Case, first: MaskFacts | None, second: MaskFacts | None) -> bool:
    """By class, so that masks which only differ in how they are stored agree."""
    if not (first and second and first.header and second.header) or first.error or second.error:
        return False
    if all(np.array_equal(getattr(first, name), getattr(second, name)) for name in ("entries", "counts", "sketch")):
        return False
    indices = [case.coverage.match_entries(mask.entries).indices for mask in (first, second)]
    sketches = [own[mask.sketch] for own, mask in zip(indices, (first, second), strict=True)]
    differing = (sketches[0] != sketches[1]) & (np.minimum(*sketches) >= 0)
    if first.header.size != second.header.size or min(own.min() for own in indices) < 0:
        return bool(differing.mean() > _MOST_RESAMPLING_DIFFERENCE)
    return bool(differing.any()) or not np.array_equal(_totals(indices[0], first), _totals(indices[1], second))


def _totals(indices: Array, mask: MaskFacts) -> Array:
    return np.bincount(indices, mask.counts)


def split_leaks(case: Case) -> Iterator[Finding]:
    samples, twins = case.whole.dataset.samples, case.whole.twins

    def crossing(groups: Iterable[Sequence[int]]) -> list[list[Sample]]:
        members = ([samples[at] for at in group if samples[at].split] for group in _groups(case, groups))
        return [group for group in members if len({sample.split for sample in group}) > 1]

    def later_sides(groups: list[list[Sample]]) -> list[str]:
        return [sample.image for group in groups for sample in group if sample.split != group[0].split]

    if same := crossing(twins.same):
        message = f"More than one split has {counted(len(same), 'image')}, such as {_example(same[0])}."
        yield found("split-leak", message, _images(same), excluding(later_sides(same), "Exclude the training copies"))
    kept = {sample.image for sample in case.dataset.samples}
    if twice := [path for path in case.dataset.listed_twice if path in kept]:
        example = os.path.basename(twice[0])
        message = f"The lists of two splits both name {counted(len(twice), 'image')}, such as {example}."
        fix = "Take each out of one list. An export puts it in the earlier split only."
        yield found("split-leak", message, twice, excluding(twice, safe=False), fix=fix)
    if near := crossing(twins.near):
        example = _example(near[0], " and ")
        message = f"Two splits share {counted(len(near), 'pair')} of nearly equal pictures, such as {example}."
        remedy = excluding(later_sides(near), "Exclude the training side", safe=False)
        yield found("split-leak", message, _images(near), remedy, severity="warning")


CHECKS = (duplicate_images, conflicting_labels, split_leaks)

"""This module makes splits that are seeded, stratified by class, and keep related samples together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from inspector.basics.advice import Advice, joined
from inspector.basics.values import Array
from inspector.basics.wording import counted, listed
from inspector.dataset import Dataset
from inspector.dataset.model import SPLITS
from inspector.exporting.planning.allotment import allot
from inspector.exporting.planning.grouping import Pool, grouping_of
from inspector.exporting.planning.name_pattern import group_sizes
from inspector.exporting.planning.split_checks import misses_shares
from inspector.exporting.refusal import Refusal
from inspector.exporting.settings import ExportSettings
from inspector.findings import Finding, Remedy
from inspector.findings.checks.leaks import divided_groups, is_divided
from inspector.findings.model import found
from inspector.labeling.statistics import Statistics
from inspector.scanning import Scan
from inspector.scanning.duplicates import connected

_HELD_OUT = SPLITS[1:]


@dataclass(frozen=True)
class NewSplits:
    dataset: Dataset
    outside: frozenset[str]
    """These images were not the splitter's to place, so they do not count toward the shares."""
    groups: dict[str, int]
    duplicates: tuple[str, ...]
    """These images were kept together with their duplicates or near-duplicates."""
    notes: tuple[str, ...]
    findings: tuple[Finding, ...]


def training_pool(scan: Scan, moved: Mapping[str, str], before_subset: Scan) -> tuple[Scan, dict[str, str]]:
    """Prepares to split train alone: leaves out its samples that repeat one of val or test, each with the reason.

    Such a sample cannot join its copy, since that split is to stay as it is. One that the user moved to train stays.
    Val and test count even where tags leave them out, as they may be exported on their own.
    """
    rest, reasons = before_subset, dict[str, str]()
    while copies := {at: split for at, split in _held_out_copies(rest) if rest.dataset.samples[at].image not in moved}:
        samples = rest.dataset.samples
        reasons |= {samples[at].image: f"it is a copy or near-copy of an image in {own}" for at, own in copies.items()}
        rest = rest.subset([position for position in range(len(samples)) if position not in copies])
    left_out = {sample.image: reasons[sample.image] for sample in scan.dataset.samples if sample.image in reasons}
    if left_out:
        scan = scan.subset([at for at, sample in enumerate(scan.dataset.samples) if sample.image not in left_out])
    if "train" not in scan.dataset.splits:
        cause = " All of its images repeat those of val or test." if left_out else ""
        message = joined(f"Train has no sample to split.{cause} Split all samples", Advice(" (--from-all)"), ".")
        remedy = Remedy("Split all samples", {"export.from_train": False}, effect="Replaces the dataset's own splits.")
        raise Refusal(message, remedies=[remedy])
    return scan, left_out


def _held_out_copies(scan: Scan) -> Iterator[tuple[int, str]]:
    """Yields each position in train that has a duplicate in val or test, with that split."""
    samples = scan.dataset.samples
    for group in _alike(scan):
        for split in _HELD_OUT:
            if any(samples[position].split == split for position in group):
                yield from ((position, split) for position in group if samples[position].split == "train")


def _alike(scan: Scan) -> list[tuple[int, ...]]:
    """Returns the groups of exact or augmented copies, and each pair of near-duplicates with the copies of both."""
    same, links = scan.duplicates.same, [link for link in scan.relatives.links if link.is_sure]
    copies = {at: group for group in same for at in group}
    pairs = [link[:2] for link in links if link.relation == "augmented"]
    groups = connected(len(scan.dataset), [*pairs, *((group[0], at) for group in same for at in group[1:])])
    ends = (link[:2] for link in links if link.relation != "augmented")
    near = (copies.get(one, (one,)) + copies.get(other, (other,)) for one, other in ends)
    return [*(tuple(group) for group in groups if len(group) > 1), *near]


def make_splits(scan: Scan, statistics: Statistics, settings: ExportSettings, moved: Mapping[str, str]) -> NewSplits:
    """Gives the samples new splits. The scan must have decoded the images, to know duplicates.

    `moved` has the split of each image that the user moved. It stays there, and takes its group along.
    """
    dataset = scan.dataset
    is_member = np.array([sample.split == "train" or not settings.from_train for sample in dataset.samples])
    samples, classes, _ = statistics.class_pixels
    pool = Pool(scan, is_member, samples[is_member[samples]], classes[is_member[samples]])
    grouping = grouping_of(pool, settings)
    groups = pool.groups(grouping.names, grouping.guesses)
    pins = _pins(groups, dataset, moved)
    free = [number for number in range(len(groups)) if pins.get(number, "train") in settings.shares]
    allotted = _allotted([groups[number] for number in free], list(map(pins.get, free)), pool, settings)
    places = allotted | {position: split for number, split in pins.items() for position in groups[number]}
    splits = [moved.get(own.image) or places.get(at, own.split) for at, own in enumerate(dataset.samples)]
    result = replace(
        dataset,
        samples=tuple(replace(sample, split=split) for sample, split in zip(dataset.samples, splits, strict=True)),
        class_indices=dict.fromkeys(splits, dataset.classes) if dataset.classes else {},
    )
    followers = sum(dataset.samples[position].image not in moved for number in pins for position in groups[number])
    notes = (
        *(_notes_on_kept_splits(dataset, settings) if settings.from_train else ()),
        *grouping.notes,
        *_notes_on_duplicates(pool),
        *_notes_on_groups(pool, groups, followers, list(allotted.values()), settings),
    )
    is_guessing = settings.groups == "folders" and not grouping.findings
    sources = _divided_sources(scan, result) if is_guessing else ()
    return NewSplits(
        dataset=result,
        outside=frozenset(sample.image for at, sample in enumerate(dataset.samples) if at not in allotted),
        groups=group_sizes(grouping.names[position] for position in pool.positions) if grouping.names else {},
        duplicates=tuple(dataset.samples[at].image for at in _flat(pool.duplicates)),
        notes=notes,
        findings=(*grouping.findings, *_leaks(scan, result), *sources, *divided_groups(result, grouping.names)),
    )


def _pins(groups: list[list[int]], dataset: Dataset, moved: Mapping[str, str]) -> dict[int, str]:
    """Returns the split of each group that has a moved sample. Of several, test comes first and train last."""
    pins = {}
    for number, group in enumerate(groups if moved else ()):
        if splits := {moved[image] for position in group if (image := dataset.samples[position].image) in moved}:
            pins[number] = max(splits, key=SPLITS.index)
    return pins


def _allotted(groups: list[list[int]], pins: list[str | None], pool: Pool, settings: ExportSettings) -> dict[int, str]:
    """Returns the split of each position in the groups."""
    names, shares = list(settings.shares), np.array(list(settings.shares.values()))
    positions = sorted(chain.from_iterable(groups))
    if not positions:
        return {}
    # `allot` wants its samples numbered without gaps.
    numbers: Array = np.full(len(pool.is_member), -1)
    numbers[positions] = np.arange(len(positions))
    rows, renumbered = numbers[pool.samples] >= 0, numbers.tolist()
    groups = [[renumbered[position] for position in group] for group in groups]
    pinned = {number: names.index(split) for number, split in enumerate(pins) if split}
    places = allot(groups, numbers[pool.samples[rows]], pool.classes[rows], shares, settings.seed, pinned)
    return {position: names[place] for position, place in zip(positions, places.tolist(), strict=True)}


def _notes_on_kept_splits(dataset: Dataset, settings: ExportSettings) -> Iterator[str]:
    yield f"Only train is split, which has {counted(dataset.splits['train'], 'sample')}."
    for split in _HELD_OUT:
        if count := dataset.splits.get(split):
            change = "and gets more from train" if split in settings.shares else "and gets no others"
            yield f"{split.capitalize()} keeps its {counted(count, 'sample')}, {change}."


def _flat(groups: list[list[int]]) -> list[int]:
    return sorted(set(chain.from_iterable(groups)))


def _notes_on_duplicates(pool: Pool) -> Iterator[str]:
    def named(positions: list[int]) -> str:
        return listed(positions, 6, word=lambda position: pool.scan.dataset.samples[position].name)

    if copies := _flat(pool.copies):
        yield f"{len(copies):,} images are duplicates: {named(copies)}. Each goes to the same split as its copies."
    if changed := _flat(pool.augmented):
        yield (
            f"{len(changed):,} images are mirrored, turned or retouched copies of each other: {named(changed)}. "
            "Each goes to the same split as its copies."
        )
    if alike := _flat(pool.near_copies):
        yield (
            f"{len(alike):,} images are near-duplicates, which look almost the same, as frames of a video do: "
            f"{named(alike)}. Those that look alike go to one split. A check only lists them if they are in different "
            "splits."
        )


def _notes_on_groups(
    pool: Pool, groups: list[list[int]], followers: int, splits: Sequence[str], settings: ExportSettings
) -> Iterator[str]:
    if followers:
        yield f"The samples that you moved take along {counted(followers, 'sample')} of their groups or copies."
    counts = [splits.count(split) for split in settings.shares]
    largest = max(map(len, groups))
    if largest > 1 and misses_shares(counts, list(settings.shares.values())):
        yield f"The largest group that stays together has {largest:,} of {counted(len(pool.positions), 'sample')}."
    for split, count in zip(settings.shares, counts, strict=True):
        if not count:
            yield f"There are too few independent samples to fill {split}."


def move_findings(scan: Scan) -> tuple[Finding, ...]:
    """Warns of copies and groups that lie apart in a dataset's own splits, after the user has moved samples."""
    return (*_leaks(scan, scan.dataset), *divided_groups(scan.dataset))


def _leaks(scan: Scan, result: Dataset) -> Iterator[Finding]:
    """Warns of duplicates that moves or kept splits hold apart."""
    positions = sorted({position for group in _alike(scan) if is_divided(group, result) for position in group})
    if positions:
        message = (
            f"{len(positions):,} images have a copy or near-copy in another split. "
            "They stay there, since you moved them or their splits are kept."
        )
        yield found("split-leak", message, (result.samples[at].image for at in positions), severity="warning")


def _divided_sources(scan: Scan, result: Dataset) -> Iterator[Finding]:
    """Warns of recordings and the like that moves or kept splits hold apart. Nothing is left out on such a guess."""
    if groups := [own for own in scan.relatives.guesses if is_divided(own, result)]:
        message = (
            f"Different splits seem to hold parts of {counted(len(groups), 'source')}, such as that of "
            f"{result.samples[groups[0][0]].name}. They stay there, since you moved them or their splits are kept."
        )
        files = (result.samples[at].image for group in groups for at in group)
        yield replace(found("split-leak", message, files, severity="warning"), relation="source", is_guess=True)

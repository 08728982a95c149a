"""These checks find samples that belong together, and lie in different splits."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, product

from inspector.basics.advice import Advice, joined
from inspector.basics.wording import counted, listed
from inspector.dataset import Dataset
from inspector.dataset.model import SPLITS
from inspector.findings.checks.annotations import Annotations
from inspector.findings.checks.duplicates import (
    Group,
    by_split,
    counts_of,
    duplicates_of,
    example_of,
    images_of,
    named,
    remaining,
)
from inspector.findings.model import Finding, Relation, Severity, excluding, found
from inspector.labeling.context import Context
from inspector.scanning.duplicates import connected
from inspector.scanning.related.names import is_from_roboflow

Names = Sequence[str | None]
"""These give each sample of a dataset the name of its group, if it has one."""

_BETWEEN_HELD_OUT = "Decide yourself which of val and test keeps each image. No fix takes a sample from either."
_NEW_SPLITS = joined("make new splits", Advice(" (--make-splits)"), ", which keep such groups whole.")
_PAIRS: dict[Relation, tuple[str, str]] = {
    "frame": ("neighboring frames or slices", "They seem to be different images of one scene."),
    "near": ("nearly equal pictures", "They may be neighboring frames, or retouched copies."),
}
_FIXES: dict[Relation, str] = {
    "augmented": joined("Augment only after splitting. Exclude the training side, or ", _NEW_SPLITS),
    "near": joined("Compare them. Exclude the training side, or ", _NEW_SPLITS),
    "frame": joined("Keep each recording in one split: move its frames, or ", _NEW_SPLITS),
    "source": joined("Compare them, and dismiss this if they are unrelated. If not, move them or ", _NEW_SPLITS),
}


def positions_by_name(names: Names) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, name in enumerate(names):
        if name is not None:
            positions[name].append(position)
    return dict(positions)


def is_divided(positions: Sequence[int], dataset: Dataset) -> bool:
    return len({dataset.samples[position].split for position in positions} - {None}) > 1


def divided_groups(dataset: Dataset, names: Names = ()) -> Iterator[Finding]:
    """Reports the volumes, and the groups of these names, that lie in several splits."""
    volumes = positions_by_name([sample.group for sample in dataset.samples])
    groups = [*((os.path.basename(path), own) for path, own in volumes.items()), *positions_by_name(names).items()]
    if divided := [(name, positions) for name, positions in groups if is_divided(positions, dataset)]:
        files = (dataset.samples[position].image for _, positions in divided for position in positions)
        examples = listed(name for name, _ in divided)
        message = f"More than one split has samples of {counted(len(divided), 'group')}: {examples}."
        yield found("divided-group", message, files)


def divided_volumes(context: Context) -> Iterator[Finding]:
    return divided_groups(context.dataset)


def listed_twice(context: Context) -> Iterator[Finding]:
    """Reports images in two split lists. There is no remedy, since an exclusion would also shrink val or test."""
    kept = {sample.image for sample in context.dataset.samples}
    if twice := [path for path in context.dataset.listed_twice if path in kept]:
        example = os.path.basename(twice[0])
        message = f"The lists of two splits both name {counted(len(twice), 'image')}, such as {example}."
        fix = "Take each out of one list. An export puts it in the earlier split only."
        yield replace(found("split-leak", message, twice, fix=fix), relation="same")


def leaked_duplicates(context: Context) -> Iterator[Finding]:
    if not (groups := _across_splits(context, duplicates_of(context))):
        return
    annotations = Annotations(context)
    is_safe = all(
        any(annotations.covers(kept, dropped) for kept in group if not _is_training(context, kept))
        for group in groups
        for dropped in group
        if _is_training(context, dropped)
    )
    message = f"Different splits hold copies of {counts_of(groups)}, such as {example_of(context, groups[0])}."
    yield _leak(context, "same", groups, message, "error", is_safe=is_safe)


def leaked_relatives(context: Context) -> Iterator[Finding]:
    """Goes from the strongest evidence to the weakest. A guess is left out where a finding before it says the same."""
    if len(context.dataset.splits) < 2:
        return
    scan, relatives = context.whole, context.whole.relatives
    told = set(chain.from_iterable(_across_splits(context, duplicates_of(context))))

    def tell(groups: Iterable[Sequence[int]], is_guess: bool = False) -> list[Group]:
        divided = _across_splits(context, remaining(context, groups))
        if is_guess:
            divided = [own for own in divided if any(at not in told and not _is_training(context, at) for at in own)]
        told.update(chain.from_iterable(divided))
        return divided

    def with_copies(pairs: list[tuple[int, int]]) -> Iterator[list[int]]:
        ends = set(chain.from_iterable(pairs))
        same = [(group[0], at) for group in scan.duplicates.same if not ends.isdisjoint(group) for at in group[1:]]
        return connected(len(scan.dataset), [*pairs, *same])

    augmented = [link for link in relatives.links if link.relation == "augmented"]
    if groups := tell(with_copies([link[:2] for link in augmented if link.is_sure])):
        message = f"Different splits hold mirrored, turned or retouched copies of {_such_as(context, groups)}."
        yield _leak(context, "augmented", groups, message, "error")
    # A link names only one sample of each image, but exact copies of it may lie in other splits.
    copies = {at: group for group in scan.duplicates.same for at in group}
    for relation, what in _PAIRS.items():
        ends = ([copies.get(end, (end,)) for end in link[:2]] for link in relatives.links if link.relation == relation)
        if groups := tell(dict.fromkeys(pair for both in ends for pair in product(*both))):
            example = example_of(context, groups[0], " and ")
            message = f"Two splits share {counted(len(groups), 'pair')} of {what[0]}, such as {example}. {what[1]}"
            yield replace(_leak(context, relation, groups, message, "warning"), is_guess=True)
    versions = [(group[0], at) for group in relatives.versions for at in group[1:]]
    if groups := tell(with_copies([*(link[:2] for link in augmented), *versions]), is_guess=True):
        yield _guessed_copies(context, groups, [link[:2] for link in augmented])
    if groups := tell((_from_the_seam(scan.dataset, own) for own in relatives.sources), is_guess=True):
        message = (
            f"Different splits seem to hold frames, slices or tiles of {counted(len(groups), 'source')} "
            f"({sum(map(len, groups)):,} samples in all), such as {example_of(context, groups[0][:2], ' and ')}. "
            "This is a guess from what their names say, or from images that go on in the next number."
        )
        yield replace(_leak(context, "source", groups, message, "warning"), remedies=(), is_guess=True)


def _from_the_seam(dataset: Dataset, group: Sequence[int]) -> list[int]:
    """Starts a source where its names first pass to another split, since those two images are the easiest to judge."""
    samples = dataset.samples
    stems = {at: samples[at].image_source.stem for at in group}
    ordered = sorted(group, key=lambda at: (len(stems[at]), stems[at]))
    seams = (step for step, (one, other) in enumerate(pairwise(ordered)) if samples[one].split != samples[other].split)
    start = next(seams, 0)
    return ordered[start:] + ordered[:start]


def _guessed_copies(context: Context, groups: list[Group], pairs: list[tuple[int, int]]) -> Finding:
    """Roboflow keeps an upload's name, which two pictures may share. If no content backs that, it is only a note."""
    samples = context.whole.dataset.samples
    matched = {pair[0] for pair in pairs if is_divided(pair, context.whole.dataset)}
    backed = sum(not matched.isdisjoint(group) for group in groups)
    is_weak = not matched and all(is_from_roboflow(samples[group[0]].image_source.stem) for group in groups)
    if backed == len(groups):
        reason = "their content is alike, but no close match"
    else:
        reason = f"for {len(groups) - backed:,} of them only the names say so"
    message = (
        f"Different splits seem to hold augmented copies of {_such_as(context, groups)}. This is a guess: {reason}."
    )
    return replace(_leak(context, "augmented", groups, message, "note" if is_weak else "warning"), is_guess=True)


def _leak(
    context: Context, relation: Relation, groups: list[Group], message: str, severity: Severity, is_safe: bool = False
) -> Finding:
    """Offers to exclude only the training samples, since scores are only comparable while val and test stay whole."""
    training = images_of(context, ([at for at in group if _is_training(context, at)] for group in groups))
    title = "Exclude the training copies" if relation == "same" else "Exclude the training side"
    remedies = [excluding(training, title, is_safe)] if training else []
    fix = _FIXES.get(relation) if training or relation == "source" else _BETWEEN_HELD_OUT
    files, images = images_of(context, groups), named(context, groups)
    finding = found("split-leak", message, files, *remedies, severity=severity, fix=fix, groups=images)
    return replace(finding, relation=relation)


def _such_as(context: Context, groups: list[Group]) -> str:
    return f"{counts_of(groups)}, such as {example_of(context, groups[0][:2], ' and ')}"


def _across_splits(context: Context, groups: Iterable[Group]) -> list[Group]:
    """Returns the groups that lie in several splits. Each starts with one sample of each split, train last."""
    found = []
    for members in (by_split(context, group) for group in groups):
        sides = [members[split] for split in reversed(SPLITS) if split in members]
        if len(sides) > 1:
            found.append([*(side[0] for side in sides), *(at for side in sides for at in side[1:])])
    return found


def _is_training(context: Context, at: int) -> bool:
    return context.whole.dataset.samples[at].split == "train"


CHECKS = (divided_volumes, listed_twice, leaked_duplicates, leaked_relatives)

"""These checks find duplicate images, within a split and across splits."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from inspector.basics.wording import counted, listed
from inspector.dataset.model import SPLITS
from inspector.findings.checks.annotations import Annotations
from inspector.findings.model import Finding, Remedy, Severity, excluding, found
from inspector.labeling.context import Context

Group = list[int]
"""A group holds positions in the whole scan."""

_BETWEEN_HELD_OUT = "Decide yourself which of val and test keeps each image. No fix takes a sample from either."


def duplicate_images(context: Context) -> Iterator[Finding]:
    copies = [own for group in _duplicates(context) for own in _by_split(context, group).values() if len(own) > 1]
    if copies:
        annotations = Annotations(context)
        is_safe = all(annotations.covers(best, other) for best, *others in copies for other in others)
        remedy = excluding(_images(context, (group[1:] for group in copies)), "Exclude the copies", is_safe)
        message = f"There are copies of {_counts(copies)}, such as {_example(context, copies[0])}."
        yield found("duplicate-image", message, _images(context, copies), remedy, groups=_named(context, copies))


def conflicting_labels(context: Context) -> Iterator[Finding]:
    """In each group, the copies that differ from the first come right after it."""
    annotations, samples = Annotations(context), context.whole.dataset.samples
    groups = []
    for first, *others in _duplicates(context):
        if differing := dict.fromkeys(at for at in others if annotations.conflict(first, at)):
            groups.append([first, *differing, *(at for at in others if at not in differing)])
    if groups:
        files = [path for group in groups for at in group for path in samples[at].ids]
        message = f"The labels differ between the copies of {_counts(groups)}, such as {_example(context, groups[0])}."
        remedy = excluding(files, "Exclude all of them", safe=False)
        yield found("conflicting-labels", message, files, remedy, groups=_named(context, groups))


def leaked_duplicates(context: Context) -> Iterator[Finding]:
    if not (groups := _across_splits(context, _duplicates(context))):
        return
    annotations = Annotations(context)
    is_safe = all(
        any(annotations.covers(kept, dropped) for kept in group if not _is_training(context, kept))
        for group in groups
        for dropped in group
        if _is_training(context, dropped)
    )
    message = f"Different splits hold copies of {_counts(groups)}, such as {_example(context, groups[0])}."
    remedies = _training_exclusion(context, groups, "Exclude the training copies", is_safe)
    yield _leak(context, groups, message, remedies, "error")


def listed_twice(context: Context) -> Iterator[Finding]:
    """Reports images in two split lists. There is no remedy, since an exclusion would also shrink val or test."""
    kept = {sample.image for sample in context.dataset.samples}
    if twice := [path for path in context.dataset.listed_twice if path in kept]:
        example = os.path.basename(twice[0])
        message = f"The lists of two splits both name {counted(len(twice), 'image')}, such as {example}."
        fix = "Take each out of one list. An export puts it in the earlier split only."
        yield found("split-leak", message, twice, fix=fix)


def leaked_near_duplicates(context: Context) -> Iterator[Finding]:
    duplicates = context.whole.duplicates
    copies = {at: group for group in duplicates.same for at in group}
    # A near pair names only one sample of each image, but exact copies of it may lie in other splits.
    pairs = (own for pair in duplicates.near for own in product(*(copies.get(end, (end,)) for end in pair)))
    if groups := _across_splits(context, _remaining(context, pairs)):
        example = _example(context, groups[0], " and ")
        message = f"Two splits share {counted(len(groups), 'pair')} of nearly equal pictures, such as {example}."
        remedies = _training_exclusion(context, groups, "Exclude the training side", is_safe=False)
        yield _leak(context, groups, message, remedies, "warning")


def _leak(context: Context, groups: list[Group], message: str, remedies: list[Remedy], severity: Severity) -> Finding:
    files, fix = _images(context, groups), None if remedies else _BETWEEN_HELD_OUT
    return found("split-leak", message, files, *remedies, severity=severity, fix=fix, groups=_named(context, groups))


def _duplicates(context: Context) -> list[Group]:
    """Returns the groups of duplicates, each starting with the best one to keep."""
    rank = Annotations(context).rank
    return [sorted(group, key=rank, reverse=True) for group in _remaining(context, context.whole.duplicates.same)]


def _remaining(context: Context, groups: Iterable[Sequence[int]]) -> list[Group]:
    samples, excluded = context.whole.dataset.samples, context.corrections.excluded_files(context.dataset)
    kept = ([at for at in group if samples[at].image not in excluded] for group in groups)
    return [group for group in kept if len(group) > 1]


def _by_split(context: Context, group: Group) -> dict[str | None, Group]:
    members = defaultdict(list)
    for at in group:
        members[context.whole.dataset.samples[at].split].append(at)
    return members


def _across_splits(context: Context, groups: Iterable[Group]) -> list[Group]:
    """Returns the groups that lie in several splits, each starting with its held-out samples."""
    divided = (_by_split(context, group) for group in groups)
    return [
        [at for split in reversed(SPLITS) for at in members.get(split, ())]
        for members in divided
        if len(members.keys() - {None}) > 1
    ]


def _is_training(context: Context, at: int) -> bool:
    return context.whole.dataset.samples[at].split == "train"


def _training_exclusion(context: Context, groups: list[Group], title: str, is_safe: bool) -> list[Remedy]:
    """Offers to exclude only the training samples, since scores are only comparable while val and test stay whole."""
    training = _images(context, ([at for at in group if _is_training(context, at)] for group in groups))
    return [excluding(training, title, is_safe)] if training else []


def _example(context: Context, group: Group, separator: str = " = ") -> str:
    samples = (context.whole.dataset.samples[at] for at in group)
    names = (s.name if s.split is None or "/" in s.name else f"{s.name} ({s.split})" for s in samples)
    return listed(names, 3, separator)


def _counts(groups: list[Group]) -> str:
    return f"{counted(len(groups), 'image')} ({sum(map(len, groups)):,} samples in all)"


def _named(context: Context, groups: list[Group]) -> Iterator[list[str]]:
    return (_images(context, [group]) for group in groups)


def _images(context: Context, groups: Iterable[Group]) -> list[str]:
    return list(dict.fromkeys(context.whole.dataset.samples[at].image for group in groups for at in group))


CHECKS = (duplicate_images, conflicting_labels, leaked_duplicates, listed_twice, leaked_near_duplicates)

"""These checks find duplicate images. Those that lie in different splits are left to `leaks`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from inspector.basics.wording import counted, listed
from inspector.findings.checks.annotations import Annotations
from inspector.findings.model import Finding, excluding, found
from inspector.labeling.context import Context
from inspector.scanning.facts import PixelFacts
from inspector.scanning.related.names import names_a_change

Group = list[int]
"""A group holds positions in the whole scan."""


def duplicate_images(context: Context) -> Iterator[Finding]:
    copies = [own for group in duplicates_of(context) for own in by_split(context, group).values() if len(own) > 1]
    if copies:
        annotations = Annotations(context)
        is_safe = all(annotations.covers(best, other) for best, *others in copies for other in others)
        is_safe = is_safe and not any(_is_deliberate(context, group) for group in copies)
        remedy = excluding(images_of(context, (group[1:] for group in copies)), "Exclude the copies", is_safe)
        message = f"There are copies of {counts_of(copies)}, such as {example_of(context, copies[0])}."
        yield found("duplicate-image", message, images_of(context, copies), remedy, groups=named(context, copies))


def conflicting_labels(context: Context) -> Iterator[Finding]:
    """In each group, the copies that differ from the first come right after it."""
    annotations, samples = Annotations(context), context.whole.dataset.samples
    groups = []
    for first, *others in duplicates_of(context):
        if differing := dict.fromkeys(at for at in others if annotations.conflict(first, at)):
            groups.append([first, *differing, *(at for at in others if at not in differing)])
    if groups:
        files = [path for group in groups for at in group for path in samples[at].ids]
        message = (
            f"The labels differ between the copies of {counts_of(groups)}, such as {example_of(context, groups[0])}."
        )
        remedy = excluding(files, "Exclude all of them", safe=False)
        yield found("conflicting-labels", message, files, remedy, groups=named(context, groups))


def _is_deliberate(context: Context, group: Group) -> bool:
    """Tells whether a copy was changed on purpose, as `cat_jpeg30` or `cat_scale0.5` was."""
    scan = context.whole
    is_marked = any(names_a_change(scan.dataset.samples[at].image_source.stem) for at in group)
    return is_marked and len({own.checksum for at in group if isinstance(own := scan.images[at], PixelFacts)}) > 1


def duplicates_of(context: Context) -> list[Group]:
    """Returns the groups of duplicates, each starting with the best one to keep."""
    rank = Annotations(context).rank
    return [sorted(group, key=rank, reverse=True) for group in remaining(context, context.whole.duplicates.same)]


def remaining(context: Context, groups: Iterable[Sequence[int]]) -> list[Group]:
    samples, excluded = context.whole.dataset.samples, context.corrections.excluded_files(context.dataset)
    kept = ([at for at in group if samples[at].image not in excluded] for group in groups)
    return [group for group in kept if len(group) > 1]


def by_split(context: Context, group: Group) -> dict[str | None, Group]:
    members = defaultdict(list)
    for at in group:
        members[context.whole.dataset.samples[at].split].append(at)
    return members


def example_of(context: Context, group: Group, separator: str = " = ") -> str:
    samples = (context.whole.dataset.samples[at] for at in group)
    names = (s.name if s.split is None or "/" in s.name else f"{s.name} ({s.split})" for s in samples)
    return listed(names, 3, separator)


def counts_of(groups: list[Group]) -> str:
    return f"{counted(len(groups), 'image')} ({sum(map(len, groups)):,} samples in all)"


def named(context: Context, groups: list[Group]) -> Iterator[list[str]]:
    return (images_of(context, [group]) for group in groups)


def images_of(context: Context, groups: Iterable[Group]) -> list[str]:
    return list(dict.fromkeys(context.whole.dataset.samples[at].image for group in groups for at in group))


CHECKS = (duplicate_images, conflicting_labels)

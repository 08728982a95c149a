"""This module takes a subset of the samples by their tags. The export treats the others as excluded."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted, listed
from inspector.dataset import Dataset
from inspector.dataset.corrections import Corrections
from inspector.dataset.marks import Marks, with_keys
from inspector.exporting.refusal import Refusal
from inspector.exporting.settings import ExportSettings
from inspector.findings import Finding, Remedy, found
from inspector.labeling.account import Account
from inspector.labeling.context import Context
from inspector.scanning import Scan


@dataclass(frozen=True)
class Subset:
    context: Context
    """In this context, the samples that are left out count as excluded."""
    left_out: dict[str, str]
    """Maps each image that the tags leave out to the reason. Those that the user excluded are not among them."""
    account: Account
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class SubsetCounts:
    total: int
    chosen: int
    by_tag: dict[str, int]
    sizes: Counter[tuple[int, int]]
    """These are the sizes of the chosen images."""


def subset_counts(scan: Scan, marks: Marks, settings: ExportSettings) -> SubsetCounts:
    """Counts the samples that have each tag, and those that the settings choose."""
    dataset, left_out = scan.dataset, left_out_by_tags(scan.dataset, marks, settings)
    by_tag = {tag: len(dataset.positions(marks.tagged(dataset, tag))) for tag in marks.tags}
    sizes = Counter(image.header.size for sample, image, _ in scan if image.header and sample.image not in left_out)
    return SubsetCounts(len(dataset), len(dataset) - len(left_out), by_tag, sizes)


def subset_of(context: Context, marks: Marks, settings: ExportSettings) -> Subset:
    """Keeps the samples that have all of `settings.tags`, and none of `settings.without_tags`."""
    if not (settings.tags or settings.without_tags):
        return Subset(context, {}, context.account)
    dataset, corrections = context.dataset, context.corrections
    check_tags(settings, marks, context.whole.dataset)
    left_out = left_out_by_tags(dataset, marks, settings)
    count, condition = len(dataset) - len(left_out), _condition(settings)
    if not count:
        message = f"There is nothing to export: the subset {condition} is empty. Ask for fewer tags."
        raise Refusal(message, remedies=[_with_tags("Export all samples", (), ())])
    # Files with an ambiguous partner are in no sample, so they have no tag.
    untagged = [group[0] for group in dataset.ambiguous] if settings.tags else []
    excluded = with_keys(corrections.excluded, dataset.keys_of([*left_out, *untagged]), True)
    account = context.account.without(dataset, left_out)
    note = f"This is a subset: {count:,} of {counted(len(dataset), 'sample')}, {condition}."
    chosen = replace(context, corrections=replace(corrections, excluded=excluded))
    kept = _classes_held(chosen)
    if lost := [name for index, name in _classes_held(context).items() if index not in kept]:
        note += f" None of them has {listed(lost)}, though others do."
    return Subset(chosen, left_out, account, (note,))


def _classes_held(context: Context) -> dict[int, str]:
    statistics = context.statistics
    return dict(statistics.classes[place][:2] for place in np.unique(statistics.class_pixels[1]).tolist())


def check_tags(settings: ExportSettings, marks: Marks, dataset: Dataset) -> None:
    """Refuses a tag that no sample has, as it may be a typo."""
    for tag in (*settings.tags, *settings.without_tags):
        try:
            if not dataset.positions(marks.tagged(dataset, tag)):
                raise InspectorError(f"The images tagged {tag!r} are no longer in the dataset. Tag the samples anew.")
        except InspectorError as error:
            others = (tuple(own for own in tags if own != tag) for tags in (settings.tags, settings.without_tags))
            raise Refusal(str(error), remedies=[_with_tags("Stop asking for this tag", *others)]) from error


def stale_marks(
    dataset: Dataset, marks: Marks, corrections: Corrections, settings: ExportSettings
) -> tuple[Finding, ...]:
    """Warns of tags and moves that the export should follow, but whose images the dataset no longer has."""
    listings = {f"tagged {tag!r}": marks.tags[tag] for tag in (*settings.tags, *settings.without_tags)}
    listings |= {f"moved to {split}": keys for split, keys in corrections.moved.items()}
    if not listings:
        return ()
    present = set(dataset.sample_keys)
    sentences = [
        f"The dataset lacks {counted(len(gone), 'image')} that you {how}: {listed(gone, 3)}."
        for how, keys in listings.items()
        if (gone := [key for key in keys if key not in present])
    ]
    return (found("stale-marks", " ".join(sentences)),) if sentences else ()


def left_out_by_tags(dataset: Dataset, marks: Marks, settings: ExportSettings) -> dict[str, str]:
    """Maps each image that the tags leave out to the first reason."""
    left_out: dict[str, str] = {}
    for tags, is_wanted in ((settings.without_tags, False), (settings.tags, True)):
        for tag in tags:
            tagged = marks.tagged(dataset, tag) if tag in marks.tags else set()
            reason = f"it {'lacks' if is_wanted else 'has'} the tag {tag!r}"
            for sample in dataset.samples:
                if (sample.image in tagged) != is_wanted:
                    left_out.setdefault(sample.image, reason)
    return left_out


def _condition(settings: ExportSettings) -> str:
    wanted = [f"with the tag {tag!r}" for tag in settings.tags]
    return " and ".join([*wanted, *(f"without the tag {tag!r}" for tag in settings.without_tags)])


def _with_tags(title: str, tags: tuple[str, ...], without_tags: tuple[str, ...]) -> Remedy:
    change = {"export.tags": tags, "export.without_tags": without_tags}
    return Remedy(title, change, effect="Changes which samples are exported, and no sample's tags.")

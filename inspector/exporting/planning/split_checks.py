"""This module warns where an export's splits are not what the user would expect."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from inspector.basics.advice import Advice, joined
from inspector.basics.wording import counted, listed
from inspector.dataset import Dataset
from inspector.dataset.model import SPLITS
from inspector.exporting.layouts import UNSPLIT, Layout
from inspector.exporting.settings import ExportSettings, spelled_shares
from inspector.exporting.split_table import SplitTable
from inspector.findings import Finding
from inspector.findings.model import found
from inspector.labeling.statistics import Statistics

_NOTABLE_MISS = 0.05
_NEED_A_TRAINING_SPLIT = ("nnunet", "ultralytics")


def misses_shares(counts: Sequence[int], shares: Sequence[float]) -> bool:
    """Tells whether a split is empty, five points off, or under half its share. One sample off is only rounding."""
    total = sum(counts)
    for count, share in zip(counts, shares, strict=True):
        wanted = share * total
        is_off = abs(count - wanted) > _NOTABLE_MISS * total or count < wanted / 2
        if not count or (is_off and abs(count - wanted) > 1):
            return True
    return False


def with_unsplit_in_train(dataset: Dataset) -> Dataset:
    """Puts the samples without a split in train, for datasets that only have val or test."""
    samples = tuple(sample if sample.split else replace(sample, split="train") for sample in dataset.samples)
    return replace(dataset, samples=samples)


def unsplit_findings(exported: Dataset, whole: Dataset) -> tuple[Finding, ...]:
    files = [sample.image for sample in exported.samples if not sample.split] if whole.splits else []
    if not files:
        return ()
    if "train" in whole.splits:
        fate = f"They are kept out of train, as {UNSPLIT!r}."
    else:
        fate = "There is no training split, so they become it."
    message = f"Beside {listed(whole.splits)}, the dataset has {counted(len(files), 'sample')} in no split. {fate}"
    return (found("unsplit-samples", message, files),)


def notes_on_moves(exported: Dataset, moved: Mapping[str, str]) -> Iterator[str]:
    """Yields a note for each split that the user moved samples to."""
    for split in SPLITS if moved else ():
        if names := [sample.name for sample in exported.samples if moved.get(sample.image) == split]:
            yield f"You moved {counted(len(names), 'sample')} to {split}: {listed(names)}."


def split_counts(counts: Counter[str | None]) -> dict[str, int]:
    """Returns the counts in the usual order. If there are splits at all, they add up to every sample."""
    named = {split: counts[split] for split in SPLITS if counts[split]}
    return named | {UNSPLIT: counts[None]} if named and counts[None] else named


def share_findings(counts: Counter[str | None], settings: ExportSettings) -> Iterator[Finding]:
    """Warns of missed shares. `counts` are of written samples, since tiles can upset the shares too."""
    asked, shares = settings.make_splits, settings.shares
    if asked and misses_shares([counts[split] for split in shares], list(shares.values())):
        sizes = ", ".join(f"{split} {counts[split]:,}" for split in shares)
        percents = "/".join(f"{100 * counts[split] / max(1, counts.total()):.0f}" for split in SPLITS[: len(asked)])
        source = " of train" if settings.from_train else ""
        yield found("split-shares", f"You asked for {spelled_shares(asked)}{source}, and get {percents}: {sizes}.")


def absent_class_findings(table: SplitTable, statistics: Statistics, settings: ExportSettings) -> Iterator[Finding]:
    """Warns of the classes that some split lacks, and names the samples that hold them."""
    rows = [row for row in table.classes if row.absent_from]
    if not rows:
        return
    absent = {split: [row.name for row in rows if split in row.absent_from] for split in table.samples}
    sentences = [f"{split.capitalize()} has no {listed(names)}." for split, names in absent.items() if names]
    splits = len(table.samples.keys() - {UNSPLIT})
    if rare := [row.name for row in rows if sum(row.samples.values()) < splits]:
        sentences.append(f"Fewer than {splits} samples hold {listed(rare)}.")
    samples, classes, _ = statistics.class_pixels
    indices = np.array([index for index, _, _ in statistics.classes])
    holders = np.unique(samples[np.isin(indices[classes], [row.index for row in rows])])
    files = (statistics.coverage.scan.dataset.samples[position].image for position in holders.tolist())
    other_ways = "move samples of the class to that split, or merge the class into another."
    fix = f"Try another seed or other shares, {other_ways}" if settings.make_splits else None
    yield found("class-missing-in-split", " ".join(sentences), files, fix=fix)


def layout_findings(counts: Mapping[str, int], layout: Layout) -> Iterator[Finding]:
    """Warns where the layout's framework would not train on train alone."""
    if counts and "train" not in counts and layout.name in _NEED_A_TRAINING_SPLIT:
        yield found(
            "no-training-split", f"The samples are all in {listed(counts)}, so {layout.title} has no train split."
        )
    if "val" in counts and layout.split_name("val") == layout.split_name("train"):
        message = (
            f"{layout.title} has no folder for val, so imagesTr also holds its {counted(counts['val'], 'sample')}."
        )
        fix = None if "train" in counts else joined("Make new splits", Advice(" (--make-splits)"), ".")
        yield found("val-with-train", message, fix=fix)

"""This module gives each label of a table one spelling and one class index."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from inspector.basics.decisions import decided
from inspector.basics.wording import listed
from inspector.dataset.model import Dataset

_NO_NUMBER = re.compile(r"nan|n/?a|null|none|#.+", re.IGNORECASE)
_HIGHEST_INDEX = 65534


def whole_number(text: str) -> int | None:
    """Parses a whole number, also as pandas and spreadsheets write it: 2.0 or 1.0E+01."""
    with suppress(ValueError):
        if text.isdecimal():
            return int(text)
        if "_" not in text and float(text).is_integer():
            return int(float(text))
    return None


def cleaned(labels: list[str]) -> list[str | None]:
    """Normalizes the spelling of labels. Among numbers, NaN and the like become None."""
    numbers = {label: whole_number(label) for label in set(labels) if label and not _NO_NUMBER.fullmatch(label)}
    if not numbers or None in numbers.values():
        return [unicodedata.normalize("NFC", label) or None for label in labels]
    spelled = {label: label if label.isdecimal() and label.isascii() else str(n) for label, n in numbers.items()}
    return list(map(spelled.get, labels))


def with_classes(dataset: Dataset) -> Dataset:
    """Gives each label of a table its index."""
    dataset = _numbered(_spelled_alike(dataset))
    indices = _indices({sample.label for sample in dataset.samples if sample.label is not None})
    return replace(dataset, class_indices={sample.split: indices for sample in dataset.samples})


def _spelled_alike(dataset: Dataset) -> Dataset:
    counts = Counter(sample.label for sample in dataset.samples if sample.label is not None)
    spellings = defaultdict(list)
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        spellings[unicodedata.normalize("NFKC", label).casefold().rstrip(".")].append(label)
    groups = [group for group in spellings.values() if len(group) > 1]
    if not groups:
        return dataset
    usual = {label: group[0] for group in groups for label in group[1:]}
    alike = listed((" and ".join(map(repr, sorted(group))) for group in groups), 3, "; ")
    chosen = dataset.source.label_spelling or "keep"
    reason = f"These labels look alike: {alike}."
    decision = decided("label-spelling", chosen, ("keep", "merge"), False, reason, _images_of(dataset, usual))
    return (_relabelled(dataset, usual) if chosen == "merge" else dataset).with_decision(decision)


def _numbered(dataset: Dataset) -> Dataset:
    labels = {sample.label for sample in dataset.samples if sample.label is not None}
    indices = _indices(labels)
    moved = [f"{label} is {index}" for label, index in indices.items() if whole_number(label) not in (None, index)]
    if not moved:
        are_own = all(map(_is_index, labels))
        reason = "The labels are their own indices." if are_own else "The labels are numbered in sorted order."
        return dataset.with_decision(
            decided("numbering", "as-written" if are_own else "sorted", (), True, reason), False
        )
    unfit = dict.fromkeys(label for label in indices if not _is_index(label))
    chosen = "as-written" if dataset.source.numbering == "as-written" else "sorted"
    reason = f"No index can be {listed(unfit, 3)}. If all labels are numbered anew, {listed(moved)}."
    answers = ("sorted", "as-written") if len(unfit) < len(labels) else ()
    decision = decided("numbering", chosen, answers, False, reason, _images_of(dataset, unfit))
    return (_relabelled(dataset, unfit) if chosen == "as-written" else dataset).with_decision(decision)


def _indices(labels: set[str]) -> dict[str, int]:
    """Uses whole numbers as their own indices if all of them can be. Otherwise it numbers the sorted labels."""
    if all(map(_is_index, labels)):
        return {label: int(label) for label in sorted(labels, key=int)}
    are_numbers = all(whole_number(label) is not None for label in labels)
    return {label: index for index, label in enumerate(sorted(labels, key=float if are_numbers else str))}


def _is_index(label: str) -> bool:
    return label.isdecimal() and int(label) <= _HIGHEST_INDEX


def _images_of(dataset: Dataset, labels: Collection[str]) -> list[str]:
    return [sample.image for sample in dataset.samples if sample.label in labels]


def _relabelled(dataset: Dataset, labels: Mapping[str, str | None]) -> Dataset:
    samples = (replace(s, label=labels[s.label]) if s.label and s.label in labels else s for s in dataset.samples)
    return replace(dataset, samples=tuple(samples))

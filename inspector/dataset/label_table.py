"""A CSV of file names and labels."""

import os
from contextlib import suppress
from dataclasses import replace

from inspector.dataset.layout.files import spread
from inspector.dataset.layout.lookup import Lookup
from inspector.dataset.layout.words import split_in, tokens
from inspector.dataset.model import Dataset
from inspector.errors import InspectorError, reason
from inspector.wording import counted, listed

Rows = list[tuple[int, list[str]]]

_LABEL_TITLES = ("label", "labels", "class", "category", "target", "species", "breed", "diagnosis", "y")
_SPLIT_TITLES = ("split", "set", "subset")


def find_label_table(dataset: Dataset) -> Dataset | None:
    """Uses the table that lies with the images, if there is just one and it labels most of them."""
    tables = [path for path in dataset.texts if path.lower().endswith((".csv", ".tsv")) and "submission" not in path]
    found = []
    for path in tables if len(tables) <= 3 else ():
        with suppress(InspectorError):
            labelled = read_label_table(dataset, path)
            found += [labelled] * (sum(sample.label is not None for sample in labelled.samples) > len(dataset) / 2)
    return found[0] if len(found) == 1 else None


def read_label_table(dataset: Dataset, path: str) -> Dataset:
    from inspector.spreadsheet import csv_rows, read_text

    try:
        return _labelled(dataset, csv_rows(read_text(path)), path)
    except (OSError, ValueError) as error:
        raise InspectorError(f"Cannot use the labels in {path}: {reason(error)}.") from error


def _labelled(dataset: Dataset, rows: Rows, path: str) -> Dataset:
    lookup = Lookup((sample.image, at) for at, sample in enumerate(dataset.samples))
    width = max((len(cells) for _, cells in rows), default=0)
    rows = [(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    name_column = _name_column(rows, lookup, width)
    first = next(at for at, (_, cells) in enumerate(rows) if lookup.find(cells[name_column]))
    header = next(
        (at for at in range(first) if all(rows[at][1][name_column:][:1]) and sum(map(bool, rows[at][1])) > 1), None
    )
    titles = [" ".join(tokens(cell)) for cell in rows[header][1]] if header is not None else [""] * width
    rows = rows[first if header is None else header + 1 :]
    label_column = _label_column(titles, [c for c in range(width) if c != name_column and any(r[c] for _, r in rows)])
    split_column = next((column for column, title in enumerate(titles) if title in _SPLIT_TITLES), None)
    samples, missing = list(dataset.samples), []
    lines: dict[int, int] = {}
    for line, cells in rows:
        found, label = lookup.find(cells[name_column]), cells[label_column] or None
        if len(found) > 1:
            files = listed(sorted(samples[at].image for at in found), 2)
            raise ValueError(f"line {line} names {cells[name_column]!r}, which could be {files}. Add its folder")
        missing += [] if found else [cells[name_column]]
        for at in found:
            if at in lines and samples[at].label != label:
                raise ValueError(f"lines {lines[at]} and {line} give {cells[name_column]!r} different labels. Keep one")
            split = samples[at].split if split_column is None else split_in(cells[split_column])
            samples[at], lines[at] = replace(samples[at], label=label, split=split), line
    indices = _numbered({sample.label for sample in samples if sample.label is not None})
    unlabelled = sum(sample.label is None for sample in samples)
    note = f"Labels are from {path}." + f" {counted(unlabelled, 'image')} without a label." * bool(unlabelled)
    return replace(
        dataset,
        samples=tuple(samples),
        class_indices={sample.split: indices for sample in samples},
        unpaired_masks=tuple(os.path.join(dataset.source.path, name) for name in missing if name),
        notes=(note,),
    )


def _name_column(rows: Rows, lookup: Lookup, width: int) -> int:
    """The column that names the most different files. Row numbers may look like names, so longer cells win a tie."""

    def fit(column: int) -> tuple[int, int]:
        named = {cells[column] for _, cells in spread(rows, 500) if cells[column] and lookup.find(cells[column])}
        return len(named), sum(map(len, named))

    best = max(range(width), key=fit, default=None)
    if best is None or not fit(best)[0]:
        raise ValueError("no column names the dataset's images. It needs a column of file names and one of labels")
    return best


def _label_column(titles: list[str], candidates: list[int]) -> int:
    for is_label in (
        lambda title: title in _LABEL_TITLES[:2],
        lambda title: not set(title.split()).isdisjoint(_LABEL_TITLES),
        lambda title: title not in _SPLIT_TITLES,
    ):
        if len(found := [column for column in candidates if is_label(titles[column])]) == 1:
            return found[0]
    raise ValueError("it is not clear which column holds the labels. Give it the title `label`")


def _numbered(labels: set[str]) -> dict[str, int]:
    """Whole numbers are their own indices. Names are numbered in sorted order."""
    if all(label.isdecimal() for label in labels):
        return {label: int(label) for label in sorted(labels, key=int)}
    return {label: index for index, label in enumerate(sorted(labels))}

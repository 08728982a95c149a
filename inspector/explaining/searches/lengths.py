"""These searches find targets whose length varies: tables of boxes, and the classes of a mask."""

from collections import Counter
from dataclasses import replace

from inspector.basics.wording import counted, listed
from inspector.batches.setup import Setup
from inspector.explaining.recognizing import Recognition
from inspector.explaining.searches.suspects import Suspects, usual_of
from inspector.explaining.searches.targets import VOID, labels_by_file
from inspector.explaining.wordings import Clues

_HEADER_OFFSETS = (0, -1, 1)
"""A loader may take a table's first box for a header, or its header for a box."""


def uneven_tables(setup: Setup, recognition: Recognition) -> Suspects:
    found = _uneven(_rows(setup), set(), "box")
    return found or Suspects("This dataset has no tables of different lengths, so look at the loop and the model.")


def with_lengths(setup: Setup, clues: Clues) -> Suspects | None:
    """Finds the targets behind two shapes that differ only in their first axis."""
    if clues.pair:
        first, second = clues.pair
        if not (first and second) or first[1:] != second[1:]:
            return None
        named, axes = {first[0], second[0]}, len(first)
    else:
        named, axes = {clues.numbers[name] for name in ("one", "other") if name in clues.numbers}, 1
    for offset in _HEADER_OFFSETS if axes < 3 else ():
        if found := _uneven(_rows(setup), {length - offset for length in named}, "box"):
            return found
    return _classes_per_mask(setup, named) if named and axes != 2 else None


def bad_boxes(setup: Setup, recognition: Recognition) -> Suspects:
    faults = {setup.scan.dataset.samples[at].annotation_id: own for at, own in setup.scan.box_faults.items()}
    if not faults:
        return Suspects("No table of this dataset holds a bad box, so it arises in your code.")
    first = listed(next(iter(faults.values())), 2)
    note = f"There are bad boxes in {counted(len(faults), 'table')}. In the first, {first}."
    return Suspects(note, tuple(faults), tuple(faults))


def without_objects(setup: Setup, recognition: Recognition) -> Suspects:
    tables = (path for path, count in _rows(setup).items() if not count)
    masks = (path for path, own in labels_by_file(setup).items() if setup.scan.dataset.has_masks and own == {0})
    if not (files := (*tables, *masks)):
        return Suspects(
            "Every annotation in this dataset has an object, so look at the crops and filters in your code."
        )
    return Suspects(f"There is no object in {counted(len(files), 'annotation')}.", files, files)


def _rows(setup: Setup) -> dict[str, int]:
    samples = setup.scan.dataset.samples
    return {samples[at].annotation_id: table.count for at, table in setup.scan.tables.items()}


def _classes_per_mask(setup: Setup, named: set[int]) -> Suspects | None:
    """Compares the masks' numbers of classes, since Mask2Former's processor gives one target for each class."""
    held = {sample.mask: mask.entries for sample, _, mask in setup.scan if sample.mask and mask and len(mask.entries)}
    labels = labels_by_file(setup)
    for counts in (
        {path: len(labels.get(path, entries)) for path, entries in held.items()},
        {path: len(own - VOID) for path, own in labels.items() if path in held},
    ):
        if found := _uneven(counts, named, "class"):
            return replace(found, note=f"{found.note} Mask2Former's mask_labels and class_labels have one for each.")
    return None


def _uneven(lengths: dict[str, int], named: set[int], noun: str) -> Suspects | None:
    """Blames the files with an unusual length. If the message names lengths, only those count."""
    counts = Counter(lengths.values())
    if len(counts) < 2 or not named <= counts.keys():
        return None
    named = named or set(counts)
    shown = (f"{counted(n, noun)} in {counted(files, 'file')}" for n, files in counts.most_common() if n in named)
    odd = named - {usual_of(counts)}
    files = tuple(path for path, length in lengths.items() if length in odd)
    return Suspects(f"The dataset has {listed(shown, 4)}.", files, cause="ragged-target")

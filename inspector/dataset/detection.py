"""Opens images that each have a table of boxes."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np

from inspector.dataset.boxes import BoxColumns, BoxReading, BoxTable, read_table, recognized
from inspector.dataset.decoding import read_header
from inspector.dataset.frames import with_yuv
from inspector.dataset.layout.files import files_below, spread
from inspector.dataset.layout.pairing import pair
from inspector.dataset.model import Dataset, Source
from inspector.dataset.targets import paired_dataset
from inspector.dataset.walk import Listing, walk
from inspector.errors import InspectorError, UnreadableFile
from inspector.wording import listed

_PROBED_TABLES = 40
_TELLING_ROWS = 6

Probe = tuple[BoxTable, tuple[int, int]]


def open_boxes(source: Source, listing: Listing) -> Dataset | None:
    """None if the images have no tables, and none were asked for."""
    root, texts = (source.boxes, walk(source.boxes).texts) if source.boxes else (source.path, listing.texts)
    paths = [path for path in texts if path.lower().endswith((".csv", ".tsv"))]
    is_wanted = bool(source.boxes or source.box_columns)
    if not is_wanted and 2 * len(paths) < len(listing.pictures):
        return None
    images, tables = files_below(source.path, listing.pictures), files_below(root, paths)
    pairing = pair(images, tables, exact=not is_wanted) if tables else None
    if not pairing or not pairing.pairs or (not is_wanted and 2 * len(pairing.pairs) < len(images)):
        if is_wanted:
            raise InspectorError(f"No image in {source.path} has a CSV file of its name in {root}. Check --boxes.")
        return None
    dataset = with_yuv(paired_dataset(source, listing, images, tables, pairing, "boxes"))
    probes = _probes(dataset)
    widths = Counter(table.width for table, _ in probes if table.width)
    if source.box_columns:
        columns, how = BoxColumns.parse(source.box_columns), "as given"
    elif named := next(filter(None, (recognized(table.header or ()) for table, _ in probes)), None):
        columns, how = named, "by their titles"
    elif guessed := _guessed(probes):
        columns, how = guessed, "a guess from the numbers (--box-columns settles it)"
    elif is_wanted:
        raise InspectorError(f"The tables in {root} have no four columns of numbers. See {listed(paths, 1)}.")
    else:
        return None
    places = next(filter(None, (columns.places(t.header, t.width) for t, _ in probes)), None)
    if places is None and widths:
        titles = next((table.header for table, _ in probes if table.header), None)
        choices = f"the titles {listed(titles, 20)}" if titles else f"numbers from 1 to {max(widths)}"
        raise InspectorError(f"The tables in {root} lack the columns {columns}. Choose from {choices}.")
    # Tables without a header follow those that have one.
    by_number = (
        columns if source.box_columns or not places else replace(columns, names=tuple(str(at + 1) for at in places))
    )
    reading = BoxReading(by_number, bool(source.box_columns), widths.most_common(1)[0][0] if widths else 4)
    note = f"Boxes are the columns {str(columns).replace(',', ', ')}, {how}."
    return replace(dataset, box_reading=reading, notes=(*dataset.notes, note))


def _probes(dataset: Dataset) -> list[Probe]:
    probes = []
    for sample in spread(dataset.samples, _PROBED_TABLES):
        with suppress(UnreadableFile):
            probes.append((read_table(sample.target or ""), read_header(sample.image, sample.yuv).size))
    return probes


def _guessed(probes: list[Probe]) -> BoxColumns | None:
    """The four neighboring columns, and their reading, that put most boxes inside their images."""
    probes = [(table, size) for table, size in probes if table.count and table.width >= 4]
    rows = sum(table.count for table, _ in probes)

    def merit(candidate: tuple[str, int]) -> tuple[float, int, bool]:
        form, first = candidate
        places = tuple(range(first, first + 4))
        bad = sum(len(replace(table, form=form, places=places).faults(size)) for table, size in probes)
        counts_rows = rows > len(probes) and all((np.diff(table.numbers[:, first]) == 1).all() for table, _ in probes)
        # That x2 is always above x1 is no chance, given enough rows.
        return (round(1 - bad / rows - counts_rows, 1), -first, (form == "xyxy") == (rows >= _TELLING_ROWS))

    firsts = range(min((table.width for table, _ in probes), default=0) - 3)
    numeric = [at for at in firsts if any(np.isfinite(table.numbers[:, at : at + 4]).all() for table, _ in probes)]
    best = max(((form, first) for first in numeric for form in ("xywh", "xyxy")), key=merit, default=None)
    return best and BoxColumns(best[0], tuple(str(best[1] + step) for step in (1, 2, 3, 4)))

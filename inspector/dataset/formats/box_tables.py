"""Opens images that each have a table of boxes."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from inspector.basics.decisions import decided
from inspector.basics.errors import InspectorError, UnreadableFile
from inspector.basics.wording import listed
from inspector.dataset.boxes.csv_files import read_table
from inspector.dataset.boxes.table import FORMS, BoxColumns, BoxReading, BoxTable, recognized
from inspector.dataset.decoding import read_header
from inspector.dataset.formats.picture_pairs import paired_dataset
from inspector.dataset.formats.yuv_frames import with_yuv
from inspector.dataset.listing import Listing, walk
from inspector.dataset.model import Dataset, Source
from inspector.dataset.structure.files import evenly_spaced, files_below
from inspector.dataset.structure.pairing import pair

_PROBED_TABLES = 40
_TELLING_ROWS = 6
_BAD = 8
_OFFERED = 3

Probe = tuple[BoxTable, tuple[int, int]]


def open_boxes(source: Source, listing: Listing) -> Dataset | None:
    """None if the images have no tables, and none were asked for."""
    root, own = (source.boxes, walk(source.boxes)) if source.boxes else (source.path, listing)
    paths = [path for path in own.texts if path.lower().endswith((".csv", ".tsv"))]
    is_wanted = bool(source.boxes or source.box_columns)
    if not is_wanted and 2 * len(paths) < len(listing.pictures):
        return None
    images, tables = files_below(source.path, listing.pictures), files_below(root, paths)
    pairing = pair(images, tables, exact=not is_wanted) if tables else None
    if not pairing or not pairing.pairs or (not is_wanted and 2 * len(pairing.pairs) < len(images)):
        if is_wanted:
            raise InspectorError(f"No image in {source.path} has a CSV file of its name in {root}. Check --boxes.")
        return None
    dataset = with_yuv(paired_dataset(source, images, tables, pairing, "boxes"))
    probes = _probes(dataset)
    if candidates := _columns(source, probes):
        listing.add(own)
        return _with_columns(dataset, probes, root, *candidates)
    if is_wanted:
        raise InspectorError(f"The tables in {root} have no four columns of numbers. See {listed(paths, 1)}.")
    return None


def _columns(source: Source, probes: list[Probe]) -> tuple[list[BoxColumns], str] | None:
    """Returns the columns to use, followed by other plausible ones, and how they were found."""
    named = next(filter(None, (recognized(table.header or ()) for table, _ in probes)), None)
    guessed = [] if named else _guessed(probes)
    if source.box_columns:
        return [BoxColumns.parse(source.box_columns), *guessed], "as given"
    if named:
        return [named], "by their titles"
    return (guessed, "a guess from the numbers") if guessed else None


def _with_columns(dataset: Dataset, probes: list[Probe], root: str, choices: list[BoxColumns], how: str) -> Dataset:
    columns = choices[0]
    tables, is_given = [table for table, _ in probes], bool(dataset.source.box_columns)
    widths = Counter(table.width for table in tables if table.width)
    places = next(filter(None, (columns.places(table.header, table.width) for table in tables)), None)
    if places is None and widths:
        titles = next((table.header for table in tables if table.header), None)
        known = f"the titles {listed(titles, 20)}" if titles else f"numbers from 1 to {max(widths)}"
        raise InspectorError(f"The tables in {root} lack the columns {columns}. Choose from {known}.")
    # Tables without a header follow those that have one.
    by_number = columns if is_given or not places else replace(columns, names=tuple(str(at + 1) for at in places))
    filled = [replace(t, places=own) for t in tables if t.count and (own := by_number.places(t.header, t.width))]
    is_relative = 2 * sum(table.is_relative for table in filled) >= max(1, len(filled))
    reading = BoxReading(by_number, is_given, widths.most_common(1)[0][0] if widths else 4, is_relative)
    unit = "shares of the image's sides" if is_relative else "pixels"
    note = f"Boxes are the columns {str(columns).replace(',', ', ')}, {how}, in {unit}."
    files = [sample.target for sample in dataset.samples if sample.target] if len(choices) > 1 else []
    decision = decided("box-columns", str(columns), map(str, choices), "guess" not in how, note, files)
    return replace(dataset, box_reading=reading).with_decision(decision)


def _probes(dataset: Dataset) -> list[Probe]:
    probes = []
    for sample in evenly_spaced(dataset.samples, _PROBED_TABLES):
        with suppress(UnreadableFile):
            probes.append((read_table(sample.target or ""), read_header(sample.image, sample.yuv).size))
    return probes


def _guessed(probes: list[Probe]) -> list[BoxColumns]:
    """Returns the sets of four neighboring columns, with their reading, that look most like boxes."""
    probes = [(table, size) for table, size in probes if table.count and table.width >= 4]
    firsts = range(min((table.width for table, _ in probes), default=0) - 3)
    numeric = [at for at in firsts if any(np.isfinite(table.numbers[:, at : at + 4]).all() for table, _ in probes)]
    best = sorted(product(FORMS, numeric), key=lambda candidate: -_merit(probes, *candidate))[:_OFFERED]
    return [BoxColumns(form, tuple(str(first + step) for step in (1, 2, 3, 4))) for form, first in best]


def _merit(probes: list[Probe], form: str, first: int) -> float:
    """Boxes lie inside their images, have larger numbers than flags and classes have, and mostly come first."""
    tables = [(replace(table, form=form, places=tuple(range(first, first + 4))), size) for table, size in probes]
    pixels = np.vstack([t.numbers[:, t.places] * (size[::-1] * 2 if t.is_relative else 1) for t, size in tables])
    magnitude = np.log1p(np.nan_to_num(np.abs(pixels), posinf=0).clip(max=max(probes[0][1])).mean(axis=0)).sum()
    bad = sum(len(table.faults(size)) for table, size in tables) / len(pixels)
    steps = np.concatenate([np.diff(table.numbers[:, first]) for table, _ in tables])
    is_id = len(steps) > 1 and ((steps == 1).all() or (len(steps) >= _TELLING_ROWS and not steps.any()))
    # That x2 is always above x1 is no chance, given enough rows. A class before shares of the sides is YOLO's form.
    is_yolo = first == 1 and tables[0][0].is_relative
    lean = {"xywh": 0, "xyxy": 0.2 if len(pixels) >= _TELLING_ROWS else -0.1, "cxcywh": 0.1 if is_yolo else -_BAD}
    return float(magnitude - _BAD * (bad + is_id) - first + lean[form])

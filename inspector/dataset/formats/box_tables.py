"""This format pairs each image with a table of boxes."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from inspector.basics.advice import Advice, joined
from inspector.basics.decisions import Decision, decided
from inspector.basics.errors import InspectorError, UnreadableFile
from inspector.basics.wording import listed
from inspector.dataset.boxes.csv_files import read_table
from inspector.dataset.boxes.table import FORMS, BoxColumns, BoxReading, BoxTable, recognized
from inspector.dataset.decoding import read_header
from inspector.dataset.formats.base import CERTAIN, POSSIBLE
from inspector.dataset.formats.picture_pairs import paired_dataset
from inspector.dataset.formats.yuv_frames import given_yuv
from inspector.dataset.listing import Listing, walk
from inspector.dataset.model import Dataset, Source
from inspector.dataset.sample import Kind
from inspector.dataset.sources import BoxFile
from inspector.dataset.structure.files import evenly_spaced, files_below
from inspector.dataset.structure.pairing import Pairing, pair
from inspector.work import Work

_PROBED_TABLES = 40
_TELLING_ROWS = 6
_BAD = 8
_OFFERED = 3
_GUESSED = "a guess from the numbers"

Probe = tuple[BoxTable, tuple[int, int]]


class BoxTables:
    name = "boxes"

    def detect(self, source: Source, listing: Listing) -> float:
        if not listing.pictures:
            return 0
        if source.boxes or source.box_columns:
            return CERTAIN
        return POSSIBLE if 2 * len(_tables_in(listing)) >= len(listing.pictures) else 0

    def open(self, source: Source, listing: Listing, work: Work) -> Dataset | None:
        root, own = (source.boxes, walk(source.boxes)) if source.boxes else (source.path, listing)
        is_wanted = bool(source.boxes or source.box_columns)
        images, tables = files_below(source.path, listing.pictures), files_below(root, _tables_in(own))
        pairing = pair(images, tables, exact=not is_wanted) if tables else None
        if not pairing or not pairing.pairs or (not is_wanted and 2 * len(pairing.pairs) < len(images)):
            if is_wanted:
                cause = f"No image in {source.path} has a CSV file of its name in {root}."
                raise InspectorError(joined(cause, Advice(" Check --boxes.", " Check the folder of the boxes.")))
            return None
        probes = _probes(source, pairing)
        if not (candidates := _columns(source, probes)):
            if is_wanted:
                raise InspectorError(f"The tables in {root} have no four columns of numbers. See {tables[0].path}.")
            return None
        listing.add(own)
        reading, decision = _reading(source, probes, root, *candidates)
        dataset = paired_dataset(source, images, tables, pairing, Kind.BOXES, partial(BoxFile, reading=reading))
        files = tuple(sample.annotation_id for sample in dataset.samples) if decision.others else ()
        return dataset.with_decision(replace(decision, files=files))


def _tables_in(listing: Listing) -> list[str]:
    return [path for path in listing.texts if path.lower().endswith((".csv", ".tsv"))]


def _columns(source: Source, probes: list[Probe]) -> tuple[list[BoxColumns], str] | None:
    """Returns the columns to use, followed by other plausible ones, and how they were found."""
    named = next(filter(None, (recognized(table.header or ()) for table, _ in probes)), None)
    guessed = [] if named else _guessed(probes)
    if source.box_columns:
        return [BoxColumns.parse(source.box_columns), *guessed], "as given"
    if named:
        return [named], "by their titles"
    return (guessed, _GUESSED) if guessed else None


def _reading(
    source: Source, probes: list[Probe], root: str, choices: list[BoxColumns], how: str
) -> tuple[BoxReading, Decision]:
    columns = choices[0]
    tables, is_given = [table for table, _ in probes], bool(source.box_columns)
    widths = Counter(table.width for table in tables if table.width)
    places = next(filter(None, (columns.places(table.header, table.width) for table in tables)), None)
    if places is None and widths:
        titles = next((table.header for table in tables if table.header), None)
        known = f"the titles {listed(titles, 20)}" if titles else f"numbers from 1 to {max(widths)}"
        raise InspectorError(f"The tables in {root} lack the columns {columns}. Choose from {known}.")
    # Tables without a header use the same column numbers as those that have one.
    by_number = columns if is_given or not places else replace(columns, names=tuple(str(at + 1) for at in places))
    filled = [replace(t, places=own) for t in tables if t.count and (own := by_number.places(t.header, t.width))]
    is_relative = 2 * sum(table.is_relative for table in filled) >= max(1, len(filled))
    reading = BoxReading(by_number, is_given, widths.most_common(1)[0][0] if widths else 4, is_relative)
    unit = "shares of the image's sides" if is_relative else "pixels"
    note = f"Boxes are the columns {str(columns).replace(',', ', ')}, {how}, in {unit}."
    return reading, decided("box-columns", str(columns), map(str, choices), how != _GUESSED, note)


def _probes(source: Source, pairing: Pairing) -> list[Probe]:
    probes, yuv, errors = [], given_yuv(source), []
    for image, table in evenly_spaced(pairing.sorted_pairs(), _PROBED_TABLES):
        try:
            probes.append((read_table(table.path), read_header(image.path, yuv).size))
        except UnreadableFile as error:
            errors.append(error)
    if not probes and errors[0].path.lower().endswith(".yuv"):  # Raw frames are unreadable until they are described.
        raise InspectorError(str(errors[0]))
    return probes


def _guessed(probes: list[Probe]) -> list[BoxColumns]:
    """Returns the runs of four neighboring columns that look most like boxes, each with its form."""
    probes = [(table, size) for table, size in probes if table.count and table.width >= 4]
    firsts = range(min((table.width for table, _ in probes), default=0) - 3)
    numeric = [at for at in firsts if any(np.isfinite(table.numbers[:, at : at + 4]).all() for table, _ in probes)]
    best = sorted(product(FORMS, numeric), key=lambda candidate: -_merit(probes, *candidate))[:_OFFERED]
    return [BoxColumns(form, tuple(str(first + step) for step in (1, 2, 3, 4))) for form, first in best]


def _merit(probes: list[Probe], form: str, first: int) -> float:
    """Scores four columns as boxes. Those lie inside their images, are larger than flags, and tend to come first."""
    tables = [(replace(table, form=form, places=tuple(range(first, first + 4))), size) for table, size in probes]
    pixels = np.vstack([t.numbers[:, t.places] * (size[::-1] * 2 if t.is_relative else 1) for t, size in tables])
    magnitude = np.log1p(np.nan_to_num(np.abs(pixels), posinf=0).clip(max=max(probes[0][1])).mean(axis=0)).sum()
    bad = sum(len(table.faults(size)) for table, size in tables) / len(pixels)
    steps = np.concatenate([np.diff(table.numbers[:, first]) for table, _ in tables])
    is_id = len(steps) > 1 and ((steps == 1).all() or (len(steps) >= _TELLING_ROWS and not steps.any()))
    # If x2 exceeds x1 in many rows, they are corners. A class followed by relative coordinates is YOLO's form.
    is_yolo = first == 1 and tables[0][0].is_relative
    lean = {"xywh": 0, "xyxy": 0.2 if len(pixels) >= _TELLING_ROWS else -0.1, "cxcywh": 0.1 if is_yolo else -_BAD}
    return float(magnitude - _BAD * (bad + is_id) - first + lean[form])

"""This module finds the sample of each edited mask, and refuses where that would be a guess."""

import csv
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inspector.basics.decisions import PredictionAnswers
from inspector.basics.errors import DataError, InspectorError
from inspector.basics.wording import counted, listed
from inspector.comparing.problems import DOUBTFUL_PAIRING
from inspector.comparing.reading import paired_in_folder
from inspector.dataset.decoding.volumes import is_nifti
from inspector.dataset.listing import walk
from inspector.dataset.sources import MaskSource, RasterMask
from inspector.exporting.output.record import MANIFEST, RECORD, Record
from inspector.scanning import Scan
from inspector.storage import relative
from inspector.storage.blobs import blob_at
from inspector.work import Work

_RENAME = "Name each file as its sample's mask or image, in folders like the dataset's, and move other pictures away."
_NO_SAMPLE = "No sample has the name of"
_CAUSES = {
    "unpaired-prediction": _NO_SAMPLE,
    "ambiguous-prediction": "Several samples, or several files for one sample, fit",
    DOUBTFUL_PAIRING: "Only a guess would give the sample of",
}
_DEEPEST_IN_EXPORT = 4


@dataclass(frozen=True)
class EditedFiles:
    sources: dict[str, MaskSource]
    """This maps the id of each image to its edited mask."""
    export: Record | None
    """The files lie in this export of ours."""
    notes: tuple[str, ...] = ()


def edited_files(scan: Scan, folder: str, work: Work) -> EditedFiles:
    if not os.path.isdir(folder):
        raise InspectorError(f"{folder} is no folder. Give the folder that holds the edited masks.")
    listing, export = walk(folder, work), _export_around(Path(folder))
    if export and export.name == RECORD and (sources := _by_manifest(scan, export.out, listing.pictures)):
        return EditedFiles(sources, export)
    if not (files := listing.pictures + list(filter(is_nifti, listing.unread))):
        raise InspectorError(f"{folder} holds no masks. Save each edited mask there as PNG.")
    if sources := _by_path(scan, folder, files):
        return EditedFiles(sources, export)
    try:
        paired = paired_in_folder(scan, folder, work, PredictionAnswers())
    except InspectorError as error:
        raise _refusal(_NO_SAMPLE, files, folder) from error
    for problem in paired.problems:
        raise _refusal(_CAUSES[problem.code], list(problem.files), folder)
    for decision in paired.decisions:
        if not decision.sure:
            raise _refusal(_CAUSES["ambiguous-prediction"], files, folder)
    if not paired.sources:
        raise _refusal(_NO_SAMPLE, files, folder)
    # A prediction's source would turn fractions into labels.
    sources = {key: RasterMask(own.blob) if isinstance(own, RasterMask) else own for key, own in paired.sources.items()}
    splits = (one.chosen for one in paired.decisions if one.code == "prediction-split")
    notes = [f"The names occur in several splits, and the files fit {split}." for split in splits]
    if others := sorted(set(files) - {path for own in sources.values() for path in own.paths}):
        notes.append(f"It leaves out {counted(len(others), 'other picture')}, such as {relative(others[0], folder)}.")
    return EditedFiles(sources, export, tuple(notes))


def _refusal(cause: str, files: list[str], folder: str) -> DataError:
    names = listed((relative(path, folder) for path in files), 3)
    return DataError(f"Nothing is taken in from {folder}. {cause} {names}. {_RENAME}")


def _export_around(folder: Path) -> Record | None:
    return next(filter(None, map(Record.read, (folder, *folder.parents[:_DEEPEST_IN_EXPORT]))), None)


def _by_path(scan: Scan, folder: str, files: list[str]) -> dict[str, MaskSource]:
    """Pairs each file with the one mask whose path ends as its own does. It returns nothing unless all pair so."""
    by_name = defaultdict(list)
    for sample in scan.dataset.samples:
        if isinstance(sample.annotation, RasterMask):
            by_name[os.path.basename(sample.annotation_id)].append(sample)
    sources: dict[str, MaskSource] = {}
    for path in files:
        ending = os.sep + relative(path, folder)
        owners = [own.image for own in by_name[os.path.basename(path)] if own.annotation_id.endswith(ending)]
        if len(owners) != 1 or owners[0] in sources:
            return {}
        sources[owners[0]] = RasterMask(blob_at(path))
    return sources


def _by_manifest(scan: Scan, export: Path, pictures: list[str]) -> dict[str, MaskSource]:
    """Pairs by the export's own list, since it may have changed the names. It returns nothing if that does not fit."""
    rows = []
    with suppress(OSError, ValueError, csv.Error), (export / MANIFEST).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    images = {str(export / (row.get("image") or "")) for row in rows}
    owners = {str(export / (row.get("mask") or "")): row.get("source_image") or "" for row in rows}
    masks = [path for path in pictures if path not in images]
    if not all(scan.dataset.positions([owners.get(path, "")]) for path in masks):
        return {}
    if masks and "top" in rows[0]:
        raise DataError(f"{export} holds tiles, and only whole masks can be taken in. Edit an export without tiles.")
    return {owners[path]: RasterMask(blob_at(path)) for path in masks}

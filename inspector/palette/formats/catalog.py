"""This module lists the formats of palettes and label maps, each with its reader and its writer."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from inspector.palette.formats import documents, lines, native, python, table
from inspector.palette.formats.flattening import Capacity
from inspector.palette.formats.text import MapText
from inspector.palette.model import LabelClass, Palette

Reader = Callable[[MapText], Palette | None]
Writer = Callable[[Palette], tuple[str, list[str]]]

_LINE_BREAK = r"[\x00-\x1f\x85\u2028\u2029]"
_UNFIT_FOR_A_LINE = rf"{_LINE_BREAK}|^([#\ufeff]|//|```)"


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    read: Reader | None = None
    """Returns None for text of another format."""
    write: Writer | None = None
    """Returns the text, and sentences on what it leaves out."""
    file_names: tuple[str, ...] = ()
    """A file name with one of these endings is written in this format. The first is the usual one."""


def _whole(write: Callable[[Palette], str]) -> Writer:
    return lambda palette: (write(palette), [])


def _flat(write: Callable[[Sequence[LabelClass]], str], capacity: Capacity) -> Writer:
    return lambda palette: (write(capacity.rows(palette)), capacity.losses(palette))


# Readers are asked in this order: documents, then tables and lines from the most distinct to the least.
FORMATS = (
    Format("json", "Palette", documents.read_native, _whole(native.write), (".json",)),
    Format(
        "datumaro",
        "Datumaro",
        documents.read_datumaro,
        _flat(documents.write_datumaro, Capacity(colors=True)),
        ("dataset_meta.json",),
    ),
    Format("supervisely", "Supervisely", documents.read_supervisely),
    Format("machine-colors", "Supervisely's machine colors", documents.read_machine_colors),
    Format("nnunet", "nnU-Net", documents.read_nnunet),
    Format("ultralytics", "Ultralytics", documents.read_ultralytics),
    Format("mapillary", "Mapillary", documents.reader_of("labels")),
    Format("coco", "COCO", documents.reader_of("categories")),
    Format(
        "id2label",
        "Hugging Face",
        documents.reader_of("id2label", "label2id"),
        _flat(documents.write_id2label, Capacity(gaps=True)),
        ("id2label.json",),
    ),
    Format("classes", "Names with colors", documents.reader_of("classes", "names")),
    Format("literal", "List or dict", documents.read_collection),
    Format("csv", "CSV", table.read, _whole(table.write), (".csv",)),
    Format(
        "roboflow",
        "Roboflow",
        table.read,
        _flat(table.write_roboflow, Capacity(gaps=True, banned=_LINE_BREAK)),
        ("_classes.csv",),
    ),
    Format("itk-snap", "ITK-SNAP", lines.ITK_SNAP.read),
    Format("slicer", "3D Slicer", lines.SLICER.read),
    Format(
        "labelmap",
        "CVAT",
        lines.LABELMAP.read,
        _flat(lines.write_labelmap, Capacity(colors=True, banned=f"{_UNFIT_FOR_A_LINE}|:")),
        ("labelmap.txt", ".txt"),
    ),
    Format(
        "label-colors",
        "CamVid",
        lines.LABEL_COLORS.read,
        _flat(lines.write_label_colors, Capacity(colors=True, banned=_LINE_BREAK)),
        ("label_colors.txt",),
    ),
    Format("headless", "CSV without a header", table.read_headless),
    Format("named-colors", "Names with r g b", lines.NAMED_COLORS.read),
    Format("numbered", "Numbered names", lines.read_numbered),
    Format("keyed", "Names with indices", lines.read_keyed),
    Format(
        "names",
        "Class names",
        lines.read_names,
        _flat(lines.write_names, Capacity(banned=_UNFIT_FOR_A_LINE)),
        ("codes.txt", "labels.txt", "names.txt", "classes.txt", ".names"),
    ),
    Format("python", "Python", None, _whole(python.write), (".py",)),
)
WRITABLE = {format.name: format for format in FORMATS if format.write}


def format_for(path: str) -> Format:
    """Returns the format with the longest matching ending. Roboflow's `_classes.csv` must be the whole name."""
    name = os.path.basename(path).lower()
    endings = {ending: format for format in WRITABLE.values() for ending in format.file_names}
    matches = [ending for ending in endings if (name == ending if ending[0] == "_" else name.endswith(ending))]
    return endings[max(matches, key=len, default=".json")]

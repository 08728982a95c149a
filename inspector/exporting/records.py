"""The files beside the data: the manifest, the mapping, and the palette of the exported masks."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inspector.exporting.conversion import Written
from inspector.palette import Palette
from inspector.spreadsheet import csv_text
from inspector.storage import write_atomically

MAPPING = "mapping.json"
_COLUMNS = ("image", "mask", "split", "source_image", "source_mask")


def write_records(out: Path, written: Sequence[Written], palette: Palette) -> None:
    rows = [[w.image, w.mask, w.item.sample.split, w.item.sample.image, w.item.sample.mask] for w in written]
    if not written[0].mask:
        labelled = ([*row, result.item.sample.label] for row, result in zip(rows, written, strict=True))
        write_atomically(out / "manifest.csv", csv_text([[*_COLUMNS, "label"], *labelled]))
        return
    write_atomically(out / "manifest.csv", csv_text([_COLUMNS, *rows]))
    palette.save(out / MAPPING)
    exported_palette(palette).save(out / "palette.json")


def exported_palette(palette: Palette) -> Palette:
    """Maps every index to itself, so that exporting an export changes nothing."""
    classes = tuple(replace(label, values=(label.index,)) for label in palette.classes)
    return Palette(classes, (palette.ignore_index,), palette.ignore_index)

"""The files beside the data: the manifest, the mapping, and the palette of the exported masks."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inspector.exporting.conversion import Written
from inspector.palette import Palette
from inspector.spreadsheet import csv_text
from inspector.storage import write_atomically

MAPPING = "mapping.json"


def write_records(out: Path, written: Sequence[Written], palette: Palette) -> None:
    columns: dict[str, list[str | int | None]] = {
        "image": [result.image for result in written],
        "mask": [result.mask for result in written],
        "split": [result.item.sample.split for result in written],
        "source_image": [result.item.sample.image for result in written],
        "source_mask": [result.item.sample.mask for result in written],
    }
    optional: dict[str, list[str | int | None]] = {
        "label": [result.item.sample.label for result in written],
        "repaired_pixels": [result.repaired for result in written],
    }
    columns |= {name: cells for name, cells in optional.items() if any(cells)}
    write_atomically(out / "manifest.csv", csv_text([columns, *zip(*columns.values(), strict=True)]))
    if not written[0].mask:
        return
    palette.save(out / MAPPING)
    exported_palette(palette).save(out / "palette.json")


def exported_palette(palette: Palette) -> Palette:
    """Maps every index to itself, so that exporting an export changes nothing."""
    classes = tuple(replace(label, values=(label.index,)) for label in palette.classes)
    return Palette(classes, (palette.ignore_index,), palette.ignore_index)

"""The text files beside the data: the manifest, the palettes, the statistics, the README and `dataset.py`."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

from inspector.dataset.decoding import EXTENSIONS
from inspector.exporting.contents import Contents
from inspector.exporting.encoding import TIFF_SOFTWARE
from inspector.exporting.frameworks import class_names
from inspector.exporting.notes import steps_taken
from inspector.exporting.result import Export
from inspector.exporting.stage import FORMAT, MANIFEST, RECORD, VERSION
from inspector.palette.formats import native
from inspector.spreadsheet import csv_text
from inspector.templates import render
from inspector.version import __version__

MAPPING = "mapping.json"


def records_of(contents: Contents, export: Export, others: list[str]) -> dict[str, str]:
    """By path. None depends on the time or on where the export lies, so the same input gives the same bytes."""
    recipe, statistics = contents.recipe, contents.statistics
    files = {MANIFEST: csv_text(_manifest(contents)), "statistics.json": _json(statistics.to_json())}
    if contents.has_masks:
        files |= {MAPPING: native.write(recipe.palette), "palette.json": native.write(recipe.exported_palette)}
    if not recipe.settings.masks_only:
        files["dataset.py"] = _script(contents)
    files["README.md"] = render(
        "export_readme.md.jinja", contents=contents, export=export, steps=steps_taken(recipe), version=__version__
    )
    record = {"format": FORMAT, "version": VERSION, "settings": asdict(recipe.settings)}
    return files | {RECORD: _json(record | {"files": sorted([*files, *others, RECORD])})}


def _manifest(contents: Contents) -> Iterator[list[object]]:
    recipe, classes = contents.recipe, contents.plan.dataset.classes
    repaired = any(written.repaired for written in contents.written)
    yield [
        *("image", "mask", "split", "source_image", "source_mask"),
        *("target", "source_target") * bool(contents.plan.dataset.target_kind),
        *("top", "left") * recipe.settings.tiles,
        *("label", "label_index") * bool(classes),
        *("repaired_pixels",) * repaired,
        *("row",) * recipe.layout.in_arrays,
    ]
    rows: Counter[str] = Counter()
    for item, written in zip(contents.plan.items, contents.written, strict=True):
        sample, folder = item.sample, recipe.layout.split_name(item.sample.split)
        for piece in written.pieces:
            arrays = (f"{folder}/images.npy", piece.mask and f"{folder}/masks.npy")
            yield [
                *(arrays if recipe.layout.in_arrays else (piece.image, piece.mask)),
                *(sample.split, sample.image, sample.mask),
                *(piece.target, sample.target) * bool(piece.target),
                *(piece.top, piece.left) * recipe.settings.tiles,
                *(sample.label, classes.get(sample.label or "")) * bool(classes),
                *(written.repaired,) * repaired,
                *(rows[folder],) * recipe.layout.in_arrays,
            ]
            rows[folder] += 1


def _script(contents: Contents) -> str:
    recipe, statistics = contents.recipe, contents.statistics
    headers = {piece.header for _, piece in contents.pieces if piece.header}
    return render(
        "dataset.py.jinja",
        task="segmentation" if contents.has_masks else "classification" if contents.plan.dataset.classes else None,
        target_kind=contents.plan.dataset.target_kind,
        box_texts=contents.plan.box_texts,
        names=class_names(contents),
        ignore_index=recipe.palette.ignore_index if contents.has_masks else -100,
        weights=statistics.weights.get("median_frequency"),
        normalization=statistics.normalization,
        basis="the training split" if statistics.basis else "all samples",
        split=next(split for split in ("train", *contents.by_split) if split in contents.by_split),
        layout=recipe.layout,
        formats={header.format for header in headers}
        | {EXTENSIONS.get(os.path.splitext(p.target or "")[1]) for _, p in contents.pieces},
        modes={header.mode if header.bits > 1 else "bilevel" for header in headers},
        one_kind=len({(kind.channels, kind.dtype) for kind in map(recipe.form.result, headers)}) == 1,
        channels_first=recipe.form.channels_first,
        one_size=len({header.size for header in headers}) == 1,
        software=TIFF_SOFTWARE,
    )


def _json(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"

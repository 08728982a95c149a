"""The table of an export's samples, with the source of each."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from inspector.basics.spreadsheet import csv_text
from inspector.dataset import Kind
from inspector.exporting.output.contents import Contents


def manifest_of(contents: Contents) -> str:
    columns = _columns(contents)
    return csv_text(chain([columns], ([row[column] for column in columns] for row in _rows(contents))))


def _columns(contents: Contents) -> list[str]:
    dataset, recipe = contents.plan.dataset, contents.recipe
    wanted = {
        ("image", "mask", "split", "source_image", "source_mask"): True,
        ("target", "source_target"): dataset.kind in (Kind.BOXES, Kind.PICTURES),
        ("top", "left"): recipe.settings.tiles,
        ("label", "label_index"): dataset.classes,
        ("repaired_pixels",): any(written.repaired for written in contents.written),
        ("row",): recipe.layout.in_arrays,
    }
    return [column for columns, applies in wanted.items() if applies for column in columns]


def _rows(contents: Contents) -> Iterator[dict[str, object]]:
    layout, classes = contents.recipe.layout, contents.plan.dataset.classes
    filled: Counter[str] = Counter()
    for item, written in zip(contents.plan.items, contents.written, strict=True):
        sample, folder = item.sample, layout.split_name(item.sample.split)
        for piece in written.pieces:
            yield {
                "image": f"{folder}/images.npy" if layout.in_arrays else piece.image,
                "mask": f"{folder}/masks.npy" if layout.in_arrays and piece.mask else piece.mask,
                "split": sample.split,
                "source_image": sample.image,
                "source_mask": sample.mask,
                "target": piece.target,
                "source_target": sample.target,
                "top": piece.top,
                "left": piece.left,
                "label": sample.label,
                "label_index": classes.get(sample.label or ""),
                "repaired_pixels": written.repaired,
                "row": filled[folder],
            }
            filled[folder] += 1

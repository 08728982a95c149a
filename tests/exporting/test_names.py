"""Users' names stay text, and output files neither collide nor leave the export."""

import ast
import csv
import json
import os
import unicodedata

import numpy as np
import pytest

import inspector
from inspector import Palette
from tests.exporting.samples import (
    LABEL_LAYOUTS,
    MASK_LAYOUTS,
    SIZE,
    manifest,
    palette_of,
    stored,
    write_images,
    write_masked,
)
from tests.files import read

NAMES = [
    "background",
    'a "b\'s"',
    "c: d, e",
    "=1+1",
    "<b>x</b>|",
    "two\nlines",
    "дом 🏠",
    '"""\\',
    "{{ x }}",
    "no",
    "#1",
]
LABELS = ["..", "../../up", "/top", "a/b", "a\\b", "Cat", "cat", "NUL", "=1+1", "é" * 300, "é" * 301, "x" * 199 + ". y"]


def folded(path):
    return unicodedata.normalize("NFC", path).casefold()


def assigned(path, name):
    """The literal that a Python file gives to a variable or a keyword."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if getattr(node, "arg", None) == name or (
            isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name
        ):
            return list(ast.literal_eval(node.value))
    return None


READERS = {
    "folders": lambda out: [label.name for label in Palette.load(out / "palette.json").classes],
    "npy": lambda out: [label.name for label in Palette.load(out / "mapping.json").classes],
    "voc": lambda out: list(json.loads(next(out.rglob("dataset_meta.json")).read_bytes())["label_map"].values())[:-1],
    "mmseg": lambda out: assigned(out / "mmseg_dataset.py", "classes"),
    "huggingface": lambda out: list(json.loads((out / "id2label.json").read_bytes()).values()),
    "nnunet": lambda out: list(json.loads((out / "dataset.json").read_bytes())["labels"]),
    "ultralytics": lambda out: [
        *pytest.importorskip("yaml").safe_load((out / "data.yaml").read_bytes())["names"].values()
    ],
}


@pytest.mark.parametrize("layout", MASK_LAYOUTS)
def test_class_names_stay_text(tmp_path, layout):
    source, palette = write_masked(tmp_path / "source", {"a": range(len(NAMES))}), palette_of(dict(enumerate(NAMES)))
    out = inspector.export(source, tmp_path / "out", palette=palette, layout=layout, size=SIZE).out
    assert READERS[layout](out) == assigned(out / "dataset.py", "CLASSES") == NAMES
    readme = (out / "README.md").read_text(encoding="utf-8")
    assert "| 4 | \\<b\\>x\\</b\\>\\| |\n| 5 | two lines |\n| 6 | дом 🏠 |" in readme


@pytest.mark.parametrize("fit", ["pad", "tile"])
@pytest.mark.parametrize("layout", MASK_LAYOUTS[:-1])
def test_no_two_samples_share_a_file(tmp_path, layout, fit):
    names = ["x/a", "y/A", "x_a", "a_0000", "a_0000_0000", "x/é", "y/e\u0301", "a b", "a_b", "a[1]", "a.b", "a::b"]
    names += ["n" * 240 + "1", "n" * 240 + "2", "x/-b"]
    masks = {f"{split}/{name}": (0, 1) for split in ("train", "val") for name in names}
    source = write_masked(tmp_path / "source", masks)
    out = inspector.export(source, tmp_path / "out", layout=layout, size=(12, 12), fit=fit).out
    paths = [row[column] for row in manifest(out) for column in ("image", "mask")]
    assert len(set(map(folded, paths))) == len(masks) * (4 if fit == "tile" else 2)
    assert all((out / path).is_file() for path in paths)


@pytest.mark.parametrize("layout", LABEL_LAYOUTS)
def test_labels_from_a_table_stay_apart_and_inside(tmp_path, layout):
    source = write_images(tmp_path / "source", [f"s{number:02}" for number in range(len(LABELS))])
    with (tmp_path / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("file", "label"), *((f"s{n:02}.png", label) for n, label in enumerate(LABELS))])
    data = inspector.open(source, labels=tmp_path / "labels.csv")
    out = inspector.export(data, tmp_path / "a/b/out", layout=layout, size=SIZE).out
    assert sorted(os.listdir(tmp_path)) == ["a", "labels.csv", "source"]
    assert os.listdir(tmp_path / "a") + os.listdir(tmp_path / "a/b") == ["b", "out"]
    rows, classes = manifest(out), assigned(out / "dataset.py", "CLASSES")
    assert [classes[int(row["label_index"])] for row in rows] == LABELS
    assert rows[LABELS.index("=1+1")]["label"] == "'=1+1"
    assert all(np.array_equal(stored(out, row), read(row["source_image"])) for row in rows)
    if layout in ("folders", "imagefolder"):
        assert len({folded(row["image"].split("/")[-2].rstrip(". ")) for row in rows}) == len(LABELS)
        assert not any(row["image"].split("/")[-2].endswith((".", " ")) for row in rows)


def test_names_that_are_not_unicode_can_be_found_through_the_manifest(tmp_path):
    try:
        source = write_images(tmp_path / "source", ["caf\udce9/a\udce9", "tea/b"])
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only Unicode names")
    out = inspector.export(source, tmp_path / "out").out
    assert [(out / row["image"]).is_file() for row in manifest(out)] == [True, True]

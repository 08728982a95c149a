"""Exports of boxes and of pictures as targets: their dry run, their splits, and exporting them again."""

import csv

import numpy as np
import pytest

import inspector
from tests.exporting.samples import imported, manifest
from tests.files import photo, read, save
from tests.targets.samples import write_tables

TABLES = {
    "titled": "kind,x,y,w,h\n=car,1,2,4,4\nbus,{n},20,30,10\n007,58,40,5,6",
    "bare": "1,2,4,4\n{n},20,30,10",
    "relative": "cx,cy,w,h\n0.05,0.1,0.05,0.1\n0.5,0.5,0.25,0.{n}",
}


def boxes(root, table="titled"):
    return inspector.open(write_tables(root, ["", *(TABLES[table].format(n=n) for n in range(11, 20))]))


def pictures(root, _):
    for n in range(10):
        save(root / f"LR/{n}.png", photo((16, 24), n))
        save(root / f"HR/{n}.png", photo((16, 24), n).repeat(2, 0).repeat(2, 1))
    return inspector.open(root, target_format="image")


def table_in(path):
    return list(csv.reader(path.read_text().splitlines()))


@pytest.mark.parametrize(("fit", "cut"), [("crop", 18), ("pad", 0), ("tile", 0)])
def test_a_dry_run_counts_the_boxes_that_a_crop_cuts_away(tmp_path, fit, cut):
    dataset, out = boxes(tmp_path / "in"), tmp_path / "out"
    dry, real = (inspector.export(dataset, out, size=(32, 32), fit=fit, dry_run=dry) for dry in (True, False))
    assert dry.notes == real.notes
    assert [note for note in dry.notes if "away" in note] == ([f"Cropping cuts away {cut} boxes."] if cut else [])
    if fit != "tile":
        assert sum(len(table_in(path)[1:]) for path in out.glob("boxes/*.csv")) == 27 - cut


@pytest.mark.parametrize(
    ("make", "table", "options"),
    [
        (boxes, "titled", {"size": (32, 32), "fit": "tile"}),
        (boxes, "bare", {}),
        (boxes, "relative", {"size": (32, 32), "fit": "crop"}),
        (pictures, None, {}),
        (pictures, None, {"size": (16, 16), "fit": "tile"}),
    ],
)
def test_a_split_export_trains_and_exports_again_unchanged(tmp_path, make, table, options):
    first, second, third = (tmp_path / name for name in ("first", "second", "third"))
    result = inspector.export(make(tmp_path / "in", table), first, make_splits=(60, 20, 20), **options)
    assert [count / result.samples for count in result.splits.values()] == [0.6, 0.2, 0.2]
    assert len({(row["source_image"], row["split"]) for row in manifest(first)}) == 10
    imported(first / "dataset.py").train(1)

    exported = inspector.open(first, target_format=None if table else "image")
    assert inspector.export(exported, second).splits == result.splits
    before, after = ({(row["image"], row["target"], row["split"]) for row in manifest(out)} for out in (first, second))
    assert before == after
    for image, target, _ in before:
        assert np.array_equal(read(first / image), read(second / image))
        assert (first / target).read_bytes() == (second / target).read_bytes()
    imported(second / "dataset.py").train(1)

    resplit = inspector.export(exported, third, make_splits=(50, 50))
    assert (resplit.samples, list(resplit.splits)) == (result.samples, ["train", "val"])

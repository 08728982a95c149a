"""Five tasks on real data, each from the dataset's root folder to its result, with mouse and keyboard."""

import csv
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from inspector import Palette
from inspector.gui.shell.opener import Start
from tests.files import read, snapshot, stripes, write_pairs

FAILING = """
train = transforms.Compose([
    transforms.Resize(256),
    transforms.ToTensor(),
    transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
])
"""
DUBAI = {
    (60, 16, 152): "Building",
    (110, 193, 228): "Road",
    (132, 41, 246): "Land (unpaved area)",
    (155, 155, 155): "Unlabeled",
    (226, 169, 41): "Water",
    (254, 221, 58): "Vegetation",
}
KILLED = """
import os, sys
from PySide6.QtWidgets import QApplication
from inspector.exporting.output.journal import Journal
from inspector.gui.shell.opener import Start
from tests.gui.user import User

user = User(QApplication())
if sys.argv[1:]:
    user.drop(sys.argv[1])
    user.click_row("class 1"); user.keys("F2"); user.type("road"); user.keys("Tab"); user.type("half a na")
    os._exit(9)
user.window.opener.start(Start()); user.settle()
user.click_row("class 2"); user.keys("I"); user.go_to("Export")
add, added = Journal.add, []
Journal.add = lambda *arguments: os._exit(9) if len(added) == 3 else added.append(add(*arguments))
user.press("Export")
"""


def manifest(out):
    with open(out / "manifest.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_kitti_gets_19_classes_at_a_fixed_size_in_five_clicks(user, real_data, home):
    user.drop(real_data / "kitti")
    user.press("Use it")
    page = user.go_to("Export")
    user.open_and_click(page.settings.choices["sizing"], "384 × 1280")
    user.press("Export")
    assert user.clicks == 5
    assert "It batches" in user.text()
    masks = [read(path) for path in (home / "kitti-export/masks/train").iterdir()]
    assert (len(masks), {mask.shape for mask in masks}) == (200, {(384, 1280)})
    assert set(np.flatnonzero(sum(np.bincount(mask.ravel(), minlength=256) for mask in masks))) == {*range(19), 255}


def test_dubai_is_named_despite_its_label_map_and_tiled_with_a_split(user, real_data, home):
    user.drop(real_data / "dubai")
    assert "label map classes.json covers only" in user.text()
    user.click_row("class 0")
    user.press("Ignore")
    user.press("Close the gaps")
    user.click_row(user.rows()[0])
    user.keys("F2")
    for name in DUBAI.values():
        user.choose_suggestion(name)
        user.keys("Tab")
    page = user.go_to("Export")
    for name, text in {"sizing": "fixed", "fit": "cut into tiles", "make_splits": "make 80/20"}.items():
        user.open_and_click(page.settings.choices[name], text)
    user.press("Export")
    out = home / "dubai-export"
    palette, rows = Palette.load(out / "mapping.json"), manifest(out)
    assert [(label.index, *label.values, label.name) for label in palette.classes] == [
        (index, *entry) for index, entry in enumerate(DUBAI.items())
    ]
    assert palette.ignore == ((0, 0, 0),)
    assert {read(out / row["mask"]).shape for row in rows} == {(256, 256)}
    splits = defaultdict(set)
    for row in rows:
        splits[Path(row["source_image"]).parents[1].name].add(row["split"])
    assert sorted(map(sorted, splits.values())) == [["train"], ["train"], ["val"]]


def test_dubai_is_named_by_keyboard_while_the_suggestions_are_open(user, real_data):
    user.drop(real_data / "dubai")
    user.click_row("class 1")
    user.keys("F2", "Down", "Tab", "Down", "Down", "Tab", "x", "Return")
    assert user.rows()[1:5] == ["Water", "Road", "x", "class 4"]
    assert not user.table.is_busy


def test_kvasirs_jpeg_masks_are_repaired_into_two_classes(user, real_data, home):
    user.drop(real_data / "kvasir-seg")
    user.press("Repair…")
    user.press("Apply")
    user.go_to("Export")
    user.press("Export")
    rows = manifest(home / "kvasir-seg-export")
    assert len(rows) == 5
    for row in rows:
        mask = read(home / "kvasir-seg-export" / row["mask"])
        assert np.array_equal(mask, read(row["source_mask"])[..., 0] > 127)


def test_a_failing_compose_on_hymenoptera_is_explained_fixed_and_copied(user, real_data):
    user.drop(real_data / "hymenoptera")
    page = user.go_to("Batches")
    QApplication.clipboard().setText(FAILING)
    user.press("Paste code")
    user.press("Use these steps")
    assert "stack expects each tensor to be equal size" in user.text()
    assert user.text().count("Resize(256) fixes only one side") == 1
    user.press("Resize to 256 × 341 ✓")
    assert page.verdict.title.text() == "All 4 batches pass."
    user.press("Copy as code")
    exec(QApplication.clipboard().text(), script := {})
    assert {tuple(images.shape[1:]) for images, _ in script["loader"]} == {(3, 256, 341)}


def test_work_goes_on_after_two_kills_and_a_move(user, tmp_path, home):
    data = write_pairs(tmp_path / "roads", {name: stripes([0, 1, 2]) for name in "abcdefgh"})
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    for arguments in ([data], []):
        assert subprocess.run([sys.executable, "-c", KILLED, *arguments], env=environment).returncode == 9
    assert not (home / "roads-export").exists()

    user.window.opener.start(Start())
    user.settle()
    assert (user.classes(), user.workspace.palette.ignore) == ({0: "class 0", 1: "road"}, (2,))
    user.go_to("Export")
    user.press("Resume the export")
    assert "An earlier attempt had finished 3 samples." in user.text()
    assert np.array_equal(read(home / "roads-export/masks/h.png"), stripes([0, 1, 255]))

    before, moved = snapshot(data), shutil.move(data, tmp_path / "elsewhere")
    user.choose_recent(str(data))
    assert "does not exist" in user.text()
    assert "Your work on this dataset is kept" in user.text()
    user.type(str(moved), user.front.images)
    user.press("Open")
    assert (user.workspace.dataset.name, user.classes()[1], snapshot(moved)) == ("elsewhere", "road", before)

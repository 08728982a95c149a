from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import inspector
from tests.files import read, snapshot, stripes, write_pairs


def speckled(root):
    """Class 2 is one pixel of the mask `b`."""
    masks = {name: stripes([0, 1], (64, 96)) for name in "abcde"}
    masks["b"][0, 0] = 2
    return write_pairs(root, masks)


def test_the_cost_of_a_size_is_shown_before_anything_is_written(user, tmp_path):
    user.drop(speckled(tmp_path / "data"))
    page = user.go_to("Export")
    user.pick(page.settings.choices["sizing"], "64 × 96")
    assert "no padding · every class stays in every mask" in user.text()
    user.type("16", page.settings.height_box)
    assert "75.00% padding" in user.text()
    assert "erases class 2 from 1 mask" in user.text()
    assert "This mask loses" not in user.text()
    user.press("›")
    assert "This mask loses class 2." in user.text()
    user.pick(page.settings.choices["sizing"], "smallest")
    assert "every class stays in every mask" in user.text()


def test_the_window_writes_what_the_api_does(user, tmp_path):
    data = speckled(tmp_path / "data")
    user.drop(data)
    page = user.go_to("Export")
    for name, text in {"sizing": "fixed", "fit": "cut", "layout": "MMSeg", "make_splits": "make 80/20"}.items():
        user.pick(page.settings.choices[name], text)
    for box in (page.settings.height_box, page.settings.width_box):
        user.type("32", box)
    user.type(str(tmp_path / "out"), page.destination.field)
    assert "Read 1 warning before you write 30 tiles" in user.text()
    assert "A class is absent from a split." in page.verdict.detail.text()
    assert "Val has no class 2." in user.text()
    assert "train 24, val 6" in user.text()
    user.press("Export")
    assert "It batches: images stack to [8, 3, 32, 32]" in user.text()
    inspector.export(data, tmp_path / "api", size=(32, 32), fit="tile", layout="mmseg", make_splits="80/20")
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "api")


def test_an_earlier_export_is_replaced_only_on_request(user, tmp_path):
    data, out = speckled(tmp_path / "data"), tmp_path / "out"
    inspector.export(data, out, size=(8, 8))
    user.drop(data)
    page = user.go_to("Export")
    user.type(str(out), page.destination.field)
    assert not page.export_button.isEnabled()
    assert "Choose where to write 5 samples" in user.text()
    assert "deletes nothing until you export" in user.text()
    user.pick(page.settings.choices["make_splits"], "make 80/20")
    assert "train 4, val 1" in user.text()
    assert (page.classes.isVisible(), page.preview.isVisible()) == (True, True)
    user.pick(page.settings.choices["make_splits"], "none")
    user.press("Replace it")
    assert read(out / "masks/a.png").shape == (8, 8)
    user.press("Replace the earlier export")
    assert np.array_equal(read(out / "masks/a.png"), stripes([0, 1], (64, 96)))


def test_a_switch_changes_its_setting(user, colors):
    user.drop(colors)
    user.go_to("Export")
    for expected in (True, False):
        user.press("Leave out broken samples")
        assert user.workspace.project.export.skip_broken is expected


def test_a_file_that_is_left_out_is_named_with_its_folder(user, colors):
    (colors / "masks/b.png").unlink()
    user.drop(colors)
    user.go_to("Export")
    assert f"Left out: {Path('images/b.png')} (it has no mask)" in user.text()


def test_several_files_that_are_left_out_are_counted(user, tmp_path):
    data = speckled(tmp_path / "data")
    for name in "bc":
        (data / f"masks/{name}.png").unlink()
    user.drop(data)
    user.go_to("Export")
    assert f"Left out: 2 files such as {Path('images/b.png')} (it has no mask)" in user.text()


def test_sizes_that_will_not_batch_are_named_before_the_export(user, colors):
    user.drop(colors)
    user.go_to("Export")
    assert "Their sizes differ" in user.text()
    user.press("Give them one size")
    assert "Their sizes differ" not in user.text()
    user.press("Export")
    assert "It batches" in user.text()


def test_tags_choose_the_samples(user, tmp_path):
    data, project = speckled(tmp_path / "data"), tmp_path / "work.inspector"
    inspector.mark(data, project, ["a", "b"], add_tag="<b>odd")
    user.drop(project)
    page = user.go_to("Export")
    assert "5 of 5 samples chosen" in user.text()
    user.press("Only")
    assert "Ready to write 2 samples" in user.text()
    user.press("Leave out")
    assert "3 of 5 samples chosen" in user.text()
    assert not page.tags.switches["tags", "<b>odd"].isChecked()
    user.type(str(tmp_path / "out"), page.destination.field)
    user.press("Export")
    assert sorted(path.stem for path in (tmp_path / "out/masks").iterdir()) == ["c", "d", "e"]
    user.press("Export again")
    user.workspace.set("Remove the tag", {"marks.tags": {}})
    user.settle()
    assert "No sample has the tag '<b>odd'" in user.text()
    user.press("Stop asking for this tag")
    assert user.workspace.project.export.without_tags == ()
    assert not page.tags.isVisible()


def patients(root, folder=""):
    names = (f"{folder}p{patient}_{number}" for patient in range(10) for number in range(2))
    return write_pairs(root, dict.fromkeys(names, stripes([0, 1, 1])))


def rows_of(table):
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [[item.text(column) for column in range(item.columnCount())] for item in items]


def test_shares_are_typed_and_the_classes_are_counted(user, tmp_path):
    user.drop(patients(tmp_path / "data"))
    page = user.go_to("Export")
    form = page.settings.splits
    user.pick(form.choices["make_splits"], "make 80/20")
    user.type("65 / 25 / 10", form.shares)
    assert (form.shares.text(), form.choices["make_splits"].currentText()) == ("65 / 25 / 10", "make 65/25/10")
    assert rows_of(page.classes.table)[:2] == [
        ["All samples", "13", "", "5", "", "2", ""],
        ["class 0", "13", "33.33%", "5", "33.33%", "2", "33.33%"],
    ]
    user.type("65/5", form.shares)
    assert "add up to 100" in user.text()
    QTest.keyClick(form.shares, Qt.Key.Key_Return)
    assert form.shares.text() == "65/25/10"
    user.workspace.undo()
    assert form.shares.text() == "80/20"


def test_a_pattern_is_suggested_and_previewed(user, tmp_path):
    user.drop(write_pairs(patients(tmp_path / "data"), {"x_y_1": stripes([0, 1])}))
    form = user.go_to("Export").settings.splits
    user.pick(form.choices["make_splits"], "make 80/20")
    user.pick(form.choices["groups"], "by name")
    assert form.pattern.text() == "{*}_#"
    assert "p0_0 → p0\n11 groups: p0 (2)" in user.text()
    user.type("p{#}_#", form.pattern)
    assert "No match for 1 name: x_y_1" in user.text()
    assert "Read 1 warning" in user.text()
    user.type("q{#}", form.pattern)
    assert "matches no name" in user.text()
    assert "This cannot be exported yet." in user.text()


def test_val_is_cut_from_train_as_the_api_does_it(user, tmp_path):
    data = write_pairs(patients(tmp_path / "data", "train/"), {"test/t": stripes([0, 1])})
    user.drop(data)
    page = user.go_to("Export")
    user.pick(page.settings.choices["make_splits"], "keep test, cut val from train")
    assert "train 18, val 2, test 1" in user.text()
    user.type(str(tmp_path / "out"), page.destination.field)
    user.press("Export")
    inspector.export(data, tmp_path / "api", make_splits="90/10", from_train=True)
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "api")


def test_ignored_pixels_do_not_look_like_a_black_class(user, tmp_path):
    user.drop(write_pairs(tmp_path / "data", {"a": stripes([0, 1], (32, 64))}))
    page = user.go_to("Export")
    user.workspace.set("Pad", {"export.size": (64, 64)})
    user.settle()
    tile = page.preview.gallery.tiles[-1]
    side = tile.image.height()
    padding = {tile.image.pixelColor(x, side * 3 // 4).getRgb()[:3] for x in range(side)}
    assert len(padding) == 2
    assert padding.isdisjoint(label.color for label in user.workspace.palette.classes)
    assert "checkered" in tile.caption


def test_the_suggested_size_is_that_of_the_subset(user, tmp_path):
    tall = {f"tall{n}": stripes([0, 1], (128, 32)) for n in range(9)}
    data, project = write_pairs(speckled(tmp_path / "data"), tall), tmp_path / "work.inspector"
    inspector.mark(data, project, list(tall), add_tag="tall")
    user.drop(project)
    sizing = user.go_to("Export").settings.choices["sizing"]
    assert sizing.itemText(1).startswith("128 × 32")
    user.press("Leave out")
    assert sizing.itemText(1).startswith("64 × 96")


def test_duplicates_that_stay_together_are_named_and_shown(user, tmp_path):
    data = patients(tmp_path / "data")
    (data / "images/p7_0.png").write_bytes((data / "images/p2_1.png").read_bytes())
    user.drop(data)
    user.pick(user.go_to("Export").settings.choices["make_splits"], "make 80/20")
    assert "2 images are duplicates: p2_1, p7_0." in user.text()
    user.press("Show these samples")
    assert [user.workspace.dataset.samples[at].name for at in user.inspect.samples.model.positions] == ["p2_1", "p7_0"]


@pytest.mark.parametrize(("count", "shown"), [(7, 7), (12, 6)])
def test_the_table_starts_with_the_rarest_class_and_folds_only_many(user, tmp_path, count, shown):
    mask = stripes([*range(count), *range(count - 1)], (8, 4 * (2 * count - 1)))
    user.drop(write_pairs(tmp_path / "data", {"train/a": mask, "val/b": mask}))
    table = user.go_to("Export").classes.table
    names = [cells[0] for cells in rows_of(table)[1:]]
    assert (table.isVisible(), names[0], len(names)) == (True, f"class {count - 1}", shown)

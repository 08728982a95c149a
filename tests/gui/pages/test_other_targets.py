"""Boxes, raw frames, arrays and picture targets in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from inspector.gui.kit.painting import BAD, CHOSEN, GOOD
from tests.files import BLUE, GREEN, RED, photo, save, stripes, write_pairs

TABLES = {"a": ["8,4,40,32,x", "16,8,16,16,y"], "b": ["32,16,16,24,x"]}


def write_frames(root, tables=TABLES, size="_64x48"):
    """10-bit 4:2:0, dark on the left and bright on the right."""
    root.mkdir()
    luma = np.tile(np.linspace(3, 1021, 64).astype("<u2"), (48, 1))
    for name, rows in tables.items():
        (root / f"{name}{size}.yuv").write_bytes(luma.tobytes() + np.full(48 * 32, 512, "<u2").tobytes())
        (root / f"{name}{size}.csv").write_text("\n".join(["x,y,w,h,kind", *rows]))
    return root


@pytest.fixture
def frames(tmp_path):
    return write_frames(tmp_path / "frames")


@pytest.fixture
def enlargements(tmp_path):
    for name, height in (("1", 12), ("2", 16)):
        save(tmp_path / f"sr/LR/{name}.png", stripes([RED, GREEN], (height, 24)))
        save(tmp_path / f"sr/HR/{name}.png", stripes([RED, GREEN, BLUE], (4 * height, 96)))
    return tmp_path / "sr"


def line_at(user, x, y):
    """The colors of a few screen pixels across this place in the image."""
    pane = user.canvas.image_pane
    shot, point = pane.grab().toImage(), pane.to_screen(QPointF(x, y)).toPoint()
    return [shot.pixelColor(point.x() + step, point.y()) for step in range(-3, 4)]


def click_image(user, x, y):
    user.click(user.canvas.image_pane.viewport(), user.on_screen(x, y, user.canvas.image_pane))


def copied_batch(user):
    user.press("Copy as code")
    exec(QApplication.clipboard().text(), script := {})
    return next(iter(script["loader"]))


def test_a_box_and_its_row_select_each_other(user, frames):
    user.drop(frames)
    table = user.inspect.boxes.table
    assert [table.model().index(1, column).data() for column in range(5)] == ["16", "8", "16", "16", "y"]
    assert line_at(user, 16, 20).count(GOOD) == 1
    for row in (1, 0):
        click_image(user, 20, 20)
        assert table.currentIndex().row() == row
    user.click(table.viewport(), table.visualRect(table.model().index(1, 4)).center())
    assert (CHOSEN in line_at(user, 32, 20), CHOSEN in line_at(user, 48, 20)) == (True, False)
    click_image(user, 60, 44)
    user.keys("+")
    assert line_at(user, 32, 20).count(GOOD) == 1


def test_bad_boxes_are_crossed_out_and_named(user, tmp_path):
    user.drop(write_frames(tmp_path / "d", {"a": ["1,1,4,4,x", "58,8,-16,32,x", "nan,1,2,3,x", "1,1,1e300,2,x"]}))
    assert BAD in line_at(user, 46, 16)
    user.press("Next bad box")
    assert "The box on line 3 is inverted." in user.text()
    user.press("Next bad box")
    assert "The box on line 4 is not four finite numbers." in user.text()
    user.press("Next bad box")
    assert "The box on line 5 lies outside its image." in user.text()


def test_other_columns_keep_the_work_and_the_sample(user, frames):
    user.drop(frames)
    user.keys("X", "Right")
    user.pick(user.inspect.boxes.columns.columns[0], "y")
    assert user.canvas.image_pane.boxes.corners.tolist() == [[16, 32, 32, 56]]
    user.pick(user.inspect.boxes.columns.form, "two corners")
    assert user.canvas.image_pane.boxes.corners.tolist() == [[16, 32, 16, 24]]
    project = user.workspace.project
    assert (project.source.box_columns, project.corrections.excluded) == ("x1=y,y1=x,x2=w,y2=h", ("a_64x48.yuv",))


def test_what_is_assumed_of_a_frame_can_be_settled(user, frames):
    user.drop(frames)
    fields = user.inspect.viewer.yuv_bar.fields
    assert (fields.format.currentText(), fields.frame_size.placeholderText()[:5]) == ("420p10, assumed", "48x64")
    user.type("7x5", fields.frame_size)
    user.keys("Return")
    assert "no whole number" in user.text()
    user.press("Cancel")
    assert (user.front, fields.frame_size.text(), fields.format.currentText()) == (user.window, "", "420p10, assumed")
    user.type("96x32", fields.frame_size)
    user.keys("Return")
    user.pick(fields.planes, "Y, U and V")
    assert user.inspect.viewer.view.pixels.shape == (96, 32, 3)


def test_frames_with_no_size_open_in_the_dialog_with_boxes_from_elsewhere(user, tmp_path):
    root = write_frames(tmp_path / "d", size="")
    (tmp_path / "tables").mkdir()
    for table in root.glob("*.csv"):
        table.rename(tmp_path / "tables" / table.name)
    user.drop(root)
    assert user.front.yuv.isVisible()
    user.type("48x64", user.front.yuv.frame_size)
    user.pick(user.front.kind, "boxes")
    user.type(str(tmp_path / "tables"), user.front.boxes)
    user.press("Open")
    assert GOOD in line_at(user, 16, 20)
    assert user.color_at(2, 44, user.canvas.image_pane) < (20, 20, 20) < user.color_at(60, 44, user.canvas.image_pane)


def test_two_class_folders_open_as_pairs_with_one_zoom(user, enlargements):
    user.drop(enlargements)
    user.press("Open as picture pairs")
    assert not user.inspect.editor.isVisible()
    for _ in range(2):
        assert [user.color_at(x, 6) for x in (7, 8, 15, 16)] == [RED, GREEN, GREEN, BLUE]
        assert [user.color_at(x, 6, user.canvas.image_pane) for x in (11, 12)] == [RED, GREEN]
        user.keys("+")
    page = user.go_to("Export")
    user.pick(page.settings.choices["sizing"], "fixed")
    user.type("6", page.settings.height_box)
    user.type("6", page.settings.width_box)
    assert [tile.image.width() for tile in page.preview.gallery.tiles] == [24, 96, 6, 24]


def test_classes_that_do_not_pair_up_get_no_offer(user, tmp_path):
    for name in ("ants/one", "ants/two", "bees/three", "bees/four"):
        save(tmp_path / f"d/{name}.png", photo())
    user.drop(tmp_path / "d")
    assert "pair up" not in user.text()


def test_masks_that_are_photos_open_as_targets(user, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (3, 320, 320, 3), np.uint8)
    user.drop(write_pairs(tmp_path / "d", dict(zip("abc", noise, strict=True))))
    assert "masks are photos" in user.text()
    user.press("Open as picture pairs")
    assert user.workspace.focus.sample.target == str(tmp_path / "d/masks/a.png")


def test_exported_boxes_are_previewed_in_their_tiles(user, frames):
    user.drop(frames)
    page = user.go_to("Export")
    user.pick(page.settings.choices["sizing"], "fixed")
    user.type("48", page.settings.height_box)
    user.type("32", page.settings.width_box)
    user.pick(page.settings.choices["fit"], "cut into tiles")
    before, after = (tile.boxes.corners * (tile.image.size().toTuple() * 2) for tile in page.preview.gallery.tiles)
    assert before.round().tolist() == [[8, 4, 48, 36], [16, 8, 32, 24]]
    assert after.round().tolist() == [[8, 4, 32, 36], [16, 8, 32, 24], [33, 4, 49, 36]]


def test_batches_show_moved_boxes_crops_and_targets(user, frames, enlargements):
    user.drop(frames)
    page = user.go_to("Batches")
    gallery, choices = page.batch.gallery, page.loader.choices
    assert not any(choices[name].isVisible() for name in ("processor", "loss", "as_stored"))
    user.add_step(page.steps, "CenterCrop")
    user.type("48", page.steps.cards[0].fields["size"])
    user.pick(choices["collate"], "rois")
    user.type("5", page.loader.roi_sides[0])
    assert "crops [3, 1, 5, 7]" in user.text()
    user.wait_for(lambda: all(tile.image for tile in gallery.tiles))
    assert (gallery.tiles[2].boxes.corners * 48).round().tolist() == [[24, 16, 40, 40]]
    assert (gallery.tiles[1].caption, gallery.tiles[1].image.size().toTuple()) == ("crops · [2, 1, 5, 7]", (17, 7))
    assert copied_batch(user)[1][:, 0].tolist() == [0, 0, 1]

    user.drop(enlargements)
    user.press("Open as picture pairs")
    assert choices["collate"].findText("rois", Qt.MatchFlag.MatchStartsWith) < 0
    user.press("Pad each batch ✓")
    user.wait_for(lambda: all(tile.image for tile in gallery.tiles))
    assert [tile.image.height() for tile in gallery.tiles] == [12, 48, 16, 64]
    assert copied_batch(user)[1].shape == (2, 3, 64, 96)


def test_excluding_the_odd_array_fixes_the_batch(user, tmp_path):
    (tmp_path / "d").mkdir()
    for name, depth in enumerate((16, 14, 16)):
        np.save(tmp_path / f"d/{name}.npy", np.zeros((depth, 192, 144), np.float32))
    user.drop(tmp_path / "d")
    page = user.go_to("Batches")
    user.press("Exclude the odd samples")
    assert page.verdict.title.text() == "The only batch passes."
    assert copied_batch(user)[0].shape == (2, 16, 192, 144)
    scan = page.simulation.setup.scan
    user.type("1", page.loader.batch_size)
    assert page.simulation.setup.scan is scan
    user.go_to("Inspect")
    user.keys("X", "Right", "Right", "X")
    user.go_to("Batches")
    assert "Every sample is excluded" in user.text()


def test_mask2former_is_a_form_of_masks(user, tmp_path):
    user.drop(write_pairs(tmp_path / "d", {"a": stripes([0, 1, 255]), "b": stripes([1])}))
    page = user.go_to("Batches")
    user.pick(page.loader.choices["processor"], "Mask2Former")
    user.pick(page.loader.choices["collate"], "pad")
    user.press("Ignore 255 ✓")
    assert "class_labels as a list of [2], [1]" in user.text()
    user.press("Copy as code")
    assert "IGNORE_INDEX = 255" in QApplication.clipboard().text()

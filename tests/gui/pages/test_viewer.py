import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from inspector.palette import UNMAPPED
from inspector.viewing.spotting import region_of
from tests.files import BLUE, RED, stripes, write_pairs
from tests.findings.cases import Data, blurred

GRAY = (100, 100, 100)


@pytest.fixture
def gray(user, tmp_path):
    masks = {"first": stripes([RED, BLUE]), "second": stripes([BLUE, RED])}
    user.drop(write_pairs(tmp_path / "gray", masks, dict.fromkeys(masks, stripes([GRAY]))))


def test_panes_share_zoom_and_pan_and_keep_them(user, gray):
    fitted = user.on_screen(2, 2)
    user.keys("+")
    user.drag(user.canvas.image_pane.viewport(), QPoint(100, 100), QPoint(160, 120))
    moved = user.on_screen(2, 2)
    assert moved != fitted
    assert (moved - user.on_screen(2, 2, user.canvas.image_pane)).manhattanLength() <= 1
    user.keys("Right")
    assert (user.on_screen(2, 2), user.color_at(8, 6)) == (moved, BLUE)
    user.press("Fit")
    assert user.on_screen(2, 2) == fitted


def test_overlay_and_outline(user, gray):
    pane = user.canvas.image_pane
    user.press("Overlay")
    assert user.color_at(3, 6, pane) == pytest.approx((150, 50, 50), abs=2)
    QTest.keyClick(user.inspect.viewer.opacity, Qt.Key.Key_End)
    assert user.color_at(3, 6, pane) == RED
    user.press("Outline")
    assert [user.color_at(x, 6, pane) for x in (3, 11, 12)] == [GRAY, RED, BLUE]


def test_the_readout_names_position_value_and_class(user, gray):
    for x in (12, 13):
        QTest.mouseMove(user.canvas.mask_pane.viewport(), user.on_screen(x, 4))
    user.settle()
    assert user.window.status.readout.text().split("      ")[:2] == ["x 13   y 4", "stored 0,0,200 → class 0, class 0"]


def test_the_filter(user, gray):
    user.keys("Ctrl+F")
    user.type("SEC")
    assert (user.inspect.samples.count.text(), user.workspace.focus.sample.name) == ("1 of 2", "second")


def test_more_than_256_values_keep_their_colors(user, tmp_path):
    user.drop(write_pairs(tmp_path / "many", {"a": np.arange(600, dtype=np.uint16).reshape(20, 30)}))
    for x, y in ((1, 0), (16, 8), (29, 19)):
        assert user.color_at(x, y) == user.workspace.palette.by_index[30 * y + x].color


def test_an_unreadable_mask_says_why(user, colors):
    (colors / "masks/a.png").write_bytes(b"")
    user.drop(colors)
    assert "a.png: it is empty" in user.canvas.mask_pane.notice


def test_a_rare_class_opens_zoomed_to_its_pixels(user, tmp_path):
    masks = {name: np.zeros((400, 600), np.uint8) for name in "abc"}
    masks["b"][350, 500] = masks["c"][20, 30] = 1
    user.drop(write_pairs(tmp_path / "rare", masks))
    color, whole = user.workspace.palette.by_index[1].color, user.on_screen(0, 0)
    user.go_to("Overview")
    user.press("Show 2 samples")
    assert (user.canvas.viewport.spot.getRect(), user.color_at(500, 350)) == ((500, 350, 1, 1), color)
    user.keys("Right")
    assert user.canvas.viewport.spot.getRect() == (30, 20, 1, 1)
    user.keys("Ctrl+Shift+F")
    assert user.on_screen(0, 0) == whole
    for name, zoomed in (("class 1", True), ("class 0", False)):
        user.click_row(name)
        user.press("Samples")
        assert (user.on_screen(0, 0) != whole) == zoomed


def test_scattered_pixels_are_shown_where_most_are():
    flags = np.zeros((400, 800), bool)
    flags[0, 0] = flags[310:312, 720:723] = True
    assert region_of(flags) == (720, 310, 3, 2)


def test_a_repair_shows_in_the_mask(user, tmp_path):
    data = Data(tmp_path / "data")
    data.masks(blurred)
    user.drop(data.root)
    view, coverage = user.inspect.viewer.view, user.workspace.coverage
    y, x = np.argwhere(coverage.match_entries(view.entries).indices[view.slots] == UNMAPPED)[20].tolist()
    user.press("Repair…")
    user.press("Apply")
    assert "repaired" in user.canvas.mask_pane.caption
    assert user.color_at(x, y) in [label.color for label in user.workspace.palette.classes]
    user.canvas.viewport.point_at(QPointF(x, y))
    assert "→ repaired to class" in user.window.status.readout.text()
    user.keys("Ctrl+Z")
    assert "repair" not in user.canvas.mask_pane.caption


def test_ignored_pixels_are_checkered_to_tell_them_from_a_dark_class(user, tmp_path):
    user.drop(write_pairs(tmp_path / "dark", {"a": stripes([0, 1, 255])}))
    image = user.canvas.mask_pane.grab().toImage()
    points = [user.on_screen(x, 6) for x in (3, 19)]
    assert [len({image.pixel(point + QPoint(step, 0)) for step in range(12)}) for point in points] == [1, 2]

"""The tools on the Inspect page, by what the panes show and what the saved project exports."""

from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from skimage.draw import polygon2mask

import inspector
from inspector.gui.correcting.strokes import SIZES, Segment, region_of
from inspector.gui.pages.inspect import viewer
from tests.files import BLUE, GREEN, RED, snapshot
from tests.gui.correcting.painting import (
    FLAG,
    MIDDLE,
    PATH,
    RIGHT,
    SIZE,
    exported,
    flags,
    hold,
    indices,
    let_go,
    painted,
    shown,
    start,
    steps,
    stroke,
    swept,
)


def test_a_stroke_covers_the_pixels_near_its_path():
    random = np.random.default_rng(0)
    for _ in range(150):
        points = random.integers(-10, 50, (random.integers(1, 4), 2)) // random.choice([1, 25]) * random.choice([1, 2])
        width, got = int(random.choice(SIZES[:8])), np.zeros((30, 40), bool)
        path = points[:, ::-1].tolist()
        region = region_of([Segment(*ends, width) for ends in pairwise(path[:1] + path)], got.shape)
        got[region.window] = region.bitmap
        assert (got >= swept(points, width - 1e-6, got.shape)).all()
        assert (got <= swept(points, width + 1e-6, got.shape)).all()


def test_a_stroke_shows_as_it_is_drawn_and_is_one_step(user, editor, tmp_path, monkeypatch):
    files, wanted = snapshot(tmp_path / "flags"), painted(FLAG, swept(PATH, 17), BLUE)
    monkeypatch.setattr(viewer, "view_sample", None)  # Nothing may be decoded again.
    user.canvas.zoom(0.9)
    zoom = user.canvas.viewport.chosen_zoom
    hold(user, PATH)
    is_clear = ~swept(PATH[-1:], 24)  # The brush's outline lies there.
    assert (shown(user) == wanted)[is_clear].all()
    assert steps(user) == []
    let_go(user, PATH[-1])
    assert (shown(user) == wanted)[is_clear].all()
    assert (exported(user) == indices(user, wanted)).all()
    assert (len(steps(user)), user.canvas.mask_pane.badge) == (1, "corrected")
    user.keys("Ctrl+Z")
    assert (shown(user) == FLAG)[is_clear].all()
    assert (user.canvas.viewport.chosen_zoom, user.canvas.mask_pane.badge) == (zoom, "")
    assert snapshot(tmp_path / "flags") == files


@pytest.mark.parametrize("mode", ["1", "2", "3", "4"])
def test_the_image_pane_paints_in_every_mode(user, editor, mode):
    user.keys(f"Alt+{mode}", "[", "[")
    pane = user.canvas.image_pane
    hold(user, PATH, pane)
    red, _, blue = user.color_at(10, 10, pane)
    assert (red, blue > 50) == (0, True)
    let_go(user, PATH[-1], pane)
    assert (exported(user) == indices(user, painted(FLAG, swept(PATH, 9), BLUE))).all()


def test_paint_goes_only_over_one_class_and_the_eraser_brings_back_the_stored_one(user, editor):
    user.keys("L")
    stroke(user, (50, 30), button=RIGHT)
    stroke(user, (5, 30))
    user.keys("P")
    wanted = painted(FLAG, swept(PATH, 17) & (FLAG == GREEN).all(axis=2), RED)
    hold(user, PATH)
    assert (shown(user) == wanted)[~swept(PATH[-1:], 24)].all()
    let_go(user, PATH[-1])
    assert (exported(user) == indices(user, wanted)).all()
    user.keys("E")
    rub = [(50, 0), (50, 59)]
    wanted = np.where(swept(rub, 17)[..., None], FLAG, wanted)
    hold(user, rub)
    assert (shown(user) == wanted)[:45].all()
    let_go(user, rub[-1])
    assert (exported(user) == indices(user, wanted)).all()


def test_polygon_and_fill(user, editor):
    corners = [(5, 5), (70, 14), (31, 52)]
    user.keys("3")
    for corner in (*corners[:2], (110, 50)):
        stroke(user, corner)
    stroke(user, (1, 1), button=RIGHT)
    stroke(user, corners[2])
    pane = user.canvas.mask_pane
    places = [pane.to_image(user.on_screen(*corner).toPointF()) for corner in corners]
    user.keys("N")
    wanted = painted(FLAG, polygon2mask(SIZE, [(own.y() - 0.5, own.x() - 0.5) for own in places]), BLUE)
    assert (exported(user) == indices(user, wanted)).all()
    user.keys("F", "Q")
    user.type("ign")
    user.keys("Return")
    stroke(user, (100, 30))
    wanted[:, 80:] = 0
    assert (exported(user) == indices(user, wanted)).all()
    assert len(user.workspace.palette.classes) == 3  # N did not also add a class.


@pytest.mark.parametrize("key", ["Esc", "Right", "K", "Ctrl+2"])
def test_a_stroke_that_is_broken_off_lands_nowhere(user, editor, key):
    hold(user, PATH)
    user.keys(key)
    let_go(user, PATH[-1])
    user.keys("Ctrl+1")
    assert steps(user) == []
    assert (shown(user) == FLAG)[~swept(PATH[-1:], 24)].all()


def test_space_and_the_middle_button_pan(user, editor):
    before = user.on_screen(0, 0)
    stroke(user, (10, 10), (20, 10), button=MIDDLE)
    between = user.on_screen(0, 0)
    QTest.keyPress(user.window.focusWidget(), Qt.Key.Key_Space)
    stroke(user, (10, 10), (20, 10))
    QTest.keyRelease(user.window.focusWidget(), Qt.Key.Key_Space)
    assert before.x() < between.x() < user.on_screen(0, 0).x()
    assert steps(user) == []
    stroke(user, (10, 10))
    assert len(steps(user)) == 1


def test_the_stored_mask_shows_while_a_key_is_held_and_revert_brings_it_back(user, editor):
    stroke(user, *PATH)
    user.keys("K")
    QTest.keyPress(user.window.focusWidget(), Qt.Key.Key_H)
    assert (user.color_at(12, 12), user.canvas.mask_pane.badge) == (RED, "before")
    QTest.keyRelease(user.window.focusWidget(), Qt.Key.Key_H)
    assert user.color_at(12, 12) == BLUE
    user.press("Before")
    assert user.color_at(12, 12) == RED
    user.press("Before")
    user.press("Revert")
    assert (user.color_at(12, 12), inspector.find(user.workspace.document.path, corrected=True)) == (RED, [])


def test_keys_go_back_to_their_actions_outside_the_mode(user, editor):
    user.keys("3")
    assert not user.window.commands["overlay"].isChecked()
    user.keys("K", "3")
    assert user.window.commands["overlay"].isChecked()
    user.keys("?")
    assert {"E, 1", "Eraser"} <= set(user.text().splitlines())


def test_the_class_follows_the_palette_and_an_undo_shows_its_sample(user, editor):
    user.click_row(user.classes()[user.workspace.palette.mapping[GREEN]])
    stroke(user, (10, 10))
    user.keys("Right", "Right", "Ctrl+Z")
    assert user.workspace.focus.sample.name == "a"
    user.keys("Ctrl+Y")
    assert user.color_at(12, 12) == GREEN


def test_a_stroke_whose_release_was_lost_ends_where_it_was(user, editor):
    hold(user, PATH[:2])
    QTest.mouseRelease(user.window.statusBar(), Qt.MouseButton.LeftButton)
    QTest.mouseMove(user.canvas.mask_pane.viewport(), user.on_screen(*PATH[2]))
    assert (exported(user) == indices(user, painted(FLAG, swept(PATH[:2], 17), BLUE))).all()


def test_edits_of_whole_masks_take_the_selection(user, tmp_path):
    user.drop(flags(tmp_path / "flags"))
    commands = user.window.commands
    user.keys("5", "Ctrl+A")
    commands["mirror"].trigger()
    user.press("Change 3 masks")
    assert (exported(user, "c") == indices(user, FLAG[:, ::-1])).all()
    commands["revert"].trigger()
    user.press("Change 3 masks")
    commands["shift"].trigger()
    user.settle()
    user.type("7")
    assert np.argmax(user.color_at(43, 30, user.front.pane)) == 0
    user.keys("Return")
    shifted = np.pad(FLAG, ((0, 0), (7, 0), (0, 0)), "edge")[:, :-7]
    assert (exported(user, "b") == (before := indices(user, shifted))).all()
    commands["swap"].trigger()
    user.press("Change 3 masks")
    assert (exported(user) == np.array([1, 0, 2])[before]).all()
    assert [step.split()[0] for step in steps(user)] == ["Mirror", "Revert", "Shift", "Swap"]


def test_specks_are_removed_from_the_mask_in_sight(user, editor):
    user.keys(*["["] * 5)
    stroke(user, (10, 10))
    stroke(user, (20, 10), (20, 40))
    user.window.commands["specks"].trigger()
    user.type("9")
    user.press("Change 1 mask")
    assert (exported(user) == indices(user, painted(FLAG, swept([(20, 10), (20, 40)], 3), BLUE))).all()


def test_no_move_of_a_stroke_is_dropped(user, tmp_path, monkeypatch):
    """Qt only drops moves that come from a real display, so this looks at its setting."""
    compression = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
    editor = start(user, flags(tmp_path / "flags"))
    monkeypatch.setattr(editor, "_compresses", True)
    for key, compresses in (("Z", True), ("P", False), ("F", True), ("3", False), ("K", True)):
        user.keys(key)
        assert QApplication.testAttribute(compression) == compresses

"""The tools on the Inspect page, by what the panes show and what the saved project exports."""

import json
from itertools import pairwise

import nibabel
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from skimage.draw import polygon2mask

import inspector
from inspector.correcting.edits import MoveMask
from inspector.dataset.masks.moves import Move
from inspector.gui.correcting.strokes import SIZES, Segment, region_of
from inspector.gui.pages.inspect import viewer
from inspector.palette import edits
from inspector.project import document
from tests.correcting import projects
from tests.files import BLUE, GREEN, RED, photo, save, snapshot, stripes, write_pairs
from tests.gui.correcting.painting import (
    FLAG,
    MIDDLE,
    RIGHT,
    SIZE,
    choose,
    exported,
    flags,
    hold,
    indices,
    let_go,
    painted,
    shown,
    start,
    stroke,
    swept,
)

PATH = [(10, 10), (100, 45), (60, 12)]


@pytest.fixture
def editor(user, tmp_path):
    editor = start(user, flags(tmp_path / "flags"))
    choose(user, BLUE)
    return editor


def steps(user):
    return [step.label for step in user.workspace.document.done]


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


def test_a_smaller_mask_is_painted_where_its_image_is_seen(user, tmp_path):
    root = flags(tmp_path / "flags")
    save(root / "masks/a.png", FLAG[::2, ::2])
    start(user, root, "[", "[")
    choose(user, BLUE)
    stroke(user, (20, 20), (60, 40), pane=user.canvas.image_pane)
    wanted = painted(FLAG[::2, ::2], swept([(10, 10), (30, 20)], 9, (30, 60)), BLUE)
    assert (shown(user)[::2, ::2] == wanted)[:, :20].all()
    user.keys("K")
    assert (shown(user, size=(30, 60)) == wanted)[:, :50].all()


def test_a_transposed_mask_is_painted_at_its_new_size(user, tmp_path):
    root = flags(tmp_path / "flags")
    save(root / "masks/a.png", FLAG.transpose(1, 0, 2))
    start(user, root)
    user.window.commands["transpose"].trigger()
    choose(user, BLUE)
    stroke(user, *PATH)
    assert (exported(user) == indices(user, painted(FLAG, swept(PATH, 17), BLUE))).all()


def test_an_image_that_exif_turns_is_painted_upright(user, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    for name in "ab":
        save(tmp_path / f"turned/images/{name}.jpg", photo(SIZE[::-1], ord(name)), exif=exif)
        save(tmp_path / f"turned/masks/{name}.png", FLAG)
    start(user, tmp_path / "turned")
    choose(user, BLUE)
    stroke(user, *PATH, pane=user.canvas.image_pane)
    assert (exported(user) == indices(user, painted(FLAG, swept(PATH, 17), BLUE))).all()


def test_a_drawn_mask_is_painted(user, tmp_path):
    save(tmp_path / "coco/a.png", photo(SIZE))
    square = {"id": 1, "image_id": 1, "category_id": 1, "segmentation": [[80, 5, 110, 5, 110, 30, 80, 30]]}
    image = {"id": 1, "file_name": "a.png", "height": SIZE[0], "width": SIZE[1]}
    document = {"images": [image], "annotations": [square], "categories": [{"id": 1, "name": "cat"}]}
    (tmp_path / "coco/instances.json").write_text(json.dumps(document))
    start(user, tmp_path / "coco", "Q")
    user.type("cat")
    user.keys("Return")
    stroke(user, *PATH)
    wanted = swept(PATH, 17)
    wanted[5:30, 80:110] = True
    assert (exported(user) == wanted).all()
    assert user.color_at(12, 12) == user.color_at(100, 10)


def test_only_the_slice_in_sight_is_painted(user, tmp_path):
    for folder, page in (("images", photo(SIZE, channels=1)), ("masks", stripes([0, 1, 2], SIZE))):
        (tmp_path / "stacks" / folder).mkdir(parents=True)
        volume = nibabel.Nifti1Image(np.dstack([page] * 4), np.eye(4))
        nibabel.save(volume, tmp_path / f"stacks/{folder}/case.nii.gz")
    start(user, tmp_path / "stacks", "Q")
    user.type("2")
    user.keys("Return")
    stroke(user, *PATH)
    found = inspector.find(user.workspace.document.path, corrected=True)
    assert [own.name for own in found] == [user.workspace.focus.sample.name]
    assert user.color_at(12, 12) == user.color_at(110, 5)
    user.keys("Right")
    assert user.color_at(12, 12) != user.color_at(110, 5)


def test_a_stroke_whose_release_was_lost_ends_where_it_was(user, editor):
    hold(user, PATH[:2])
    QTest.mouseRelease(user.window.statusBar(), Qt.MouseButton.LeftButton)
    QTest.mouseMove(user.canvas.mask_pane.viewport(), user.on_screen(*PATH[2]))
    assert (exported(user) == indices(user, painted(FLAG, swept(PATH[:2], 17), BLUE))).all()


def test_a_stroke_on_a_repaired_mask_shows_at_once(user, tmp_path):
    for name in "abcd":
        save(tmp_path / f"jpeg/images/{name}.png", photo(SIZE, ord(name)))
        save(tmp_path / f"jpeg/masks/{name}.jpg", np.tril(np.full(SIZE, 255, np.uint8), 30), quality=70)
    editor = start(user, tmp_path / "jpeg", "L")
    user.workspace.set("Repair", {"export.unmapped": "repair"})
    stroke(user, (5, 50))
    user.keys("P")
    before, color = exported(user), user.color_at(5, 30)
    hold(user, [(100, 8), (60, 8)])
    let_go(user, (60, 8))
    assert (user.color_at(98, 8), "repaired" in user.canvas.mask_pane.caption) == (color, True)
    assert (exported(user) == np.where(swept([(100, 8), (60, 8)], 17), editor.session.index, before)).all()
    editor.session.choose_class(user.workspace.palette.ignore_index)  # The masks now hold a value more than the scan.
    stroke(user, (20, 40))
    assert user.color_at(22, 42) != color


def test_more_than_256_classes(user, tmp_path):
    mask = stripes(range(300), (60, 300), np.uint16)
    start(user, write_pairs(tmp_path / "many", {"a": mask, "b": mask}), "Alt+2", "Q")
    user.type("299")
    user.keys("Return")
    hold(user, [(20, 20), (100, 20)])
    assert user.color_at(50, 20) == user.workspace.palette.by_index[299].color
    let_go(user, (100, 20))
    assert (exported(user)[20, 25:95] == 299).all()


def test_a_stale_or_unreadable_mask_says_why(user, editor, tmp_path):
    stroke(user, *PATH)
    save(tmp_path / "flags/masks/a.png", FLAG[:, ::-1])
    (tmp_path / "flags/masks/b.png").write_bytes(b"broken")
    user.keys("F5")
    user.wait_for(lambda: user.workspace.scan.is_decoded)
    stroke(user, *PATH)
    assert ("changed since it was corrected" in user.text(), len(steps(user))) == (True, 1)
    user.press("Revert")
    assert user.color_at(115, 5) == RED
    user.keys("Right")
    stroke(user, (0, 0))
    assert ("b.png" in editor.status, len(steps(user))) == (True, 2)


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


@pytest.mark.parametrize("change", ["classes", "mask"])
def test_a_stroke_is_refused_if_another_program_has_changed_what_it_went_by(user, editor, change):
    stroke(user, (5, 50))
    path = user.workspace.document.path
    hold(user, PATH)
    if change == "classes":
        projects.edit_palette(path, lambda palette: edits.swap(palette, 0, 2))
    else:
        projects.edit(path, "a", MoveMask(Move(2)))
    expected = exported(user)
    let_go(user, PATH[-1])
    user.settle()
    assert "Another program" in user.text()
    assert np.array_equal(exported(user), expected)


def test_edits_with_one_label_do_not_displace_each_other(user, editor):
    for sample in user.workspace.dataset.samples:
        user.workspace.edit_masks("Mirror", {sample.image: MoveMask(Move(2))})
    user.settle()
    for name in "abc":
        assert np.array_equal(exported(user, name), indices(user, FLAG[:, ::-1]))


def test_an_edit_that_reopening_cuts_off_says_so(user, editor):
    workspace = user.workspace
    workspace.edit_masks("Mirror", {workspace.dataset.samples[0].image: MoveMask(Move(2))})
    workspace.adopt(workspace.document, workspace.dataset)
    user.settle()
    assert "has changed none" in user.text()
    assert not workspace.project.corrections.masks


def test_no_move_of_a_stroke_is_dropped(user, tmp_path, monkeypatch):
    """Qt only drops moves that come from a real display, so this looks at its setting."""
    compression = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
    editor = start(user, flags(tmp_path / "flags"))
    monkeypatch.setattr(editor, "_compresses", True)
    for key, compresses in (("Z", True), ("P", False), ("F", True), ("3", False), ("K", True)):
        user.keys(key)
        assert QApplication.testAttribute(compression) == compresses


@pytest.mark.parametrize("step", ["stroke", "rename"])
def test_a_step_that_waited_for_a_script_leaves_its_paint_a_class(user, editor, monkeypatch, step):
    workspace, lock = user.workspace, document.locked

    def after_a_script(path):
        monkeypatch.setattr(document, "locked", lock)
        inspector.paint(path, "b", np.ones(SIZE, bool), 255)
        return lock(path)

    stroke(user, (5, 50))
    monkeypatch.setattr(document, "locked", after_a_script)
    if step == "stroke":
        editor.session.choose_class(255)
        stroke(user, *PATH)
    else:
        workspace.edit_palette("Rename", lambda palette: edits.rename(palette, 0, "street"))
    user.settle()
    assert "Another program" in user.text()
    assert (exported(user, "b") == 255).all()

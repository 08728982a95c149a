import numpy as np
from PySide6.QtWidgets import QApplication

from tests.dataset.test_decoding import tagged
from tests.files import BLUE, GREEN, RED, photo, save, stripes, write_pairs


def test_switching_the_mask_set_keeps_the_work_on_each(user, colors):
    for sample in ("a", "b", "c"):
        save(colors / f"ids/{sample}.png", stripes([0, 2, 3]))
    user.drop(colors)
    assert "Which masks are the labels? Our guess: ids." in user.text()
    user.click_row("class 3")
    user.keys("I")
    user.choose(user.window.mask_sets.menu(), "masks")
    assert user.color_at(5, 6) == RED
    user.choose(user.window.mask_sets.menu(), "ids")
    assert user.workspace.palette.ignore == (3,)


def test_the_dialog_takes_patterns_when_inference_fails(user, tmp_path):
    save(tmp_path / "d/images/catx.png", photo())
    save(tmp_path / "d/masks/ycat.png", stripes([RED, BLUE]))
    user.drop(tmp_path / "d")
    assert not user.front.open_button.isEnabled()
    user.type("*x.png", user.front.image_pattern)
    user.type("y*.png", user.front.mask_pattern)
    user.press("Open")
    assert user.color_at(5, 6) == RED


def test_class_folders_show_as_a_grid(user, tmp_path):
    for name in ("ants/1", "ants/2", "bees/1"):
        save(tmp_path / f"d/{name}.jpg", photo())
    user.drop(tmp_path / "d")
    table = user.inspect.labels.table
    assert user.inspect.viewer.grid.isVisible()
    user.click(table.viewport(), table.visualItemRect(table.topLevelItem(1)).center())
    assert (user.inspect.samples.count.text(), user.workspace.focus.sample.name) == ("1 of 3", "bees/1")


def test_bands_can_be_chosen(user, tmp_path):
    save(tmp_path / "d/masks/a.png", stripes([0, 1]))
    (tmp_path / "d/images").mkdir()
    np.save(tmp_path / "d/images/a.npy", stripes([(9000, 0, 0, 0, 0), (0, 0, 0, 0, 9000)], dtype=np.uint16))
    user.drop(tmp_path / "d")
    pane = user.canvas.image_pane
    assert [user.color_at(x, 6, pane) for x in (5, 20)] == [(255, 0, 0), (0, 0, 0)]
    user.type("5", user.inspect.viewer.image_controls.bands[2])
    user.wait_for(lambda: user.color_at(20, 6, pane) == (0, 0, 255))


def test_the_orientation_is_a_choice_where_sizes_cannot_tell(user, tmp_path):
    root = write_pairs(tmp_path / "d", {"a": stripes([0, 1])})
    save(root / "images/a.png", stripes([RED, BLUE]), exif=tagged(3))
    user.drop(root)
    assert user.color_at(5, 6, user.canvas.image_pane) == RED
    user.pick(user.inspect.viewer.image_controls.orientation, "turned")
    assert user.color_at(5, 6, user.canvas.image_pane) == BLUE


def test_a_pasted_dict_becomes_the_palette(user, colors):
    user.drop(colors)
    QApplication.clipboard().setText(f"COLORS = {{'road': {RED}, 'tree': {GREEN}, 'sky': {BLUE}}}")
    user.keys("Ctrl+Shift+V")
    assert user.classes() == {0: "road", 1: "tree", 2: "sky"}

import os
import subprocess
import sys

import numpy as np
from PySide6.QtWidgets import QFileDialog

from inspector import Palette
from inspector.gui.shell.opener import Start
from tests.files import BLUE, GREEN, RED, read, stripes
from tests.gui.user import CONTROL


def test_open_click_rename_merge_undo_export(user, colors, tmp_path):
    user.keys("Ctrl+Shift+O")
    user.type(str(colors / "images"), user.front.images)
    user.type(str(colors / "masks"), user.front.masks)
    assert "3 pairs" in user.text()
    user.press("Open")
    user.keys("Right", "Right")
    assert [user.color_at(x, 6) for x in (5, 15, 25)] == [RED, GREEN, BLUE]

    user.click_pixel(5, 6)
    user.keys("F2")
    user.type("<b>road</b>")
    user.keys("Return")
    assert user.classes() == {0: "class 0", 1: "class 1", 2: "<b>road</b>"}

    user.drag_row("class 1", onto="<b>road</b>")
    assert [user.color_at(x, 6) for x in (5, 15, 25)] == [RED, RED, BLUE]
    user.keys("Ctrl+Z")
    assert [user.color_at(x, 6) for x in (5, 15, 25)] == [RED, GREEN, BLUE]
    user.click_row("class 0")
    user.click_pixel(15, 6, CONTROL)
    user.press("Merge")
    assert [user.color_at(x, 6) for x in (5, 15, 25)] == [RED, BLUE, BLUE]

    page = user.go_to("Export")
    user.type(str(tmp_path / "out"), page.destination.field)
    user.press("Export")
    assert "Exported 3 samples" in user.text()
    assert np.array_equal(read(tmp_path / "out/masks/c.png"), stripes([2, 0, 0], (12, 30)))
    assert Palette.load(tmp_path / "out/mapping.json").by_index[2].name == "<b>road</b>"


def test_the_first_start_shows_the_demo_and_offers_its_preset(user):
    user.window.opener.start(Start())
    user.settle()
    assert "generated demo" in user.text()
    user.press("Use it")
    assert (len(user.classes()), user.classes()[13]) == (19, "car")


def test_a_kill_loses_no_edit(user, colors):
    script = (
        "import os, sys; from PySide6.QtWidgets import QApplication; from tests.gui.user import User\n"
        "user = User(QApplication()); user.drop(sys.argv[1]); user.click_row('class 1'); user.keys('I'); os._exit(9)"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", script, colors], env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        ).returncode
        == 9
    )
    user.window.opener.start(Start())
    user.settle()
    assert user.workspace.palette.ignore == (GREEN,)


def test_a_saved_project_follows_its_moved_dataset(user, colors, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "work.inspector"), ""))
    user.drop(colors)
    user.keys("Ctrl+S")
    user.click_row("class 1")
    user.keys("I")
    moved = colors.rename(tmp_path / "moved")
    user.drop(tmp_path / "work.inspector")
    user.type(str(moved), user.front.images)
    user.press("Open")
    assert (user.workspace.dataset.name, user.workspace.palette.ignore) == ("moved", (GREEN,))


def test_a_bad_folder_leaves_the_last_view(user, colors, tmp_path):
    user.drop(colors)
    (tmp_path / "empty").mkdir()
    user.drop(tmp_path / "empty")
    user.press("Cancel")
    assert "empty" in user.window.banner.message.text()
    assert user.color_at(5, 6) == RED

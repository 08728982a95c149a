"""What any desktop program is expected to do."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

import inspector
from tests.files import RED, read, stripes, write_pairs
from tests.gui.user import User


def test_recent_folders_open_with_their_work(user, colors, tmp_path):
    user.drop(colors)
    user.click_row("class 1")
    user.keys("I")
    user.drop(write_pairs(tmp_path / "R&D", {"a": stripes([0, 1])}))
    user.choose_recent(str(colors))
    assert (user.workspace.dataset.name, len(user.workspace.palette.ignore)) == ("colors", 1)
    user.choose_recent(str(tmp_path / "R&&D"))
    assert user.workspace.dataset.name == "R&D"


def test_the_arrangement_is_remembered(user, colors, qapp):
    earlier = User(qapp)
    earlier.drop(colors)
    earlier.press("Stacked")
    earlier.inspect.panels.moveSplitter(300, 1)
    earlier.leave()
    later = User(qapp)
    later.drop(colors)
    assert (later.window.commands["stacked"].isChecked(), later.inspect.panels.sizes()[0]) == (True, 300)
    later.leave()


def test_paths_are_copied_and_shown(user, colors, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    monkeypatch.setattr("inspector.gui.pages.inspect.sample_commands.sys", type("Linux", (), {"platform": "linux"}))
    user.drop(colors)
    user.keys("Right", "Ctrl+Shift+C")
    assert QApplication.clipboard().text() == str(colors / "images/b.png")
    for action in user.canvas.actions()[1:3]:
        action.trigger()
    assert (QApplication.clipboard().text(), opened) == (str(colors / "masks/b.png"), [(colors / "images").as_posix()])


def test_the_view_is_saved_but_never_into_the_dataset(user, colors, tmp_path, monkeypatch):
    user.drop(colors)
    for folder in (tmp_path, colors):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, folder=folder: (str(folder / "view"), ""))
        user.keys("Ctrl+P")
    assert (read(tmp_path / "view.png")[..., :3] == RED).all(axis=2).mean() > 0.01
    assert not (colors / "view.png").exists()
    assert "read-only here" in user.text()


def test_about_names_the_version(user):
    user.window.commands["about"].trigger()
    user.settle()
    assert inspector.__version__ in user.text()
    user.press("Close")


@pytest.mark.parametrize("command", ["about", "explain", "keys", "open_pairs"])
def test_a_dialog_has_room_for_its_text(user, command):
    user.window.commands[command].trigger()
    user.settle()
    labels = [label for label in user.front.findChildren(QLabel) if label.isVisible() and label.text()]
    assert labels
    assert [label.text() for label in labels if label.height() < label.heightForWidth(label.width())] == []
    user.keys("Escape")


def test_steps_are_dragged_into_order(user, colors):
    user.drop(colors)
    steps = user.go_to("Batches").steps
    for name in ("Resize", "Pad", "CenterCrop"):
        user.add_step(steps, name)
    first, last = steps.cards[0], steps.cards[-1]
    user.drag(first, QPoint(4, 4), first.mapFromGlobal(last.mapToGlobal(last.rect().bottomLeft())))
    assert [step.name for step in user.workspace.project.pipeline.steps] == ["Pad", "CenterCrop", "Resize"]


def test_tab_leads_from_pasted_code_to_the_buttons(user, colors):
    user.drop(colors)
    page = user.go_to("Batches")
    user.press("Paste code")
    user.type("Resize(8)", user.front.code)
    user.keys("Tab")
    assert (user.front.code.toPlainText(), user.front.code.hasFocus()) == ("Resize(8)", False)
    user.press("Use these steps")
    assert len(page.steps.cards) == 1

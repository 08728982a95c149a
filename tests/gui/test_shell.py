"""The window's frame stays still, names its steps, and arranges the panes."""

import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QWidget

from inspector.dataset.corrections import Corrections
from inspector.dataset.marks import Marks
from inspector.palette import edits
from inspector.storage import data_folder
from inspector.work import Work
from tests.files import save, stripes, write_pairs
from tests.gui.user import User

WIDE, SQUARE = (30, 120), (60, 60)


def dataset(root, size):
    return write_pairs(root, {name: stripes([0, 1, 2], size) for name in "abc"})


def mode(user):
    return user.window.commands.checked("side", "stacked", "overlay", "outline")


def test_a_banner_moves_nothing(user, colors):
    user.drop(colors)
    user.window.banner.hide()
    widgets = [widget for widget in user.window.findChildren(QWidget) if widget.isVisible()]
    before = [widget.geometry() for widget in widgets]
    offers = {f"Open the mask set number {number}": list for number in range(5)}
    user.window.banner.inform("A long message. " * 20, offers)
    user.settle()
    assert [widget.geometry() for widget in widgets] == before
    banner = user.window.banner
    for part in banner.findChildren(QWidget):
        assert not part.isVisible() or banner.rect().contains(part.mapTo(banner, part.rect().bottomRight()))


def test_news_goes_when_the_user_moves_on_and_a_problem_stays(user, colors):
    user.drop(colors)
    for signal, stays in ((user.workspace.news, False), (user.workspace.problem, True)):
        signal.emit("A message")
        user.keys("Right")
        assert user.window.banner.isVisible() == stays


def test_the_banner_of_a_question_goes_once_the_question_is_in_sight(user, tmp_path):
    root = dataset(tmp_path / "data", SQUARE)
    for name in "abc":
        save(root / f"labels/{name}.png", stripes([1, 0], SQUARE))
    user.drop(root)
    assert "Which masks" in user.window.banner.message.text()
    user.go_to("Overview")
    assert user.window.banner.isHidden()


def test_the_tabs_and_undo_stay_put_and_the_step_is_named(user, tmp_path):
    user.drop(dataset(tmp_path / "data", SQUARE))
    window, undo = user.window, user.window.commands["undo"]

    def places():
        return [window.tabs.mapTo(window, window.tabs.tabRect(3).topLeft()), undo.associatedObjects()[-1].geometry()]

    undo_button, redo_button = (window.commands[name].associatedObjects()[-1] for name in ("undo", "redo"))
    tabs, badge = places()[0], window.badge.text()
    assert undo_button.size() == redo_button.size()
    user.workspace.edit_palette("Ignore R&D", lambda palette: edits.ignore(palette, [1]))
    user.settle()
    assert (badge, window.badge.text(), places()[0]) == ("✓", "1", tabs)
    assert undo.text() == undo_button.text() == "Undo: Ignore R&&D"
    user.point_at(undo_button.mapTo(window, QPoint(5, 5)))
    before = places()
    user.keys("Ctrl+Z")
    assert (places(), window.status.readout.text()) == (before, "Undone: Ignore R&D")
    user.point_at(window.tabs.mapTo(window, QPoint(5, 5)))
    assert (undo_button.text(), redo_button.text()) == ("Undo", "Redo: Ignore R&&D")
    assert (undo.text(), window.commands["redo"].text()) == ("Undo", "Redo: Ignore R&&D")


def test_a_gap_in_the_indices_puts_no_badge_on_samples(user, tmp_path):
    user.drop(write_pairs(tmp_path / "data", {"a": stripes([0, 1, 7]), "b": stripes([0, 7]), "c": stripes([0, 1])}))
    review, first = user.window.review, user.workspace.dataset.samples[0]
    assert [finding.code for finding in review.findings_of(first)] == ["index-gap"]
    assert review.badges_of(first) == []


def test_panes_stack_for_wide_images_until_the_user_chooses(user, tmp_path):
    wide, square = dataset(tmp_path / "wide", WIDE), dataset(tmp_path / "square", (90, 60))
    user.drop(wide)
    assert user.canvas.mask_pane.y() > user.canvas.image_pane.y()
    user.drop(square)
    assert mode(user) == "side"
    user.keys("1")
    user.drop(wide)
    assert mode(user) == "side"


@pytest.mark.parametrize(
    ("stored", "size", "expected"),
    [
        ({"panes": "side"}, WIDE, "stacked"),
        ({"panes": "stacked"}, (90, 60), "stacked"),
        ({"panes": "overlay"}, WIDE, "overlay"),
        ({"panes": "side", "automatic": False}, WIDE, "side"),
        ({"panes": "stacked", "automatic": True}, (90, 60), "side"),
    ],
)
def test_a_stored_arrangement_opens(user, qapp, tmp_path, stored, size, expected):
    data_folder().mkdir(parents=True, exist_ok=True)
    arrangement = {"version": 1, "geometry": "", "panels": [300, 560, 400], **stored}
    (data_folder() / "window.json").write_text(json.dumps(arrangement))
    later = User(qapp)
    later.drop(dataset(tmp_path / "data", size))
    assert mode(later) == expected
    later.leave()


def test_another_mask_set_keeps_the_sample_and_the_zoom(user, tmp_path):
    root = dataset(tmp_path / "data", SQUARE)
    for name in "abc":
        save(root / f"labels/{name}.png", np.rot90(stripes([0, 1], SQUARE)))
    user.drop(root)
    user.keys("Right", "+", "+")
    user.drag(user.canvas.mask_pane.viewport(), QPoint(100, 100), QPoint(160, 130))
    before, mask = user.on_screen(20, 20), user.workspace.focus.sample.mask
    user.choose(user.window.mask_sets.menu(), user.workspace.dataset.mask_sets[1])
    shown = user.inspect.viewer.view.sample
    assert (shown.name, shown.mask != mask, user.on_screen(20, 20)) == ("b", True, before)
    user.drop(dataset(tmp_path / "other", SQUARE))
    assert user.canvas.viewport.chosen_zoom is None


def test_the_first_window_leaves_room_for_its_title_bar(user):
    first = type(user.window)(Work())
    assert first.height() <= QApplication.primaryScreen().availableSize().height() - 40
    first.deleteLater()


def test_the_demo_says_what_it_is_above_the_page_until_the_user_moves_on(user):
    user.window.commands["open_demo"].trigger()
    user.settle()
    banner = user.window.banner
    assert banner.isVisible()
    assert banner.geometry().bottom() < user.window.centralWidget().y()
    user.go_to("Overview")
    assert banner.isHidden()


def test_the_top_bar_counts_exclusions_and_spells_out_the_step(user, colors):
    user.drop(colors)
    user.press("Exclude")
    assert "3 pairs, 1 excluded" in user.text()
    user.press("Undo")
    assert "excluded" not in user.text()
    user.workspace.set("Move traffic light to construction", {"strict": True})
    assert user.window.commands["undo"].iconText() == "Undo: Move traffic light to construction"


def test_another_mask_set_is_ticked_and_offers_to_copy_the_work_on_samples(user, tmp_path):
    root = dataset(tmp_path / "data", SQUARE)
    for name in "abc":
        save(root / f"labels/{name}.png", np.rot90(stripes([0, 1], SQUARE)))
    user.drop(root)
    workspace, menu, (first, second) = user.workspace, user.window.mask_sets.menu(), user.workspace.dataset.mask_sets
    marks = Marks({"dark": ("images/a.png", "images/gone.png")}, {"images/b.png": "blurred"}, ("images/a.png",))
    corrections = Corrections(excluded=("images/c.png",), moved={"val": ("images/b.png",)})
    workspace.set("Mark", {"marks": marks, "corrections": corrections})
    user.choose(menu, second)
    assert f"Yours stayed with {first}." in user.window.banner.message.text()
    assert not workspace.project.marks
    user.press("Copy them here")
    assert workspace.project.marks == Marks({"dark": ("images/a.png",)}, marks.notes)
    assert workspace.project.corrections == corrections
    user.keys("Ctrl+Z")
    assert (workspace.project.marks, workspace.project.corrections) == (Marks(), Corrections())
    user.keys("Ctrl+Shift+Z")
    user.choose(menu, first)
    assert "Yours stayed" not in user.text()
    user.choose(menu, first)
    menu.popup(QPoint())
    assert [action.text() for action in menu.actions() if action.isChecked()] == [first]
    menu.hide()

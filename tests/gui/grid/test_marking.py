from pathlib import PurePosixPath

import pytest
from PySide6.QtCore import Qt

from inspector.project.file import load_project
from tests.files import photo, save, stripes, write_pairs
from tests.gui.grid.streets import click_tile, enter, last_step, listed, search, selected, tick
from tests.gui.user import CONTROL

SHIFT = Qt.KeyboardModifier.ShiftModifier


def initials(keys):
    return "".join(PurePosixPath(key).name[0] for key in keys)


def saved(user):
    return load_project(user.workspace.document.path)


def tag(user, name):
    user.keys("T")
    enter(user, name)


def test_the_mouse_and_the_keys_select(user, streets):
    user.press("Grid")
    click_tile(user, 1)
    click_tile(user, 3, SHIFT)
    assert selected(user) == "bcd"
    click_tile(user, 2, CONTROL)
    click_tile(user, 5, CONTROL)
    assert (selected(user), user.inspect.sample_bar.count.text()) == ("bdf", "3 samples selected")
    user.keys("Left")
    assert selected(user) == "e"
    user.keys("Shift+Home")
    assert selected(user) == "abcde"
    user.keys("Ctrl+A")
    assert selected(user) == "abcdef"


def move_to_test(user):
    user.choose(user.inspect.marks.splits, "Move to test")


def write_note(user):
    user.keys("W")
    enter(user, "<b>wet</b>")


@pytest.mark.parametrize(
    ("act", "label", "marked", "phrase"),
    [
        (lambda user: user.keys("X"), "Exclude 2 samples", lambda p: p.corrections.excluded, "excluded"),
        (lambda user: user.keys("V"), "Mark 2 samples as reviewed", lambda p: p.marks.reviewed, "reviewed"),
        (lambda user: tag(user, "{x}"), "Tag 2 samples as {x}", lambda p: p.marks.tags["{x}"], "tagged {x}"),
        (write_note, "Write a note on 2 samples", lambda p: p.marks.notes, "“<b>wet</b>”"),
        (move_to_test, "Move 2 samples to test", lambda p: p.corrections.moved["test"], "moved to test"),
    ],
)
def test_each_command_is_one_step_and_shows_on_its_tiles(user, streets, act, label, marked, phrase):
    def look_at_tile():
        click_tile(user, 0)
        view = user.inspect.grid.view
        return view.viewport().grab(view.visualRect(view.model().index(1))).toImage()

    user.press("Grid")
    before, plain = saved(user), look_at_tile()
    click_tile(user, 1)
    click_tile(user, 4, CONTROL)
    act(user)
    assert (last_step(user), initials(marked(saved(user))), selected(user)) == (label, "be", "be")
    assert phrase in user.inspect.samples.model.details(1)
    assert look_at_tile() != plain
    user.keys("Ctrl+Z")
    assert (saved(user), look_at_tile()) == (before, plain)


def test_a_switch_is_on_only_if_it_holds_for_all(user, streets):
    user.keys("X", "Ctrl+A")
    assert not user.window.commands["exclude"].isChecked()
    user.keys("X")
    assert initials(saved(user).corrections.excluded) == "abcdef"
    user.keys("X")
    assert (last_step(user), saved(user).corrections.excluded) == ("Include 6 samples", ())


def test_tags_notes_and_moves_are_taken_back(user, streets):
    before = saved(user)
    tag(user, "night")
    write_note(user)
    move_to_test(user)
    user.keys("Ctrl+A", "T")
    user.press("night (1)  ✕")
    user.keys("W")
    assert "Saving replaces the notes of 1 of them." in user.text()
    user.keys("Return")
    assert len(saved(user).marks.notes) == 1
    user.press("Remove notes")
    user.choose(user.inspect.marks.splits, "Back")
    assert saved(user) == before


def test_a_bad_tag_is_refused_with_its_reason(user, streets):
    tag(user, "a;b")
    assert "cannot be a tag" in user.text()
    assert not saved(user).marks


def test_no_command_reaches_what_the_filters_hide(user, streets):
    user.keys("Ctrl+A")
    search(user, "car")
    user.keys("X")
    assert initials(saved(user).corrections.excluded) == "cdf"
    search(user, "nothing")
    user.keys("V")
    assert (user.inspect.sample_bar.count.text(), saved(user).marks.reviewed) == ("0 samples selected", ())


def test_commands_wait_for_the_answer_to_a_new_filter(held, user, colors):
    user.drop(colors)
    held.release_all()
    user.keys("Ctrl+A")
    search(user, "b")
    user.keys("X")
    assert saved(user).corrections.excluded == ()
    held.release_all()
    user.keys("X")
    assert saved(user).corrections.excluded == ("images/b.png",)


def test_a_sample_that_leaves_the_list_hands_over_to_the_next(user, streets):
    user.press("Grid")
    tick(user, "not reviewed")
    click_tile(user, 2)
    user.keys("V", "V")
    assert (listed(user), selected(user)) == ("abef", "e")


def test_keys_mark_nothing_on_another_page(user, streets):
    user.go_to("Overview")
    user.keys("X", "V")
    assert last_step(user) == "Name the classes"


def test_the_first_move_in_an_unsplit_dataset_says_what_becomes_of_the_rest(user, colors):
    user.drop(colors)
    move_to_test(user)
    assert "All other samples without a split now count as train." in user.text()
    assert "in train" in user.inspect.samples.model.details(1)


def test_a_duplicate_opens_beside_its_copies(user, streets):
    assert not user.window.commands["copies"].isEnabled()
    for name in ("train/a", "val/e"):
        save(streets / f"images/{name}.png", photo(seed=99))
    user.keys("F5", "D")
    assert "The same image is in two splits" in user.text()


def test_the_selection_survives_a_new_order_and_an_edit_keeps_the_place(user, tmp_path):
    masks = {f"{at:03}": stripes([0] * (1 + at % 5) + [1]) for at in range(150)}
    user.drop(write_pairs(tmp_path / "d", masks))
    user.press("Grid")
    click_tile(user, 1)
    click_tile(user, 3, SHIFT)
    user.pick(user.inspect.samples.order, "most class 0")
    assert sorted(user.inspect.samples.selection.positions) == [1, 2, 3]
    tick(user, "not reviewed")
    user.inspect.grid.view.go_to(90)
    bar = user.inspect.grid.view.verticalScrollBar()
    place = bar.value()
    user.keys("V")
    assert (bar.value(), user.inspect.grid.view.currentIndex().row()) == (place, 90)
    assert place > 0


def test_the_first_move_says_where_samples_without_a_split_go(user, tmp_path):
    user.drop(write_pairs(tmp_path / "d", dict.fromkeys(["a", "b", "val/c"], stripes([0, 1]))))
    user.choose(user.inspect.marks.splits, "Move to test")
    assert "All other samples without a split now count as train." in user.text()

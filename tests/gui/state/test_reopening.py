"""A dataset's work comes back however it is opened again, and unsaved work is never left without a question."""

import shutil

import pytest
from PySide6.QtWidgets import QFileDialog

from inspector.gui.shell.opener import Start
from inspector.project.file import load_project
from tests.files import GREEN, RED, photo, save, stripes, write_pairs

EXCLUDED = ("images/a.png",)


@pytest.fixture
def away(user, tmp_path):
    other = write_pairs(tmp_path / "other", {"z": stripes([0, 1])})
    return lambda: user.drop(other)


def start(user, path, **options):
    user.window.opener.start(Start(str(path), options))
    user.settle()


@pytest.fixture
def two_sets(colors):
    for sample in "abc":
        save(colors / f"second/{sample}.png", stripes([RED, GREEN]))
    return colors


def test_the_mask_set_that_was_last_worked_on_opens(user, two_sets, away):
    user.drop(two_sets)
    first, second = user.workspace.dataset.mask_sets
    user.keys("Right", "X")
    user.choose(user.window.mask_sets.menu(), second)
    user.keys("Left", "X")
    away()
    user.drop(two_sets)
    assert (user.workspace.dataset.mask_sets[0], user.workspace.project.corrections.excluded) == (second, EXCLUDED)
    assert "latest work" in user.text()
    user.press("Open colors")
    assert (user.workspace.dataset.mask_sets[0], user.workspace.project.corrections.excluded) == (
        first,
        ("images/b.png",),
    )
    user.keys("X")
    away()
    user.drop(two_sets)
    assert user.workspace.dataset.mask_sets[0] == first
    assert "other work on this folder" in user.text()


@pytest.mark.parametrize("way", ["link", "folders", "mask set"])
def test_the_same_files_by_another_way_have_the_same_work(user, colors, tmp_path, away, way):
    user.drop(colors)
    user.keys("X")
    away()
    (tmp_path / "link").symlink_to(colors)
    path, options = {
        "link": (tmp_path / "link", {}),
        "folders": (colors / "images", {"masks": str(colors / "masks")}),
        "mask set": (colors, {"mask_set": "masks"}),
    }[way]
    start(user, path, **options)
    assert user.workspace.focus.sample.image in user.workspace.excluded


def test_work_follows_its_folder_there_and_back(user, two_sets, tmp_path, away):
    user.drop(two_sets)
    first, second = user.workspace.dataset.mask_sets
    user.choose(user.window.mask_sets.menu(), second)
    user.keys("X")
    user.choose(user.window.mask_sets.menu(), first)
    user.keys("X")
    away()
    moved = two_sets.rename(tmp_path / "renamed")
    user.drop(moved)
    assert (user.workspace.dataset.mask_sets[0], user.workspace.project.corrections.excluded) == (first, EXCLUDED)
    assert f"came along from {two_sets}" in user.text()
    user.choose(user.window.mask_sets.menu(), second)
    assert user.workspace.project.corrections.excluded == EXCLUDED
    user.keys("Right", "X")
    away()
    user.drop(moved.rename(two_sets))
    assert user.workspace.project.corrections.excluded == (*EXCLUDED, "images/b.png")


@pytest.mark.parametrize("kind", ["copy", "same names"])
def test_another_dataset_does_not_get_the_work(user, colors, tmp_path, kind):
    user.drop(colors)
    user.keys("X")
    other = shutil.copytree(colors, tmp_path / "elsewhere/colors")
    if kind == "same names":
        save(other / "images/a.png", photo(seed=9))
        shutil.rmtree(colors)
    user.drop(other)
    assert not user.workspace.document.has_work


def test_box_columns_stay_when_the_folder_is_opened_again(user, tmp_path, away):
    save(tmp_path / "boxes/a.png", photo((32, 32))).with_suffix(".csv").write_text("x,y,w,h\n2,4,9,12\n")
    user.drop(tmp_path / "boxes")
    user.workspace.read_anew(box_columns="x=y, y=x, w=h, h=w")
    user.settle()
    away()
    user.drop(tmp_path / "boxes")
    assert load_project(user.workspace.document.path).source.box_columns == "x=y, y=x, w=h, h=w"
    assert user.workspace.dataset.source.box_columns == "x=y, y=x, w=h, h=w"


def test_a_folder_points_to_its_project_file(user, colors, tmp_path, away):
    user.drop(colors)
    user.workspace.save_as(str(tmp_path / "mine.inspector"))
    user.settle()
    user.keys("X")
    away()
    user.drop(colors)
    user.press("Open mine.inspector")
    assert user.workspace.project.corrections.excluded == EXCLUDED


@pytest.mark.parametrize("leave", ["quit", "open"])
def test_unsaved_work_is_not_left_without_a_question(user, colors, tmp_path, away, monkeypatch, leave):
    user.drop(colors)
    user.workspace.document.path.write_text("{half an edit")
    user.keys("X")
    go = user.window.close if leave == "quit" else away
    go()
    assert "not saved" in user.text()
    assert (user.window.isVisible(), user.workspace.dataset.name) == (True, "colors")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "kept.inspector"), ""))
    user.press("Save project as…")
    assert load_project(tmp_path / "kept.inspector").corrections.excluded == EXCLUDED
    (tmp_path / "kept.inspector").write_text("{half an edit")
    user.keys("X")
    go()
    user.press("Discard my edits")
    assert not user.window.isVisible() if leave == "quit" else user.workspace.dataset.name == "other"


def test_an_answer_alone_is_work_that_comes_back(user, tmp_path, away):
    data = write_pairs(tmp_path / "data", {"a": stripes([0, 1, 2, 255])})
    start(user, data, value_255="class")
    away()
    (tmp_path / "link").symlink_to(data)
    user.drop(tmp_path / "link")
    assert user.workspace.palette.mapping[255] == 3


def test_work_follows_its_files_when_others_take_their_place(user, colors, tmp_path, away):
    user.drop(colors)
    user.keys("X")
    away()
    old = colors.rename(tmp_path / "old")
    write_pairs(colors, {"a": stripes([0, 1])}, {"a": photo(seed=9)})
    user.drop(old)
    assert (user.workspace.dataset.name, user.workspace.project.corrections.excluded) == ("old", EXCLUDED)
    user.drop(colors)
    assert "was done on other files" in user.text()


def test_undo_and_redo_go_on_when_the_work_is_opened_again(user, colors, away):
    user.drop(colors)
    user.keys("X", "Right", "X", "Ctrl+Z")
    steps = [user.window.commands[name].text() for name in ("undo", "redo")]
    away()
    user.drop(colors)
    assert [user.window.commands[name].text() for name in ("undo", "redo")] == steps
    user.press("Redo")
    assert user.workspace.project.corrections.excluded == (*EXCLUDED, "images/b.png")
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert load_project(user.workspace.document.path).corrections.excluded == ()

"""Copies are compared side by side, and one of each group is kept."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint

import inspector
from inspector.dataset import Source, open_dataset
from inspector.findings.examples import examples_of
from inspector.gui.dialogs.groups import show_copies
from inspector.project.document import Document
from tests.files import read, stripes
from tests.findings.cases import SIZE
from tests.findings.planting import scene
from tests.findings.test_groups import with_copies
from tests.findings.test_leaks import unrelated, write


@pytest.fixture
def data(tmp_path):
    return with_copies(tmp_path / "data")


def excluded(user):
    return sorted(Path(image).stem for image in user.workspace.excluded)


def shown(user):
    return [member.name.text() for member in user.front.copies.members if member.isVisible()]


def test_keeping_one_excludes_the_others_in_one_step_and_goes_on(user, data):
    user.drop(data.root)
    user.go_to("Overview")
    user.press("Compare 2 groups…")
    assert shown(user) == ["a", "a2", "a3"]
    assert "48 high × 64 wide · PNG" in user.text()
    user.keys("2")
    assert (excluded(user), shown(user)) == (["a", "a3"], ["b", "b2"])
    assert "class 1 in copy 1 is class 2 in copy 2" in user.text()
    user.keys("3")
    assert excluded(user) == ["a", "a3"]
    user.press("Keep this one")
    assert "All are decided" in user.text()
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert (excluded(user), shown(user)) == ([], ["a", "a2", "a3"])
    user.keys("Ctrl+Y", "Ctrl+Y", "Escape")
    assert [finding.code for finding in inspector.check(user.workspace.document.path)] == ["split-leak"]


def test_a_choice_can_be_changed_and_all_can_be_excluded(user, data):
    user.drop(data.root)
    user.go_to("Overview")
    user.press("Compare 2 groups…")
    user.keys("1", "Left")
    assert user.text().count("✕ Excluded") == 2
    user.keys("3", "X")
    assert excluded(user) == ["a", "a2", "b", "b2"]
    user.keys("Escape")


def test_a_large_group_opens_with_the_sample_in_sight_and_is_settled_whole(user, data):
    for number in range(4, 9):
        data.image(f"train/a{number}", read(data.path("images", "train/a")))
        data.mask(f"train/a{number}", stripes([0, 1, 2], SIZE))
    user.drop(data.root)
    samples, review = {sample.name: sample for sample in user.workspace.dataset.samples}, user.window.review
    assert not review.has_copies(samples["val/d"])
    show_copies(user.window, user.workspace, review, samples["train/a8"])
    user.settle()
    assert shown(user) == ["a", "a6", "a7", "a8"]
    user.keys("M")
    assert shown(user) == ["a", "a2", "a3", "a4"]
    user.keys("4", "Escape")
    assert excluded(user) == ["a", "a2", "a3", "a5", "a6", "a7", "a8"]


def test_a_picture_of_a_leak_opens_its_group(user, data):
    user.drop(data.root)
    user.click(user.go_to("Overview").findings.pictures[0], QPoint(20, 20))
    members = user.front.copies.members[:2]
    assert [(member.split.text(), member.name.text()) for member in members] == [("val", "c2"), ("train", "c")]
    assert user.color_at(30, 30, members[0].pane) == tuple(read(data.path("images", "val/c2"))[30, 30])
    user.keys("Escape")


def test_the_pictures_of_the_last_group_never_stand_under_new_names(user, data, held):
    user.drop(data.root)
    held.release_all()
    show_copies(user.window, user.workspace, user.window.review, user.workspace.dataset.samples[0])
    held.release_all(but=[held.steps[-1][0]])
    first = user.front.copies.members[0]
    assert first.pane.image.isVisible()
    user.keys("Right")
    assert (first.name.text(), first.pane.image.isVisible(), first.pane.notice) == ("b", False, "Reading…")
    user.keys("Escape")


def test_undo_reports_no_step_when_another_program_has_edited(user, data):
    user.drop(data.root)
    user.go_to("Overview")
    user.press("Compare 2 groups…")
    user.keys("2")
    Document.load(user.workspace.document.path).edit(None, lambda project: project.changed({"strict": True}))
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert (excluded(user), user.workspace.project.strict) == (["a", "a3"], True)
    assert "Another program has changed the project" in user.text()
    user.keys("Escape")


def test_the_card_of_a_single_group_shows_all_its_copies(data):
    dataset = open_dataset(Source(str(data.root)))
    finding = next(finding for finding in inspector.check(data.root) if len(finding.groups) == 2)
    names = [example.sample.name for example in examples_of(replace(finding, groups=finding.groups[:1]), dataset, 4)]
    assert names == ["train/a", "train/a2", "train/a3"]


def test_of_relatives_one_split_is_kept_whole(user, tmp_path):
    random = np.random.default_rng(0)
    image = scene(random)
    turns = {"train/a": 0, "train/b": 90, "val/c": 180, "val/d": 270}
    user.drop(write(tmp_path / "data", unrelated(random) | {name: image.rotate(by) for name, by in turns.items()}))
    user.go_to("Overview")
    user.press("Compare 1 group…")
    assert user.front.windowTitle() == "An image and its augmented copy are in different splits"
    assert not user.front.copies.images.isVisible()
    assert user.front.copies.members[0].keep.text() == "Keep this split"
    user.keys("1")
    assert excluded(user) == ["a", "b"]
    assert "All are decided" in user.text()
    user.keys("2")
    assert excluded(user) == ["c", "d"]
    user.keys("Escape")

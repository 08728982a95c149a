"""Edits of masks that meet another program's change, or each other."""

import numpy as np
import pytest

import inspector
from inspector.correcting.edits import MoveMask
from inspector.dataset.masks.moves import Move
from inspector.palette import edits
from inspector.project import document
from tests.correcting import projects
from tests.gui.correcting.painting import (
    FLAG,
    PATH,
    SIZE,
    exported,
    hold,
    indices,
    let_go,
    stroke,
)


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

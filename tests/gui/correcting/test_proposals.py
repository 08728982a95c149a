"""Accepting a review's proposal, and touching it up."""

from dataclasses import replace

import pytest

from inspector.gui.correcting import model
from inspector.reviewing.suspects import Suspect
from tests.files import BLUE, GREEN, RED
from tests.gui.correcting.painting import (
    FLAG,
    SIZE,
    Discs,
    choose,
    exported,
    flags,
    hold,
    indices,
    let_go,
    painted,
    stroke,
    swept,
)
from tests.gui.review.scripted import MIRRORED, Script, patch

SCRATCH = [(5, 30), (15, 30)]


@pytest.fixture
def review(user, monkeypatch, tmp_path, no_model):
    """Returns a function that reviews three flags. Its argument gives the first one's suspects, from the indices."""

    def run(suspects):
        script = Script(monkeypatch)
        user.drop(flags(tmp_path / "flags"))
        user.wait_for(lambda: user.workspace.scan.is_decoded)
        script.stages = [{"a": suspects(user.workspace.palette.mapping), "c": (MIRRORED,), "b": (MIRRORED,)}]
        tab = user.go_to("Review").show_part("Suspects")
        user.press("Find suspects")
        user.wait_for(lambda: tab.queue.current)
        user.keys("Z")
        return tab

    return run


def test_accepting_gives_what_the_proposal_pane_shows_and_only_once(user, review):
    tab = review(lambda index: (patch(index[RED], index[BLUE], (0, 0, 60, 37)),))
    proposed = tab.panes.view.proposal.copy()
    assert "labelled region" in tab.panes.proposal.caption
    assert (proposed == indices(user, painted(FLAG, (FLAG == RED).all(axis=2), BLUE))).all()
    color = user.color_at(20, 20, tab.panes.proposal)
    user.keys("A", "A")
    assert (exported(user) == proposed).all()
    assert user.color_at(20, 20, tab.panes.label) == color
    assert (len(user.workspace.document.done), tab.queue.row, tab.run.has_old_labels) == (1, 0, False)
    assert "corrected" in tab.queue.index(0).data(257)
    user.keys("K", "E")
    stroke(user, *SCRATCH, pane=tab.panes.image)
    user.keys("A")
    proposed[swept(SCRATCH, 17)] = user.workspace.palette.mapping[RED]
    assert (exported(user) == proposed).all()


def test_a_move_is_accepted_once_and_undo_returns_to_it(user, review):
    tab = review(lambda index: (MIRRORED, patch(index[BLUE], index[GREEN], (0, 80, 60, 120))))
    user.keys("Shift+A")
    assert tab.queue.row == 1
    user.keys("Left", "A", "Shift+Down", "A")
    assert (exported(user) == indices(user, FLAG[:, ::-1])).all()
    assert "Nothing is left" in tab.panes.proposal.caption
    user.keys("Right", "Ctrl+Z")
    assert (tab.queue.row, tab.desk.can_accept) == (0, True)
    assert [tab.queue.sample(row).name for row in range(3)] == ["a", "c", "b"]


def test_a_mask_that_was_mirrored_by_painting_is_not_mirrored_back(user, review):
    tab = review(lambda index: (MIRRORED,))
    user.keys("K", "F")
    for color, x in ((BLUE, 5), (RED, 115)):
        choose(user, color)
        stroke(user, (x, 30), pane=tab.panes.label)
    user.keys("A")
    assert (exported(user) == indices(user, FLAG[:, ::-1])).all()


def test_a_swap_keeps_an_earlier_stroke_and_is_not_swapped_back(user, review):
    area = patch(0, 0).area
    tab = review(lambda index: (Suspect("swapped", 2, (0, 0, *SIZE), index[RED], index[GREEN], area=area),))
    user.keys("K")
    choose(user, GREEN)
    stroke(user, *SCRATCH, pane=tab.panes.label)
    choose(user, BLUE)
    stroke(user, (60, 30), pane=tab.panes.label)
    proposed, wanted = tab.panes.view.proposal.copy(), FLAG.copy()
    wanted[:, :40], wanted[:, 40:80] = GREEN, RED
    user.keys("A", "A")
    assert (proposed == indices(user, painted(wanted, swept([(60, 30)], 17), BLUE))).all()
    assert (exported(user) == proposed).all()


def test_a_queue_that_is_out_of_date_corrects_nothing(user, review):
    tab = review(lambda index: (MIRRORED,))
    user.go_to("Inspect")
    user.click_pixel(5, 5)
    user.keys("I")
    user.go_to("Review")
    user.keys("A", "K")
    stroke(user, *SCRATCH, pane=tab.panes.label)
    assert user.workspace.project.corrections.masks == {}
    assert "Run the review again" in user.text()


def test_the_models_border_arrives_later_and_spares_a_stroke_under_way(held, user, review, monkeypatch):
    monkeypatch.setattr(model, "Segmenter", Discs)
    tab = review(lambda index: (replace(patch(index[RED], index[BLUE]), kind="missing-object"),))
    user.wait_for(lambda: tab.desk.can_accept)
    assert "The model is at work" in tab.panes.proposal.caption
    user.keys("K", "[", "[")
    hold(user, path := [(60, 10), (60, 50)], tab.panes.label)
    held.release_all()
    let_go(user, path[-1], tab.panes.label)
    assert "The model drew the border" in tab.panes.proposal.caption
    proposed = tab.panes.view.proposal.copy()
    user.keys("A")
    assert (exported(user) == proposed).all()
    assert (proposed[swept(path, 9)] == user.workspace.palette.mapping[BLUE]).all()


def test_accept_takes_the_users_own_outline_before_the_proposal(user, review):
    tab = review(lambda index: (patch(index[RED], index[BLUE], (0, 0, 60, 37)),))
    user.keys("K", "3")
    for corner in ((50, 10), (70, 10), (70, 40), (50, 40)):
        stroke(user, corner, pane=tab.panes.image)
    user.keys("A")
    labels = exported(user)
    assert (labels[25, 60], labels[25, 20]) == (
        user.workspace.palette.mapping[BLUE],
        user.workspace.palette.mapping[RED],
    )
    assert tab.panes.label.height() > 1.5 * tab.panes.proposal.height()

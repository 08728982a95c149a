"""Click to segment, mostly with a stand-in for the model."""

import numpy as np
import pytest

from inspector.gui.correcting import model
from inspector.reviewing.models import Download
from inspector.segmenting import Segmenter
from tests.files import BLUE, GREEN, RED
from tests.gui.correcting.painting import (
    FLAG,
    RIGHT,
    Discs,
    choose,
    exported,
    flags,
    indices,
    painted,
    start,
    stroke,
    swept,
)


@pytest.fixture
def discs(monkeypatch):
    discs = Discs()
    monkeypatch.setattr(model, "Segmenter", lambda *_: discs)
    return discs


def test_clicks_preview_and_enter_accepts(user, discs, tmp_path):
    start(user, flags(tmp_path / "flags"), "S")
    choose(user, BLUE)
    assert discs.encoded == ["a", "ahead"]
    stroke(user, (30, 30))
    assert (user.color_at(38, 30), user.color_at(30, 45)) == (BLUE, RED)
    user.keys("M", "M")
    assert user.color_at(30, 45) == BLUE
    stroke(user, (24, 30), button=RIGHT)
    stroke(user, (60, 10))
    user.keys("Backspace")
    assert (user.color_at(60, 15), user.workspace.document.done) == (GREEN, [])
    user.keys("Return")
    wanted = painted(FLAG, swept([(30, 30)], 21) & ~swept([(24, 30)], 9), BLUE)
    assert (exported(user) == indices(user, wanted)).all()
    stroke(user, (60, 30))
    user.keys("Esc", "Return")
    assert (user.color_at(65, 30), len(user.workspace.document.done)) == (GREEN, 1)


def test_a_box_paints_only_over_the_chosen_class(user, discs, tmp_path):
    editor = start(user, flags(tmp_path / "flags"), "S")
    choose(user, BLUE)
    editor.session.set_over(user.workspace.palette.mapping[GREEN])
    stroke(user, (20, 10), (59, 29), pane=user.canvas.image_pane)
    user.keys("Return")
    wanted = FLAG.copy()
    wanted[10:30, 40:60] = BLUE
    assert (exported(user) == indices(user, wanted)).all()


def test_clicks_wait_for_the_encoding_and_stay_with_their_sample(held, user, discs, tmp_path):
    user.drop(flags(tmp_path / "flags"))
    user.wait_for(lambda: user.workspace.scan.is_decoded)
    held.release_all()
    user.keys("K", "S")
    choose(user, BLUE)
    stroke(user, (30, 30))
    user.keys("Return")
    assert "Encoding the image" in user.text()
    held.release_all()
    assert (user.color_at(36, 30), user.workspace.document.done) == (BLUE, [])
    stroke(user, (60, 30))
    user.keys("Right")
    held.release_all()
    user.keys("Return")
    assert (user.color_at(36, 30), user.workspace.document.done) == (RED, [])


@pytest.mark.parametrize("answer", ["Cancel", "Download"])
def test_without_the_model_the_brush_takes_over(user, discs, tmp_path, answer):
    discs.missing = Download("owner/model", 155_000_000)
    start(user, flags(tmp_path / "flags"), "S")
    assert "155 MB" in user.text()
    user.press(answer)
    assert ("The network is down" in user.text(), discs.encoded) == (answer == "Download", [])
    choose(user, BLUE)
    stroke(user, (10, 10))
    assert user.color_at(14, 10) == BLUE


def test_the_real_engine_paints_what_it_shows(user, tiny_sam, monkeypatch, tmp_path):
    monkeypatch.setattr(model, "Segmenter", lambda *_: Segmenter(str(tiny_sam)))
    editor = start(user, flags(tmp_path / "flags"), "S")
    choose(user, BLUE)
    stroke(user, (30, 30))
    sheet = user.canvas.mask_pane.preview.sheet
    previewed = (sheet.pixels.view(np.uint8).reshape(60, 120, 4)[..., :3] == BLUE).all(axis=2)
    user.keys("Return")
    assert previewed[:, :80].any()
    assert ((exported(user) == editor.session.index) == previewed)[:, :80].all()


def test_an_outline_that_is_left_behind_says_so(user, discs, tmp_path):
    start(user, flags(tmp_path / "flags"), "S")
    stroke(user, (30, 30))
    user.keys("Esc", "Right")
    assert "dropped" not in user.text()
    stroke(user, (30, 30))
    user.keys("Right")
    assert "The outline in b was dropped" in user.text()

"""The queue of suspects, with a scripted review."""

import random
from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit

import inspector
from inspector.inspection import Inspection
from inspector.reviewing.models import Download
from inspector.reviewing.suspects import Suspect
from tests.files import BLUE, GREEN, RED, photo, save, stripes
from tests.gui.review.scripted import FOREIGN, MIRRORED, SIZE, Script, patch, write_flags


@pytest.fixture
def script(monkeypatch, no_model):
    script = Script(monkeypatch)
    script.stages = [{"d": (MIRRORED,), "b": (FOREIGN,), "e": (MIRRORED,)}]
    return script


@pytest.fixture
def tab(user, script, tmp_path):
    user.drop(write_flags(tmp_path / "flags"))
    user.wait_for(lambda: user.workspace.scan.is_decoded)
    return user.go_to("Review").show_part("Suspects")


def names(tab):
    return "".join(tab.queue.sample(row).name for row in range(tab.queue.rowCount()))


def current(tab):
    assert tab.list.currentIndex().row() == tab.queue.row
    return tab.queue.sample(tab.queue.row).name


def saved(user, **filters):
    return "".join(sample.name for sample in inspector.find(user.workspace.document.path, **filters))


def index_of(user, color):
    return user.workspace.palette.mapping[color]


def release_until(held, condition):
    while not condition():
        assert held.release_one()


def test_one_key_each_gives_a_verdict_that_the_project_keeps(user, tab, script):
    before = user.workspace.project
    user.press("Find suspects")
    assert (names(tab), current(tab), user.workspace.project) == ("dbe", "d", before)
    assert "3 of 6 samples suspect" in user.text()
    user.keys("V", "X", "T")
    assert (saved(user, reviewed=True), saved(user, excluded=True), saved(user, tag="relabel")) == ("d", "b", "e")
    assert "That was the last" in user.text()
    assert "out of date" not in user.text()
    assert (names(tab), len(script.settings)) == ("dbe", 1)


def test_undo_returns_to_the_sample_and_a_new_verdict_replaces_the_old(user, tab):
    user.press("Find suspects")
    user.keys("X", "V", "Ctrl+Z")
    assert (current(tab), saved(user, reviewed=True)) == ("b", "")
    user.keys("V", "Left", "Up", "V")
    assert (saved(user, reviewed=True), saved(user, excluded=True)) == ("bd", "")
    assert current(tab) == "e", "a verdict passes over the samples that have one"


def test_another_tag_stays_in_use_unless_it_is_refused(user, tab):
    user.press("Find suspects")
    for tag in ("a;b", "<b>redo"):
        assert current(tab) == "d"
        user.keys("Shift+T")
        user.type(tag)
        user.keys("Return")
    user.keys("T")
    assert saved(user, tag="<b>redo") == "bd"


def test_keys_act_only_on_the_page_in_sight(user, tab):
    user.press("Find suspects")
    user.keys("Right")
    assert (current(tab), user.workspace.focus.sample.name) == ("b", "a")
    user.keys("Ctrl+1", "Right", "Right", "X", "Ctrl+3", "V")
    assert (current(tab), saved(user, excluded=True), saved(user, reviewed=True)) == ("b", "c", "")
    user.keys("Ctrl+5")
    assert tab.isVisible()


def test_the_row_under_review_stays_while_the_queue_fills(held, user, tab, script):
    later = (FOREIGN, MIRRORED)
    script.stages = [{"d": (MIRRORED,), "b": (MIRRORED,), "e": (MIRRORED,)}, dict.fromkeys("fbca", later)]
    user.press("Find suspects")
    release_until(held, lambda: tab.queue.current)
    user.keys("X")
    sentence = tab.sentence.text()
    assert (names(tab), current(tab), tab.run.job is None) == ("dbe", "b", False)
    held.release_all()
    assert (names(tab), current(tab), tab.sentence.text()) == ("dbfca", "b", sentence)
    assert tab.queue.current.suspects == (MIRRORED, FOREIGN)
    user.keys("Right", "Left")
    assert "another image" in tab.sentence.text()


@pytest.mark.parametrize(
    ("final", "rows", "words"), [({}, "", "found no suspect"), ({"b": (MIRRORED,)}, "db", "has cleared this sample")]
)
def test_a_withdrawn_suspicion_does_not_stay(held, user, tab, script, final, rows, words):
    script.stages = [{"d": (MIRRORED, FOREIGN)}, final]
    user.press("Find suspects")
    release_until(held, lambda: tab.queue.current)
    assert "1 suspect so far" in user.text()
    held.release_all()
    assert (names(tab), words in user.text(), "may be mirrored" in user.text()) == (rows, True, False)


def test_a_queue_that_filled_out_of_sight_starts_with_the_worst(held, user, tab, script):
    script.stages = [{"d": (MIRRORED,)}, {"f": (FOREIGN,), "d": (MIRRORED,)}]
    user.press("Find suspects")
    user.go_to("Overview")
    held.release_all()
    assert (names(tab), current(tab)) == ("fd", "f")


def test_a_stopped_review_keeps_its_queue_and_resumes(held, user, tab, script):
    script.stages = [{"d": (MIRRORED,)}, {"c": (FOREIGN,)}, {"f": (FOREIGN,), "d": (MIRRORED,)}]
    user.press("Find suspects")
    release_until(held, lambda: tab.queue.current)
    user.press("Stop")
    held.release_all()
    assert names(tab) == "d"
    assert "was stopped" in user.text()
    user.press("Resume")
    held.release_all()
    assert (names(tab), current(tab)) == ("df", "d")


def test_another_dataset_gets_nothing_of_a_running_review(held, user, tab, script, tmp_path):
    script.stages = [{"d": (MIRRORED,)}, {"c": (FOREIGN,)}, {}]
    user.press("Find suspects")
    release_until(held, lambda: tab.queue.current)
    user.drop(write_flags(tmp_path / "other", "xy"))
    held.release_all(but=("posted", "find suspects"))
    held.release_all()
    assert (names(tab), tab.run.ranking) == ("", None)


@pytest.mark.parametrize("seed", range(3))
def test_a_verdict_falls_on_the_sample_in_sight_however_the_ranking_changes(held, user, tab, script, seed):
    dice, excluded = random.Random(seed), set()
    script.stages = [dict.fromkeys(dice.sample("abcdef", dice.randint(1, 6)), (MIRRORED,)) for _ in range(12)]
    user.press("Find suspects")
    release_until(held, lambda: tab.queue.current)
    user.keys("V")
    for key in dice.choices(["X", "V", "Left", "Right", "Up", "Down"], k=25):
        seen = current(tab)
        held.release_one(dice.choice)
        assert (current(tab), len(set(names(tab)))) == (seen, len(names(tab)))
        user.keys(key)
        excluded = {"X": excluded | {seen}, "V": excluded - {seen}}.get(key, excluded)
    held.release_all()
    assert set(saved(user, excluded=True)) == excluded
    assert set(script.stages[-1]) <= set(names(tab))


def test_the_panes_show_label_proposal_and_difference_at_the_region(user, tab, script):
    red, blue = index_of(user, RED), index_of(user, BLUE)
    script.stages = [{"a": (patch(red, blue), MIRRORED)}]
    user.press("Find suspects")
    tab.panes.set_opacity(100)
    panes, colors = tab.panes, {own.index: own.color for own in user.workspace.palette.classes}
    assert [user.color_at(20, 30, pane) for pane in (panes.label, panes.proposal)] == [colors[red], colors[blue]]
    assert user.color_at(35, 50, panes.proposal) == colors[red]
    assert user.color_at(20, 30, panes.difference) != user.color_at(35, 50, panes.difference)
    assert panes.difference.caption == f"Difference · {panes.view.changed.mean():.2%} of the pixels"
    assert panes.viewport.spot.getRect() == (10, 20, 20, 20)
    panes.viewport.point_at(QPointF(20, 30))
    assert f"proposal: {user.classes()[blue]}" in user.window.status.readout.text()
    user.keys("Z")
    assert panes.viewport.spot is None
    user.keys("Shift+Down")
    assert "mirrored" in tab.sentence.text()
    assert [user.color_at(x, 30, panes.proposal) for x in (20, 100)] == [colors[blue], colors[red]]


def test_brightening_lifts_the_shadows_from_sample_to_sample(user, tab, tmp_path):
    for name in "db":
        save(tmp_path / f"flags/images/{name}.png", stripes([(20, 20, 20)], SIZE))
    user.press("Find suspects")
    seen = []
    for key in ("B", "Right", "B"):
        user.keys(key)
        seen.append(user.color_at(60, 40, tab.panes.image)[0])
    assert seen == [81, 81, 20]


def test_new_labels_outdate_the_queue_and_new_names_do_not(user, tab, script):
    red, green = index_of(user, RED), index_of(user, GREEN)
    script.stages = [{"a": (patch(red, green),)}]
    user.press("Find suspects")
    user.workspace.edit_palette("Rename", lambda palette: renamed(palette, red, "<i>roof"))
    assert "A region of <i>roof" in user.text()
    assert "out of date" not in user.text()
    user.go_to("Inspect")
    user.click_row("<i>roof")
    user.keys("I", "Ctrl+5")
    assert "out of date" in user.text()
    user.keys("Ctrl+Z")
    assert "out of date" not in user.text()
    user.keys("Ctrl+Y")
    script.stages = [{"c": (MIRRORED,)}]
    user.press("Run again")
    assert names(tab) == "c"
    assert "out of date" not in user.text()


def test_running_again_leaves_out_the_excluded_and_starts_at_the_first_without_a_verdict(user, tab):
    user.press("Find suspects")
    user.keys("V", "X")
    user.press("Run again")
    assert (names(tab), current(tab)) == ("de", "e")


def renamed(palette, index, name):
    classes = tuple(replace(own, name=name) if own.index == index else own for own in palette.classes)
    return replace(palette, classes=classes)


def test_notes_skipped_samples_and_the_rest_of_the_ranking(user, tab, script):
    script.notes, script.skipped = ("All masks share a shift.",), {"c": "Its mask has one class."}
    user.press("Find suspects")
    assert "All masks share a shift." in user.text()
    user.press("Go on with the other 2")
    assert (names(tab), current(tab)) == ("dbeaf", "a")
    assert (tab.panes.label.isVisible(), tab.panes.proposal.isVisible()) == (True, False)
    user.press("1 skipped…")
    assert user.front.findChild(QPlainTextEdit).toPlainText().endswith("c.png: Its mask has one class.")
    user.press("Show samples")
    assert (user.inspect.isVisible(), user.workspace.focus.sample.name) == (True, "c")


@pytest.mark.parametrize("answer", ["Cancel", "Download", "Use a folder…", "Go on without"])
def test_nothing_is_downloaded_unasked(user, tab, script, monkeypatch, tmp_path, answer):
    script.download = Download("facebook/dinov2-small", 88_000_000)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    user.press("Find suspects")
    assert all(part in user.text() for part in ("dinov2-small", "88 MB", "no image leaves this machine"))
    assert script.settings == []
    user.press(answer)
    expected = {"Download": [(None, None)], "Use a folder…": [(None, str(tmp_path))], "Go on without": [("none", None)]}
    assert [(own.model, own.model_folder) for own in script.settings] == expected.get(answer, [])


def test_the_queue_is_saved_as_a_page(user, tab, monkeypatch, tmp_path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "review.html"), ""))
    user.press("Find suspects")
    user.press("Save as HTML…")
    assert "3 of 6 samples suspect" in (tmp_path / "review.html").read_text(encoding="utf-8")


def test_a_failure_is_shown_with_a_way_to_try_again(user, tab, monkeypatch):
    def fail(*_):
        raise inspector.InspectorError("The model is damaged.")

    with monkeypatch.context() as patched:
        patched.setattr(Inspection, "review", fail)
        user.press("Find suspects")
    assert "The model is damaged." in user.text()
    user.press("Try again")
    assert names(tab) == "dbe"


def test_an_image_that_is_gone_is_named(user, tab, tmp_path):
    (tmp_path / "flags/images/d.png").unlink()
    user.press("Find suspects")
    assert "d.png" in tab.panes.image.notice


def test_class_folders_show_the_image_and_both_classes(user, tab, script, tmp_path):
    for number in range(4):
        save(tmp_path / f"pets/{('cat', 'dog')[number % 2]}/{number}.png", photo((20, 30), number))
    user.drop(tmp_path / "pets")
    name = user.workspace.dataset.samples[1].name
    script.stages = [{name: (Suspect("wrong-label", 2, (0, 0, 20, 30), 0, 1),)}]
    user.press("Find suspects")
    assert tab.sentence.text() == "The image is labelled cat, and looks like dog."
    assert (tab.panes.view.picture == photo((20, 30), 2)).all()
    assert not tab.panes.label.isVisible()
    user.keys("X")
    assert saved(user, excluded=True) == name

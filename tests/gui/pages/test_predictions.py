import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QFileDialog

import inspector
from inspector.comparing.pictures import MARKED, OTHER
from inspector.palette import edits
from tests.comparing.truth import blocks, blurred, ious, mean, write_predictions
from tests.files import photo, save, stripes, write_pairs

LABELS = dict.fromkeys("abc", stripes([0, 1, 1, 2]))
PREDICTED = {"a": stripes([0, 1, 2, 2]), "b": stripes([0, 1, 1, 2]), "c": stripes([1, 2, 2, 2])}


def open_tab(user, data):
    user.drop(data)
    tab = user.go_to("Review").show_part("Predictions")
    user.settle()
    return tab


@pytest.fixture
def choose(user, monkeypatch):
    def choose(tab, folder):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
        tab.choice.setFocus()
        user.keys("End")

    return choose


@pytest.fixture
def tab(user, tmp_path, choose):
    tab = open_tab(user, write_pairs(tmp_path / "data", LABELS))
    choose(tab, write_predictions(tmp_path / "out", PREDICTED))
    return tab


def rows(table):
    model = table.model()
    return [[model.index(row, at).data() for at in range(model.columnCount())] for row in range(model.rowCount())]


def listed(tab):
    return [row[0] for row in rows(tab.samples.table)]


def expected(labels, predicted, classes):
    sides = (np.vstack([side[name] for name in predicted]) for side in (labels, predicted))
    return f"mean IoU {mean(ious(*sides, classes)):.3f}"


def show_figure(user, tab, place):
    user.click(tab.figures.tabs, tab.figures.tabs.tabRect(place).center())


def click_cell(user, tab, row, column):
    show_figure(user, tab, 1)
    matrix = tab.figures.matrix
    user.click(matrix.viewport(), matrix.visualRect(matrix.cells.index(row, column)).center())


def test_the_figures_are_those_of_plain_numpy_and_the_project_keeps_the_folder(user, tab, tmp_path):
    assert expected(LABELS, PREDICTED, range(3)) in user.text()
    assert [row[:2] for row in rows(tab.figures.classes)[1:]] == [
        ["class 1", "0.429"],
        ["class 2", "0.500"],
        ["class 0", "0.667"],
    ]
    assert rows(tab.figures.matrix) == [["67", "33", ""], ["", "50", "50"], ["", "", "100"]]
    assert listed(tab) == ["c", "a", "b"]
    assert inspector.compare(user.workspace.document.path).summary == tab.headline.text()
    user.keys("Ctrl+Z")
    assert "Hold predictions against the labels" in user.text()
    assert "IoU" not in user.text()


def test_a_cell_leads_to_its_samples_and_marks_its_pixels(user, tab):
    click_cell(user, tab, 1, 2)
    assert [(row[0], row[2]) for row in rows(tab.samples.table)] == [("c", "144"), ("a", "72")]
    height, width = LABELS["c"].shape
    middles = [(2 * stripe + 1) * width // 8 for stripe in range(4)]
    colors = [user.color_at(x, height // 2, tab.samples.lineup.panes["Difference"]) for x in middles]
    assert colors[:3] == [OTHER, MARKED, MARKED]
    assert colors[3] not in (OTHER, MARKED)
    tab.samples.lineup.viewport.point_at(QPointF(middles[1], 1))
    assert user.window.status.readout.text().endswith("label: class 1      prediction: class 2")
    user.press("Show all")
    assert user.inspect.isVisible()
    assert user.workspace.focus.sample_filter.positions == (0, 2)


def test_an_empty_cell_says_so(user, tab):
    click_cell(user, tab, 2, 0)
    image = tab.samples.lineup.panes["Image"]
    assert (listed(tab), image.image.image, image.notice) == ([], None, "No sample has such pixels.")


def test_the_keyboard_reaches_a_cell_and_its_sample(user, tab):
    def tab_to(widget):
        for _ in range(40):
            if QApplication.focusWidget() is widget:
                return
            user.keys("Tab")
        pytest.fail(f"Tab never reaches {widget.accessibleName()}")

    page = user.window.page("Review")
    page.show_part("Suspects")
    tab_to(page.tabs)
    user.keys("Right")
    tab_to(tab.figures.tabs)
    user.keys("Right")
    tab_to(tab.figures.matrix)
    user.keys("Down", "Down", "Right", "Right")
    assert tab.samples.title.text() == "class 1 predicted as class 2: 2 samples"
    tab_to(tab.samples.table)
    user.keys("Right", "Return")
    assert (user.inspect.isVisible(), user.workspace.focus.sample.name) == (True, "a")


def test_it_follows_the_palette_and_the_exclusions(user, tab):
    click_cell(user, tab, 1, 2)
    tab.samples.table.step(1)
    user.workspace.edit_palette("Rename", lambda palette: edits.rename(palette, 0, "<b>road</b>"))
    user.settle()
    assert rows(tab.figures.mistakes)[1][0] == "<b>road</b> predicted as class 1"
    assert (listed(tab), tab.samples.table.row) == (["c", "a"], 1)
    user.workspace.edit_palette("Merge", lambda palette: edits.merge(palette, [1, 2], 1))
    user.settle()
    merged = [{name: own.clip(max=1) for name, own in side.items()} for side in (LABELS, PREDICTED)]
    assert tab.compared.comparison.decisions[-1].chosen == "stored"
    assert expected(*merged, range(2)) in user.text()
    assert tab.samples.title.text() == "All classes: 3 samples"
    user.workspace.set("Exclude", {"corrections.excluded": ("images/c.png",)})
    user.settle()
    assert tab.headline.text().startswith("2 samples, mean IoU 1.000")


def test_a_guess_is_shown_first_and_can_be_answered(user, tmp_path, choose):
    labels = {name: blocks(seed, 3) for seed, name in enumerate("abcd")}
    predicted = {name: blurred(own) for name, own in labels.items()}
    tab = open_tab(user, write_pairs(tmp_path / "data", labels))
    choose(tab, write_predictions(tmp_path / "out", {name: (own + 1) % 3 for name, own in predicted.items()}))
    assert "Our guess: Class indices" in user.text()
    user.press("⚠ if the guesses are right")
    user.press("Each is the class that it overlaps best")
    assert expected(labels, predicted, range(3)) in user.text()
    assert "Our guess" not in user.text()
    assert user.workspace.project.review.prediction_values == "overlap"


def test_another_mask_set(user, tmp_path):
    for name in LABELS:
        save(tmp_path / f"data/images/{name}.jpg", photo(LABELS[name].shape))
    write_predictions(tmp_path / "data/masks", LABELS)
    write_predictions(tmp_path / "data/second", PREDICTED)
    open_tab(user, tmp_path / "data")
    user.press("Compare with second")
    assert expected(LABELS, PREDICTED, range(3)) in user.text()
    assert user.workspace.project.review.compared_set == "second"


def test_a_failure_says_why_and_can_be_tried_again(user, tab, tmp_path, choose):
    (tmp_path / "later").mkdir()
    choose(tab, tmp_path / "later")
    assert "holds no predictions" in user.text()
    assert "IoU" not in user.text()
    shutil.copy(tmp_path / "out/b.png", tmp_path / "later")
    user.press("Try again")
    assert tab.headline.text().startswith("1 sample, mean IoU 1.000")
    user.press("⚠ 1 warning")
    assert "Left out 2 samples without a prediction" in user.text()
    user.workspace.set("Answer", {"review.prediction_values": "threshold"})
    user.settle()
    user.press("Drop my answers")
    assert "mean IoU 1.000" in user.text()


def test_a_prediction_that_is_gone_is_named_in_its_pane(user, tab, tmp_path):
    (tmp_path / "out/a.png").unlink()
    user.keys("Right")
    image = tab.samples.lineup.panes["Image"]
    assert (image.image.image, "a.png" in image.notice) == (None, True)


def test_old_figures_are_not_stated_as_present_and_leave_with_their_dataset(held, user, tmp_path):
    user.drop(write_pairs(tmp_path / "data", LABELS))
    held.release_all()
    tab = user.go_to("Review").show_part("Predictions")
    user.workspace.set("Choose", {"review.predictions": str(write_predictions(tmp_path / "out", PREDICTED))})
    assert "Comparing…" in user.text()
    held.release_all()
    user.workspace.edit_palette("Merge", lambda palette: edits.merge(palette, [1, 2], 1))
    assert tab.headline.text() == "Updating…"
    user.drop(write_pairs(tmp_path / "other", LABELS))
    held.release_all()
    assert (tab.compared, rows(tab.samples.table)) == (None, [])


def test_the_page_is_saved(user, tab, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "page.html"), ""))
    user.press("Save as HTML…")
    assert expected(LABELS, PREDICTED, range(3)) in (tmp_path / "page.html").read_text("utf-8")


def test_a_dataset_without_masks_says_so(user, tmp_path):
    for name in ("cat/1", "cat/2", "dog/3", "dog/4"):
        save(tmp_path / f"data/{name}.jpg", photo((24, 36), int(name[-1])))
    tab = open_tab(user, tmp_path / "data")
    assert ("This dataset has none." in user.text(), tab.choice.isEnabled()) == (True, False)


def test_the_predictions_can_be_put_aside_again(user, tab):
    tab.choice.setFocus()
    user.keys("Home")
    assert (tab.workspace.project.review.compared, tab.compared) == (None, None)

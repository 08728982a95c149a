from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from inspector import LabelClass, Palette
from inspector.gui.kit import theme
from inspector.gui.pages.palette.rows import CROPS, NAME
from inspector.palette import edits
from inspector.viewing.crops import OUTLINE
from tests.files import BLUE, GREEN, RED, stripes, write_pairs
from tests.gui.user import CONTROL

NAMED = Palette.of(
    [LabelClass(0, "sky", BLUE, (BLUE,)), LabelClass(1, "truck", GREEN, (GREEN,)), LabelClass(2, "car", RED, (RED,))]
)


@pytest.fixture
def named(user, colors):
    """The first mask is a car, and then sky."""
    user.drop(colors)
    user.workspace.use_palette("Name", NAMED)
    user.settle()
    return user


@pytest.fixture
def grouped(named):
    named.workspace.edit_palette("Group", lambda palette: edits.group(palette, "vehicle", [1, 2]))
    named.settle()
    return named


@pytest.fixture
def long(user, tmp_path):
    user.drop(write_pairs(tmp_path / "long", {"a": stripes(list(range(40)), (20, 400))}))
    return user


def positions(user):
    table = user.table
    tops = (
        table.viewport().mapToGlobal(QPoint(0, table.rowViewportPosition(at))).y() for at in range(len(user.rows()))
    )
    return dict(zip(user.rows(), tops, strict=True))


def in_sight(user):
    model, room = user.table.model(), user.table.viewport().rect()
    return [name for at, name in enumerate(user.rows()) if room.contains(user.table.visualRect(model.index(at, NAME)))]


def click_arrow(user, name):
    user.click(user.table.viewport(), QPoint(user.table.columnViewportPosition(NAME) + 8, user.cell(name).y()))


def colors_in(widget):
    image = widget.grab().toImage()
    return {image.pixelColor(x, y).getRgb()[:3] for x in range(image.width()) for y in range(0, image.height(), 7)}


def test_a_group_is_collapsed_and_says_what_it_holds(grouped):
    assert grouped.rows() == ["sky", "vehicle", "Ignored"]
    assert grouped.table.model().rows[1].members == ("truck", "car")
    click_arrow(grouped, "vehicle")
    assert grouped.rows() == ["sky", "vehicle", "truck", "car", "Ignored"]
    grouped.keys("Down", "E")
    assert (grouped.rows(), grouped.table.current_row.name) == (["sky", "vehicle", "Ignored"], "vehicle")


def test_a_member_is_renamed_and_that_undoes(grouped):
    grouped.keys("E")
    grouped.double_click_row("truck", NAME)
    grouped.type("lorry")
    grouped.keys("Return")
    assert grouped.workspace.palette.member_names[GREEN] == "lorry"
    assert grouped.workspace.document.done[-1].label == "Rename truck to lorry"
    grouped.keys("Ctrl+Z")
    assert "truck" in grouped.rows()


def test_an_ignored_pixel_opens_its_row(named):
    named.click_row("car")
    named.keys("I")
    named.click_pixel(5, 6)
    assert (named.rows()[-2:], named.table.current_row.name) == (["Ignored", "car"], "car")


@pytest.mark.parametrize(
    ("text", "rows", "selected"),
    [
        ("TRU", ["vehicle", "truck"], "truck"),
        ("veh", ["vehicle"], "vehicle"),
        ("200, 0", ["vehicle", "car"], "car"),
        ("0,0,2", ["sky"], "sky"),
    ],
)
def test_a_search_finds_names_and_values_also_in_collapsed_groups(grouped, text, rows, selected):
    grouped.keys("P", "/")
    QTest.keyClicks(grouped.window.focusWidget(), text)
    grouped.keys("Return")
    assert (grouped.rows(), grouped.table.current_row.name, grouped.table.hasFocus()) == (rows, selected, True)


def test_a_search_hides_nothing_from_an_edit(named):
    named.keys("P", "/", "T", "R", "Down", "R")
    assert (named.rows(), named.workspace.palette) == (["truck"], NAMED)
    named.click_pixel(5, 6)
    assert (named.inspect.editor.search.text(), named.table.current_row.name) == ("", "car")


def test_a_search_without_a_match_selects_nothing(named):
    named.keys("P", "/", "Z", "Down")
    assert (named.rows(), named.window.commands["ignore"].isEnabled()) == ([], False)
    named.keys("Escape")
    assert len(named.rows()) == 4


def test_one_key_leads_to_a_visible_cursor_which_home_and_end_move(long):
    long.go_to("Overview")
    long.keys("P")
    assert theme.color("link").getRgb()[:3] in colors_in(long.table.viewport())
    long.keys("End")
    assert (long.table.current_row.name, in_sight(long)[-1]) == ("Ignored", "Ignored")
    long.keys("Home")
    assert (long.workspace.focus.selection.indices, in_sight(long)[0]) == ({0}, "class 0")


def test_the_class_that_survives_a_merge_is_marked_and_named(named):
    named.click_row("car")
    named.click_row("truck", modifier=CONTROL)
    assert theme.color("accent").getRgb()[:3] in colors_in(named.table.viewport())
    assert (named.table.delegate.survivor, named.window.commands["merge"].text()) == (2, "Merge into car")
    named.keys("M")
    assert (named.classes(), named.workspace.document.done[-1].label) == ({0: "sky", 2: "car"}, "Merge truck into car")


def test_a_class_that_is_split_off_is_in_sight(long):
    long.workspace.edit_palette("Merge", lambda palette: edits.merge(palette, [38], 0))
    long.keys("E", "P", "Down", "Down", "Shift+M")
    assert long.workspace.focus.selection.indices == {38}
    assert "class 38" in in_sight(long)


@pytest.mark.parametrize("key", ["Home", "End"])
def test_no_row_moves_when_advice_comes_or_goes(long, key):
    long.keys("P", key)
    before, heights = positions(long), set()
    for index, new_index in ((39, 50), (50, 39), (39, 50)):
        long.workspace.edit_palette("Set index", partial(edits.set_index, index=index, new_index=new_index))
        long.settle()
        heights.add(long.table.height())
        assert positions(long) == before
    assert len(heights) == 2


def test_a_selection_is_outlined_and_a_hover_darkens_the_rest(grouped):
    panes = (grouped.canvas.image_pane, grouped.canvas.mask_pane)
    assert [OUTLINE in colors_in(pane) for pane in panes] == [False, False]
    grouped.keys("E", "P")
    assert [OUTLINE in colors_in(pane) for pane in panes] == [True, True]
    assert (grouped.color_at(5, 6), grouped.color_at(20, 6)) == (GREEN, BLUE)
    QTest.mouseMove(grouped.table.viewport(), grouped.cell("car"))
    assert (grouped.color_at(5, 6), grouped.color_at(20, 6)[2] < 100) == (GREEN, True)
    grouped.keys("Escape")
    assert [OUTLINE in colors_in(pane) for pane in panes] == [False, False]


@pytest.mark.parametrize("where", ["row", "strip"])
def test_an_example_leads_to_its_sample_and_region(user, tmp_path, where):
    masks = {name: np.zeros((200, 300), np.uint8) for name in "abc"}
    masks["c"][150:160, 40:70] = 1
    user.drop(write_pairs(tmp_path / "rare", masks))
    user.click_row("class 1")
    if where == "row":
        user.click(
            user.table.viewport(), QPoint(user.table.columnViewportPosition(CROPS) + 9, user.cell("class 1").y())
        )
    else:
        user.click(user.inspect.editor.strip.tiles[0])
    assert (user.workspace.focus.sample.name, user.canvas.viewport.spot.getRect()) == ("c", (40, 150, 30, 10))


def test_examples_are_loaded_for_rows_in_sight_and_once(user, tmp_path, monkeypatch):
    from inspector.gui.pages.palette import examples

    loaded, load = [], examples.examples_of
    monkeypatch.setattr(examples, "examples_of", lambda *given: loaded.append(given[1]) or load(*given))
    user.drop(write_pairs(tmp_path / "long", {"a": stripes(list(range(100)), (20, 1000))}))
    user.drag_row("class 1", onto="class 0")
    user.keys("Ctrl+Z")
    assert 5 < len(loaded) == len(set(loaded)) < 20


@pytest.mark.parametrize(("name", "index"), [("bus", 3), ("Truck", 1)])
def test_a_value_is_typed_in(named, name, index):
    named.press("+ Value")
    named.type("#c80000")
    assert "200,0,0 belongs to “car” already" in named.text()
    named.keys("Return")
    named.type("0, 60, 100")
    dialog = named.front
    named.type(name, dialog.name)
    named.keys("Return")
    assert named.workspace.palette.mapping[0, 60, 100] == index
    assert named.table.current_row.values == ((0, 60, 100),)


def test_a_preset_that_may_not_fit_asks_first(long):
    before = long.workspace.palette
    long.choose(long.inspect.editor.presets_button.menu(), "ADE20K")
    assert ("could be class indices" in long.text(), long.workspace.palette) == (True, before)
    long.press("Use it anyway")
    assert long.workspace.palette.mapping[1] == 0


def test_a_preset_that_waited_for_the_scan_still_says_that_it_may_not_fit(held, user, tmp_path):
    user.drop(write_pairs(tmp_path / "small", {"a": stripes([0, 1, 2])}))
    user.wait_for(lambda: "scan" in user.workspace.jobs.active)
    user.choose(user.inspect.editor.presets_button.menu(), "ADE20K")
    held.release_all()
    assert "could be class indices" in user.text()


def test_the_gap_that_a_merge_leaves_marks_no_sample(named):
    named.drag_row("sky", onto="truck")
    review = named.inspect.samples.model.review
    assert "index-gap" in [finding.code for finding in review.report]
    badges = [finding.code for sample in named.workspace.dataset.samples for finding in review.badges_of(sample)]
    assert "index-gap" not in badges

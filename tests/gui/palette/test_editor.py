import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFileDialog

from inspector.gui.pages.palette.rows import COLOR, INDEX, NAME, SHARE
from tests.files import BLUE, GREEN, RED
from tests.gui.user import CONTROL


@pytest.fixture(autouse=True)
def opened(user, colors):
    """Blue is class 0, green 1 and red 2. The first mask is red, then blue."""
    user.drop(colors)


def mapping(user):
    return [user.workspace.palette.mapping.get(color) for color in (BLUE, GREEN, RED)]


@pytest.mark.parametrize(("answer", "expected"), [("Swap", [2, 1, 0]), ("Merge", [2, 1, 2]), ("Cancel", [0, 1, 2])])
def test_a_taken_index_offers_to_merge_or_swap(user, answer, expected):
    user.double_click_row("class 0", INDEX)
    user.type("2")
    user.keys("Return")
    user.press(answer)
    assert mapping(user) == expected


def test_a_split_gives_back_the_name_and_index(user):
    user.click_row("class 0")
    user.click_row("class 1", modifier=CONTROL)
    user.drag_row("class 1", onto="class 2")
    assert mapping(user) == [2, 2, 2]
    user.keys("Space")
    user.click_row("class 1")
    user.press("Split")
    assert (mapping(user), user.classes()[1]) == ([2, 1, 2], "class 1")


def test_ignore_and_renumber(user):
    user.drag_row("class 1", onto="Ignored")
    user.choose(user.inspect.editor.renumber_button.menu(), "Renumber")
    assert mapping(user) == [0, 255, 1]
    user.choose(user.inspect.editor.renumber_button.menu(), "Ignore 0")
    assert mapping(user) == [255, 255, 0]
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Y")
    assert mapping(user) == [0, 255, 1]


def test_reorder_by_drag_and_by_key(user):
    user.drag_row("class 2", onto="class 0", offset=-12)
    assert mapping(user) == [1, 2, 0]
    user.keys("Alt+Down")
    assert mapping(user) == [0, 2, 1]


def test_sorting_changes_no_index_until_renumbered(user):
    header = user.table.horizontalHeader()
    point = header.rect().center()
    point.setX(header.sectionViewportPosition(SHARE) + 20)
    user.click(header.viewport(), point)
    assert (user.rows()[2], mapping(user)) == ("class 1", [0, 1, 2])
    user.keys("R")
    assert mapping(user)[1] == 2


def test_display_color(user):
    user.double_click_row("class 2", COLOR)
    user.front.setCurrentColor(QColor(1, 2, 3))
    user.keys("Return")
    assert user.color_at(5, 6) == (1, 2, 3)
    user.press("As stored")
    assert user.color_at(5, 6) == RED


def test_solo_and_holders(user):
    user.click_row("class 2")
    user.press("Solo")
    assert (user.color_at(5, 6), user.color_at(20, 6) == BLUE) == (RED, False)
    user.click_row("class 1")
    user.press("Samples")
    assert (list(user.inspect.samples.model.positions), user.workspace.focus.sample.name) == ([2], "c")


def test_an_unmapped_value_heads_the_list_is_hatched_and_can_be_assigned(user):
    user.click_pixel(5, 6)
    user.keys("Del")
    assert user.rows()[:2] == ["1 color has no class", "200,0,0"]
    image, point = user.canvas.mask_pane.grab().toImage(), user.on_screen(5, 6)
    assert len({image.pixel(point.x() + step, point.y()) for step in range(8)}) == 3
    user.click_row("200,0,0", SHARE)
    user.choose(user.front, "0  class 0")
    assert (mapping(user), user.color_at(5, 6)) == ([0, 1, 0], BLUE)


def test_save_and_load(user, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "p"), "Palette (*.json)"))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "p.json"), ""))
    user.press("Save")
    user.click_row("class 0", NAME)
    user.press("Ignore")
    user.keys("Ctrl+L")
    assert mapping(user) == [0, 1, 2]

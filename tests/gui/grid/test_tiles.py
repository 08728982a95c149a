import numpy as np
import pytest

from inspector.correcting.edits import MoveMask
from inspector.dataset.masks.moves import Move
from inspector.gui.pages.grid.captions import caption
from tests.files import BLACK, BLUE, GREEN, RED, stripes, write_pairs
from tests.gui.grid.streets import click_tile
from tests.gui.user import CONTROL, User

HASH = "0f3a9c2be47d18a65b0c9e7f21d4a8b3"


def tiles_in_sight(view):
    areas = (view.visualRect(view.model().index(row)) for row in range(view.model().rowCount()))
    return sum(view.viewport().rect().contains(area) for area in areas)


def colors_in(view, row):
    image = view.viewport().grab(view.visualRect(view.model().index(row))).toImage()
    return {image.pixelColor(x, y).getRgb()[:3] for x in range(image.width()) for y in range(image.height())}


@pytest.mark.parametrize("size", [(16, 53), (16, 16)], ids=["wide", "square"])
def test_sixty_tiles_fit_on_a_laptop(user, tmp_path, size):
    user.window.resize(1424, 852)  # The first window's size on a screen of 1440 x 900.
    user.drop(write_pairs(tmp_path / "d", {f"{at:03}": stripes([0, 1], size) for at in range(90)}))
    user.press("Grid")
    assert tiles_in_sight(user.inspect.grid.view) >= 60


def test_tiles_show_whole_images_of_any_proportions(user, tmp_path):
    sizes = {"a": (40, 120), "b": (40, 120), "c": (120, 40), "d": (20, 240)}
    images = {}
    for name, size in sizes.items():
        images[name] = image = np.zeros((*size, 3), np.uint8)
        image[:8, :8], image[-8:, -8:] = RED, GREEN
    user.drop(write_pairs(tmp_path / "d", {name: stripes([0, 1], size) for name, size in sizes.items()}, images))
    user.press("Grid")
    user.press("Masks")
    for mode, view in (("5", user.inspect.grid.view), ("1", user.inspect.samples.view)):
        user.keys(mode)
        user.settle()
        assert all({RED, GREEN} <= colors_in(view, row) for row in range(4))


def test_the_tile_size_is_changed_by_keys_and_remembered(user, colors, qapp):
    user.drop(colors)
    user.press("Grid")
    before = user.inspect.grid.view.gridSize()
    user.keys("+", "+")
    larger = user.inspect.grid.view.gridSize()
    assert larger.width() > before.width()
    assert user.canvas.viewport.chosen_zoom is None
    other = User(qapp)
    other.drop(colors)
    other.press("Grid")
    size = other.inspect.grid.view.gridSize()
    other.leave()
    assert size == larger


def test_a_far_sample_is_scrolled_to_the_middle(user, tmp_path):
    user.drop(write_pairs(tmp_path / "d", {f"{at:03}": stripes([0, 1]) for at in range(40)}))
    user.workspace.focus.show_sample(20)
    view = user.inspect.samples.view
    assert view.visualRect(view.currentIndex()).contains(view.viewport().rect().center())


@pytest.mark.parametrize(
    ("names", "room", "shown"),
    [
        (["street_07", "street_08"], 20, "street_07"),
        ([f"frame_0123_jpg.rf.{HASH}", f"frame_0124_jpg.rf.{HASH[::-1]}"], 16, "frame_0123_jpg"),
        ([f"frame_0123_jpg.rf.{HASH}", f"frame_0123_jpg.rf.{HASH[::-1]}", "frame_0124_jpg"], 7, "…0123…"),
        (["aachen/aachen_000017_000019_leftImg8bit", "aachen/aachen_000018_000019_leftImg8bit"], 9, "…000017…"),
        (["video_3/frame_0001", "video_2/frame_0900", "video_3/frame_0002"], 12, "…frame_0001"),
        (["IMG20240101093015", "IMG20240101093020"], 7, "…093015"),
        ([HASH, HASH[::-1]], 7, "0f3a9c…"),
        (["a_very_long_name"], 6, "…name"),
        (["---------"], 4, "---…"),
    ],
)
def test_a_caption_keeps_what_tells_samples_apart(names, room, shown):
    assert caption(names[0], names, lambda text: len(text) <= room) == shown


@pytest.fixture
def spotted(user, tmp_path):
    """Opens three pairs. Red lies in two boxes of the first and in one of the last."""
    masks = {name: np.full((200, 300, 3), BLACK, np.uint8) for name in "abc"}
    masks["a"][10:20, 30:50] = masks["a"][100:140, 200:260] = masks["c"][150:160, 5:10] = RED
    masks["b"][:50] = BLUE
    user.drop(write_pairs(tmp_path / "d", masks))
    user.click_row("class 2")
    user.keys("6")
    return user.inspect.grid


def spots(grid):
    return [(spot.position, spot.box) for spot in grid.regions.spots]


def test_regions_follow_the_palette_and_the_filters(user, spotted):
    assert spots(spotted) == [(0, (200, 100, 60, 40)), (0, (30, 10, 20, 10)), (2, (5, 150, 5, 10))]
    assert "3 regions in 2 samples" in user.text()
    user.workspace.focus.show_files("Some", [user.workspace.dataset.samples[2].image])
    user.settle()
    assert spots(spotted) == [(2, (5, 150, 5, 10))]
    user.click_row("class 1")
    assert spots(spotted) == []
    user.keys("Ctrl+Shift+F")
    assert spots(spotted) == [(1, (0, 0, 300, 50))]


def test_regions_are_those_of_the_corrected_masks(user, spotted):
    before, first = spots(spotted), user.workspace.dataset.samples[0]
    user.workspace.edit_masks("Mirror", {first.image: MoveMask(Move(2))})
    user.settle()
    assert spots(spotted) == [(0, (40, 100, 60, 40)), (0, (250, 10, 20, 10)), before[2]]
    user.keys("Ctrl+Z")
    assert spots(spotted) == before


def test_crops_select_their_samples(user, spotted):
    click_tile(user, 1)
    click_tile(user, 2, CONTROL)
    user.keys("X")
    assert user.workspace.project.corrections.excluded == ("images/a.png", "images/c.png")


def test_no_sample_is_selected_unseen_among_regions(user, spotted):
    user.keys("1", "Ctrl+A", "6")
    assert user.inspect.sample_bar.count.text() == "1 sample selected"


def test_an_example_in_the_palette_leaves_the_grid(user, spotted):
    user.workspace.focus.show_region(user.workspace.dataset.samples[1], (0, 0, 30, 20))
    user.settle()
    assert (user.canvas.isVisible(), user.canvas.viewport.spot.getRect()) == (True, (0, 0, 30, 20))


@pytest.mark.parametrize("row", [1, 2])
def test_a_crop_opens_its_sample_zoomed_to_it(user, spotted, row):
    _view, (position, box) = spotted.view, spots(spotted)[row]
    click_tile(user, row)
    user.keys("Return")
    assert (user.inspect.viewer.view.sample.name, user.canvas.viewport.spot.getRect()) == ("abc"[position], box)
    assert user.canvas.isVisible()


def test_regions_are_read_as_far_as_one_scrolls(user, tmp_path):
    mask = np.zeros((40, 40), np.uint8)
    mask[4::10, 4::20] = 1
    user.drop(write_pairs(tmp_path / "d", {f"{at:03}": mask for at in range(50)}))
    user.click_row("class 1")
    user.keys("6")
    grid, bar = user.inspect.grid, user.inspect.grid.view.verticalScrollBar()
    assert "in the first" in user.text()
    user.wait_for(lambda: bar.setValue(bar.maximum()) or len(grid.regions.spots) == 400)
    assert [spot.position for spot in grid.regions.spots] == np.repeat(range(50), 8).tolist()


def test_regions_are_sorted_by_size_and_say_it(user, tmp_path):
    masks = {name: np.zeros((40, 200), np.uint8) for name in "ab"}
    for length in range(1, 15):
        masks["a"][2 * length, :length] = 1
    masks["b"][0, :100] = masks["b"][9, :5] = 1
    user.drop(write_pairs(tmp_path / "d", masks))
    user.click_row("class 1")
    user.press("Regions")
    grid = user.inspect.grid
    for order, sizes in (
        ("largest", sorted([100, 5, *range(3, 15)], reverse=True)),
        ("smallest", sorted([100, 5, *range(1, 13)])),
    ):
        user.pick(grid.order, order)
        assert [grid.regions.subcaption(row) for row in range(grid.regions.rowCount())] == [f"{n} px" for n in sizes]
        assert user.inspect.samples.selection.positions == [0]  # Regions that arrive before it do not take its place.


@pytest.mark.parametrize("mode", ["Grid", "Regions"])
def test_escape_returns_to_the_tile_that_was_opened(user, spotted, mode):
    user.press(mode)
    view = spotted.view
    click_tile(user, 1)
    user.keys("Return")
    assert not view.isVisible()
    user.keys("Escape")
    assert (view.isVisible(), view.hasFocus(), view.currentIndex().row()) == (True, True, 1)


def test_the_opened_sample_is_wholly_in_sight_in_the_list(user, tmp_path):
    user.drop(write_pairs(tmp_path / "d", {f"{at:03}": stripes([0, 1]) for at in range(12)}))
    user.click_row("class 1")
    user.keys("F")
    view = user.inspect.samples.view
    for row in range(12):
        user.press("Grid")
        click_tile(user, row)
        user.keys("Return")
        assert view.viewport().rect().contains(view.visualRect(view.currentIndex()))


def test_the_count_of_selected_samples_is_never_cut(user, tmp_path):
    user.drop(write_pairs(tmp_path / "d", {f"{at:03}": stripes([0, 1]) for at in range(139)}))
    user.keys("Ctrl+A")
    count = user.inspect.sample_bar.count
    assert count.text() in ("139 samples selected", "139 selected")
    assert count.fontMetrics().horizontalAdvance(count.text()) <= count.contentsRect().width()

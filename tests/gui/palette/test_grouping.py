"""29 colors go into 7 named groups, at one key or one drag for each."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtTest import QTest

from inspector import Palette
from inspector.gui.pages.palette.delegate import INDENT
from inspector.gui.pages.palette.rows import NAME
from inspector.palette import edits
from inspector.project.file import load_project
from tests.files import BLUE, GREEN, RED, stripes, write_pairs
from tests.gui.user import CONTROL

KITTI_GROUPS = {
    "flat": ["road", "sidewalk", "parking", "rail track", "ground"],
    "construction": ["building", "wall", "fence", "guard rail", "bridge", "tunnel"],
    "object": ["pole", "traffic light", "traffic sign", "dynamic", "unlabeled"],
    "nature": ["vegetation", "terrain"],
    "sky": ["sky"],
    "human": ["person", "rider"],
    "vehicle": ["car", "truck", "bus", "caravan", "trailer", "train", "motorcycle", "bicycle"],
}


@pytest.fixture(params=["drawn", "kitti"])
def wanted(request, user, tmp_path):
    """Opens a dataset of 29 colors, and returns the group that each of its classes is to go to."""
    if request.param == "kitti":
        user.drop(request.getfixturevalue("real_data") / "kitti")
        user.choose(user.window.mask_sets.menu(), "semantic_rgb")
        return {name: group for group, names in KITTI_GROUPS.items() for name in names}
    colors = [(8 * at + 3, 250 - 7 * at, 40 + at) for at in range(29)]
    user.drop(write_pairs(tmp_path / "many", {"a": stripes(colors, (20, 290)), "b": stripes(colors[::-1], (20, 290))}))
    groups = np.random.default_rng(0).permutation(np.resize(list(KITTI_GROUPS), 29))
    return {f"class {at}": str(group) for at, group in enumerate(groups)}


def chip_for(user, group):
    """Returns the chip that shows this group, or else the first that offers a new one."""
    chips = {chip.accessibleName(): chip for chip in reversed(user.inspect.editor.groups.chips)}
    return chips.get(f"Move to {group}") or chips["Move to a new group"]


def name_if_asked(user, group):
    if user.inspect.editor.groups.field.isVisible():
        QTest.keyClicks(user.window.focusWidget(), group)
        user.keys("Return")
        return 1
    return 0


def is_in_sight(user, number):
    cell = user.table.visualRect(user.table.model().index(number, 2))
    return user.table.viewport().rect().contains(cell)


def assert_grouped(user, before, wanted):
    assert (user.window.width(), user.window.height()) == (1280, 720)
    assert sorted(user.rows()) == sorted([*KITTI_GROUPS, "Ignored"])
    assert all(is_in_sight(user, number) for number in range(8))
    assert user.workspace.palette.class_count > 7
    assert not any(chip.isVisible() for chip in user.inspect.editor.groups.chips)
    user.press("Close the gaps")
    assert user.inspect.editor.groups.isHidden()
    assert all(is_in_sight(user, number) for number in range(8))
    saved = load_project(user.workspace.document.path).palette
    assert list(saved.by_index) == list(range(7))
    assert len(before.classes) == 29
    pixels = user.workspace.coverage.by_value
    for group in saved.classes:
        largest = max(group.values, key=lambda value: pixels[value].pixels)
        assert group.color == before.by_index[before.mapping[largest]].color
    for label in before.classes:
        (color,) = label.values
        assert (saved.member_names[color], saved.by_index[saved.mapping[color]].name) == (
            label.name,
            wanted[label.name],
        )


def test_one_key_for_each_color(user, wanted):
    before, keys, names = user.workspace.palette, [], 0
    while len(user.rows()) > 8 or any(row.is_loose for row in user.table.model().rows):
        group = wanted[user.table.current_row.name if keys else user.rows()[0]]
        cursor = user.table.currentIndex().row()
        assert not keys or all(is_in_sight(user, at) for at in range(len(user.rows()))[cursor : cursor + 3])
        keys.append(chip_for(user, group).key if keys else "G")
        user.keys(keys[-1])
        names += name_if_asked(user, group)
        assert len(keys) <= 29
    assert (len(keys), names) == (29, 7)
    assert_grouped(user, before, wanted)


def test_one_drag_for_each_color(user, wanted):
    before, rows, drags, names = user.workspace.palette, user.table.viewport(), 0, 0
    for label in before.classes:
        label_at = user.rows().index(label.name)
        assert is_in_sight(user, label_at)
        target = chip_for(user, wanted[label.name]) if drags else user.table.drag.buttons[-2]
        start = user.table.visualRect(user.table.model().index(label_at, 2)).center()
        user.drag(rows, start, rows.mapFromGlobal(target.mapToGlobal(QPoint(9, 9))))
        drags += 1
        names += name_if_asked(user, wanted[label.name])
    assert (drags, names) == (29, 7)
    assert_grouped(user, before, wanted)


@pytest.fixture
def grouping(user, colors):
    """Blue, class 0, has gone into the group "cold", and the cursor is on green."""
    user.drop(colors)
    user.keys("G")
    name_if_asked(user, "cold")
    return user


def test_undo_takes_the_cursor_back(grouping):
    grouping.keys("1")
    assert grouping.workspace.document.done[-1].label == "Move class 1 to cold"
    assert grouping.table.current_row.name == "class 2"
    grouping.keys("Ctrl+Z", "I", "1")
    assert grouping.workspace.palette.mapping == {BLUE: 0, RED: 0, GREEN: 255}


def test_digits_switch_the_view_again_once_grouping_has_ended(grouping):
    before = grouping.workspace.palette
    grouping.keys("3")
    assert not grouping.window.commands["overlay"].isChecked()
    grouping.keys("Escape", "Escape", "3", "1")
    assert grouping.window.commands["side"].isChecked()
    assert grouping.workspace.palette == before
    grouping.keys("G", "1")
    assert grouping.workspace.palette.mapping[GREEN] == 0


def test_a_key_too_many_merges_no_groups(grouping):
    grouping.keys("5")
    name_if_asked(grouping, "1st & <b>")
    grouping.keys("5", "1", "5")
    assert grouping.workspace.palette.mapping == {BLUE: 0, GREEN: 1, RED: 1}
    assert grouping.classes() == {0: "cold", 1: "1st & <b>"}


def test_a_clicked_pixel_and_several_rows_go_with_one_key(grouping):
    grouping.click_pixel(5, 6)
    grouping.click_row("class 1", modifier=CONTROL)
    grouping.click_pixel(5, 6)
    grouping.keys("1")
    assert grouping.workspace.palette.mapping == {BLUE: 0, GREEN: 1, RED: 0}


def test_a_group_keeps_its_key_when_it_is_renamed_or_renumbered(grouping):
    grouping.keys("2")
    name_if_asked(grouping, "warm")
    grouping.keys("Home", "F2")
    grouping.type("icy")
    grouping.keys("Return", "Alt+Down")
    assert (grouping.classes()[1], chip_for(grouping, "icy").key, chip_for(grouping, "warm").key) == ("icy", "1", "2")


def test_the_names_reach_the_export_and_come_back_with_the_work(grouping, colors, tmp_path):
    grouping.keys("1", "Escape", "R", "F5", "E")
    assert grouping.rows() == ["cold", "class 0", "class 1", "class 2", "Ignored"]
    page = grouping.go_to("Export")
    grouping.type(str(tmp_path / "out"), page.destination.field)
    grouping.press("Export")
    assert Palette.load(tmp_path / "out/mapping.json").member_names == {BLUE: "class 0", GREEN: "class 1"}


def test_the_bar_skips_and_ignores(grouping):
    bar = grouping.inspect.editor.groups
    grouping.keys("Space")
    assert grouping.table.current_row.name == "class 2"
    grouping.click(bar.skip_key)
    grouping.click(bar.ignore_key)
    assert grouping.workspace.palette.mapping == {BLUE: 0, GREEN: 255, RED: 2}
    assert grouping.table.current_row.name == "class 2"


def test_the_bar_works_before_the_first_group_is_named(user, colors):
    user.drop(colors)
    user.keys("G")
    bar = user.inspect.editor.groups
    user.click(bar.ignore_key)
    assert (user.workspace.palette.mapping[BLUE], bar.field.isVisible()) == (255, False)
    user.keys("G", "7")
    name_if_asked(user, "2 wheels")
    assert bar.chips[6].target.name == "2 wheels"


def test_no_class_is_marked_for_a_merge_while_grouping(grouping):
    grouping.keys("Shift+Down")
    assert grouping.table.delegate.survivor is None
    grouping.press("Done")
    assert grouping.table.delegate.survivor == 1


def test_groups_list_all_their_members_where_there_is_room(user, tmp_path):
    user.drop(write_pairs(tmp_path / "data", {"a": stripes(list(range(12)), (20, 120))}))
    user.workspace.edit_palette("Group", lambda palette: edits.group(palette, "construction", range(1, 12)))
    user.settle()
    small, group = user.table.rowHeight(0), user.table.rowHeight(1)
    assert group > small
    user.click_row("construction")
    user.keys("Space")
    assert [user.table.rowHeight(at) for at in range(3)] == [small, group, small]
    bold = user.table.font()
    bold.setBold(True)
    assert user.table.verticalScrollBar().isVisible()
    assert user.table.columnWidth(NAME) - INDENT - 8 >= QFontMetrics(bold).horizontalAdvance("construction")


def test_a_row_explains_itself_in_the_status_bar_and_covers_no_other(user, colors):
    user.drop(colors)
    user.point_at(user.table.viewport().mapTo(user.window, user.cell("class 1")))
    assert user.window.status.currentMessage().startswith("class 1 · 120 pixels in 1 file")
    assert user.table.model().index(1, NAME).data(Qt.ItemDataRole.ToolTipRole) is None
    header = user.table.horizontalHeader()
    user.point_at(header.mapTo(user.window, QPoint(header.sectionViewportPosition(NAME) + 30, 8)))
    assert user.window.status.currentMessage() == "Click to sort"
    user.point_at(QPoint(5, 300))
    assert user.window.status.currentMessage() == ""

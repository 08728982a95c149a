"""Finding the samples without a class, tagging them and exporting the rest takes at most 8 actions."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, Qt

from inspector.project.file import load_project
from tests.files import read, snapshot
from tests.gui.grid.streets import COLORS, click_tile, enter, holds, tick


class Input(QObject):
    """This lists the clicks and keys that reach the application. A typed word counts once, with its Enter."""

    def __init__(self):
        super().__init__()
        self.actions = []

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Shortcut:
            self.actions.append("shortcut")
        elif event.spontaneous() and watched.isWidgetType():  # An event that is handed on is no longer spontaneous.
            if event.type() == QEvent.Type.MouseButtonPress:
                self.actions.append("click")
            elif event.type() == QEvent.Type.KeyPress and event.key() != Qt.Key.Key_Control:
                is_typed = event.text().isalpha() or event.key() == Qt.Key.Key_Return
                if not (is_typed and self.actions[-1:] == ["word"]):
                    self.actions.append("word" if is_typed else "key")
        return False


def by_clicks_in_the_grid(user):
    user.press("Grid")
    tick(user, "lacks road")
    user.press("Select all")
    user.press("Tag…")


def by_the_search_field(user):
    user.keys("Ctrl+F")
    user.type("road")
    user.choose_suggestion("lacks road")
    user.keys("Ctrl+A", "T")


@pytest.mark.parametrize(("way", "count"), [(by_clicks_in_the_grid, 7), (by_the_search_field, 8)])
def test_tag_what_lacks_road_and_export_the_rest(user, streets, tmp_path, monkeypatch, qapp, way, count):
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    click_tile(user, 2, view=user.inspect.samples.view)
    user.keys("T")
    enter(user, "dusk")
    before = snapshot(streets)

    seen = Input()
    qapp.installEventFilter(seen)
    try:
        way(user)
        enter(user, "offroad")
        user.press("Export without “offroad”…")
        user.press("Export")
    finally:
        qapp.removeEventFilter(seen)

    assert len(seen.actions) == count, seen.actions
    masks = {path.relative_to(streets / "masks").as_posix(): read(path) for path in streets.glob("masks/*/*.png")}
    with_road = {name for name, mask in masks.items() if holds(mask, "road")}
    assert 0 < len(with_road) < len(masks)
    out = tmp_path / "streets-export"
    for folder in ("images", "masks"):
        assert {path.relative_to(out / folder).as_posix() for path in out.glob(f"{folder}/*/*")} == with_road
    for name in with_road:
        assert np.array_equal(np.array(list(COLORS.values()))[read(out / "masks" / name)], masks[name])
    with (out / "manifest.csv").open(encoding="utf-8", newline="") as file:
        tags = {row["mask"].removeprefix("masks/"): row["tags"] for row in csv.DictReader(file)}
    assert tags == dict.fromkeys(with_road, "") | {"train/c.png": "dusk"}
    saved = load_project(user.workspace.document.path).marks.tags["offroad"]
    assert {key.removeprefix("images/") for key in saved} == masks.keys() - with_road
    assert snapshot(streets) == before


def test_exporting_only_a_tag_takes_back_leaving_it_out(user, streets):
    user.keys("T")
    enter(user, "R&D")
    user.press("Export without “R&&D”…")
    user.go_to("Inspect")
    user.press("Export only “R&&D”…")
    assert "Ready to write 1 sample" in user.text()
    assert (user.workspace.project.export.tags, user.workspace.project.export.without_tags) == (("R&D",), ())


def test_leaving_a_tag_out_keeps_what_is_asked_of_others(user, streets):
    user.keys("Ctrl+A", "T")
    enter(user, "day")
    user.press("Export only “day”…")
    user.go_to("Inspect")
    click_tile(user, 1, view=user.inspect.samples.view)
    user.keys("T")
    enter(user, "blur")
    user.press("Export without “blur”…")
    assert (user.workspace.project.export.tags, user.workspace.project.export.without_tags) == (("day",), ("blur",))

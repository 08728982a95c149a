"""Finding the samples without a class, tagging them and exporting the rest takes at most 8 actions."""

import csv
from functools import partial

import numpy as np
import pytest

from inspector.project.file import load_project
from tests.files import read, snapshot
from tests.gui.grid.streets import COLORS, click_tile, enter, holds, tick


def by_clicks_in_the_grid(user):
    return [
        partial(user.press, "Grid"),
        partial(tick, user, "lacks road"),
        partial(user.press, "Select all"),
        partial(user.press, "Tag…"),
        partial(enter, user, "offroad"),
        partial(user.press, "Export without “offroad”…"),
        partial(user.press, "Export"),
    ]


def by_the_search_field(user):
    return [
        partial(user.keys, "Ctrl+F"),
        partial(user.type, "road"),
        partial(user.choose_suggestion, "lacks road"),
        partial(user.keys, "Ctrl+A"),
        partial(user.keys, "T"),
        partial(enter, user, "offroad"),
        partial(user.press, "Export without “offroad”…"),
        partial(user.press, "Export"),
    ]


@pytest.mark.parametrize("way", [by_clicks_in_the_grid, by_the_search_field])
def test_tag_what_lacks_road_and_export_the_rest(user, streets, tmp_path, monkeypatch, way):
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    click_tile(user, 2, view=user.inspect.samples.view)
    user.keys("T")
    enter(user, "dusk")
    before = snapshot(streets)

    actions = way(user)
    for action in actions:
        action()

    assert len(actions) <= 8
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

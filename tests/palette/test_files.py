import csv
import dataclasses
import json
import pickle
import runpy

import pytest

from inspector import InspectorError, LabelClass, Palette
from inspector.palette.formats import read_palette
from tests.files import BLACK, BLUE, GREEN, RED, indexed, stripes

NASTY = '=1+1, "q" <b>é</b>\n\'\'\'"""'
PALETTE = Palette.of([LabelClass(0, NASTY, RED, (RED, GREEN)), LabelClass(3, "sky", BLUE, (BLUE,))], [BLACK])
VERSION_1 = {
    "format": "inspector-palette",
    "version": 1,
    "ignore_index": 255,
    "classes": [
        {"index": 0, "name": NASTY, "color": [200, 0, 0], "values": [[200, 0, 0], [0, 200, 0]]},
        {"index": 3, "name": "sky", "color": [0, 0, 200], "values": [[0, 0, 200]]},
    ],
    "ignore": [[0, 0, 0]],
}


def test_version_1_is_written_and_read(tmp_path):
    PALETTE.save(tmp_path / "p.json")
    assert json.loads((tmp_path / "p.json").read_bytes()) == VERSION_1
    assert Palette.load(tmp_path / "p.json") == PALETTE


def test_csv_has_a_row_per_value_and_no_formula(tmp_path):
    PALETTE.save(tmp_path / "p.csv")
    with open(tmp_path / "p.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {(int(r["r"]), int(r["g"]), int(r["b"])): int(r["index"]) for r in rows} == PALETTE.mapping
    assert rows[0]["name"] == "'" + NASTY


def test_python_runs_and_refuses_unknown_colors(tmp_path):
    PALETTE.save(tmp_path / "p.py")
    module = runpy.run_path(str(tmp_path / "p.py"))
    assert module["CLASS_NAMES"] == {0: NASTY, 3: "sky"}
    assert (module["to_indices"](stripes([BLUE, GREEN, BLACK])) == stripes([3, 0, 255])).all()
    assert (module["to_indices"](indexed(stripes([0, 1]), [BLUE, RED])) == stripes([3, 0])).all()
    with pytest.raises(ValueError, match="1, 2, 3"):
        module["to_indices"](stripes([(1, 2, 3)]))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "version 3.*Upgrade"),
        ({"version": 2, "members": [{"value": 1}]}, "Member entry 1 needs"),
        ({"version": 2, "members": [{"value": [1, 2], "name": "x"}]}, "not an integer"),
        ({"version": 2, "members": [{"value": 7, "name": "x"}]}, "member 7 is in no class"),
        ({"version": "1"}, 'Write "version": 2'),
        ({"classes": [{"name": "x", "values": []}]}, "index"),
        ({"classes": [{"index": 0, "values": [[1, 2]]}]}, "not an integer"),
        ({"classes": [{"index": 0, "values": [1]}, {"index": 0, "values": [2]}]}, "share index 0"),
        ({"ignore": [[200, 0, 0]]}, "200,0,0 is listed more than once"),
        ({"classes": [{"index": 0, "name": 7, "values": []}]}, "Give it as text"),
        ({"classes": [{"index": 0, "color": [0, 0, 256], "values": []}]}, "from 0 to 255"),
        ({"ignore_index": "255"}, "whole number"),
        ({"ignore_index": 3}, "also a class index"),
    ],
)
def test_a_bad_palette_names_the_file_and_the_cause(tmp_path, change, cause):
    (tmp_path / "bad.json").write_text(json.dumps(VERSION_1 | change))
    with pytest.raises(InspectorError, match=rf"bad\.json.*{cause}"):
        Palette.load(tmp_path / "bad.json")


def test_the_public_palette_keeps_its_methods_and_equals_the_model(tmp_path):
    PALETTE.save(tmp_path / "p.json")
    made = [Palette.load(tmp_path / "p.json"), Palette.preset("voc"), Palette.of(PALETTE.classes)]
    made += [pickle.loads(pickle.dumps(PALETTE)), dataclasses.replace(PALETTE, ignore=())]
    assert {type(palette) for palette in made} == {Palette}
    model = read_palette(tmp_path / "p.json")
    assert model == PALETTE == model != Palette.preset("voc")
    assert len({model, PALETTE}) == 1

"""A project's field of the wrong type is named, with its file."""

import json
from pathlib import Path

import pytest

from inspector import InspectorError
from inspector.project.file import load_project

STORED = (Path(__file__).parents[1] / "promises/project-1.inspector").read_text()
PARTS = ("dataset", "pipeline", "loader", "export", "corrections")
FIELDS = [(part, name) for part in PARTS for name in json.loads(STORED)[part]]


@pytest.mark.parametrize(("part", "name"), FIELDS)
def test_each_field_refuses_other_types(tmp_path, part, name):
    path, document = tmp_path / "work.inspector", json.loads(STORED)
    own = document[part][name]
    others = [value for value in (True, 3, "text") if own is not None and type(value) is not type(own)]
    for wrong in (1.5, [[]], {"a": 1}, *others):
        document[part][name] = wrong
        path.write_text(json.dumps(document))
        with pytest.raises(InspectorError, match=rf"work\.inspector is damaged: {part}\.{name}\S* is wrong: Expected"):
            load_project(path)


@pytest.mark.parametrize("name", [*PARTS, "palette", "mask_pipeline", "out"])
def test_each_part_refuses_other_types(tmp_path, name):
    (tmp_path / "work.inspector").write_text(json.dumps(json.loads(STORED) | {name: [1]}))
    with pytest.raises(InspectorError, match=f"{name} is wrong: Expected"):
        load_project(tmp_path / "work.inspector")


def test_an_unknown_field_is_named(tmp_path):
    (tmp_path / "work.inspector").write_text(STORED.replace('"batch_size"', '"batchsize"'))
    with pytest.raises(InspectorError, match=r"loader\.batchsize is not a known field"):
        load_project(tmp_path / "work.inspector")

"""Autosaves and the recent list of version 1 are still found, and open whole."""

import json
import sys
from pathlib import Path

import pytest

from inspector.dataset import Source
from inspector.project.autosave import autosave_path, recent_files
from inspector.project.file import load_project
from inspector.project.reopening import work_on
from inspector.storage import data_folder

PROJECT = Path(__file__).with_name("project-1.inspector")
YUV = {"yuv": "420p10", "yuv_size": "48x64", "yuv_planes": "rgb"}
NAMES = {
    "6d6f0083433638e7": {},
    "7902e06f57416b8a": {"mask_set": "semantic_rgb"},
    "a21c21b179c31a36": {"masks": "/data/masks", "image_pattern": "*_img.jpg", "mask_pattern": "*_gt.png"},
    "a41cf9cd5065832d": {"labels": "/data/é.csv"},
    "3fe3dfb8359c69da": {"boxes": "/data/boxes", "box_columns": "x=1,y=2,w=3,h=4", **YUV},
    "eb4bf2a2294b975c": {"target_format": "image"},
}


@pytest.mark.skipif(sys.platform == "win32", reason="These are the names for POSIX paths.")
@pytest.mark.parametrize("name", NAMES)
def test_version_1_of_the_names(name):
    assert autosave_path(Source("/data/set", **NAMES[name])) == data_folder() / f"autosave/{name}.inspector"


def test_version_1_of_an_autosave_opens_with_its_folder(colors):
    stored, path = json.loads(PROJECT.read_text("utf-8")), autosave_path(Source(str(colors)))
    stored["dataset"]["path"] = str(colors)
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(stored))
    (data_folder() / "recent.json").write_text(json.dumps({"version": 1, "files": [str(path)]}))
    project, released = work_on(Source(str(colors))).document.project, load_project(PROJECT)
    assert released.change_to(project).keys() == {"source.path", "out"}
    assert recent_files() == [str(path)]

import json
import os
from dataclasses import replace

import pytest

import inspector
from inspector import InspectorError, LabelClass, Palette
from inspector.batches.loader import Loader
from inspector.batches.parsing import parse_pipeline
from inspector.dataset import Source
from inspector.exporting.settings import ExportSettings
from inspector.project.file import load_project, save_project
from inspector.project.model import Project
from tests.files import BLUE, GREEN, RED, read

PALETTE = Palette.of([LabelClass(0, "warm", RED, (RED, GREEN)), LabelClass(1, "cold", BLUE, (BLUE,))])


@pytest.fixture
def project(colors):
    pipeline = parse_pipeline("Resize((6, 8)), Pad(1, fill=255)")
    pipeline = pipeline.spliced(1, 2, replace(pipeline.steps[1], enabled=False))
    source = Source(str(colors / "images"), str(colors / "masks"))
    return Project(source, PALETTE, pipeline, Loader(batch_size=2), ExportSettings(size=(4, 6), fit="stretch"))


def test_a_project_round_trips(project, tmp_path):
    save_project(project, tmp_path / "p.inspector")
    assert load_project(tmp_path / "p.inspector") == project
    document = json.loads((tmp_path / "p.inspector").read_text())
    assert (document["version"], document["dataset"]["masks"]) == (1, "colors/masks")


def test_a_project_that_is_saved_through_a_link_still_moves_with_its_dataset(colors, tmp_path, tmp_path_factory):
    link = tmp_path_factory.mktemp("links") / "link"
    link.symlink_to(tmp_path)
    save_project(Project(Source(str(link / colors.name))), link / "p.inspector")
    moved = tmp_path.rename(tmp_path_factory.mktemp("elsewhere") / "moved")
    assert load_project(moved / "p.inspector").source.path == str(moved.resolve() / colors.name)


def test_a_project_moves_with_its_dataset_and_supplies_the_defaults(project, tmp_path, tmp_path_factory):
    save_project(project, tmp_path / "p.inspector")
    moved = tmp_path.rename(tmp_path_factory.mktemp("elsewhere") / "moved")
    simulation = inspector.simulate(moved / "p.inspector")
    assert (simulation.ok, simulation.batches, simulation.shapes[0].target) == (True, 2, (6, 8))
    inspector.export(moved / "p.inspector", moved / "out")
    assert read(moved / "out/masks/c.png").tolist() == [[0, 0, 0, 0, 1, 1]] * 4


def test_a_failed_save_leaves_the_old_file(project, tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    save_project(project, tmp_path / "p.inspector")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InspectorError, match="No space"):
        save_project(replace(project, palette=None), tmp_path / "p.inspector")
    assert load_project(tmp_path / "p.inspector") == project
    assert sorted(path.name for path in tmp_path.iterdir()) == ["colors", "p.inspector"]


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": "inspector-project", "version": 9}', '{"format": "inspector-project", "version": 1}']
)
def test_a_bad_project_is_named(tmp_path, text):
    (tmp_path / "bad.inspector").write_text(text)
    with pytest.raises(InspectorError, match=r"bad\.inspector"):
        inspector.open(tmp_path / "bad.inspector")


@pytest.mark.parametrize(("version", "next_step"), [(3, "Upgrade"), ("1", "Write"), (0, "Write"), (None, "Write")])
def test_only_a_newer_project_asks_for_an_upgrade(tmp_path, version, next_step):
    (tmp_path / "p.inspector").write_text(json.dumps({"format": "inspector-project", "version": version}))
    with pytest.raises(InspectorError, match=next_step):
        inspector.open(tmp_path / "p.inspector")

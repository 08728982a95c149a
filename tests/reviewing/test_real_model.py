"""The default model, which these tests download."""

from pathlib import Path

import pytest

from inspector import InspectorError
from inspector.demo import write_demo
from inspector.reviewing.features import download
from inspector.reviewing.models import DEFAULT_MODEL, WEIGHTS, pending_download
from inspector.work import Work
from tests.files import read, save
from tests.reviewing.scenes import inspection_of


@pytest.fixture(scope="module")
def model(child):
    try:
        return download(DEFAULT_MODEL, Work(), child)
    except InspectorError as error:
        if not str(error).startswith("Cannot download"):
            raise
        pytest.skip(f"needs the model: {error}")


def test_the_announced_size_is_that_of_the_download(model, monkeypatch):
    monkeypatch.setattr("inspector.reviewing.models.folder_of", lambda *_: None)
    assert pending_download(DEFAULT_MODEL).bytes == Path(model, WEIGHTS).stat().st_size


def test_the_demos_wrong_labels_come_first(model, child, tmp_path):
    review = inspection_of(write_demo(tmp_path / "demo"), model).review(Work(), child)
    found = {Path(sample.image).stem: sample.suspects[0] for sample in review.samples[:3]}
    assert sorted(found) == ["street_06", "street_09", "street_19"]
    assert found["street_06"].kind == "shifted"
    assert [review.class_names[found[name].proposed] for name in ("street_09", "street_19")] == ["car", "car"]


def test_a_bee_among_the_ants_comes_first(model, child, real_data, tmp_path):
    photos = sorted((real_data / "hymenoptera").glob("*/*/*.jpg"))
    misfiled = next(path for path in photos if path.parent.name == "bees")
    for path in photos:
        save(tmp_path / ("ants" if path == misfiled else path.parent.name) / path.name, read(path))
    assert Path(inspection_of(tmp_path, model).review(Work(), child).samples[0].image).name == misfiled.name

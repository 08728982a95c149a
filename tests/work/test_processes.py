import os

import pytest

import inspector
from inspector import DataError, InspectorError
from inspector.work import Work, processes, scheduling
from tests.files import snapshot, stripes, write_pairs


@pytest.fixture(autouse=True)
def children(monkeypatch):
    """Even a few files go to processes. Gives those that were started."""
    started, start = [], processes._start
    monkeypatch.setattr(processes, "_start", lambda: started.append(start()) or started[-1])
    for name, value in {"_LEAST_ITEMS_FOR_PROCESSES": 4, "_TRIAL_ITEMS": 2, "_SMALL_ITEM_SECONDS": 100}.items():
        monkeypatch.setattr(scheduling, name, value)
    monkeypatch.setattr(processes, "_CHUNK", 3)
    yield started
    assert started
    assert all(child.poll() is not None for child in started)


@pytest.fixture
def data(tmp_path):
    return write_pairs(tmp_path / "data", {f"s{at:02}": stripes([0, 1 + at % 3]) for at in range(20)})


def test_processes_give_what_one_thread_does(data, tmp_path):
    reports = [inspector.check(data, workers=workers, cache=False).to_json() for workers in (1, 2)]
    for workers in (1, 2):
        inspector.export(data, tmp_path / str(workers), size=(8, 8), workers=workers)
    assert reports[0] == reports[1]
    assert snapshot(tmp_path / "1") == snapshot(tmp_path / "2")


def test_an_error_in_a_process_names_its_file(data, tmp_path):
    broken = data / "images/s17.png"
    broken.write_bytes(broken.read_bytes()[:-30])
    with pytest.raises(DataError, match=r"s17\.png"):
        inspector.export(data, tmp_path / "out", workers=2)


def test_a_process_that_dies_is_reported(monkeypatch):
    monkeypatch.setattr(scheduling, "_TRIAL_ITEMS", 0)
    monkeypatch.setattr(scheduling.time, "process_time", iter([1, 0]).__next__)
    with pytest.raises(InspectorError, match="ended early"):
        list(Work(2).map("Dying", os._exit, [3] * 9, ["."]))

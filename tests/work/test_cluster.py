"""A real Dask cluster on loopback, started as users start it."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import inspector
from inspector import InspectorError
from inspector.work import cluster as cluster_module
from tests.files import cli, snapshot, stripes, write_pairs
from tests.formats import writers
from tests.reviewing.scenes import relabelled, write_scenes

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")

BLINDFOLD = """
import os
access = os.access
os.access = lambda path, mode, **options: "s00" not in str(path) and access(path, mode, **options)
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        file = folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file)
        deadline = time.monotonic() + 120
        while not file.exists() or not file.read_text().endswith("}"):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]

    def start(self, *words):
        command = [sys.executable, "-m", "dask", *map(str, words), "--host", "127.0.0.1", "--no-dashboard"]
        environment = os.environ | {"PYTHONPATH": str(Path(inspector.__file__).parents[1])}
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def add_workers(self, count, *options):
        with distributed.Client(self.address, set_as_default=False) as client:
            wanted = len(client.nthreads()) + count
            words = ("worker", self.address, "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0")
            workers = [self.start(*words, *options) for _ in range(count)]
            client.wait_for_workers(wanted, timeout=120)
        return workers

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(tmp_path):
    started = Cluster(tmp_path)
    yield started
    started.stop()


@pytest.fixture
def data(tmp_path):
    return write_pairs(tmp_path / "data", {f"s{at:02}": stripes([0, 1 + at % 3], (40, 60)) for at in range(96)})


def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(cluster, data, tmp_path, monkeypatch):
    victim, _ = cluster.add_workers(2)
    for command in ("scan", "check"):
        assert cli(command, data, "--no-cache", "--scheduler", cluster.address) == cli(command, data, "--no-cache")
    options = {"size": (16, 16), "fit": "tile", "make_splits": "80/20"}
    inspector.export(data, tmp_path / "local", **options)

    def kill_midway(task, done, total):
        if task == "Exporting" and done == 5:
            assert len(list(tmp_path.glob(".remote.partial/data/masks/*/*"))) < 96 * 12
            victim.kill()

    monkeypatch.setattr("inspector.work.scheduling.Work._on_threads", None)  # Nothing may run here.
    inspector.export(data, tmp_path / "remote", **options, scheduler=cluster.address, progress=kill_midway)
    assert victim.wait(10) != 0
    assert snapshot(tmp_path / "remote") == snapshot(tmp_path / "local")


def test_missing_workers_and_blind_ones_give_clear_errors(cluster, data, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "_SECONDS_WITHOUT_WORKERS", 0)
    with pytest.raises(InspectorError, match="has no workers"):
        inspector.scan(data, scheduler=cluster.address)
    (tmp_path / "blindfold.py").write_text(BLINDFOLD)
    cluster.add_workers(1, "--preload", tmp_path / "blindfold.py")
    status, answer = cli("export", data, tmp_path / "out", "--scheduler", cluster.address)
    assert status == 2
    assert f"cannot see {data / 'images/s00.png'}" in answer["error"]
    assert not (tmp_path / "out").exists()


def test_a_scheduler_that_dies_gives_a_clear_error(cluster, data, monkeypatch):
    cluster.add_workers(1)
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 2)
    monkeypatch.setattr(cluster_module, "_LARGEST_CHUNK", 1)
    with pytest.raises(InspectorError, match="is gone"):
        inspector.scan(
            data,
            scheduler=cluster.address,
            progress=lambda task, done, _: (task, done) == ("Scanning", 3) and cluster.stop(),
        )


def test_an_unreachable_scheduler_gives_a_clear_error(data, monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        status, answer = cli("scan", data, "--scheduler", f"127.0.0.1:{silent.getsockname()[1]}")
    assert status == 2
    assert "No Dask scheduler answers" in answer["error"]


def test_every_format_gives_the_same_bytes_on_a_cluster(cluster, tmp_path):
    cluster.add_workers(2)
    for at, writer in enumerate(writers.WRITERS):
        writer(root := tmp_path / writer.__name__, writers.scene())
        outs = [tmp_path / place / writer.__name__ for place in ("here", "there")]
        for out, scheduler in zip(outs, (None, cluster.address), strict=True):
            inspector.export(root, out, layout=("folders", "coco")[at % 2], scheduler=scheduler, cache=False)
        assert snapshot(outs[0]) == snapshot(outs[1]), writer.__name__


def test_a_review_gets_its_features_from_the_cluster(cluster, tmp_path, tiny_model, monkeypatch):
    cluster.add_workers(1)
    root = write_scenes(tmp_path / "data", 10, {4: relabelled(3, instead=1)})
    local = inspector.review(root, model=tiny_model, cache=False)
    monkeypatch.setattr("inspector.reviewing.features._IMAGES_PER_THREAD", None)  # Nothing may be encoded here.
    assert inspector.review(root, model=tiny_model, cache=False, scheduler=cluster.address).to_json() == local.to_json()
    assert Path(local.samples[0].image).stem == "04"

"""Stops exports in every way, and compares what the same command then gives with an undisturbed run."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import inspector
from inspector import DataError, LabelClass, Palette
from inspector.basics.errors import Cancelled
from inspector.exporting import exporter
from tests.files import photo, save, snapshot, stripes, write_pairs

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL, file size limits and links")

SIZE = (16, 16)
CHILD = """
import json, os, resource, signal, sys
import inspector

data, out, options, (event, ending, count) = json.loads(sys.argv[1])

def die(name, arguments):
    global count
    is_reading = name == "open" and "w" not in str(arguments[1])
    if name == event and not is_reading and str(arguments[0]).endswith(ending):
        count -= 1
        if not count:
            os.kill(os.getpid(), signal.SIGKILL)

if event == "limit":
    resource.setrlimit(resource.RLIMIT_FSIZE, (count, count))
sys.addaudithook(die)
inspector.export(data, out, workers=1, **options)
"""
BETWEEN_RENAMES = ("os.rename", "data", 1)
PUBLISHED = ("shutil.rmtree", "pieces", 1)
CLEANING = ("os.remove", ".png", 3)


@pytest.fixture
def data(tmp_path):
    return write_pairs(tmp_path / "in", {f"s{n}": stripes([0, 1 + n % 2, 0]) for n in range(10)})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "exports" / "out"


def in_child(data, out, moment, **options):
    job = json.dumps([str(data), str(out), {"size": SIZE, **options}, moment])
    root = Path(__file__).parents[2]
    result = subprocess.run([sys.executable, "-B", "-c", CHILD, job], cwd=root, capture_output=True, text=True)
    assert result.returncode == (1 if moment[0] == "limit" else -9), result.stderr
    return result.stderr


def cancel(data, out, after=10, **options):
    def progress(task, done, total):
        if task == "Exporting" and done == after:
            raise Cancelled

    with pytest.raises(Cancelled):
        inspector.export(data, out, progress=progress, **{"size": SIZE} | options)


def resume(data, out, **options):
    """How many samples were taken over."""
    options, fresh = {"size": SIZE} | options, data.parent / "fresh"
    result = inspector.export(data, out, **options)
    inspector.export(data, fresh, **options)
    assert snapshot(out) == snapshot(fresh)
    assert {path.relative_to(out) for path in out.rglob("*")} == {path.relative_to(fresh) for path in fresh.rglob("*")}
    assert os.listdir(out.parent) == [out.name]
    shutil.rmtree(fresh)
    return result.resumed


@pytest.mark.parametrize("layout", ["folders", "npy"])
@pytest.mark.parametrize("moment", [("open", "s9.png", 1), ("open", "README.md", 1), BETWEEN_RENAMES])
def test_a_killed_export_resumes(data, out, layout, moment):
    source = snapshot(data)
    in_child(data, out, moment, layout=layout)
    assert not out.exists()
    assert resume(data, out, layout=layout) >= (6 if "s9.png" in moment else 10)
    assert snapshot(data) == source


@pytest.mark.parametrize(("layout", "moment"), [("folders", PUBLISHED), ("npy", CLEANING)])
def test_an_export_killed_after_publishing_stays_whole_while_it_is_run_again(data, out, layout, moment):
    in_child(data, out, moment, layout=layout)
    published = snapshot(out)
    cancel(data, out, 3, layout=layout)
    assert snapshot(out) == published
    resume(data, out, layout=layout)
    assert snapshot(out) == published


@pytest.mark.parametrize("made_again", [False, True])
def test_an_earlier_export_survives_a_kill_between_the_renames(data, out, made_again):
    inspector.export(data, out)
    earlier = snapshot(out)
    in_child(data, out, BETWEEN_RENAMES, overwrite=True)
    assert not out.exists()
    if made_again:
        out.mkdir()
    with pytest.raises(DataError, match="earlier export"):
        inspector.export(data, out)
    assert snapshot(out) == earlier
    assert resume(data, out, overwrite=True) == 10


def test_a_half_deleted_earlier_export_never_comes_back(data, out):
    inspector.export(data, out)
    in_child(data, out, CLEANING, overwrite=True)
    shutil.rmtree(out)
    cancel(data, out, overwrite=True)
    assert not out.exists()
    resume(data, out, overwrite=True)


def test_a_damaged_stage_is_no_leave_to_overwrite(data, out):
    inspector.export(data, out)
    cancel(data, out, overwrite=True)
    shutil.rmtree(out.with_name(".out.partial") / "data")
    with pytest.raises(DataError, match="earlier export"):
        inspector.export(data, out)


@pytest.mark.parametrize("layout", ["folders", "npy"])
@pytest.mark.parametrize(
    ("code", "nth"), [(errno.ENOSPC, 0), (errno.ENOSPC, 11), (errno.ENOSPC, 23), (errno.EACCES, 8)]
)
def test_a_failing_disk_keeps_the_earlier_export(data, out, monkeypatch, layout, code, nth):
    inspector.export(data, out)
    earlier, write, writes = snapshot(out), Path.write_bytes, itertools.count()

    def failing(path, content):
        if next(writes) >= nth:
            write(path, content[: len(content) // 2])
            raise OSError(code, os.strerror(code))
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", failing)
        with pytest.raises(DataError, match="Free some space" if code == errno.ENOSPC else r"(?i)permission"):
            inspector.export(data, out, size=SIZE, layout=layout, overwrite=True, workers=1)
    assert snapshot(out) == earlier
    assert resume(data, out, layout=layout, overwrite=True) == min(10, nth // 2)


@pytest.mark.parametrize(("layout", "limit"), [("folders", 2000), ("npy", 7000)])
def test_a_file_size_limit_is_a_full_disk(data, out, layout, limit):
    assert "Free some space" in in_child(data, out, ("limit", "", limit), layout=layout, cache=False)
    assert not out.exists()
    assert resume(data, out, layout=layout) > 0


@pytest.mark.parametrize("layout", ["folders", "npy"])
def test_changed_samples_are_redone_and_stale_ones_dropped(data, out, layout):
    cancel(data, out, layout=layout)
    save(data / "images/s0.png", photo(seed=99))
    status = (data / "masks/s1.png").stat()
    save(data / "masks/s1.png", stripes([2, 0, 0]))
    os.utime(data / "masks/s1.png", ns=(status.st_atime_ns, status.st_mtime_ns))
    for path in data.glob("*/s2.png"):
        path.unlink()
    next(out.parent.rglob("s3.png")).write_bytes(b"damaged")
    next(out.parent.rglob("s4.png")).unlink()
    assert resume(data, out, layout=layout) == 5


@pytest.mark.parametrize(
    "change",
    [
        {"size": (8, 8), "fit": "tile"},
        {"mask_fill": 0},
        {"layout": "voc"},
        {"channels": "gray"},
        {"make_splits": (50, 50)},
        {"palette": Palette.of([LabelClass(2 - n, f"c{n}", (n, 0, 0), (n,)) for n in range(3)])},
    ],
)
def test_other_settings_redo_everything(data, out, change):
    cancel(data, out)
    assert resume(data, out, **change) == 0


def test_an_early_refusal_keeps_the_work_of_an_earlier_attempt(data, out, monkeypatch):
    monkeypatch.setattr(exporter, "_WORTH_RESUMING", 5)
    cancel(data, out)
    image = data / "images/s0.png"
    whole = image.read_bytes()

    def damage(task, done, total):
        if task == "Exporting":
            image.write_bytes(whole[:60])

    image.write_bytes(whole)
    with pytest.raises(DataError, match=r"s0\.png"):
        inspector.export(data, out, size=SIZE, progress=damage)
    image.write_bytes(whole)
    assert resume(data, out) == 9


def test_two_exports_cannot_mix(data, out):
    refusals = []

    def intrude(task, done, total):
        if task == "Exporting" and done == 5:
            with pytest.raises(DataError, match="Another export") as refusal:
                inspector.export(data, out, size=(8, 8), overwrite=True)
            refusals.append(refusal)

    inspector.export(data, out, size=SIZE, progress=intrude)
    inspector.export(data, data.parent / "alone", size=SIZE)
    assert refusals
    assert snapshot(out) == snapshot(data.parent / "alone")


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("add", [Path.touch, lambda path: path.symlink_to(path.parent)])
def test_overwrite_loses_nothing_of_the_users(data, out, add, late):
    inspector.export(data, out)
    mine = out / "masks/mine"

    def progress(task, done, total):
        if task == "Exporting" and done == 5:
            add(mine)

    if not late:
        add(mine)
    with pytest.raises(DataError, match="masks/mine"):
        inspector.export(data, out, overwrite=True, progress=progress)
    assert mine.exists()


def test_overwrite_refuses_what_only_resembles_an_export(data, out):
    out.mkdir(parents=True)
    (out / "export.json").write_text('{"format": "other", "files": ["export.json", "manifest.csv"]}')
    (out / "manifest.csv").write_text("image,mask\n")
    with pytest.raises(DataError, match="Only an earlier export"):
        inspector.export(data, out, overwrite=True)


def test_a_mount_point_is_refused_before_any_work(data, out, monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda path: path == out.resolve())
    with pytest.raises(DataError, match="folder inside it"):
        inspector.export(data, out, dry_run=True)


@pytest.mark.parametrize("layout", ["folders", "npy", "voc"])
def test_any_number_of_workers_gives_the_same_bytes(data, out, layout):
    options = {"size": (8, 8), "fit": "tile", "make_splits": (80, 20), "layout": layout}
    inspector.export(data, out, workers=1, **options)
    first = snapshot(out)
    inspector.export(data, out, workers=8, overwrite=True, **options)
    assert snapshot(out) == first


def test_a_mask_that_changes_after_its_scan_is_not_resumed_as_it_was(data, out):
    def progress(task, done, total):
        if task == "Scanning" and done == total:
            save(data / "masks/s0.png", stripes([1, 0, 0]))
        if task == "Exporting" and done == total:
            raise Cancelled

    with pytest.raises(Cancelled):
        inspector.export(data, out, size=SIZE, progress=progress)
    assert resume(data, out) == 10

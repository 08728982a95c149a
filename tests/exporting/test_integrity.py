"""Edits to an export's data are never overwritten, and an export that lost files is never published."""

import json
import os
import shutil
import zlib

import pytest

import inspector
from inspector import DataError
from inspector.exporting import exporter
from tests.exporting.samples import MASK_LAYOUTS, SIZE, write_masked
from tests.files import snapshot


@pytest.fixture
def data(tmp_path):
    return write_masked(tmp_path / "in")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def data_files(out):
    return [path for path in sorted(out.rglob("*")) if path.suffix in (".png", ".jpg", ".npy")]


def edit(path):
    """Keeps the size and the time, as a careful tool would."""
    status, content = path.stat(), path.read_bytes()
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("layout", MASK_LAYOUTS)
def test_an_edit_to_any_data_file_is_refused_by_name(data, out, layout):
    inspector.export(data, out, layout=layout, size=SIZE)
    names = {path: path.relative_to(out).as_posix() for path in data_files(out)}
    listed = {f"{name} {zlib.crc32(path.read_bytes()):08x}" for path, name in names.items()}
    assert set((out / "checksums.sfv").read_text().splitlines()) == listed
    for path, name in names.items():
        edit(path)
        with pytest.raises(DataError, match=f"would lose: {name}. Move"):
            inspector.export(data, out, overwrite=True, dry_run=True)
        edit(path)
    data_files(out)[0].unlink()
    assert inspector.export(data, out, overwrite=True).samples == 4


def test_an_edit_is_found_although_the_record_is_newer(data, out):
    inspector.export(data, out)
    edit(data_files(out)[0])
    os.utime(out / "export.json", (2**33, 2**33))
    before = snapshot(out)
    with pytest.raises(DataError, match="would lose"):
        inspector.export(data, out, overwrite=True)
    assert snapshot(out) == before


def test_without_data_checksums_the_times_decide(data, out):
    inspector.export(data, out)
    record = json.loads((out / "export.json").read_text())
    (out / "checksums.sfv").unlink()
    record["files"].remove("checksums.sfv")
    del record["checksums"]["checksums.sfv"]
    (out / "export.json").write_text(json.dumps(record))
    inspector.export(data, out, overwrite=True, dry_run=True)
    os.utime(out / "masks/val/d.png", (2**33, 2**33))
    with pytest.raises(DataError, match=r"newer than the export.*masks/val/d\.png"):
        inspector.export(data, out, overwrite=True)


def test_the_caches_of_ultralytics_are_not_the_users_work(data, out):
    inspector.export(data, out, layout="ultralytics")
    (out / "masks/train.cache").write_bytes(b"index")
    inspector.export(data, out, overwrite=True)
    (out / "notes.cache").write_bytes(b"mine")
    with pytest.raises(DataError, match=r"notes\.cache"):
        inspector.export(data, out, overwrite=True)


@pytest.mark.parametrize("layout", MASK_LAYOUTS)
@pytest.mark.parametrize("moment", ["after the samples", "before the records"])
@pytest.mark.parametrize("loss", ["stage", "file", "tail"])
def test_an_export_that_lost_files_fails_and_can_be_repeated(data, out, monkeypatch, layout, moment, loss):
    stage, recorded = out.with_name(".out.partial"), exporter.recorded

    def lose():
        if loss == "stage":
            shutil.rmtree(stage)
        elif loss == "file":
            data_files(stage)[0].unlink()
        else:
            os.truncate(data_files(stage)[0], 20)

    def progress(task, done, total):
        if (moment, task, done) == ("after the samples", "Exporting", total):
            lose()

    with monkeypatch.context() as patch:
        if moment == "before the records":
            patch.setattr(exporter, "recorded", lambda *arguments: lose() or recorded(*arguments))
        with pytest.raises(DataError, match=r"(?i)export again"):
            inspector.export(data, out, layout=layout, size=SIZE, progress=progress)
    assert not out.exists()
    for folder in (out, out.with_name("fresh")):
        inspector.export(data, folder, layout=layout, size=SIZE)
    assert data_files(out)
    assert snapshot(out) == snapshot(out.with_name("fresh"))

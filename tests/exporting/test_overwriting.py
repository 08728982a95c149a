"""Replacing an export loses none of the user's work, on any kind of disk."""

import json
import os
import shutil
import unicodedata
from pathlib import Path

import pytest

import inspector
from inspector import DataError
from inspector.exporting.output.staging import StagingFolder
from tests.exporting.samples import write_masked


@pytest.fixture
def data(tmp_path):
    return write_masked(tmp_path / "in", {"Café": (0, 1, 1), "b": (1, 0, 0)})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("layout", ["folders", "voc", "ultralytics"])
def test_an_edit_to_any_text_file_is_refused_by_name(data, out, layout):
    inspector.export(data, out, layout=layout)
    texts = [path for path in out.rglob("*.*") if path.suffix not in (".png", ".jpg") and path.name != "export.json"]
    assert out / "dataset.py" in texts
    for path in texts:
        ours = path.read_bytes()
        path.write_bytes(ours + b"# caf\xe9")
        with pytest.raises(DataError, match=f"edits that overwriting would lose: {path.relative_to(out).as_posix()}"):
            inspector.export(data, out, layout=layout, overwrite=True)
        assert path.read_bytes() == ours + b"# caf\xe9"
        path.write_bytes(ours)
    inspector.export(data, out, overwrite=True)


def test_an_edit_during_the_export_is_kept_and_moving_it_away_helps(data, out):
    inspector.export(data, out)

    def edit(task, done, total):
        if task == "Exporting":
            (out / "dataset.py").write_text("mine")

    with pytest.raises(DataError, match=r"dataset\.py\. Move"):
        inspector.export(data, out, overwrite=True, progress=edit)
    assert (out / "dataset.py").rename(out.with_name("mine.py")).read_text() == "mine"
    assert inspector.export(data, out, overwrite=True).resumed == 2


def test_an_export_without_checksums_can_be_replaced(data, out):
    inspector.export(data, out)
    record = json.loads((out / "export.json").read_text())
    del record["checksums"]
    (out / "export.json").write_text(json.dumps(record))
    assert inspector.export(data, out, overwrite=True, size=(8, 8)).size == (8, 8)


def test_what_other_systems_do_to_a_folder_is_no_edit(data, out):
    inspector.export(data, out)
    script = out / "dataset.py"
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    (out / "masks/Café.png").rename(out / unicodedata.normalize("NFD", "masks/Café.png"))
    (out / "masks/._b.png").touch()
    assert inspector.export(data, out, overwrite=True, size=(8, 8)).size == (8, 8)


def test_a_file_that_differs_from_ours_in_case_alone_is_the_users(data, out):
    inspector.export(data, out)
    if (out / "masks/B.png").exists():
        pytest.skip("this disk ignores case")
    shutil.copy(out / "masks/b.png", out / "masks/B.png")
    with pytest.raises(DataError, match=r"masks/B\.png"):
        inspector.export(data, out, overwrite=True)


def test_files_under_an_earlier_spelling_are_renamed_and_not_deleted(out):
    """What a disk that ignores case lists after `cat/a.png` was written over an earlier attempt's `Cat/A.png`."""
    folder = StagingFolder(out).data
    (folder / "Cat").mkdir(parents=True)
    for name in ("A.png", "b.png", "stale.png"):
        (folder / "Cat" / name).touch()
    StagingFolder(out).keep_only({"cat/a.png", "cat/b.png"})
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*")} == {"cat", "cat/a.png", "cat/b.png"}


def test_the_dataset_is_known_under_another_spelling(data, monkeypatch):
    """On macOS, `resolve` leaves the case as it was typed. A link that it does not follow stands in for that."""
    alias = data.with_name("alias")
    alias.symlink_to(data)
    monkeypatch.setattr(Path, "resolve", lambda path: path)
    with pytest.raises(DataError, match="overlaps"):
        inspector.export(data, alias / "images/out")


def test_a_folder_that_is_held_open_for_a_moment_is_published(data, out, monkeypatch):
    rename, refusals = os.replace, [PermissionError(), PermissionError()]

    def held(path, target):
        if refusals:
            raise refusals.pop()
        return rename(path, target)

    monkeypatch.setattr("inspector.storage.writing._RENAME_PAUSES", (0, 0))
    monkeypatch.setattr(os, "replace", held)
    inspector.export(data, out)
    assert (out / "manifest.csv").exists()

"""What Windows and macOS do differently, played on any system."""

import ntpath
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from inspector import InspectorError
from inspector.dataset import Source
from inspector.findings import html_report as report
from inspector.storage import lies_in, paths, write_atomically, writing


def test_paths_on_two_drives(monkeypatch):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath))
    assert paths.relative(r"C:\data\masks", r"C:\data\images") == r"..\masks"
    assert paths.relative(r"D:\masks", r"C:\data") == r"D:\masks"
    assert report._roots(Source(r"C:\data\images", r"C:\data\masks")) == [r"C:\data"]
    assert report._roots(Source(r"C:\images", r"D:\masks")) == [r"D:\masks", r"C:\images"]


def test_another_spelling_of_a_folder_counts_only_where_it_is_the_same_folder(tmp_path):
    folder, spelled = tmp_path / "caf\u00e9", tmp_path / "CAFE\u0301"
    folder.mkdir()
    if not spelled.exists():
        spelled.mkdir()
        assert not lies_in(spelled / "out", folder)
        spelled.rmdir()
        spelled.symlink_to(folder)
    assert lies_in(spelled / "out", folder)
    assert not lies_in(tmp_path, folder)


@pytest.fixture
def refusals(monkeypatch):
    """Each rename fails with the next of these errors."""
    errors, replace = [], os.replace

    def refusing(source, target):
        if errors:
            raise errors.pop()
        replace(source, target)

    monkeypatch.setattr(writing, "_RENAME_PAUSES", (0, 0))
    monkeypatch.setattr(os, "replace", refusing)
    return errors


def test_a_write_waits_for_a_file_that_is_open_for_a_moment(tmp_path, refusals):
    refusals += [PermissionError()] * 2
    write_atomically(tmp_path / "a.json", "new")
    assert (tmp_path / "a.json").read_text() == "new"


def test_a_file_that_stays_open_is_left_as_it_was(tmp_path, refusals):
    Path(tmp_path, "a.json").write_text("old")
    refusals += [PermissionError()] * 3
    with pytest.raises(InspectorError, match=r"a\.json"):
        write_atomically(tmp_path / "a.json", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.glob("*.*")] == [("a.json", "old")]

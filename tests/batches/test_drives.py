"""The copied code's paths, by the rules of Windows."""

import ntpath
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from inspector.batches.codegen import files


@pytest.mark.parametrize("masks", [r"C:\data\masks", r"D:\masks"])
def test_the_scripts_paths_lead_to_the_files_from_any_drive(monkeypatch, masks):
    monkeypatch.setattr(files, "os", SimpleNamespace(path=ntpath))
    monkeypatch.setattr(files, "Path", PureWindowsPath)
    folders = {r"C:\data\images", masks}
    root = files._root_of(folders)
    for path in (ntpath.join(folder, "a.png") for folder in folders):
        written = files._below(root, path)
        assert "\\" not in written
        assert str(PureWindowsPath(root) / written) == path

import sys

import pytest

from inspector.basics.shell import shell


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"C:\data\mapping.json", r"C:\data\mapping.json"),
        (r"C:\My data\mapping.json", r'"C:\My data\mapping.json"'),
        (r"C:\R&D\python.exe", r'"C:\R&D\python.exe"'),
        ("numpy<2", '"numpy<2"'),
    ],
)
def test_windows_gets_double_quotes(monkeypatch, word, typed):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        command = shell("--palette", word)
    assert command == f"--palette {typed}"

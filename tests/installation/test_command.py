import json
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest

import inspector
from inspector.cli import run
from inspector.installation import packages, qt

ROOT = Path(__file__).parents[2]


def test_exit_statuses_and_output(env, capsys):
    assert run(["doctor", "--python", str(env.folder)]) == 0
    assert capsys.readouterr().out.endswith("All is well.\n")
    env.add("torch", "from_numpy = lambda _: fail(RuntimeError('Numpy is not available \\x1b[2J'))")
    assert run(["doctor", "--python", str(env.folder), "--json"]) == 1
    document = json.loads(capsys.readouterr().out)
    (fault,) = (check for check in document["checks"] if check["fix"])
    assert (document["ok"], fault["name"], fault["status"]) == (False, "numpy-torch", "error")
    assert run(["doctor", "--python", str(env.folder)]) == 1
    text = capsys.readouterr().out
    assert fault["command"] in map(str.strip, text.splitlines())
    assert "available ?[2J" in text
    assert run(["doctor", "--python", "nowhere", "--json"]) == 2
    assert "Cannot run nowhere" in json.loads(capsys.readouterr().out)["error"]


def test_the_real_environment(tools, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    checkup = inspector.doctor()
    checks = {check.name: check for check in checkup.checks}
    assert checkup.ok, checkup
    assert set(checks) == {"python", "numpy", "torch", "numpy-torch", "torchvision", "gpu", "packages", "qt"}
    for name in ("numpy", "torch", "torchvision"):
        assert version(name) in checks[name].message


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """Our own environment, with a NumPy and a torch that do not load."""
    for name in ("numpy", "torch"):
        (tmp_path / f"{name}.py").write_text("raise ImportError('libopenblas.so: cannot open shared object file')")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT)]))
    monkeypatch.delenv("INSPECTOR_DEBUG", raising=False)
    return tmp_path


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_it_works_when_our_own_numpy_is_broken(broken):
    other = python("-m", "inspector", "scan", ".")
    assert other.returncode == 2
    assert "libopenblas" in other.stderr
    assert "Run `python -m inspector doctor`" in other.stderr
    result = python("-m", "inspector", "doctor", "--json")
    assert result.returncode == 1
    assert {"numpy", "torch"} <= {check["name"] for check in json.loads(result.stdout)["checks"] if check["fix"]}
    assert "error numpy: numpy does not load" in python("-c", "import inspector; print(inspector.doctor())").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="only on Linux does Qt need system libraries")
@pytest.mark.parametrize(("display", "status"), [(":0", "error"), ("", "warning")])
def test_a_missing_qt_library(broken, tools, monkeypatch, display, status):
    monkeypatch.setitem(qt._BASE_LIBRARIES, "libabsent.so.1", ("libabsent1", "absent"))
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", display)
    check = inspector.doctor().checks[-1]
    assert (check.name, check.status) == ("qt", status)
    assert "libabsent.so.1" in check.message
    assert re.search("apt-get install -y .*libabsent1", check.command)


def test_every_dependency_is_checked():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    checked = {"numpy", "torch", "torchvision", *packages.OURS.values(), *packages.WINDOW_PACKAGES.values()}
    assert {re.match(r"[\w-]+", requirement)[0] for requirement in needed} == checked

import sys

import pytest

from tests.installation.stand_ins import StandIn


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """The only folder on PATH, so that this computer's GPU and installers play no part."""
    folder = tmp_path / "tools"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    for name in ("CUDA_VISIBLE_DEVICES", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def env(tmp_path, tools):
    if sys.platform == "win32":
        pytest.skip("the stand-ins need a POSIX shell")
    return StandIn(tmp_path / "an env's földer")

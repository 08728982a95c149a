import sys

import pytest
from PySide6.QtWidgets import QApplication

from tests.installation.stand_ins import StandIn

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins need a POSIX shell")


@pytest.fixture
def env(tmp_path, monkeypatch):
    """It also stands in for our own environment, whose torch would take seconds."""
    stand_in = StandIn(tmp_path / "env")
    monkeypatch.setattr(sys, "executable", str(stand_in.python))
    monkeypatch.setenv("PATH", "")
    return stand_in


def test_checking_another_environment(user, env, tmp_path):
    other = StandIn(tmp_path / "train")
    other.add("torch", "__version__ = '2.1.2'\nfrom_numpy = lambda _: fail(TypeError('<b>expected</b> np.ndarray'))")
    user.choose(user.window.menuBar().actions()[-1].menu(), "Check the installation")
    assert "All is well" in user.text()

    user.type(str(other.folder), user.front.python)
    user.keys("Return")
    assert "1 error" in user.text()
    assert "<b>expected</b> np.ndarray" in user.text()
    user.press("Copy")
    assert other.words_of(QApplication.clipboard().text()) == ["install", "numpy<2"]

    user.type("nowhere", user.front.python)
    user.press("Check")
    assert "Cannot run nowhere" in user.text()
    assert "np.ndarray" not in user.text()


def test_the_window_answers_during_a_hang_and_closing_stops_it(user, env, tmp_path):
    started = tmp_path / "started"
    env.add("torch", f"open({str(started)!r}, 'w').close(); time.sleep(600)")
    user.window.commands["doctor"].trigger()
    user.wait_for(started.exists)
    assert "Checking" in user.text()
    user.press("Close")
    assert user.front is user.window
    assert not user.workspace.jobs.active

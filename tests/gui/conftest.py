"""Window tests run on Qt's offscreen platform, unless QT_QPA_PLATFORM names another."""

import gc
import os
import threading

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("PYTEST_QT_API", "pyside6")


@pytest.fixture
def held(monkeypatch):
    """Holds the jobs of the `user` fixture's window back."""
    from tests.gui.held import HeldJobs

    return HeldJobs(monkeypatch)


@pytest.fixture
def no_model(monkeypatch, tmp_path):
    """Hides any model that this machine has downloaded."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "no models"))


@pytest.fixture
def user(qapp, qtbot, request):
    """Returns someone at a fresh window. The test fails if a widget or a thread outlives the window."""
    from tests.gui.user import User

    gc.disable()  # As in the application: Qt objects must not be collected on a worker thread.
    person = User(qapp, held=request.getfixturevalue("held") if "held" in request.fixturenames else None)
    yield person
    person.leave()
    gc.collect()
    gc.enable()
    assert qapp.allWidgets() == []
    assert [thread.name for thread in threading.enumerate() if thread.name.startswith("inspector")] == []

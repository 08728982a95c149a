"""Stops the clocks that the window goes by, so that a seed alone decides what happens, however busy the machine is."""

from itertools import count
from types import SimpleNamespace

from PySide6.QtCore import QTimer

from inspector.work import updates

_NEVER_MS = 10**9
_SECONDS_PER_FILE = 0.01


class StoppedClocks:
    """A timer only fires when the test says so, and a scan shows its progress after a fixed number of files."""

    def __init__(self, monkeypatch):
        start, ticks = QTimer.start, count()

        monkeypatch.setattr(QTimer, "start", lambda timer, *interval: start(timer, _NEVER_MS))
        monkeypatch.setattr(updates, "time", SimpleNamespace(monotonic=lambda: next(ticks) * _SECONDS_PER_FILE))

    def end_delays(self, window, is_due=lambda: True):
        for timer in window.findChildren(QTimer):
            if timer.isActive() and timer.interval() == _NEVER_MS and is_due():
                if timer.isSingleShot():
                    timer.stop()
                timer.timeout.emit()

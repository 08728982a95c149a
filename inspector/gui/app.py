"""Starts the application."""

import gc
import signal
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from inspector.gui.opener import Start
from inspector.gui.theme import apply_theme
from inspector.gui.window import TITLE, Window
from inspector.work import Work

__all__ = ["Start", "run_window"]


def run_window(start: Start, work: Work) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName(TITLE)
    apply_theme(application)
    application.styleHints().colorSchemeChanged.connect(lambda: apply_theme(application))
    window = Window(work)
    _collect_garbage_on_this_thread(window)
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    window.show()
    window.opener.start(start)
    return application.exec()


def _collect_garbage_on_this_thread(window: Window) -> None:
    """Left alone, the cycle collector runs on any thread, and may destroy Qt objects there."""

    def collect() -> None:
        due = [age for age in range(3) if gc.get_count()[age] > gc.get_threshold()[age]]
        if due:
            gc.collect(due[-1])

    gc.disable()
    timer = QTimer(window, interval=300)
    timer.timeout.connect(collect)
    timer.start()

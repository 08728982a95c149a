"""Starts the application."""

import ctypes
import gc
import platform
import signal
import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from importlib import import_module

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from inspector.gui.kit.actions import PAGES
from inspector.gui.kit.theme import apply_basics, apply_style_sheet, apply_theme
from inspector.gui.shell.opener import Start
from inspector.gui.shell.window import TITLE, Window
from inspector.gui.state.workspace import Workspace
from inspector.work import Work

__all__ = ["Start", "run_window"]

# One repaint calls into Python hundreds of times, and each call waits this long for a busy job to give way.
_SWITCH_SECONDS = 0.0003
_M_ARENA_MAX = -8
_MOST_SAMPLES_FOR_QUICK_PASS = 10_000
_MOST_NEW_OBJECTS_FOR_QUICK_PASS = 20_000


def run_window(start: Start, work: Work) -> int:
    _share_freed_memory()
    application = QApplication(sys.argv[:1])
    application.setApplicationName(TITLE)
    apply_basics(application)
    window = Window(work)
    apply_style_sheet(application)  # Only now, or each widget would be styled anew whenever it gets another ancestor.
    application.styleHints().colorSchemeChanged.connect(lambda: apply_theme(application))
    collect_on_this_thread(window, window.workspace)
    sys.setswitchinterval(_SWITCH_SECONDS)
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    window.show()
    _build_pages_when_idle(window)
    QTimer.singleShot(0, lambda: window.opener.start(start))
    return application.exec()


def _build_pages_when_idle(window: Window) -> None:
    """Builds the pages in short steps, so that a first visit only has to fill and paint one."""
    timer, steps = QTimer(window, interval=50), deque[Callable[[], object]]()
    for name in PAGES:
        steps += (partial(import_module, f"inspector.gui.pages.{name.lower()}.page"), partial(window.page, name))
    steps += (lambda: window.page("Batches").warm_up(), timer.stop)

    def build_next() -> None:
        if window.workspace.document and not window.workspace.jobs.active:
            steps.popleft()()

    timer.timeout.connect(build_next)
    timer.start()


def _share_freed_memory() -> None:
    """Makes glibc keep one heap for all threads. Otherwise each thread that fills a cache keeps what it once held."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def collect_on_this_thread(window: QWidget, workspace: Workspace) -> None:
    """Runs the cycle collector from a timer. Left alone, it runs on any thread, and may destroy Qt objects there.

    Passes over older objects visit every sample. With many, they wait until the user looks at another window.
    """

    def collect() -> None:
        is_large = len(workspace.dataset) > _MOST_SAMPLES_FOR_QUICK_PASS or "open" in workspace.jobs.active
        would_stall = is_large and window.isActiveWindow()
        due = [age for age in range(1 if would_stall else 3) if gc.get_count()[age] > gc.get_threshold()[age]]
        if would_stall and gc.get_count()[0] > _MOST_NEW_OBJECTS_FOR_QUICK_PASS:
            gc.freeze()  # This and the next call count all objects as old, without visiting any.
            gc.unfreeze()
        elif due:
            gc.collect(due[-1])

    gc.disable()
    gc.freeze()  # The modules and the window need no visit.
    timer = QTimer(window, interval=40)  # Often, so that each pass finds few new objects.
    timer.timeout.connect(collect)
    timer.start()

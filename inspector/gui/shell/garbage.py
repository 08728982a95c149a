"""Left alone, the cycle collector runs on any thread, and may destroy Qt objects there."""

import gc

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from inspector.gui.state.workspace import Workspace

_MOST_SAMPLES_FOR_QUICK_PASS = 10_000


def collect_on_this_thread(window: QWidget, workspace: Workspace) -> None:
    """Passes over older objects visit every sample. With many, they wait until the user looks at another window."""

    def collect() -> None:
        is_large = len(workspace.dataset) > _MOST_SAMPLES_FOR_QUICK_PASS or "open" in workspace.jobs.active
        would_stall = is_large and window.isActiveWindow()
        due = [age for age in range(1 if would_stall else 3) if gc.get_count()[age] > gc.get_threshold()[age]]
        if due:
            gc.collect(due[-1])

    gc.disable()
    gc.freeze()  # The modules and the window stay to the end.
    timer = QTimer(window, interval=40)  # Often, so that each pass finds few new objects.
    timer.timeout.connect(collect)
    timer.start()

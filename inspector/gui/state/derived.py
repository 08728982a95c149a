"""Computes a result from the inspection in the background, and never hands out a stale one."""

import time
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from inspector.basics.errors import InspectorError
from inspector.gui.state.jobs import Jobs
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.work import Work

T = TypeVar("T")

_PAINT_SECONDS = 0.015  # A job waits this long, so that it does not hold the interpreter while the edit is painted.


class Derived(QObject, Generic[T]):
    """The result is computed when it is asked for, and kept until its key changes or another dataset opens.

    `key` returns the parts of an inspection that the result depends on. `compute` is called with the inspection, the
    job's `Work` and the arguments of `get`. It runs on another thread, so it must not look at the window.
    """

    changed = Signal()
    """A result or an error has arrived."""
    abandoned = Signal()
    """The key changed while the job was running."""

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        key: Callable[[Inspection], object],
        compute: Callable[..., T],
        title: str | None = None,
        jobs: Jobs | None = None,
    ) -> None:
        super().__init__(workspace)
        self._workspace, self._jobs = workspace, jobs or workspace.jobs
        self._name, self._key_of, self._compute, self._title = name, key, compute, title
        self._asked: tuple[object, tuple[object, ...]] | None = None
        self._outcome: T | InspectorError | None = None
        workspace.closing.connect(self.forget)
        workspace.changed.connect(self._forget_if_stale)

    @property
    def value(self) -> T | None:
        self._forget_if_stale()
        return None if isinstance(self._outcome, InspectorError) else self._outcome

    @property
    def error(self) -> InspectorError | None:
        self._forget_if_stale()
        return self._outcome if isinstance(self._outcome, InspectorError) else None

    def get(self, *arguments: object) -> T | None:
        """Returns the result if it is at hand. Otherwise it starts the job, unless the scan is not complete."""
        inspection = self._workspace.inspection
        asked = (self._key_of(inspection), arguments)
        if asked != self._asked and self._workspace.scan_complete:
            self._asked, self._outcome = asked, None
            self._jobs.start(
                self._name,
                partial(self._run, inspection, arguments),
                self._end,
                self._end,
                self._title,
                on_cancel=partial(self._end, InspectorError("It was stopped.")),
            )
        return self.value

    def forget(self) -> None:
        self._asked = self._outcome = None
        self._jobs.drop(self._name)

    def _run(self, inspection: Inspection, arguments: tuple[object, ...], work: Work) -> T:
        time.sleep(_PAINT_SECONDS)
        work.report("", 0, 0)  # The next edit may have cancelled the job by now.
        return self._compute(inspection, work, *arguments)

    def _forget_if_stale(self) -> None:
        if self._asked and self._asked[0] != self._key_of(self._workspace.inspection):
            was_running = self._name in self._jobs.active
            self.forget()
            if was_running:
                self.abandoned.emit()

    def _end(self, outcome: T | InspectorError) -> None:
        self._outcome = outcome
        self.changed.emit()

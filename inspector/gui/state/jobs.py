"""Runs long work off the GUI thread. Every job ends as done, failed or cancelled."""

import logging
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from inspector.basics.errors import Cancelled, InspectorError, reason
from inspector.work import Work

Result = TypeVar("Result")


@dataclass(eq=False)
class Job:
    key: Hashable
    title: str | None
    """Jobs with a title are shown in the status bar, and can be cancelled there."""
    on_cancel: Callable[[], None] | None = None
    lasting: bool = False
    """A lasting job goes on when another dataset is opened. All others are dropped then."""
    cancelled: bool = False
    progress: tuple[str, int, int] = ("", 0, 0)
    task_started: float = field(default_factory=time.monotonic)

    def report(self, task: str, done: int, total: int) -> None:
        if self.cancelled:
            raise Cancelled
        if task != self.progress[0]:
            self.task_started = time.monotonic()
        self.progress = (task, done, total)

    @property
    def seconds_left(self) -> float | None:
        _, done, total = self.progress
        elapsed = time.monotonic() - self.task_started
        return elapsed * (total - done) / done if done and elapsed > 1 else None


class Jobs(QObject):
    """Workers hand plain data to this one long-lived object, over a queued connection."""

    failed = Signal(object)
    changed = Signal()
    _delivery = Signal(object, object)
    _message = Signal(object)

    def __init__(self, parent: QObject, work: Work, threads: int) -> None:
        super().__init__(parent)
        self._work = work
        self._executor = ThreadPoolExecutor(threads, thread_name_prefix="inspector-job")
        self._closed = False
        self.active: dict[Hashable, Job] = {}
        self._delivery.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._message.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        key: Hashable,
        function: Callable[[Work], Result],
        on_done: Callable[[Result], object],
        on_fail: Callable[[InspectorError], object] | None = None,
        title: str | None = None,
        on_cancel: Callable[[], None] | None = None,
        lasting: bool = False,
    ) -> None:
        """Starts a job in place of any with the same key, whose result is dropped."""
        if self._closed:
            return
        self.drop(key)
        job = self.active[key] = Job(key, title, on_cancel, lasting)
        self._executor.submit(self._run, job, function, on_done, on_fail or self.failed.emit)
        self.changed.emit()

    def post(self, call: Callable[[], object]) -> None:
        """Lets a job that is still running have something done on the GUI thread."""
        self._message.emit(call)

    def drop(self, key: Hashable) -> Job | None:
        if job := self.active.pop(key, None):
            job.cancelled = True
            self.changed.emit()
        return job

    def drop_all(self) -> None:
        for job in list(self.active.values()):
            if not job.lasting:
                self.drop(job.key)

    def cancel(self, key: Hashable) -> None:
        if (job := self.drop(key)) and job.on_cancel:
            job.on_cancel()

    def close(self) -> None:
        self._closed = True
        for key in list(self.active):
            self.drop(key)
        self._executor.shutdown(cancel_futures=True)

    def _run(
        self,
        job: Job,
        function: Callable[[Work], Any],
        on_done: Callable[[Any], object],
        on_fail: Callable[[InspectorError], object],
    ) -> None:
        try:
            if job.cancelled:
                return
            ending = partial(on_done, function(replace(self._work, progress=job.report)))
        except Cancelled:
            return
        except InspectorError as error:
            ending = partial(on_fail, error)
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed")
            ending = partial(on_fail, InspectorError(f"Unexpected {type(error).__name__}: {reason(error)}."))
        self._delivery.emit(job, ending)

    def _deliver(self, job: Job, ending: Callable[[], object]) -> None:
        if self.active.get(job.key) is job:
            del self.active[job.key]
            ending()
            self.changed.emit()

    def _call(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()

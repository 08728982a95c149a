"""How long work runs: in parallel, in order, within a memory budget, with progress and a way to stop."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from inspector.errors import InspectorError

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Called with the task's name, the items done and their total. It raises `Cancelled` to stop the work."""

_IN_FLIGHT_PER_WORKER = 4
_SPARE_THREADS = 2  # They keep every core busy while other threads wait for the interpreter or the disk.


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Work:
    """The settings that every long function takes."""

    workers: int | None = None
    cache: bool = True
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InspectorError(f"The number of workers must be 1 or more, not {self.workers}.")

    def report(self, task: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(task, done, total)

    def map(
        self, task: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Generator[Result, None, None]:
        """`function` of each item, in the items' order."""
        workers = self.workers or available_cores() + _SPARE_THREADS
        _keep_freed_memory()
        executor = ThreadPoolExecutor(workers, thread_name_prefix="inspector-work")
        try:
            self.report(task, 0, len(items))
            for done, result in enumerate(_in_order(executor, function, items, workers * _IN_FLIGHT_PER_WORKER), 1):
                yield result
                self.report(task, done, len(items))
        finally:
            executor.shutdown(cancel_futures=True)


@cache
def _keep_freed_memory() -> None:
    """Once a large block has been freed, glibc reuses picture-sized ones instead of faulting in new pages each time."""
    bytes(30 * 2**20)


def _in_order(
    executor: Executor, function: Callable[[Item], Result], items: Sequence[Item], in_flight: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(executor.submit(function, item))
        if len(pending) >= in_flight:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


class MemoryBudget:
    """Makes threads take turns on big files. A file larger than the whole budget runs alone."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._used = 0
        self._changed = threading.Condition()

    @contextmanager
    def reserve(self, size: int) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._used == 0 or self._used + size <= self._limit)
            self._used += size
        try:
            yield
        finally:
            with self._changed:
                self._used -= size
                self._changed.notify_all()


MEMORY = MemoryBudget(2 * 2**30)

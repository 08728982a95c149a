"""Chooses where work on many files runs: on threads, in processes or on a cluster."""

import os
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from inspector.basics.errors import InspectorError
from inspector.work.memory import keep_freed_memory
from inspector.work.ordering import Item, Result, submitted

Progress = Callable[[str, int, int], None]
"""This callback gets the task's name, the items done and their total. It raises `Cancelled` to stop the work."""

_IN_FLIGHT_PER_WORKER = 4
_TRIAL_ITEMS = 100
_LEAST_ITEMS_FOR_PROCESSES = 1500
_SMALL_ITEM_SECONDS = 0.012
_MOST_PROCESSES = 8


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Work:
    """Every long function takes these settings."""

    workers: int | None = None
    cache: bool = True
    progress: Progress | None = None
    scheduler: str | None = None
    """This is the address of a Dask scheduler."""
    memo: dict[str, tuple[object, dict[str, Any]]] | None = field(default=None, compare=False)
    """Here `map_once` keeps each task's latest settings, and the results that it got with them."""
    least_for_processes: int | None = None
    """With fewer items, starting processes is not worth it. The default suits small files."""

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InspectorError(f"The number of workers must be 1 or more, not {self.workers}.")

    @property
    def threads(self) -> int:
        return self.workers or available_cores()

    def report(self, task: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(task, done, total)

    def reporting(self, task: str, done: int = 0, total: int = 0) -> "Work":
        """Returns the work for one step of a task. Whatever the step reports, the task's progress is shown."""
        return replace(self, progress=lambda *_: self.report(task, done, total))

    def map(
        self, task: str, function: Callable[[Item], Result], items: Sequence[Item], shared: Sequence[str] = ()
    ) -> Generator[Result, None, None]:
        """Yields the function's result for each item, in the items' order.

        With `shared`, some paths that every worker must see, it may leave this process. Then all of it is pickled.
        """
        done = 0

        def report() -> None:
            self.report(task, done, len(items))

        report()
        with closing(self._results(function, items, shared, report)) as results:
            for result in results:
                yield result
                done += 1
                report()

    def map_once(
        self,
        task: str,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        key: Callable[[Item], str],
        settings: object,
        shared: Sequence[str] = (),
    ) -> list[Result]:
        """Works like `map`, but skips the items that the memo has a result for.

        A result must depend on nothing but the item's key and the settings.
        """
        if self.memo is None:
            return list(self.map(task, function, items, shared))
        earlier_settings, known = self.memo.get(task, (None, {}))
        known = known if earlier_settings == settings else {}
        keys = list(map(key, items))
        known = known if not known.keys().isdisjoint(keys) else {}  # All keys change together, as with the palette.
        self.memo[task] = (settings, known)
        missing = {own: item for own, item in zip(keys, items, strict=True) if own not in known}
        known.update(zip(missing, self.map(task, function, list(missing.values()), shared), strict=True))
        return [known[own] for own in keys]

    def _results(
        self, function: Callable[[Item], Result], items: Sequence[Item], shared: Sequence[str], wait: Callable[[], None]
    ) -> Generator[Result, None, None]:
        if self.scheduler and shared:
            from inspector.work.cluster import on_cluster

            yield from on_cluster(self.scheduler, function, items, shared, wait)
            return
        if shared and len(items) >= (self.least_for_processes or _LEAST_ITEMS_FOR_PROCESSES) and self.workers != 1:
            # Small files spend their time in the interpreter, where threads only get in each other's way.
            started = time.process_time()
            yield from self._on_threads(function, items[:_TRIAL_ITEMS])
            items = items[_TRIAL_ITEMS:]
            if time.process_time() - started < _TRIAL_ITEMS * _SMALL_ITEM_SECONDS:
                from inspector.work.processes import in_processes

                yield from in_processes(function, items, self.workers or min(available_cores(), _MOST_PROCESSES))
                return
        yield from self._on_threads(function, items)

    def _on_threads(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Generator[Result, None, None]:
        keep_freed_memory()
        executor = ThreadPoolExecutor(self.threads, thread_name_prefix="inspector-work")
        ahead = self.threads * _IN_FLIGHT_PER_WORKER - 1
        try:
            for future in submitted(lambda item: executor.submit(function, item), items, ahead):
                yield future.result()
        finally:
            executor.shutdown(cancel_futures=True)

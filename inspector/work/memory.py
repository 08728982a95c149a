"""Keeps many threads from decoding huge files at once, and lets them reuse memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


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


@cache
def keep_freed_memory() -> None:
    """Once a large block has been freed, glibc reuses picture-sized ones instead of faulting in new pages each time."""
    bytes(30 * 2**20)

"""Keeps many threads from decoding huge files at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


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

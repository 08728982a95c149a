"""This module hands a listener the result so far, while long work goes on."""

import time
from collections.abc import Callable
from typing import Generic

from inspector.work.ordering import Result

_FIRST_SECONDS = 0.15


class Updates(Generic[Result]):
    """Each update takes longer as the result grows, so the intervals grow too."""

    def __init__(self, listener: Callable[[Result], None] | None) -> None:
        self._listener = listener
        self._started = time.monotonic()
        self._due = _FIRST_SECONDS

    def offer(self, so_far: Callable[[], Result]) -> None:
        if time.monotonic() - self._started >= self._due:
            self.send(so_far)

    def send(self, so_far: Callable[[], Result]) -> None:
        if self._listener:
            self._listener(so_far())
            self._due = 1.2 * (time.monotonic() - self._started) + _FIRST_SECONDS

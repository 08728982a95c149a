"""How an export says no."""

from collections.abc import Iterable
from typing import Any

from inspector.basics.errors import DataError


class Refusal(DataError):
    """The data cannot be exported as asked. Each way out names the settings or corrections that would let it."""

    def __init__(
        self, message: str, files: Iterable[str] = (), ways_out: dict[str, dict[str, Any]] | None = None
    ) -> None:
        super().__init__(message)
        self.files = tuple(files)
        self.ways_out = ways_out or {}

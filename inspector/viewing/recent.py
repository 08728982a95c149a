"""This module provides a cache that is limited in bytes."""

from collections.abc import Callable
from typing import TypeVar

from cachetools import LRUCache

Key = TypeVar("Key")
Item = TypeVar("Item")

_OVERHEAD_BYTES = 2048  # Without it, any number of empty items would fit.


class RecentlyUsed(LRUCache[Key, Item]):
    """Drops the least recently used items first. The latest item stays, however large it is."""

    def __init__(self, most_bytes: int, bytes_of: Callable[[Item], int]) -> None:
        super().__init__(most_bytes, lambda item: min(bytes_of(item) + _OVERHEAD_BYTES, most_bytes))

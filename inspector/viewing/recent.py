"""A cache that is limited in bytes."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")

_OVERHEAD_BYTES = 2048  # Or there would be no end to tiny and empty items.


class RecentlyUsed(Generic[Key, Item]):
    """Gives up what was used longest ago. The latest item stays, however large it is."""

    def __init__(self, most_bytes: int, bytes_of: Callable[[Item], int]) -> None:
        self._most_bytes = most_bytes
        self._bytes_of = bytes_of
        self._items: OrderedDict[Key, Item] = OrderedDict()
        self._bytes = 0

    def get(self, key: Key) -> Item | None:
        if key in self._items:
            self._items.move_to_end(key)
        return self._items.get(key)

    def put(self, key: Key, item: Item) -> None:
        self._drop(key)
        self._items[key] = item
        self._bytes += self._bytes_of(item) + _OVERHEAD_BYTES
        while self._bytes > self._most_bytes and len(self._items) > 1:
            self._drop(next(iter(self._items)))

    def clear(self) -> None:
        self._items.clear()
        self._bytes = 0

    def _drop(self, key: Key) -> None:
        if key in self._items:
            self._bytes -= self._bytes_of(self._items.pop(key)) + _OVERHEAD_BYTES

"""This module decodes samples in the background, and keeps the latest within a size in bytes."""

from collections.abc import Callable
from functools import partial
from typing import Generic, Protocol, TypeVar

from cachetools import LRUCache
from PySide6.QtCore import QObject, Signal

from inspector.gui.state.jobs import Jobs
from inspector.work import Work


class _Measured(Protocol):
    @property
    def nbytes(self) -> int: ...


Key = TypeVar("Key")
Item = TypeVar("Item")
View = TypeVar("View", bound=_Measured)

_OVERHEAD_BYTES = 2048  # Without it, any number of empty items would fit.


class RecentlyUsed(LRUCache[Key, Item]):
    """This cache drops the least recently used items first. The latest item stays, however large it is."""

    def __init__(self, most_bytes: int, bytes_of: Callable[[Item], int]) -> None:
        super().__init__(most_bytes, lambda item: min(bytes_of(item) + _OVERHEAD_BYTES, most_bytes))


class Views(QObject, Generic[Key, View]):
    ready = Signal(object)
    """The view for this key has arrived."""

    def __init__(self, parent: QObject, load: Callable[[Key], View], most_bytes: int, most_waiting: int) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self, Work(), threads=2)
        self._load = load
        self._most_waiting = most_waiting
        self._kept = RecentlyUsed[Key, View](most_bytes, lambda view: view.nbytes)

    def get(self, key: Key) -> View | None:
        """Returns the view if it is at hand. Otherwise it starts to load it, and may drop the oldest request."""
        if view := self._kept.get(key):
            return view
        if key not in self.jobs.active:
            if len(self.jobs.active) >= self._most_waiting:
                self.jobs.drop(next(iter(self.jobs.active)))
            self.jobs.start(key, lambda work: self._load(key), partial(self._keep, key))
        return None

    def replace(self, old_key: Key, key: Key, view: View) -> None:
        """Keeps a view that was made from another, in place of that one."""
        self._kept.pop(old_key, None)
        self._kept[key] = view

    def forget(self) -> None:
        self.jobs.drop_all()
        self._kept.clear()

    def _keep(self, key: Key, view: View) -> None:
        self._kept[key] = view
        self.ready.emit(key)

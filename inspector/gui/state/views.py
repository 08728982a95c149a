"""This module decodes samples in the background, and keeps the latest within a size in bytes."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from cachetools import LRUCache
from PySide6.QtCore import QObject, Signal

from inspector.dataset import Sample
from inspector.gui.state.jobs import Jobs
from inspector.viewing.sample import SampleView
from inspector.work import Work

Key = TypeVar("Key")
Item = TypeVar("Item")

_OVERHEAD_BYTES = 2048  # Without it, any number of empty items would fit.


class RecentlyUsed(LRUCache[Key, Item]):
    """This cache drops the least recently used items first. The latest item stays, however large it is."""

    def __init__(self, most_bytes: int, bytes_of: Callable[[Item], int]) -> None:
        super().__init__(most_bytes, lambda item: min(bytes_of(item) + _OVERHEAD_BYTES, most_bytes))


class Views(QObject):
    ready = Signal(object)
    """This sample's view has arrived."""

    def __init__(
        self, parent: QObject, load: Callable[[Sample], SampleView], most_bytes: int, most_waiting: int
    ) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self, Work(), threads=2)
        self._load = load
        self._most_waiting = most_waiting
        self._kept = RecentlyUsed[Sample, SampleView](most_bytes, lambda view: view.nbytes)

    def get(self, sample: Sample) -> SampleView | None:
        """Returns the view if it is at hand. Otherwise it starts to load it, and may drop the oldest request."""
        if view := self._kept.get(sample):
            return view
        if sample not in self.jobs.active:
            if len(self.jobs.active) >= self._most_waiting:
                self.jobs.drop(next(iter(self.jobs.active)))
            self.jobs.start(sample, lambda work: self._load(sample), partial(self._keep, sample))
        return None

    def forget(self) -> None:
        self.jobs.drop_all()
        self._kept.clear()

    def _keep(self, sample: Sample, view: SampleView) -> None:
        self._kept[sample] = view
        self.ready.emit(sample)

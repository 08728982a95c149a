"""Decodes samples in the background, and keeps the latest within a size in bytes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.dataset import Sample
from inspector.gui.state.jobs import Jobs
from inspector.viewing.recent import RecentlyUsed
from inspector.viewing.sample import SampleView
from inspector.work import Work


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

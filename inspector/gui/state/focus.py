"""The focus is what the user is looking at: a sample, a subset of the samples, and some classes or values."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from inspector.basics.values import Codes, Value
from inspector.dataset import Dataset, Sample
from inspector.gui.state.jobs import Jobs
from inspector.labeling.coverage import Coverage
from inspector.palette import UNMAPPED, Palette
from inspector.viewing.coloring import matching
from inspector.viewing.spotting import Region

_JOB = "filter"


@dataclass(frozen=True)
class Selection:
    indices: frozenset[int] = frozenset()
    values: frozenset[Value] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.indices or self.values)


@dataclass(frozen=True, eq=False)
class SampleFilter:
    title: str
    positions: tuple[int, ...]
    entries: Codes | None = None
    """These are the pixels in question. Where they are few, a sample opens zoomed to them."""
    held: Selection = Selection()
    """The samples were chosen because they hold these classes or values."""
    order: str | None = None
    """This names the order of the positions, if it is not that of the dataset."""


class Focus(QObject):
    sample_changed = Signal()
    selection_changed = Signal()
    hover_changed = Signal()
    region_wanted = Signal(object)
    """The current sample should be shown zoomed to this region."""
    filter_changed = Signal()
    wanted_in_sight = Signal()

    def __init__(self, parent: QObject, jobs: Jobs) -> None:
        super().__init__(parent)
        self._jobs = jobs

    def reset(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.position = 0
        self.selection = Selection()
        self.hovered = Selection()
        self.sample_filter: SampleFilter | None = None

    @property
    def sample(self) -> Sample | None:
        return self._dataset.samples[self.position] if self._dataset.samples else None

    def show_sample(self, position: int) -> None:
        if position != self.position:
            self.position = position
            self.sample_changed.emit()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def hover(self, hovered: Selection) -> None:
        if hovered != self.hovered:
            self.hovered = hovered
            self.hover_changed.emit()

    def show_region(self, sample: Sample, region: Region) -> None:
        self.inspect(sample)
        self.region_wanted.emit(region)

    def follow_palette(self, before: Palette, after: Palette, by_value: bool) -> None:
        """Drops selected classes that are gone. `by_value` follows them to new indices, which a scan may give them."""
        indices = set(self.selection.indices)
        if by_value:
            held = {index: label.values[0] for index, label in before.by_index.items() if label.values}
            moved = {after.mapping[held[index]] for index in indices & held.keys() if held[index] in after.mapping}
            indices = moved | (indices - held.keys())
        indices &= {*after.by_index, after.ignore_index, UNMAPPED}
        self.select(replace(self.selection, indices=frozenset(indices)))

    def filter_samples(self, sample_filter: SampleFilter | None) -> None:
        self._jobs.drop(_JOB)
        self.sample_filter = sample_filter
        self.filter_changed.emit()

    def inspect(self, sample: Sample) -> None:
        if positions := self._dataset.positions([sample.image]):
            self.filter_samples(None)
            self.show_sample(positions[0])
            self.wanted_in_sight.emit()

    def show_found(
        self, title: str, find: Callable[[], Iterable[int]], entries: Codes | None = None, held: Selection | None = None
    ) -> None:
        """Opens the Inspect page on the positions that `find` gives. It may visit every sample, so it is a job."""

        def show(positions: tuple[int, ...]) -> None:
            self.filter_samples(SampleFilter(title, positions, entries, held or Selection()))
            self.wanted_in_sight.emit()

        self._jobs.start(_JOB, lambda work: tuple(find()), show)

    def show_files(self, title: str, files: Iterable[str], entries: Codes | None = None) -> None:
        dataset = self._dataset
        self.show_found(title, lambda: dataset.positions(files), entries)

    def show_label(self, title: str, label: str) -> None:
        samples, held = self._dataset.samples, Selection(frozenset([self._dataset.classes[label]]))
        self.show_found(title, lambda: (at for at, sample in enumerate(samples) if sample.label == label), held=held)

    def show_holders(self, title: str, coverage: Coverage, held: Selection) -> None:
        entries = coverage.scan.census.entries[matching(coverage.match, held.indices, held.values)]
        self.show_found(title, lambda: coverage.holders(held.indices, held.values).tolist(), entries, held)

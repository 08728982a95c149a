"""The state that all pages share. Widgets read it, ask it for changes, and listen to its signals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from inspector.dataset import Dataset, Sample, Source, open_dataset
from inspector.errors import InspectorError
from inspector.findings import Remedy
from inspector.gui.jobs import Jobs
from inspector.palette import UNMAPPED, Palette, PaletteChoice
from inspector.palette.presets import fitted
from inspector.project import Project
from inspector.project.autosave import Document, note_recent
from inspector.project.fixing import with_remedy
from inspector.project.history import History
from inspector.scanning import Coverage, Scan, scan_dataset
from inspector.values import Value
from inspector.work import Work

_NO_DATASET = Dataset(Source(""), ())
_NO_PALETTE = PaletteChoice(Palette(), "none yet")


@dataclass(frozen=True)
class Selection:
    indices: frozenset[int] = frozenset()
    values: frozenset[Value] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.indices or self.values)


@dataclass(frozen=True)
class SampleFilter:
    title: str
    positions: tuple[int, ...]


class Workspace(QObject):
    opened = Signal()
    changed = Signal()
    """The project or the scan did."""
    recolored = Signal()
    """The coverage did."""
    sample_changed = Signal()
    selection_changed = Signal()
    filter_changed = Signal()
    saved = Signal(bool)
    problem = Signal(str)
    open_failed = Signal(object, str)
    page_wanted = Signal(str)

    position: int
    """Of the sample in sight."""
    selection: Selection
    sample_filter: SampleFilter | None

    def __init__(self, parent: QObject, work: Work) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self, work, threads=8)
        self.jobs.failed.connect(self.problem)
        self.document: Document | None = None
        self._adopt(_NO_DATASET, Project(_NO_DATASET.source))

    @property
    def project(self) -> Project:
        return self.history.project

    @property
    def palette(self) -> Palette:
        return self.choice.palette

    @property
    def default_palette(self) -> Palette:
        return self._default.palette

    @property
    def sample(self) -> Sample | None:
        return self.dataset.samples[self.position] if self.dataset.samples else None

    def open(self, find: Callable[[], Document], palette: Palette | None = None) -> None:
        """`find` runs off the GUI thread. Until it succeeds, what is open stays open."""

        def pair(work: Work) -> tuple[Document, Dataset | InspectorError]:
            document = find()
            try:
                return document, open_dataset(document.project.source)
            except InspectorError as error:
                return document, error

        self.jobs.start("open", pair, lambda result: self._opened(*result, palette), title="Opening")

    def rescan(self) -> None:
        """Pairs the files anew. The cache makes this quick."""
        if document := self.document:
            self.open(partial(replace, document, project=self.project, warning=None))

    def edit(self, label: str, typing: bool = False, **changes: Any) -> None:
        """An undoable change to the project's fields."""
        project = replace(self.project, **changes)
        if self.document and project != self.project:
            self.history.commit(project, label, typing)
            self._project_changed()

    def edit_palette(self, label: str, edit: Callable[[Palette], Palette]) -> None:
        try:
            self.edit(label, palette=fitted(edit(self.palette), self.scan.clean_census))
        except InspectorError as error:
            self.problem.emit(str(error))

    def undo(self) -> None:
        self.history.undo()
        self._project_changed()

    def redo(self) -> None:
        self.history.redo()
        self._project_changed()

    def save_as(self, path: str) -> None:
        document = Document(self.project, Path(path))
        try:
            self.dataset.require_outside(path)
            document.save()
            note_recent(document)
        except InspectorError as error:
            self.problem.emit(str(error))
            return
        self.document = document
        self.saved.emit(True)

    def show_sample(self, position: int) -> None:
        if position != self.position:
            self.position = position
            self.sample_changed.emit()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def filter_samples(self, sample_filter: SampleFilter | None) -> None:
        self.sample_filter = sample_filter
        self.filter_changed.emit()

    def inspect(self, sample: Sample) -> None:
        if sample in self.dataset.samples:
            self.filter_samples(None)
            self.show_sample(self.dataset.samples.index(sample))
            self.page_wanted.emit("Inspect")

    def show_files(self, title: str, files: tuple[str, ...]) -> None:
        """Opens the Inspect page on the samples that these files belong to."""
        wanted = set(files)
        if positions := [at for at, sample in enumerate(self.dataset.samples) if wanted.intersection(sample.files)]:
            self.show_positions(title, positions)

    def show_positions(self, title: str, positions: Sequence[int]) -> None:
        self.filter_samples(SampleFilter(title, tuple(positions)))
        self.page_wanted.emit("Inspect")

    def _adopt(self, dataset: Dataset, project: Project) -> None:
        self.dataset = dataset
        self.history = History(project)
        self.scan = Scan(replace(dataset, samples=()), (), ())
        self.scan_complete = self.is_decoded = False
        self.choice = self._default = _NO_PALETTE
        self.coverage = Coverage(self.scan, self.palette)
        self.position = 0
        self.selection = Selection()
        self.sample_filter = None

    def _opened(self, document: Document, dataset: Dataset | InspectorError, palette: Palette | None) -> None:
        if isinstance(dataset, InspectorError):
            self.open_failed.emit(document, str(dataset))
            return
        earlier = self.history if self.document and self.document.path == document.path else None
        self.document = document
        self._adopt(dataset, document.project)
        if earlier and earlier.project.source == document.project.source:
            self.history = earlier
        self.opened.emit()
        self.recolored.emit()
        self._project_changed()
        if document.warning:
            self.problem.emit(document.warning)
        self._try_saving(partial(note_recent, document))

        def stream(scan: Scan) -> None:
            self.jobs.post(partial(self._scanned, dataset, _with_default(scan), None))

        self.jobs.start(
            "scan",
            lambda work: _with_default(scan_dataset(dataset, work, stream)),
            lambda result: self._scanned(dataset, result, palette),
            title="Scanning",
            on_cancel=partial(self.problem.emit, "The scan was stopped, so the counts are partial. F5 goes on."),
        )

    def _scanned(self, dataset: Dataset, result: tuple[Scan, PaletteChoice], palette: Palette | None) -> None:
        if dataset is not self.dataset or self.scan_complete:
            return
        self.scan, self._default = result
        self.scan_complete = self.scan.dataset is dataset
        self._choose_palette()
        if palette:
            self.edit_palette("Use the given palette", lambda _: palette)
        self.changed.emit()

    def adopt_decoded(self, scan: Scan) -> None:
        """Takes a scan of the same dataset that decoded the images too, and so knows which are broken."""
        if scan.dataset is self.dataset:
            self.scan, self.is_decoded = scan, True
            self._choose_palette()
            self.changed.emit()

    def apply(self, remedy: Remedy) -> None:
        self.edit(remedy.title, **vars(with_remedy(self.project, self.dataset, remedy)))

    def _choose_palette(self) -> None:
        given = self.project.palette
        self.choice = self.scan.choose_palette(given) if given else self._default
        if self.coverage.scan is not self.scan or self.coverage.palette is not self.palette:
            self.coverage = Coverage(self.scan, self.palette)
            self.select(replace(self.selection, indices=self.selection.indices & self._selectable_indices()))
            self.recolored.emit()

    def _selectable_indices(self) -> set[int]:
        return {*self.palette.by_index, self.palette.ignore_index, UNMAPPED}

    def _project_changed(self) -> None:
        if self.document:
            self.document = replace(self.document, project=self.project)
            self._try_saving(self.document.save)
        self._choose_palette()
        self.changed.emit()

    def _try_saving(self, save: Callable[[], None]) -> None:
        try:
            save()
        except InspectorError as error:
            self.problem.emit(f"Your work is not saved. {error}")
            self.saved.emit(False)
        else:
            self.saved.emit(True)


def _with_default(scan: Scan) -> tuple[Scan, PaletteChoice]:
    return scan, scan.choose_palette()

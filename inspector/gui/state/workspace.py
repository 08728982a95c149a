"""The state that all pages share. Widgets read it, ask it for changes, and listen to its signals."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from inspector.basics.errors import InspectorError
from inspector.basics.values import Codes, Value
from inspector.dataset import Dataset, Sample, Source
from inspector.dataset.guard import check_file
from inspector.findings import Remedy
from inspector.gui.state.jobs import Jobs
from inspector.gui.state.prepared import prepared
from inspector.gui.state.selection import SampleFilter, Selection, carried_over
from inspector.inspection.fixing import with_guess_noted, with_remedy
from inspector.labeling.coverage import Coverage
from inspector.palette import UNMAPPED, Palette, PaletteChoice
from inspector.palette.presets import fitted
from inspector.project import Project
from inspector.project.autosave import Document, note_recent
from inspector.project.history import History
from inspector.project.saving import take_step
from inspector.scanning import Scan, scan_dataset
from inspector.viewing.coloring import matching
from inspector.viewing.directory import Directory
from inspector.work import Work

_NO_DATASET = Dataset(Source(""), ())
_NO_PALETTE = PaletteChoice(Palette(), "none yet")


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
    news = Signal(str)
    hint = Signal(str)
    """Too small a piece of news for the banner."""
    ran_on = Signal(str)
    """A real run has used this device."""
    open_failed = Signal(object, str)
    scan_refused = Signal(str)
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
        self._awaited: Source | None = None
        self._adopt(_NO_DATASET, Directory(()), Project(_NO_DATASET.source))

    @property
    def project(self) -> Project:
        return self.history.project

    @property
    def palette(self) -> Palette:
        return self.choice.palette

    @property
    def default_choice(self) -> PaletteChoice:
        return self._default

    @property
    def sample(self) -> Sample | None:
        return self.dataset.samples[self.position] if self.dataset.samples else None

    def reason_to_wait(self, while_busy: str) -> str:
        if self.document is None:
            return "Open a dataset first."
        is_busy = not self.jobs.active.keys().isdisjoint(("open", "scan", "decode", "review"))
        return while_busy if is_busy else "The scan was stopped. F5 goes on."

    def report_stop(self, cause: object) -> None:
        """Of a scan, so that the pages stop waiting for it."""
        self.problem.emit(str(cause))
        self.changed.emit()

    def open(self, find: Callable[[], Document], palette: Palette | None = None) -> None:
        """`find` runs off the GUI thread. Until it succeeds, what is open stays open."""

        def pair(work: Work) -> tuple[Document, tuple[Dataset, Directory] | InspectorError]:
            document = find()
            try:
                document, dataset = document.opened(work)
            except InspectorError as error:
                return document, error
            return document, (dataset, Directory(dataset.samples))

        self._awaited = None
        self.jobs.start("open", pair, lambda result: self._opened(*result, palette), title="Opening")

    def rescan(self) -> None:
        """Pairs the files anew. The cache makes this quick."""
        if document := self.document:
            self.open(partial(replace, document, warning=None))

    def read_anew(self, **options: str | None) -> None:
        """Opens the same files with other fields of `Source`. The work stays, and so does the file that holds it."""
        # A second answer may come before the files are open again after the first.
        before = self._awaited if self._awaited and "open" in self.jobs.active else self.project.source
        source = replace(before, **options)  # type: ignore[arg-type]
        if self.document and source != before:
            self.open(partial(replace, self.document, project=replace(self.project, source=source), warning=None))
            self._awaited = source

    def edit(self, label: str, typing: bool = False, **changes: Any) -> None:
        """An undoable change to the project's fields."""
        changes = {name: value for name, value in changes.items() if value != getattr(self.project, name)}
        if changes:
            self._change(lambda: self.history.commit(self._edited(changes), label, typing))

    def _edited(self, changes: dict[str, Any]) -> Project:
        return with_guess_noted(replace(self.project, **changes), self.choice)

    def edit_palette(self, label: str, edit: Callable[[Palette], Palette]) -> None:
        try:
            self.edit(label, palette=fitted(edit(self.palette), self.scan.clean_census))
        except InspectorError as error:
            self.problem.emit(str(error))

    def undo(self) -> None:
        self._change(self.history.undo)

    def redo(self) -> None:
        self._change(self.history.redo)

    def catch_up(self) -> None:
        """Takes in what another program has written to the project's file."""
        if self.document and self.document.is_outdated:
            self._change(lambda: None)

    def save_as(self, path: str) -> None:
        try:
            check_file(path, self.dataset, kind="project")
            document = Document(self.project, Path(path)).save()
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
        if positions := self.directory.positions([sample.image]):
            self.filter_samples(None)
            self.show_sample(next((at for at in positions if self.dataset.samples[at] == sample), positions[0]))
            self.page_wanted.emit("Inspect")

    def show_files(self, title: str, files: tuple[str, ...], entries: Codes | None = None) -> None:
        """Opens the Inspect page on the samples that these files belong to."""
        if positions := self.directory.positions(files):
            self.show_positions(title, positions, entries)

    def show_holders(self, title: str, indices: Collection[int], stored: Collection[Value] = ()) -> None:
        entries = self.scan.census.entries[matching(self.coverage.match, indices, stored)]
        self.show_positions(title, self.coverage.holders(indices, stored).tolist(), entries)

    def show_positions(self, title: str, positions: Sequence[int], entries: Codes | None = None) -> None:
        self.filter_samples(SampleFilter(title, tuple(positions), entries))
        self.page_wanted.emit("Inspect")

    def _adopt(self, dataset: Dataset, directory: Directory, project: Project) -> None:
        self.dataset, self.directory = dataset, directory
        self.history = History(project)
        self.scan = Scan(replace(dataset, samples=()), (), ())
        self.scan_complete = self.is_decoded = False
        self.choice = self._default = _NO_PALETTE
        self.coverage = Coverage(self.scan, self.palette)
        self.position = 0
        self.selection = Selection()
        self.sample_filter = None

    def _opened(
        self, document: Document, found: tuple[Dataset, Directory] | InspectorError, palette: Palette | None
    ) -> None:
        if isinstance(found, InspectorError):
            self.open_failed.emit(document, str(found))
            return
        dataset, directory = found
        earlier, history, seen = self.document, self.history, self.sample
        self.document = document
        self._adopt(dataset, directory, document.project)
        if earlier and earlier.path == document.path:  # It may have been edited while the files were paired.
            history.move_to(document.project.source)
            self.document, self.history = replace(earlier, project=history.project), history
        self.opened.emit()
        self.recolored.emit()
        if earlier and seen and earlier.path == document.path:
            self.show_sample(min(directory.positions([seen.image]), default=0))
        self._start_scan(dataset, palette)
        self._change(lambda: None)
        if document.warning:
            self.problem.emit(document.warning)
        with suppress(InspectorError):  # The next start then opens earlier work, and nothing is lost.
            note_recent(document)

    def _start_scan(self, dataset: Dataset, palette: Palette | None) -> None:
        def stream(scan: Scan) -> None:
            self.jobs.post(partial(self._scanned, dataset, prepared(scan, self.project.palette), None))

        self.jobs.start(
            "scan",
            lambda work: prepared(scan_dataset(dataset, work, stream), self.project.palette),
            lambda result: self._scanned(dataset, result, palette),
            self._refuse_scan,
            title="Scanning",
            on_cancel=partial(self.report_stop, "The scan was stopped, so the counts are partial. F5 goes on."),
        )

    def _refuse_scan(self, error: InspectorError) -> None:
        self.report_stop(error)
        self.scan_refused.emit(str(error))

    def _scanned(self, dataset: Dataset, coverage: Coverage, palette: Palette | None) -> None:
        if dataset is not self.dataset or self.scan_complete:
            return
        before, selection = self.palette, self.selection
        self.scan, self._default = coverage.scan, coverage.scan.default_choice
        self.scan_complete = self.scan.dataset is dataset
        self._choose_palette(coverage)
        self.select(carried_over(selection, before, self.palette))
        if palette:
            self.edit_palette("Use the given palette", lambda _: palette)
        self.changed.emit()

    def adopt_decoded(self, coverage: Coverage) -> None:
        """Takes a scan of the same dataset that decoded the images too, and so knows which are broken."""
        if coverage.scan.dataset is self.dataset:
            self.scan, self.is_decoded = coverage.scan, True
            self._choose_palette(coverage)
            self.changed.emit()

    def apply(self, remedy: Remedy) -> None:
        self.edit(remedy.title, **vars(with_remedy(self.project, self.dataset, remedy)))

    def _choose_palette(self, ready: Coverage | None = None) -> None:
        given = self.project.palette
        self.choice = self.scan.choose_palette(given) if given else self._default
        if self.coverage.scan is not self.scan or self.coverage.palette != self.palette:
            self.coverage = ready if ready and ready.palette == self.palette else Coverage(self.scan, self.palette)
            self.select(replace(self.selection, indices=self.selection.indices & self._selectable_indices()))
            self.recolored.emit()

    def _selectable_indices(self) -> set[int]:
        return {*self.palette.by_index, self.palette.ignore_index, UNMAPPED}

    def _change(self, step: Callable[[], None]) -> None:
        if self.document is None:
            return
        self.document, failure = take_step(self.document, self.history, step)
        if failure:
            self.problem.emit(f"Your work is not saved. {failure}")
        self.saved.emit(failure is None)
        self._choose_palette()
        self.changed.emit()

"""Brings a dataset into the workspace in three background steps: pair its files, scan them, decode its images."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.basics.errors import InspectorError
from inspector.dataset import Dataset, Source
from inspector.gui.state.workspace import Workspace
from inspector.labeling.coverage import Coverage
from inspector.palette import Palette
from inspector.project.autosave import is_autosave
from inspector.project.moving import landmarks_of
from inspector.project.reopening import Request
from inspector.scanning import Scan, scan_dataset, with_decoded_images
from inspector.viewing.sample import middle_slice
from inspector.work import Work


class Loading(QObject):
    arrived = Signal(object)
    """This request's dataset is now open."""
    failed = Signal(object, object)
    """This request's dataset could not be opened, with this error."""
    scan_refused = Signal(object)
    decoded_more = Signal(object)
    """In this scan the first images are decoded."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._jobs = workspace, workspace.jobs
        self._awaited: Source | None = None
        workspace.source_wanted.connect(self._read_anew)

    def open(self, find: Callable[[], Request], palette: Palette | None = None) -> None:
        """Opens the work that `find` returns, off the GUI thread. Until that succeeds, what is open stays open."""

        def pair(work: Work) -> Callable[[], None]:
            request = find()
            try:
                request, dataset = request.opened(work)
            except InspectorError as error:
                return partial(self.failed.emit, request, error)
            # These visit all samples, and are kept.
            _ = dataset.positions([""]), dataset.sample_keys, dataset.splits, dataset.label_counts
            landmarks = landmarks_of(dataset) if is_autosave(request.document) else request.document.project.landmarks
            return partial(self._adopt, request, dataset, {"source": request.source, "landmarks": landmarks}, palette)

        self._awaited = None
        self._jobs.start("open", pair, lambda finish: finish(), title="Opening")

    def _read_anew(self, options: dict[str, str | None]) -> None:
        # A second answer may come before the files are open again after the first.
        is_opening = "open" in self._jobs.active
        before = self._awaited if self._awaited and is_opening else self._workspace.project.source
        source, document = replace(before, **options), self._workspace.document  # type: ignore[arg-type]
        if document and (source != before or not options):
            self.open(partial(Request, document, source))
            self._awaited = source

    def _adopt(self, request: Request, dataset: Dataset, change: dict[str, object], palette: Palette | None) -> None:
        workspace, document = self._workspace, request.document
        seen, axis = workspace.focus.sample, workspace.dataset.slice_axis
        is_same_work = workspace.document is not None and workspace.document.path == document.path
        if workspace.document and is_same_work:  # It has the undo history, and any edit made in the meantime.
            document = workspace.document
        document.edit(None, lambda project: project.changed(change))
        workspace.adopt(document, dataset)
        same_image = dataset.positions([seen.image]) if seen else []  # Another mask set has it too.
        if same_image:
            workspace.focus.show_sample(same_image[0])
        if dataset.slice_axis not in (None, axis if same_image else None):
            workspace.focus.show_sample(middle_slice(dataset, seen.group if seen else None))
        if palette:
            workspace.use_palette("Use the given palette", palette)
        self._scan(dataset)
        self.arrived.emit(request)

    def _scan(self, dataset: Dataset) -> None:
        def show(coverage: Coverage) -> None:
            if dataset is self._workspace.dataset and not self._workspace.scan_complete:
                self._workspace.take_scan(coverage)

        def scan(work: Work) -> Coverage:
            whole = scan_dataset(dataset, work, lambda part: self._jobs.post(partial(show, self._counted(part))))
            return self._counted(whole)

        stopped = partial(self._stop, "The scan was stopped, so the counts are partial. Press F5 to go on.")
        self._jobs.start("scan", scan, self._decode, self._refuse, "Scanning", stopped)
        self._workspace.changed.emit()

    def _decode(self, coverage: Coverage) -> None:
        def tell(part: Scan) -> None:
            self._jobs.post(partial(self.decoded_more.emit, part))

        def decode(work: Work) -> Coverage:
            return self._counted(with_decoded_images(coverage.scan, work, tell))

        stopped = partial(self._stop, "The check was stopped, so some findings may be missing. Press F5 to go on.")
        self._jobs.start("decode", decode, self._workspace.take_scan, self._stop, "Checking", stopped)
        self._workspace.take_scan(coverage)

    def _counted(self, scan: Scan) -> Coverage:
        """Does on a job's thread the counting that showing this scan takes. Scan and coverage keep the results."""
        _ = scan.default_choice, scan.sizes, scan.box_counts
        return Coverage(scan, scan.choose_palette(self._workspace.project.palette).palette).counted()

    def _refuse(self, error: InspectorError) -> None:
        self._stop(error)
        self.scan_refused.emit(error)

    def _stop(self, cause: object) -> None:
        self._workspace.problem.emit(cause)
        self._workspace.changed.emit()  # The pages stop waiting.

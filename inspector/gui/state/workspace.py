"""The workspace holds the inspection that all pages show. Widgets read it, ask it for edits, and follow its signals."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from inspector.basics.errors import InspectorError
from inspector.correcting.applying import Edited, corrections_folder
from inspector.correcting.edits import MaskEdit
from inspector.dataset import Dataset, Sample, Source
from inspector.dataset.guard import check_file
from inspector.dataset.sources.corrected import MaskCorrection
from inspector.findings import Remedy
from inspector.gui.state.focus import Focus
from inspector.gui.state.jobs import Jobs
from inspector.inspection import Inspection
from inspector.inspection.fixing import with_guess_noted, with_remedy
from inspector.labeling.coverage import Coverage
from inspector.palette import Palette, PaletteChoice
from inspector.palette.presets import adapted
from inspector.palette.reserved import carried_over
from inspector.project.autosave import note_recent
from inspector.project.document import Document, Edit
from inspector.project.model import Project
from inspector.scanning import Scan
from inspector.scanning.corrected import with_corrected_masks
from inspector.storage.writing import flush
from inspector.work import Work

_CORRECTING = "Correcting"


class Workspace(QObject):
    closing = Signal()
    """The dataset is about to be replaced, so all that was derived from it must go."""
    opened = Signal()
    changed = Signal()
    """The project or the scan has changed."""
    recolored = Signal()
    """The palette or the scan has changed."""
    masks_changed = Signal()
    """A mask was corrected, or a correction was taken back."""
    saved = Signal()
    problem = Signal(object)
    news = Signal(object)
    hint = Signal(str)
    """A hint is news for the status bar, too small for the banner."""
    ran_on = Signal(str)
    """A real run has used this device."""
    page_wanted = Signal(str)
    source_wanted = Signal(dict)
    """The files should be opened again, with these fields of the source changed."""

    def __init__(self, parent: QObject, work: Work) -> None:
        super().__init__(parent)
        self._memo: dict[str, Any] = {}
        self.jobs = Jobs(self, replace(work, memo=self._memo), threads=8)
        self.jobs.failed.connect(self.problem)
        self.focus = Focus(self, self.jobs)
        self.document: Document | None = None
        self._awaited_palette: tuple[str, Palette] | None = None
        self._counted_masks: Mapping[str, MaskCorrection] = {}
        """The coverage has counted these corrections."""
        self._reset(Dataset(Source(""), ()), Project(Source("")))

    @property
    def project(self) -> Project:
        return self.inspection.project

    @property
    def scan(self) -> Scan:
        return self.inspection.scan

    @property
    def choice(self) -> PaletteChoice:
        return self.inspection.context.choice

    @property
    def palette(self) -> Palette:
        return self.choice.palette

    @property
    def scan_complete(self) -> bool:
        return self.scan.dataset is self.dataset

    @property
    def has_all_classes(self) -> bool:
        """Returns False while the default palette still grows. Keeping it then would leave values without a class."""
        return self.scan_complete or self.project.palette is not None

    def corrected(self, sample: Sample) -> Sample:
        """Returns the sample with its mask's correction. The dataset's own samples have the stored masks."""
        return self.project.corrections.corrected(self.dataset, sample)

    def reason_to_wait(self, while_busy: str) -> str:
        if self.document is None:
            return "Open a dataset first."
        is_busy = not self.jobs.active.keys().isdisjoint(("open", "scan", "decode", "review"))
        return while_busy if is_busy else "The scan was stopped. Press F5 to go on."

    @property
    def reason_not_to_correct(self) -> str:
        return "" if self.scan_complete else self.reason_to_wait("Masks can be corrected when the scan ends.")

    def adopt(self, document: Document, dataset: Dataset) -> None:
        """Makes this the open dataset. No job or result of the earlier one can reach it."""
        was_correcting = any(job.title == _CORRECTING for job in self.jobs.active.values())
        self.closing.emit()
        self.jobs.drop_all()
        self._memo.clear()
        if document is not self.document:
            self._awaited_palette = None
        self.document = document
        self._reset(dataset, document.project)
        self.opened.emit()
        self.recolored.emit()
        self._publish()
        note_recent(document)
        if was_correcting:
            self.problem.emit("An edit of masks was still under way, and has changed none. Do it again.")

    def take_scan(self, coverage: Coverage) -> None:
        """Shows a scan that has more samples or more facts. The coverage spares this thread the counting."""
        before = self.palette
        self.inspection = Inspection.of(coverage.scan, self.project)
        self._counted_masks = {}
        self._cover(coverage)
        self.focus.follow_palette(before, self.palette, by_value=True)
        self.recolored.emit()
        if self.scan_complete and self._awaited_palette:
            self.use_palette(*self._awaited_palette)
        self.changed.emit()

    def read_anew(self, **options: str | None) -> None:
        """Opens the same files with other fields of `Source`. The work stays, and so does the file that holds it."""
        self.source_wanted.emit(options)

    def set(self, label: str | None, change: Mapping[str, Any], typing: bool = False) -> None:
        """Sets fields of the project, which have names such as `palette` or `loader.seed`."""
        self.edit(label, lambda project: project.changed(change), typing)

    def edit(self, label: str | None, edit: Edit, typing: bool = False) -> None:
        """Applies and saves an edit of the project. With a label, it can be undone."""
        mapping = self.palette.mapping
        self.catch_up()

        def checked(project: Project) -> Project:
            edited = edit(project)
            is_painted = edited.corrections.masks != project.corrections.masks
            if edited.palette == project.palette and not is_painted:
                return edited
            # The document may have waited for another program, whose change this workspace has not seen yet.
            is_behind = (project.palette, project.painted_with) != (self.project.palette, self.project.painted_with)
            if is_behind or self.palette.mapping != mapping:
                raise InspectorError("Another program has just changed the classes. Look at them, and try again.")
            if edited.palette != project.palette and not self.has_all_classes:
                raise InspectorError(self.reason_to_wait("The scan is still finding classes. Edit them when it ends."))
            return with_guess_noted(edited, self.choice)

        self._step(lambda document: document.edit(label, checked, typing))

    def edit_palette(self, label: str, edit: Callable[[Palette], Palette]) -> None:
        self.edit(label, lambda project: replace(project, palette=edit(self.palette)))

    def use_palette(self, label: str, palette: Palette) -> None:
        """Replaces the palette. It is fitted to the values that the masks hold, so it waits for the end of the scan."""
        self._awaited_palette = None if self.scan_complete else (label, palette)
        if self.scan_complete:
            census = self.scan.clean_census
            fitted, warnings = carried_over(self.palette, adapted(palette, census), census)
            self.edit_palette(label, lambda _: fitted)
            if warnings := (*(self.choice.warnings if palette.preset_name else ()), *warnings):
                self.problem.emit(" ".join(warnings))
        else:
            self.hint.emit("The palette will be used as soon as the scan has counted every mask.")

    def apply(self, remedy: Remedy) -> None:
        source = {
            name.removeprefix("source."): new for name, new in remedy.change.items() if name.startswith("source.")
        }
        if source:
            self.read_anew(**source)
        elif remedy.edits:
            self.edit_masks(remedy.title, remedy.edits)
        else:
            self.edit(remedy.title, lambda project: with_remedy(project, self.dataset, remedy))

    def edit_masks(self, label: str, edits: Mapping[str, MaskEdit]) -> None:
        """Corrects any number of masks, listed by id, in the background and as one undo step."""
        inspection, document = self.inspection, self.document
        if not (document and self.scan_complete):
            self.problem.emit(self.reason_not_to_correct)
            return

        def edit(work: Work) -> Edited:
            return inspection.edit_masks(edits, corrections_folder(document.path, inspection.scan.dataset), work)

        def take(edited: Edited) -> None:
            if self.take_edited(label, edited):
                self.hint.emit(f"{label}: {edited.effect}")

        self.jobs.start(object(), edit, take, title=_CORRECTING)  # No later edit may take its place.

    def take_edited(self, label: str, edited: Edited) -> bool:
        """Puts corrected masks into the project. Returns False if that was refused."""
        self.edit(label, lambda project: project.changed(edited.change(project.corrections, self.choice)))
        return all(self.project.corrections.masks.get(key) == own.after for key, own in edited.masks.items())

    def undo(self) -> None:
        self._step(Document.undo)

    def redo(self) -> None:
        self._step(Document.redo)

    def catch_up(self) -> None:
        """Takes in what another program has written to the project's file, and tries a failed save again."""
        if self.document and (self.document.catch_up() or self.document.failure):
            self._step(Document.save)

    def save_as(self, path: str) -> None:
        document, check = self.document, partial(check_file, path, self.dataset, kind="project")
        assert document

        def save(_: object) -> None:
            self._step(lambda _: document.save_as(Path(path)))  # Another dataset may be open by now.
            note_recent(document)

        self.jobs.start(("save as", path), lambda work: check(), save, lasting=True)

    def _reset(self, dataset: Dataset, project: Project) -> None:
        self.dataset = dataset
        self.inspection = Inspection.of(Scan(replace(dataset, samples=(), texts=()), (), ()), project)
        self.coverage = Coverage(self.scan, self.palette)
        """The coverage counts the excluded samples too, since the editor lists every value of the dataset."""
        self._counted_masks = {}
        self.excluded = project.corrections.excluded_files(dataset)
        self.focus.reset(dataset)

    def _cover(self, coverage: Coverage) -> None:
        """Brings a coverage up to the present palette. If that gives a draft, or masks have changed, counts follow."""
        scan, project, palette = self.scan, self.project, self.palette
        masks = project.corrections.masks if self.scan_complete else {}

        def count(work: Work) -> Coverage:
            return Coverage(with_corrected_masks(scan, project.corrections, work) if masks else scan, palette).counted()

        def show(counted: Coverage) -> None:
            self._counted_masks = masks
            self._cover(counted)
            self.recolored.emit()

        self.coverage = coverage.through(palette)
        self.jobs.drop("count")
        if self.coverage.is_draft or masks != self._counted_masks:
            self.jobs.start("count", count, show)

    def _step(self, step: Callable[[Document], None]) -> None:
        if self.document:
            try:
                step(self.document)
            except InspectorError as error:
                self.problem.emit(error)
            self._publish()

    def _publish(self) -> None:
        """Syncs the document's file, and shows its project."""
        assert self.document
        before, palette, path = self.project, self.palette, self.document.path
        self.inspection = self.inspection.with_project(self.document.project)
        self.jobs.start(("sync", path), lambda work: flush(path), lambda _: None, lasting=True)
        if self.document.failure:
            self.problem.emit(f"Your work is not saved. {self.document.failure}")
        self.saved.emit()
        if self.project.corrections.excluded != before.corrections.excluded:
            self.excluded = self.project.corrections.excluded_files(self.dataset)
        has_new_masks = self.project.corrections.masks != before.corrections.masks
        if self.palette != palette or has_new_masks:
            self._cover(self.coverage)
        if has_new_masks:
            self.masks_changed.emit()
        if self.palette != palette:
            self.focus.follow_palette(palette, self.palette, by_value=False)
            self.recolored.emit()
        self.changed.emit()
        if self.project.source != before.source:
            self.read_anew()

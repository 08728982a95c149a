"""These commands exclude, tag, note, review or move the selected samples, each in one step that can be undone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from inspector.basics.wording import counted
from inspector.dataset import Sample
from inspector.dataset.marks import SampleSet
from inspector.dataset.model import SPLITS
from inspector.gui.dialogs.groups import show_copies
from inspector.gui.kit.actions import Actions
from inspector.gui.pages.grid.dialogs import NoteDialog, TagDialog
from inspector.gui.pages.grid.selection import SampleSelection
from inspector.gui.pages.grid.thumbnails import SampleModel
from inspector.inspection.marking import Marking
from inspector.inspection.sample_marks import SampleMarks

MARKING = ("tag", "note", "reviewed", "move_to_split", "exclude")


class MarkCommands(QObject):
    changed = Signal()

    def __init__(self, parent: QWidget, actions: Actions, samples: SampleModel, selection: SampleSelection) -> None:
        super().__init__(parent)
        self._parent, self._actions, self._selection = parent, actions, selection
        self._workspace, self._listing, self._review = samples.workspace, samples.listing, samples.review
        self._is_active = False
        self._last_tag = ""
        self._chosen = SampleSet(self._workspace.dataset, ())
        self.shared_marks = SampleMarks()
        self.splits = QMenu(parent)
        for split in SPLITS:
            self.splits.addAction(f"Move to {split}", partial(self._move, split))
        self.splits.addSeparator()
        self.splits.addAction("Back to the split on disk", partial(self._move, "own"))
        actions["move_to_split"].setMenu(self.splits)
        actions.on(exclude=self._exclude, reviewed=self._mark_reviewed, tag=self._ask_for_tag, note=self._ask_for_note)
        actions.on(copies=self._show_copies)
        selection.changed.connect(self._follow_selection)
        self._workspace.changed.connect(self._refresh)
        for signal in (self._listing.filters_changed, self._review.changed):
            signal.connect(self._enable)

    @property
    def count(self) -> int:
        """Returns the number of samples that the commands are for."""
        return len(self._chosen)

    @property
    def first(self) -> Sample | None:
        return self._chosen.dataset.samples[self._chosen.positions[0]] if self._chosen else None

    @property
    def shared_tag(self) -> str | None:
        """Returns a tag that all the samples have, the one that was given last if possible."""
        return self._last_tag if self._last_tag in self.shared_marks.tags else next(iter(self.shared_marks.tags), None)

    def set_active(self, is_active: bool) -> None:
        """Keys must not mark samples that are out of sight."""
        self._is_active = is_active
        self._enable()

    def export_by_tag(self, is_wanted: bool) -> None:
        """Opens the Export page, set to take only the samples with the shared tag, or to leave those out."""
        if (tag := self.shared_tag) is None:
            return
        title = f"Export only {tag}" if is_wanted else f"Export without {tag}"
        self._workspace.edit(title, lambda project: replace(project, export=project.export.with_tag(tag, is_wanted)))
        self._workspace.page_wanted.emit("Export")

    def _follow_selection(self) -> None:
        self._chosen = SampleSet(self._workspace.dataset, self._selection.positions)
        self._refresh()

    def _refresh(self) -> None:
        self.shared_marks = self._listing.mark_index.of_all(self._chosen)
        self._actions["exclude"].setChecked(self.shared_marks.is_excluded)
        self._actions["reviewed"].setChecked(self.shared_marks.is_reviewed)
        self._enable()
        self.changed.emit()

    def _enable(self) -> None:
        is_possible = self._is_active and bool(self._chosen) and not self._listing.is_awaited
        for name in MARKING:
            self._actions[name].setEnabled(is_possible)
        self.splits.setEnabled(is_possible)
        sample = self._workspace.focus.sample
        self._actions["copies"].setEnabled(is_possible and sample is not None and self._review.has_copies(sample))

    def _exclude(self) -> None:
        is_on = not self.shared_marks.is_excluded
        self._mark("Exclude {samples}" if is_on else "Include {samples}", Marking(excluded=is_on))

    def _mark_reviewed(self) -> None:
        is_on = not self.shared_marks.is_reviewed
        self._mark("Mark {samples} as reviewed" if is_on else "Mark {samples} as not reviewed", Marking(reviewed=is_on))

    def _move(self, split: str) -> None:
        workspace, dataset = self._workspace, self._workspace.dataset
        had_moves = bool(workspace.project.corrections.moved)
        self._mark("Move {samples} back" if split == "own" else f"Move {{samples}} to {split}", Marking(move_to=split))
        is_first_move = bool(workspace.project.corrections.moved) and not had_moves
        if is_first_move and dataset.default_split and sum(dataset.splits.values()) < len(dataset):
            workspace.news.emit(f"All other samples without a split now count as {dataset.default_split}.")

    def _ask_for_tag(self) -> None:
        counts, apply = self._listing.mark_index.tag_counts(self._chosen), partial(self._tag, self._selection.positions)
        TagDialog(self._parent, self._subject, self.count, counts, apply)

    def _tag(self, positions: Sequence[int], tag: str, is_on: bool) -> None:
        if is_on:
            self._last_tag = tag
            self._mark("Tag {samples} as {tag}", Marking(add_tags=(tag,)), positions, tag)
        else:
            self._mark("Take the tag {tag} off {samples}", Marking(remove_tags=(tag,)), positions, tag)

    def _ask_for_note(self) -> None:
        note, apply = self.shared_marks.note, partial(self._note, self._selection.positions)
        NoteDialog(self._parent, self._subject, note, self._listing.mark_index.note_count(self._chosen), apply)

    def _note(self, positions: Sequence[int], note: str) -> None:
        self._mark(
            "Write a note on {samples}" if note else "Remove the note of {samples}", Marking(note=note), positions
        )

    @property
    def _subject(self) -> str:
        return self.first.name if self.first and self.count == 1 else counted(self.count, "sample")

    def _mark(self, label: str, marking: Marking, positions: Sequence[int] | None = None, tag: str = "") -> None:
        """Applies a marking to the selection, or to what is still shown of the samples that a dialog was opened for."""
        workspace, dataset = self._workspace, self._workspace.dataset
        shown = self._selection.positions if positions is None else self._selection.shown(positions)
        chosen = SampleSet(dataset, shown)
        title = label.format(samples=counted(len(chosen), "sample"), tag=tag)
        workspace.edit(title, lambda project: marking.applied(project, dataset, chosen))

    def _show_copies(self) -> None:
        if sample := self._workspace.focus.sample:
            show_copies(self._parent, self._workspace, self._review, sample)

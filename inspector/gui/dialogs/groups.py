"""This dialog compares the copies of a finding group by group, and keeps one of each."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, QStringListModel, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QListView, QPushButton, QWidget

from inspector.basics.wording import counted
from inspector.dataset import Sample
from inspector.findings import Finding
from inspector.findings.groups import Groups
from inspector.gui.dialogs.base import Dialog
from inspector.gui.dialogs.copies import MOST_SHOWN, Copies
from inspector.gui.kit.widgets import STRETCH, ElidedLabel, Growing, button, column, label, row, tip
from inspector.gui.state.review import Review
from inspector.gui.state.workspace import Workspace
from inspector.project.model import Project
from inspector.project.steps import Step

_KEYS = "Press a copy's number to keep it. The arrow keys go to another group, and the wheel zooms."
_OVERTAKEN = "Another program has changed the project. Close this view to undo from there."
_ROW_HEIGHT = 26


def show_copies(parent: QWidget, workspace: Workspace, review: Review, sample: Sample) -> None:
    """Opens the view at the sample's group, if it has one."""
    if group := review.group_of(sample):
        GroupDialog(parent, workspace, *group, sample)


class _GroupList(QStringListModel):
    """This model lists the groups. Its strings are empty, and a row's text is only made when the row is drawn."""

    def __init__(self, parent: QWidget, groups: Groups, workspace: Workspace) -> None:
        super().__init__([""] * len(groups), parent)
        self._groups, self._workspace = groups, workspace

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.SizeHintRole:
            return QSize(0, _ROW_HEIGHT)
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        members, is_open = (
            self._groups.members(index.row()),
            self._groups.is_open(index.row(), self._workspace.excluded),
        )
        return f"{f'{len(members):,}×' if is_open else '✓'}  {members[0].name}"


class _GroupView(QListView):
    """This list shows the groups, and leaves the digits to the copies."""

    def keyboardSearch(self, search: str) -> None:
        """The number of a copy that the group lacks must not lead to another group."""


class _Step(NamedTuple):
    label: str
    group: int


class GroupDialog(Dialog):
    """The dialog lists the groups that it was opened with, so that a settled one stays and can be changed."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, finding: Finding, number: int = 0, sample: Sample | None = None
    ) -> None:
        super().__init__(parent.window(), finding.title)
        self._workspace, self._groups = workspace, Groups(finding, workspace.inspection.context.moved.dataset)
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        """Only the steps that were taken here can be undone here, since others would be out of sight."""
        self._still_open = self._groups.count_open(workspace.excluded)
        self.list = self._list()
        self.copies = Copies(workspace, self._groups, self._keep)
        self.progress = label(role="strong")
        self._news = ElidedLabel("dim", Qt.TextElideMode.ElideRight)
        self._news.setText(_KEYS)
        self._labels = QCheckBox("Labels")
        self._labels.setChecked(self._groups.is_conflict)
        QShortcut(QKeySequence("L"), self._labels, self._labels.toggle)
        self._labels.setToolTip(tip("Show each copy with its labels  (L)"))
        self._labels.toggled.connect(self.copies.show_labels)
        self._more = self._button(
            "More copies", self.copies.show_more, "M", "Compare the first copy with the next ones"
        )
        self._undo = self._button("Undo", self._take_back, "Ctrl+Z", "Take back the last choice")
        self._redo = self._button("Redo", self._repeat, "Ctrl+Shift+Z; Ctrl+Y", "Make that choice again")
        fit = self._button("Fit", self.copies.viewport.fit, "0", "Show the whole images")
        head = row(
            label(self.windowTitle(), "heading"), self.progress, STRETCH, self._more, self._labels, fit, spacing=14
        )
        foot = row(
            self._button("Previous", partial(self._step, -1), "Left", "Go to the previous group"),
            self._button("Next", partial(self._step, 1), "Right", "Go to the next group, and leave this one as it is"),
            self._button("Exclude all", partial(self._keep, None), "X", "Keep no copy of this group", repeats=False),
            Growing(self._news),
            self._undo,
            self._redo,
            button("Close", self.accept, hint="Every choice is saved already  (Esc)"),
        )
        body = row(self.list, Growing(self.copies), spacing=10)
        self.present_large(column(head, label(self._advice(), "dim", wrap=True), Growing(body), foot, margin=14))
        self._labels.setVisible(workspace.dataset.has_annotations)
        self.copies.show_labels(self._labels.isChecked())
        workspace.changed.connect(self._recount)
        workspace.closing.connect(self.reject)
        self.finished.connect(self.copies.stop)
        self._go_to(number)
        if sample:
            self.copies.bring_in_sight(sample)
        self.list.setFocus()

    @property
    def number(self) -> int:
        return self.list.currentIndex().row()

    def _list(self) -> QListView:
        view = _GroupView(uniformItemSizes=True)
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        view.setObjectName("groups")
        view.setAccessibleName("Groups of copies")
        view.setFixedWidth(190)
        view.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.setModel(_GroupList(self, self._groups, self._workspace))
        view.selectionModel().currentChanged.connect(self._show_group)
        return view

    def _button(self, text: str, act: Callable[[], object], keys: str, hint: str, repeats: bool = True) -> QPushButton:
        sequences = QKeySequence.listFromString(keys)
        widget = button(text, act, hint=f"{hint}  ({sequences[0].toString(QKeySequence.SequenceFormat.NativeText)})")
        for sequence in sequences:
            QShortcut(sequence, widget, widget.click).setAutoRepeat(repeats)
        return widget

    def _advice(self) -> str:
        if self._groups.are_relatives:
            doubt = "This is a guess, so leave a group as it is if its images are unrelated. "
            advice = "Keeping one split's images excludes those of the others, and deletes no file."
            return doubt + advice if self._groups.finding.is_guess else advice
        if self._groups.is_conflict:
            advice = "Keep the copy whose labels are right."
        elif self._groups.is_leak:
            advice = "Keep the one in val or test, so that scores stay comparable."
        else:
            advice = "The first copy is the one with the most labels, and then the largest."
        return f"{advice} Keeping one excludes the others, and deletes no file."

    def _go_to(self, number: int) -> None:
        self.list.setCurrentIndex(self.list.model().index(number, 0))

    def _step(self, by: int) -> None:
        self._go_to(min(max(self.number + by, 0), len(self._groups) - 1))

    def _show_group(self) -> None:
        count = len(self._groups.finding.groups[self.number])
        self._more.setVisible(count > MOST_SHOWN)
        self._more.setText(f"More of the {count:,} {'images' if self._groups.are_relatives else 'copies'}")
        self.copies.show_group(self.number)
        self._show_state()

    def _recount(self) -> None:
        self._still_open = self._groups.count_open(self._workspace.excluded)
        self._show_state()

    def _show_state(self) -> None:
        total, still_open = len(self._groups), self._still_open
        state = f"{still_open:,} to decide" if still_open else "✓ All are decided"
        self.progress.setText(f"Group {self.number + 1:,} of {total:,} · {state}")
        for widget, steps in ((self._undo, self._done), (self._redo, self._undone)):
            widget.setEnabled(bool(steps))
            if steps:
                widget.setToolTip(tip(f"{widget.text()}: {steps[-1].label}"))
        self.copies.show_state()
        self.list.viewport().update()

    def _keep(self, kept: Sample | None) -> None:
        workspace, groups, number = self._workspace, self._groups, self.number

        def edit(project: Project) -> Project:
            return replace(project, corrections=groups.keeping(project.corrections, number, kept))

        before, count = workspace.project.corrections, len(groups.finding.groups[number])
        name = kept and (f"the images in {kept.split}" if groups.are_relatives and kept.split else kept.name)
        step = f"Keep {name}" if kept else f"Exclude {counted(count, 'sample')}"
        workspace.edit(step, edit)
        if workspace.project.corrections != before:
            self._done.append(_Step(step, number))
            self._undone.clear()
            self._news.setText(f"{f'Kept {name}. ' if kept else ''}{groups.effect_of_keeping(number, kept)}")
        if (following := groups.next_open(number, workspace.excluded)) is not None:
            self._go_to(following)
        self._show_state()

    def _take_back(self) -> None:
        self._travel(self._done, self._undone, backward=True)

    def _repeat(self) -> None:
        self._travel(self._undone, self._done, backward=False)

    def _travel(self, origin: list[_Step], destination: list[_Step], backward: bool) -> None:
        if self._take_step(origin[-1].label, backward):
            destination.append(origin.pop())
            self._go_to(destination[-1].group)
            self._news.setText(f"{'Undone' if backward else 'Redone'}: {destination[-1].label}")
        else:
            self._done.clear()
            self._undone.clear()
            self._news.setText(_OVERTAKEN)
        self._show_state()

    def _take_step(self, name: str, backward: bool) -> bool:
        """Undoes or redoes this step. Returns False if another program's edit has come before it, or comes now."""
        workspace, document = self._workspace, self._workspace.document
        assert document

        def is_last(steps: list[Step]) -> bool:
            return bool(steps) and steps[-1].label == name

        if not is_last(document.done if backward else document.undone):
            return False
        travel = workspace.undo if backward else workspace.redo
        travel()
        return is_last(document.undone if backward else document.done)

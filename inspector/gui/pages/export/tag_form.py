"""The tag form chooses by their tags which samples are exported."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QWidget

from inspector.basics.wording import counted
from inspector.exporting.planning.subset import SubsetCounts, subset_counts
from inspector.gui.kit.widgets import ElidedLabel, Growing, column, label, refill, row, tip
from inspector.gui.state.derived import Derived
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.work import Work

_SWITCHES = {
    "tags": ("Only", "Export only the samples with the tag {!r}"),
    "without_tags": ("Leave out", "Leave out the samples with the tag {!r}"),
}


class TagForm(QWidget):
    """The form has a row for each tag, and is hidden while there is none."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.switches: dict[tuple[str, str], QCheckBox] = {}
        """The switches are listed by their setting and their tag."""
        self._count_labels: dict[str, ElidedLabel] = {}
        self._rows = column(spacing=6)
        self._total = label(role="dim", wrap=True)
        self.counts = Derived(workspace, "count tags", _inputs, _count)
        workspace.closing.connect(self._clear)
        self.setLayout(column(label("Samples by tag", "heading"), self._rows, self._total, spacing=6))

    def refresh(self) -> None:
        project = self._workspace.project
        settings = project.export
        tags = sorted({*project.marks.tags, *settings.tags, *settings.without_tags})
        self.setVisible(bool(tags))
        if tags != list(self._count_labels):
            self.switches, self._count_labels = {}, {}
            refill(self._rows, *map(self._row, tags))
        for (name, tag), switch in self.switches.items():
            switch.setChecked(tag in getattr(settings, name))
        if tags and (counts := self.counts.get()):
            self._show_counts(counts.by_tag)
            self._total.setText(f"{counts.chosen:,} of {counted(counts.total, 'sample')} chosen")

    def _clear(self) -> None:
        for count in (self._total, *self._count_labels.values()):
            count.clear()

    def _row(self, tag: str) -> QHBoxLayout:
        title = ElidedLabel()
        title.setText(tag)
        title.setToolTip(tip(tag))
        self._count_labels[tag] = ElidedLabel("dim")
        for name, (text, hint) in _SWITCHES.items():
            switch = self.switches[name, tag] = QCheckBox(text)
            switch.setAccessibleName(hint.format(tag))
            switch.setToolTip(tip(hint.format(tag)))
            switch.clicked.connect(partial(self._switch, name, tag))
        return row(
            Growing(title), self._count_labels[tag], *(self.switches[name, tag] for name in _SWITCHES), spacing=8
        )

    def _show_counts(self, by_tag: Mapping[str, int]) -> None:
        for tag, count in self._count_labels.items():
            count.setText(f"{by_tag.get(tag, 0):,}")

    def _switch(self, name: str, tag: str) -> None:
        """Stores the state of one of a tag's two switches, and turns the other off."""
        is_wanted = (name == "tags") if self.switches[name, tag].isChecked() else None
        self._workspace.edit(
            "Choose samples by tag", lambda project: replace(project, export=project.export.with_tag(tag, is_wanted))
        )


def _inputs(inspection: Inspection) -> object:
    project = inspection.project
    return (project.corrections.excluded, project.marks.tags, project.export.tags, project.export.without_tags)


def _count(inspection: Inspection, work: Work) -> SubsetCounts:
    return subset_counts(inspection.context.scan, inspection.project.marks, inspection.project.export)

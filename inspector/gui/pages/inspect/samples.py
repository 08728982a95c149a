"""Lists, filters and sorts the samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QListView

from inspector.dataset import Dataset
from inspector.findings.checking import Report
from inspector.gui.kit import theme
from inspector.gui.kit.widgets import Choice, ElidedLabel, Growing, button, card, column, label, row
from inspector.gui.pages.inspect.thumbnails import SampleModel, ThumbnailDelegate
from inspector.gui.state.review import Review
from inspector.gui.state.workspace import Workspace
from inspector.labeling.coverage import Coverage

_JOB = "search"
_MOST_SORT_CHOICES = 300


class ThumbnailView(QListView):
    """Shows tiles in the images' proportions, as one column or as a grid."""

    def __init__(self, model: SampleModel, workspace: Workspace, grid: bool = False) -> None:
        super().__init__()
        self._is_grid = grid
        if grid:
            self.setFlow(QListView.Flow.LeftToRight)
            self.setWrapping(True)
            self.setResizeMode(QListView.ResizeMode.Adjust)
        self._workspace = workspace
        self._samples = model
        self.setAccessibleName("Samples")
        self.setModel(model)
        self.setItemDelegate(ThumbnailDelegate(self, model))
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        model.pictures_changed.connect(self.viewport().update)
        model.modelReset.connect(self._follow_workspace)
        workspace.focus.sample_changed.connect(self._follow_workspace)
        workspace.changed.connect(self._size_tiles)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._size_tiles()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._samples.positions:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.color("dim"))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, "No sample matches")

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:  # type: ignore[override]
        super().currentChanged(current, previous)
        if current.isValid():
            self._workspace.focus.show_sample(self._samples.positions[current.row()])

    def _size_tiles(self) -> None:
        height, width = next(iter(self._workspace.scan.sizes), (3, 5))
        room = self.viewport().width()
        if self._is_grid:
            room = (room - 2) // max(1, room // (280 if width > 2 * height else 170))
        size = QSize(room, round(room * min(max(height / width, 0.32), 0.8 if self._is_grid else 0.62)))
        if size != self.gridSize():
            self.setGridSize(size)

    def _follow_workspace(self) -> None:
        positions, position = self._samples.positions, self._workspace.focus.position
        current = self.currentIndex()
        if (not current.isValid() or positions[current.row()] != position) and position in positions:
            self.setCurrentIndex(self._samples.index(positions.index(position)))


class SamplePanel(QFrame):
    def __init__(self, workspace: Workspace, review: Review) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._workspace = workspace
        self.model = SampleModel(self, workspace, review)
        self.view = ThumbnailView(self.model, workspace)
        self.search = QLineEdit(placeholderText="Name, class, finding", clearButtonEnabled=True)
        self.search.setAccessibleName("Filter samples")
        self.count = label(role="dim")
        self._sorted_by: int | None = None
        self.order = Choice("Sort samples", {None: "by name"}, self._sort)
        self._filter_title = ElidedLabel()
        clear = button("✕", lambda: workspace.focus.filter_samples(None), "flat", "Show all samples")
        self._chip = card(row(Growing(self._filter_title), clear, margin=(8, 2, 2, 2)), "note")
        head = column(self.search, self._chip, row(self.count, self.order), margin=(3, 0, 12, 0), spacing=6)
        self.setLayout(column(head, self.view, margin=(8, 10, 0, 0), spacing=4))
        self.setMinimumWidth(150)
        self.search.textChanged.connect(lambda: self._filter())
        workspace.focus.filter_changed.connect(self._filter)
        workspace.opened.connect(self._reset)
        workspace.recolored.connect(self._refilter_by_class)
        review.changed.connect(self._refilter_by_class)
        self._filter()

    def step(self, offset: int) -> None:
        row_number = self.view.currentIndex().row() + offset
        if 0 <= row_number < len(self.model.positions):
            self.view.setCurrentIndex(self.model.index(row_number))

    def neighbors(self) -> list[int]:
        """Returns the positions of the next and the previous sample in the list."""
        here, positions = self.view.currentIndex().row(), self.model.positions
        return [positions[row_number] for row_number in (here + 1, here - 1) if 0 <= row_number < len(positions)]

    def _reset(self) -> None:
        self._sorted_by = None
        self.model.show_positions(())
        self.search.clear()
        self._filter()

    def _refilter_by_class(self) -> None:
        classes = self._workspace.palette.classes[:_MOST_SORT_CHOICES]
        self.order.set_options({None: "by name", **{label.index: f"most {label.name}" for label in classes}})
        self._sorted_by = self._sorted_by if self._sorted_by in self._workspace.palette.by_index else None
        self.order.show_value(self._sorted_by)
        self._filter()

    def _sort(self, index: int | None) -> None:
        self._sorted_by = index
        self._filter(from_the_top=True)

    def _filter(self, *, from_the_top: bool = False) -> None:
        workspace, text = self._workspace, self.search.text().strip().casefold()
        chosen, order = workspace.focus.sample_filter, self._sorted_by if workspace.scan_complete else None
        positions = chosen.positions if chosen else range(len(workspace.dataset))
        self._chip.setVisible(chosen is not None)
        self._filter_title.setText(chosen.title if chosen else "")
        if not text and order is None:
            workspace.jobs.drop(_JOB)
            self._list(from_the_top, positions)
            return
        search = _Search(workspace.dataset, workspace.coverage, self.model.review.report, workspace.excluded)
        workspace.jobs.start(_JOB, lambda work: search.run(positions, text, order), partial(self._list, from_the_top))

    def _list(self, from_the_top: bool, positions: Sequence[int]) -> None:
        focus = self._workspace.focus
        self.count.setText(f"{len(positions):,} of {len(self._workspace.dataset):,}")
        if is_new := positions != self.model.positions:
            self.model.show_positions(positions)
        if positions and (from_the_top or (is_new and focus.position not in positions)):
            focus.show_sample(positions[0])


@dataclass(frozen=True)
class _Search:
    """A search visits every sample, so it takes what it needs along to a job."""

    dataset: Dataset
    coverage: Coverage
    report: Report | None
    excluded: set[str]

    def run(self, positions: Sequence[int], text: str, most_of: int | None) -> list[int]:
        listed = np.array(self._matching(positions, text) if text else positions, np.intp)
        if most_of is not None:
            listed = listed[np.argsort(-self.coverage.shares(most_of)[listed], kind="stable")]
        return listed.tolist()

    def _matching(self, positions: Sequence[int], text: str) -> list[int]:
        classes = [label.index for label in self.coverage.palette.classes if label.name.casefold().startswith(text)]
        files = [path for finding in self.report or () if text in finding.code for path in finding.files]
        files += self.excluded if text in "excluded" else ()
        found = {*self.coverage.holders(classes).tolist(), *self.dataset.positions(files)}
        labels, samples = {name for name in self.dataset.classes if text in name.casefold()}, self.dataset.samples
        return [
            at for at in positions if at in found or text in samples[at].name.casefold() or samples[at].label in labels
        ]

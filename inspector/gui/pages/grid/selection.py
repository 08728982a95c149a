"""The selection holds the samples that the next command is for. It never holds one that the filters hide."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QItemSelectionRange, QModelIndex, Signal

from inspector.basics.values import Array
from inspector.gui.pages.grid.listing import Cause
from inspector.gui.pages.grid.thumbnails import SampleModel

_MOST_RUNS = 5000  # Qt walks all runs of selected rows for each tile that it draws.
_Flag = QItemSelectionModel.SelectionFlag


def selected_rows(selection: QItemSelectionModel) -> Array:
    """Returns the selected rows in order. `selectedRows` would make an object for each."""
    runs = selection.selection()
    rows = [np.arange(run.top(), run.bottom() + 1) for run in map(runs.at, range(runs.count()))]
    return np.sort(np.concatenate([np.zeros(0, np.intp), *rows]))


class SampleSelection(QItemSelectionModel):
    """This is the selection that the list and the grid share. Its current row is the sample in the viewer."""

    changed = Signal()

    def __init__(self, model: SampleModel) -> None:
        super().__init__(model, model)
        self._samples, self._focus = model, model.workspace.focus
        self._is_relisting = False
        self.currentChanged.connect(self._show_sample)
        self.selectionChanged.connect(self._announce)
        self._focus.sample_changed.connect(self._follow_focus)
        model.listing.answered.connect(self._relist)
        model.workspace.closing.connect(self._forget)

    @property
    def positions(self) -> list[int]:
        """Returns the selected samples or, if there are none, the current one."""
        listed = self._samples.positions
        if self.hasSelection():
            return [listed[row] for row in selected_rows(self).tolist()]
        return [listed[self.currentIndex().row()]] if self.currentIndex().isValid() else []

    def shown(self, positions: Sequence[int]) -> list[int]:
        """Returns those of the positions that the filters leave."""
        asked = np.asarray(positions, np.intp)
        return asked[self._samples.rows[asked] >= 0].tolist()

    def choose(self, positions: Sequence[int]) -> None:
        """Selects those of these samples that are shown, or the current one if they are none or too scattered."""
        rows = np.unique(self._samples.rows[self.shown(positions)])
        starts, ends = rows[np.diff(rows, prepend=-2) > 1], rows[np.diff(rows, append=-2) != 1]
        if not 0 < len(starts) <= _MOST_RUNS:
            self.select(self.currentIndex(), _Flag.ClearAndSelect)
            return
        runs = QItemSelection()
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            runs.append(QItemSelectionRange(self._samples.index(start), self._samples.index(end)))
        self.select(runs, _Flag.ClearAndSelect)

    def _forget(self) -> None:
        self._samples.show_positions(())

    def _relist(self, positions: Sequence[int], cause: Cause) -> None:
        before, row = self._samples.positions, self.currentIndex().row()
        if len(positions) == len(before) and list(positions) == list(before) and cause is not Cause.ORDER:
            return
        selected, self._is_relisting = self.positions, True
        self._samples.show_positions(positions)
        if positions and cause is Cause.ORDER:
            self._focus.show_sample(positions[0])
        elif positions and not self.shown([self._focus.position]):
            # A sample that an edit takes out of the list hands over to the next, so that a review can go on.
            following = self.shown(before[row:]) if row >= 0 and cause is Cause.EDIT else []
            self._focus.show_sample(next(iter(following or self.shown(selected) or positions)))
        self._follow_focus()
        self.choose(() if cause is Cause.ORDER and len(selected) == 1 else selected)
        self._is_relisting = False
        self._announce()

    def _announce(self) -> None:
        """Listeners visit every selected sample, so they only hear of a new list once it is complete."""
        if not self._is_relisting:
            self.changed.emit()

    def _show_sample(self, current: QModelIndex) -> None:
        if current.isValid():
            self._focus.show_sample(self._samples.positions[current.row()])

    def _follow_focus(self) -> None:
        rows, position = self._samples.rows, self._focus.position
        row = int(rows[position]) if position < len(rows) else -1
        if row < 0:
            self.clear()
        elif row != self.currentIndex().row():
            self.setCurrentIndex(self._samples.index(row), _Flag.ClearAndSelect)
        self._announce()

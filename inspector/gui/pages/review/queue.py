"""The queue lists the suspect samples, worst first. New evidence only reorders what lies below the current row."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from inspector.dataset import Sample
from inspector.gui.kit import painting, theme
from inspector.gui.kit.widgets import tip
from inspector.gui.pages.review.run import Ranking, Run
from inspector.gui.pages.review.verdicts import Verdicts
from inspector.gui.state.workspace import Workspace
from inspector.reviewing.result import RankedSample
from inspector.reviewing.suspects import Suspect

Index = QModelIndex | QPersistentModelIndex

_TOP = QModelIndex()
_ROW_HEIGHT = 44
_REASON, _VERDICT = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1


class Queue(QAbstractListModel):
    moved = Signal()
    """Another sample is under review, or none."""

    def __init__(self, workspace: Workspace, run: Run, verdicts: Verdicts) -> None:
        super().__init__(workspace)
        self._workspace, self._run, self._verdicts = workspace, run, verdicts
        self._rows: list[RankedSample] = []
        self.row = -1
        self.current: RankedSample | None = None
        """This is the sample under review, as it was ranked when its turn came."""
        self.is_cleared = False
        """The sample under review was suspect when its turn came, and is no more."""
        self.has_others = False
        """The samples without a suspect follow the others."""
        self.is_watched = False
        """While nobody watches the queue, and until somebody moves in it, it starts with the worst sample."""
        self._is_begun = False
        run.ranked.connect(self._take)
        verdicts.undone.connect(self.return_to)

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self._rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = index.row()
        if role == Qt.ItemDataRole.DisplayRole:
            return self.sample(row).name
        if role == _REASON:
            suspects = self.ranked(row).suspects
            more = f"  +{len(suspects) - 1}" if len(suspects) > 1 else ""
            return brief(suspects[0], self._run.class_name) + more if suspects else "no suspect"
        if role == _VERDICT:
            marks = self._verdicts.index.of(self.sample(row))
            signs = {"✎ corrected": marks.is_corrected, "✓ right": marks.is_reviewed, "✕ excluded": marks.is_excluded}
            return " ".join([*(sign for sign, applies in signs.items() if applies), *(f"#{t}" for t in marks.tags)])
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return f"{self.data(index, _REASON)} {self.data(index, _VERDICT)}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(f"{self.data(index)}\n{self.data(index, Qt.ItemDataRole.AccessibleDescriptionRole)}")
        return None

    def ranked(self, row: int) -> RankedSample:
        listed = self._rows[row]
        if self.current and row == self.row:
            return self.current
        return self._run.ranking.by_image.get(listed.image, listed) if self._run.ranking else listed

    def sample(self, row: int) -> Sample:
        dataset = self._workspace.dataset
        return dataset.samples[dataset.positions([self._rows[row].image])[0]]

    def go_to(self, row: int) -> None:
        if 0 <= row < len(self._rows) and row != self.row:
            self._is_begun = True
            self._move(row)

    def go_on(self) -> None:
        """Goes to the next sample that has no verdict yet."""
        self._is_begun = True
        self.go_to(self._first_open(self.row + 1))

    def return_to(self, sample: Sample) -> None:
        self.go_to(next((row for row, listed in enumerate(self._rows) if listed.image == sample.image), -1))

    def add_others(self) -> None:
        count, self.has_others = len(self._rows), True
        self._take(self._run.ranking)
        self.go_to(self._first_open(count))

    def _first_open(self, start: int) -> int:
        """Returns the first row from `start` on that has no verdict, or else the last."""
        rows = range(start, len(self._rows))
        return next((row for row in rows if not self._verdicts.is_judged(self.sample(row))), len(self._rows) - 1)

    def _take(self, ranking: Ranking | None) -> None:
        if ranking is None:
            self.has_others = self._is_begun = False
        kept = self._rows[: self.row + 1] if ranking and (self.is_watched or self._is_begun) else []
        listed = [*ranking.suspects, *(ranking.others if self.has_others else ())] if ranking else []
        if kept and (listed or self._is_begun):
            images = {sample.image for sample in kept}
            self._replace_rows(kept + [sample for sample in listed if sample.image not in images])
            self._follow_evidence()
            return
        self.beginResetModel()
        self._rows, self.row, self.current = listed, -1, None
        self.endResetModel()
        self._move(self._first_open(0))

    def _follow_evidence(self) -> None:
        """An early suspicion may be withdrawn or joined by others. The sample stays, so no key falls on another."""
        current = self.current
        latest = self._run.ranking and current and self._run.ranking.by_image.get(current.image)
        if not (latest and current and current.suspects):
            return
        if latest.suspects:
            known = {suspect.kind for suspect in current.suspects}
            later = (suspect for suspect in latest.suspects if suspect.kind not in known)
            self.current = replace(current, suspects=(*current.suspects, *later))
        else:
            self.current, self.is_cleared = latest, True
            self.moved.emit()

    def _replace_rows(self, rows: list[RankedSample]) -> None:
        """Unlike a reset, this leaves the view scrolled as it is."""
        before, after = len(self._rows), len(rows)
        if after > before:
            self.beginInsertRows(_TOP, before, after - 1)
            self._rows = rows
            self.endInsertRows()
        elif after < before:
            self.beginRemoveRows(_TOP, after, before - 1)
            self._rows = rows
            self.endRemoveRows()
        self._rows = rows
        self.dataChanged.emit(self.index(0), self.index(after - 1))

    def _move(self, row: int) -> None:
        self.current = self.ranked(row) if row >= 0 else None
        self.row, self.is_cleared = row, False
        self.moved.emit()


def brief(suspect: Suspect, name_of: Callable[[int], str]) -> str:
    if suspect.given is None or suspect.proposed is None:
        return f"{suspect.kind} mask?"
    arrow = "↔" if suspect.kind == "swapped" else "→"
    return f"{name_of(suspect.given)} {arrow} {name_of(suspect.proposed)}?"


class QueueView(QTableView):
    """This is a table of one column, since a list lays out all of its rows whenever their number changes."""

    def __init__(self, queue: Queue) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self._queue = queue
        self.setAccessibleName("Suspect samples")
        self.setModel(queue)
        self.setItemDelegate(_RowDelegate(self))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.selectionModel().currentChanged.connect(lambda index: queue.go_to(index.row()))
        queue.moved.connect(lambda: self.setCurrentIndex(queue.index(queue.row)))

    def keyboardSearch(self, search: str) -> None:
        """A mistyped command must not lead to another sample."""


class _RowDelegate(QStyledItemDelegate):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area, metrics = QRectF(option.rect).adjusted(1, 1, -2, -1), painter.fontMetrics()
        if index == self._view.currentIndex():
            painting.rounded(painter, area, theme.color("selected"), theme.color("link"))
        upper = area.adjusted(8, 3, -8, -area.height() / 2)
        lower, verdict = upper.translated(0, upper.height()), index.data(_VERDICT)
        taken = min(metrics.horizontalAdvance(verdict) + 8, lower.width() / 2) if verdict else 0
        name = metrics.elidedText(index.data(), Qt.TextElideMode.ElideLeft, int(upper.width()))
        painting.write(painter, upper, name, "dim" if verdict else "text")
        painting.write(painter, lower.adjusted(0, 0, -taken, 0), index.data(_REASON), "dim")
        corner = lower.adjusted(lower.width() - taken, 0, 0, 0)
        painting.write(painter, corner, verdict, "link", Qt.AlignmentFlag.AlignRight)

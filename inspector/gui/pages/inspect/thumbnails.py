"""Loads and draws the samples' thumbnails."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import (
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPointF,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inspector.basics.values import distinct_color
from inspector.dataset import Sample
from inspector.gui.kit import painting, theme
from inspector.gui.kit.widgets import tip
from inspector.gui.state.review import Review
from inspector.gui.state.views import RecentlyUsed, Views
from inspector.gui.state.workspace import Workspace
from inspector.viewing.coloring import MaskColors
from inspector.viewing.display import Tone
from inspector.viewing.sample import SampleView, thumbnail, view_sample

Index = QModelIndex | QPersistentModelIndex

_LONGEST_SIDE = 256
_RECOLOR_DELAY_MS = 40


class SampleModel(QStringListModel):
    """Its strings are empty. They let Qt count the rows itself, which a view does once for each row it lays out."""

    pictures_changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace, review: Review) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.review = review
        self.tone = Tone()
        self.positions: Sequence[int] = ()
        self.views = Views(self, self._load, most_bytes=64 * 2**20, most_waiting=80)
        self._pictures = RecentlyUsed[Sample, QImage](48 * 2**20, QImage.sizeInBytes)
        self._colors = MaskColors(workspace.coverage)
        self.views.ready.connect(self.pictures_changed)
        # The mask in sight shows an edit first, and the thumbnails a moment later.
        self._later = QTimer(self, singleShot=True, interval=_RECOLOR_DELAY_MS)
        self._later.timeout.connect(self._recolor)
        for signal in (review.changed, workspace.changed):
            signal.connect(self._later.start)
        workspace.opened.connect(self.forget)

    def show_positions(self, positions: Sequence[int]) -> None:
        self.positions = positions
        self.setStringList([""] * len(positions))

    def forget(self) -> None:
        self.views.forget()
        self._recolor()

    def sample(self, index: Index) -> Sample:
        return self._workspace.dataset.samples[self.positions[index.row()]]

    def is_excluded(self, sample: Sample) -> bool:
        return sample.image in self._workspace.excluded

    def label_color(self, label: str) -> QColor:
        return QColor(*distinct_color(self._workspace.dataset.classes[label] + 1)).darker(170)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.sample(index).name
        return None if role != Qt.ItemDataRole.ToolTipRole else self._tip(self.sample(index))

    def _tip(self, sample: Sample) -> str:
        return tip("\n".join([*sample.ids, *(f"{f.severity}: {f.code}" for f in self.review.findings_of(sample))]))

    def picture(self, index: Index) -> QImage | None:
        """Returns the thumbnail, a null image if the sample cannot be read, or None while it loads."""
        sample = self.sample(index)
        if self._pictures.get(sample) is None and (view := self.views.get(sample)):
            self._pictures[sample] = self._colored(view)
        return self._pictures.get(sample)

    def _load(self, sample: Sample) -> SampleView:
        orientation = self._workspace.project.corrections.orientation
        shown = sample if sample.mask else replace(sample, annotation=None)
        return thumbnail(view_sample(shown, self.tone, orientation), _LONGEST_SIDE)

    def _colored(self, view: SampleView) -> QImage:
        if view.picture is None:
            return QImage()
        if view.slots is None:
            return painting.to_qimage(view.picture)
        return painting.tinted(view.picture, self._colors.of(view.entries), view.slots, 0.45)

    def _recolor(self) -> None:
        self._colors = MaskColors(self._workspace.coverage)
        self._pictures.clear()
        self.pictures_changed.emit()


class ThumbnailDelegate(QStyledItemDelegate):
    def __init__(self, view: QListView, model: SampleModel) -> None:
        super().__init__(view)
        self._view = view
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area = QRectF(option.rect).adjusted(3, 3, -3, -3)
        image = self._model.picture(index)
        painter.save()
        painting.rounded(painter, area, theme.color("card"), radius=5)
        if image is not None and image.isNull():
            painting.write(painter, area, "unreadable", "error", Qt.AlignmentFlag.AlignHCenter)
        elif image is not None:
            painting.picture(painter, area, image, fill=True)
        painting.caption(painter, area.bottomLeft() - QPointF(0, 20), self._model.sample(index).name, area.width())
        if (label := self._model.sample(index).label) is not None:
            painting.caption(painter, area.topLeft(), label, area.width(), self._model.label_color(label))
        self._paint_badge(painter, area, self._model.sample(index))
        if option.state & QStyle.StateFlag.State_Selected:
            painting.rounded(painter, area.adjusted(-1, -1, 1, 1), None, theme.color("link"), radius=6, width=2.5)
        painter.restore()

    def _paint_badge(self, painter: QPainter, area: QRectF, sample: Sample) -> None:
        if self._model.is_excluded(sample):
            painting.rounded(painter, area, QColor(0, 0, 0, 150), radius=5)
            painting.caption(painter, area.topRight() - QPointF(76, -3), "excluded", 80)
        elif findings := self._model.review.badges_of(sample):
            badge = QRectF(area.right() - 35, area.top() + 3, 32, 18)
            painting.rounded(painter, badge, theme.color(findings[0].severity), radius=9)
            sign = "✕" if findings[0].severity == "error" else "!"
            painting.write(painter, badge, f"{sign} {len(findings)}", "page", Qt.AlignmentFlag.AlignHCenter)

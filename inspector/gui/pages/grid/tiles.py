"""A tile is a whole picture above a caption, with the marks of its sample. This module lays out and draws tiles."""

import math
from typing import Any

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPoint,
    QPointF,
    QRect,
    QRectF,
    QSize,
    QSizeF,
    QStringListModel,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPaintEvent, QRegion, QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inspector.basics.values import distinct_color
from inspector.dataset import Sample
from inspector.gui.kit import painting, theme
from inspector.gui.kit.widgets import tip
from inspector.gui.pages.grid.captions import caption
from inspector.gui.pages.grid.listing import Listing
from inspector.gui.state.review import Review
from inspector.gui.state.workspace import Workspace
from inspector.inspection.sample_marks import SampleMarks

Index = QModelIndex | QPersistentModelIndex

SIDES = (128, 256, 512)
"""Pictures are loaded with one of these as their longest side, so that small tiles need little memory."""

_GAP, _CAPTION, _PILL, _FONT_SIZE = 2, 14, 15, 11
_NEIGHBORS = 4
_REPAINT_DELAY_MS = 25
_SHADE, _WHITE = QColor(12, 13, 16, 205), QColor("white")
_CENTERED = Qt.AlignmentFlag.AlignCenter


class TileModel(QStringListModel):
    """A tile model has one row for each tile.

    Its strings are empty. They let Qt count the rows itself, which a view does once for each row it lays out.
    """

    pictures_changed = Signal()
    caption_lines = 1

    def __init__(self, parent: QObject, workspace: Workspace, review: Review, listing: Listing) -> None:
        super().__init__(parent)
        self.workspace, self.review, self.listing = workspace, review, listing
        listing.filters_changed.connect(self.pictures_changed)  # The placeholder changes, even if no row does.

    @property
    def aspect(self) -> float:
        """Returns the pictures' usual width divided by their height."""
        return 1

    @property
    def placeholder(self) -> str:
        """Returns what a view says while there are no tiles."""
        return self.listing.no_match

    def position(self, row: int) -> int:
        """Returns the position in the dataset of the sample that a tile belongs to."""
        raise NotImplementedError

    def picture(self, row: int, side: int) -> QImage | None:
        """Returns the picture, a null image if the sample cannot be read, or None while it loads."""
        raise NotImplementedError

    def subcaption(self, row: int) -> str:
        """Returns the line below the name, for models with two lines of caption."""
        return ""

    def note_in_sight(self, rows: range) -> None:
        """Learns which tiles are in sight, so that loading can follow them."""

    def sample(self, row: int) -> Sample:
        return self.workspace.dataset.samples[self.position(row)]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.sample(index.row()).name
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return ", ".join(self.details(index.row()))
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip("\n".join([self.sample(index.row()).name, *self.details(index.row())]))
        return None

    def details(self, row: int) -> list[str]:
        """Returns in words all that a tile shows in signs."""
        sample, mark_index = self.sample(row), self.listing.mark_index
        marks, split = mark_index.of(sample), mark_index.unmoved_split(sample)
        findings = (f"{found.severity}: {found.title}" for found in self.review.findings_of(sample))
        own_split = [f"in {split}"] if split and not marks.moved_to else []
        return [*filter(None, [sample.label]), *own_split, *marks.phrases, *dict.fromkeys(findings)]


class TileView(QListView):
    """This view shows tiles in one column or, once it has a tile size, as a grid."""

    zoomed = Signal(int)
    """The user has turned the wheel by so many steps, with Ctrl held."""

    def __init__(self, model: TileModel, name: str) -> None:
        super().__init__()
        self._tiles = model
        self._tile_size: int | None = None
        self._columns = 1
        self.setAccessibleName(name)
        self.setModel(model)
        self.setItemDelegate(_TileDelegate(self, model))
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        # Pictures arrive in bursts, and each repaint draws all tiles.
        self._repaint = QTimer(self, singleShot=True, interval=_REPAINT_DELAY_MS)
        self._repaint.timeout.connect(self.viewport().update)
        model.pictures_changed.connect(self._repaint_soon)
        model.workspace.changed.connect(self._lay_out)

    @property
    def rows_in_sight(self) -> range:
        top, height = self.verticalScrollBar().value(), max(1, self.gridSize().height())
        end = math.ceil((top + self.viewport().height()) / height) * self._columns
        return range(top // height * self._columns, min(end, self._tiles.rowCount()))

    def set_tile_size(self, size: int) -> None:
        """Sets about how long the side of a square picture is. Pictures of other proportions get the same area."""
        if self._tile_size is None:
            self.setFlow(QListView.Flow.LeftToRight)
            self.setWrapping(True)
            self.setResizeMode(QListView.ResizeMode.Adjust)
        self._tile_size = size
        self._lay_out()

    def step(self, offset: int) -> None:
        self.go_to(self.currentIndex().row() + offset)

    def go_to(self, row: int) -> None:
        """Makes a tile the current and only selected one, if there is such a row."""
        if 0 <= row < self._tiles.rowCount():
            command = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.selectionModel().setCurrentIndex(self._tiles.index(row), command)

    def show_current(self) -> None:
        """Scrolls until the whole current tile is in sight: to the middle, if none of it was."""
        current, hints = self.currentIndex(), QListView.ScrollHint
        if self.isVisible() and current.isValid():
            is_near = self.viewport().rect().intersects(self.visualRect(current))
            self.scrollTo(current, hints.EnsureVisible if is_near else hints.PositionAtCenter)

    def currentChanged(self, current: Index, previous: Index) -> None:
        if abs(current.row() - previous.row()) > self._columns or not previous.isValid():
            self.show_current()
        super().currentChanged(current, previous)

    def setSelection(self, rect: QRect, command: QItemSelectionModel.SelectionFlag) -> None:
        """Selects from one tile to another in reading order. Qt would visit every tile between them."""
        first, last = sorted(self.indexAt(corner).row() for corner in (rect.topLeft(), rect.bottomRight()))
        if first < 0:
            super().setSelection(rect, command)
        else:
            self.selectionModel().select(QItemSelection(self._tiles.index(first), self._tiles.index(last)), command)

    def visualRegionForSelection(self, selection: QItemSelection) -> QRegion:
        """Returns all that is in sight. Qt would visit every selected tile to find the part to repaint."""
        return QRegion(self.viewport().rect())

    def keyboardSearch(self, search: str) -> None:
        """Does nothing, since letters are commands here."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._tile_size and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoomed.emit(round(event.angleDelta().y() / 120))
        else:
            super().wheelEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._lay_out()
        self.show_current()

    def resizeEvent(self, event: QResizeEvent) -> None:
        was_in_sight = QRect(QPoint(), event.oldSize()).intersects(self.visualRect(self.currentIndex()))
        super().resizeEvent(event)
        self._lay_out()
        if was_in_sight:
            self.show_current()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self._tiles.note_in_sight(self.rows_in_sight)
        if not self._tiles.rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.color("dim"))
                painter.drawText(
                    self.viewport().rect().adjusted(8, 0, -8, 0),
                    _CENTERED | Qt.TextFlag.TextWordWrap,
                    self._tiles.placeholder,
                )

    def _repaint_soon(self) -> None:
        if not self._repaint.isActive():
            self._repaint.start()

    def _lay_out(self) -> None:
        room, aspect = self.viewport().width() - 2, self._tiles.aspect
        if self._tile_size is None:
            aspect = max(aspect, 1.4)  # Or a column of square images would show only a few.
        else:
            self._columns = max(1, round(room / (self._tile_size * math.sqrt(aspect) + 2 * _GAP)))
        width = max(room // self._columns, 4 * _GAP)
        size = QSize(width, round((width - 2 * _GAP) / aspect) + self._tiles.caption_lines * _CAPTION + 2 * _GAP)
        if size != self.gridSize():
            was_in_sight = self.currentIndex().row() in self.rows_in_sight
            self.setGridSize(size)
            if was_in_sight:
                self.show_current()


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, view: TileView, model: TileModel) -> None:
        super().__init__(view)
        self._view, self._model = view, model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, tile = index.row(), QRectF(option.rect)
        area = tile.adjusted(_GAP, _GAP, -_GAP, -_GAP - self._model.caption_lines * _CAPTION)
        sample = self._model.sample(row)
        marks = self._model.listing.mark_index.of(sample)
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        font = QFont(option.font)
        font.setPixelSize(_FONT_SIZE)
        painter.setFont(font)
        if is_selected:
            painting.rounded(painter, tile.adjusted(0.5, 0.5, -0.5, -0.5), theme.color("accent"))
        self._paint_picture(painter, area, row)
        self._paint_marks(painter, area, sample, marks)
        line = QRectF(area.left() + 1, area.bottom(), area.width() - 2, _CAPTION + 1)
        self._paint_caption(painter, line, row, marks, is_selected)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painting.rounded(painter, tile.adjusted(0.75, 0.75, -0.75, -0.75), None, theme.color("text"), width=1.5)
        painter.restore()

    def _paint_picture(self, painter: QPainter, area: QRectF, row: int) -> None:
        needed = max(area.width(), area.height()) * self._view.devicePixelRatio()
        image = self._model.picture(row, next((side for side in SIDES if side >= needed), SIDES[-1]))
        painter.fillRect(area, theme.color("canvas"))
        if image is not None and image.isNull():
            painting.write(painter, area, "unreadable", "error", Qt.AlignmentFlag.AlignHCenter)
        elif image is not None:
            target = QRectF(QPointF(), QSizeF(image.size()).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
            target.moveCenter(area.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, target.width() < 2 * image.width())
            painter.drawImage(target, image)

    def _paint_marks(self, painter: QPainter, area: QRectF, sample: Sample, marks: SampleMarks) -> None:
        inner, top_room = area.adjusted(1, 1, -1, -1), area.width() - 2
        if marks.is_excluded:
            painter.fillRect(area, QColor(0, 0, 0, 150))
            painter.setPen(QColor(255, 255, 255, 130))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawLine(area.bottomLeft(), area.topRight())
            top_room -= _pill(painter, inner, "excluded", Qt.Corner.TopRightCorner)
        elif findings := self._model.review.badges_of(sample):
            text = f"{'✕' if findings[0].severity == 'error' else '!'} {len(findings)}"
            colors = theme.color(findings[0].severity), theme.color("page")
            top_room -= _pill(painter, inner, text, Qt.Corner.TopRightCorner, *colors)
        if sample.label is not None:
            color = QColor(*distinct_color(self._model.workspace.dataset.classes[sample.label] + 1)).darker(170)
            _pill(painter, QRectF(inner.topLeft(), QSizeF(top_room, _PILL)), sample.label, fill=color)
        if signs := _signs(marks, inner.width(), painter):
            _pill(painter, inner, signs, Qt.Corner.BottomLeftCorner)

    def _paint_caption(self, painter: QPainter, line: QRectF, row: int, marks: SampleMarks, is_selected: bool) -> None:
        samples, position = self._model.workspace.dataset.samples, self._model.position(row)
        mark_index = self._model.listing.mark_index
        split = (mark_index.unmoved_split(samples[position]) or "") if mark_index.has_several_splits else ""
        split = f"→{marks.moved_to}" if marks.moved_to else split
        width_of = painter.fontMetrics().horizontalAdvance
        room = line.width() - (width_of(split) + 4 if split else 0)
        near = samples[max(0, position - _NEIGHBORS) : position + _NEIGHBORS + 1]
        text = caption(_short(samples[position]), map(_short, near), lambda text: width_of(text) <= room)
        painter.setPen(_WHITE if is_selected else theme.color("text"))
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
        painter.setPen(_WHITE if is_selected else theme.color("dim"))
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, split)
        painter.drawText(line.translated(0, _CAPTION - 1), Qt.AlignmentFlag.AlignVCenter, self._model.subcaption(row))


def _short(sample: Sample) -> str:
    """Returns the name without the split's folder, which the caption has at its right."""
    return sample.name.removeprefix(f"{sample.split}/")


def _signs(marks: SampleMarks, room: float, painter: QPainter) -> str:
    """Returns the signs for reviewed, corrected, noted and tagged. Tags that do not fit are counted."""
    states = {"✓": marks.is_reviewed, "◩": marks.is_corrected, "✎": marks.note}
    signs = [sign for sign, is_shown in states.items() if is_shown]
    whole = " ".join([*signs, *(f"#{tag}" for tag in marks.tags)])
    if len(marks.tags) > 1 and painter.fontMetrics().horizontalAdvance(whole) > room - 6:
        return " ".join([*signs, f"{len(marks.tags)} tags"])
    return whole


def _pill(
    painter: QPainter,
    area: QRectF,
    text: str,
    corner: Qt.Corner = Qt.Corner.TopLeftCorner,
    fill: QColor = _SHADE,
    ink: QColor = _WHITE,
) -> float:
    """Draws a text on a ground of its own, in a corner of the area. Returns the width that it takes."""
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()) - 5)
    pill = QRectF(area.topLeft(), QSizeF(painter.fontMetrics().horizontalAdvance(shown) + 6, _PILL))
    if corner == Qt.Corner.TopRightCorner:
        pill.moveRight(area.right())
    elif corner == Qt.Corner.BottomLeftCorner:
        pill.moveBottom(area.bottom())
    if shown:
        painting.rounded(painter, pill, fill, radius=3)
        painter.setPen(ink)
        painter.drawText(pill, _CENTERED | Qt.TextFlag.TextSingleLine, shown)
    return pill.width()

"""The zoom, pan and cursor that all panes share. Linking the views to each other would jitter."""

from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Signal

_MOST_ZOOM = 80
_MARGIN = 8


class Viewport(QObject):
    moved = Signal()
    cursor_moved = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.cursor: QPointF | None = None
        self._image = QSizeF(1, 1)
        self._scale: float | None = None
        """Screen pixels per image pixel; None while the image is fitted to the pane."""
        self._center = QPointF()

    def set_image_size(self, height: int, width: int) -> None:
        self._image = QSizeF(width, height)
        self._look_at(self._center)

    def scale(self, pane: QSizeF) -> float:
        return self._scale or self._fitting_scale(pane)

    def visible(self, pane: QSizeF) -> QRectF:
        area = QRectF(QPointF(), pane / self.scale(pane))
        area.moveCenter(self._center)
        return area

    def fit(self) -> None:
        self._scale = None
        self._look_at(self._center)

    def zoom(self, factor: float, pane: QSizeF, anchor: QPointF | None = None) -> None:
        """The anchor, an image position, stays where it is on the screen."""
        old, fitting = self.scale(pane), self._fitting_scale(pane)
        self._scale = min(max(old * factor, min(1, fitting / 2)), max(_MOST_ZOOM, fitting))
        anchor = self._center if anchor is None else anchor
        self._look_at(anchor + (self._center - anchor) * (old / self._scale))

    def pan(self, screen_shift: QPointF, pane: QSizeF) -> None:
        self._scale = self.scale(pane)
        self._look_at(self._center - screen_shift / self._scale)

    def point_at(self, position: QPointF | None) -> None:
        self.cursor = position
        self.cursor_moved.emit()

    def _fitting_scale(self, pane: QSizeF) -> float:
        room = (pane - QSizeF(2 * _MARGIN, 2 * _MARGIN)).expandedTo(QSizeF(1, 1))
        return min(room.width() / self._image.width(), room.height() / self._image.height())

    def _look_at(self, center: QPointF) -> None:
        width, height = self._image.width(), self._image.height()
        inside = QPointF(min(max(center.x(), 0), width), min(max(center.y(), 0), height))
        self._center = inside if self._scale else QPointF(width / 2, height / 2)
        self.moved.emit()

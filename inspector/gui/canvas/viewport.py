"""The viewport holds the zoom, pan and cursor that all panes share. Linking the views instead would jitter."""

from typing import NamedTuple

from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Signal

from inspector.viewing.spotting import Region

_MOST_ZOOM = 80
_MARGIN = 8
_CAPTION = 20  # This much more is left on top, so that the caption covers no pixel of a fitted image.
_AROUND_SPOT = 24


class Zoom(NamedTuple):
    scale: float
    center: QPointF


class Viewport(QObject):
    moved = Signal()
    cursor_moved = Signal()

    def __init__(self, parent: QObject, surroundings: float = 0) -> None:
        """Around a spot, at least the share `surroundings` of the image's shorter side stays in sight."""
        super().__init__(parent)
        self._surroundings = surroundings
        self.cursor: QPointF | None = None
        self.spot: QRectF | None = None
        """The spot is a region that a finding points at. It is framed, and fitted to the pane."""
        self.image = QRectF(0, 0, 1, 1)
        self._scale: float | None = None
        """The scale is in screen pixels per image pixel. It is None while the view is fitted to the pane."""
        self._center = QPointF()

    def set_image_size(self, height: int, width: int) -> None:
        self.image = QRectF(0, 0, width, height)
        self._look_at(self._center)

    def scale(self, pane: QSizeF) -> float:
        return self._scale or _fitting_scale(self._fitted(), pane)

    def visible(self, pane: QSizeF) -> QRectF:
        area = QRectF(QPointF(), pane / self.scale(pane))
        area.moveCenter(self._center - QPointF(0, _CAPTION / 2 / self.scale(pane)))
        return area

    @property
    def chosen_zoom(self) -> Zoom | None:
        """Returns None while the view is fitted."""
        return Zoom(self._scale, self._center) if self._scale else None

    def restore(self, zoom: Zoom) -> None:
        self._scale = zoom.scale
        self.look_at(zoom.center)

    def fit(self) -> None:
        self.show_spot(None)

    def show_spot(self, region: Region | None) -> None:
        self.spot, self._scale = QRectF(*region) if region else None, None
        self._look_at(self._center)
        self.point_at(None)

    def zoom(self, factor: float, pane: QSizeF, anchor: QPointF | None = None) -> None:
        """The anchor, an image position, stays where it is on the screen."""
        old, fitting = self.scale(pane), _fitting_scale(self.image, pane)
        self._scale = min(max(old * factor, min(1, fitting / 2)), max(_MOST_ZOOM, fitting))
        anchor = self._center if anchor is None else anchor
        self._look_at(anchor + (self._center - anchor) * (old / self._scale))

    def pan(self, screen_shift: QPointF, pane: QSizeF) -> None:
        self._scale = self.scale(pane)
        self._look_at(self._center - screen_shift / self._scale)

    def look_at(self, center: QPointF) -> None:
        """Keeps the zoom that the user has chosen."""
        self.spot = None
        self._look_at(center)

    def point_at(self, position: QPointF | None) -> None:
        self.cursor = position
        self.cursor_moved.emit()

    def _fitted(self) -> QRectF:
        if self.spot is None:
            return self.image
        least = self._surroundings * min(self.image.width(), self.image.height())
        around = max(_AROUND_SPOT, least, self.spot.width() / 4, self.spot.height() / 4)
        area = self.spot.adjusted(-around, -around, around, around).intersected(self.image)
        return self.image if area.isEmpty() else area

    def _look_at(self, center: QPointF) -> None:
        inside = QPointF(min(max(center.x(), 0), self.image.width()), min(max(center.y(), 0), self.image.height()))
        self._center = inside if self._scale else self._fitted().center()
        self.moved.emit()


def _fitting_scale(area: QRectF, pane: QSizeF) -> float:
    room = (pane - QSizeF(2 * _MARGIN, 2 * _MARGIN + _CAPTION)).expandedTo(QSizeF(1, 1))
    return min(room.width() / area.width(), room.height() / area.height())

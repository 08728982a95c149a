"""Draws boxes in screen pixels, so that their lines are as crisp and as thin at any zoom."""

import numpy as np
from PySide6.QtCore import QLine, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from inspector.basics.values import Array
from inspector.viewing.boxes import BoxOverlay

GOOD, BAD, CHOSEN = QColor(255, 214, 10), QColor(255, 69, 88), QColor(64, 224, 255)
_SHADOW = QColor("black")
_SHADOWED_FROM = 8
_OVERHANG = 8


def paint_boxes(painter: QPainter, boxes: BoxOverlay, unit: QRectF, chosen: int | None = None) -> None:
    """Draws boxes, and crosses bad ones out. `unit` is where the square from (0, 0) to (1, 1) lies on the screen."""
    room = painter.window().adjusted(-_OVERHANG, -_OVERHANG, _OVERHANG, _OVERHANG)
    low, high = (room.left(), room.top()), (room.right(), room.bottom())
    corners = boxes.upright * ((unit.width(), unit.height()) * 2) + (unit.left(), unit.top()) * 2
    in_sight = np.hstack([np.isfinite(corners), corners[:, 2:] > low, corners[:, :2] < high]).min(axis=1)
    corners = np.nan_to_num(corners).clip(low * 2, high * 2).round().astype(int)
    is_bad = np.isin(np.arange(len(corners)), list(boxes.faults))
    has_room = (corners[:, 2:] - corners[:, :2]).min(axis=1) >= _SHADOWED_FROM
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    # Wider pens take many times as long, so the shadow is a second line.
    _outline(painter, corners[in_sight & has_room] + (1, 1, -1, -1), _SHADOW)
    _outline(painter, corners[in_sight & ~is_bad], GOOD)
    _outline(painter, corners[in_sight & is_bad], BAD)
    _cross_out(painter, corners[in_sight & is_bad])
    if chosen is not None and chosen < len(corners) and in_sight[chosen]:
        _outline(painter, corners[[chosen]], _SHADOW, 5)
        _outline(painter, corners[[chosen]], CHOSEN, 3)
    painter.restore()


def _outline(painter: QPainter, corners: Array, color: QColor, width: int = 1) -> None:
    painter.setPen(QPen(color, width, j=Qt.PenJoinStyle.MiterJoin))
    painter.drawRects([QRect(x1, y1, x2 - x1, y2 - y1) for x1, y1, x2, y2 in corners.tolist()])


def _cross_out(painter: QPainter, corners: Array) -> None:
    """A box with no area gets a cross that can be seen."""
    grown = corners + np.tile(corners[:, 2:] - corners[:, :2] < _SHADOWED_FROM, 2) * (-4, -4, 4, 4)
    painter.drawLines([QLine(*line) for line in np.vstack([grown, grown[:, [0, 3, 2, 1]]]).tolist()])

"""Several custom widgets draw with these functions."""

import numpy as np
from PySide6.QtCore import QLine, QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from inspector.basics.values import Array
from inspector.gui.kit import theme
from inspector.viewing.boxes import BoxOverlay

_ONE_LINE = int(Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine)
_CENTERED_LINE = _ONE_LINE | int(Qt.AlignmentFlag.AlignHCenter)
GOOD, BAD, CHOSEN = QColor(255, 214, 10), QColor(255, 69, 88), QColor(64, 224, 255)
_SHADOW = QColor("black")
_SHADOWED_FROM = 8
_OVERHANG = 8


def to_qimage(rgb: Array) -> QImage:
    """Returns a copy, since a QImage only borrows its buffer."""
    pixels = np.ascontiguousarray(rgb)
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_RGB888).copy()


def tinted(rgb: Array, table: Array, slots: Array, opacity: float) -> QImage:
    """Returns the picture tinted with each slot's RGBA color. Slots of another size are stretched to it."""
    colors = table.view(np.uint32).take(slots)
    tint = QImage(colors.data, colors.shape[1], colors.shape[0], colors.strides[0], QImage.Format.Format_RGBA8888)
    image = to_qimage(rgb).convertToFormat(QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.setOpacity(opacity)
        painter.drawImage(image.rect(), tint)
    return image


def rounded(
    painter: QPainter,
    area: QRectF,
    fill: QColor | None,
    border: QColor | None = None,
    radius: float = 4,
    width: float = 1,
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(border, width) if border else Qt.PenStyle.NoPen)
    painter.drawRoundedRect(area, radius, radius)


def write(
    painter: QPainter, area: QRectF, text: str, token: str, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft
) -> None:
    painter.setPen(theme.color(token))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
    painter.drawText(area, int(align) | _ONE_LINE, shown)


def caption(painter: QPainter, corner: QPointF, text: str, room: float, fill: QColor | None = None) -> None:
    """Draws white text on a dark tag, which is legible over any picture. `corner` is its top left."""
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(room) - 12)
    area = QRectF(corner, QSizeF(painter.fontMetrics().horizontalAdvance(shown) + 12, 20))
    rounded(painter, area, fill or QColor(12, 13, 16, 190))
    painter.setPen(QColor("white"))
    painter.drawText(area, _CENTERED_LINE, shown)


def picture(painter: QPainter, area: QRectF, image: QImage, fill: bool = False) -> QRectF:
    """Draws the image centered with round corners, whole or else filling the area. Returns where it shows."""
    mode = Qt.AspectRatioMode.KeepAspectRatioByExpanding if fill else Qt.AspectRatioMode.KeepAspectRatio
    target = QRectF(QPointF(), QSizeF(image.size()).scaled(area.size(), mode))
    target.moveCenter(area.center())
    clip = QPainterPath()
    clip.addRoundedRect(target.intersected(area), 5, 5)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, target.width() < 2 * image.width())
    painter.setClipPath(clip, Qt.ClipOperation.IntersectClip)
    painter.drawImage(target, image)
    painter.restore()
    return target.intersected(area)


def paint_boxes(painter: QPainter, boxes: BoxOverlay, unit: QRectF, chosen: int | None = None) -> None:
    """Draws boxes with lines that are equally thin at any zoom, and crosses bad ones out.

    `unit` is where the square from (0, 0) to (1, 1) lies on the screen.
    """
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

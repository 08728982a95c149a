"""Several custom widgets draw with these functions."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from inspector.basics.values import Array
from inspector.gui.kit import theme

_ONE_LINE = int(Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine)
_CENTERED_LINE = _ONE_LINE | int(Qt.AlignmentFlag.AlignHCenter)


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

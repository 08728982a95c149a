"""A pane is one view of a sample, with its layers, a caption and the shared cursor."""

import math
from functools import cache

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QMargins, QPointF, QRect, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QMouseEvent, QPainter, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsView

from inspector.gui.canvas.layers import HatchLayer, ImageLayer, Layer, MaskLayer, ObjectLayer, OutlineLayer
from inspector.gui.canvas.preview import PreviewLayer
from inspector.gui.canvas.tool import Tool
from inspector.gui.canvas.viewport import Viewport
from inspector.gui.kit import painting, theme
from inspector.gui.kit.painting import paint_boxes
from inspector.viewing.boxes import BoxOverlay

_CHECK, _CHECKS_PER_TILE = 6, 64
_AROUND_CURSOR = QMargins(11, 11, 11, 11)
_SHIFT = Qt.KeyboardModifier.ShiftModifier


class Pane(pg.GraphicsView):
    picked = Signal(QPointF, bool)
    """The user clicked this position of the image. True means to add to the selection."""

    def __init__(self, name: str, shared: Viewport) -> None:
        super().__init__(background=None)
        self._shared = shared
        self._pressed_at: QPointF | None = None
        self._dragging = False
        self._tool: Tool | None = None
        self._pans = False
        self._tool_button: Qt.MouseButton | None = None
        """This button is down, and the tool has it."""
        self._tool_at = QPointF()
        self._cursor_area: QRectF | None = None
        self.caption = ""
        self.badge = ""
        """This stands out before the caption."""
        self.notice = ""
        self.boxes: BoxOverlay | None = None
        self.chosen_box: int | None = None
        self.image, self.labels, self.preview, self.outline, self.objects, self.hatch = layers = (
            ImageLayer(),
            MaskLayer(),
            PreviewLayer(),
            OutlineLayer(),
            ObjectLayer(),
            HatchLayer(),
        )
        self._layers: list[Layer] = list(layers)
        for layer in layers:
            self.addItem(layer)
        self.autoPixelRange = False
        self.setAccessibleName(name)
        # Left to the scenes, each would have the window painted at once, and so one pane twice.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setAcceptDrops(False)
        self.set_tool(None)
        shared.moved.connect(self.follow_viewport)
        shared.cursor_moved.connect(self._follow_cursor)

    @property
    def room(self) -> QSizeF:
        return QSizeF(self.size()).expandedTo(QSizeF(1, 1))

    def set_tool(self, tool: Tool | None, pans: bool = False) -> None:
        """With `pans`, the tool still draws, and keeps a button that it has, but a new drag pans."""
        if tool is not self._tool:
            self._tool_button = None
        self._tool, self._pans, policy = tool, pans, Qt.ContextMenuPolicy
        has_menu = not (tool and tool.buttons & Qt.MouseButton.RightButton)
        self.setContextMenuPolicy(policy.NoContextMenu if has_menu else policy.PreventContextMenu)  # The parent has it.
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if tool and pans else Qt.CursorShape.CrossCursor)
        self.viewport().update()

    def update_around(self, area: QRectF) -> None:
        """Repaints only this part of the image, with room for a cursor on its edge."""
        self.viewport().update(self.viewportTransform().mapRect(area).toAlignedRect().marginsAdded(_AROUND_CURSOR))

    def add_layer(self, layer: Layer) -> None:
        self.addItem(layer)
        self._layers.append(layer)
        self.follow_viewport()

    def to_screen(self, position: QPointF) -> QPointF:
        """Maps with the transform that Qt draws with, which keeps a margin, so that frames and boxes fit the pixels."""
        return self.viewportTransform().map(position)

    def to_image(self, position: QPointF) -> QPointF:
        """Maps a screen position with the transform that Qt draws with, so that the pixel read is the pixel seen."""
        return self.viewportTransform().inverted()[0].map(position + QPointF(0.5, 0.5))

    def follow_viewport(self) -> None:
        area = self._shared.visible(self.room)
        self.setRange(area, padding=0, disableAutoPixel=True)
        for layer in self._layers:
            layer.look(area, self._shared.scale(self.room) * self.devicePixelRatioF())
        self.viewport().update()

    def show_recolored(self) -> None:
        if any(layer.isVisible() for layer in (self.labels, self.outline, self.hatch)):
            self.viewport().update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if event:  # pyqtgraph calls this without one while it is being built.
            self.follow_viewport()

    def drawBackground(self, painter: QPainter, area: QRectF | QRect) -> None:
        """A frame tells a dark class from the canvas, and checks tell it from ignored pixels."""
        painter.fillRect(area, theme.color("canvas"))
        if self.labels.image is not None and self.image.image is None:
            painter.save()
            painter.resetTransform()
            mask = self._on_screen(self.labels.mapRectToScene(self.labels.boundingRect()))
            painter.fillRect(
                mask.adjusted(1, 1, -1, -1), _checks(theme.color("canvas").name(), theme.color("card").name())
            )
            painter.setPen(QPen(theme.color("faint"), 2))
            painter.drawRect(self._on_screen(self._shared.image))
            painter.restore()

    def drawForeground(self, painter: QPainter, area: QRectF | QRect) -> None:
        painter.resetTransform()
        if self.boxes:
            pixel = QRectF(self.to_screen(QPointF()), self.to_screen(QPointF(1, 1)))
            paint_boxes(painter, self.boxes, pixel, self.chosen_box)
        if (spot := self._shared.spot) is not None and not self._on_screen(spot).isEmpty():
            for color, width in (("black", 4), ("white", 2)):
                painting.rounded(
                    painter, self._on_screen(spot).adjusted(-7, -7, 7, 7), None, QColor(color), width=width
                )
        if self.caption:
            corner = self.to_screen(QPointF())
            top = corner.y() - 24 if corner.y() > 25 else max(corner.y(), 0) + 6
            advance = painter.fontMetrics().horizontalAdvance
            taken = advance(self.badge) + 15 if self.badge else 0
            left = max(min(corner.x(), self.width() - taken - advance(self.caption) - 20), 8)
            if self.badge:
                painting.caption(painter, QPointF(left, top), self.badge, self.width() - 16, theme.color("accent"))
            painting.caption(painter, QPointF(left + taken, top), self.caption, self.width() - 16 - taken)
        if self.notice:
            painter.setPen(theme.color("dim"))
            painter.drawText(
                self.rect().adjusted(24, 0, -24, 0),
                Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap,
                self.notice,
            )
        if self._shared.cursor is not None and not self.underMouse():
            self._draw_cursor(painter, self._shared.cursor)
        if self._tool:
            self._tool.draw(painter, self.viewportTransform())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._shared.zoom(1.0018 ** event.angleDelta().y(), self.room, self.to_image(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._tool and not self._pans and event.button() & self._tool.buttons:
            if self._tool_button in (None, event.button()):
                self._tool_button, self._tool_at = event.button(), self.to_image(event.position())
                self._shared.point_at(self._tool_at)
                is_secondary = event.button() == Qt.MouseButton.RightButton or event.modifiers() == _SHIFT
                is_double = event.type() == QEvent.Type.MouseButtonDblClick
                (self._tool.double_click if is_double else self._tool.press)(self, self._tool_at, is_secondary)
        elif event.button() != Qt.MouseButton.RightButton:  # Its release goes to the context menu.
            self._pressed_at, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._tool_button and not event.buttons() & self._tool_button:  # A menu or a dialog took the release.
            self._release_tool(self._tool_at)
        if self._tool and self._tool_button and self._pressed_at is None:
            # The readout waits, since it would take longer than the stroke's repaint.
            self._shared.cursor = self._tool_at = self.to_image(event.position())
            self._tool.drag(self._tool_at)
            return
        if self._pressed_at is not None:
            shift = event.position() - self._pressed_at
            self._dragging |= shift.manhattanLength() >= QApplication.startDragDistance() / 2
            if self._dragging:
                self._pressed_at = event.position()
                self._shared.pan(shift, self.room)
        self._shared.point_at(self.to_image(event.position()))
        if self._tool:
            self._tool.hover()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == self._tool_button:
            self._release_tool(self.to_image(event.position()))
            return
        is_click = self._pressed_at is not None and not self._dragging and event.button() == Qt.MouseButton.LeftButton
        if is_click and not self._tool:
            self.picked.emit(self.to_image(event.position()), event.modifiers() != Qt.KeyboardModifier.NoModifier)
        self._pressed_at = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._shared.point_at(None)

    def _release_tool(self, position: QPointF) -> None:
        self._tool_button = None
        if self._tool:
            self._tool.release(position)
        self._shared.point_at(position)

    def _follow_cursor(self) -> None:
        before, cursor, reach = self._cursor_area, self._shared.cursor, max(1, self._tool.reach if self._tool else 0)
        self._cursor_area = None if cursor is None else QRectF(cursor, cursor).adjusted(-reach, -reach, reach, reach)
        for area in (before, self._cursor_area):
            if area is not None:
                self.update_around(area)

    def _on_screen(self, area: QRectF) -> QRectF:
        """Maps an area to the screen and clips it near the pane, since a zoomed image can be too large for Qt."""
        whole = QRectF(self.to_screen(area.topLeft()), self.to_screen(area.bottomRight()))
        return whole.intersected(QRectF(self.rect()).adjusted(-20, -20, 20, 20))

    def _draw_cursor(self, painter: QPainter, position: QPointF) -> None:
        center = self.to_screen(QPointF(math.floor(position.x()) + 0.5, math.floor(position.y()) + 0.5))
        arms = [QLineF(center - reach, center + reach) for reach in (QPointF(8, 0), QPointF(0, 8))]
        for color, width in (("black", 3), ("white", 1)):
            painter.setPen(QPen(QColor(color), width))
            painter.drawLines(arms)


@cache
def _checks(first: str, second: str) -> QBrush:
    """Returns a checkered brush. Its tile has many checks, since Qt fills slowly with a narrow one."""
    tile = QImage(_CHECKS_PER_TILE, 2, QImage.Format.Format_RGB32)
    tile.fill(QColor(first))
    for x in range(_CHECKS_PER_TILE):
        tile.setPixelColor(x, x % 2, QColor(second))
    return QBrush(tile.scaled(_CHECKS_PER_TILE * _CHECK, 2 * _CHECK))

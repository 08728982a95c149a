"""These are the tools that need no model: picker, fill, brush, eraser and polygon."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from inspector.correcting.draft import Draft
from inspector.correcting.edits import Erase, Fill
from inspector.dataset.objects.polygons import fill_as_skimage
from inspector.dataset.objects.region import Region
from inspector.gui.canvas.pane import Pane
from inspector.gui.canvas.preview import Sheet
from inspector.gui.canvas.tool import Tool
from inspector.gui.correcting.ink import Ink
from inspector.gui.correcting.session import Session
from inspector.gui.correcting.strokes import Segment, region_of

BOTH_BUTTONS = Qt.MouseButton.LeftButton | Qt.MouseButton.RightButton
_NEAR = 7
"""Points are this close on the screen, in its pixels, when they count as one."""
_PENS = (QPen(QColor(0, 0, 0, 200), 3), QPen(QColor("white"), 1))
_OUTLINE_PENS = (QPen(QColor("black"), 0), QPen(QColor("white"), 0))  # Wider pens take many times as long.


class MaskTool(Tool):
    """By itself this is the pan tool, which leaves the buttons to the pane."""

    advice = "Drag to pan. A click chooses the class under the pointer."
    has_width = False

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def status(self) -> str:
        return self.advice

    @property
    def is_under_way(self) -> bool:
        return False

    @property
    def can_finish(self) -> bool:
        return False

    def begin(self) -> None:
        """The tool was chosen, or it has another picture to work on."""

    def end(self) -> None:
        """The tool was put away."""

    def refresh(self) -> None:
        """The mask, the panes or the class to paint have changed."""

    def finish(self) -> None:
        """Applies what is under way."""

    def take_back(self) -> None:
        """Removes the latest point."""

    def cancel(self) -> None:
        """Drops what is under way."""


class Picker(MaskTool):
    advice = "Click a pixel to paint with its class. Right-click to paint only over it."
    buttons = BOTH_BUTTONS

    def press(self, pane: QWidget, position: QPointF, is_secondary: bool) -> None:
        session = self._session
        if (index := session.class_at(position)) is None:
            return
        if index < 0:
            session.workspace.hint.emit("That value has no class. Give it one in the palette.")
        elif is_secondary:
            session.set_over(index)
        else:
            session.choose_class(index)


class Filler(MaskTool):
    advice = "Click a region to give all of it the class."

    def press(self, pane: QWidget, position: QPointF, is_secondary: bool) -> None:
        session = self._session
        if (index := session.class_at(position)) is None:
            return
        if session.over is None or session.over == index:
            fill = Fill(*session.pixel_at(position), session.index)
            session.apply(f"Fill with {session.name_of(session.index)}", fill)
        else:
            session.workspace.hint.emit(f"Nothing was filled. Paint goes only over {session.name_of(session.over)}.")

    def double_click(self, pane: QWidget, position: QPointF, is_secondary: bool) -> None:
        """The first click has done it."""


class Brush(MaskTool):
    advice = "Drag to paint. [ and ] set the size. Hold Space to pan."
    has_width = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._segments: list[Segment] = []
        self._ink: Ink | None = None
        self._panes: list[Pane] = []
        self._pressed: list[QWidget] = []
        """The stroke began in this pane, which shows it even without a mask."""

    @property
    def is_under_way(self) -> bool:
        return bool(self._segments)

    @property
    def reach(self) -> float:
        return (self._session.width / 2 + 1) * max(self._session.pixel_size)

    def press(self, pane: QWidget, position: QPointF, is_secondary: bool) -> None:
        session = self._session
        if session.draft():
            pixel = session.pixel_at(position)
            self._segments, self._pressed = [Segment(pixel, pixel, session.width)], [pane]
            self.refresh()
            session.changed.emit()

    def drag(self, position: QPointF) -> None:
        session = self._session
        if not self._segments:
            session.repaint()
            return
        last, pixel = self._segments[-1].end, session.pixel_at(position)
        if pixel == last:
            return
        self._segments.append(segment := Segment(last, pixel, session.width))
        area = session.area_of(*segment.box)
        for pane in self._panes:
            if sheet := pane.preview.sheet:
                self._draw_segment(sheet, segment)
            pane.update_around(area)

    def release(self, position: QPointF) -> None:
        self.drag(position)
        if self._segments and (target := self._session.target):
            region = region_of(self._segments, target.size)
            self.cancel()  # Nothing is repainted before the new mask is there.
            self._apply(region)

    def cancel(self) -> None:
        if self._segments:
            self._segments, self._ink, self._panes = [], None, []
            self._session.end_preview()
            self._session.changed.emit()

    def refresh(self) -> None:
        session = self._session
        if self._segments and (draft := session.draft()):
            self._ink, self._panes = self._ink_for(draft), session.panes
            session.begin_preview(self._draw_stroke, self._pressed)
            session.repaint()
        else:
            self.cancel()

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        session = self._session
        if (cursor := session.cursor) is not None:
            pixel = session.pixel_at(cursor)
            circle = to_screen.mapRect(session.area_of(*Segment(pixel, pixel, session.width).box))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for pen, outline in zip(_OUTLINE_PENS, (circle.adjusted(-1, -1, 1, 1), circle), strict=True):
                painter.setPen(pen)
                painter.drawEllipse(outline)

    def _ink_for(self, draft: Draft) -> Ink:
        return Ink.painting(draft, self._session.index, self._session.over)

    def _apply(self, region: Region) -> None:
        self._session.paint(region)

    def _draw_stroke(self, sheet: Sheet) -> None:
        for segment in self._segments:
            self._draw_segment(sheet, segment)

    def _draw_segment(self, sheet: Sheet, segment: Segment) -> None:
        assert self._ink
        self._ink.put(sheet, *segment.covered(sheet.rows, sheet.columns))


class Eraser(Brush):
    advice = "Drag to bring back the stored label. [ and ] set the size."

    def _ink_for(self, draft: Draft) -> Ink:
        return Ink.erasing(draft)

    def _apply(self, region: Region) -> None:
        self._session.apply("Erase", Erase(region))


class Polygon(MaskTool):
    advice = "Click the corners, or drag along the border."
    buttons = BOTH_BUTTONS

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._corners: list[QPointF] = []
        self._pane: Pane | None = None
        """The button is down in this pane."""

    @property
    def status(self) -> str:
        return "Enter or the first corner closes it. A right click takes one back." if self._corners else self.advice

    @property
    def is_under_way(self) -> bool:
        return bool(self._corners)

    @property
    def can_finish(self) -> bool:
        return len(self._corners) > 2

    def press(self, pane: QWidget, position: QPointF, is_secondary: bool) -> None:
        assert isinstance(pane, Pane)
        if is_secondary:
            self.take_back()
        elif self.can_finish and are_near(pane, position, self._corners[0]):
            self.finish()
        elif self._session.draft():
            self._pane = pane
            self._show([*self._corners, position])

    def double_click(self, pane: QWidget, position: QPointF, is_secondary: bool) -> None:
        if self.can_finish and not is_secondary:
            self.finish()
        elif self._corners:
            self.press(pane, position, is_secondary)

    def drag(self, position: QPointF) -> None:
        if self._pane and self._corners and not are_near(self._pane, position, self._corners[-1]):
            self._show([*self._corners, position])
        self._session.repaint()

    def release(self, position: QPointF) -> None:
        self._pane = None

    def hover(self) -> None:
        if self._corners:
            self._session.repaint()

    def finish(self) -> None:
        if self.can_finish and (target := self._session.target):
            corners = np.array([(own.x(), own.y()) for own in self._corners]) / self._session.pixel_size[::-1]
            self.cancel()
            self._session.paint(fill_as_skimage(corners - 0.5, target.size))  # A pixel counts by its center.

    def take_back(self) -> None:
        self._show(self._corners[:-1])

    def cancel(self) -> None:
        self._pane = None
        self._show([])

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        if not self._corners:
            return
        cursor, corners = self._session.cursor, [to_screen.map(own) for own in self._corners]
        outline = QPolygonF(corners if cursor is None else [*corners, to_screen.map(cursor)])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        known = self._session.workspace.palette.by_index.get(self._session.index)
        painter.setBrush(QColor(*(known.color if known else (160, 160, 160)), 110))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.drawPolygon(outline)
        draw_legibly(painter, partial(painter.drawPolygon, outline))
        for place, corner in enumerate(corners):
            draw_dot(painter, corner, QColor("white"), 2.5 if place else 5)

    def _show(self, corners: list[QPointF]) -> None:
        self._corners = corners
        self._session.repaint()
        self._session.changed.emit()


def are_near(pane: Pane, first: QPointF, second: QPointF) -> bool:
    return QLineF(pane.to_screen(first), pane.to_screen(second)).length() < _NEAR


def draw_legibly(painter: QPainter, draw: Callable[[], object]) -> None:
    """Draws a light line on a dark one, which shows on any picture."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in _PENS:
        painter.setPen(pen)
        draw()


def draw_dot(painter: QPainter, center: QPointF, color: QColor, radius: float) -> None:
    painter.setPen(QPen(QColor("black"), 1))
    painter.setBrush(color)
    painter.drawEllipse(center, radius, radius)

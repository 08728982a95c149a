"""A pane draws these layers. Masks are only resampled by striding, since averaged labels are other labels."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from inspector.basics.values import Array
from inspector.dataset.objects.region import Region
from inspector.viewing.coloring import outline
from inspector.viewing.display import Reduction
from inspector.viewing.objects import in_window, object_borders

_WHOLE_UP_TO_PIXELS = 4_200_000
_HATCH_PITCH = 7
_MOST_ENLARGEMENT = 8
_CHOSEN = 3
_BORDER_COLORS = np.zeros((256, 4), np.uint8)
_BORDER_COLORS[1 : _CHOSEN + 1] = [(0, 0, 0, 110), (255, 255, 255, 200), (255, 230, 0, 255)]

Window = tuple[slice, slice]


class Layer(pg.ImageItem):
    """Draws an array, or of a large one only the part in sight at the screen's resolution."""

    def __init__(self) -> None:
        super().__init__(axisOrder="row-major", autoDownsample=False)
        self._source: Array | None = None
        self._window: Window | None = None
        self._view = (QRectF(), 1.0)
        self._density = 1.0
        self.hide()

    @property
    def has_source(self) -> bool:
        return self._source is not None

    def set_source(self, source: Array | None, density: float = 1) -> None:
        """Sets the array to draw. With a `density` of 2, it has twice the resolution of the viewport's image."""
        if source is not self._source or density != self._density:
            self._source, self._window, self._density = source, None, density
            self.clear()
            self.setVisible(source is not None)

    def look(self, area: QRectF, scale: float) -> None:
        self._view = (area, scale)
        if self._source is None:
            return
        window = self._window_for(self._source, _scaled(area, self._density), scale / self._density)
        if window != self._window:
            self._window = rows, columns = window
            part = self._cut(self._source, window)
            if not part.size:
                self.clear()
                return
            self._show(part)
            place = QRectF(columns.start, rows.start, part.shape[1] * columns.step, part.shape[0] * rows.step)
            self.setRect(_scaled(place, 1 / self._density))

    def _redraw(self) -> None:
        self._window = None
        self.look(*self._view)

    def _cut(self, source: Array, window: Window) -> Array:
        return source[window]

    def _show(self, part: Array) -> None:
        self.setImage(np.ascontiguousarray(part), autoLevels=False, levels=None)

    def _is_drawn_whole(self, source: Array) -> bool:
        return source.shape[0] * source.shape[1] <= _WHOLE_UP_TO_PIXELS and max(source.shape) < 32768

    def _step_for(self, scale: float) -> int:
        return max(1, int(1 / scale))

    def _window_for(self, source: Array, area: QRectF, scale: float) -> Window:
        if self._is_drawn_whole(source):
            return (slice(0, None, 1), slice(0, None, 1))
        step = self._step_for(scale)
        block = 64 * step  # Small moves then need no new cut.

        def span(low: float, high: float) -> slice:
            return slice(max(0, math.floor(low / block)) * block, max(0, math.ceil(high / block)) * block, step)

        return (span(area.top(), area.bottom()), span(area.left(), area.right()))


class ImageLayer(Layer):
    """Zoomed out, it averages blocks of pixels, since Qt's smoothing only looks at the nearest four."""

    def __init__(self) -> None:
        super().__init__()
        self.step = 1
        """The layer last averaged blocks with this side."""
        self.reduction: Reduction | None = None
        """This is the reduced source, if it was made in the background."""

    def _window_for(self, source: Array, area: QRectF, scale: float) -> Window:
        if self._is_drawn_whole(source):
            return (slice(0, None, self._step_for(scale)),) * 2
        return super()._window_for(source, area, scale)

    def _cut(self, source: Array, window: Window) -> Array:
        self.step = window[0].step if self._is_drawn_whole(source) else 1
        if self.step == 1:
            return source[window]
        if self.reduction and self.reduction.step == self.step:
            return self.reduction.picture
        return Reduction.of(source, self.step).picture

    def paint(self, painter: QPainter, *arguments: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._view[1] < 2 * self._density)
        super().paint(painter, *arguments)


class MaskLayer(Layer):
    """The source holds slots, and a table gives each slot its color, so recoloring touches no pixel."""

    def __init__(self) -> None:
        super().__init__()
        self._table = np.zeros((256, 4), np.uint8)

    def set_table(self, table: Array) -> None:
        self._table = np.zeros((max(256, len(table)), 4), np.uint8)
        self._table[: len(table)] = table
        if self.image is not None and self.image.ndim == 2 and len(self._table) == 256:
            self.setLookupTable(self._table)
        else:
            self._redraw()

    def _show(self, part: Array) -> None:
        if part.dtype == np.uint8:
            self.setImage(np.ascontiguousarray(part), autoLevels=False, levels=(0, 256), lut=self._table[:256])
        else:
            self._show_colors(self._table.take(part, axis=0, mode="clip"))

    def _show_colors(self, colors: Array) -> None:
        self.setImage(colors, autoLevels=False, levels=None, lut=None)


class OutlineLayer(MaskLayer):
    """Borders are found at the screen's resolution, so that they stay unbroken when zoomed out."""

    def __init__(self) -> None:
        super().__init__()
        self.groups = np.zeros(1, np.int64)
        """This gives each slot's class. There is no border within a class."""

    def _is_drawn_whole(self, source: Array) -> bool:
        return False

    def _step_for(self, scale: float) -> int:
        return max(1, round(1 / scale))

    def _show(self, part: Array) -> None:
        colors = self._table.take(part, axis=0, mode="clip")
        colors[~outline(self.groups.take(part, mode="clip"))] = 0
        self._show_colors(colors)


class ObjectLayer(OutlineLayer):
    """The source holds each pixel's object. A border is light on the upper object and dark on what lies below."""

    def __init__(self) -> None:
        super().__init__()
        self.chosen: Region | None = None
        """This object's whole border is marked, also where others cover it."""
        self._enlargement = 1

    def look(self, area: QRectF, scale: float) -> None:
        """Zoomed in, borders are drawn finer than the image's pixels, which they would otherwise hide."""
        enlargement = min(max(1, int(scale)), _MOST_ENLARGEMENT)
        if enlargement != self._enlargement:
            self._enlargement, self._window = enlargement, None
        super().look(area, scale)

    def choose(self, region: Region | None) -> None:
        if region is not self.chosen:
            self.chosen = region
            self._redraw()

    def _show(self, part: Array) -> None:
        def enlarged(pixels: Array) -> Array:
            return pixels.repeat(self._enlargement, axis=0).repeat(self._enlargement, axis=1)

        borders = object_borders(enlarged(part))
        if self.chosen and self._window:
            borders[outline(enlarged(in_window(self.chosen, self._window, part.shape)))] = _CHOSEN
        self.setImage(borders, autoLevels=False, levels=(0, 256), lut=_BORDER_COLORS)


class HatchLayer(MaskLayer):
    """Stripes wherever its table is opaque. They are drawn on the screen, so they look the same at every zoom."""

    def paint(self, painter: QPainter, *arguments: Any) -> None:
        area, ratio = painter.viewport(), painter.device().devicePixelRatioF()
        stencil = QImage(area.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        stencil.setDevicePixelRatio(ratio)
        stencil.fill(Qt.GlobalColor.transparent)
        with QPainter(stencil) as inner:
            inner.setTransform(painter.transform())
            super().paint(inner, *arguments)
            inner.resetTransform()
            inner.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            inner.fillRect(area, _stripes())
        painter.resetTransform()
        painter.drawImage(0, 0, stencil)


def _scaled(area: QRectF, factor: float) -> QRectF:
    return QRectF(area.topLeft() * factor, area.size() * factor)


def _stripes() -> QImage:
    """Returns a tile of dark stripes beside light ones, which show on any color."""
    tile = QImage(_HATCH_PITCH, _HATCH_PITCH, QImage.Format.Format_ARGB32_Premultiplied)
    tile.fill(Qt.GlobalColor.transparent)
    for x in range(_HATCH_PITCH):
        for offset, color in enumerate((QColor(0, 0, 0, 220), QColor(0, 0, 0, 220), QColor(255, 255, 255, 150))):
            tile.setPixelColor(x, (offset - x) % _HATCH_PITCH, color)
    return tile

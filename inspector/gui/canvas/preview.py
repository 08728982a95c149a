"""This layer shows an edit before it is made. It works at the screen's resolution, so any size of mask costs alike."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.objects.region import Size
from inspector.gui.canvas.layers import MaskLayer

_TINT_OPACITY = 0.6


@dataclass(frozen=True, eq=False)
class Sheet:
    """A sheet holds the pixels in sight, each as one RGBA number, and says where they lie in the mask."""

    pixels: Array
    rows: Array
    columns: Array
    is_tint: bool
    """A tint starts empty, and not with the mask's colors."""
    line_width: int
    """A line of this many of its pixels stays unbroken on the screen."""


class PreviewLayer(MaskLayer):
    def __init__(self) -> None:
        super().__init__()
        self.sheet: Sheet | None = None
        """What is written into its pixels shows with the next repaint."""
        self._replaced: MaskLayer | None = None
        self._mask_size: Size = (1, 1)
        self._draw: Callable[[Sheet], None] | None = None

    def begin(self, mask: MaskLayer | None, extent: Size, mask_size: Size, draw: Callable[[Sheet], None]) -> None:
        """Stands in for the mask's layer or, without one, tints the image. `draw` fills each new sheet."""
        self._replaced, self._mask_size, self._draw = mask, mask_size, draw
        self._table = mask._table if mask else np.zeros((256, 4), np.uint8)
        self.setOpacity(mask.opacity() if mask else _TINT_OPACITY)
        self.set_source(mask._source if mask else np.broadcast_to(np.uint8(0), extent))
        self._redraw()
        if mask:
            mask.hide()

    def end(self) -> None:
        if self._replaced:
            self._replaced.setVisible(self._replaced.has_source)
        self.sheet = self._replaced = self._draw = None
        self.set_source(None)

    def _is_drawn_whole(self, source: Array) -> bool:
        return False

    def _step_for(self, scale: float) -> int:
        """Where the mask's layer can be matched pixel by pixel, no border jumps when a stroke begins."""
        is_small = self._source is not None and super()._is_drawn_whole(self._source)
        return 1 if is_small else super()._step_for(scale)

    def _show(self, part: Array) -> None:
        if self._source is None or not (self._window and self._draw):
            return
        pixels = self._table.view(np.uint32).ravel().take(part, mode="clip")
        rows, columns = (
            (2 * np.arange(*span.indices(shown)) + 1) * own // (2 * shown)
            for span, shown, own in zip(self._window, self._source.shape, self._mask_size, strict=True)
        )
        line_width = math.ceil(1.5 / (self._view[1] * self._window[0].step))
        self.sheet = Sheet(pixels, rows, columns, self._replaced is None, line_width)
        self._draw(self.sheet)
        self._show_colors(pixels.view(np.uint8).reshape(*pixels.shape, 4))

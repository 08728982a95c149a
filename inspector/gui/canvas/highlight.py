"""Lights up some classes in a pane: a line runs around their pixels, and a veil darkens all others."""

import numpy as np

from inspector.basics.values import Array
from inspector.gui.canvas.layers import ObjectLayer
from inspector.viewing.coloring import outline
from inspector.viewing.crops import OUTLINE

_VEIL, _LIT, _BORDER = range(3)


class HighlightLayer(ObjectLayer):
    """The line lies outside the lit pixels, so that even a single one keeps its color."""

    def __init__(self) -> None:
        super().__init__()
        self._lit = np.zeros(1, bool)
        self._colors = np.zeros((256, 4), np.uint8)
        self._colors[_BORDER] = (*OUTLINE, 255)

    def light(self, slots: Array | None, lit: Array, veil: int) -> bool:
        """Lights these slots, and veils the rest with this opacity. Returns whether that changes the picture."""
        slots = slots if lit.any() else None
        is_alike = slots is None or (np.array_equal(lit, self._lit) and veil == self._colors[_VEIL, 3])
        if slots is self._source and is_alike:
            return False
        self._lit, self._colors = lit, self._colors.copy()
        self._colors[_VEIL, 3] = veil
        self.set_source(slots)
        self._redraw()
        return True

    def _show(self, part: Array) -> None:
        lit = self._lit.take(part, mode="clip").repeat(self._enlargement, axis=0).repeat(self._enlargement, axis=1)
        picture = lit.astype(np.uint8)
        picture[outline(lit) & ~lit] = _BORDER
        self.setImage(picture, autoLevels=False, levels=(0, 256), lut=self._colors)

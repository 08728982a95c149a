"""Ink gives a preview's pixels the colors that an edit would give them."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array
from inspector.correcting.draft import Draft
from inspector.dataset.objects.region import Window
from inspector.dataset.patches.runs import Runs
from inspector.gui.canvas.preview import Sheet
from inspector.palette import Palette
from inspector.viewing.coloring import index_colors

_OPAQUE = np.array([0, 0, 0, 255], np.uint8).view(np.uint32)[0]
_IGNORED = (160, 160, 160, 0)  # This shows in a tint only.


@dataclass(frozen=True, eq=False)
class Ink:
    colors: Runs
    allowed: Runs | None = None

    @classmethod
    def painting(cls, draft: Draft, index: int, over: int | None) -> "Ink":
        allowed = None if over is None else draft.classes.mapped(lambda own: own == over)
        return cls(_colored(Runs.filled(draft.size, index), draft.paints.palette), allowed)

    @classmethod
    def erasing(cls, draft: Draft) -> "Ink":
        bare = draft.erased(Runs.filled(draft.size, 1))
        return cls(_colored(bare.classes, draft.paints.palette), draft.overlay.painted)

    def put(self, sheet: Sheet, window: Window, covered: Array) -> None:
        rows, columns = sheet.rows[window[0]], sheet.columns[window[1]]
        if self.allowed:
            covered = covered & (_sampled(self.allowed, rows, columns) != 0)
        colors = _sampled(self.colors, rows, columns).astype(np.uint32)
        np.copyto(sheet.pixels[window], colors | _OPAQUE if sheet.is_tint else colors, where=covered)


def _colored(classes: Runs, palette: Palette) -> Runs:
    def colors(indices: Array) -> Array:
        table = index_colors(indices, palette)
        table[indices == palette.ignore_index] = _IGNORED
        return table.view(np.uint32).ravel()

    return classes.mapped(colors)


def _sampled(runs: Runs, rows: Array, columns: Array) -> Array:
    if len(runs.numbers) == 1:
        return runs.numbers
    return runs.numbers[runs.ends.searchsorted(rows[:, None] * runs.size[1] + columns, "right")]

"""Panes are tiled so that their pictures are largest."""

from PySide6.QtCore import QSize

from inspector.gui.canvas.tiling import best_columns


def test_rows_are_filled_evenly():
    assert best_columns(4, (100, 100), QSize(1000, 560), 62, 290) == 2

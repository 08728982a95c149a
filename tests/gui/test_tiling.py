"""Panes are tiled so that their pictures are largest."""

from collections import Counter

import pytest
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QVBoxLayout

from inspector.gui.canvas.board import Board, Cell
from inspector.gui.canvas.tiling import best_columns


def test_rows_are_filled_evenly():
    assert best_columns(4, (100, 100), QSize(1000, 560), 62, 290) == 2


@pytest.mark.parametrize(("count", "rows"), [(4, [2, 2]), (5, [3, 2]), (6, [3, 3])])
def test_a_board_of_wide_pictures_adds_no_row_that_makes_them_smaller(qtbot, count, rows):
    qtbot.addWidget(board := Board((375, 1242)))
    board.resize(924, 524)
    cells = [Cell("", board.viewport, QVBoxLayout()) for _ in range(count)]
    for cell in cells:
        cell.setParent(board)
    board.show_cells(cells)
    assert list(Counter(cell.y() for cell in cells).values()) == rows

"""Finds the arrangement of panes that shows pictures largest."""

import math

from PySide6.QtCore import QSize

_LEAST_GAIN = 1.1


def best_columns(count: int, picture: tuple[int, int], room: QSize, text_height: int = 0, narrowest: int = 1) -> int:
    """Returns the number of columns for `count` pictures of this height and width, each with some text below.

    One row is easiest to compare, so another row has to make the pictures clearly larger.
    """

    def scale(columns: int) -> float:
        height = room.height() / math.ceil(count / columns) - text_height
        return min(room.width() / columns / picture[1], height / picture[0])

    best = max(1, min(count, room.width() // narrowest))
    for columns in range(best - 1, 0, -1):
        if scale(columns) > _LEAST_GAIN * scale(best):
            best = columns
    return math.ceil(count / math.ceil(count / best))  # The rows are filled evenly: 2 + 2, not 3 + 1.

"""This module shares out the table's room: its width among the columns, and its spare height among the groups."""

from inspector.gui.pages.palette.delegate import CROP_PITCH, MEMBER_LINE, ROW_HEIGHT, PaletteDelegate
from inspector.gui.pages.palette.rows import Row

_WIDTH_FOR_THREE_CROPS = 430  # Below this, a third crop would cut names such as "construction".


def crops_width(table_width: int) -> int:
    return 2 + CROP_PITCH * (3 if table_width >= _WIDTH_FOR_THREE_CROPS else 2)


def taller_rows(height: int, delegate: PaletteDelegate, rows: list[Row]) -> dict[int, int]:
    """Returns the heights of the groups that get more lines for their members' names, by row number.

    Open groups make no difference, so that opening a group moves no row above it.
    """
    heads = [(number, row) for number, row in enumerate(rows) if row.kind not in ("value", "more")]
    spare_lines = (height - len(heads) * ROW_HEIGHT) // MEMBER_LINE
    if spare_lines <= 0:
        return {}
    # Every group gets its second line before any gets a third.
    wanted = sorted((line, number) for number, row in heads for line in range(1, delegate.lines_for(row)))
    return {number: ROW_HEIGHT + line * MEMBER_LINE for line, number in wanted[:spare_lines]}

"""This module reads a table of boxes in the forms in which spreadsheets and scripts save it."""

import re
from dataclasses import replace

from inspector.basics.advice import Advice, joined
from inspector.basics.errors import InspectorError, UnreadableFile
from inspector.basics.spreadsheet import Rows, csv_rows, read_text
from inspector.dataset.boxes.rows import header_and_body, holds_box, is_comment, without_remarks
from inspector.dataset.boxes.table import BoxReading, BoxTable, recognized

# A leading # stays with its word, or the header that NumPy writes would be one column too wide.
_WORD = re.compile(r"^#\s+\S+|\S+")
_THOUSANDS = re.compile(r"[1-9][.,][0-9]{3}")


def read_boxes(path: str, reading: BoxReading) -> BoxTable:
    table = read_table(path)
    columns = (None if reading.is_given else recognized(table.header or ())) or reading.columns
    table = replace(table, form=columns.form, among_relative=reading.is_relative)
    if not (table.header or table.rows):
        return replace(table, width=reading.width)
    if (places := columns.places(table.header, table.width)) is None:
        advice = Advice(" with --box-columns", option="box_columns")
        raise UnreadableFile(path, joined(f"it lacks the columns {columns}; name the right ones", advice))
    _refuse_separators(path, table, places)
    return replace(table, places=places)


def read_table(path: str) -> BoxTable:
    """Reads a table, without yet knowing which of its columns make a box.

    Only titles, units and plain remarks are left out. Any other row stays, so that its fault can be reported.
    """
    rows = _rows(path)
    header, below = header_and_body(rows)
    body = dict(without_remarks([(line, cells) for line, cells in below if cells != header]))
    if rows and not header and not any(map(holds_box, body.values())):
        raise UnreadableFile(path, "it holds no rows of four numbers")
    width = max((at for cells in (header, *body.values()) for at, cell in enumerate(cells, 1) if cell), default=0)

    def padded(cells: list[str]) -> tuple[str, ...]:
        return (*cells, *[""] * width)[:width]

    titles = padded([header[0].lstrip("# ") or header[0], *header[1:]]) if header else None
    remarks = tuple(line for line, cells in below if line not in body and cells != header)
    return BoxTable(titles, tuple(map(padded, body.values())), tuple(body), width, remarks=remarks)


def _refuse_separators(path: str, table: BoxTable, places: tuple[int, ...]) -> None:
    """Raises on a number such as `1,100`, unless other cells show that its mark is a decimal mark."""
    cells = [(line, row[at]) for line, row in zip(table.lines, table.rows, strict=True) for at in places]
    with_commas = [cell for _, cell in cells if "," in cell]
    if not with_commas:
        return
    mark = "," if all(map(_THOUSANDS.fullmatch, with_commas)) else "."
    for line, cell in cells:
        if mark in cell and _THOUSANDS.fullmatch(cell):
            raise UnreadableFile(
                path, f"{cell} on line {line} could be thousands or a fraction; save it without thousands separators"
            )


def _rows(path: str) -> Rows:
    try:
        rows = csv_rows(read_text(path))
    except InspectorError as error:
        raise UnreadableFile(path, str(error).removeprefix(f"Cannot read {path}: ").partition(". ")[0]) from error
    plain = [cells for _, cells in rows if not is_comment(cells)]
    if all(len(cells) == 1 for cells in plain) and (plain or all(len(cells) == 1 for _, cells in rows)):
        rows = [(line, _WORD.findall(",".join(cells))) for line, cells in rows]
    return rows[1:] if rows and _numbers_the_columns(rows[0][1]) else rows


def _numbers_the_columns(cells: list[str]) -> bool:
    """Recognizes the header 0, 1, 2, 3 that pandas writes for unnamed columns. A real box is hardly that small."""
    titles = [cell for cell in cells if cell]
    return len(titles) >= 3 and titles == [str(at) for at in range(len(titles))]

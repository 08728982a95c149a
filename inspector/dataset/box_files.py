"""Reads a table of boxes, as spreadsheets and scripts save it."""

from dataclasses import replace

from inspector.dataset.boxes import BoxReading, BoxTable, is_number, recognized
from inspector.errors import InspectorError, UnreadableFile
from inspector.spreadsheet import Rows, csv_rows, read_text


def read_boxes(path: str, reading: BoxReading) -> BoxTable:
    table = read_table(path)
    columns = (None if reading.is_given else recognized(table.header or ())) or reading.columns
    table = replace(table, form=columns.form, among_relative=reading.is_relative)
    if not (table.header or table.rows):
        return replace(table, width=reading.width)
    if (places := columns.places(table.header, table.width)) is None:
        raise UnreadableFile(path, f"it lacks the columns {columns}; name the right ones with --box-columns")
    return replace(table, places=places)


def read_table(path: str) -> BoxTable:
    """Before it is known which columns are the box's."""
    rows = _rows(path)
    start = next((at for at, (_, cells) in enumerate(rows) if sum(map(is_number, cells)) >= 3), len(rows))
    # Titles and remarks above the table fill fewer cells than its header, and those below hold no box.
    header = next((cells for _, cells in reversed(rows[:start]) if _filled(cells) >= 4), [])
    body = {line: cells for line, cells in rows[start:] if cells != header and not _is_remark(cells)}
    if rows and not header and not body:
        raise UnreadableFile(path, "it holds no rows of four numbers")
    width = max((at for cells in (header, *body.values()) for at, cell in enumerate(cells, 1) if cell), default=0)

    def fitted(cells: list[str]) -> tuple[str, ...]:
        return (*cells, *[""] * width)[:width]

    titles = fitted([header[0].lstrip("# "), *header[1:]]) if header else None
    return BoxTable(titles, tuple(map(fitted, body.values())), tuple(body), width)


def _rows(path: str) -> Rows:
    try:
        rows = csv_rows(read_text(path))
    except InspectorError as error:
        raise UnreadableFile(path, str(error).removeprefix(f"Cannot read {path}: ").partition(". ")[0]) from error
    if all(len(cells) == 1 for _, cells in rows):
        rows = [(line, cells[0].split()) for line, cells in rows]
    return rows[1:] if rows and _numbers_the_columns(rows[0][1]) else rows


def _numbers_the_columns(cells: list[str]) -> bool:
    """How pandas saves unnamed columns. As a box, 0, 1, 2, 3 would be a speck at the image's edge."""
    titles = [cell for cell in cells if cell]
    return len(titles) >= 3 and titles == [str(at) for at in range(len(titles))]


def _is_remark(cells: list[str]) -> bool:
    return _filled(cells) < 2 or cells[0].startswith("#")


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))

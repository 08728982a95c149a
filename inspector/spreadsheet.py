"""Text files as people save them, and CSV in which users' text stays text."""

import csv
import io
import locale
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from os import PathLike
from pathlib import Path

from inspector.errors import InspectorError, reason

Rows = list[tuple[int, list[str]]]
"""Each row's line number and cells."""

# Spreadsheets run a cell that starts with one of these. An apostrophe in front makes it text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_DECLARED_DELIMITER = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
# With this computer's own code page, what Windows saves in. Among all encodings, a short file would pass for many.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_text(path: str | PathLike[str]) -> str:
    """The text of a file in any common encoding, without its byte-order mark."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InspectorError(f"Cannot read {path}: {reason(error)}. Check the file.") from error
    try:
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=[*_ENCODINGS, locale.getencoding()], threshold=0.5).best()
    if match is None:
        raise InspectorError(f"Cannot read {path}: it is not text in a known encoding. Save it as UTF-8 text.")
    return str(match).removeprefix("\ufeff")


def csv_rows(text: str) -> Rows:
    """The rows that are not blank, with their cells stripped."""
    declared = _DECLARED_DELIMITER.match(text)
    if declared:
        text = text[declared.end() :]
    delimiter = declared[1] if declared else max("\t;,", key=lambda candidate: _evenness(text, candidate))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for row in reader:
            cells = [_unguarded(cell).strip() for cell in row]
            if any(cells):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InspectorError(f"Line {line} is not CSV: {reason(error)}. Look for an unclosed quote.") from error
    return rows


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([map(_guarded, row) for row in rows])
    return text.getvalue()


def _evenness(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows this delimiter splits alike, and into how many cells."""
    reader = csv.reader(io.StringIO(text[:50_000], newline=""), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(reader, 200) if len(row) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell

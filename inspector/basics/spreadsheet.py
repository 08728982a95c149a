"""This module reads text and CSV files as people save them, and writes CSV that a spreadsheet will not run."""

import csv
import io
import locale
import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from os import PathLike
from pathlib import Path

from inspector.basics.errors import InspectorError, reason

Rows = list[tuple[int, list[str]]]
"""Holds each row's line number and cells."""

# Spreadsheets run a cell that starts with one of these. An apostrophe in front makes it text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_DECLARED_DELIMITER = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
# Windows saves in these and in its own code page. Left to choose among all encodings, the library misreads most short
# Windows-1252 files, and some that are valid UTF-8.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_UNMARKED = ["utf_16_le", "utf_16_be"]
_MOST_CHAOS = 0.5


def read_text(path: str | PathLike[str]) -> str:
    """Returns the text of a file without its byte-order mark."""
    return read_with_encoding(path)[0]


def read_with_encoding(path: str | PathLike[str]) -> tuple[str, str]:
    """Returns the text of a file and the name of its encoding."""
    from charset_normalizer import from_bytes

    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InspectorError(f"Cannot read {path}: {reason(error)}. Check the file.") from error
    # Any bytes pass for UTF-16 without its mark, but only that has zeros.
    encodings = [*_ENCODINGS, *(_UNMARKED if b"\0" in data else [locale.getencoding()])]
    matches = from_bytes(data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    # Valid Unicode is no accident, however odd a list of names looks to the library.
    usable = [match for match in matches if match.encoding.startswith("utf") or match.chaos < _MOST_CHAOS]
    best = max(usable, key=lambda match: match.encoding.startswith("utf"), default=None)
    if best is None or "\0" in str(best):
        raise InspectorError(f"Cannot read {path}: it is not text in a known encoding. Save it as UTF-8 text.")
    return str(best).removeprefix("\ufeff"), best.encoding


def csv_rows(text: str) -> Rows:
    """Returns the rows that are not blank, with their cells stripped."""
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
    """Returns how many of the first rows this delimiter splits into equally many cells, and that number."""
    reader = csv.reader(io.StringIO(text[:50_000], newline=""), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(reader, 200) if len(row) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell

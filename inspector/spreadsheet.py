"""CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable

# Spreadsheets run a cell that starts with one of these. An apostrophe in front makes it text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([map(_guarded, row) for row in rows])
    return text.getvalue()


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

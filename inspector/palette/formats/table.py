"""The palette as CSV: a row per value."""

from inspector.palette.model import Palette
from inspector.spreadsheet import csv_text
from inspector.values import Value


def write(palette: Palette) -> str:
    """Colors fill `r, g, b`. Integers fill `value`, and `r, g, b` is then the display color."""
    rows = [_row(label.name, label.index, value, label.color) for label in palette.classes for value in label.values]
    rows += [_row("ignore", palette.ignore_index, value, (0, 0, 0)) for value in palette.ignore]
    columns = ["name", "r", "g", "b", "index"] + [key for key in ("a", "value") if any(key in row for row in rows)]
    return csv_text([columns, *([row.get(column, "") for column in columns] for row in rows)])


def _row(name: str, index: int, value: Value, color: tuple[int, ...]) -> dict[str, str | int]:
    row: dict[str, str | int] = {"name": name, "index": index}
    if isinstance(value, int):
        return row | dict(zip("rgb", color, strict=True)) | {"value": value}
    return row | dict(zip("rgba", value, strict=False))

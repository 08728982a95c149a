"""This module reads and writes our own palette file, the only format that holds everything."""

import json
from typing import Any

from inspector.basics import values
from inspector.basics.wording import other_version
from inspector.palette.model import InvalidPalette, LabelClass, Palette, as_values

FORMAT = "inspector-palette"
VERSION = 1


def to_document(palette: Palette) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "ignore_index": palette.ignore_index,
        "classes": [
            {
                "index": label.index,
                "name": label.name,
                "color": list(label.color),
                "values": [values.as_json(value) for value in label.values],
            }
            for label in palette.classes
        ],
        "ignore": [values.as_json(value) for value in palette.ignore],
    }


def from_document(document: Any) -> Palette:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InvalidPalette(f'Its "format" is not "{FORMAT}". Give a palette that this program saved.')
    if document.get("version") != VERSION:
        raise InvalidPalette(f"It {other_version(document.get('version'), VERSION)}")
    classes = [_class(entry, number) for number, entry in enumerate(_list(document, "classes", "The file"), 1)]
    ignore = _values(_list(document, "ignore", "The file", []), "The ignore list")
    if "ignore_index" not in document:
        return Palette.of(classes, ignore)
    return Palette(tuple(classes), ignore, document["ignore_index"])


def write(palette: Palette) -> str:
    """Writes one class per line, so that people can read the file and version control can compare it."""
    document = to_document(palette)
    classes = ",\n".join(f"  {json.dumps(label, ensure_ascii=False)}" for label in document.pop("classes"))
    ignore = json.dumps(document.pop("ignore"))
    return f'{json.dumps(document)[:-1]},\n "classes": [\n{classes}\n ],\n "ignore": {ignore}}}\n'


def _class(entry: Any, number: int) -> LabelClass:
    place = f"Class entry {number}"
    if not isinstance(entry, dict) or not values.is_whole(entry.get("index")):
        raise InvalidPalette(f'{place} needs an "index" that is a whole number.')
    name = entry.get("name", f"class {entry['index']}")
    stored = _values(_list(entry, "values", place), place)
    color = entry.get("color")
    if color is None:
        color = values.display_color(stored[0] if stored and not isinstance(stored[0], int) else entry["index"])
    return LabelClass(entry["index"], name, color, stored)


def _list(holder: dict[str, Any], key: str, place: str, default: list[Any] | None = None) -> list[Any]:
    found = holder.get(key, default)
    if not isinstance(found, list):
        raise InvalidPalette(f'{place} needs "{key}" as a list.')
    return found


def _values(raw: list[Any], place: str) -> tuple[values.Value, ...]:
    return tuple(dict.fromkeys(as_values(raw, place)))

"""This module reads and writes our own palette file, the only format that holds everything."""

import json
from typing import Any

from inspector.basics import values
from inspector.basics.wording import other_version
from inspector.palette.model import InvalidPalette, LabelClass, Palette, as_values

FORMAT = "inspector-palette"
VERSION = 2
"""Version 2 adds the names of members. A palette without any is written as version 1, which older programs read."""


def to_document(palette: Palette) -> dict[str, Any]:
    members = [{"value": values.as_json(value), "name": name} for value, name in palette.member_names.items()]
    return {
        "format": FORMAT,
        "version": VERSION if members else 1,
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
        **({"members": members} if members else {}),
        "ignore": [values.as_json(value) for value in palette.ignore],
    }


def from_document(document: Any) -> Palette:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InvalidPalette(f'Its "format" is not "{FORMAT}". Give a palette that this program saved.')
    if document.get("version") not in (1, VERSION):
        raise InvalidPalette(f"It {other_version(document.get('version'), VERSION)}")
    classes = [_class(entry, number) for number, entry in enumerate(_list(document, "classes", "The file"), 1)]
    ignore = _values(_list(document, "ignore", "The file", []), "The ignore list")
    members = _list(document, "members", "The file", []) if document["version"] > 1 else []
    names = dict(_member(entry, number) for number, entry in enumerate(members, 1))
    if "ignore_index" in document:
        palette = Palette(tuple(classes), ignore, document["ignore_index"], member_names=names)
    else:
        palette = Palette.of(classes, ignore, names)
    if strays := [value for value in names if value not in palette.mapping]:
        raise InvalidPalette(
            f"The member {values.spelled(strays[0])} is in no class and not ignored. Add or remove it."
        )
    return palette


def write(palette: Palette) -> str:
    """Writes one class or member per line, so that people can read the file and version control can compare it."""
    document = to_document(palette)
    lists = [_lines(key, document.pop(key)) for key in ("classes", "members") if key in document]
    ignore = json.dumps(document.pop("ignore"))
    return f'{json.dumps(document)[:-1]},\n{"".join(lists)} "ignore": {ignore}}}\n'


def _lines(key: str, entries: list[Any]) -> str:
    lines = ",\n".join(f"  {json.dumps(entry, ensure_ascii=False)}" for entry in entries)
    return f' "{key}": [\n{lines}\n ],\n'


def _member(entry: Any, number: int) -> tuple[values.Value, str]:
    place = f"Member entry {number}"
    if not isinstance(entry, dict) or "value" not in entry or not isinstance(entry.get("name"), str):
        raise InvalidPalette(f'{place} needs a "value", and a "name" that is text.')
    return _values([entry["value"]], place)[0], entry["name"]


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

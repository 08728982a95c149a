"""Label maps in JSON or as Python literals: lists and dicts of names, colors and numbers."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from inspector.palette.formats import native
from inspector.palette.formats.definitions import (
    HEX_COLOR,
    WHOLE_NUMBER,
    Definition,
    check_count,
    color_of,
    exact,
    label_map,
    number_of,
)
from inspector.palette.formats.flattening import Row
from inspector.palette.formats.text import MapText
from inspector.palette.model import InvalidPalette, Palette
from inspector.values import is_whole

_UNKNOWN = 'It is not a label map. Give a list of colors or names, or a dict such as {"road": [128, 64, 128]}.'


def read_native(source: MapText) -> Palette | None:
    document = source.document
    if not isinstance(document, dict):
        return None
    if document.get("format") == native.FORMAT or document.keys() >= {"format", "version", "classes"}:
        return native.from_document(document)
    return None


def read_datumaro(source: MapText) -> Palette | None:
    names = _member(source.document, "label_map")
    if not isinstance(names, dict):
        return None
    return _paired(list(names.values()), _member(source.document, "segmentation_colors"))


def read_supervisely(source: MapText) -> Palette | None:
    classes = _member(source.document, "classes")
    if not (isinstance(classes, list) and classes and _member(classes[0], "title") is not None):
        return None
    # Its ids are database keys, and its order is not what any mask holds.
    definitions = [replace(definition, index=None) for definition in _definitions(classes)]
    return replace(label_map(definitions), open_to="colors")


def reader_of(*keys: str) -> Callable[[MapText], Palette | None]:
    """For a label map that a larger document holds under one of these keys."""

    def read(source: MapText) -> Palette | None:
        for key in keys:
            inner = _member(source.document, key)
            if isinstance(inner, list | tuple | dict) and _kind([inner]) != "color":
                colors = _member(source.document, "palette") or _member(source.document, "colors")
                return _paired(inner, colors) if colors and not isinstance(inner, dict) else _collection(inner)
        return None

    return read


def read_collection(source: MapText) -> Palette | None:
    return None if source.document is None else _collection(source.document)


def write_id2label(rows: Sequence[Row]) -> str:
    return json.dumps({str(row.index): row.name for row in rows}, ensure_ascii=False, indent=2) + "\n"


def write_datumaro(rows: Sequence[Row]) -> str:
    document = {
        "label_map": {str(row.index): row.name for row in rows},
        "segmentation_colors": [list(row.color) for row in rows],
        "background_label": str(next((row.index for row in rows if row.name.lower() == "background"), 0)),
    }
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def _member(holder: Any, *keys: str) -> Any:
    if not isinstance(holder, dict):
        return None
    members = {key.lower(): member for key, member in holder.items() if isinstance(key, str)}
    return next((members[key] for key in keys if members.get(key) is not None), None)


def _paired(names: Sequence[Any], colors: Any) -> Palette:
    definitions = _definitions(names)
    if not colors:
        return label_map(definitions)
    if not isinstance(colors, list | tuple) or len(colors) != len(definitions):
        raise InvalidPalette(f"It has {len(definitions):,} names, but not as many colors. Give each name one color.")
    pairs = zip(definitions, colors, strict=True)
    return label_map([replace(definition, color=color_of(color, definition.place)) for definition, color in pairs])


def _collection(document: Any) -> Palette:
    if isinstance(document, list | tuple):
        return label_map(_definitions(document))
    if not isinstance(document, dict):
        raise InvalidPalette(_UNKNOWN)
    check_count(len(document))
    key_kind, kind = _kind(list(document)), _kind(list(document.values()))
    if key_kind == "number" and kind == "number":
        if not all(isinstance(name, str) for name in document.values()):
            return _remapping(document)
        kind = "name"
    if key_kind == kind and document:
        raise InvalidPalette(_UNKNOWN)
    places = (f"Entry {number}" for number in range(1, len(document) + 1))
    pairs = zip(places, document.items(), strict=True)
    return label_map([_with(_with(Definition(place), key_kind, key), kind, item) for place, (key, item) in pairs])


def _remapping(document: dict[Any, Any]) -> Palette:
    """Stored integers to class indices."""
    definitions = [
        Definition(f"Entry {at}", index=number_of(index, f"Entry {at}"), value=number_of(value, f"Entry {at}"))
        for at, (value, index) in enumerate(document.items(), 1)
    ]
    indices = {definition.index or 0 for definition in definitions}
    return exact(definitions, {index for index in indices if index < 0 or (index == 255 and 254 not in indices)})


def _definitions(items: Sequence[Any]) -> list[Definition]:
    check_count(len(items))
    kind = _kind(items)
    if kind == "number" and items and not isinstance(items[0], str):
        raise InvalidPalette("It is a list of bare numbers. Group them into colors, as in [[0, 0, 0], [128, 0, 0]].")
    kind = "name" if kind == "number" else kind
    definitions = [_with(Definition(f"Entry {number}"), kind, item) for number, item in enumerate(items, 1)]
    unnumbered = [definition for definition in definitions if definition.index is None]
    if 0 < len(unnumbered) < len(definitions):
        raise InvalidPalette(f"{unnumbered[0].place} has no id, though others do. Give it one.")
    return definitions


def _kind(items: Sequence[Any]) -> str:
    """One kind for all, so that a class named `7` among other names stays a name."""
    if all(is_whole(item) or (isinstance(item, str) and WHOLE_NUMBER.fullmatch(item)) for item in items):
        return "number"
    if all(map(_is_color, items)):
        return "color"
    if isinstance(items[0], list | tuple):
        return "color" if _is_color(items[0]) else "record"
    return "record" if isinstance(items[0], dict) else "name" if isinstance(items[0], str) else "number"


def _is_color(item: Any) -> bool:
    if isinstance(item, str):
        return bool(HEX_COLOR.fullmatch(item)) or (item.count(",") == 2 and not item.strip("0123456789,()[] "))
    return isinstance(item, list | tuple) and len(item) > 1 and all(isinstance(part, int | float) for part in item)


def _with(definition: Definition, kind: str, item: Any) -> Definition:
    if kind == "number":
        return replace(definition, index=number_of(item, definition.place))
    if kind == "color":
        return replace(definition, color=color_of(item, definition.place))
    if kind == "record":
        return _with_record(definition, item)
    if not isinstance(item, str):
        raise InvalidPalette(f"{definition.place} needs a name that is text. Put it in quotes.")
    return replace(definition, name=item)


def _with_record(definition: Definition, record: Any) -> Definition:
    if isinstance(record, list | tuple):
        parts = {_kind([part]): part for part in record}
        if len(parts) < len(record) or "record" in parts:
            raise InvalidPalette(f"{definition.place} is ambiguous. Keep one name, one number and one color.")
    else:
        parts = {
            "name": _member(record, "readable", "name", "title", "label"),
            "color": _member(record, "color", "colour", "rgb"),
            "number": _member(record, "index", "id"),
        }
    if parts.get("name") is None and parts.get("color") is None:
        raise InvalidPalette(f"{definition.place} has neither a name nor a color. Check that this is a label map.")
    for kind, part in parts.items():
        definition = definition if part is None else _with(definition, kind, part)
    return definition

"""This package reads and writes palettes, and the label maps of other tools."""

import os
import re

from inspector.basics.errors import InspectorError
from inspector.basics.wording import choose_from, listed
from inspector.palette.formats.catalog import FORMATS, WRITABLE, Format, format_for
from inspector.palette.formats.definitions import with_notes
from inspector.palette.formats.text import MapText
from inspector.palette.model import InvalidPalette, Palette
from inspector.palette.reserved import without_reserved
from inspector.storage import PathLike, write_atomically
from inspector.storage.spreadsheet import read_with_encoding

__all__ = ["WRITABLE", "Format", "format_for", "parse_label_map", "read_label_map", "read_palette", "write_palette"]

MOST_BYTES = 10 * 2**20
_TOO_LARGE = "It is larger than 10 MB, the limit for a label map. Give the list of classes alone."
# No word of a Western language has three accents or signs in a row, or nothing else.
_NOT_WESTERN = re.compile(r"[^\x00-\x7f]{3}|(?<![A-Za-z])[^\x00-\x7f]{2}(?![A-Za-z])")


def parse_label_map(text: str) -> Palette:
    """Reads any format from text."""
    try:
        return _parse(text)[1]
    except InspectorError as error:
        raise InvalidPalette(f"Cannot use the text as a palette. {error}") from error


def read_palette(path: PathLike) -> Palette:
    return read_label_map(path)[1]


def read_label_map(path: PathLike) -> tuple[Format, Palette]:
    if os.path.isfile(path) and os.path.getsize(path) > MOST_BYTES:
        raise InvalidPalette(f"Cannot use the palette {path}. {_TOO_LARGE}")
    text, encoding = read_with_encoding(path)
    try:
        format, palette = _parse(text)
        if format.name == "names" and os.fspath(path).lower().endswith(".json"):
            raise InvalidPalette("It is not JSON. If it lists names, save it as a .txt file.")
        if not encoding.lower().startswith("utf"):
            palette = _with_code_page(palette, encoding)
    except InspectorError as error:
        raise InvalidPalette(f"Cannot use the palette {path}. {error}") from error
    return format, palette


def write_palette(palette: Palette, path: PathLike, format: str | None = None) -> list[str]:
    """Writes the palette, and returns sentences on what the format cannot hold."""
    chosen = WRITABLE.get(format.lower()) if format else format_for(os.fspath(path))
    if chosen is None or chosen.write is None:
        known = any(other.name == format for other in FORMATS)
        cause = f"The format {format!r} is read only." if known else f"There is no palette format {format!r}."
        raise InspectorError(f"{cause} {choose_from(format or '', WRITABLE)}")
    palette = without_reserved(palette)
    text, losses = chosen.write(palette)
    write_atomically(path, text)
    if chosen.name not in ("json", "python"):
        losses = losses + _misreadings(palette, text, bool(losses))
    if chosen.name != "json" and palette.member_names:
        names = listed(map(repr, dict.fromkeys(palette.member_names.values())))
        losses = [*losses, f"The format holds no names of merged or ignored values, and leaves out {names}."]
    return losses


def _parse(text: str) -> tuple[Format, Palette]:
    if len(text) > MOST_BYTES:
        raise InvalidPalette(_TOO_LARGE)
    parsed = MapText.of(text)
    readings = ((format, format.read(parsed)) for format in FORMATS if format.read)
    return next((format, palette) for format, palette in readings if palette is not None)


def _with_code_page(palette: Palette, encoding: str) -> Palette:
    """Adds a note that lists the names which depend on the guessed code page, or refuses names that are garbled."""
    names = [label.name for label in palette.classes if not label.name.isascii()]
    if encoding.endswith("1252") and any(_NOT_WESTERN.search(name) for name in names):
        raise InvalidPalette("Its names are not text in a known encoding. Save it as UTF-8 text.")
    note = (
        f"The file is not UTF-8, and is read as {encoding}. If {listed(map(repr, names))} is wrong, save it as UTF-8."
    )
    return with_notes(palette, note) if names else palette


def _misreadings(palette: Palette, text: str, names_may_differ: bool) -> list[str]:
    """Reads the written text back and reports what changed, since an unquoted name can look like data."""
    try:
        found = _parse(text)[1].by_index
    except InspectorError:
        return ["The format cannot hold this palette in a form that reads back. Save it as JSON too."]
    changed = [
        repr(label.name)
        for label in palette.classes
        if label.index not in found or not (names_may_differ or found[label.index].name == label.name)
    ]
    return [f"These classes read back with another name or index: {listed(changed)}."] if changed else []

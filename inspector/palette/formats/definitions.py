"""This module builds a palette from the class definitions that a reader has found in a label map."""

import re
import reprlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from inspector.basics.values import LARGEST_INTEGER, Color, Value, display_color, distinct_color, is_whole, spelled
from inspector.basics.wording import listed
from inspector.palette.adapting import VOC_VOID
from inspector.palette.model import HIGHEST_INDEX, MAX_CLASSES, InvalidPalette, LabelClass, Palette, SharedColor

Lines = list[tuple[int, str]]
"""Holds each line's number and text."""

HEX_COLOR = re.compile(r"(?:#|0x)([0-9a-f]{6})(?:[0-9a-f]{2})?|#([0-9a-f]{3})", re.IGNORECASE)
WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,17})(?:[.,]0{1,2})?")
_VOID_NAME = re.compile(r"ignore|void|unlabel|border|boundary|no.?data|unknown", re.IGNORECASE)


@dataclass(frozen=True)
class Definition:
    """A definition is what a label map says about one class, or about one of its values."""

    place: str
    """Messages name the definition by this, as in `Line 3`."""
    name: str = ""
    color: Color | None = None
    index: int | None = None
    """The index is None where it follows from the order."""
    value: Value | None = None
    """This is the stored value, where the file states one."""
    ignored: bool = False
    """The format itself says that this is no class."""


def number_of(raw: Any, place: str) -> int:
    if isinstance(raw, str) and (match := WHOLE_NUMBER.fullmatch(raw.strip())):
        raw = int(match[1])
    elif isinstance(raw, float) and raw.is_integer():
        raw = int(raw)
    if not is_whole(raw) or abs(raw) > LARGEST_INTEGER:
        raise InvalidPalette(f"{place} has {_shown(raw)} where a whole number belongs. Correct it.")
    return raw


def color_of(raw: Any, place: str) -> Color:
    """Parses a color from hex digits, from three numbers, or from text that holds them. Alpha is dropped."""
    parts = raw
    if isinstance(raw, str):
        if match := HEX_COLOR.fullmatch(raw.strip()) or (len(raw) == 6 and HEX_COLOR.fullmatch(f"#{raw}")):
            parts = list(bytes.fromhex(match[1] or "".join(2 * digit for digit in match[2])))
        else:
            parts = re.split(r"[\s,;]+", raw.lower().strip().removeprefix("rgba").removeprefix("rgb").strip("()[] "))
    if isinstance(parts, list | tuple) and len(parts) in (3, 4):
        red, green, blue = (number_of(part, place) for part in parts[:3])
        if all(0 <= part <= 255 for part in (red, green, blue)):
            return (red, green, blue)
    raise InvalidPalette(f"{place} has {_shown(raw)} as its color. Write three numbers from 0 to 255, or #rrggbb.")


def refuse_repeats(pairs: Sequence[tuple[Any, Any]]) -> dict[Any, Any]:
    """Builds a dict and refuses repeated keys, of which a plain dict would silently keep only the last."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InvalidPalette(f"The key {_shown(key)} occurs more than once. Keep one.")
    return mapping


def check_count(count: int) -> None:
    if count > MAX_CLASSES:
        raise InvalidPalette(f"It lists {count:,} classes, and the limit is {MAX_CLASSES:,}. Shorten it.")


def label_map(definitions: Sequence[Definition], numbers_first: bool = False) -> Palette:
    """Builds a palette that maps the colors, or else the numbers, and is yet to be adapted to the masks."""
    if not definitions:
        raise InvalidPalette("It lists no classes. Give a label map with at least one.")
    by_order = all(definition.index is None for definition in definitions)
    definitions = [
        replace(definition, index=at) if definition.index is None else definition
        for at, definition in enumerate(definitions)
    ]
    has_colors = any(definition.color for definition in definitions)
    ignored = _ignored_indices(definitions, has_colors and not numbers_first)
    if has_colors and not numbers_first:
        palette = exact([replace(definition, value=definition.color) for definition in definitions], ignored)
    else:
        palette = _gray_levels_numbered(
            exact([replace(definition, value=definition.index) for definition in definitions], ignored)
        )
    return replace(palette, open_to="either" if has_colors else "numbers", numbered_by_order=by_order)


def with_notes(palette: Palette, *notes: str) -> Palette:
    return replace(palette, notes=(*palette.notes, *notes))


def with_skipped(palette: Palette, skipped: Lines) -> Palette:
    """Adds a note that names the lines which were not read as classes."""
    if not skipped:
        return palette
    places = listed(f"{number} ({line[:60]!r})" if line else f"{number} (empty)" for number, line in sorted(skipped))
    if len(skipped) == 1:
        return with_notes(palette, f"Line {places} is skipped, and is not a class.")
    return with_notes(palette, f"Lines {places} are skipped, and are not classes.")


def exact(definitions: Sequence[Definition], ignored: set[int]) -> Palette:
    """Builds a palette from the stated values.

    Definitions with the same index form one class. Where two classes have the same color, the first keeps it.
    """
    owners: dict[Value, Definition] = {}
    firsts: dict[int, Definition] = {}
    shared = []
    for definition in definitions:
        if definition.index is not None and definition.index not in ignored:
            _check_index(definition.index, definition.place)
            firsts.setdefault(definition.index, definition)
        owner = definition if definition.value is None else owners.setdefault(definition.value, definition)
        if owner.index in ignored and definition.index in ignored:
            continue
        if isinstance(definition.value, int) and (owner.index, owner.name) != (definition.index, definition.name):
            raise InvalidPalette(
                f"{definition.place} repeats the number {spelled(definition.value)}. Give each class its own."
            )
        if isinstance(definition.value, tuple) and owner.index != definition.index:
            shared.append(SharedColor(definition.value, _name(owner), _name(definition)))
    check_count(len(firsts))
    stored: dict[int | None, list[Value]] = {}
    for value, owner in owners.items():
        stored.setdefault(None if owner.index in ignored else owner.index, []).append(value)
    classes = (_class(index, first, stored.get(index, [])) for index, first in firsts.items())
    notes = _ignoring([definition for definition in definitions if definition.index in ignored])
    return replace(Palette.of(classes, stored.get(None, ())), shared_colors=tuple(shared), notes=notes)


def _ignoring(definitions: Sequence[Definition]) -> tuple[str, ...]:
    shown = dict.fromkeys(f"{one.name!r} ({one.index})" if one.name else f"index {one.index}" for one in definitions)
    return (f"The pixels of {listed(shown)} are ignored, and belong to no class.",) if shown else ()


def _class(index: int, first: Definition, stored: list[Value]) -> LabelClass:
    own = display_color(first.value) if isinstance(first.value, tuple) else distinct_color(index)
    return LabelClass(index, _name(first), first.color or own, tuple(stored))


def _name(definition: Definition) -> str:
    return definition.name or f"class {definition.index}"


def _check_index(index: int, place: str) -> None:
    if index == HIGHEST_INDEX + 1:
        raise InvalidPalette(f"{place} passes the limit of {MAX_CLASSES:,} classes. Use indices up to {HIGHEST_INDEX}.")
    if not 0 <= index <= HIGHEST_INDEX:
        raise InvalidPalette(f"{place} has the index {index}. Use 0 to {HIGHEST_INDEX}.")


def _ignored_indices(definitions: Sequence[Definition], by_color: bool) -> set[int]:
    indices = {definition.index or 0 for definition in definitions}
    ignored = {index for index in indices if index < 0}
    ignored |= {definition.index or 0 for definition in definitions if definition.ignored}
    top = max(indices)
    if top == 255 and all(definition.name == "ignore" for definition in definitions if definition.index == top):
        ignored.add(top)
    elif top in (255, 65535) and top - 1 not in indices:
        # In a binary map, or among bare gray levels, white is a class unless its name says otherwise.
        named = any(_VOID_NAME.search(definition.name) for definition in definitions if definition.index == top)
        ignored |= {top} if named or (by_color and len(definitions) > 2) else set()
    elif definitions[-1].color == VOC_VOID and _VOID_NAME.search(definitions[-1].name) and definitions[-1].index == top:
        ignored.add(top)
    return ignored


def _gray_levels_numbered(palette: Palette) -> Palette:
    """Renumbers a few gray levels from 0, since 0 and 255 mean two classes and not 256."""
    if palette.class_count != 256 or len(palette.classes) > 64:
        return palette
    moves = (
        f"{label.name!r} from {label.index} to {at}" for at, label in enumerate(palette.classes) if at != label.index
    )
    note = f"The numbers are taken for gray levels, so the classes are renumbered from 0: {listed(moves)}."
    classes = (replace(label, index=at) for at, label in enumerate(palette.classes))
    return with_notes(Palette.of(classes, palette.ignore), *palette.notes, note)


def unknown_format(place: str, advice: str) -> InvalidPalette:
    return InvalidPalette(f"{place} fits no known format. {advice}")


def _shown(raw: Any) -> str:
    return "a huge number" if isinstance(raw, int) and raw.bit_length() > 64 else reprlib.repr(raw)

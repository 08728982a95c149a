"""Painted pixels hold a value of their class, and so follow every edit of the palette as stored pixels do.

Where no one stored value stands for the class, it is given a *reserved* value, which no file holds. That is so for a
group, for an empty class, and for the ignored pixels.
"""

from collections.abc import Mapping
from dataclasses import replace

from inspector.basics.values import Value, is_reserved
from inspector.palette import edits
from inspector.palette.census import Census
from inspector.palette.model import UNMAPPED, Palette


def with_reserved(palette: Palette, reserved: Mapping[int, Value]) -> Palette:
    """Gives each of these class indices, which may be the ignore index, its reserved value."""

    def extended(index: int, own: tuple[Value, ...]) -> tuple[Value, ...]:
        return (*own, reserved[index]) if index in reserved else own

    classes = tuple(replace(label, values=extended(label.index, label.values)) for label in palette.classes)
    return replace(palette, classes=classes, ignore=extended(palette.ignore_index, palette.ignore))


def without_reserved(palette: Palette) -> Palette:
    """Returns the palette for the files as they are stored, which is the one that other programs get."""
    if not any(map(is_reserved, palette.mapping)):
        return palette

    def stored(own: tuple[Value, ...]) -> tuple[Value, ...]:
        return tuple(value for value in own if not is_reserved(value))

    classes = tuple(replace(label, values=stored(label.values)) for label in palette.classes)
    return replace(palette, classes=classes, ignore=stored(palette.ignore))


def carried_over(old: Palette, new: Palette, census: Census) -> tuple[Palette, tuple[str, ...]]:
    """Gives the painted pixels a class in a palette that replaces theirs. Also returns warnings.

    They go where the stored pixels of their class go or, if those part ways, to the class with the same name. Failing
    that, they keep their class, which is added.
    """
    lacking = [value for value in old.mapping if is_reserved(value) and value not in new.mapping]
    if not lacking:
        return new, ()
    before, after, warnings = census.match(old).indices, census.match(new).indices, []
    for value in lacking:
        if value in old.ignore:
            new = with_reserved(new, {new.ignore_index: value})
            continue
        label = old.by_index[old.mapping[value]]
        name = old.member_names.get(value, label.name)
        named = edits.class_named(new, name)
        heirs = set(after[before == label.index].tolist()) - {UNMAPPED}
        is_member = value in old.member_names  # It was painted as a class of its own, and merged later.
        if len(heirs) == 1 and not (is_member and named):
            new = with_reserved(new, {heirs.pop(): value})
        elif named:
            new = with_reserved(new, {named.index: value})
        else:
            new = edits.recolor(edits.add_value(new, value, name), edits.next_index(new), label.color)
            warnings.append(f"The palette has no class for the pixels painted as {name!r}, so that class is added.")
    return new, tuple(warnings)

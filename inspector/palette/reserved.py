"""Painted pixels hold a value of their class, and so follow every edit of the palette as stored pixels do.

Where no one stored value stands for the class, it is given a *reserved* value, which no file holds. That is so for a
group, for an empty class, and for the ignored pixels.
"""

from collections.abc import Mapping
from dataclasses import replace

from inspector.basics.values import Codes, Value, is_reserved
from inspector.dataset.masks.reading import Reading
from inspector.palette import edits
from inspector.palette.census import Census, Match
from inspector.palette.model import UNMAPPED, LabelClass, Palette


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
        named, is_sure = _namesake(label, name, new)
        heirs = set(after[before == label.index].tolist()) - {UNMAPPED}
        is_member = value in old.member_names  # It was painted as a class of its own, and merged later.
        if len(heirs) == 1 and not (is_member and named):
            new = with_reserved(new, {heirs.pop(): value})
        elif named:
            new = with_reserved(new, {named.index: value})
            if not is_sure:
                warnings.append(f"Several classes are named {name!r}. The pixels painted as that go to {named.index}.")
        else:
            new = edits.recolor(edits.add_value(new, value, name), edits.next_index(new), label.color)
            warnings.append(f"The palette has no class for the pixels painted as {name!r}, so that class is added.")
    return new, tuple(warnings)


def _namesake(label: LabelClass, name: str, new: Palette) -> tuple[LabelClass | None, bool]:
    """Returns the class with this name, and whether that is sure. Among several, values and index tell."""
    alike = [own for own in new.classes if own.name == name]
    if len(alike) < 2:
        return edits.class_named(new, name), True

    def has_same_values(own: LabelClass) -> bool:
        return all(map(is_reserved, set(own.values) ^ set(label.values)))

    best = max(alike, key=lambda own: (has_same_values(own), -abs(own.index - label.index)))
    return best, has_same_values(best) and best.index == label.index


def is_contradicted(stand_ins: Codes, reading: Reading, palette: Palette) -> bool:
    """Tells whether a stored entry has another class than the reserved one that lies over it. A free value has none."""
    painted, held = (Match.of(entries, reading, palette).indices for entries in stand_ins)
    return bool(((painted != UNMAPPED) & (held != UNMAPPED) & (held != painted)).any())

"""This module makes the palettes of annotations that name their own categories."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from inspector.basics.values import Value, distinct_color
from inspector.dataset.objects.categories import FIRST_HASH, VOID, Categories, is_background
from inspector.palette.model import LabelClass, Palette


def of_categories(categories: Categories) -> Palette:
    """Returns the default palette: the background at index 0 unless it is void, and then each category."""
    classes = []
    if not categories.background_is_void:
        classes.append(LabelClass(0, "background", distinct_color(0), (categories.background,)))
    taken = {distinct_color(0), (0, 0, 0)}
    for category in categories.listed:
        index = len(classes)
        color = category.color if category.color and category.color not in taken else distinct_color(index or 1000)
        classes.append(LabelClass(index, category.name, color, (category.value,)))
        taken.add(color)
    return Palette.of(classes, (VOID, categories.background) if categories.background_is_void else (VOID,))


def class_of_value(categories: Categories | None) -> dict[Value, LabelClass]:
    """Returns each category's default class, whose name and color it gets when it becomes a class again."""
    return {label.values[0]: label for label in of_categories(categories).classes} if categories else {}


def for_categories(stated: Palette, categories: Categories, ids: Mapping[str, int] | None = None) -> Palette:
    """Adapts a label map or a preset by the categories' names, and by their ids only if it knows none of the names.

    `ids` gives the stated palette's values by name, where those names are not its classes'.
    """
    by_name = {_plain(name): stated.mapping[id] for name, id in (ids or {}).items() if id in stated.mapping}
    by_name |= {_plain(label.name): label.index for label in reversed(stated.classes)}
    indices = {own.value: by_name[_plain(own.name)] for own in categories.listed if _plain(own.name) in by_name}
    background = next((label.index for label in stated.classes if is_background(label.name)), None)
    if not indices and not ids:
        with_ids = (own.value for own in categories.listed if own.value < FIRST_HASH)
        indices = {value: stated.mapping[value] for value in with_ids if value in stated.mapping}
        background = stated.mapping.get(categories.background) if background is None else background
    if background is not None or categories.background_is_void:
        indices[categories.background] = stated.ignore_index if background is None else background
    members = defaultdict(list)
    for value, index in indices.items():
        members[index].append(value)
    classes = tuple(replace(label, values=tuple(members[label.index])) for label in stated.classes)
    named = (own for own in categories.listed if (ids or {}).get(own.name) in stated.member_names)
    names: dict[Value, str] = {own.value: own.name for own in named}
    return Palette(classes, (VOID, *members[stated.ignore_index]), stated.ignore_index, member_names=names)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name).strip().casefold()

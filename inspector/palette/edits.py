"""This module holds every edit of a palette, each as a function that returns a new palette."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from inspector.basics.values import Color, Value, display_color, distinct_color, is_reserved, spelled
from inspector.palette.model import UNMAPPED, InvalidPalette, LabelClass, Palette

_PLACEHOLDER = re.compile(r"class \d+")


class IndexTaken(InvalidPalette):
    """Another class has the wanted index. The caller can offer to merge the two or to swap their indices."""

    def __init__(self, holder: LabelClass) -> None:
        super().__init__(f"Index {holder.index} belongs to {holder.name!r}. Merge the classes or swap their indices.")
        self.holder = holder


def rename(palette: Palette, index: int, name: str) -> Palette:
    return _with_class(palette, replace(palette.by_index[index], name=name))


def rename_member(palette: Palette, value: Value, name: str) -> Palette:
    return _with_names(palette, {value: name})


def recolor(palette: Palette, index: int, color: Color) -> Palette:
    return _with_class(palette, replace(palette.by_index[index], color=color))


def set_index(palette: Palette, index: int, new_index: int) -> Palette:
    if new_index != index and new_index in palette.by_index:
        raise IndexTaken(palette.by_index[new_index])
    return _reindexed(palette, {index: new_index})


def swap(palette: Palette, first: int, second: int) -> Palette:
    return _reindexed(palette, {first: second, second: first})


def add_class(palette: Palette, values: Sequence[Value] = ()) -> Palette:
    """Adds a class at `next_index`, under a name that no other class has, and moves the values into it."""
    index = next_index(palette)
    color = display_color(values[0]) if values and not isinstance(values[0], int) else distinct_color(index)
    taken = {label.name.casefold() for label in palette.classes}
    name = next(name for number in count(index) if (name := f"class {number}") not in taken)
    label = LabelClass(index, name, color, tuple(values))
    return _with_class(unassign(palette, values), label, _kept_names(palette, values))


def next_index(palette: Palette) -> int:
    return next(_free_indices(palette))


def assign(palette: Palette, values: Sequence[Value], index: int) -> Palette:
    """Moves values into a class. They keep their names, and so does a value that had the class to itself."""
    target = palette.by_index[index]
    added = tuple(value for value in dict.fromkeys(values) if value not in target.values)
    if not added:
        return palette
    names = _kept_names(palette, (*target.values, *added))
    return _with_class(unassign(palette, added), replace(target, values=target.values + added), names)


def unassign(palette: Palette, values: Collection[Value]) -> Palette:
    """Makes the values unmapped. A class that loses its last value goes with it."""
    gone = set(values)
    classes = []
    for label in palette.classes:
        kept = tuple(value for value in label.values if value not in gone)
        if kept or not label.values:
            classes.append(label if kept == label.values else replace(label, values=kept))
    return _rebuilt(palette, classes, (value for value in palette.ignore if value not in gone))


def merge(palette: Palette, indices: Collection[int], into: int) -> Palette:
    """Makes the classes members of another, under the names that they had."""
    others = [index for index in indices if index != into]
    moved = values_of(palette, others)
    is_first_merge = bool(moved) and not palette.is_group(palette.by_index[into])
    named = _with_names(palette, _names_as_members(palette, [*others, into] if is_first_merge else others))
    merged = assign(named, moved, into)
    emptied = [index for index in others if index in merged.by_index]
    return remove(merged, emptied) if emptied else merged


def group(palette: Palette, name: str, indices: Sequence[int] = (), values: Sequence[Value] = ()) -> Palette:
    """Moves classes and values into the class with this name.

    If there is none, the first of the classes lends its index and color to a new one.
    """
    index, is_new = group_index(palette, name, indices), class_named(palette, name) is None
    if index not in palette.by_index:
        palette = add_class(palette, values)
        palette = _with_names(palette, {value: spelled(value) for value in values if value not in palette.member_names})
    elif index in indices and not palette.is_group(palette.by_index[index]):
        palette = _with_names(palette, _names_as_members(palette, [index]))
    grouped = assign(merge(palette, indices, index), values, index)
    return rename(grouped, index, name) if is_new else grouped


def group_index(palette: Palette, name: str, indices: Sequence[int] = ()) -> int:
    """Returns the index that `group` gives these classes."""
    if target := class_named(palette, name):
        return target.index
    return indices[0] if indices else next_index(palette)


def color_group(palette: Palette, index: int, pixels: Mapping[Value, int], history: Sequence[Palette]) -> Palette:
    """Gives a group the color of its member with the most pixels.

    `history` ends with the palette before the group grew. A group that had another color there than its largest
    member's was colored on purpose, and stays as it is.
    """
    label, before = palette.by_index[index], history[-1]
    earlier = earlier_classes(history, label.values)

    def color_of_largest(values: Sequence[Value]) -> Color:
        largest = max(values, key=lambda value: pixels.get(value, 0))
        return earlier[largest].color if largest in earlier else display_color(largest)

    old = before.by_index.get(index)
    if old and before.is_group(old):
        was_chosen = not old.values or old.color != color_of_largest(old.values)
    else:
        was_chosen = old is not None and old.name == label.name  # A class that takes others in stays itself.
    return palette if was_chosen or not label.values else recolor(palette, index, color_of_largest(label.values))


def earlier_classes(history: Sequence[Palette], values: Iterable[Value]) -> dict[Value, LabelClass]:
    """Returns for each value the class that it last had to itself in these palettes, of which the newest is last."""
    wanted = set(values)
    found: dict[Value, LabelClass] = {}
    for palette in reversed(history):
        for value in wanted - found.keys():
            label = palette.by_index.get(palette.mapping.get(value, UNMAPPED))
            if label and not palette.is_group(label):
                found[value] = label
    return found


def add_value(palette: Palette, value: Value, name: str = "") -> Palette:
    """Gives a value to the class with this name, or else to a new class."""
    if target := class_named(palette, name):
        return assign(palette, [value], target.index)
    added = add_class(palette, [value])
    return rename(added, added.mapping[value], name) if name else added


def class_named(palette: Palette, name: str) -> LabelClass | None:
    """Returns the class with this name in any letter case. The exact spelling goes first, and then a group."""
    found = [label for label in palette.classes if label.name.casefold() == name.casefold()]
    return max(found, key=lambda label: (label.name == name, palette.is_group(label)), default=None)


def given_names(palette: Palette, values: Iterable[Value]) -> dict[Value, str]:
    """Returns the names of those values that have a class to themselves, except placeholders such as `class 3`."""
    owners = {value: palette.by_index.get(palette.mapping.get(value, UNMAPPED)) for value in values}
    return {
        value: label.name
        for value, label in owners.items()
        if label and len(label.values) == 1 and not _PLACEHOLDER.fullmatch(label.name)
    }


def split(palette: Palette, values: Sequence[Value], earlier: Mapping[Value, LabelClass] | None = None) -> Palette:
    """Gives each value a class of its own, with its name, and its earlier color and (if still free) index.

    A class that is split whole keeps its first value, and takes that member's name.
    """
    chosen, earlier = set(values), earlier or {}
    staying = {label.values[0] for label in palette.classes if label.values and chosen.issuperset(label.values)}
    leaving = [value for value in dict.fromkeys(values) if value not in staying]
    rest = unassign(palette, leaving)
    classes, member_names = dict(rest.by_index), dict(rest.member_names)
    for index in classes.keys() & {palette.mapping.get(value) for value in values}:
        label = classes[index]
        first = label.values[0]
        if len(label.values) == 1 and (first in staying or member_names.get(first) == label.name):
            classes[index] = replace(label, name=member_names.pop(first, label.name))
    taken = {label.name for label in classes.values()}
    free = _free_indices(rest)
    for value in leaving:
        label = earlier.get(value) or LabelClass(-1, spelled(value), display_color(value))
        name = palette.member_names.get(value, label.name)
        name = f"{name} ({spelled(value)})" if name in taken else name
        taken.add(name)
        is_free = label.index not in (-1, palette.ignore_index) and label.index not in classes
        index = label.index if is_free else next(number for number in free if number not in classes)
        classes[index] = LabelClass(index, name, label.color, (value,))
    return _rebuilt(palette, classes.values(), rest.ignore, member_names)


def remove(palette: Palette, indices: Collection[int]) -> Palette:
    """Deletes classes. Their values become unmapped."""
    gone = set(indices)
    return _rebuilt(palette, (label for label in palette.classes if label.index not in gone), palette.ignore)


def ignore(palette: Palette, indices: Collection[int] = (), values: Sequence[Value] = ()) -> Palette:
    moved = list(dict.fromkeys([*values_of(palette, indices), *values]))
    rest = unassign(remove(palette, indices), moved)
    # Its name tells the paint of an ignored class from paint that means "ignored".
    painted = {value: label.name for label in palette.classes for value in filter(is_reserved, label.values)}
    names = {value: painted[value] for value in moved if value in painted} | _kept_names(palette, moved)
    return _rebuilt(palette, rest.classes, [*rest.ignore, *moved], names)


def renumber(palette: Palette, order: Sequence[int] | None = None) -> Palette:
    """Numbers the classes from 0 without gaps, in the given order of their present indices."""
    return _reindexed(palette, {old: new for new, old in enumerate(order or palette.by_index)})


def ignore_zero(palette: Palette) -> Palette:
    """Ignores class 0 and shifts the other indices down by one, as `reduce_zero_label` does."""
    rest = ignore(palette, [0] if 0 in palette.by_index else [])
    return _reindexed(rest, {index: index - 1 for index in rest.by_index})


def move(palette: Palette, indices: Collection[int], before: int | None) -> Palette:
    """Puts classes ahead of another, or last. The same indices stay in use, handed out in the new order."""
    rest = [index for index in palette.by_index if index not in indices]
    position = len(rest) if before is None else sum(index < before for index in rest)
    order = [*rest[:position], *sorted(indices), *rest[position:]]
    return _reindexed(palette, dict(zip(order, palette.by_index, strict=True)))


def values_of(palette: Palette, indices: Iterable[int]) -> list[Value]:
    return [value for index in indices for value in palette.by_index[index].values]


def _free_indices(palette: Palette) -> Iterator[int]:
    return (index for index in count(palette.class_count) if index != palette.ignore_index or index == 255)


def _kept_names(palette: Palette, moved: Iterable[Value]) -> dict[Value, str]:
    return {**given_names(palette, moved), **palette.member_names}


def _names_as_members(palette: Palette, indices: Iterable[int]) -> dict[Value, str]:
    """Returns the class's name for each of its values that has no name of its own."""
    labels = (palette.by_index[index] for index in indices)
    return {value: label.name for label in labels for value in label.values if value not in palette.member_names}


def _with_names(palette: Palette, names: Mapping[Value, str]) -> Palette:
    return _rebuilt(palette, palette.classes, palette.ignore, {**palette.member_names, **names}) if names else palette


def _with_class(palette: Palette, label: LabelClass, names: Mapping[Value, str] | None = None) -> Palette:
    return _rebuilt(palette, (palette.by_index | {label.index: label}).values(), palette.ignore, names)


def _reindexed(palette: Palette, new_indices: Mapping[int, int]) -> Palette:
    classes = (replace(label, index=new_indices.get(label.index, label.index)) for label in palette.classes)
    return _rebuilt(palette, classes, palette.ignore)


def _rebuilt(
    old: Palette, classes: Iterable[LabelClass], ignored: Iterable[Value], names: Mapping[Value, str] | None = None
) -> Palette:
    """Builds the edited palette. An unusual ignore index from a palette file is kept while no class has it."""
    palette = Palette.of(classes, ignored, old.member_names if names is None else names)
    was_usual = old.ignore_index == (65535 if old.class_count > 255 else 255)
    if was_usual or old.ignore_index in palette.by_index:
        return palette
    return replace(palette, ignore_index=old.ignore_index)

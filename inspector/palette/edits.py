"""This module holds every edit of a palette, each as a function that returns a new palette."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from inspector.basics.values import Color, Value, display_color, distinct_color, spelled
from inspector.palette.model import InvalidPalette, LabelClass, Palette


class IndexTaken(InvalidPalette):
    """Another class has the wanted index. The caller can offer to merge the two or to swap their indices."""

    def __init__(self, holder: LabelClass) -> None:
        super().__init__(f"Index {holder.index} belongs to {holder.name!r}. Merge the classes or swap their indices.")
        self.holder = holder


def rename(palette: Palette, index: int, name: str) -> Palette:
    return _with_class(palette, replace(palette.by_index[index], name=name))


def recolor(palette: Palette, index: int, color: Color) -> Palette:
    return _with_class(palette, replace(palette.by_index[index], color=color))


def set_index(palette: Palette, index: int, new_index: int) -> Palette:
    if new_index != index and new_index in palette.by_index:
        raise IndexTaken(palette.by_index[new_index])
    return _reindexed(palette, {index: new_index})


def swap(palette: Palette, first: int, second: int) -> Palette:
    return _reindexed(palette, {first: second, second: first})


def add_class(palette: Palette, values: Sequence[Value] = ()) -> Palette:
    """Adds a class at `next_index`, and moves the values into it."""
    index = next_index(palette)
    color = display_color(values[0]) if values and not isinstance(values[0], int) else distinct_color(index)
    return _with_class(unassign(palette, values), LabelClass(index, f"class {index}", color, tuple(values)))


def next_index(palette: Palette) -> int:
    return next(_free_indices(palette))


def assign(palette: Palette, values: Sequence[Value], index: int) -> Palette:
    target = palette.by_index[index]
    added = tuple(value for value in dict.fromkeys(values) if value not in target.values)
    return _with_class(unassign(palette, added), replace(target, values=target.values + added))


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
    others = [index for index in indices if index != into]
    return assign(remove(palette, others), values_of(palette, others), into)


def split(palette: Palette, values: Sequence[Value], earlier: Mapping[Value, LabelClass] | None = None) -> Palette:
    """Gives each value a class of its own, with its earlier name, color and (if still free) index.

    A class that is split whole keeps its first value.
    """
    chosen = set(values)
    staying = {label.values[0] for label in palette.classes if label.values and chosen.issuperset(label.values)}
    leaving = [value for value in dict.fromkeys(values) if value not in staying]
    rest = unassign(palette, leaving)
    classes = dict(rest.by_index)
    names = {label.name for label in rest.classes}
    free = _free_indices(rest)
    for value in leaving:
        label = (earlier or {}).get(value)
        if label is None or label.name in names:
            label = LabelClass(-1, spelled(value), display_color(value))
        is_free = label.index >= 0 and label.index not in classes
        index = label.index if is_free else next(number for number in free if number not in classes)
        classes[index] = replace(label, index=index, values=(value,))
    return _rebuilt(palette, classes.values(), rest.ignore)


def remove(palette: Palette, indices: Collection[int]) -> Palette:
    """Deletes classes. Their values become unmapped."""
    gone = set(indices)
    return _rebuilt(palette, (label for label in palette.classes if label.index not in gone), palette.ignore)


def ignore(palette: Palette, indices: Collection[int] = (), values: Sequence[Value] = ()) -> Palette:
    moved = list(dict.fromkeys([*values_of(palette, indices), *values]))
    rest = unassign(remove(palette, indices), moved)
    return _rebuilt(palette, rest.classes, [*rest.ignore, *moved])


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


def _with_class(palette: Palette, label: LabelClass) -> Palette:
    return _rebuilt(palette, (palette.by_index | {label.index: label}).values(), palette.ignore)


def _reindexed(palette: Palette, new_indices: Mapping[int, int]) -> Palette:
    classes = (replace(label, index=new_indices.get(label.index, label.index)) for label in palette.classes)
    return _rebuilt(palette, classes, palette.ignore)


def _rebuilt(old: Palette, classes: Iterable[LabelClass], ignored: Iterable[Value]) -> Palette:
    """Builds the edited palette. An unusual ignore index from a palette file is kept while no class has it."""
    palette = Palette.of(classes, ignored)
    if old.ignore_index in (255, 65535) or old.ignore_index in palette.by_index:
        return palette
    return replace(palette, ignore_index=old.ignore_index)

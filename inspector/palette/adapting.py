"""This module adapts a label map to masks, which may hold its colors or its numbers."""

from dataclasses import replace

import numpy as np

from inspector.basics import values
from inspector.basics.values import INDEXED, INTEGER, Array, Color, Value
from inspector.dataset.masks.reading_choice import indices_among_colors
from inspector.palette.census import Census
from inspector.palette.model import UNMAPPED, Palette, SharedColor

VOC_VOID = (224, 224, 192)


def adapt_label_map(palette: Palette, census: Census) -> Palette:
    """Returns the variant for these masks. It ignores 255 and VOC's void color, unless the map names them."""
    if palette.open_to is None or not len(census.entries):
        return palette
    if palette.open_to == "either":
        colors, numbers = _by_color(palette), _by_number(palette)
        palette = numbers if _holds_numbers(census, colors, numbers) else _with_stray_indices(colors, census)
    return replace(palette, ignore=palette.ignore + _void_values(palette, census), open_to=None)


def maps_numbers(palette: Palette) -> bool:
    return all(isinstance(value, int) for value in palette.mapping)


def foreground(census: Census) -> Array:
    """Marks the entries that are neither 0 nor black. Nearly every label map covers those two."""
    listed = census.reading.values(census.entries)
    return np.count_nonzero(values.colors_of(listed)[:, :3], axis=1) > 0


def _by_number(palette: Palette) -> Palette:
    if maps_numbers(palette):
        return palette
    return Palette.of(replace(label, values=(label.index,)) for label in palette.classes)


def _by_color(palette: Palette) -> Palette:
    if not maps_numbers(palette):
        return palette
    owners = {label.color: label for label in reversed(palette.classes)}
    classes = [replace(c, values=(c.color,) if owners[c.color] is c else ()) for c in palette.classes]
    shared = (SharedColor(c.color, owners[c.color].name, c.name) for c in classes if not c.values)
    return replace(Palette.of(classes), shared_colors=tuple(shared))


def _with_stray_indices(colors: Palette, census: Census) -> Palette:
    """Adds each class's index to its values, for datasets in which some masks hold indices and the rest colors."""
    stray = set(values.numbers_of(census.entries[indices_among_colors(census.entries, census.reading)]).tolist())
    classes = (replace(c, values=(*c.values, c.index)) if c.index in stray else c for c in colors.classes)
    return replace(colors, classes=tuple(classes)) if stray else colors


def _holds_numbers(census: Census, colors: Palette, numbers: Palette) -> bool:
    if census.reading.has_colors:
        return False
    by_color, by_number = census.match(colors).indices, census.match(numbers).indices
    if _colors_contradict_indices(census, numbers, by_color, by_number):
        return False
    telling = foreground(census)
    color_pixels = census.pixels[telling & (by_color != UNMAPPED)].sum()
    number_pixels = census.pixels[telling & (by_number != UNMAPPED)].sum()
    if color_pixels != number_pixels:
        return bool(number_pixels > color_pixels)
    kinds = values.kind_of(census.entries)
    if (kinds == INDEXED).any():
        return bool(colors.shared_colors) or (by_color == UNMAPPED).sum() > (by_number == UNMAPPED).sum()
    # A gray file can only hold the colors of a map that is gray throughout.
    return bool((kinds == INTEGER).any()) and not all(_is_gray(label.color) for label in colors.classes)


def _colors_contradict_indices(census: Census, numbers: Palette, by_color: Array, by_number: Array) -> bool:
    """Tells whether an indexed image shows one class's color under another's index, and so has its own numbering."""
    differing = (values.kind_of(census.entries) == INDEXED) & (by_color != UNMAPPED) & (by_color != by_number)
    looks = values.colors_of(census.entries)[:, :3]
    if all(map(_is_gray, looks.tolist())):
        return False
    for look, index in zip(looks[differing].tolist(), by_number[differing].tolist(), strict=True):
        label = numbers.by_index.get(index)
        if any(look) and (label is None or label.color != tuple(look)):
            return True
    return False


def _void_values(palette: Palette, census: Census) -> tuple[Value, ...]:
    unmapped = census.entries[census.match(palette).indices == UNMAPPED]
    listed = census.reading.values(unmapped)
    void = (values.colors_of(unmapped)[:, :3] == VOC_VOID).all(axis=1)
    # With two classes, 0 and 255 are background and object. Ignoring 255 would drop the object without a word.
    is_binary = len(palette.classes) <= 2 and census.pixels_by_value.keys() <= {0, 255}
    if not is_binary:
        void |= (listed == values.encode(255)) & (maps_numbers(palette) | (values.kind_of(unmapped) == INDEXED))
    return tuple(map(values.decode, values.distinct(listed[void]).tolist()))


def _is_gray(color: Color) -> bool:
    return color[0] == color[1] == color[2]

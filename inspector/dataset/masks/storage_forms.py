"""A storage form is a way to save a gray mask in which the stored number is not the level that a viewer shows.

A 1-bit file stores 1 and shows 255. Which of the two is the label depends on the dataset's other files, so each entry
carries its file's form as a tag, and is only read once all files are known.
"""

from collections.abc import Set
from enum import IntEnum

import numpy as np

from inspector.basics import values
from inspector.basics.values import INTEGER, RGBA, Array, Codes
from inspector.dataset.decoding import Header

_LOWEST_SHIFTED = 32 << 8


class Form(IntEnum):
    """These are the storage forms. INVERTED is a flag, which may be combined with one of the others."""

    GRAY_PALETTE = 1
    ONE_BIT = 2
    TWO_BITS = 3
    FOUR_BITS = 4
    DEEP = 5
    INVERTED = 8


TITLES = {
    Form.GRAY_PALETTE: "masks with a gray palette",
    Form.ONE_BIT: "1-bit masks",
    Form.TWO_BITS: "2-bit masks",
    Form.FOUR_BITS: "4-bit masks",
    Form.DEEP: "16-bit masks",
    Form.INVERTED: "TIFF masks in which 0 is white",
}
_BITS = {Form.ONE_BIT: 1, Form.TWO_BITS: 2, Form.FOUR_BITS: 4}


def tag_for(header: Header, colors: Array | None) -> int:
    """Returns a file's form, or 0 if it shows what it stores. `colors` is its palette."""
    if colors is not None:
        return Form.GRAY_PALETTE if (colors[:, :3] == colors[:, :1]).all() else 0
    depth = next((form for form, bits in _BITS.items() if (header.bits, header.mode) == (bits, "gray")), 0)
    if header.dtype == "uint16" and header.mode != "one-hot":
        depth = Form.DEEP
    return depth | (Form.INVERTED if header.white_is_zero else 0)


def is_widened(numbers: Array) -> Array:
    """Marks the 16-bit numbers that an 8-bit level becomes. Low multiples of 256 are more likely packed ids."""
    return (numbers % 257 == 0) | ((numbers % 256 == 0) & (numbers >= _LOWEST_SHIFTED))


def has_form(entries: Codes, form: Form) -> Array:
    tags = values.tags_of(entries)
    return tags >= Form.INVERTED if form == Form.INVERTED else tags % Form.INVERTED == form


def forms_in(entries: Codes) -> list[Form]:
    return [form for form in Form if has_form(entries, form).any()] if values.tags_of(entries).any() else []


def untagged(entries: Codes, shown: Set[Form]) -> Codes:
    """Turns entries into those of plain files. Forms in `shown` give their levels, and the others what they store."""
    plain = values.without_tags(entries)
    if not shown:
        return plain
    kinds, looks = values.kind_of(plain), values.colors_of(plain)
    numbers, highest = values.numbers_of(plain), np.where(has_form(entries, Form.DEEP), 65535, 255)
    for form, bits in _BITS.items():
        highest[has_form(entries, form)] = 2**bits - 1
    if Form.INVERTED in shown:
        numbers = np.where(has_form(entries, Form.INVERTED), highest - numbers, numbers)
    for form in _BITS.keys() & shown:
        numbers = np.where(has_form(entries, form), numbers * 255 // highest, numbers)
    if Form.DEEP in shown:
        fits = np.where(kinds == INTEGER, is_widened(numbers), is_widened(looks[:, :3]).all(axis=1))
        is_scaled = has_form(entries, Form.DEEP) & fits
        numbers = np.where(is_scaled, numbers >> 8, numbers)
        reduced = values.pack_colors(looks >> (8, 8, 8, 0))
        plain = np.where(is_scaled & (kinds == RGBA), reduced, plain)
    if Form.GRAY_PALETTE in shown:
        plain = np.where(has_form(entries, Form.GRAY_PALETTE), _as_levels(looks), plain)
    return np.where(kinds == INTEGER, values.pack_integers(numbers), plain)


def _as_levels(looks: Array) -> Codes:
    return np.where(looks[:, 3] == 255, values.pack_integers(looks[:, 0]), values.pack_colors(looks))

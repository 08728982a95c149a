"""A reading says how the stored pixels of a whole mask set become label values.

One file is not enough to choose it. A palette index is a value only if all files agree on its color, a color is a gray
level only if all colors are gray, and alpha counts only if it varies. `reading_choice` makes the choice.
"""

from dataclasses import dataclass, replace

import numpy as np

from inspector.basics import values
from inspector.basics.values import INDEXED, INTEGER, NO_CODE, RGB, RGBA, Array, Codes
from inspector.dataset.masks.storage_forms import Form, forms_in, untagged


@dataclass(frozen=True)
class Reading:
    by_look: bool = False
    """True means that palette files are read by their colors, and not by their indices."""
    gray: bool = True
    """True means that every color is gray, and stands for its level."""
    alpha: bool = False
    shown: frozenset[Form] = frozenset()
    """These storage forms are read by the level that they show."""
    aliases: tuple[tuple[int, int], ...] = ()
    """For gray files among color files, each pair has the code of a level and of the color that it stands for."""
    is_given: bool = False
    """True means that the user chose this reading, so no palette overrules it."""

    @property
    def has_colors(self) -> bool:
        return not self.gray

    def plain(self, entries: Codes) -> Codes:
        """Returns the entries that the masks would have if all were stored alike."""
        plain = untagged(entries, self.shown)
        for level, color in self.aliases:
            plain = np.where(plain == level, color, plain)
        return plain

    def values(self, entries: Codes) -> Codes:
        """Returns the value under which each entry is listed."""
        return self.keys(entries)[0]

    def keys(self, entries: Codes) -> Codes:
        """Returns `[K, entries]`: the values of a palette that match each entry, best first, with NO_CODE in gaps."""
        entries = self.plain(entries)
        kinds, looks = values.kind_of(entries), values.colors_of(entries)
        has_color = (kinds != INTEGER) | ((looks[:, 0] >= 0) & (looks[:, 0] <= 255))
        by_number = (kinds == INTEGER) | ((kinds == INDEXED) & (not (self.by_look and (self.gray or self.is_given))))
        numbers = np.where(by_number, values.numbers_of(entries), looks[:, 0])
        number = np.where(by_number | self.gray, values.pack_integers(numbers), NO_CODE)
        rgba = np.where(has_color, values.pack_colors(looks, RGBA), NO_CODE)
        is_plain = (looks[:, 3] == 255) | (not self.alpha)
        rgb = np.where(has_color & is_plain, values.pack_colors(looks, RGB), NO_CODE)
        listed = number if self.gray else np.where(has_color, rgba if self.alpha else rgb, number)
        return np.stack([listed, rgba, rgb, number])

    def alternatives(self, entries: Codes) -> tuple["Reading", ...]:
        """Returns this reading and the others that a palette may have been written for. The caller picks by fit."""
        forms = [] if self.is_given else forms_in(entries)
        ways = (self.shown ^ {form} for form in forms)
        others = (*ways, frozenset[Form](), frozenset(forms)) if forms else ()
        unaliased = [replace(self, aliases=())] if self.aliases and not self.is_given else []
        return tuple(dict.fromkeys([self, *(replace(self, shown=shown) for shown in others), *unaliased]))


def drifting_indices(entries: Codes) -> Codes:
    """Returns the palette indices that have more than one color."""
    indices, looks = np.unique(values.numbers_of(_opaque_indexed(entries)), return_counts=True)
    return indices[looks > 1]


def is_drifting(entries: Codes) -> Array:
    """Marks the entries of palette files whose index has another color in some file."""
    return (values.kind_of(entries) == INDEXED) & np.isin(values.numbers_of(entries), drifting_indices(entries))


def has_moving_colors(entries: Codes) -> bool:
    """Returns whether files give one color different indices, which proves that the indices mean nothing."""
    indexed = _opaque_indexed(entries)
    looks = values.pack_colors(values.colors_of(indexed))
    codes, counts = np.unique(looks, return_counts=True)
    return bool(np.isin(looks[is_drifting(indexed)], codes[counts > 1]).any())


def is_gray(looks: Array) -> Array:
    return (looks[:, 0] == looks[:, 1]) & (looks[:, 1] == looks[:, 2])


def _opaque_indexed(entries: Codes) -> Codes:
    return values.distinct(values.without_tags(entries[values.kind_of(entries) == INDEXED]) | 0xFF)

"""How the entries of a whole mask set become values.

One file cannot tell. A palette index is only a value while all files agree on its color, a color is only a gray level
while all colors are gray, and alpha only counts where it varies.
"""

from dataclasses import dataclass, replace

import numpy as np

from inspector import values
from inspector.values import INDEXED, INTEGER, NO_CODE, RGB, RGBA, Array, Codes


@dataclass(frozen=True)
class Reading:
    by_look: bool = False
    """Palette files are read by their colors and not by their indices."""
    gray: bool = True
    """Every color is gray, and stands for its level."""
    alpha: bool = False

    @classmethod
    def of(cls, entries: Codes) -> "Reading":
        kinds, looks = values.kind_of(entries), values.colors_of(entries)
        colorful = ~_is_gray(looks)
        by_look = bool(len(drifting_indices(entries)) or colorful[kinds == RGBA].any())
        alpha = len(values.distinct(looks[(kinds == RGBA) | (by_look & (kinds == INDEXED)), 3])) > 1
        if by_look or alpha:
            return cls(by_look=True, gray=not (colorful.any() or alpha), alpha=alpha)
        by_index = cls()
        if colorful.any() or (kinds == INDEXED).all():
            return by_index
        # Gray palette files among gray files may match them in index or in level: take what gives fewer values.
        return min(by_index, cls(by_look=True), key=lambda reading: len(values.distinct(reading.values(entries))))

    @property
    def has_colors(self) -> bool:
        return not self.gray

    def values(self, entries: Codes) -> Codes:
        """The value under which each entry is listed."""
        return self.keys(entries)[0]

    def keys(self, entries: Codes) -> Codes:
        """`[K, entries]`: the values of a palette that match each entry, best first, with NO_CODE in the gaps."""
        kinds, looks = values.kind_of(entries), values.colors_of(entries)
        has_color = (kinds != INTEGER) | ((looks[:, 0] >= 0) & (looks[:, 0] <= 255))
        by_number = (kinds == INTEGER) | ((kinds == INDEXED) & (not (self.by_look and self.gray)))
        numbers = np.where(by_number, values.numbers_of(entries), looks[:, 0])
        number = np.where(by_number | self.gray, values.pack_integers(numbers), NO_CODE)
        rgba = np.where(has_color, values.pack_colors(looks, RGBA), NO_CODE)
        is_plain = (looks[:, 3] == 255) | (not self.alpha)
        rgb = np.where(has_color & is_plain, values.pack_colors(looks, RGB), NO_CODE)
        listed = number if self.gray else np.where(has_color, rgba if self.alpha else rgb, number)
        return np.stack([listed, rgba, rgb, number])

    def alternatives(self, entries: Codes) -> tuple["Reading", ...]:
        """A palette's integers may mean the indices of gray palette files or their levels. Its fit decides."""
        indexed = entries[values.kind_of(entries) == INDEXED]
        if self.gray and len(indexed) and _is_gray(values.colors_of(indexed)).all():
            return (self, replace(self, by_look=not self.by_look))
        return (self,)


def drifting_indices(entries: Codes) -> Codes:
    """The palette indices that have more than one color."""
    indexed = entries[values.kind_of(entries) == INDEXED]
    without_alpha = values.distinct(indexed | 0xFF)
    indices, looks = np.unique(values.numbers_of(without_alpha), return_counts=True)
    return indices[looks > 1]


def _is_gray(looks: Array) -> Array:
    return (looks[:, 0] == looks[:, 1]) & (looks[:, 1] == looks[:, 2])

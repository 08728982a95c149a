"""This module decides for each storage form whether the label is the stored number or the gray level shown.

The reading that leaves the dataset with the fewest values wins, since a wrong one splits a class in two.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product

import numpy as np

from inspector.basics import values
from inspector.basics.values import RGBA, Array, Codes
from inspector.dataset.masks.storage_forms import Form, forms_in, has_form, is_widened, untagged

Forms = frozenset[Form]

HIGHEST_DARK = 31
"""Gray levels up to this are taken for class indices, since nobody would pick so dark a gray for display."""
_INVERTED_INDICES = range(255 - HIGHEST_DARK, 255)
_DOMINANT_SHARE = 0.65


@dataclass(frozen=True)
class FormChoice:
    shown: Forms
    doubtful: Forms


def choose_forms(entries: Codes, pixels: Codes) -> FormChoice:
    """Chooses the forms to read as shown. `entries` are those of a whole mask set without colors."""
    weighing = _Weighing(entries, pixels)
    forms = forms_in(entries)
    ways = product(*(weighing.options(form) for form in forms))
    shown = min((frozenset(compress(forms, way)) for way in ways), key=weighing.cost)
    stored, inverted = shown - {Form.INVERTED}, shown | {Form.INVERTED}
    if weighing.is_alone(Form.INVERTED) and weighing.cost(stored) == weighing.cost(inverted):
        # There is no other file to compare with, and writers set this flag unasked, as tifffile does for booleans.
        return FormChoice(inverted if weighing.is_mostly_zero(inverted) else stored, frozenset([Form.INVERTED]))
    return FormChoice(shown, frozenset(form for form in forms if weighing.is_doubtful(form, shown)))


@dataclass(frozen=True, eq=False)
class _Weighing:
    entries: Codes
    pixels: Codes

    def numbers(self, shown: Forms) -> Array:
        plain = untagged(self.entries, shown)
        return np.where(values.kind_of(plain) == RGBA, values.colors_of(plain)[:, 0], values.numbers_of(plain))

    def cost(self, shown: Forms) -> tuple[int, int]:
        """Counts the values, and then those just below white, which are probably inverted indices."""
        present = set(self.numbers(shown).tolist())
        return len(present), len(present.intersection(_INVERTED_INDICES))

    def is_alone(self, form: Form) -> bool:
        return bool(len(self.entries) and has_form(self.entries, form).all())

    def is_mostly_zero(self, shown: Forms) -> bool:
        return self._dominant(shown, np.ones(len(self.entries), bool)) == 0

    def options(self, form: Form) -> tuple[bool, ...]:
        """Returns whether the form may be read as shown, the likelier way first."""
        if form == Form.GRAY_PALETTE and (forced := self._gray_palette_way) is not None:
            return (forced,)
        if form == Form.DEEP and not self._may_be_scaled:
            return (False,)
        # A PNG optimizer preserves what is shown. But if all files have one form, the stored numbers serve as well.
        return (False, True) if self.is_alone(form) and form != Form.INVERTED else (True, False)

    def is_doubtful(self, form: Form, shown: Forms) -> bool:
        own, other = has_form(self.entries, form), shown ^ {form}
        numbers, other_numbers = self.numbers(shown), self.numbers(other)
        if len(self.options(form)) == 1 or np.array_equal(numbers, other_numbers):
            return False
        if form == Form.INVERTED:
            return self._looks_like_negative(shown)
        rest = set(numbers[~own].tolist()) - {0}
        if form == Form.DEEP:  # One multiple of 257 may be chance.
            return form in shown and len(self._deep_steps) == 1 and not self._deep_steps <= {255, *rest}
        if self.cost(other) == self.cost(shown):
            return bool(rest)
        # If other masks have several classes, a black and white file may just as well mark only void pixels.
        return form not in shown and set(other_numbers[own].tolist()) <= {0, 255} and len(rest) > 1

    def _looks_like_negative(self, shown: Forms) -> bool:
        """Returns whether the inverted files would share the others' background if they were read the other way."""
        own, other = has_form(self.entries, Form.INVERTED), shown ^ {Form.INVERTED}
        background = None if own.all() else self._dominant(shown, ~own)
        return (
            self.cost(other) == self.cost(shown) and background is not None and self._dominant(other, own) == background
        )

    def _dominant(self, shown: Forms, chosen: Array) -> int | None:
        totals: Counter[int] = Counter()
        for number, count in zip(self.numbers(shown)[chosen].tolist(), self.pixels[chosen].tolist(), strict=True):
            totals[number] += count
        number, count = totals.most_common(1)[0]
        return number if count >= _DOMINANT_SHARE * totals.total() else None

    @cached_property
    def _gray_palette_way(self) -> bool | None:
        """Returns whether gray palettes must be read as shown, or None if the palettes allow both ways."""
        own = self.entries[has_form(self.entries, Form.GRAY_PALETTE)]
        pairs = set(zip(values.numbers_of(own).tolist(), values.colors_of(own)[:, 0].tolist(), strict=True))
        indices, levels = {index for index, _ in pairs}, {level for _, level in pairs}
        if len(levels) < len(pairs) == len(indices):
            return False  # The levels cannot tell the indices apart.
        if all(index == level for index, level in pairs):
            return None
        if len(indices) < len(pairs) or any(0 < level <= HIGHEST_DARK for level in levels):
            return True
        return None

    @cached_property
    def _deep_numbers(self) -> set[int]:
        return set(self.numbers(frozenset())[has_form(self.entries, Form.DEEP)].tolist())

    @property
    def _deep_steps(self) -> set[int]:
        return {number >> 8 for number in self._deep_numbers if number > 255}

    @cached_property
    def _may_be_scaled(self) -> bool:
        """Returns whether the 16-bit numbers may be scaled 8-bit ones. They are not if classes count past 255."""
        if not is_widened(np.array([number for number in self._deep_numbers if number > 255], int)).all():
            return False
        if self.is_alone(Form.DEEP):
            return bool((self._deep_steps - {255}) & self._deep_numbers)
        return 254 not in self.numbers(frozenset([Form.INVERTED, Form.GRAY_PALETTE]))

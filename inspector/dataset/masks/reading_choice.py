"""This module chooses the reading that gives each class one value, however each file was stored."""

from dataclasses import dataclass, field, replace

import numpy as np

from inspector.basics import values
from inspector.basics.decisions import Decision, decided
from inspector.basics.values import INDEXED, INTEGER, LUMA, RGBA, Array, Codes
from inspector.basics.wording import listed
from inspector.dataset.masks.form_choice import HIGHEST_DARK, choose_forms
from inspector.dataset.masks.reading import Reading, drifting_indices, has_moving_colors, is_drifting, is_gray
from inspector.dataset.masks.storage_forms import TITLES, Form, forms_in, has_form, untagged

_CODE = "index-or-color"
_WAYS = {True: "color", False: "index"}
_MOST_COLORS = 4096


@dataclass(frozen=True, eq=False)
class ReadingChoice:
    reading: Reading
    decision: Decision | None = None
    """This is None if the files leave no choice."""
    affected: Codes = field(default_factory=lambda: np.zeros(0, np.int64))
    """These are the entries that the decision is about."""


def choose_reading(entries: Codes, pixels: Codes, answer: str | None = None) -> ReadingChoice:
    """Chooses the reading. The user's `answer` settles the doubtful choices or, if there are none, all of them."""
    answer = None if answer == "each" else answer
    colorful = ~is_gray(values.colors_of(entries))
    has_color_files = bool(colorful[values.kind_of(entries) == RGBA].any())
    tables = entries[~has_form(entries, Form.GRAY_PALETTE)]
    if has_color_files or (has_moving_colors(tables) and answer != "index"):
        only_deep = has_form(entries, Form.DEEP).all()
        forms = ReadingChoice(Reading(shown=frozenset(() if only_deep else forms_in(entries))))
    else:
        forms = _by_form(entries, pixels, answer)
    palettes = _by_palette(entries, forms.reading, has_color_files, answer)
    grays = _gray_among_colors(entries, palettes.reading, answer)
    reading = replace(grays.reading, is_given=answer is not None)
    made = [(choice.decision, choice.affected) for choice in (palettes, forms, grays) if choice.decision]
    if not made:
        return ReadingChoice(reading)
    # One option answers all three, so they are one question.
    telling = [(decision, affected) for decision, affected in made if not decision.sure] or made[:1]
    reason = " ".join(decision.reason for decision, _ in telling)
    return ReadingChoice(reading, replace(telling[0][0], reason=reason), np.concatenate([own for _, own in telling]))


def indices_among_colors(entries: Codes, reading: Reading) -> Array:
    """Marks the entries of gray files that are class indices, where the other files hold colors and no indices."""
    plain = reading.plain(entries)
    levels = _unshared_levels(plain, reading) if reading.has_colors and not reading.alpha else []
    return np.isin(plain, values.encode_all(level for level in levels if 0 < level <= HIGHEST_DARK))


def _by_form(entries: Codes, pixels: Codes, answer: str | None) -> ReadingChoice:
    if not forms_in(entries):
        return ReadingChoice(Reading())
    choice = choose_forms(entries, pixels)
    at_stake = sorted(choice.doubtful) or [form for form in forms_in(entries) if _matters(entries, form)]
    shown = choice.shown
    if answer:
        shown = shown.union(at_stake) if answer == "color" else shown.difference(at_stake)
    if not at_stake:
        return ReadingChoice(Reading(shown=shown))
    ways = {_WAYS[form in shown] for form in at_stake}
    reason = " ".join(_contrast(entries, form, shown) for form in at_stake)
    rest = ~np.logical_or.reduce([has_form(entries, form) for form in at_stake])
    if rest.any():
        reason += f" The others hold {listed(_levels(Reading(shown=shown).values(entries[rest])), 8)}."
    decision = decided(_CODE, ways.pop() if len(ways) == 1 else "each", _WAYS.values(), not choice.doubtful, reason)
    return ReadingChoice(Reading(shown=shown), decision, entries[~rest])


def _matters(entries: Codes, form: Form) -> bool:
    own = entries[has_form(entries, form)]
    differs = Reading().values(own) != Reading(shown=frozenset([form])).values(own)
    is_unscaled = form == Form.DEEP and bool((values.numbers_of(own[~differs]) > 255).any())
    return bool(differs.any()) and not is_unscaled


def _contrast(entries: Codes, form: Form, shown: frozenset[Form]) -> str:
    own = entries[has_form(entries, form)]
    stored, levels = (Reading(shown=way).values(own).tolist() for way in (shown - {form}, shown | {form}))
    pairs = sorted({(values.decode(a), values.decode(b)) for a, b in zip(stored, levels, strict=True) if a != b})
    return f"The {TITLES[form]} show {listed((f'a stored {number} as {level}' for number, level in pairs), 3)}."


def _by_palette(entries: Codes, reading: Reading, has_color_files: bool, answer: str | None) -> ReadingChoice:
    plain = untagged(entries, reading.shown)
    kinds, looks = values.kind_of(plain), values.colors_of(plain)
    drifting, is_indexed = drifting_indices(plain), kinds == INDEXED
    is_sure = has_color_files or not len(drifting) or has_moving_colors(plain)
    # Gray files that hold small numbers suggest that the indices are the labels, and the colors only for display.
    numbers = set(values.numbers_of(plain[kinds == INTEGER]).tolist()) - {0, 255}
    has_index_files = bool(numbers) and max(numbers) <= HIGHEST_DARK
    goes_by_color = bool(len(drifting)) and (is_sure or not has_index_files)
    by_look = has_color_files or (goes_by_color if answer is None or not len(drifting) else answer == "color")
    is_only_choice = not (reading.shown or forms_in(entries))
    by_look |= answer == "color" and is_only_choice and bool(is_indexed.any())
    alpha = len(values.distinct(looks[(kinds == RGBA) | (by_look & is_indexed), 3])) > 1
    if by_look or alpha:
        reading = replace(reading, by_look=True, gray=bool(is_gray(looks).all()) and not alpha, alpha=alpha)
    if not is_indexed.any() or not (len(drifting) or is_only_choice):
        return ReadingChoice(reading)
    if has_color_files or alpha:
        return ReadingChoice(reading, decided(_CODE, "color", (), True, "Some masks have colors and no indices."))
    if len(drifting):
        reason = f"These indices change their color from file to file: {listed(drifting.tolist(), 8)}."
        reason += " Some colors change their index too." if is_sure else " Each color has one index only."
    else:
        reason = "All masks agree on the color of each index."
    affected = entries[is_drifting(plain)]
    return ReadingChoice(reading, decided(_CODE, _WAYS[by_look], _WAYS.values(), is_sure, reason), affected)


def _gray_among_colors(entries: Codes, reading: Reading, answer: str | None) -> ReadingChoice:
    """Links the levels of gray files to the colors of other files, by palette index or by brightness."""
    plain = reading.plain(entries)
    colored = values.distinct(plain[values.kind_of(plain) != INTEGER])
    if reading.alpha and (levels := _unshared_levels(plain, reading)):
        reason = (
            f"Some masks have transparent pixels. The gray ones hold {listed(levels, 8)}, which will be other classes."
        )
        affected = entries[np.isin(plain, values.encode_all(levels))]
        return ReadingChoice(reading, decided(_CODE, "color", (), False, reason), affected)
    if reading.alpha or len(colored) > _MOST_COLORS or is_gray(values.colors_of(colored)).all():
        return ReadingChoice(reading)
    unshared = [level for level in _unshared_levels(plain, reading) if level > 0]
    if not unshared:
        return ReadingChoice(reading)
    affected = entries[np.isin(plain, values.encode_all(unshared))]
    holds = f"The gray masks hold {listed(unshared, 8)}"
    indexed = colored[values.kind_of(colored) == INDEXED]
    by_index = dict(zip(values.numbers_of(indexed).tolist(), indexed.tolist(), strict=True))
    if reading.by_look and not len(drifting_indices(indexed)) and by_index.keys() >= set(unshared):
        aliases = tuple((values.encode(index), code) for index, code in by_index.items())
        decision = decided(_CODE, "color", (), True, f"{holds}, whose colors the palette files give.")
        return ReadingChoice(replace(reading, aliases=aliases), decision, affected)
    aliases = _by_brightness(unshared, colored)
    if len(aliases) == len(unshared) and max(unshared) > HIGHEST_DARK:
        reason = f"{holds}: the brightness of colors in the other masks, as a conversion to gray gives it."
        decision = decided(_CODE, answer or "color", _WAYS.values(), len(aliases) > 1, reason)
        return ReadingChoice(reading if answer == "index" else replace(reading, aliases=aliases), decision, affected)
    if reading.by_look and min(unshared) > HIGHEST_DARK:
        reason = f"{holds}, which no color mask does. Each such level becomes a class of its own."
        return ReadingChoice(reading, decided(_CODE, "color", (), False, reason), affected)
    return ReadingChoice(reading)


def _unshared_levels(plain: Codes, reading: Reading) -> list[int]:
    """Returns the levels that only gray files hold."""
    is_level = values.kind_of(plain) == INTEGER
    if not is_level.any():
        return []
    listed_values = replace(reading, aliases=()).values(plain)
    return _levels(plain[is_level & ~np.isin(listed_values, listed_values[~is_level])])


def _by_brightness(levels: list[int], colored: Codes) -> tuple[tuple[int, int], ...]:
    """Pairs each level with the one color that has its brightness, if there is exactly one."""
    looks = values.colors_of(colored)[:, :3]
    matches = ((level, np.abs(looks @ LUMA - level) <= 1) for level in levels[:256])
    return tuple(
        (values.encode(level), int(colored[fits][0]))
        for level, fits in matches
        if len(np.unique(looks[fits], axis=0)) == 1
    )


def _levels(codes: Codes) -> list[int]:
    return values.distinct(values.numbers_of(codes)).tolist()

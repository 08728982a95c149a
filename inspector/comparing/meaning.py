"""This module decides what the predictions' values mean. Each possible meaning is a palette for the predictions."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from inspector.basics import values
from inspector.basics.advice import Advice, joined
from inspector.basics.decisions import Decision, decided
from inspector.basics.errors import InspectorError
from inspector.basics.values import INTEGER, Array, Value
from inspector.basics.wording import listed
from inspector.dataset.structure.files import evenly_spaced
from inspector.labeling.context import Context
from inspector.labeling.coverage import Coverage
from inspector.palette import UNMAPPED, Palette
from inspector.palette.adapting import foreground
from inspector.scanning import Scan

THRESHOLD, OVERLAP = "threshold", "overlap"
_FROM_1 = "from-1"
_NOUNS = {
    "indices": "as class indices",
    _FROM_1: "as class indices counted from 1",
    "stored": "as the dataset's stored values",
    "colors": "as the classes' colors",
    "bgr": "as the classes' colors with red and blue swapped",
    THRESHOLD: "cut at 128",
    OVERLAP: "with each value as the class that it overlaps best",
}
_PROBED_SAMPLES = 2000
_HALF = 128
_FEWEST_TELLING = 20
_TELLING_RATIO = 10
_SUSPICIOUS_SHARE = 0.5
"""The numbering is in doubt if another one would mend this share of the wrong pixels."""


@dataclass(frozen=True, eq=False)
class _Meaning:
    name: str
    coverage: Coverage
    known: float
    """The palette knows this share of the pixels that are neither 0 nor black."""
    hits: Array
    """This marks the probed points at which the prediction is then right."""


def choose_meaning(context: Context, predicted: Scan, answer: str | None) -> tuple[Coverage, Decision]:
    """Returns the predictions' scan through the palette that turns their values into the labels' classes."""
    entries, labels = _probed_points(context, predicted)
    telling = predicted.census.pixels * (foreground(predicted.census) & ~predicted.census.noise)
    meanings = {}
    for name, palette in _palettes(context, predicted, entries, labels).items():
        coverage = Coverage(predicted, palette)
        known = telling[coverage.indices != UNMAPPED].sum() / telling.sum() if telling.any() else 1
        meanings[name] = _Meaning(name, coverage, known, coverage.indices[entries] == labels)
    if answer and answer not in meanings:
        raise InspectorError(
            f"A threshold needs two classes, and gray levels up to 255. Choose from: {listed(meanings)}."
        )
    overlap = meanings[OVERLAP]
    unfit = (OVERLAP, _FROM_1) if 0 in predicted.census.pixels_by_value else (OVERLAP,)
    fitting = [one for one in meanings.values() if one.known >= 0.5 and one.name not in unfit]
    # Overlap flatters any prediction, so it is only the last resort.
    best = max(fitting, key=lambda one: (one.hits.sum(), one.known), default=overlap)
    rivals = [one for one in fitting if _differ(one, best) and one.known >= best.known]
    is_misnumbered = _mends_much(overlap, best)
    is_sure = best is not overlap and not is_misnumbered and all(_is_refuted(one, best) for one in rivals)
    chosen = meanings[answer] if answer else best
    shown = [best, *rivals, *([overlap] if is_misnumbered else []), chosen]
    reason = _reason(context, list(dict.fromkeys(shown)), is_misnumbered or best is overlap)
    others = [one.name for one in (*fitting, overlap) if _differ(one, chosen)]
    return chosen.coverage, decided("prediction-values", chosen.name, others, is_sure, reason)


def _probed_points(context: Context, predicted: Scan) -> tuple[Array, Array]:
    """Returns the predicted entry and the labelled class at a grid of points in each sample. No file is read."""
    entries, labels = [np.zeros(0, np.intp)], [np.zeros(0, np.int64)]
    scan, indices = context.scan, context.coverage.match.indices
    for sample, _, own in evenly_spaced(list(predicted), _PROBED_SAMPLES):
        for position in scan.dataset.positions([sample.image]):
            if own and not own.error and (label := scan.masks[position]) and not label.error:
                entries.append(np.searchsorted(predicted.census.entries, own.entries)[own.sketch].ravel())
                labels.append(indices[np.searchsorted(scan.census.entries, label.entries)][label.sketch].ravel())
    all_entries, all_labels = np.concatenate(entries), np.concatenate(labels)
    counts = np.isin(all_labels, list(context.choice.palette.by_index)) & ~predicted.census.noise[all_entries]
    return all_entries[counts], all_labels[counts]


def _palettes(context: Context, predicted: Scan, entries: Array, labels: Array) -> dict[str, Palette]:
    palette, census = context.choice.palette, predicted.census
    colors = _colors(context)
    mappings: dict[str, Mapping[Value, int]] = {
        "indices": {index: index for index in (*palette.by_index, palette.ignore_index)},
        "stored": palette.mapping,
        _FROM_1: {index + 1: index for index in palette.by_index},
        "colors": colors,
        "bgr": {color[::-1]: index for color, index in colors.items() if isinstance(color, tuple)},  # As OpenCV writes.
    }
    has_light = values.encode(_HALF) <= census.reading.values(census.entries).max()
    if len(palette.classes) == 2 and census.reading.gray and has_light:
        mappings[THRESHOLD] = {level: palette.classes[level >= _HALF].index for level in range(256)}
    mappings[OVERLAP] = _by_overlap(census.reading.values(census.entries)[entries], labels)
    return {name: _with_values(palette, mapping) for name, mapping in mappings.items()}


def _colors(context: Context) -> dict[Value, int]:
    """Maps the colors that the dataset's masks show to their classes, and then those that the palette shows."""
    census, indices = context.scan.census, context.coverage.match.indices
    colors: dict[Value, int] = {label.color: label.index for label in reversed(context.choice.palette.classes)}
    shown = np.flatnonzero((values.kind_of(census.entries) != INTEGER) & (indices != UNMAPPED))
    shown = shown[np.argsort(census.pixels[shown])]  # Of two classes with one color, the larger keeps it.
    looks = values.colors_of(values.without_tags(census.entries[shown]))[:, :3]
    return colors | dict(zip(map(tuple, looks.tolist()), indices[shown].tolist(), strict=True))


def _by_overlap(codes: Array, labels: Array) -> dict[Value, int]:
    """Maps each value to the class with which it has the highest IoU."""
    present, slots, value_sizes = np.unique(codes, return_inverse=True, return_counts=True)
    class_sizes = np.bincount(labels, minlength=1)
    pairs, shared = np.unique(slots * len(class_sizes) + labels, return_counts=True)
    slots, indices = np.divmod(pairs, len(class_sizes))
    best_last = np.argsort(shared / (value_sizes[slots] + class_sizes[indices] - shared))
    return dict(zip(map(values.decode, present[slots[best_last]]), indices[best_last].tolist(), strict=True))


def _with_values(palette: Palette, mapping: Mapping[Value, int]) -> Palette:
    by_index = defaultdict(list)
    for value, index in mapping.items():
        by_index[index].append(value)
    classes = tuple(replace(label, values=tuple(by_index[label.index])) for label in palette.classes)
    return Palette(classes, tuple(by_index[palette.ignore_index]), palette.ignore_index)


def _differ(first: _Meaning, second: _Meaning) -> bool:
    is_class = ~first.coverage.scan.census.noise
    return not np.array_equal(first.coverage.indices[is_class], second.coverage.indices[is_class])


def _is_refuted(rival: _Meaning, best: _Meaning) -> bool:
    won, lost = np.count_nonzero(best.hits & ~rival.hits), np.count_nonzero(rival.hits & ~best.hits)
    return bool(won >= _FEWEST_TELLING and won >= _TELLING_RATIO * lost)


def _mends_much(overlap: _Meaning, best: _Meaning) -> bool:
    gain = overlap.hits.sum() - best.hits.sum()
    return bool(gain >= max(_FEWEST_TELLING, _SUSPICIOUS_SHARE * np.count_nonzero(~best.hits)))


def _reason(context: Context, meanings: list[_Meaning], fits_badly: bool) -> str:
    coverage = meanings[0].coverage
    census = coverage.scan.census.without_noise()
    held = listed(sorted(census.pixels_by_value, key=values.encode), 6, "; ", values.spelled)
    reason = f"The predictions hold {held}."
    if meanings[0].name == OVERLAP:
        reason += " Most of these are no class index, stored value or class color."
    if len(meanings[0].hits):
        shares = ", and ".join(f"{one.hits.mean():.0%} {_NOUNS[one.name]}" for one in meanings)
        reason += f" Of the labelled pixels, they match about {shares}."
    for overlap in (one for one in meanings if one.name == OVERLAP):
        classes = (label for label in overlap.coverage.palette.classes if label.values)
        pairs = (f"{values.spelled(value)} → {label.name}" for label in classes for value in label.values)
        reason += f" Overlap gives {listed(pairs, 6, '; ')}."
    if fits_badly and not context.choice.given and (preset := context.choice.suggestion):
        advice = Advice(f"add --palette {preset.name}", "choose that preset")
        return joined(reason, f" If the model predicts the classes of {preset.name}, ", advice, ".")
    return reason

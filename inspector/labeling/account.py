"""Gathers all guesses about a dataset, and all files that are not used. Every command reports this."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from inspector.basics import values
from inspector.basics.decisions import Decision, decided, settled
from inspector.basics.values import Array
from inspector.basics.wording import counted, listed
from inspector.dataset import Dataset
from inspector.dataset.corrections import ORIENTATIONS, Corrections
from inspector.dataset.image import mask_tells, orientation_for
from inspector.dataset.masks.reading import has_moving_colors
from inspector.dataset.unused import Unused
from inspector.palette import UNMAPPED, PaletteChoice
from inspector.palette.census import Match
from inspector.palette.white import meaning_in
from inspector.scanning import Scan

MOST_DOUBTFUL_NOISE = 5
"""Blending leaves many odd values. Up to this many could instead be thin classes, so the user is asked."""


@dataclass(frozen=True)
class Account:
    decisions: tuple[Decision, ...] = ()
    unused: Unused = field(default_factory=Unused)

    @property
    def unsure(self) -> tuple[Decision, ...]:
        return tuple(decision for decision in self.decisions if not decision.sure)

    def without(self, dataset: Dataset, left_out: Mapping[str, str]) -> "Account":
        """Adds the files of the samples whose images are left out, each with its image's reason."""
        samples = (sample for sample in dataset.samples if sample.image in left_out)
        reasons = {path: left_out[sample.image] for sample in samples for path in sample.ids}
        return replace(self, unused=self.unused.joined(Unused(reasons)))

    def to_json(self) -> dict[str, Any]:
        return {"decisions": [decision.to_json() for decision in self.decisions], "unused": self.unused.to_json()}


def account_of(scan: Scan, choice: PaletteChoice, corrections: Corrections) -> Account:
    """Gathers the decisions and the unused files. The scan must still have the excluded samples."""
    dataset, match = scan.dataset, scan.census.match(choice.palette)
    on_pixels = (
        *_on_reading(scan, choice, match),
        *_on_noise(scan, choice, match),
        *_on_objects(scan),
        *choice.decisions,
        *_on_guessed_255(scan, choice, corrections),
    )
    decisions = (*dataset.decisions, *settled(on_pixels, dataset.source), *_on_orientation(scan, corrections))
    excluded = corrections.excluded_files(dataset)
    left_out = (path for sample in dataset.samples if sample.image in excluded for path in sample.ids)
    label_maps = [choice.label_map.path] if choice.label_map and choice.label_map.fits else []
    return Account(decisions, dataset.unused.without(label_maps).plus("it is excluded", left_out))


def _holders(scan: Scan, chosen_entries: Array) -> list[str]:
    return scan.mask_files(scan.occurrences.holders(chosen_entries))


def _on_reading(scan: Scan, choice: PaletteChoice, match: Match) -> Iterator[Decision]:
    census, decision = scan.census, scan.counted.reading.decision
    if decision is None:
        return
    is_affected = np.isin(census.entries, scan.counted.reading.affected)
    decision = replace(decision, files=tuple(_holders(scan, is_affected)))
    if match.reading != census.reading:
        way = "color" if match.reading.shown - census.reading.shown else "index"
        reason = f"{decision.reason} The palette has classes for more pixels that way."
        decision = decided(decision.code, way, decision.answers, True, reason, decision.files)
    elif census.matches_drifting_indices(match).any():
        is_sure = not has_moving_colors(match.reading.plain(census.entries))
        reason = f"{decision.reason} The palette names indices."
        decision = decided(decision.code, "index", ("index", "color"), is_sure, reason, decision.files)
    elif census.reading.has_colors and (choice.given or choice.is_label_map):
        decision = replace(decision, sure=True)  # A wrong reading would leave values without a class.
    yield decision


def _on_noise(scan: Scan, choice: PaletteChoice, match: Match) -> Iterator[Decision]:
    """Yields the decision on odd values. One that a given palette or a label map names is a class."""
    census, answer = scan.census, scan.dataset.source.odd_values
    listed_values = census.reading.values(census.entries)
    is_stray = np.isin(listed_values, values.encode_all(scan.shapes.strays if scan.is_white_a_class else ()))
    is_odd = scan.counted.suspected | is_stray
    if choice.given or choice.is_label_map:
        is_odd &= (match.indices == UNMAPPED) & scan.counted.suspected
    if not is_odd.any():
        return
    odd, holders = values.distinct(listed_values[is_odd]), scan.occurrences.holders(is_odd)
    names = listed((values.spelled(values.decode(code)) for code in odd[:MOST_DOUBTFUL_NOISE].tolist()), separator="; ")
    names = names if len(odd) <= MOST_DOUBTFUL_NOISE else f"{len(odd):,} values"
    where = f"{counted(int(census.pixels[is_odd].sum()), 'pixel')} in {counted(len(holders), 'mask')}"
    is_lossy = any((header := scan.headers(at)[1]) and header.lossy for at in holders.tolist())
    if not scan.counted.suspected.any():
        chosen, is_sure, reason = "class", False, f"Only {where} hold {names}."
    elif is_lossy:
        chosen, is_sure, reason = "noise", True, f"Lossy saving left {names}, on {where}."
    else:
        reason = f"{where} hold {names}, only along borders and between the values on either side."
        chosen, is_sure = "noise", len(odd) > MOST_DOUBTFUL_NOISE
    yield decided("noise-or-class", answer or chosen, ("noise", "class"), is_sure, reason, scan.mask_files(holders))


def _on_objects(scan: Scan) -> Iterator[Decision]:
    """Yields the decisions on overlaps and on crowds, where any mask has them."""
    source, categories = scan.dataset.source, scan.dataset.categories
    drawn = (
        [(sample.annotation_id, mask.drawn) for sample, _, mask in scan if mask and mask.drawn] if categories else []
    )
    if categories and (hidden := {own: facts.hidden_pixels for own, facts in drawn if facts.hidden_pixels}):
        default = "format" if categories.has_own_order else "smallest-on-top"
        answers = (default, "smallest-on-top", "file-order", "ignore")
        reason = f"Objects of different classes overlap in {counted(len(hidden), 'image')}. The format "
        reason += "says which lies on top." if categories.has_own_order else "does not say which lies on top."
        worst_first = sorted(hidden, key=hidden.__getitem__, reverse=True)
        yield decided("overlaps", source.overlaps or default, answers, categories.has_own_order, reason, worst_first)
    if crowds := {own: facts.crowds for own, facts in drawn if facts.crowds}:
        reason = f"There {'is' if sum(crowds.values()) == 1 else 'are'} {counted(sum(crowds.values()), 'crowd')}. "
        reason += "A crowd is many objects of one class, with one outline."
        yield decided("crowd", source.crowd or "class", ("class", "ignore"), True, reason, crowds)


def _on_guessed_255(scan: Scan, choice: PaletteChoice, corrections: Corrections) -> Iterator[Decision]:
    """Yields the question about 255 for as long as an edited palette follows the guess. A rename is no answer."""
    white = scan.white if corrections.guessed_255 and choice.given and not choice.decisions else None
    if white and meaning_in(choice.palette, white.value) == white.decision.chosen:
        yield white.decision


def _on_orientation(scan: Scan, corrections: Corrections) -> Iterator[Decision]:
    dataset = scan.dataset
    tagged = [
        (sample.image, image.header, mask.header if mask else None)
        for sample, image, mask in scan
        if image.header and image.header.orientation > 1
    ]
    if not tagged:
        return
    reason = f"An EXIF tag turns or mirrors {counted(len(tagged), 'image')}."
    untold = [path for path, image, mask in tagged if not mask_tells(image, mask)]
    if not untold:
        turned = sum(orientation_for(image, mask, None) > 1 for _, image, mask in tagged)
        reason += f" Their masks fit only one way: {turned:,} turned, and {len(tagged) - turned:,} as stored."
        yield decided("orientation", "exif" if turned else "stored", (), True, reason)
    elif dataset.has_annotations:
        reason += f" For {len(untold):,} of them, the {dataset.partner} could fit either way."
        is_sure = corrections.orientation is not None
        yield decided("orientation", corrections.orientation or "stored", ORIENTATIONS, is_sure, reason, untold)
    else:
        reason += " No label depends on which way is up."
        yield decided("orientation", corrections.orientation or "stored", ORIENTATIONS, True, reason, untold)

"""This module pairs one series of images with one series of masks, by name and never by position."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, product, starmap

from inspector.basics.decisions import NONE, Decision, decided
from inspector.basics.wording import counted
from inspector.dataset.structure.files import File, evenly_spaced
from inspector.dataset.structure.keys import RULES, Keys, Rule, cross_numbers, place_keys, rules_for
from inspector.dataset.structure.origins import Origins
from inspector.dataset.structure.words import hints, tokens
from inspector.storage import folded, relative

Bucket = tuple[list[File], list[File]]

_RIVAL_SHARE = 0.9
_EXAMINED_PAIRS = 200


@dataclass
class Pairing:
    pairs: list[tuple[File, File]] = field(default_factory=list)
    ambiguous: list[Bucket] = field(default_factory=list)
    rule: str = RULES[0]
    """This is the loosest rule that any pair needed."""
    doubt: str | None = None

    def __len__(self) -> int:
        return len(self.pairs) + len(self.ambiguous)

    def __add__(self, other: "Pairing") -> "Pairing":
        rule = max(self.rule, other.rule, key=RULES.index)
        return Pairing(self.pairs + other.pairs, self.ambiguous + other.ambiguous, rule, self.doubt or other.doubt)

    def without_guesses(self) -> "Pairing":
        """Drops pairs such as `cat_7` with `dog_7`, if most masks carry their image's whole name."""
        partial_names = [(image, mask) for image, mask in self.pairs if not set(image.tokens) <= set(mask.tokens)]
        if not 0 < len(partial_names) < len(self.pairs) / 2:
            return self
        place = {(image.split, image.folders) for image, mask in set(self.pairs).difference(partial_names)}
        guesses = {
            (image, mask)
            for image, mask in partial_names
            if (image.split, image.folders) in place and not all(map(hints, set(mask.tokens).difference(image.tokens)))
        }
        return replace(self, pairs=[both for both in self.pairs if both not in guesses])

    def sorted_pairs(self) -> list[tuple[File, File]]:
        return sorted(self.pairs, key=lambda both: both[0].path)

    def ambiguous_paths(self) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(file.path for side in bucket for file in side) for bucket in self.ambiguous)

    def unpaired(self, files: Iterable[File]) -> tuple[str, ...]:
        """Returns the sorted paths of the files that have no partner."""
        taken = self.files(0) | self.files(1)
        return tuple(sorted(file.path for file in files if file not in taken))

    def files(self, side: int) -> set[File]:
        """Returns the images (0) or the masks (1) that have one or more partners."""
        return {pair[side] for pair in self.pairs} | {file for bucket in self.ambiguous for file in bucket[side]}


def pair(
    images: Sequence[File],
    masks: Sequence[File],
    origins: Origins | None = None,
    loosest: str = RULES[-1],
    exact: bool = False,
) -> Pairing:
    """Tries the rules from strict to loose, and takes a looser one only if it pairs more files.

    Where these files are a part of a dataset, `origins` must be those of the whole.
    """
    places, origins = place_keys(images, masks), origins or Origins(images, masks)
    most = min(len(images), len(masks))
    best = Pairing()
    for rule in rules_for(images, masks, places):
        # If half of the files pair by name, the rest would share a number only by chance.
        is_needless = "number" in rule.name and "number" not in best.rule and len(best.pairs) >= most / 2
        if is_needless or RULES.index(rule.name) > RULES.index(loosest):
            break
        pairing = _pair_by(images, masks, rule, places, origins)
        is_better = len(pairing) >= len(best) and (len(pairing.pairs) > len(best.pairs) or not best)
        if pairing and is_better and len(pairing.pairs) >= rule.least_share * most:
            best = pairing
            if rule.rival and _pairs_otherwise(
                _pair_by(images, masks, replace(rule, keys=rule.rival), places, origins), best
            ):
                best.doubt = "Folder and name would pair in the other order too, and with other masks."
        if exact or len(best.pairs) == most:
            break
    if best.pairs and origins.are_meaningless:
        best.doubt = "Many images and their masks lie in folders of different names, though no name repeats."
    elif len(images) == len(masks) > len(best.pairs) > 0 and _is_shifted(best, images, masks):
        best.doubt = "One side counts from 0 and the other from 1, so every pair may be one apart."
    return best


def _is_shifted(pairing: Pairing, images: Sequence[File], masks: Sequence[File]) -> bool:
    """Returns whether one side has only number 0 left over, and the other the number after the last pair."""

    def last_numbers(files: Iterable[File]) -> set[str]:
        return {next(filter(str.isdigit, reversed(file.tokens)), "") for file in files}

    left = [last_numbers(set(files) - pairing.files(side)) for side, files in enumerate((images, masks))]
    paired = last_numbers(pairing.files(0))
    if {"0"} not in left or "0" in paired or "" in paired:
        return False
    return str(max(map(int, paired)) + 1) in left[1 - left.index({"0"})]


def _pairs_otherwise(rival: Pairing, best: Pairing) -> bool:
    return len(rival.pairs) >= _RIVAL_SHARE * len(best.pairs) and not set(rival.pairs) <= set(best.pairs)


def _pair_by(images: Sequence[File], masks: Sequence[File], rule: Rule, places: Keys, origins: Origins) -> Pairing:
    pairing = Pairing(rule=rule.name, doubt=rule.doubt)
    for name, bucket in _buckets((list(images), list(masks)), rule.keys).items():
        if len(bucket[0]) == len(bucket[1]) == 1 and name:
            pairing.pairs.append((bucket[0][0], bucket[1][0]))
        elif all(bucket):
            _pair_namesakes(bucket, bool(name), places, origins, pairing)

    def may_pair(image: File, mask: File) -> bool:
        is_one_origin = _may_share_split(image, mask) and origins.agree(image, mask)
        return is_one_origin and rule.allows(image, mask) and not cross_numbers(image, mask)

    pairing.pairs = [both for both in pairing.pairs if may_pair(*both)]
    pairing.ambiguous = [bucket for bucket in pairing.ambiguous if any(starmap(may_pair, product(*bucket)))]
    return pairing


def _pair_namesakes(bucket: Bucket, has_name: bool, places: Keys, origins: Origins, pairing: Pairing) -> None:
    """Pairs files with the same key by their splits and folders, as far as both sides have those."""
    by_split = all(any(file.split for file in side) for side in bucket)
    depths = [{len(origins.of(file)) for file in side} for side in bucket]
    by_origin = max(depths[0]) == max(depths[1]) > 0

    def origin(file: File) -> Hashable:
        return (by_split and file.split, by_origin and frozenset(origins.of(file)))

    for group in filter(all, _buckets(bucket, (origin, origin)).values()):
        is_settled = by_origin and len(group[0]) == len(group[1]) == 1
        by_place = not has_name or all(any(map(place, side)) for place, side in zip(places, group, strict=True))
        subgroups = _buckets(group, places).values() if by_place and not is_settled else [group]
        for images, masks in filter(all, subgroups):
            if has_name or places[0](images[0]) or all(map(hints, images[0].tokens + masks[0].tokens)):
                _pair_in_place((images, masks), pairing)


def _pair_in_place(bucket: Bucket, pairing: Pairing) -> None:
    """Pairs files with the same key and folder by their exact spelling, as with `a` and `A`, or `1` and `01`."""
    images, masks = bucket
    if len(images) == len(masks) == 1:
        pairing.pairs.append((images[0], masks[0]))
        return
    spellings: tuple[Callable[[File], Hashable], ...] = (
        lambda file: folded(file.stem),
        lambda file: file.stem,
        lambda file: tuple(re.findall(r"\d+", file.stem)) or file.path,
    )
    for spelling in spellings:
        parts = [part for part in _buckets(bucket, (spelling, spelling)).values() if all(part)]
        if parts and all(len(part[0]) == len(part[1]) == 1 for part in parts):
            pairing.pairs += [(part[0][0], part[1][0]) for part in parts]
            return
    pairing.ambiguous.append(bucket)


def _may_share_split(image: File, mask: File) -> bool:
    return image.split == mask.split or None in (image.split, mask.split)


def _buckets(sides: Bucket, keys: Sequence[Callable[[File], Hashable]]) -> dict[Hashable, Bucket]:
    buckets: dict[Hashable, Bucket] = defaultdict(lambda: ([], []))
    for side in (0, 1):
        for file in sides[side]:
            buckets[keys[side](file)][side].append(file)
    return buckets


def pairing_decision(root: str, pairing: Pairing) -> Decision:
    """Reports a pairing as a decision, with any reason to doubt it."""
    pairs = pairing.sorted_pairs()
    if not pairs:
        return decided("pairing", pairing.rule, [NONE], True, "Every name fits more than one file.")
    apart = ((both, doubt) for both in evenly_spaced(pairs, _EXAMINED_PAIRS) if (doubt := _named_apart(*both)))
    doubts = chain(apart, ((both, "Most other pairs have the very same name.") for both in _named_oddly(pairs)))
    example, doubt = (pairs[0], pairing.doubt) if pairing.doubt else next(doubts, (pairs[0], None))
    image, partner = (relative(file.path, root) for file in example)
    reason = f"{image} pairs with {partner}, and so on for {counted(len(pairs), 'sample')}."
    if doubt:
        files = (example[0].path, *(own.path for own, _ in pairs))
        return decided("pairing", pairing.rule, [NONE], False, f"{reason} {doubt}", files)
    return decided("pairing", pairing.rule, [NONE], True, reason)


def _named_oddly(pairs: list[tuple[File, File]]) -> list[tuple[File, File]]:
    """Returns pairs such as `6_flip` with `6`, or `7` with `07` where `1` and `01` are two samples."""
    odd = [(image, partner) for image, partner in pairs if image.stem != partner.stem]
    if not 0 < len(odd) < len(pairs) / 2:
        return []
    exact = [(os.path.dirname(image.path), image.tokens) for image, partner in pairs if image.stem == partner.stem]
    folders, spelling_counts = {folder for folder, _ in exact}, len(set(exact)) < len(exact)

    def is_odd(image: File, partner: File) -> bool:
        if image.tokens == partner.tokens:
            return spelling_counts
        return not all(map(hints, set(image.tokens).difference(partner.tokens)))

    return [both for both in odd if os.path.dirname(both[0].path) in folders and is_odd(*both)]


def _named_apart(image: File, partner: File) -> str | None:
    """Returns a question if two files differ in a name such as `p1` and `p2`, which may be two patients."""
    if not all(any(map(hints, file.folders)) for file in (image, partner)):
        return None
    own, other = _own_names(image, partner), _own_names(partner, image)
    return f"Is {own[0]} the same patient, video or source as {other[0]}?" if own and other else None


def _own_names(file: File, other: File) -> list[str]:
    """Returns the folders, and the first word of the name, that name no role and that the other file lacks."""
    known = {*other.tokens, *(token for name in other.folders for token in tokens(name))}
    first_word = [word for word in file.tokens[:1] if not word.isdigit()]
    return [name for name in (*file.folders, *first_word) if not hints(name) and not known.issuperset(tokens(name))]

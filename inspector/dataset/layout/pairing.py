"""Pairs one series of images with one of masks, by name and never by position."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from operator import itemgetter

from inspector.dataset.layout.files import File, spread
from inspector.dataset.layout.words import Tokens, folded, hints, split_in, tokens

Key = Callable[[File], Tokens]
Bucket = tuple[list[File], list[File]]

_CONSTANT_SHARE = 0.8
_LOOSE_SHARE = 0.6


@dataclass
class Pairing:
    pairs: list[tuple[File, File]] = field(default_factory=list)
    ambiguous: list[Bucket] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.pairs) + len(self.ambiguous)

    def __add__(self, other: "Pairing") -> "Pairing":
        return Pairing(self.pairs + other.pairs, self.ambiguous + other.ambiguous)

    def without_guesses(self) -> "Pairing":
        """Where most masks carry their image's whole name, `dog_7` is not the mask of `cat_7`."""
        partial_names = [(image, mask) for image, mask in self.pairs if not set(image.tokens) <= set(mask.tokens)]
        if not 0 < len(partial_names) < len(self.pairs) / 2:
            return self
        place = {(image.split, image.folders) for image, mask in set(self.pairs).difference(partial_names)}
        guesses = {
            (image, mask)
            for image, mask in partial_names
            if (image.split, image.folders) in place and not all(map(hints, set(mask.tokens).difference(image.tokens)))
        }
        return Pairing([both for both in self.pairs if both not in guesses], self.ambiguous)

    def files(self, side: int) -> set[File]:
        """The images (0) or the masks (1) that have a partner, or several."""
        return {pair[side] for pair in self.pairs} | {file for bucket in self.ambiguous for file in bucket[side]}


def pair(images: Sequence[File], masks: Sequence[File], exact: bool = False) -> Pairing:
    """Tries ever looser readings of the names. A looser one must pair more to be taken."""
    places = _place_keys(images, masks)
    most = min(len(images), len(masks))
    best = Pairing()
    for keys, least_share in _name_keys(images, masks, places):
        if keys[0] is _numbers and len(best.pairs) >= most / 2:
            break  # The names have shown how they pair. Those left over only share a number by chance.
        pairing = _pair_by(images, masks, keys, places)
        is_better = len(pairing) >= len(best) and (len(pairing.pairs) > len(best.pairs) or not best)
        if is_better and len(pairing.pairs) >= least_share * most:
            best = pairing
        if exact or len(best.pairs) == most:
            break
    return best


def _name_keys(
    images: Sequence[File], masks: Sequence[File], places: tuple[Key, Key]
) -> Iterator[tuple[tuple[Key, Key], float]]:
    """Keys for both sides, each with the share of files that it must pair to be believed."""

    def whole(file: File) -> Tokens:
        return file.tokens

    yield (whole, whole), 0
    names = [[file.tokens for file in spread(files, 2000)] for files in (images, masks)]
    used = [{token for file in files for token in file.tokens} for files in (images, masks)]
    constant = [_constant(side) for side in names]
    one_sided = [
        Counter(
            {
                token: 9
                for name in names[side]
                for token in name
                if _is_role(token, constant[side]) and token not in used[1 - side]
            }
        )
        for side in (0, 1)
    ]
    surplus = [one_sided[side] | (constant[side] - constant[1 - side]) for side in (0, 1)]
    plain, trimmed = (_without(one_sided[0]), _without(one_sided[1])), (_without(surplus[0]), _without(surplus[1]))
    yield plain, 0
    if not all(any(map(str.isdigit, side)) for side in surplus) or min(len(images), len(masks)) > 1:
        yield trimmed, 0
    yield (
        (lambda file: places[0](file) + plain[0](file), lambda file: places[1](file) + plain[1](file)),
        _LOOSE_SHARE,
    )
    yield (_numbers, _numbers), _LOOSE_SHARE
    for pick in (partial(max, key=len), itemgetter(-1), itemgetter(0)):
        yield (partial(_one_number, pick), partial(_one_number, pick)), _LOOSE_SHARE


def _is_role(token: str, constant: Counter[str]) -> bool:
    return not token.isdigit() and bool(token in constant or hints(token) or split_in(token))


def _constant(names: Sequence[Tokens]) -> Counter[str]:
    """The tokens that nearly all names have, each as often as all of those have it."""
    carriers = Counter(token for name in names for token in set(name))
    common = [
        token
        for token, count in carriers.items()
        if count >= (_CONSTANT_SHARE if token.isdigit() else _LOOSE_SHARE) * len(names)
    ]
    return Counter({token: min(name.count(token) for name in names if token in name) for token in common})


def _dropped(name: Tokens, surplus: Counter[str]) -> Tokens:
    """Drops from the end, where suffixes are."""
    kept, left = [], dict(surplus)
    for token in reversed(name):
        if left.get(token):
            left[token] -= 1
        else:
            kept.append(token)
    return tuple(reversed(kept))


def _without(surplus: Counter[str]) -> Key:
    return lambda file: _dropped(file.tokens, surplus)


def _numbers(file: File) -> Tokens:
    return tuple(token for token in file.tokens if token.isdigit()) or (file.path,)


def _one_number(pick: Callable[[list[str]], str], file: File) -> Tokens:
    digits = re.findall(r"\d+", file.stem)
    return tokens(pick(digits)) if digits else (file.path,)


def _place_keys(images: Sequence[File], masks: Sequence[File]) -> tuple[Key, Key]:
    """A file's folders, less what all of its side have: what is left tells groups of samples apart."""
    flat = cache(lambda folders: tuple(token for name in folders for token in tokens(name)))
    places = [[flat(folders) for folders in dict.fromkeys(file.folders for file in files)] for files in (images, masks)]
    constant = [_in_all(side) for side in places]

    def key(side: int) -> Key:
        # With one folder alone, a word is only this side's if the other side never uses it.
        foreign = {token for place in places[1 - side] for token in place} if len(places[side]) == 1 else set()
        surplus = constant[side] - constant[1 - side]
        surplus = Counter({token: count for token, count in surplus.items() if token not in foreign})

        def kept(folders: tuple[str, ...]) -> list[str]:
            return [token for token in _dropped(flat(folders), surplus) if not hints(token)]

        # Words may come in any order. Numbers keep theirs, or patient 1's visit 2 would be patient 2's visit 1.
        place = cache(lambda folders: tuple(sorted(kept(folders), key=lambda token: "" if token.isdigit() else token)))
        return lambda file: place(file.folders)

    return key(0), key(1)


def _in_all(places: list[Tokens]) -> Counter[str]:
    common = Counter(places[0])
    for place in places[1:]:
        common &= Counter(place)
    return common


def _pair_by(images: Sequence[File], masks: Sequence[File], names: tuple[Key, Key], places: tuple[Key, Key]) -> Pairing:
    pairing = Pairing()
    for name, bucket in _buckets((list(images), list(masks)), names).items():
        if len(bucket[0]) == len(bucket[1]) == 1 and name:
            if _may_share_split(bucket[0][0], bucket[1][0]):
                pairing.pairs.append((bucket[0][0], bucket[1][0]))
        elif all(bucket):
            _pair_namesakes(bucket, bool(name), places, pairing)
    return pairing


def _pair_namesakes(bucket: Bucket, has_name: bool, places: tuple[Key, Key], pairing: Pairing) -> None:
    """Folders and splits settle a name that repeats, unless one side has none to compare."""
    by_split = all(any(file.split for file in side) for side in bucket)
    by_place = not has_name or all(any(map(place, side)) for place, side in zip(places, bucket, strict=True))

    def key(side: int) -> Callable[[File], Hashable]:
        return lambda file: (by_split and file.split, by_place and places[side](file))

    for images, masks in _buckets(bucket, (key(0), key(1))).values():
        if (
            images
            and masks
            and (has_name or places[0](images[0]) or all(map(hints, images[0].tokens + masks[0].tokens)))
        ):
            _pair_in_place((images, masks), pairing)


def _pair_in_place(bucket: Bucket, pairing: Pairing) -> None:
    """Names such as `a`, `A` and `a-`, or `1` and `01`, only look alike, and their exact spelling tells them apart."""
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

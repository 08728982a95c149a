"""What of their names and folders an image and its mask should have in common."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from operator import itemgetter

from inspector.dataset.layout.files import File, spread
from inspector.dataset.layout.words import Tokens, hints, split_in, tokens

Key = Callable[[File], Tokens]
Keys = tuple[Key, Key]
"""For the images and for the masks."""

_CONSTANT_SHARE = 0.8
_LOOSE_SHARE = 0.6
_ALL = 9  # More often than a name repeats a word.


def name_keys(images: Sequence[File], masks: Sequence[File], places: Keys) -> Iterator[tuple[Keys, float]]:
    """Keys for both sides, each with the share of files that it must pair to be believed."""

    def whole(file: File) -> Tokens:
        return file.tokens

    yield (whole, whole), 0
    names = [[file.tokens for file in spread(files, 2000)] for files in (images, masks)]
    used = [{token for file in files for token in file.tokens} for files in (images, masks)]
    constant = [_constant(side) for side in names]
    roles = [{token for name in names[side] for token in name if _is_role(token, constant[side])} for side in (0, 1)]
    one_sided = [Counter(dict.fromkeys(roles[side] - used[1 - side], _ALL)) for side in (0, 1)]
    surplus = [one_sided[side] | (constant[side] - constant[1 - side]) for side in (0, 1)]
    plain, trimmed = (_without(one_sided[0]), _without(one_sided[1])), (_without(surplus[0]), _without(surplus[1]))
    yield plain, 0
    if not all(any(map(str.isdigit, side)) for side in surplus) or min(len(images), len(masks)) > 1:
        yield trimmed, 0
    yield (_joined(places[0], plain[0]), _joined(places[1], plain[1])), _LOOSE_SHARE
    yield (by_numbers, by_numbers), _LOOSE_SHARE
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


def _joined(first: Key, second: Key) -> Key:
    return lambda file: first(file) + second(file)


def by_numbers(file: File) -> Tokens:
    return tuple(token for token in file.tokens if token.isdigit()) or (file.path,)


def _one_number(pick: Callable[[list[str]], str], file: File) -> Tokens:
    digits = re.findall(r"\d+", file.stem)
    return tokens(pick(digits)) if digits else (file.path,)


def place_keys(images: Sequence[File], masks: Sequence[File]) -> Keys:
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

"""This module defines the rules for matching names. Each reduces a file to a key, and equal keys pair."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial, reduce
from itertools import pairwise
from operator import and_, itemgetter

from inspector.dataset.structure.files import File, evenly_spaced
from inspector.dataset.structure.origins import is_subsequence
from inspector.dataset.structure.words import Tokens, folder_tokens, hints, split_in, tokens

Key = Callable[[File], Tokens]
Keys = tuple[Key, Key]
"""The first key is for the images, and the second for the masks."""
Positions = dict[int, str]
"""This maps a place among a name's numbers to the number there. Negative places count from the end."""

RULES = ("name", "path", "numbers", "one-number")
_CONSTANT_SHARE = 0.8
_LOOSE_SHARE = 0.6
_ALL = 9  # As a count, this drops every repeat of a word.


@dataclass(frozen=True)
class Rule:
    name: str
    keys: Keys
    least_share: float = 0
    """The rule is accepted only if it pairs this share of the files."""
    allows: Callable[[File, File], bool] = lambda image, mask: True
    """This checks that what the keys leave out of two names does not contradict the pair."""
    doubt: str | None = None
    rival: Keys | None = None
    """These keys join folder and name in the other order. If they pair as many files, the rule is in doubt."""


def rules_for(images: Sequence[File], masks: Sequence[File], places: Keys) -> Iterator[Rule]:
    """Yields the rules for these files, from the strictest to the loosest."""
    yield Rule("name", (_whole, _whole))
    names = [[file.tokens for file in evenly_spaced(files, 2000)] for files in (images, masks)]
    used = [{token for file in files for token in file.tokens} for files in (images, masks)]
    constant = [_constant_words(side) for side in names]
    roles = [{token for name in names[side] for token in name if _is_role(token, constant[side])} for side in (0, 1)]
    one_sided = [Counter(dict.fromkeys(roles[side] - used[1 - side], _ALL)) for side in (0, 1)]
    plain = _key(one_sided[0], {}), _key(one_sided[1], {})
    yield Rule("name", plain)

    surplus = [one_sided[side] | (constant[side] - constant[1 - side]) for side in (0, 1)]
    # A number that most names have may be a sample's own by chance, so those that all have are tried first.
    trimming = _trimming(names, surplus, 1)
    yield trimming
    yield _trimming(names, surplus, _CONSTANT_SHARE)
    trimmed, doubt = trimming.keys, trimming.doubt
    for keys in (plain, trimmed):
        folder_first = _joined(places[0], keys[0]), _joined(places[1], keys[1])
        name_first = _joined(keys[0], places[0]), _joined(keys[1], places[1])
        yield Rule("path", folder_first, _LOOSE_SHARE, _number_the_same_things, rival=name_first)
        yield Rule("path", name_first, _LOOSE_SHARE, _number_the_same_things, rival=folder_first)

    words = {token for token in used[0] & used[1] if not token.isdigit()} - {*constant[0], *constant[1]}
    allows = partial(_may_match_loosely, words, trimmed, places)
    yield Rule("numbers", (partial(_numbers, trimmed[0]), partial(_numbers, trimmed[1])), _LOOSE_SHARE, allows, doubt)
    yield Rule("numbers", (_labelled_numbers, _labelled_numbers), _LOOSE_SHARE, partial(_share_words, words))
    yield Rule("numbers", (_labelled_path, _labelled_path), _LOOSE_SHARE, partial(_share_words, words))
    for pick in (partial(max, key=len), itemgetter(-1), itemgetter(0)):
        key = partial(_one_number, pick)
        yield Rule("one-number", (key, key), _LOOSE_SHARE, allows, "The names share only one of their numbers.")


def _trimming(names: list[list[Tokens]], words: list[Counter[str]], share: float) -> Rule:
    """Returns the rule that drops these words, and the numbers that this share of one side's names have."""
    numbers = _unshared(*(_constant_numbers(side, share) for side in names))
    if all(numbers) and min(map(len, names)) == 1:  # In a single name, every number is constant.
        return Rule("name", (_whole, _whole))
    keys = _key(words[0], numbers[0]), _key(words[1], numbers[1])
    are_at_one_place = not numbers[0].keys().isdisjoint(numbers[1])
    doubt = "The names differ in a number, as those of two videos would." if are_at_one_place else None
    return Rule("name", keys, allows=_number_the_same_things, doubt=doubt)


def place_keys(images: Sequence[File], masks: Sequence[File]) -> Keys:
    """Returns keys for a file's folders. They drop what a whole side shares, and keep what tells groups apart."""
    flat = cache(_flat)
    places = [[flat(folders) for folders in dict.fromkeys(file.folders for file in files)] for files in (images, masks)]
    constant = [reduce(and_, map(Counter, side)) for side in places]
    # Lost files can leave a number constant on one side only.
    are_numbered_alike = not set(map(_digits, places[0])).isdisjoint(filter(None, map(_digits, places[1])))

    def key(side: int) -> Key:
        # If this side has only one folder, a word is dropped only if the other side never uses it.
        foreign = {token for place in places[1 - side] for token in place} if len(places[side]) == 1 else set()
        surplus = constant[side] - constant[1 - side]
        words = Counter({token: count for token, count in surplus.items() if token not in foreign})
        numbers = {} if are_numbered_alike else _taken(_constant_numbers(places[side], 1), words)

        @cache
        def place(folders: tuple[str, ...]) -> Tokens:
            kept = (token for token in _dropped(flat(folders), words, numbers) if not hints(token))
            # Words may come in any order. Numbers keep theirs, or patient 1's visit 2 would be patient 2's visit 1.
            return tuple(sorted(kept, key=lambda token: "" if token.isdigit() else token))

        return lambda file: place(file.folders)

    return key(0), key(1)


def _whole(file: File) -> Tokens:
    return file.tokens


def _key(words: Counter[str], numbers: Positions) -> Key:
    return (lambda file: _dropped(file.tokens, words, numbers)) if words or numbers else _whole


def _joined(first: Key, second: Key) -> Key:
    return lambda file: first(file) + second(file)


def _digits(name: Tokens) -> Tokens:
    return tuple(filter(str.isdigit, name))


def _numbers(key: Key, file: File) -> Tokens:
    return _digits(key(file)) or (file.path,)


def _labels(name: Tokens) -> dict[str, str]:
    """Returns the number that follows each word, such as 3 for `row` in `row3_col5`."""
    return {word: n for word, n in pairwise(name) if n.isdigit() and not word.isdigit() and not hints(word)}


def _labelled_numbers(file: File, folders: Tokens = ()) -> Tokens:
    labels = _labels(folders) | _labels(file.tokens)
    if not labels or len(labels) < len(_digits(folders + file.tokens)):
        return (file.path,)
    return tuple(part for word in sorted(labels) for part in (word, labels[word]))


def _labelled_path(file: File) -> Tokens:
    return _labelled_numbers(file, _flat(file.folders))


def _flat(folders: tuple[str, ...]) -> Tokens:
    return tuple(token for name in folders for token in folder_tokens(name))


def _one_number(pick: Callable[[list[str]], str], file: File) -> Tokens:
    digits = re.findall(r"\d+", file.stem)
    return tokens(pick(digits)) if digits else (file.path,)


def _number_the_same_things(image: File, mask: File) -> bool:
    """Returns False if a word has different numbers, as in `row1_col2` and `col1_row2`."""
    if len(_digits(image.tokens)) != len(_digits(mask.tokens)):
        return True
    first, second = _labels(image.tokens), _labels(mask.tokens)
    return all(first[word] == second[word] for word in first.keys() & second.keys())


def cross_numbers(image: File, mask: File) -> bool:
    """Returns whether one's folder and the other's name disagree on a number, as in `video1/cam2`, `cam1/video2`."""
    for own, other in ((image, mask), (mask, image)):
        for word, number in _folder_labels(own.folders).items():
            is_moved = word in other.tokens and word not in own.tokens and word not in _folder_labels(other.folders)
            if is_moved and _labels(other.tokens).get(word, number) != number:
                return True
    return False


@lru_cache(maxsize=4096)
def _folder_labels(folders: tuple[str, ...]) -> dict[str, str]:
    return _labels(_flat(folders))


def _share_words(words: set[str], image: File, mask: File) -> bool:
    """Returns whether both names have the same of these words, so that `anna_7` does not pair with `bob_7`."""
    return words.intersection(image.tokens) == words.intersection(mask.tokens)


def _may_match_loosely(words: set[str], names: Keys, places: Keys, image: File, mask: File) -> bool:
    """Returns whether the numbers agree. One file may have numbers that the other lacks."""
    numbers = (_digits(places[side](file) + names[side](file)) for side, file in enumerate((image, mask)))
    in_names = (_digits(names[side](file)) for side, file in enumerate((image, mask)))
    is_part = is_subsequence(*sorted(in_names, key=len)) and is_subsequence(*sorted(numbers, key=len))
    return is_part and _share_words(words, image, mask) and _number_the_same_things(image, mask)


def _is_role(token: str, constant: Counter[str]) -> bool:
    return not token.isdigit() and bool(token in constant or hints(token) or split_in(token))


def _constant_words(names: Sequence[Tokens]) -> Counter[str]:
    """Returns the words that most names have, each as often as all of those names have it."""
    carriers = Counter(token for name in names for token in set(name) if not token.isdigit())
    common = [token for token, count in carriers.items() if count >= _LOOSE_SHARE * len(names)]
    return Counter({token: min(name.count(token) for name in names if token in name) for token in common})


def _constant_numbers(names: Sequence[Tokens], share: float) -> Positions:
    """Returns the numbers that most names share, by place. Dropping any 1 of `cam1_2_1` could confuse 2_1 with 1_2."""
    numbers = [_digits(name) for name in names]

    def run(places: range) -> Positions:
        found = {}
        for place in places:
            values = Counter(own[place] for own in numbers if -len(own) <= place < len(own))
            value, count = max(values.items(), key=itemgetter(1), default=("", 0))
            if count >= share * len(numbers):
                found[place] = value
        return found

    usual = Counter(map(len, numbers)).most_common(1)[0][0]
    from_end = run(range(-1, -usual - 1, -1))
    return from_end | {place: number for place, number in run(range(usual)).items() if place - usual not in from_end}


def _unshared(first: Positions, second: Positions) -> tuple[Positions, Positions]:
    """Returns the constant numbers that the two sides do not have in common."""
    if first.keys() != second.keys() and sorted(first.values()) == sorted(second.values()):
        return first, second  # The same number stands at different places, as in `cam1_7` and `7_manual1`.
    counts = Counter(first.values()), Counter(second.values())
    return _taken(first, counts[0] - counts[1]), _taken(second, counts[1] - counts[0])


def _taken(numbers: Positions, wanted: Counter[str]) -> Positions:
    left, taken = Counter(wanted), {}
    for place, number in numbers.items():
        if left[number] > 0:
            left[number] -= 1
            taken[place] = number
    return taken


def _dropped(name: Tokens, words: Counter[str], numbers: Positions) -> Tokens:
    """Drops numbers at their places, and words from the end, where suffixes are."""
    at_digits = [at for at, token in enumerate(name) if token.isdigit()] if numbers else []
    count = len(at_digits)
    gone = {at_digits[at] for at, number in numbers.items() if -count <= at < count and name[at_digits[at]] == number}
    left = dict(words)
    for at in reversed(range(len(name))):
        if left.get(name[at]) and not name[at].isdigit():
            left[name[at]] -= 1
            gone.add(at)
    return tuple(token for at, token in enumerate(name) if at not in gone)

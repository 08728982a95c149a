"""A caption is the part of a sample's name that tells it from its neighbors, such as the frame number."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")
_HASH = re.compile(r"(\.rf)?[\W_]?\b(?=[\d-]*[a-f])([\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{12,})\b", re.I)
_CUT = "…"


def caption(name: str, neighbors: Iterable[str], fits: Callable[[str], bool]) -> str:
    """Returns the name if it fits. Otherwise it keeps the word that differs, and what fits around that."""
    if fits(name):
        return name
    text, words = _parsed(name)
    if not words:
        return _trimmed(name, fits)
    key = min(max((_first_difference(name, other) for other in neighbors), default=len(words)), len(words) - 1)
    key = len(words) - 1 if key < 0 else key

    def around(first: int, last: int) -> str:
        before, after = _CUT if first > 0 else "", _CUT if last < len(words) - 1 else ""
        return before + text[words[first][0] : words[last][1]] + after

    if not fits(around(key, key)):
        return _trimmed(text[slice(*words[key])], fits)
    first = last = key
    while first > 0 and fits(around(first - 1, last)):
        first -= 1
    while last < len(words) - 1 and fits(around(first, last + 1)):
        last += 1
    return around(first, last)


@lru_cache(maxsize=4096)
def _parsed(name: str) -> tuple[str, tuple[tuple[int, int], ...]]:
    """Returns the name without hashes, unless only they number it, and where the words of that start and end."""
    hashes = [found.span() for found in _HASH.finditer(name.replace("_", " "))]
    text = name
    for start, end in reversed(hashes):
        text = text[:start] + text[end:]
    if not any(map(str.isdigit, text.rpartition("/")[2])):
        text = name
    return text, tuple(word.span() for word in _WORD.finditer(text))


def _words(name: str) -> list[str]:
    text, spans = _parsed(name)
    return [text[start:end] for start, end in spans]


def _first_difference(name: str, other: str) -> int:
    """Returns the place of the first word that differs, or -1 if none does."""
    pairs = enumerate(zip(_words(name), [*_words(other), ""], strict=False))
    return next((place for place, (own, others) in pairs if own != others), -1)


def _trimmed(word: str, fits: Callable[[str], bool]) -> str:
    """Keeps the end of a word that ends in a number, since that counts up, and the start of any other."""
    if fits(word):
        return word
    is_numbered = word[-2:].isdigit()
    shorter = (_CUT + word[-count:] if is_numbered else word[:count] + _CUT for count in range(len(word) - 1, 0, -1))
    return next(filter(fits, shorter), _CUT)

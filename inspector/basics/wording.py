"""This module holds the phrases that all front ends share, and parses sizes as users type them."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TypeVar

from inspector.basics.advice import joined
from inspector.basics.errors import InspectorError

T = TypeVar("T")


def counted(number: int, noun: str) -> str:
    """Returns a count with its noun, as in `1 file` or `1,200 files`."""
    if number == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith(("s", "ch", "x")) else "s"
    return f"{number:,} {noun}{ending}"


def listed(
    items: Iterable[T], limit: int = 5, separator: str = ", ", word: Callable[[T], object] = lambda item: item
) -> str:
    """Lists the first few items, and says how many more there are. `word` is only called for those that are shown."""
    everything = list(items)
    shown = joined(*map(word, everything[:limit]), separator=separator)
    return shown if len(everything) <= limit else joined(shown, f" and {len(everything) - limit:,} more")


def listed_causes(causes: Mapping[str, str], limit: int = 3, name: Callable[[str], str] = os.path.basename) -> str:
    """Lists the first few files, each with what is wrong with it."""
    return listed(causes, limit, "; ", lambda path: joined(name(path), ": ", causes[path]))


def listed_by_pixels(pixels: Mapping[str, int], name: Callable[[str], str] = os.path.basename) -> str:
    """Lists the files with the most pixels, each with its number."""
    most_first = sorted(pixels, key=lambda path: -pixels[path])
    return listed(most_first, word=lambda path: f"{name(path)} ({counted(pixels[path], 'pixel')})")


def spelled_size(size: tuple[int, int]) -> str:
    return f"{size[0]} high × {size[1]} wide"


def percent(share: float) -> str:
    return "<0.01%" if 0 < share < 0.0001 else f"{share:.2%}"


def require_choice(choice: object, choices: Collection[str], name: str) -> None:
    if choice not in choices:
        raise InspectorError(f"{choice!r} is no choice for {name}. {choose_from(str(choice), choices)}")


def other_version(found: object, known: int) -> str:
    """Says what to do about a file of another version. Only a higher number comes from a newer program."""
    if isinstance(found, int) and found > known:
        return f"has version {found}, and this program reads version {known}. Upgrade the program."
    return f'has no valid version. Write "version": {known} in it.'


def choose_from(word: str, choices: Iterable[str]) -> str:
    """Returns the advice for a word that is not among the choices: the closest one, and then all of them."""
    from difflib import get_close_matches

    names = list(choices)
    close = get_close_matches(word, names, n=1)
    return (f"Did you mean {close[0]}? " if close else "") + f"Choose from: {', '.join(names)}."


def spelled_bytes(size: int) -> str:
    if size < 2**20:
        return f"{size / 2**10:.0f} kB"
    return f"{size / 2**30:.1f} GB" if size >= 2**30 else f"{size / 2**20:.0f} MB"


def differing_axes(path: str, shape: tuple[int, ...], usual: tuple[int, ...]) -> str:
    pairs = enumerate(zip(shape, usual, strict=False)) if len(shape) == len(usual) else ()
    axes = " and ".join(f"axis {axis} is {own}, not {other}" for axis, (own, other) in pairs if own != other)
    shapes = f"{os.path.basename(path)} is {list(shape)} among {list(usual)}"
    return f"{shapes}: {axes}." if axes else f"{shapes}."


def parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*([1-9]\d*)\s*[x×X]\s*([1-9]\d*)\s*", text)):
        raise InspectorError(f"{text!r} is not a size. Write height x width, as in 192x640.")
    return (int(match[1]), int(match[2]))

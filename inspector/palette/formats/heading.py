"""This module tells a list's heading from its first class, since a mistake either way shifts every index."""

import re

from inspector.palette.formats.definitions import Lines
from inspector.palette.model import InvalidPalette

_PLURALS = {"classes", "labels", "categories", "names"}
_NOUNS = _PLURALS | {"class", "label", "category", "name"}
_FILLERS = {"list", "map", "of", "the", "my", "our", "dataset", "segmentation"}
_ALSO_CLASSES = (["label"], ["name"])
_UNDERLINE = re.compile(r"[-=_*~]{3,}")


def below_heading(lines: Lines) -> Lines:
    """Returns the lines below the heading. Refuses a first line that could be a heading or a class."""
    if len(lines) < 2:
        return lines
    (number, first), (next_number, second) = lines[:2]
    if _UNDERLINE.fullmatch(second):
        return lines[2:]
    if first.endswith(":") and not second.endswith(":"):
        return lines[1:]
    words = re.findall(r"[^\W_]+", first.lower())
    is_generic = not _NOUNS.isdisjoint(words) and (_NOUNS | _FILLERS).issuperset(words)
    is_likely = is_generic or not _PLURALS.isdisjoint(words)
    is_set_off = next_number > number + 1 and len(lines) > 2 and lines[2][0] == next_number + 1
    if (is_generic and words not in _ALSO_CLASSES) or (is_likely and is_set_off):
        return lines[1:]
    if is_likely or (is_set_off and " " in first):
        raise InvalidPalette(
            f"Line {number}, {first[:60]!r}, could be a title or a class. Put # in front of a title, "
            "or number the classes, as in `0 road`."
        )
    return lines

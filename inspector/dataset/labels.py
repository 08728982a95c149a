"""The labels of whole images: one spelling and one index for each."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress

from inspector.wording import listed

_NO_NUMBER = re.compile(r"nan|n/?a|null|none|#.+", re.IGNORECASE)
_HIGHEST_INDEX = 65534


def whole_number(text: str) -> int | None:
    """Also as pandas and spreadsheets write one: 2.0 or 1.0E+01."""
    with suppress(ValueError):
        if text.isdecimal():
            return int(text)
        if "_" not in text and float(text).is_integer():
            return int(float(text))
    return None


def cleaned(labels: list[str]) -> list[str | None]:
    """One spelling for each label. Among numbers, NaN and the like stand for none."""
    numbers = {label: whole_number(label) for label in set(labels) if label and not _NO_NUMBER.fullmatch(label)}
    if not numbers or None in numbers.values():
        return [unicodedata.normalize("NFC", label) or None for label in labels]
    spelled = {label: label if label.isdecimal() and label.isascii() else str(n) for label, n in numbers.items()}
    return list(map(spelled.get, labels))


def numbered(labels: set[str]) -> dict[str, int]:
    """Whole numbers are their own indices, if all can be. Anything else is numbered in sorted order."""
    if all(label.isdecimal() and int(label) <= _HIGHEST_INDEX for label in labels):
        return {label: int(label) for label in sorted(labels, key=int)}
    are_numbers = all(whole_number(label) is not None for label in labels)
    return {label: index for index, label in enumerate(sorted(labels, key=float if are_numbers else str))}


def doubts_about(indices: dict[str, int]) -> list[str]:
    doubts = []
    moved = [f"{label} is {index}" for label, index in indices.items() if whole_number(label) not in (None, index)]
    if moved:
        doubts.append(f"Not every label can be an index, so all are numbered anew: {listed(moved)}.")
    spellings = defaultdict(list)
    for label in indices:
        spellings[unicodedata.normalize("NFKC", label).casefold().rstrip(".")].append(label)
    if alike := [" and ".join(map(repr, group)) for group in spellings.values() if len(group) > 1]:
        doubts.append(f"These labels look alike, and count as different classes: {listed(alike, 3, '; ')}.")
    return doubts

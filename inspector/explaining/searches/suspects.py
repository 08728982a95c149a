"""What a search finds."""

from collections import Counter
from dataclasses import dataclass
from typing import TypeVar

from inspector.batches.setup import Setup
from inspector.dataset.decoding import Header
from inspector.scanning import Scan

Headers = dict[str, Header]
Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Suspects:
    note: str
    """What the dataset shows, in sentences."""
    files: tuple[str, ...] = ()
    dispensable: tuple[str, ...] = ()
    """Files whose exclusion would end the error."""
    setup: Setup | None = None
    """The training that the message suggests, where that differs from the given one."""
    cause: str | None = None
    """Where the files show another cause than the message alone."""
    fix: str | None = None
    """Where they allow a more exact one than the cause's."""


def image_headers(scan: Scan) -> Headers:
    return {sample.image: image.header for sample, image, _ in scan if image.header}


def mask_headers(scan: Scan) -> Headers:
    return {sample.mask: mask.header for sample, _, mask in scan if sample.mask and mask and mask.header}


def usual_of(counts: Counter[Kind]) -> Kind | None:
    """None in a tie, where neither side is the odd one."""
    (usual, most), *others = counts.most_common(2)
    return None if others and others[0][1] == most else usual

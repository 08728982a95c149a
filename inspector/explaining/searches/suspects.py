"""A search returns its suspects: the files that may have caused the error."""

from collections import Counter
from dataclasses import dataclass
from typing import TypeVar

from inspector.batches.setup import Setup
from inspector.dataset.decoding import Header
from inspector.scanning import Scan

Headers = dict[str, Header]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Suspects:
    note: str
    """This says in sentences what the dataset shows."""
    files: tuple[str, ...] = ()
    excludable: tuple[str, ...] = ()
    """Excluding these files would end the error."""
    setup: Setup | None = None
    """This is the training that the message suggests, if it differs from the given one."""
    cause: str | None = None
    """This is set if the files show another cause than the message alone."""
    fix: str | None = None
    """This is set if the files allow more exact advice than the cause's own."""


def image_headers(scan: Scan) -> Headers:
    return {sample.image: image.header for sample, image, _ in scan if image.header}


def mask_headers(scan: Scan) -> Headers:
    return {sample.mask: mask.header for sample, _, mask in scan if sample.mask and mask and mask.header}


def usual_of(counts: Counter[Item]) -> Item | None:
    """Returns the most common item, or None in a tie."""
    (usual, most), *others = counts.most_common(2)
    return None if others and others[0][1] == most else usual

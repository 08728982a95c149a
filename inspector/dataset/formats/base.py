"""A format knows one way in which people store datasets. The rest of the program never learns which was used."""

from typing import Protocol

from inspector.dataset.listing import Listing
from inspector.dataset.model import Dataset, Source
from inspector.work import Work

CERTAIN = 1.0
"""The user's options ask for the format, or a file names it."""
LIKELY = 0.75
POSSIBLE = 0.5
LAST_RESORT = 0.1


class DatasetFormat(Protocol):
    @property
    def name(self) -> str: ...

    def detect(self, source: Source, listing: Listing) -> float:
        """Returns from 0 to 1 how likely the files are in this format, at a quick look. Formats are tried by that."""

    def open(self, source: Source, listing: Listing, work: Work) -> Dataset | None:
        """Returns the samples, with a decision for each guess, or None if a closer look rules the format out."""

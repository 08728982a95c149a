"""A format knows one way in which people store datasets. The rest of the program never learns which was used."""

from typing import Protocol

from inspector.dataset.listing import Listing
from inspector.dataset.model import Dataset, Source
from inspector.work import Work

CERTAIN = 1.0
"""This score means that the user's options ask for the format, or that a file identifies it."""
LIKELY = 0.75
POSSIBLE = 0.5
LAST_RESORT = 0.1


class DatasetFormat(Protocol):
    @property
    def name(self) -> str: ...

    def detect(self, source: Source, listing: Listing) -> float:
        """Returns a score from 0 to 1 for how well the listing fits. Formats are tried from the highest score down."""

    def open(self, source: Source, listing: Listing, work: Work) -> Dataset | None:
        """Returns the samples, with a decision for each guess, or None if a closer look rules the format out."""

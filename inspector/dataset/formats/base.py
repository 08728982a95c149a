"""A format knows one way in which people store datasets. The rest of the program never learns which was used."""

from collections.abc import Callable, Sequence
from typing import Protocol

from inspector.dataset.listing import Listing
from inspector.dataset.model import Dataset, Source
from inspector.dataset.sample import Annotation, Sample, sample_names
from inspector.dataset.sources import EncodedImage
from inspector.dataset.structure.files import File
from inspector.storage.blobs import DiskFile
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


def samples_of(images: Sequence[File]) -> tuple[Sample, ...]:
    """Returns a sample without labels for each file."""
    named = zip(sample_names([file.path for file in images]), images, strict=True)
    return tuple(Sample(name, EncodedImage(DiskFile(file.path)), split=file.split) for name, file in named)


def paired_samples(pairs: Sequence[tuple[File, File]], read: Callable[[DiskFile], Annotation]) -> tuple[Sample, ...]:
    names = sample_names([image.path for image, _ in pairs])
    return tuple(
        Sample(name, EncodedImage(DiskFile(image.path)), read(DiskFile(target.path)), image.split or target.split)
        for name, (image, target) in zip(names, pairs, strict=True)
    )

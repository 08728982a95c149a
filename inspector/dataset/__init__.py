"""Finding, pairing and decoding files."""

from inspector.dataset.model import Dataset, Sample, Source
from inspector.dataset.opening import open_dataset

__all__ = ["Dataset", "Sample", "Source", "open_dataset"]

"""Finds and fixes the faults in an image and mask dataset before training does.

The names in `__all__` are the public API. Importing it loads neither Qt nor torch.
"""

from inspector.api import export, open, scan, simulate
from inspector.batches import Simulation
from inspector.dataset import Dataset
from inspector.errors import DataError, InspectorError
from inspector.exporting import Export
from inspector.findings import Finding
from inspector.palette import LabelClass, Palette
from inspector.scanning import Scan

__version__ = "0.1.0"

__all__ = [
    "DataError",
    "Dataset",
    "Export",
    "Finding",
    "InspectorError",
    "LabelClass",
    "Palette",
    "Scan",
    "Simulation",
    "export",
    "open",
    "scan",
    "simulate",
]

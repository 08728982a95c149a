"""Plans, stages, verifies and publishes converted datasets."""

from inspector.exporting.exporter import Export, export_dataset
from inspector.exporting.settings import ExportSettings

__all__ = ["Export", "ExportSettings", "export_dataset"]

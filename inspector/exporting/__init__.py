"""Plans, previews, stages, verifies and publishes converted datasets."""

from inspector.exporting.result import Export
from inspector.exporting.settings import ExportSettings

__all__ = ["Export", "ExportSettings"]

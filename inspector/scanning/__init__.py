"""One parallel pass from files to facts, and its cache."""

from inspector.scanning.result import Scan, ValueCount
from inspector.scanning.scanner import scan_dataset, with_decoded_images

__all__ = ["Scan", "ValueCount", "scan_dataset", "with_decoded_images"]

"""This package reads a dataset's files in one parallel pass, and caches the facts that it learns."""

from inspector.scanning.result import Scan, ValueCount
from inspector.scanning.scanner import scan_dataset, with_decoded_images

__all__ = ["Scan", "ValueCount", "scan_dataset", "with_decoded_images"]

"""This package finds different images that show the same thing: augmented copies, frames and tiles."""

from inspector.scanning.related.relatives import Link, Relatives, find_relatives

__all__ = ["Link", "Relatives", "find_relatives"]

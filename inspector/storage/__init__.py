"""This package handles paths, locates the program's own folders, and writes files safely."""

from inspector.storage.paths import PathLike, absolute, common_folder, folded, lies_in, relative, stamp_of, unused_name
from inspector.storage.places import cache_folder, data_folder, resource
from inspector.storage.writing import FolderTaken, rename, require_empty, staged_folder, write_atomically

__all__ = [
    "FolderTaken",
    "PathLike",
    "absolute",
    "cache_folder",
    "common_folder",
    "data_folder",
    "folded",
    "lies_in",
    "relative",
    "rename",
    "require_empty",
    "resource",
    "staged_folder",
    "stamp_of",
    "unused_name",
    "write_atomically",
]

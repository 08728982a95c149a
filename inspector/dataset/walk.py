"""Lists a folder tree: its pictures, the text files beside them, and hidden strays."""

import os
import sys
from dataclasses import dataclass, field

from inspector.dataset.decoding import EXTENSIONS
from inspector.errors import InspectorError, reason
from inspector.work import Work

_TEXT_EXTENSIONS = (".txt", ".csv", ".tsv", ".json", ".label", ".ctbl", ".lst")
_SYSTEM_NAMES = ("__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "system volume information")


@dataclass
class Listing:
    pictures: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)


def walk(root: str, work: Work | None = None) -> Listing:
    """Follows linked folders, except into a folder that the walk is already inside or that holds the root."""
    if not os.path.isdir(root):
        cause = "is a file" if os.path.exists(root) else "does not exist"
        raise InspectorError(f"{root} {cause}. Give a dataset folder, an image folder or a project file.")
    listing = Listing()
    _visit(root, (os.path.realpath(root),), listing, work or Work())
    for paths in (listing.pictures, listing.texts, listing.strays):
        paths.sort()
    return listing


def _visit(folder: str, ancestors: tuple[str, ...], listing: Listing, work: Work) -> None:
    work.report("Listing", len(listing.pictures), 0)
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise InspectorError(f"Cannot list {folder}: {reason(error)}. Check its permissions.") from error
    for entry in entries:
        extension = os.path.splitext(entry.name)[1].lower()
        if is_hidden(entry.name):
            listing.strays.append(entry.path)
        elif _is_folder(entry):
            may_be_link = entry.is_symlink() or sys.platform == "win32"  # A junction passes for a plain folder.
            real = os.path.realpath(entry.path) if may_be_link else os.path.join(ancestors[-1], entry.name)
            if not any(os.path.join(ancestor, "").startswith(os.path.join(real, "")) for ancestor in ancestors):
                _visit(entry.path, (*ancestors, real), listing, work)
        elif extension in EXTENSIONS:
            listing.pictures.append(entry.path)
        elif extension in _TEXT_EXTENSIONS:
            listing.texts.append(entry.path)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_NAMES


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads back to itself.
        return False

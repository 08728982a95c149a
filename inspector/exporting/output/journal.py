"""This module notes each finished sample, so that an interrupted export can resume.

A note only counts while the source files, the recipe and the written files are all as they were. So a journal that is
cut short, stale or lost costs time and nothing else.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np

from inspector.dataset.decoding import Header
from inspector.exporting.converting.object_texts import WrittenObjects
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.output.pieces import Piece, Written, piece_checksum
from inspector.exporting.output.writing import write_sample
from inspector.palette.reserved import without_reserved
from inspector.version import __version__

_KEY_LENGTH = 32
_shared_header = lru_cache(maxsize=1024)(Header)


@dataclass(frozen=True, slots=True)
class Task:
    item: Item
    key: str
    note: bytes | None


class Journal:
    def __init__(self, file: IO[bytes], recipe: Recipe) -> None:
        file.seek(0)
        self._notes = {line[:_KEY_LENGTH].decode("latin-1"): line[_KEY_LENGTH:] for line in file}
        self._file = file
        settings = replace(recipe.settings.per_sample(), skip_broken=False)
        # A stroke may add a reserved value, which only concerns the masks that hold it.
        self._mapping = recipe.palette.mapping
        self._labeler = replace(recipe.labeler, palette=without_reserved(recipe.palette))
        # Names and colors count too, since they decide which tiles are empty and how a palette PNG looks.
        rest = vars(recipe) | {"labeler": self._labeler.palette.classes, "settings": settings}
        self._recipe = _digest(__version__, [rest[field.name] for field in fields(recipe)])

    def task(self, item: Item) -> Task:
        sample, painted = item.sample, [self._mapping.get(value) for value in item.reserved]
        stamps = (sample.image, sample.image_source.stamp(), self._labeler.key(sample), painted)
        key = _digest(self._recipe, stamps, sample.split, item.name, item.orientation, item.size, item.class_folder)
        return Task(item, key, self._notes.pop(key, None))

    def add(self, task: Task, written: Written) -> None:
        if not written.fault:
            pieces = list(map(_packed, written.pieces))
            note = [pieces, written.dropped, written.lost, written.repaired, written.corrected]
            self._file.write(f"\n{task.key}{json.dumps(note)}".encode())


def count_notes(path: Path) -> int:
    return path.read_bytes().count(b"\n")


def finish(task: Task, recipe: Recipe, folder: Path) -> tuple[Written, bool]:
    """Writes a sample unless its files are already there and intact. Returns its result, and whether they were."""
    with suppress(OSError, ValueError, TypeError):
        pieces, dropped, lost, repaired, corrected = json.loads(task.note or b"")
        written = Written(tuple(map(_unpacked, pieces)), dropped, tuple(lost), repaired, corrected)
        found = (piece_checksum((folder / path).read_bytes() for path in piece.files) for piece in written.pieces)
        if list(found) == [piece.checksum for piece in written.pieces]:
            return written, True
    return write_sample(task.item, recipe, folder), False


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:_KEY_LENGTH]


def _packed(piece: Piece) -> dict[str, Any]:
    note = {name: getattr(piece, name) for name in Piece.__slots__}
    header = piece.header and [getattr(piece.header, name) for name in Header.__slots__]
    return note | {"header": header, "moments": piece.moments.tolist(), "counts": piece.counts.tolist()}


def _unpacked(note: dict[str, Any]) -> Piece:
    piece = Piece(**note)
    return replace(
        piece,
        size=tuple(note["size"]),
        header=note["header"] and _shared_header(*note["header"]),
        moments=np.array(piece.moments, np.float64),
        counts=np.array(piece.counts, np.int64),
        objects=note.get("objects") and WrittenObjects(*note["objects"]),
    )

"""Remembers each file's facts by its path, size and modification time.

The cache only ever saves time. Whatever goes wrong with it, the scan goes on without.
"""

import dataclasses
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from inspector.dataset.decoding import Header
from inspector.scanning.facts import ImageFacts, MaskFacts
from inspector.storage import cache_folder

Facts = TypeVar("Facts", bound=ImageFacts | MaskFacts)

# A new name for every change to the facts or to how they are measured.
_FILE_NAME = "facts-5.sqlite"
_ROWS_PER_WRITE = 500
_SCHEMA = """CREATE TABLE IF NOT EXISTS facts
    (path BLOB, kind TEXT, stamp TEXT, fields TEXT, arrays BLOB, PRIMARY KEY (path, kind))"""


class Cache:
    """For one thread. Without a connection it remembers nothing."""

    def __init__(self, connection: sqlite3.Connection | None) -> None:
        self._connection = connection
        self._unwritten: list[tuple[bytes, str, str, str, bytes]] = []

    def get(self, kind: type[Facts], path: str, stamp: str | None) -> Facts | None:
        if self._connection:
            query = "SELECT fields, arrays FROM facts WHERE path = ? AND kind = ? AND stamp = ?"
            with suppress(sqlite3.Error, ValueError, TypeError, KeyError):
                if row := self._connection.execute(query, (os.fsencode(path), kind.__name__, stamp)).fetchone():
                    return _unpacked(kind, *row)
        return None

    def put(self, path: str, stamp: str | None, facts: ImageFacts | MaskFacts) -> None:
        # An error may pass without the file changing, as when its permissions are put right.
        if self._connection and stamp and not facts.error:
            self._unwritten.append((os.fsencode(path), type(facts).__name__, stamp, *_packed(facts)))
            if len(self._unwritten) >= _ROWS_PER_WRITE:
                self.flush()

    def flush(self) -> None:
        if self._connection and self._unwritten:
            with suppress(sqlite3.Error), self._connection:
                self._connection.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?)", self._unwritten)
        self._unwritten.clear()


@contextmanager
def open_cache(enabled: bool) -> Iterator[Cache]:
    connection = _connect() if enabled else None
    cache = Cache(connection)
    try:
        yield cache
    finally:
        cache.flush()
        if connection:
            connection.close()


def _connect() -> sqlite3.Connection | None:
    path = cache_folder() / _FILE_NAME
    with suppress(OSError, sqlite3.Error):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            _create(path)
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError):  # Busy or read-only, not damaged.
                raise
            path.unlink()
            _create(path)
        return _opened(path)
    return None


def _opened(path: os.PathLike[str]) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=2)
    # Waiting for the disk would only guard against a power cut, and a damaged cache is rebuilt.
    with suppress(sqlite3.Error):
        connection.execute("PRAGMA synchronous = OFF")
    return connection


def _create(path: os.PathLike[str]) -> None:
    with closing(_opened(path)) as connection:
        connection.execute(_SCHEMA)


def _packed(facts: ImageFacts | MaskFacts) -> tuple[str, bytes]:
    """JSON for the plain fields and the arrays' shapes, and the arrays' bytes end to end."""
    fields: dict[str, Any] = {}
    arrays = []
    for field in dataclasses.fields(facts):
        value = getattr(facts, field.name)
        if isinstance(value, np.ndarray):
            arrays.append(value.tobytes())
            value = {"dtype": value.dtype.str, "shape": value.shape, "size": value.size}
        elif isinstance(value, Header):
            value = [getattr(value, name) for name in Header.__slots__]
        fields[field.name] = value
    return json.dumps(fields), b"".join(arrays)


def _unpacked(kind: type[Facts], text: str, arrays: bytes) -> Facts:
    fields = json.loads(text)
    offset = 0
    for name, value in fields.items():
        if isinstance(value, dict):
            fields[name] = np.frombuffer(arrays, value["dtype"], value["size"], offset).reshape(value["shape"])
            offset += fields[name].nbytes
    return kind(**fields | {"header": _shared_header(*fields["header"])})


_shared_header = lru_cache(maxsize=1024)(Header)

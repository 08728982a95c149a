"""Remembers each file's facts by its path, its size and when it was changed.

The cache only ever saves time. Whatever goes wrong with it, the scan goes on without.
"""

import json
import os
import sqlite3
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple, fields
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inspector.basics.errors import InspectorError, reason
from inspector.dataset.boxes.table import BoxTable
from inspector.dataset.decoding import Header
from inspector.dataset.objects.flaws import Flaw
from inspector.scanning.facts import BoxFacts, DrawingFacts, Facts
from inspector.storage import cache_folder
from inspector.storage.places import inflated_folder

# A new name for every change to the facts or to how they are measured.
_FILE_NAME = "facts-14.sqlite"
_ANY_VERSION = "facts-*.sqlite*"
_DEFAULT_MEGABYTES = 2048
_ROWS_PER_WRITE = 2000
_BYTES_PER_WRITE = 8 * 2**20
_BUSY_SECONDS = 3
_SCHEMA = """PRAGMA synchronous = OFF; PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS facts (path BLOB, kind TEXT, content BLOB, checksum INTEGER, PRIMARY KEY (path, kind))"""


class Key(NamedTuple):
    kind: type
    """The cache has one row for each id and kind."""
    id: str
    stamp: str | None


class Cache:
    """A cache belongs to one thread. Without a connection it remembers nothing."""

    def __init__(self, connection: sqlite3.Connection | None) -> None:
        self._connection = connection
        self._unwritten: list[tuple[bytes, str, bytes, int]] = []
        self._unwritten_bytes = 0
        self.is_damaged = False

    def get(self, keys: Sequence[Key]) -> list[Facts | None]:
        """Returns the facts for each key, or None where the source is new or has changed."""
        found = zip(keys, self.contents(keys), strict=True)
        return [None if content is None else unpacked(key.kind, content) for key, content in found]

    def contents(self, keys: Sequence[Key]) -> list[bytes | None]:
        rows = self._rows([os.fsencode(key.id) for key in keys], {key.kind.__name__ for key in keys})
        found: list[bytes | None] = []
        for key in keys:
            content, start = rows.get((os.fsencode(key.id), key.kind.__name__), b""), f"{key.stamp}\n".encode()
            found.append(content[len(start) :] if content.startswith(start) else None)
        return found

    def put(self, key: Key, content: bytes) -> None:
        if self._connection and key.stamp:
            path, content = os.fsencode(key.id), f"{key.stamp}\n".encode() + content
            self._unwritten.append((path, key.kind.__name__, content, _checksum(path, content)))
            self._unwritten_bytes += len(content)
            if len(self._unwritten) >= _ROWS_PER_WRITE or self._unwritten_bytes >= _BYTES_PER_WRITE:
                self.flush()

    def flush(self) -> None:
        try:
            if self._connection and self._unwritten:
                with self._connection:
                    self._connection.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?)", self._unwritten)
                _trim(self._connection)
        except sqlite3.Error as error:
            self._give_up(error)
        self._unwritten.clear()
        self._unwritten_bytes = 0

    def _rows(self, paths: list[bytes], kinds: set[str]) -> dict[tuple[bytes, str], bytes]:
        path_marks, kind_marks = (",".join("?" * len(own)) for own in (paths, kinds))
        query = f"SELECT * FROM facts WHERE path IN ({path_marks}) AND kind IN ({kind_marks})"
        try:
            rows = self._connection.execute(query, [*paths, *kinds]).fetchall() if self._connection else []
        except sqlite3.Error as error:
            self._give_up(error)
            return {}
        if all(isinstance(content, bytes) and _checksum(path, content) == own for path, _, content, own in rows):
            return {(path, kind): content for path, kind, content, _ in rows}
        self._connection, self.is_damaged = None, True
        return {}

    def _give_up(self, error: sqlite3.Error) -> None:
        """Stops using the cache, since waiting again for a busy or full disk would cost more than it saves."""
        self._connection, self.is_damaged = None, _is_damage(error)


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
        if cache.is_damaged:
            with suppress(InspectorError):
                clear_cache()


def cache_bytes() -> int:
    return sum(path.stat().st_size for path in _cache_files())


def _cache_files() -> list[Path]:
    return [*cache_folder().glob(_ANY_VERSION), *inflated_folder().glob("*.tar")]


def cache_limit() -> int:
    megabytes = os.environ.get("INSPECTOR_CACHE_MB", "")
    return (int(megabytes) if megabytes.isdecimal() else _DEFAULT_MEGABYTES) * 2**20


def clear_cache() -> int:
    """Returns the bytes freed."""
    try:
        size = cache_bytes()
        for path in _cache_files():
            path.unlink(missing_ok=True)
    except OSError as error:
        raise InspectorError(f"Cannot clear {cache_folder()}: {reason(error)}. Delete that folder by hand.") from error
    return size


def _connect() -> sqlite3.Connection | None:
    path = cache_folder() / _FILE_NAME
    with suppress(OSError, sqlite3.Error, InspectorError):
        path.parent.mkdir(parents=True, exist_ok=True)
        for outdated in path.parent.glob(_ANY_VERSION):
            if not outdated.name.startswith(_FILE_NAME):
                outdated.unlink(missing_ok=True)
        try:
            return _opened(path)
        except sqlite3.Error as error:
            if not _is_damage(error):
                raise
        clear_cache()
        return _opened(path)
    return None


def _opened(path: Path) -> sqlite3.Connection:
    """Opens the cache without disk syncs. They only guard against a power cut, and a damaged cache is rebuilt."""
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS)
    try:
        connection.executescript(_SCHEMA)
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _is_damage(error: sqlite3.Error) -> bool:
    passing = ("BUSY", "LOCKED", "READONLY", "FULL", "IOERR", "CANTOPEN", "PERM")
    return not any(word in (getattr(error, "sqlite_errorname", None) or "") for word in passing)


def _trim(connection: sqlite3.Connection) -> None:
    """Drops the oldest quarter until the rest fits."""
    size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    oldest = "SELECT rowid FROM facts ORDER BY rowid LIMIT (SELECT COUNT(*) / 4 + 1 FROM facts)"
    while connection.execute(size).fetchone()[0] > cache_limit():
        with connection:
            if not connection.execute(f"DELETE FROM facts WHERE rowid IN ({oldest})").rowcount:
                return


def _checksum(path: bytes, content: bytes) -> int:
    """SQLite does not notice a changed byte within a row."""
    return zlib.crc32(content, zlib.crc32(path))


def packed(facts: Facts) -> bytes:
    """Packs a line of JSON for the header and the arrays' shapes, one for any other facts, and the arrays' bytes."""
    if isinstance(facts, BoxFacts):
        return json.dumps([getattr(facts.table, field.name) for field in fields(BoxTable)]).encode()
    parts = [(name, getattr(facts, name)) for name in facts.__match_args__]
    arrays = {name: part for name, part in parts if isinstance(part, np.ndarray)}
    numbers = {name: part for name, part in parts if isinstance(part, int | DrawingFacts) and part}
    line = _line(facts.header, tuple([(name, array.dtype.str, array.shape) for name, array in arrays.items()]))
    lines = f"{line}\n{json.dumps(numbers) if numbers else ''}\n"
    return b"".join([lines.encode(), *(array.tobytes() for array in arrays.values())])


def unpacked(kind: type[Facts], content: bytes) -> Facts:
    if kind is BoxFacts:
        return BoxFacts(table=BoxTable(*map(_as_tuples, json.loads(content))))
    line, numbers, data = content.split(b"\n", 2)
    header, shapes = _parsed(line)
    parts: dict[str, Any] = json.loads(numbers) if numbers else {}
    if drawn := parts.get("drawn"):
        categories = {int(value): sys.intern(name) for value, name in drawn[0].items()}
        parts["drawn"] = DrawingFacts(*drawn)._replace(categories=categories, flaws=tuple(map(Flaw._make, drawn[-1])))
    offset = 0
    for name, dtype, shape in shapes:
        parts[name] = np.ndarray(shape, dtype, data, offset)
        offset += parts[name].nbytes
    return kind(header, None, **parts)  # type: ignore[arg-type]


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


@lru_cache(maxsize=4096)
def _line(header: Header, shapes: tuple[object, ...]) -> str:
    return json.dumps([astuple(header), shapes])


@lru_cache(maxsize=4096)
def _parsed(line: bytes) -> tuple[Header, list[Any]]:
    header, shapes = json.loads(line)
    return Header(*header), shapes

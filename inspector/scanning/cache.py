"""Remembers each file's facts by its path, its size and when it was changed.

The cache only ever saves time. Whatever goes wrong with it, the scan goes on without.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from inspector.basics.errors import InspectorError, reason
from inspector.dataset.boxes.table import BoxTable
from inspector.dataset.decoding import Header
from inspector.scanning.facts import BoxFacts, Facts
from inspector.storage import cache_folder

# A new name for every change to the facts or to how they are measured.
_FILE_NAME = "facts-9.sqlite"
_ANY_VERSION = "facts-*.sqlite*"
_DEFAULT_MEGABYTES = 2048
_ROWS_PER_WRITE = 2000
_BUSY_SECONDS = 3
_SCHEMA = """PRAGMA synchronous = OFF; PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS facts (path BLOB, kind TEXT, content BLOB, checksum INTEGER, PRIMARY KEY (path, kind))"""


class Cache:
    """For one thread. Without a connection it remembers nothing."""

    def __init__(self, connection: sqlite3.Connection | None) -> None:
        self._connection = connection
        self._unwritten: list[tuple[bytes, str, bytes, int]] = []
        self.is_damaged = False

    def get(self, kind: type[Facts], path: str, stamp: str | None) -> Facts | None:
        if not self._connection or not stamp:
            return None
        try:
            if not self._connection.in_transaction:
                self._connection.execute("BEGIN")  # Or each row would lock and unlock the file.
            query = "SELECT content, checksum FROM facts WHERE path = ? AND kind = ?"
            row = self._connection.execute(query, (os.fsencode(path), kind.__name__)).fetchone()
        except sqlite3.Error as error:
            self._give_up(error)
            return None
        if row and not (isinstance(row[0], bytes) and row[1] == _checksum(path, row[0])):
            self._connection, self.is_damaged = None, True
            return None
        start = f"{stamp}\n".encode()
        return _unpacked(kind, row[0][len(start) :]) if row and row[0].startswith(start) else None

    def put(self, path: str, stamp: str | None, facts: Facts) -> None:
        # An error may pass without the file changing, as when its disk comes back.
        if self._connection and stamp and not facts.error:
            content = f"{stamp}\n".encode() + _packed(facts)
            self._unwritten.append((os.fsencode(path), type(facts).__name__, content, _checksum(path, content)))
            if len(self._unwritten) >= _ROWS_PER_WRITE:
                self.flush()

    def flush(self) -> None:
        """Writes what is new, and lets other programs write."""
        try:
            if self._connection:
                self._connection.commit()
            if self._connection and self._unwritten:
                with self._connection:
                    self._connection.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?)", self._unwritten)
                _trim(self._connection)
        except sqlite3.Error as error:
            self._give_up(error)
        self._unwritten.clear()

    def _give_up(self, error: sqlite3.Error) -> None:
        """Waiting again and again for a busy or full disk would cost more than the cache saves."""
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
    return sum(path.stat().st_size for path in cache_folder().glob(_ANY_VERSION))


def cache_limit() -> int:
    megabytes = os.environ.get("INSPECTOR_CACHE_MB", "")
    return (int(megabytes) if megabytes.isdecimal() else _DEFAULT_MEGABYTES) * 2**20


def clear_cache() -> int:
    """Returns the bytes freed."""
    try:
        size = cache_bytes()
        for path in cache_folder().glob(_ANY_VERSION):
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
    """It never waits for the disk. That would only guard against a power cut, and a damaged cache is rebuilt."""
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


def _checksum(path: str, content: bytes) -> int:
    """SQLite does not notice a changed byte within a row."""
    return zlib.crc32(content, zlib.crc32(os.fsencode(path)))


def _packed(facts: Facts) -> bytes:
    """Packs a line of JSON for the header and the arrays' shapes, one for any numbers, and the arrays' bytes."""
    if isinstance(facts, BoxFacts):
        return json.dumps([getattr(facts.table, field.name) for field in fields(BoxTable)]).encode()
    arrays = {name: value for name in facts.__match_args__ if isinstance(value := getattr(facts, name), np.ndarray)}
    header = [getattr(facts.header, name) for name in Header.__slots__]
    shapes = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    numbers = {name: value for name in facts.__match_args__ if isinstance(value := getattr(facts, name), int)}
    lines = f"{json.dumps([header, shapes])}\n{json.dumps(numbers) if numbers else ''}\n"
    return b"".join([lines.encode(), *(array.tobytes() for array in arrays.values())])


def _unpacked(kind: type[Facts], content: bytes) -> Facts:
    if kind is BoxFacts:
        return BoxFacts(table=BoxTable(*map(_as_tuples, json.loads(content))))
    line, numbers, data = content.split(b"\n", 2)
    header, shapes = _parsed(line)
    parts: dict[str, Any] = json.loads(numbers) if numbers else {}
    offset = 0
    for name, dtype, shape in shapes:
        parts[name] = np.ndarray(shape, dtype, data, offset)
        offset += parts[name].nbytes
    return kind(header, None, **parts)  # type: ignore[arg-type]


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


@lru_cache(maxsize=4096)
def _parsed(line: bytes) -> tuple[Header, list[Any]]:
    header, shapes = json.loads(line)
    return Header(*header), shapes

"""This module computes an export's checksums. Those of the data go in an SFV file: a path and a CRC-32 per line."""

import hashlib
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

CHECKSUMS = "checksums.sfv"


def file_checksum(path: Path) -> str:
    total = 0
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(2**16):
            total = zlib.crc32(chunk, total)
    return f"{total:08x}"


def piece_checksum(contents: Iterable[bytes]) -> str:
    return " ".join(f"{zlib.crc32(content):08x}" for content in contents)


def text_checksum(content: bytes) -> str:
    """Returns a checksum that ignores line endings, since Git changes them on Windows."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def checksums_text(checksums: Mapping[str, str]) -> str:
    return "".join(f"{path} {checksum}\n" for path, checksum in checksums.items())


def read_checksums(out: Path) -> dict[str, str]:
    """Returns the checksums by path, or an empty dict for an export without an SFV file."""
    if not (out / CHECKSUMS).is_file():
        return {}
    lines = (out / CHECKSUMS).read_text("utf-8", errors="replace").split("\n")
    return {path: checksum for path, _, checksum in (line.rpartition(" ") for line in lines)}

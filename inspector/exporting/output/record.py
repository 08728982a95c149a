"""Tells an export's own files from the user's, so that overwriting it loses no work."""

import csv
import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inspector.basics.wording import listed
from inspector.exporting.output.checksums import CHECKSUMS, file_checksum, read_checksums
from inspector.storage import FolderTaken, folded

FORMAT = "inspector-export"
VERSION = 1
RECORD = "export.json"
MANIFEST = "manifest.csv"
_ULTRALYTICS_CACHE = re.compile(r"((images|masks|labels)/)?(train|val|test|images|masks|labels)\.cache")
_LITTER = frozenset({"__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"})


@dataclass(frozen=True)
class Record:
    """A record lists the files that an earlier export wrote, besides the samples in its manifest."""

    out: Path
    files: frozenset[str]
    checksums: Mapping[str, str]
    """Maps the path of each text file to its checksum."""
    layout: str | None

    @classmethod
    def read(cls, out: Path) -> "Record | None":
        """Returns None unless the folder is an export of ours."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            document = json.loads((out / RECORD).read_bytes())
            if document["format"] == FORMAT and (out / MANIFEST).is_file():
                layout = dict(document.get("settings", {})).get("layout")
                return cls(out, frozenset(document["files"]), dict(document.get("checksums", {})), layout)
        return None

    def require_untouched(self, thorough: bool = False) -> None:
        """Refuses a folder in which files were edited or added.

        Unless `thorough`, it reads only the data files that changed on disk after the record was written.
        """
        present = set(files_in(self.out))
        self._refuse_edits([path for path in present.intersection(self.checksums) if self._is_edited(path)])
        own = self.files | self._sample_files()
        written_as = {path: path for path in present & own} | respellings(present, own)
        if added := sorted(path for path in present - written_as.keys() if not self._is_litter(path)):
            raise FolderTaken(
                f"{self.out} holds files that the earlier export did not write: {listed(added, 3)}. "
                "Move them away, or choose another folder."
            )
        texts = {*self.checksums, RECORD, CHECKSUMS}
        self._require_same_data({path: name for path, name in written_as.items() if name not in texts}, thorough)

    def _require_same_data(self, written_as: Mapping[str, str], thorough: bool) -> None:
        checksums, finished = read_checksums(self.out), (self.out / RECORD).stat().st_mtime_ns
        edited, newer = [], []
        for path, name in written_as.items():
            status = os.stat(f"{self.out}/{path}")
            is_suspect = thorough or max(status.st_mtime_ns, status.st_ctime_ns) >= finished
            if name in checksums and is_suspect and file_checksum(self.out / path) != checksums[name]:
                edited.append(path)
            elif name not in checksums and status.st_mtime_ns > finished:
                newer.append(path)
        self._refuse_edits(edited)
        if newer:
            raise FolderTaken(
                f"{self.out} has no checksums, and holds files that are newer than the export, so they may be edits "
                f"that overwriting would lose: {listed(sorted(newer), 3)}. "
                "Delete the folder yourself, or choose another."
            )

    def _refuse_edits(self, edited: list[str]) -> None:
        if edited:
            # Without its manifest, the folder would no longer be known as an export.
            way_out = "Delete the folder yourself" if MANIFEST in edited else "Move what you edited away"
            raise FolderTaken(
                f"{self.out} holds edits that overwriting would lose: {listed(sorted(edited), 3)}. "
                f"{way_out}, or choose another folder."
            )

    def _is_litter(self, path: str) -> bool:
        """Tells whether a tool left the file: macOS adds `._` files on foreign disks, and Ultralytics a cache."""
        is_cache = self.layout == "ultralytics" and bool(_ULTRALYTICS_CACHE.fullmatch(path))
        return is_cache or any(part in _LITTER or part.startswith("._") for part in path.split("/"))

    def _is_edited(self, path: str) -> bool:
        return text_checksum((self.out / path).read_bytes()) != self.checksums[path]

    def _sample_files(self) -> set[str]:
        with suppress(ValueError, csv.Error), (self.out / MANIFEST).open(encoding="utf-8", newline="") as file:
            return {row.get(column, "") for row in csv.DictReader(file) for column in ("image", "mask", "target")}
        return set()


def text_checksum(content: bytes) -> str:
    """Returns a checksum that ignores line endings, since Git changes them on Windows."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def files_in(folder: Path) -> Iterator[str]:
    """Yields the relative path of each file, with forward slashes. Links to folders count as files."""
    for parent, folders, names in os.walk(folder):
        names += [name for name in folders if Path(parent, name).is_symlink()]
        prefix = Path(parent).relative_to(folder).as_posix()
        yield from (name if prefix == "." else f"{prefix}/{name}" for name in names)


def respellings(present: Set[str], written: Set[str]) -> dict[str, str]:
    """Maps each file that the disk lists in another case or Unicode form to the path that it was written to."""
    unlisted = {folded(path): path for path in written - present}
    return {path: unlisted[folded(path)] for path in present - written if folded(path) in unlisted}

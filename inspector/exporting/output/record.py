"""This module writes and reads an export's list of its own files: `export.json`, `manifest.csv` and the checksums.

The list tells the export's files from the user's, so that overwriting an export loses no work. The checksums of the
data go in an SFV file, which has a path and a CRC-32 on each line.
"""

import csv
import hashlib
import json
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from inspector.basics.wording import listed
from inspector.dataset import Kind
from inspector.dataset.marks import TAG_SEPARATOR
from inspector.exporting.output.contents import Contents
from inspector.labeling.account import Account
from inspector.storage import FolderTaken
from inspector.storage.paths import files_in, respellings
from inspector.storage.spreadsheet import csv_text

FORMAT = "inspector-export"
VERSION = 1
RECORD = "export.json"
CORRECTED_RECORD = "corrected-masks.json"
"""An export of only the corrected masks has this one text file, so that copying it back replaces no other."""
MANIFEST = "manifest.csv"
MAPPING = "mapping.json"
_ULTRALYTICS_CACHE = re.compile(r"((images|masks|labels)/)?(train|val|test|images|masks|labels)\.cache")
_LITTER = frozenset({"__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"})
CHECKSUMS = "checksums.sfv"


@dataclass(frozen=True)
class Record:
    """A record lists the files that an earlier export wrote, besides the samples in its manifest."""

    out: Path
    files: frozenset[str]
    checksums: Mapping[str, str]
    """Maps the path of each text file to its checksum."""
    layout: str | None
    name: str = RECORD

    @classmethod
    def read(cls, out: Path) -> "Record | None":
        """Returns None unless the folder is an export of ours."""
        for name in (RECORD, CORRECTED_RECORD):
            with suppress(OSError, ValueError, KeyError, TypeError):
                document = json.loads((out / name).read_bytes())
                if document["format"] == FORMAT and (name == CORRECTED_RECORD or (out / MANIFEST).is_file()):
                    layout = dict(document.get("settings", {})).get("layout")
                    return cls(out, frozenset(document["files"]), dict(document.get("checksums", {})), layout, name)
        return None

    def require_untouched(self, thorough: bool = False) -> None:
        """Refuses a folder in which files were edited or added.

        Unless `thorough`, it reads only the data files that changed on disk after the record was written.
        """
        present = set(files_in(self.out))
        self._refuse_edits([path for path in present.intersection(self.checksums) if self._is_edited(path)])
        own = self.files | self._sample_files() if self.name == RECORD else self.files
        written_as = {path: path for path in present & own} | respellings(present, own)
        if added := sorted(path for path in present - written_as.keys() if not self._is_litter(path)):
            raise FolderTaken(
                f"{self.out} holds files that the earlier export did not write: {listed(added, 3)}. "
                "Move them away, or choose another folder."
            )
        texts = {*self.checksums, self.name, CHECKSUMS}
        self._require_same_data({path: name for path, name in written_as.items() if name not in texts}, thorough)

    def _require_same_data(self, written_as: Mapping[str, str], thorough: bool) -> None:
        checksums, finished = _read_checksums(self.out), (self.out / self.name).stat().st_mtime_ns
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
        is_cache = self.layout in ("ultralytics", "yolo-seg") and bool(_ULTRALYTICS_CACHE.fullmatch(path))
        return is_cache or any(part in _LITTER or part.startswith("._") for part in path.split("/"))

    def _is_edited(self, path: str) -> bool:
        return text_checksum((self.out / path).read_bytes()) != self.checksums[path]

    def _sample_files(self) -> set[str]:
        with suppress(ValueError, csv.Error), (self.out / MANIFEST).open(encoding="utf-8", newline="") as file:
            return {row.get(column, "") for row in csv.DictReader(file) for column in ("image", "mask", "target")}
        return set()


def recorded(texts: dict[str, str], contents: Contents, account: Account, arrays: dict[str, str]) -> dict[str, bytes]:
    """Encodes an export's text files, and adds the manifest, the checksums and the record that lists them all.

    `arrays` has the checksum of each array that was written. No file depends on the time, so the same input gives the
    same bytes.
    """
    lines = (f"{path} {checksum}\n" for path, checksum in (arrays or _sample_checksums(contents)).items())
    texts = texts | {MANIFEST: _manifest(contents), CHECKSUMS: "".join(lines)}
    files = {path: text.encode(errors="backslashreplace") for path, text in texts.items()}
    record = {
        "format": FORMAT,
        "version": VERSION,
        "settings": contents.recipe.settings.to_json(),
        **account.to_json(),
        **({"corrected": contents.corrected} if contents.corrected else {}),
        "files": sorted([*files, *arrays, RECORD]),
        "checksums": {path: text_checksum(files[path]) for path in sorted(files)},
    }
    return files | {RECORD: f"{json.dumps(record, indent=2)}\n".encode()}


def corrected_record(checksums: dict[str, str], masks: list[dict[str, Any]], base: str, notes: Sequence[str]) -> bytes:
    record = {"format": FORMAT, "version": VERSION, "copy_to": base, "masks": masks, "notes": list(notes)}
    record |= {"files": sorted([*checksums, CORRECTED_RECORD]), "checksums": checksums}
    return f"{json.dumps(record, indent=2)}\n".encode()


def _sample_checksums(contents: Contents) -> dict[str, str]:
    pairs = (zip(piece.files, piece.checksum.split(), strict=True) for _, piece in contents.pieces)
    return {path: checksum for own in pairs for path, checksum in own}


def _manifest(contents: Contents) -> str:
    marks = _mark_columns(contents)
    columns = [*_columns(contents), *marks]
    return csv_text(chain([columns], ([row[column] for column in columns] for row in _rows(contents, marks))))


def _mark_columns(contents: Contents) -> dict[str, dict[str, str]]:
    """Returns each column of marks that an exported sample has, with its cells by the source's image."""
    marks, dataset = contents.plan.marks, contents.plan.dataset
    if not marks:
        return {}
    images = {item.sample.image for item, _ in contents.pieces}
    columns = {
        "tags": {image: TAG_SEPARATOR.join(tags) for image, tags in marks.tags_by_image(dataset).items()},
        "note": marks.notes_by_image(dataset),
        "reviewed": dict.fromkeys(marks.reviewed_images(dataset), "true"),
    }
    used = {name: cells for name, cells in columns.items() if not images.isdisjoint(cells)}
    if "reviewed" in used:
        used["reviewed"] = dict.fromkeys(images, "false") | used["reviewed"]
    return used


def _columns(contents: Contents) -> list[str]:
    dataset, recipe = contents.plan.dataset, contents.recipe
    wanted = {
        ("image", "mask", "split", "source_image", "source_mask"): True,
        ("target", "source_target"): dataset.kind in (Kind.BOXES, Kind.PICTURES),
        ("target",): recipe.layout.objects == "yolo",
        ("top", "left"): recipe.settings.tiles,
        ("label", "label_index"): dataset.classes,
        ("repaired_pixels",): any(written.repaired for written in contents.written),
        ("corrected_pixels",): contents.corrected,
        ("row",): recipe.layout.in_arrays,
    }
    return [column for columns, applies in wanted.items() if applies for column in columns]


def _rows(contents: Contents, marks: Mapping[str, Mapping[str, str]]) -> Iterator[dict[str, object]]:
    layout, classes = contents.recipe.layout, contents.plan.dataset.classes
    filled: Counter[str] = Counter()
    for item, written in zip(contents.plan.items, contents.written, strict=True):
        sample, folder = item.sample, layout.split_name(item.sample.split)
        for piece in written.pieces:
            yield {
                "image": f"{folder}/images.npy" if layout.in_arrays else piece.image,
                "mask": f"{folder}/masks.npy" if layout.in_arrays and piece.mask else piece.mask,
                "split": sample.split,
                "source_image": sample.image,
                "source_mask": sample.mask,
                "target": piece.target,
                "source_target": sample.target,
                "top": piece.top,
                "left": piece.left,
                "label": sample.label,
                "label_index": classes.get(sample.label or ""),
                "repaired_pixels": written.repaired,
                "corrected_pixels": written.corrected,
                "row": filled[folder],
                **{name: cells.get(sample.image) for name, cells in marks.items()},
            }
            filled[folder] += 1


def file_checksum(path: Path) -> str:
    total = 0
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(2**16):
            total = zlib.crc32(chunk, total)
    return f"{total:08x}"


def text_checksum(content: bytes) -> str:
    """Returns a checksum that ignores line endings, since Git changes them on Windows."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _read_checksums(out: Path) -> dict[str, str]:
    """Returns the checksums by path, or an empty dict for an export without an SFV file."""
    if not (out / CHECKSUMS).is_file():
        return {}
    lines = (out / CHECKSUMS).read_text("utf-8", errors="replace").split("\n")
    return {path: checksum for path, _, checksum in (line.rpartition(" ") for line in lines)}

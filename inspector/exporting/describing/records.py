"""The text files beside the data, and the record that lists them."""

from dataclasses import asdict

from inspector.exporting.describing.frameworks import json_text
from inspector.exporting.describing.manifest import manifest_of
from inspector.exporting.describing.readme import readme_of
from inspector.exporting.describing.script import script_for
from inspector.exporting.output.checksums import CHECKSUMS, checksums_text
from inspector.exporting.output.contents import Contents
from inspector.exporting.output.record import FORMAT, MANIFEST, RECORD, VERSION, text_checksum
from inspector.exporting.result import Export
from inspector.palette.formats import native

MAPPING = "mapping.json"


def records_of(contents: Contents, export: Export, extras: dict[str, str], arrays: dict[str, str]) -> dict[str, bytes]:
    """Returns them by path, with the layout's `extras`. `arrays` has a checksum for each array that was written.

    None depends on the time, so the same input gives the same bytes.
    """
    recipe = contents.recipe
    texts = extras | {MANIFEST: manifest_of(contents), "statistics.json": json_text(contents.statistics.to_json())}
    if contents.has_masks:
        texts |= {MAPPING: native.write(recipe.palette), "palette.json": native.write(recipe.exported_palette)}
    if not recipe.settings.masks_only:
        texts["dataset.py"] = script_for(contents)
    texts[CHECKSUMS] = checksums_text(arrays or _sample_checksums(contents))
    texts["README.md"] = readme_of(contents, export)
    files = {path: text.encode(errors="backslashreplace") for path, text in texts.items()}
    record = {
        "format": FORMAT,
        "version": VERSION,
        "settings": asdict(recipe.settings),
        **export.account.to_json(),
        "files": sorted([*files, *arrays, RECORD]),
        "checksums": {path: text_checksum(files[path]) for path in sorted(files)},
    }
    return files | {RECORD: json_text(record).encode()}


def _sample_checksums(contents: Contents) -> dict[str, str]:
    pairs = (zip(piece.files, piece.checksum.split(), strict=True) for _, piece in contents.pieces)
    return {path: checksum for own in pairs for path, checksum in own}

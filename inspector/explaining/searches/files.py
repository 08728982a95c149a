"""These searches find the files that cannot be read."""

import os
import re
from collections.abc import Callable

from inspector.basics.wording import counted, listed_causes
from inspector.batches.setup import Setup
from inspector.dataset.decoding import EXTENSIONS, Header
from inspector.explaining.recognizing import Recognition
from inspector.explaining.searches.suspects import Suspects, image_headers


def unreadable(setup: Setup, recognition: Recognition) -> Suspects:
    return _broken(setup, recognition, lambda header: True)


def truncated(setup: Setup, recognition: Recognition) -> Suspects:
    return _broken(setup, recognition, lambda header: header is not None)


def unidentified(setup: Setup, recognition: Recognition) -> Suspects:
    scan = setup.scan
    hidden = (path for path in scan.dataset.strays if os.path.splitext(path)[1].lower() in EXTENSIONS)
    beyond_pillow = (
        path
        for path, header in (image_headers(scan) | scan.annotation_headers()).items()
        if header.format == "NPY" or header.mode == "bands" or header.dtype in ("int64", "float16", "float64")
    )
    others = dict.fromkeys(hidden, "a hidden file") | dict.fromkeys(beyond_pillow, "Pillow cannot open its kind")
    return _broken(setup, recognition, lambda header: header is None, others)


def large_metadata(setup: Setup, recognition: Recognition) -> Suspects:
    headers = image_headers(setup.scan) | setup.scan.annotation_headers()
    files = tuple(path for path, header in headers.items() if header.format == "PNG" and header.pillow_error)
    if not files:
        return Suspects("Pillow accepts the metadata of every PNG in this dataset.")
    return Suspects(f"Pillow refuses the metadata of {counted(len(files), 'file')}.", files, files)


def _broken(
    setup: Setup, recognition: Recognition, fits: Callable[[Header | None], bool], others: dict[str, str] | None = None
) -> Suspects:
    """Blames the files that the error names, or else those that are broken in this way, or else all broken ones."""
    scan = setup.scan
    headers, causes = image_headers(scan) | scan.annotation_headers(), scan.errors | (others or {})
    matching = [path for path in scan.errors if fits(headers.get(path))]
    files = _named(list(causes), recognition.error or "") or matching or list(causes)
    if not files:
        return Suspects("Every file in this dataset can be read.")
    note = listed_causes({path: causes[path] for path in files}) + "."
    if more := len(scan.errors.keys() - files):
        note += f" Besides, {counted(more, 'file')} cannot be read; `check` lists all."
    return Suspects(note, tuple(files), tuple(scan.errors))


def _named(paths: list[str], error: str) -> list[str]:
    """Returns the paths whose longest ending is in the error, which may come from another machine."""
    text = re.sub(r"[\\/]+", "/", error)

    def shared_parts(path: str) -> int:
        parts = path.split(os.sep)
        endings = ("/".join(parts[-count:]) for count in range(1, len(parts)))
        return sum(ending in text and bool(re.search(rf"(?<![\w.-]){re.escape(ending)}", text)) for ending in endings)

    shared = {path: shared_parts(path) for path in paths}
    most = max(shared.values(), default=0)
    return [path for path in paths if most and shared[path] == most]

"""Reads and writes palettes."""

import json
from collections.abc import Callable
from pathlib import Path

from inspector.errors import InspectorError, reason
from inspector.palette.formats import native, python, table
from inspector.palette.model import InvalidPalette, Palette
from inspector.storage import PathLike, write_atomically
from inspector.wording import choose_from

WRITERS: dict[str, Callable[[Palette], str]] = {"json": native.write, "csv": table.write, "python": python.write}
_BY_SUFFIX = {".csv": "csv", ".py": "python"}


def read_palette(path: PathLike) -> Palette:
    try:
        return native.from_document(json.loads(Path(path).read_bytes()))
    except InvalidPalette as error:
        raise InvalidPalette(f"Cannot use the palette {path}. {error}") from error
    except (OSError, ValueError) as error:
        raise InvalidPalette(f"Cannot read the palette {path}: {reason(error)}. Check the file.") from error


def write_palette(palette: Palette, path: PathLike, format: str | None = None) -> list[str]:
    name = format or _BY_SUFFIX.get(Path(path).suffix.lower(), "json")
    if name not in WRITERS:
        raise InspectorError(f"There is no palette format {name!r}. {choose_from(name, WRITERS)}")
    write_atomically(path, WRITERS[name](palette))
    return []

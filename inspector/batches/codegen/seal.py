"""A generated script ends with its checksum, so that it is only replaced while nobody has edited it."""

import os
import zlib
from pathlib import Path

from inspector.basics.errors import InspectorError, reason
from inspector.storage import PathLike

_MARK = "\n# `simulate --code` only replaces this file while it is unedited. Checksum: "


def sealed(code: str) -> str:
    return f"{code}{_MARK}{zlib.crc32(code.encode(errors='backslashreplace')):08x}\n"


def require_unedited(path: PathLike) -> None:
    """Raises if the file holds anything but a script as it was generated."""
    if not os.path.isfile(path):
        return
    try:
        text = Path(path).read_text("utf-8", errors="replace")
    except OSError as error:
        raise InspectorError(f"Cannot replace {path}: {reason(error)}. Choose another name.") from error
    if text and text != sealed(text.rpartition(_MARK)[0]):
        raise InspectorError(
            f"{path} may hold your own work, which writing would replace. Delete it, or choose another name."
        )

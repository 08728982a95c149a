"""This module reads the EXIF orientation tag."""

import struct

ORIENTATION_TAG = 0x0112


def orientation_in(exif: bytes | None) -> int:
    """Returns the orientation, or 1 (as stored) if the block is missing or damaged, which harms no pixel."""
    if not exif:
        return 1
    from PIL import Image

    tags = Image.Exif()
    try:
        tags.load(exif)
        return valid_orientation(tags.get(ORIENTATION_TAG))
    except (SyntaxError, ValueError, OSError, struct.error):
        return 1


def valid_orientation(tag: object) -> int:
    return int(tag) if isinstance(tag, int) and 1 <= tag <= 8 else 1

"""This module encodes pixels as the bytes of a file."""

import io

import numpy as np

from inspector.basics.values import Array
from inspector.dataset.decoding import Header, png
from inspector.palette import Palette
from inspector.palette.adapting import VOC_VOID

SUFFIXES = {"PNG": ".png", "JPEG": ".jpg", "TIFF": ".tif", "NPY": ".npy", "BMP": ".bmp", "GIF": ".gif", "WEBP": ".webp"}
TIFF_SOFTWARE = "mask-inspector"
"""Marks the plain TIFF files that an export's `dataset.py` reads by itself."""


def encode_image(pixels: Array, header: Header) -> bytes:
    format = header.format
    if format == "PNG":
        return png.encode(pixels)
    content = io.BytesIO()
    if format == "NPY":
        stored = np.moveaxis(np.atleast_3d(pixels), 2, 0) if header.channels_first else pixels
        np.save(content, np.ascontiguousarray(stored), allow_pickle=False)
    elif format == "JPEG":
        from PIL import Image

        Image.fromarray(np.ascontiguousarray(pixels)).save(content, "JPEG", quality=95, subsampling=0)
    else:
        import tifffile

        from inspector.dataset.decoding.tiff import NO_DATA_TAG

        is_color = (pixels.shape[2:] == (3,) and pixels.dtype == np.uint16) or header.kind in ("RGB", "RGBA")
        has_alpha = header.kind in ("RGBA", "gray+alpha")
        tifffile.imwrite(
            content,
            pixels,
            byteorder="<",
            photometric="rgb" if is_color else "minisblack",
            extrasamples=["unassalpha"] if has_alpha else None,
            extratags=[] if header.no_data is None else [(NO_DATA_TAG, "s", 0, f"{header.no_data:.17g}", True)],
            planarconfig="contig" if pixels.ndim == 3 else None,
            compression="zlib",
            metadata=None,
            software=TIFF_SOFTWARE,
            maxworkers=1,
        )
    return content.getvalue()


def mask_colors(palette: Palette) -> list[tuple[int, ...]]:
    """Returns all 256 colors of a palette PNG. Each is unique, since some readers look the index up by its color."""
    wanted = {255: VOC_VOID} | {label.index: label.color for label in palette.classes}
    owners: dict[tuple[int, ...], int] = {}
    for index, color in wanted.items():
        owners.setdefault(color, index)
    kept = {index: color for color, index in owners.items()}
    spare = (color for number in range(512) if (color := (1, 2 + number // 256, number % 256)) not in owners)
    return [kept.get(index) or next(spare) for index in range(256)]

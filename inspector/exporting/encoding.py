"""Chooses a file format that holds an image's values, and encodes it."""

import io

import numpy as np

from inspector.dataset.decoding import Header, png
from inspector.values import Array


def encode_image(pixels: Array, source: Header) -> tuple[str, bytes]:
    """The extension and the content. JPEG stays JPEG; everything else stays lossless."""
    content = io.BytesIO()
    if source.format == "NPY":
        np.save(content, pixels, allow_pickle=False)
        return ".npy", content.getvalue()
    if source.format == "JPEG" and pixels.dtype == np.uint8 and pixels.shape[2:] in ((), (3,)):
        from PIL import Image

        Image.fromarray(pixels).save(content, "JPEG", quality=95, subsampling=0)
        return ".jpg", content.getvalue()
    channels = np.atleast_3d(pixels).shape[2]
    if pixels.dtype in (np.uint8, np.uint16) and (source.mode != "bands" or channels == 1):
        return ".png", png.encode(pixels)
    import tifffile

    layout = "contig" if channels > 1 else None
    tifffile.imwrite(content, pixels, photometric="minisblack", planarconfig=layout, compression="zlib", metadata=None)
    return ".tif", content.getvalue()

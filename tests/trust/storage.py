"""Saves a mask in the forms that ordinary tools give it. Pillow and tifffile write them, and not the product."""

import struct
import zlib

import numpy as np
import tifffile
from PIL import Image

SCHEMES = {
    "indices": [0, 1, 2, 3],
    "void": [0, 1, 2, 255],
    "zero-one": [0, 1],
    "binary": [0, 255],
    "levels": [0, 85, 170, 255],
    "colors": [(0, 0, 0), (255, 255, 255), (200, 30, 30), (20, 90, 220)],
}
"""What a viewer shows for each class."""
_DISPLAY = [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0] + [7, 9, 11] * 251 + [224, 224, 192]


def forms_for(scheme, shown):
    """Returns the forms that can hold this mask without loss."""
    present = set(np.unique(shown).tolist())
    if scheme == "colors":
        is_gray = (shown == shown[..., :1]).all()
        return ["rgb", "rgba", "small palette", "gif", "bmp", *(["gray", "1-bit"] if is_gray else [])]
    forms = ["gray", "rgb", "rgba", "small palette", "gif", "bmp", "16-bit", "16-bit scaled", "inverted"]
    forms += ["color palette"] * (scheme in ("indices", "void", "zero-one"))
    forms += ["1-bit", "1-bit inverted"] * (present <= {0, 255} or scheme == "zero-one")
    forms += ["16-bit inverted", "16-bit shifted"] * (scheme in ("binary", "levels"))
    return forms + ["2-bit"] * (scheme == "levels")


def save_as(form, shown, stem):
    """`shown` is `[H, W]` or `[H, W, 3]`. Returns the path, which is `stem` with the form's extension."""
    extension = ".tif" if "inverted" in form else {"gif": ".gif", "bmp": ".bmp"}.get(form, ".png")
    path = stem.with_name(stem.name + extension)
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.fromarray(shown)
    gray = np.array(image.convert("L"))
    if form in ("inverted", "1-bit inverted"):
        tifffile.imwrite(path, 255 - gray if form == "inverted" else gray == 0, photometric="miniswhite")
    elif form == "2-bit":
        path.write_bytes(_two_bit_png(gray // 85))
    elif form == "16-bit inverted":
        tifffile.imwrite(path, (255 - gray).astype(np.uint16) * 257, photometric="miniswhite")
    elif form.startswith("16-bit"):
        Image.fromarray(gray.astype(np.uint16) * {"16-bit scaled": 257, "16-bit shifted": 256}.get(form, 1)).save(path)
    elif form == "color palette":
        image.putpalette(_DISPLAY)
        image.save(path)
    elif form == "small palette" or (form == "gif" and shown.ndim == 3):
        _with_used_colors(np.array(image.convert("RGB"))).save(path)
    elif form == "1-bit":
        Image.fromarray(gray > 0).save(path)
    else:
        image.convert({"gray": "L", "rgb": "RGB", "rgba": "RGBA"}.get(form, image.mode)).save(path)
    return path


def _with_used_colors(rgb):
    """An optimizer keeps only the colors that a file uses, and numbers them anew."""
    codes, first, indices = np.unique(rgb @ [65536, 256, 1], return_index=True, return_inverse=True)
    image = Image.fromarray(indices.reshape(rgb.shape[:2]).astype(np.uint8))
    image.putpalette(rgb.reshape(-1, 3)[first].tobytes())
    assert len(codes) <= 256
    return image


def _two_bit_png(numbers):
    def chunk(name, body):
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    rows = (numbers.reshape(len(numbers), -1, 4) @ [64, 16, 4, 1]).astype(np.uint8)
    header = struct.pack(">IIBBBBB", numbers.shape[1], len(numbers), 2, 0, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")

"""PNG of every depth and type, with every checksum verified.

Decoders expand palettes, add alpha for tRNS and scale low depths. To get the stored values, the decoder is given only
the pixel data, under a header that calls a palette file gray.
"""

import logging
import struct
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import imagecodecs
import numpy as np

from inspector.dataset.decoding.exif import orientation_in
from inspector.dataset.decoding.raster import Header, Raster, color_table
from inspector.values import Array

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PALETTE_TYPE = 3
_TYPES = {
    0: ("gray", 1, (1, 2, 4, 8, 16)),
    2: ("RGB", 3, (8, 16)),
    _PALETTE_TYPE: ("palette", 1, (1, 2, 4, 8)),
    4: ("gray+alpha", 2, (8, 16)),
    6: ("RGBA", 4, (8, 16)),
}

# The decoder logs a harmless warning for every interlaced file.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())


def read_header(file: BinaryIO) -> Header:
    chunks = dict(_chunks(file, until=b"IDAT"))
    if len(chunks.get(b"IHDR", b"")) != 13:
        raise ValueError("its PNG header is missing")
    width, height, bits, color_type = struct.unpack(">IIBB", chunks[b"IHDR"][:10])
    if color_type not in _TYPES or bits not in _TYPES[color_type][2]:
        raise ValueError(f"PNG has no color type {color_type} with {bits} bits")
    mode, channels, _ = _TYPES[color_type]
    dtype = "uint16" if bits == 16 else "uint8"
    return Header("PNG", height, width, mode, channels, dtype, bits, orientation_in(chunks.get(b"eXIf")))


def decode(file: BinaryIO, header: Header) -> Raster:
    chunks = read_chunks(file)
    layout, colors = chunks[b"IHDR"][0], None
    if header.mode == "palette":
        layout, colors = layout[:9] + b"\0" + layout[10:], colors_in(chunks)
    pixels = decode_data(layout, chunks[b"IDAT"])
    if header.bits < 8:
        pixels //= header.stretch
    return Raster(header, pixels, colors)


def read_chunks(file: BinaryIO) -> dict[bytes, list[bytes]]:
    chunks: dict[bytes, list[bytes]] = {}
    for name, body in _chunks(file, until=b"IEND"):
        chunks.setdefault(name, []).append(body)
    return chunks


def colors_in(chunks: dict[bytes, list[bytes]]) -> Array:
    if b"PLTE" not in chunks:
        raise ValueError("its palette is missing")
    return color_table(np.frombuffer(chunks[b"PLTE"][0], np.uint8).reshape(-1, 3), chunks.get(b"tRNS", [b""])[0])


def layout_of(width: int, height: int, color_type: int) -> bytes:
    """The header chunk of an 8-bit file."""
    return struct.pack(">IIBBBBB", width, height, 8, color_type, 0, 0, 0)


def decode_data(layout: bytes, bodies: Sequence[bytes]) -> Array:
    data = [part for body in bodies for part in _chunk(b"IDAT", body)]
    return imagecodecs.png_decode(b"".join([SIGNATURE, *_chunk(b"IHDR", layout), *data, *_chunk(b"IEND", b"")]))


def encode(pixels: Array, colors: Sequence[tuple[int, ...]] | None = None) -> bytes:
    """8 or 16 bits, 1 to 4 channels; or with all 256 `colors`, a palette file."""
    # These settings are several times faster than the default, for a similar size.
    content = bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=2, filter=imagecodecs.PNG.FILTER.UP))
    if colors is None:
        return content
    layout = content[16:25] + bytes([_PALETTE_TYPE]) + content[26:29]
    table = np.array(colors, np.uint8).tobytes()
    return b"".join([SIGNATURE, *_chunk(b"IHDR", layout), *_chunk(b"PLTE", table), content[33:]])


def _chunks(file: BinaryIO, until: bytes) -> Iterator[tuple[bytes, bytes]]:
    file.seek(len(SIGNATURE))
    while True:
        length, name = struct.unpack(">I4s", _read(file, 8))
        if name == until:
            return
        if name == b"IEND":
            raise ValueError("it holds no pixel data")
        body = _read(file, length)
        if _read(file, 4) != _checksum(name, body):
            raise ValueError(f"the checksum of its {name.decode('ascii', 'replace')} chunk is wrong")
        yield name, body


def _read(file: BinaryIO, length: int) -> bytes:
    data = file.read(length)
    if len(data) < length:
        raise ValueError("it is cut short")
    return data


def _chunk(name: bytes, body: bytes) -> tuple[bytes, ...]:
    return (struct.pack(">I", len(body)), name, body, _checksum(name, body))


def _checksum(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", imagecodecs.deflate_crc32(name + body))

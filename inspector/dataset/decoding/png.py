"""This module decodes and encodes PNG of every depth and color type, and verifies every checksum.

Decoders expand palettes, add alpha for tRNS and scale low depths. To get the stored values, the decoder is given only
the pixel data, under a header that calls a palette file gray.
"""

import io
import logging
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import BinaryIO

import imagecodecs
import numpy as np

from inspector.basics.values import Array
from inspector.dataset.decoding.exif import orientation_in
from inspector.dataset.decoding.raster import Header, Raster, color_table, with_color_depth

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PALETTE_TYPE = 3
_TYPES = {
    0: ("gray", 1, (1, 2, 4, 8, 16)),
    2: ("RGB", 3, (8, 16)),
    _PALETTE_TYPE: ("palette", 1, (1, 2, 4, 8)),
    4: ("gray+alpha", 2, (8, 16)),
    6: ("RGBA", 4, (8, 16)),
}
_COMPRESSED_CHUNKS = (b"iCCP", b"zTXt", b"iTXt")
_PIXEL_CHUNKS = (b"IDAT", b"IEND", b"hIST", b"acTL", b"fcTL", b"fdAT")
_FIXED_LENGTHS = {b"gAMA": 4, b"cHRM": 32, b"sRGB": 1, b"pHYs": 9, b"acTL": 8}
_LONG_CHUNK = 2**20
_CHECKSUMS_LENGTH = 8
"""The pixel data ends with a checksum of its own, and then that of its chunk."""
_INFLATED_AHEAD = range(2**16, 2**25)  # Smaller images gain nothing, and larger ones have no memory for the copies.
_CUT_SHORT = "it is cut short"

Chunks = dict[bytes, list[bytes]]

# The decoder logs a harmless warning for every interlaced file.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())


def read_header(file: BinaryIO) -> Header:
    found = tuple(_chunks(file, until=b"IDAT"))
    return (_plain_header_of if len(found) == 1 else _header_of)(found)


def _header_of(found: tuple[tuple[bytes, bytes], ...]) -> Header:
    chunks = dict(found)
    if len(chunks.get(b"IHDR", b"")) != 13:
        raise ValueError("its PNG header is missing")
    width, height, bits, color_type = struct.unpack(">IIBB", chunks[b"IHDR"][:10])
    if color_type not in _TYPES or bits not in _TYPES[color_type][2]:
        raise ValueError(f"PNG has no color type {color_type} with {bits} bits")
    mode, channels, _ = _TYPES[color_type]
    dtype = "uint16" if bits == 16 else "uint8"
    orientation, error = orientation_in(chunks.get(b"eXIf")), _pillow_error(found)
    return with_color_depth(Header("PNG", height, width, mode, channels, dtype, bits, orientation, pillow_error=error))


_plain_header_of = lru_cache(maxsize=64)(_header_of)  # Files without metadata mostly share their header.


def decode(file: BinaryIO, header: Header) -> Raster:
    chunks = _read_chunks(file)
    ihdr, colors = chunks[b"IHDR"][0], None
    if header.mode == "palette":
        ihdr, colors = ihdr[:9] + b"\0" + ihdr[10:], _colors_in(chunks)
    header = _completed(header, chunks)
    if header.is_unfinished:
        pixels = _decode_unfinished(ihdr, chunks[b"IDAT"])
    else:
        pixels = _decode_data(ihdr, _inflated(chunks[b"IDAT"], header))
    if header.bits < 8:
        pixels //= header.stretch
    return Raster(header, pixels, colors)


def _completed(header: Header, chunks: Chunks) -> Header:
    """Adds to the header what is known only after the pixel data has been read."""
    error = header.pillow_error or _pillow_error([(name, body) for name in chunks for body in chunks[name]])
    is_unfinished = b"IEND" not in chunks
    return replace(header, pillow_error=error, is_unfinished=is_unfinished) if error or is_unfinished else header


def _read_chunks(file: BinaryIO) -> Chunks:
    chunks: Chunks = {}
    for name, body in _chunks(file):
        chunks.setdefault(name, []).append(body)
    return chunks


def _colors_in(chunks: Chunks) -> Array:
    if b"PLTE" not in chunks:
        raise ValueError("its palette is missing")
    return color_table(np.frombuffer(chunks[b"PLTE"][0], np.uint8).reshape(-1, 3), chunks.get(b"tRNS", [b""])[0])


def _inflated(bodies: Sequence[bytes], header: Header) -> Sequence[bytes]:
    """Returns the pixel data without compression, since libdeflate inflates several times faster than libpng does."""
    if header.decoded_bytes in _INFLATED_AHEAD:
        with suppress(imagecodecs.DeflateError):  # libpng then names the fault.
            rows = imagecodecs.deflate_decode(b"".join(bodies), out=header.decoded_bytes + 2 * header.height + 8)
            return [bytes(imagecodecs.deflate_encode(rows, level=0))]
    return bodies


def _decode_data(ihdr: bytes, bodies: Sequence[bytes]) -> Array:
    data = [part for body in bodies for part in _chunk(b"IDAT", body)]
    return imagecodecs.png_decode(b"".join([SIGNATURE, *_chunk(b"IHDR", ihdr), *data, *_chunk(b"IEND", b"")]))


def encode(pixels: Array, colors: Sequence[tuple[int, ...]] | None = None) -> bytes:
    """Encodes 1 to 4 channels of 8 or 16 bits. Given all 256 `colors`, it writes a palette file."""
    # These settings are several times faster than the default, for a similar size.
    content = bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=2, filter=imagecodecs.PNG.FILTER.UP))
    if colors is None:
        return content
    ihdr = content[16:25] + bytes([_PALETTE_TYPE]) + content[26:29]
    table = np.array(colors, np.uint8).tobytes()
    return b"".join([SIGNATURE, *_chunk(b"IHDR", ihdr), *_chunk(b"PLTE", table), content[33:]])


def reencode(original: bytes, raster: Raster) -> bytes:
    """Gives a file other pixels and palette colors. Its depth, its color type and its other chunks stay."""
    chunks = [(name, body) for name, body in _chunks(io.BytesIO(original)) if name not in _PIXEL_CHUNKS]
    header, pixels, bits = raster.header, raster.pixels, raster.header.bits
    if raster.colors is not None:
        length = max(len(dict(chunks)[b"PLTE"]) // 3, int(pixels.max()) + 1)
        bits, colors = bits if length <= 2**bits else 8, raster.colors[:length]
        alpha = colors[:, 3].tobytes().rstrip(b"\xff")
        table = [(b"PLTE", colors[:, :3].tobytes()), *([(b"tRNS", alpha)] if alpha else [])]
        chunks = [new for old in chunks if old[0] != b"tRNS" for new in (table if old[0] == b"PLTE" else [old])]
    if bits < 8:
        rows = np.packbits(np.unpackbits(pixels[..., None], axis=2)[..., -bits:].reshape(header.height, -1), axis=1)
    else:
        rows = np.ascontiguousarray(pixels, f">u{bits // 8}").view(np.uint8).reshape(header.height, -1)
    ihdr = struct.pack(">IIBB3x", header.width, header.height, bits, chunks[0][1][9])
    data = zlib.compress(np.pad(rows, ((0, 0), (1, 0))).tobytes())  # Each row starts with its filter, which is none.
    chunks = [(b"IHDR", ihdr), *chunks[1:], (b"IDAT", data), (b"IEND", b"")]
    return b"".join([SIGNATURE, *(part for chunk in chunks for part in _chunk(*chunk))])


def _decode_unfinished(ihdr: bytes, bodies: Sequence[bytes]) -> Array:
    """Compresses the data again before decoding, since the decoder needs a last checksum that may be lost."""
    width, height = struct.unpack(">II", ihdr[:8])
    most_bytes = height * (8 * width + 8)
    try:
        return _decode_data(ihdr, [zlib.compress(zlib.decompressobj().decompress(b"".join(bodies), most_bytes), 0)])
    except (zlib.error, imagecodecs.PngError) as error:
        raise ValueError(_CUT_SHORT) from error


def _pillow_error(chunks: Sequence[tuple[bytes, bytes]]) -> str | None:
    """Returns what Pillow raises on metadata that we skip. It is tested on a one-pixel file with those chunks."""
    doubtful = [
        (name, body)
        for name, body in chunks
        if name in _COMPRESSED_CHUNKS
        or len(body) != _FIXED_LENGTHS.get(name, len(body))
        or (name == b"tEXt" and len(body) > _LONG_CHUNK)
    ]
    if not doubtful:
        return None
    from inspector.dataset.decoding.compatibility import png_error

    pixel = encode(np.zeros((1, 1), np.uint8))
    return png_error(b"".join([pixel[:33], *(part for chunk in doubtful for part in _chunk(*chunk)), pixel[33:]]))


def _chunks(file: BinaryIO, until: bytes | None = None) -> Iterator[tuple[bytes, bytes]]:
    """Yields each chunk's name and body. As in Pillow, the file may end anywhere after its last pixel."""
    file.seek(len(SIGNATURE))
    has_pixels = False
    while True:
        start = file.read(8)
        if has_pixels and not (len(start) == 8 and start[4:].isalnum()):
            return
        if len(start) < 8:
            raise ValueError(_CUT_SHORT)
        length, name = struct.unpack(">I4s", start)
        if name == until:
            return
        if name == b"IEND" and not has_pixels:
            raise ValueError("it holds no pixel data")
        body, checksum = file.read(length), file.read(4)
        lacking = length + 4 - len(body) - len(checksum)
        if name == b"IEND":
            if not lacking:
                yield name, body
            return
        if lacking > (_CHECKSUMS_LENGTH if name == b"IDAT" else 0):
            raise ValueError(_CUT_SHORT)
        if not lacking and checksum != _checksum(name, body):
            raise ValueError(f"the checksum of its {name.decode('ascii', 'replace')} chunk is wrong")
        has_pixels |= name == b"IDAT"
        yield name, body


def _chunk(name: bytes, body: bytes) -> tuple[bytes, ...]:
    return (struct.pack(">I", len(body)), name, body, _checksum(name, body))


def _checksum(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", imagecodecs.deflate_crc32(body, imagecodecs.deflate_crc32(name)))

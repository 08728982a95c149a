"""Decodes only the columns of a PNG that can differ from their left neighbor. In a mask those are few.

Nearly all the time of a decode goes into undoing the row filters. Under the filters Sub, Up and Paeth, a column equals
its left neighbor throughout a strip if it does so in the row above the strip and has no residual, and if under Up
that neighbor has none either. So each strip is handed to the decoder without such columns.
"""

import threading
from typing import BinaryIO

import imagecodecs
import numpy as np

from inspector.basics.values import Array
from inspector.dataset.decoding import png
from inspector.dataset.decoding.raster import Header, Sparse

_NONE, _SUB, _UP, _AVERAGE, _PAETH = range(5)
_STRIP_ROWS = 64
_LEAST_BYTES = 2**17
_MOST_COMPRESSED_SHARE = 0.03
_COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
"""By the bytes of a pixel, which is all that the filters know of it."""
_TURN = threading.Lock()
"""This needs the interpreter and the plain decoder does not, so one thread works here while the others use that."""


def read_sparse(file: BinaryIO, header: Header) -> Sparse | None:
    """None where the plain decoder is as fast, or has to say what is wrong."""
    step = header.channels * header.bits // 8
    if header.bits < 8 or step not in _COLOR_TYPES or header.decoded_bytes < _LEAST_BYTES:
        return None
    if file.seek(0, 2) > _MOST_COMPRESSED_SHARE * header.decoded_bytes:
        return None
    if not _TURN.acquire(blocking=False):
        return None
    try:
        return _decoded(png.read_chunks(file), header, step)
    finally:
        _TURN.release()


def _decoded(chunks: png.Chunks, header: Header, step: int) -> Sparse | None:
    if any(chunks[b"IHDR"][0][10:]):  # Interlaced, or with a method that PNG does not define.
        return None
    rows = _inflated(b"".join(chunks[b"IDAT"]), header.height, header.width * step)
    if rows is None or rows[:, 0].max() > _PAETH:
        return None
    pixels, positions = [], []
    above = np.zeros((header.width, step), np.uint8)
    for top in range(0, header.height, _STRIP_ROWS):
        strip = rows[top : top + _STRIP_ROWS]
        is_kept = _may_differ(strip, above)
        columns = is_kept.nonzero()[0]
        narrow = _unfiltered(strip, above, columns)
        above = narrow[-1].take(is_kept.cumsum() - 1, axis=0)
        pixels.append(narrow.reshape(-1, step))
        positions.append((np.arange(top, top + len(strip))[:, None] * header.width + columns).ravel())
    stored = np.concatenate(pixels)
    numbers = stored.view(">u2").astype(np.uint16) if header.bits == 16 else stored
    colors = png.colors_in(chunks) if header.mode == "palette" else None
    return Sparse(png.completed(header, chunks), numbers, np.concatenate(positions), colors)


def _inflated(data: bytes, height: int, row_bytes: int) -> Array | None:
    """Each row starts with its filter."""
    rows = np.empty((height, 1 + row_bytes), np.uint8)
    try:
        return rows if len(imagecodecs.deflate_decode(data, out=rows.reshape(-1).data)) == rows.size else None
    except imagecodecs.DeflateError:
        return None


def _may_differ(strip: Array, above: Array) -> Array:
    step, filters, residuals = above.shape[1], strip[:, 0], strip[:, 1:]
    kinds = set(filters.tolist())
    if _AVERAGE in kinds:
        return np.ones(len(above), bool)
    flat = above.reshape(-1)
    marks = (residuals[filters != _NONE] if _NONE in kinds else residuals).max(axis=0, initial=0)
    marks[step:] |= flat[step:] ^ flat[:-step]
    if _UP in kinds:
        marks[step:] |= residuals[filters == _UP, :-step].max(axis=0)
    if _NONE in kinds:
        plain = residuals[filters == _NONE]
        marks[step:] |= (plain[:, step:] ^ plain[:, :-step]).max(axis=0)
    marks[0] = 1
    is_kept = np.zeros(len(above), bool)
    is_kept[marks.nonzero()[0] // step] = True
    return is_kept


def _unfiltered(strip: Array, above: Array, columns: Array) -> Array:
    """`[rows, columns, bytes]`. The row above goes first, unfiltered, for the strip's first row to refer to."""
    step = above.shape[1]
    taken = np.zeros(1 + len(columns) * step, np.intp)
    taken[1:] = (columns[:, None] * step + np.arange(1, step + 1)).ravel()
    data = b"\0" + above[columns].tobytes() + strip.take(taken, axis=1).tobytes()
    ihdr = png.ihdr_of(len(columns), len(strip) + 1, _COLOR_TYPES[step])
    pixels = png.decode_data(ihdr, [bytes(imagecodecs.deflate_encode(data, level=0))])
    return pixels.reshape(-1, len(columns), step)[1:]

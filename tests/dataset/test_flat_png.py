"""The decoder that skips flat columns, against Pillow, on files with every mix of row filters."""

import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from inspector.basics.errors import UnreadableFile
from inspector.dataset.decoding import Sparse, flat_png, png, read_flat, read_raster
from inspector.dataset.masks.mask import Mask
from tests.files import BLUE, GREEN, RED, indexed, photo, save, stripes

KINDS = {"gray": (0, 8, 1), "deep gray": (0, 16, 2), "gray+alpha": (4, 8, 2), "RGB": (2, 8, 3), "RGBA": (6, 8, 4)}


def filtered(stored, filters):
    """`stored` is `[rows, columns, bytes]`."""
    padded = np.pad(stored.astype(int), ((1, 0), (1, 0), (0, 0)))
    left, up, corner = padded[1:, :-1], padded[:-1, 1:], padded[:-1, :-1]
    near = np.stack([left, up, corner])
    paeth = np.take_along_axis(near, np.abs(left + up - corner - near).argmin(axis=0)[None], 0)[0]
    guesses = [0 * left, left, up, (left + up) // 2, paeth]
    rows = (
        bytes([kind]) + (stored[at] - guesses[kind][at]).astype(np.uint8).tobytes() for at, kind in enumerate(filters)
    )
    return b"".join(rows)


def png_of(stored, kind, data):
    def chunk(name, body):
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    color_type, bits, _ = KINDS[kind]
    layout = struct.pack(">IIBBBBB", stored.shape[1], len(stored), bits, color_type, 0, 0, 0)
    return png.SIGNATURE + chunk(b"IHDR", layout) + chunk(b"IDAT", zlib.compress(data)) + chunk(b"IEND", b"")


@given(st.sampled_from(list(KINDS)), st.sets(st.integers(0, 4), min_size=1), st.integers(0, 10**6))
def test_any_filters_give_pillows_pixels(kind, kinds_of_filter, seed):
    random = np.random.default_rng(seed)
    stored = np.zeros((*random.integers(1, 200, 2), KINDS[kind][2]), np.uint8)
    for top, left, height, width in random.integers(0, 120, (random.integers(8), 4)):
        stored[top : top + height + 1, left : left + width + 1] = random.choice([0, 1, 128, 255], stored.shape[2])
    file = io.BytesIO(png_of(stored, kind, filtered(stored, random.choice(sorted(kinds_of_filter), len(stored)))))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(flat_png, "_LEAST_BYTES", 0)
        patch.setattr(flat_png, "_MOST_COMPRESSED_SHARE", 1000)
        sparse = flat_png.read_sparse(file, png.read_header(file))
    pixels = sparse.pixels.repeat(np.diff(sparse.positions, append=stored[..., 0].size), axis=0)
    assert np.array_equal(pixels.ravel(), np.asarray(Image.open(file)).ravel())


@pytest.mark.parametrize(
    "picture", [stripes([RED, BLUE], (400, 500)), indexed(stripes([2, 0], (400, 500)), [RED, BLUE, GREEN])]
)
def test_a_large_mask_is_read_sparsely_and_alike(tmp_path, picture):
    path = str(save(tmp_path / "mask.png", picture))
    assert len(read_flat(path).pixels) < 2000
    ours, plain = Mask.read(path), Mask.of(read_raster(path))
    assert np.array_equal(ours.entries, plain.entries)
    assert np.array_equal(ours.slots(), plain.slots())


def test_a_photo_is_read_whole(tmp_path):
    assert not isinstance(read_flat(str(save(tmp_path / "photo.png", photo((300, 300))))), Sparse)


@pytest.mark.parametrize("damage", [lambda data: data[:-900], lambda data: b"\x09" + data[1:]])
def test_damage_behind_a_right_checksum_is_refused(tmp_path, damage):
    stored = stripes([0, 1], (400, 500))[..., None]
    (tmp_path / "mask.png").write_bytes(png_of(stored, "gray", damage(filtered(stored, [2] * 400))))
    with pytest.raises(UnreadableFile):
        Mask.read(str(tmp_path / "mask.png"))

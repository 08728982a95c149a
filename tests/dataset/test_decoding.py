"""Each case is one where Pillow alone is silently wrong, or refuses."""

import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import inspector
from inspector.basics.errors import UnreadableFile
from inspector.dataset.decoding import read_raster
from inspector.dataset.image import picture_of, turned
from tests.files import RED, photo, read, save, stripes, write_pairs


def png(width, height, bits, color_type, rows):
    def chunk(name, body):
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    header = struct.pack(">IIBBBBB", width, height, bits, color_type, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")


def pixels_of(path):
    return read_raster(str(path)).pixels


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (png(4, 1, 2, 0, [b"\x1b"]), [[0, 1, 2, 3]]),
        (png(2, 1, 4, 0, [b"\x1f"]), [[1, 15]]),
        (png(1, 1, 16, 2, [struct.pack(">3H", 1, 300, 65535)]), [[[1, 300, 65535]]]),
        (png(1, 1, 16, 4, [struct.pack(">2H", 300, 1)]), [[[300, 1]]]),
    ],
    ids=["2-bit", "4-bit", "16-bit RGB", "16-bit gray with alpha"],
)
def test_png_gives_the_stored_values_whatever_its_name(tmp_path, content, expected):
    (tmp_path / "a.jpg").write_bytes(content)
    assert pixels_of(tmp_path / "a.jpg").tolist() == expected


@pytest.mark.parametrize("dtype", ["i1", "u4", "i8", "f2", "f8", ">u2", ">i2", ">f4"])
@pytest.mark.parametrize("layout", ["miniswhite", "contig", "separate", "pages"])
def test_tiff_of_any_type_and_bands(tmp_path, dtype, layout):
    bands = (np.arange(6 * 7 * 5).reshape(6, 7, 5) - 5).astype(dtype)
    stored = {"miniswhite": bands[..., 0], "contig": bands}.get(layout, np.moveaxis(bands, 2, 0))
    options = {"photometric": "miniswhite" if layout == "miniswhite" else "minisblack", "compression": "zlib"}
    tifffile.imwrite(
        tmp_path / "a.tif", stored, planarconfig=layout if layout in ("contig", "separate") else None, **options
    )
    assert np.array_equal(pixels_of(tmp_path / "a.tif"), bands[..., 0] if layout == "miniswhite" else bands)


def test_an_8_bit_bmp_with_two_colors(tmp_path):
    image = Image.fromarray(stripes([0, 1] * 8, (3, 16)))
    image.putpalette([0, 0, 0, 255, 255, 255])
    assert np.array_equal(pixels_of(save(tmp_path / "a.bmp", image)), stripes([0, 1] * 8, (3, 16)))


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": 0}, {"keep_rgb": True}])
def test_jpeg_equals_pillow(tmp_path, options):
    path = save(tmp_path / "a.jpg", photo((33, 47)), **options)
    assert np.array_equal(pixels_of(path), read(path))


def test_cmyk_looks_as_in_pillow(tmp_path):
    path = save(tmp_path / "a.jpg", Image.fromarray(photo()).convert("CMYK"))
    assert np.abs(picture_of(read_raster(str(path))).astype(int) - np.array(Image.open(path).convert("RGB"))).max() <= 1


@pytest.mark.parametrize("lossless", [True, False])
def test_webp_knows_whether_it_is_lossy(tmp_path, lossless):
    assert read_raster(str(save(tmp_path / "a.webp", photo(), lossless=lossless))).header.lossy != lossless


@pytest.mark.parametrize("seed", range(12))
def test_a_large_png_equals_pillow(tmp_path, seed):
    """Large files are inflated ahead of the decoder."""
    random = np.random.default_rng(seed)
    blocks = random.integers(0, 256, (*random.integers(40, 60, 2), 4), np.uint8).repeat(7, 0).repeat(7, 1)
    picture = Image.fromarray(blocks).convert("RGB").convert(["L", "P", "LA", "RGB", "RGBA", "1"][seed % 6])
    picture.save(tmp_path / "a.png", compress_level=int(random.integers(10)))
    assert np.array_equal(pixels_of(tmp_path / "a.png"), picture)


def test_every_flipped_byte_of_a_png_is_noticed(tmp_path):
    content = save(tmp_path / "a.png", stripes([0, 1, 2])).read_bytes()
    for position in range(len(content) - 12):
        (tmp_path / "a.png").write_bytes(content[:position] + bytes([content[position] ^ 4]) + content[position + 1 :])
        with pytest.raises(UnreadableFile):
            pixels_of(tmp_path / "a.png")


def test_what_is_refused(tmp_path):
    np.save(tmp_path / "pickle.npy", np.array([[{}]], object))
    (tmp_path / "script.png").write_bytes(b"%!PS-Adobe-3.0 EPSF-3.0\n")
    (tmp_path / "huge.png").write_bytes(png(40_000, 40_000, 8, 0, [b""]))
    (tmp_path / "half.jpg").write_bytes(save(tmp_path / "whole.jpg", photo((99, 99))).read_bytes()[:1200])
    causes = {
        "pickle.npy": "not plain numbers",
        "script.png": "not PNG",
        "huge.png": "gigapixel",
        "half.jpg": "truncated",
    }
    for name, cause in causes.items():
        with pytest.raises(UnreadableFile, match=f"{name}.*{cause}"):
            pixels_of(tmp_path / name)


def tagged(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("extension", ["jpg", "png", "webp"])
def test_orientation_is_applied_as_pillow_does(tmp_path, orientation, extension):
    path = save(tmp_path / f"a.{extension}", photo(), exif=tagged(orientation))
    raster = read_raster(str(path))
    assert np.array_equal(turned(raster.pixels, raster.header.orientation), ImageOps.exif_transpose(Image.open(path)))


@pytest.mark.parametrize(
    ("tag", "mask_size", "choice", "turns"),
    [(6, (24, 12), "stored", -1), (6, (12, 24), "exif", 0), (3, (12, 24), None, 0), (3, (12, 24), "exif", 2)],
)
def test_an_export_bakes_in_the_orientation_that_fits(tmp_path, tag, mask_size, choice, turns):
    root = write_pairs(tmp_path / "in", {"a": stripes([0, 1], mask_size)})
    save(root / "images/a.png", photo(), exif=tagged(tag))
    inspector.export(root, tmp_path / "out", orientation=choice)
    assert np.array_equal(read(tmp_path / "out/images/a.png"), np.rot90(photo(), turns))
    assert 0x0112 not in Image.open(tmp_path / "out/images/a.png").getexif()


@pytest.mark.parametrize("classes", [2, 3, 5, 30])
@pytest.mark.parametrize("channels_first", [True, False])
def test_one_hot_masks_export_as_indices(tmp_path, classes, channels_first):
    labels = np.arange(12 * 24).reshape(12, 24) % classes
    one_hot = np.eye(classes, dtype=np.float32)[labels]
    save(tmp_path / "in/images/a.png", photo())
    (tmp_path / "in/masks").mkdir()
    np.save(tmp_path / "in/masks/a.npy", np.moveaxis(one_hot, 2, 0) if channels_first else one_hot)
    inspector.export(tmp_path / "in", tmp_path / "out")
    assert np.array_equal(read(tmp_path / "out/masks/a.png"), labels)


def test_overlapping_channels_are_refused(tmp_path):
    one_hot = np.eye(5, dtype=bool)[stripes([0, 1, 4])]
    one_hot[0, 0, 2] = True
    save(tmp_path / "in/images/a.png", photo())
    (tmp_path / "in/masks").mkdir()
    np.save(tmp_path / "in/masks/a.npy", one_hot)
    with pytest.raises(inspector.DataError, match=r"(?s)overlap.*a\.npy"):
        inspector.export(tmp_path / "in", tmp_path / "out")


def test_labels_in_alpha_export_as_indices(tmp_path):
    inspector.export(write_pairs(tmp_path / "in", {"a": stripes([(*RED, 0), (*RED, 255)])}), tmp_path / "out")
    assert np.array_equal(read(tmp_path / "out/masks/a.png"), stripes([0, 1]))


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.uint16])
def test_a_white_is_zero_image_looks_as_in_pillow(tmp_path, dtype):
    tifffile.imwrite(tmp_path / "a.tif", stripes([0, 40, 90], dtype=dtype), photometric="miniswhite")
    with Image.open(tmp_path / "a.tif") as image:
        expected = np.array(image.convert("L") if dtype is bool else image)
    assert np.array_equal(picture_of(read_raster(str(tmp_path / "a.tif"))), expected)


def test_white_is_zero_inverts_images_and_not_masks(tmp_path):
    for folder, stored in (("images", photo(channels=1) // 4), ("masks", stripes([0, 1, 2]))):
        (tmp_path / "data" / folder).mkdir(parents=True)
        tifffile.imwrite(tmp_path / "data" / folder / "a.tif", stored, photometric="miniswhite")
    look = read(tmp_path / "data/images/a.tif")
    assert inspector.check(tmp_path / "data").to_json()["statistics"]["mean"] == pytest.approx(
        [look.mean() / 255], 1e-3
    )
    inspector.export(tmp_path / "data", tmp_path / "out", size=(24, 48))
    assert read(next((tmp_path / "out/images").rglob("a.*"))).mean() == pytest.approx(look.mean(), abs=1)
    assert np.array_equal(read(next((tmp_path / "out/masks").rglob("a.*"))), stripes([0, 1, 2], (24, 48)))


@pytest.mark.parametrize("rows", [[bytes(500)] * 398, [b"\x09" * 501] * 400], ids=["too few rows", "unknown filter"])
def test_damage_behind_a_right_checksum_is_refused(tmp_path, rows):
    """A row that is one byte too long puts a 9 where the next row names its filter."""
    (tmp_path / "mask.png").write_bytes(png(500, 400, 8, 0, rows))
    with pytest.raises(UnreadableFile):
        read_raster(str(tmp_path / "mask.png"))

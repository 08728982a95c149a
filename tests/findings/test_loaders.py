"""Files and folders that stop or mislead the usual loaders. Pillow and torchvision themselves are the truth."""

import json
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image
from torchvision.datasets import ImageFolder

import inspector
from inspector.dataset.decoding import read_raster
from inspector.dataset.image import picture_of
from tests.dataset.test_decoding import png
from tests.exporting.samples import manifest
from tests.files import cli, photo, read, save, stripes, write_pairs

SIZE = (32, 48)
LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


@pytest.fixture
def data(tmp_path):
    return write_pairs(tmp_path / "data", {name: stripes([0, 1], SIZE) for name in "abc"})


def faults(root):
    return {finding.code: finding.files for finding in inspector.check(root) if finding.severity != "note"}


@pytest.mark.parametrize("pattern", ["images/b.png", "masks/*.png", "*/*.png"])
@pytest.mark.parametrize(
    ("content", "word"),
    [
        (LFS, "git lfs pull"),
        (b"/annex/objects/SHA256E-s123--4d7a.png\n", "git annex get"),
        (None, "git annex get"),
        (b"\n<!DOCTYPE html>\n<html><title>404</title>", "HTML page"),
    ],
    ids=["lfs", "annex", "annex link", "html"],
)
def test_every_command_names_a_placeholder(data, tmp_path, pattern, content, word):
    for path in list(data.glob(pattern)):
        path.unlink()
        path.write_bytes(content) if content else path.symlink_to("../.git/annex/objects/Xk/SHA256E-s123--4d7a.png")
    for command in (["scan"], ["check"], ["simulate"], ["export", tmp_path / "out"]):
        assert word in json.dumps(cli(command[0], data, *command[1:])[1]), command


def chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


CHUNKS = {
    "big profile": chunk(b"iCCP", b"p\0\0" + zlib.compress(bytes(2_000_000))),
    "big text": chunk(b"zTXt", b"k\0\0" + zlib.compress(b"a" * 2_000_000)),
    "big xmp": chunk(b"iTXt", b"k\0\1\0\0\0" + zlib.compress(b"a" * 2_000_000)),
    "short resolution": chunk(b"pHYs", b"\0"),
    "usual profile": chunk(b"iCCP", b"p\0\0" + zlib.compress(bytes(500_000))),
    "long plain text": chunk(b"tEXt", b"k\0" + b"a" * 2_000_000),
}


@pytest.mark.parametrize("place", [33, -12], ids=["before the pixels", "after them"])
@pytest.mark.parametrize("side", ["images", "masks"])
@pytest.mark.parametrize("kind", CHUNKS)
def test_png_metadata_is_judged_as_pillow_does(data, tmp_path, kind, side, place):
    path = data / side / "b.png"
    content, pixels = path.read_bytes(), read(path)
    path.write_bytes(content[:place] + CHUNKS[kind] + content[place:])
    try:
        read(path)
        error = None
    except ValueError as raised:
        error = str(raised)
    assert faults(data) == ({"pillow-refuses": (str(path),)} if error else {})
    if place > 0 or side == "masks":
        failure = inspector.simulate(data).first_failure
        assert (failure and failure.error) == error
    inspector.export(data, tmp_path / "out")
    assert np.array_equal(read(tmp_path / "out" / side / "b.png"), pixels)


@pytest.mark.parametrize("side", ["images", "masks"])
@pytest.mark.parametrize("cut", [1, 4, 9, 12, 14, 16, 18, 20, 30])
def test_a_png_without_its_end_stops_training_only_if_pillow_does(data, tmp_path, side, cut):
    path = data / side / "b.png"
    pixels = read(path)
    path.write_bytes(path.read_bytes()[:-cut])
    if cut == 30:
        with pytest.raises(OSError, match="truncated"):
            read(path)
        assert faults(data) == {"unreadable-file": (str(path),)}
        return
    assert np.array_equal(read(path), pixels)
    assert faults(data) == {"unfinished-file": (str(path),)}
    assert inspector.simulate(data).ok
    out = inspector.export(data, tmp_path / "out").out
    assert np.array_equal(read(out / side / "b.png"), pixels)
    assert not faults(out)


def verdict_of_pillow(path):
    try:
        with Image.open(path) as image:
            pixels = np.asarray(image)
    except (OSError, ValueError):
        return "pillow-refuses"
    return None if np.array_equal(pixels, picture_of(read_raster(str(path)))) else "pillow-misreads"


def verdict_of_check(folder):
    return next((finding.code for finding in inspector.check(folder) if finding.code.startswith("pillow")), None)


TIFF_FORMS = {
    "gray": (1, {}),
    "deflated": (1, {"compression": "zlib"}),
    "white is zero": (1, {"photometric": "miniswhite"}),
    "big": (1, {"bigtiff": True}),
    "lerc": (1, {"compression": "lerc"}),
    "rgb": (3, {"photometric": "rgb"}),
    "bands": (5, {"photometric": "minisblack", "planarconfig": "contig"}),
}


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "i4", "f4", "f8", ">u2", ">i2", ">f4"])
@pytest.mark.parametrize("form", TIFF_FORMS)
def test_tiff_is_judged_as_pillow_reads_it(tmp_path, dtype, form):
    channels, options = TIFF_FORMS[form]
    if form == "lerc" and dtype.startswith(">"):
        dtype = dtype[1:]
    pixels = np.random.default_rng(0).integers(-100, 3000, (*SIZE, channels)).squeeze().astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
    assert verdict_of_check(tmp_path) == verdict_of_pillow(tmp_path / "a.tif")


def two_color_bmp(path):
    image = Image.fromarray(stripes([0, 1] * 8, SIZE))
    image.putpalette([0, 0, 0, 255, 255, 255])
    save(path, image)


ODD_FILES = {
    "deep.png": lambda path: path.write_bytes(png(2, 1, 16, 2, [struct.pack(">6H", 1, 300, 65535, 9, 8, 7)])),
    "webp.tif": lambda path: tifffile.imwrite(path, photo(SIZE), compression="webp"),
    "pages.tif": lambda path: tifffile.imwrite(path, photo(SIZE).transpose(2, 0, 1), photometric="minisblack"),
    "two.bmp": two_color_bmp,
}


@pytest.mark.parametrize("name", ODD_FILES)
def test_other_odd_files_are_named_and_written_anew(tmp_path, name):
    (tmp_path / "in").mkdir()
    ODD_FILES[name](source := tmp_path / "in" / name)
    assert verdict_of_check(tmp_path / "in") == verdict_of_pillow(source) is not None
    out = inspector.export(tmp_path / "in", tmp_path / "out").out
    script = {"__file__": str(out / "dataset.py"), "__name__": "dataset"}
    exec((out / "dataset.py").read_text(), script)
    assert np.array_equal(script["read_image"](out / manifest(out)[0]["image"]), picture_of(read_raster(str(source))))


def test_a_whole_set_of_tiffs_for_another_reader_is_a_note(tmp_path):
    for seed in range(3):
        tifffile.imwrite(tmp_path / f"{seed}.tif", photo(SIZE, seed).astype("f4"), photometric="rgb")
    assert [(finding.code, finding.severity) for finding in inspector.check(tmp_path)] == [("pillow-refuses", "note")]


def test_pngsuite_and_real_tiffs_are_judged_as_pillow_reads_them(real_data):
    paths = [*(real_data / "pngsuite/png").glob("[!x]*.png"), *(real_data / "tiff").rglob("*.tif*")]
    assert len(paths) > 150
    for path in paths:
        raster = read_raster(str(path))
        header = raster.header
        own = "pillow-refuses" if header.pillow_error else "pillow-misreads" if header.pillow_loss else None
        if header.mode != "palette" and header.bits > 1:
            assert own == verdict_of_pillow(path), path
        else:
            assert own is None, path


@pytest.mark.parametrize("top", ["", "train"])
@pytest.mark.parametrize(
    "extra", ["c/", "c/a.gif", "c/notes.txt", "c/deeper/", ".ipynb_checkpoints/", "c/c/a.PNG", "c/a.ppm", "a/empty/"]
)
def test_empty_classes_are_predicted_as_image_folder_raises(tmp_path, top, extra):
    root = tmp_path / top
    for seed, name in enumerate(("a/1.png", "a/2.png", "b/1.png", "b/2.png")):
        save(root / name, photo(SIZE, seed))
    if extra.endswith(("/", ".txt")):
        (root / extra.rpartition("/")[0]).mkdir(parents=True)
        (root / extra).touch()
    else:
        save(root / extra, photo(SIZE, 9))
    try:
        ImageFolder(root)
        expected = None
    except FileNotFoundError as error:
        expected = ("FileNotFoundError", str(error))
    simulation = inspector.simulate(tmp_path)
    failure = simulation.first_failure
    assert (failure and (failure.exception, failure.error)) == expected
    assert simulation.ok == (expected is None)
    assert faults(tmp_path).get("empty-class") == (expected and (str(root / extra.partition("/")[0]),))


def test_only_the_split_with_the_empty_class_fails(tmp_path):
    for seed, name in enumerate(("train/a", "train/b", "val/a")):
        save(tmp_path / name / "1.png", photo(SIZE, seed))
    (tmp_path / "val/b").mkdir()
    assert [failure.split for failure in inspector.simulate(tmp_path).failures] == ["val"]
    assert inspector.simulate(tmp_path, split="train").ok

"""Images that hold no picture, in whole or in part."""

import json

import numpy as np
import pytest
import tifffile

import inspector
from inspector.dataset.decoding import read_raster
from inspector.viewing.sample import view_sample
from tests.exporting.samples import manifest
from tests.files import photo, save, stripes

SIZE = (48, 64)
FLOAT_MIN, FLOAT_MAX = float(np.finfo(np.float32).min), float(np.finfo(np.float32).max)


def write(root, pictures, tag=None):
    for name, pixels in pictures.items():
        path = root / "images" / f"{name}.tif"
        path.parent.mkdir(parents=True, exist_ok=True)
        tags = [] if tag is None else [(42113, "s", 0, tag, True)]
        tifffile.imwrite(path, pixels, photometric="rgb" if pixels.ndim == 3 else "minisblack", extratags=tags)
        save(root / "masks" / f"{name}.png", stripes([0, 1], pixels.shape[:2]))
    return root


def faults(root):
    found = (finding for finding in inspector.check(root) if finding.severity != "note")
    return {f.code: sorted(path.rpartition("/")[2].removesuffix(".tif") for path in f.files) for f in found}


def scenes(dtype, channels=1):
    return {f"train/{seed}": photo(SIZE, seed, channels).astype(dtype) for seed in range(4)}


def spoiled(pixels, way):
    if way == "stray":
        pixels[3, 5:7] = 77
    if way == "noise":
        pixels += np.random.default_rng(0).integers(0, 2, SIZE).astype(pixels.dtype)
    return pixels


@pytest.mark.parametrize("way", ["exact", "stray", "noise"])
@pytest.mark.parametrize(("dtype", "value"), [("u1", 0), ("u1", 254), ("u2", 4000), ("i2", -5), ("f4", 300.5)])
def test_blank_images_are_no_copies_and_no_leak(tmp_path, dtype, value, way):
    blank = spoiled(np.full(SIZE, value, dtype), way)
    write(tmp_path, scenes(dtype) | {"train/a": blank, "train/b": blank, "val/c": blank})
    save(tmp_path / "masks/train/b.png", stripes([1, 0], SIZE))
    assert faults(tmp_path) == faults(tmp_path) == {"blank-image": ["a", "b", "c"]}  # Again, from the cache.


@pytest.mark.parametrize(
    "pixels",
    [
        photo(SIZE, 9, 1) // 64,
        photo(SIZE, 9, 1) // 64 + 250,
        photo(SIZE, 9, 1).astype(np.uint16) // 40 + 30_000,
        photo(SIZE, 9, 1).astype(np.float32) * 1e-9,
        np.pad(np.full((4, 4), 200, np.uint8), ((20, 24), (30, 30))),
    ],
    ids=["dark", "bright", "deep", "tiny floats", "small object"],
)
def test_faint_pictures_are_not_blank(tmp_path, pixels):
    assert not faults(write(tmp_path, scenes(pixels.dtype) | {"train/a": pixels}))


def test_sparse_dots_are_not_blank_where_they_are_the_data(tmp_path):
    dots = {str(at): np.pad(np.uint8([[255]]), ((at, 47 - at), (9, 54))) for at in range(0, 40, 10)}
    assert not faults(write(tmp_path, dots))


def test_new_splits_share_out_blank_images(tmp_path):
    write(tmp_path / "in", {str(at): np.zeros(SIZE, np.uint8) for at in range(10)})
    assert inspector.export(tmp_path / "in", tmp_path / "out", make_splits=(50, 50)).splits == {"train": 5, "val": 5}


NO_DATA = [
    ("f4", -9999, None, 3),
    ("f4", FLOAT_MIN, None, 1),
    ("f4", FLOAT_MIN, "-3.40282e+38", 1),
    ("f4", FLOAT_MAX, None, 1),
    ("f8", float(np.finfo(np.float64).min), None, 1),
    ("f4", -1.5, "-1.5", 1),
    ("i2", -32768, None, 3),
    ("u2", 65535, None, 1),
    ("u2", 0, "0", 1),
    ("u1", 0, "0", 3),
]


def with_strips(root, dtype, value, tag, channels):
    pictures = scenes(dtype, channels)
    for name in ("train/1", "train/2"):
        pictures[name][:, :41] = value
    write(root, pictures, tag)
    return pictures


@pytest.mark.parametrize(("dtype", "value", "tag", "channels"), NO_DATA)
def test_no_data_is_named_and_not_counted_or_shown(tmp_path, dtype, value, tag, channels):
    stack = np.array(list(with_strips(tmp_path, dtype, value, tag, channels).values())).reshape(-1, channels)
    assert faults(tmp_path) == {"no-data": ["1", "2"]}
    real, norm = stack[(stack != value).any(axis=1)].astype(float), inspector.check(tmp_path).statistics.normalization
    assert norm.mean == pytest.approx(real.mean(axis=0) / norm.scale, rel=1e-4)
    assert norm.std == pytest.approx(real.std(axis=0) / norm.scale, rel=1e-4)
    assert norm.no_data == ([value] if value else [])
    assert np.ptp(view_sample(inspector.open(tmp_path).samples[1]).picture[:, 41:]) > 150


@pytest.mark.parametrize("size", [None, (30, 40), (72, 96)])
@pytest.mark.parametrize(("dtype", "value", "tag", "channels"), NO_DATA)
def test_an_export_keeps_no_data_apart(tmp_path, dtype, value, tag, channels, size):
    source = with_strips(tmp_path / "in", dtype, value, tag, channels)["train/1"][:, 41:]
    out = inspector.export(tmp_path / "in", tmp_path / "out", size=size).out
    images = [read_raster(str(out / row["image"])).pixels for row in manifest(out)]
    edge = int((images[1] == value).reshape(*images[1].shape[:2], -1).all(axis=(0, 2)).sum())
    assert edge == pytest.approx(41 * images[1].shape[1] / 64, abs=0.51)
    assert source.min() - 1e-3 <= images[1][:, edge:].min() <= images[1][:, edge:].max() <= source.max() + 1e-3
    stack, statistics = np.array(images).reshape(-1, channels), json.loads((out / "statistics.json").read_text())
    scale = {"u1": 255, "u2": 65535}.get(dtype, 1)
    real = stack[(stack != value).any(axis=1)]
    assert statistics["mean"] == pytest.approx(real.mean(axis=0, dtype=float) / scale, rel=1e-4)
    assert statistics["no_data"] == ([value] if value else [])
    assert faults(out) == {"no-data": ["1", "2"]}


def test_nan_does_not_spread_and_gray_keeps_the_number(tmp_path):
    pictures = with_strips(tmp_path / "in", "f4", -9999, None, 3)
    pictures["train/0"][:, :32] = np.nan
    out = inspector.export(write(tmp_path / "in", pictures), tmp_path / "out", size=(24, 32), channels="gray").out
    first, second = (tifffile.imread(out / row["image"]) for row in manifest(out)[:2])
    assert np.isnan(first).mean() == 0.5
    assert set(second[second < 0].tolist()) == {-9999}


def test_ordinary_extremes_are_data(tmp_path):
    depths = {"sea": np.linspace(-9999, 0, 48 * 64).reshape(SIZE).astype(np.int16)}
    assert not faults(write(tmp_path / "sea", depths))
    hot, overexposed = photo(SIZE, 0, 1).astype(np.uint16), (photo(SIZE, 1, 1).clip(0, 150) * 436.9).round()
    hot[5, 5] = 65535
    assert not faults(write(tmp_path / "camera", {"hot": hot, "overexposed": overexposed.astype(np.uint16)}))
    red = photo(SIZE) * np.uint8([1, 1, 0])
    assert not faults(write(tmp_path / "tagged", {"red": red}, "0"))

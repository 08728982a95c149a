"""Small generated datasets, whose pictures resemble each other far more than photos do."""

import numpy as np
import pytest
from PIL import Image

import inspector
from tests.files import photo, read, save, stripes, write_pairs

SIZE = (64, 64)


def faults(data):
    return {finding.code: finding for finding in inspector.check(data) if finding.severity != "note"}


def gradient(seed):
    rows, columns = np.mgrid[: SIZE[0], : SIZE[1]]
    return np.dstack([rows * 255 // 64, columns * 255 // 64, np.full(SIZE, 7 * seed)]).astype(np.uint8)


def bands(seed):
    return stripes(np.random.default_rng(seed).integers(0, 255, (3, 3)), SIZE)


def grain(seed):
    return np.random.default_rng(seed).integers(0, 256, (*SIZE, 3), np.uint8)


@pytest.mark.parametrize("picture", [gradient, bands, grain])
def test_drawings_do_not_leak(tmp_path, picture):
    for seed in range(20):
        save(tmp_path / ("train", "val")[seed % 2] / f"{seed}.png", picture(seed))
    assert not faults(tmp_path)


@pytest.mark.parametrize(
    ("picture", "name", "size"),
    [(grain(0), "b.jpg", SIZE), (grain(0), "b.png", (128, 128)), (photo((32, 48)), "b.png", (24, 16))],
    ids=["jpeg", "doubled", "halved"],
)
def test_copies_of_small_pictures_are_found(tmp_path, picture, name, size):
    save(tmp_path / "a.png", picture)
    save(tmp_path / name, Image.fromarray(picture).resize(size))
    assert list(faults(tmp_path)) == ["duplicate-image"]


def test_a_foreground_of_255_among_masks_of_0_and_1(tmp_path):
    data = write_pairs(tmp_path / "data", {"a": stripes([0, 1]), "b": stripes([1, 0]), "c": stripes([0, 255])})
    assert faults(data)["binary-255"].files == (str(data / "masks/c.png"),)
    assert [finding.code for finding in inspector.export(data, tmp_path / "out").findings] == ["unsure-decision"]
    assert np.unique(read(tmp_path / "out/masks/c.png")).tolist() == [0, 1]
    assert not faults(write_pairs(data, {"b": stripes([0, 255, 1])}))


@pytest.mark.parametrize(("numbers", "is_packed"), [([0, 300, 301], False), ([7, 26000, 26001], True)])
def test_large_indices_are_not_instance_ids(tmp_path, numbers, is_packed):
    assert ("instance-mask" in faults(write_pairs(tmp_path, {"a": stripes(numbers, dtype=np.uint16)}))) == is_packed

"""Raw frames: what is inferred, and what is read."""

from itertools import product

import numpy as np
import pytest

import inspector
from inspector.dataset.decoding.yuv import Yuv
from tests.files import cli
from tests.targets.samples import SIZE, findings, planes_of, write_yuv


def pixels(root, at=0, **options):
    sample = inspector.open(root, **options).samples[at]
    return sample.image_source.read().pixels


def inferred(path):
    with path.open("rb") as file:
        return Yuv().settled(file)


def test_a_ten_bit_frame_reads_back_exactly(tmp_path):
    random = np.random.default_rng(0)
    y, u, v = (random.integers(0, 1024, size).astype("<u2") for size in [(480, 320), (240, 160), (240, 160)])
    write_yuv(tmp_path / "388016_320x480_37.yuv", [y, u, v])
    assert "420p10" in " ".join(inspector.open(tmp_path).notes)
    assert np.array_equal(pixels(tmp_path), y)
    assert np.array_equal(pixels(tmp_path, yuv_planes="yuv")[1::2, 1::2, 1:], np.dstack([u, v]))


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
@pytest.mark.parametrize("chroma", ["400", "420", "422", "444"])
def test_the_format_is_inferred(tmp_path, chroma, bits):
    wrong = []
    for seed, (size, count, grain) in enumerate(product([SIZE, (45, 67), (144, 176)], [1, 2, 3, 4, 12], [0, 12])):
        frames = [planes_of(size, chroma, bits, seed, grain, shift) for shift in range(count)]
        path = write_yuv(tmp_path / f"clip_{size[1]}x{size[0]}.yuv", [plane for frame in frames for plane in frame])
        if (found := inferred(path)) != Yuv(chroma, bits, size=size):
            wrong.append((size, count, grain, str(found)))
    assert wrong == []


@pytest.mark.parametrize(("chroma", "bits"), list(product(["400", "420", "422", "444"], [8, 10, 12])))
@pytest.mark.parametrize("content", ["noise", "gray"])
def test_pure_noise_is_one_frame_and_gray_video_keeps_its_chroma(tmp_path, chroma, bits, content):
    random, planes = np.random.default_rng(0), planes_of(SIZE, chroma, bits)
    if content == "noise":
        planes = [random.integers(0, 2**bits, plane.shape).astype(plane.dtype) for plane in planes]
    else:
        planes = [planes[0], *(np.full_like(plane, 2 ** (bits - 1)) for plane in planes[1:])] * 4
    assert inferred(write_yuv(tmp_path / "a_64x48.yuv", planes)) == Yuv(chroma, bits, size=SIZE)


def test_options_settle_what_the_name_does_not(tmp_path):
    planes = planes_of(SIZE, "422", 12)
    write_yuv(tmp_path / "frame.yuv", [plane.astype(">u2") for plane in planes])
    status, result = cli("scan", tmp_path)
    assert (status, "frame.yuv" in result["error"], "--yuv-size" in result["error"]) == (2, True, True)
    assert np.array_equal(pixels(tmp_path, yuv="422p12be", yuv_size="48x64"), planes[0])


def test_a_cut_or_empty_file_is_named_and_a_black_one_follows_the_rest(tmp_path):
    paths = [write_yuv(tmp_path / f"{at:02}_64x48.yuv", planes_of(SIZE, seed=at)) for at in range(12)]
    paths[0].write_bytes(bytes(paths[0].stat().st_size))
    paths[1].write_bytes(paths[1].read_bytes()[: 2 * 48 * 64])
    paths[2].write_bytes(b"")
    assert findings(cli("check", tmp_path)[1])["unreadable-file"]["files"] == list(map(str, paths[1:3]))
    assert pixels(tmp_path).dtype == np.uint16


def test_real_files(real_data):
    for at, (name, size) in enumerate([("RTn23_80x44p15_f15.yuv", (44, 80)), ("graybar_640x360.yuv", (360, 640))]):
        path = real_data / "yuv" / name
        assert inferred(path) == Yuv("420", 8, size=size)
        assert np.array_equal(pixels(path.parent, at), np.fromfile(path, "u1", size[0] * size[1]).reshape(size))

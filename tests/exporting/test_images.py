"""Whatever images go in, one channel count and depth come out, with their values."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import inspector
from inspector import DataError
from tests.exporting.samples import BANDS, KINDS, PICTURES, SIZE, manifest, stored, write_images, write_kinds
from tests.files import photo, save, stripes


def exported_images(folder, **options):
    out = inspector.export(folder / "source", folder / "out", **options).out
    return [np.atleast_3d(stored(out, row)) for row in manifest(out)]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_keeps_its_values(tmp_path, kind):
    (pixels,) = write_kinds(tmp_path / "source", [kind])
    (image,) = exported_images(tmp_path, size=(16, 24), layout="npy")
    assert image.dtype == pixels.dtype
    assert np.array_equal(image[:12], pixels)
    assert not image[12:].any()


@settings(max_examples=25)
@given(st.lists(st.sampled_from(list(PICTURES)), min_size=2, max_size=4), st.sampled_from(["folders", "npy"]))
@example(list(PICTURES), "folders")
@example(["four-bands", "rgba", "rgb", "gray", "rgba"], "npy")
def test_any_mix_gets_one_form(tmp_path_factory, kinds, layout):
    folder = tmp_path_factory.mktemp("mix")
    write_kinds(folder / "source", kinds)
    result = inspector.export(folder / "source", folder / "out", size=(16, 16), layout=layout, skip_broken=True)
    images = [np.atleast_3d(stored(result.out, row)) for row in manifest(result.out)]
    assert len({(image.size, image.dtype) for image in images}) == 1
    assert result.batches
    assert "four-bands" in kinds or not result.skipped


def test_bands_from_any_container_line_up(tmp_path):
    sources = write_kinds(tmp_path / "source", list(BANDS))
    assert np.array_equal(exported_images(tmp_path, size=SIZE), sources)


def test_8_bits_are_widened_to_16(tmp_path):
    gray, deep = write_kinds(tmp_path / "source", ["gray", "rgb16"])
    assert np.array_equal(exported_images(tmp_path, size=SIZE), [np.tile(gray, 3).astype(int) * 257, deep])


def test_an_image_with_other_bands_is_named(tmp_path):
    write_kinds(tmp_path / "source", ["bands", "planes", "rgb"])
    with pytest.raises(DataError, match=r"s02\.png: it has 3 channels"):
        exported_images(tmp_path, size=SIZE)


def test_a_conversion_that_bands_cannot_follow_is_refused(tmp_path):
    write_kinds(tmp_path / "source", ["four-bands", "rgba"])
    with pytest.raises(DataError, match=r"s00\.tif: bands cannot be converted"):
        exported_images(tmp_path, size=SIZE, channels="RGB")


@pytest.mark.parametrize("layout", ["voc", "mmseg", "huggingface", "ultralytics"])
def test_deep_images_are_only_cut_on_request(tmp_path, layout):
    write_kinds(tmp_path / "source", ["rgb16"])
    with pytest.raises(DataError, match="--depth uint8"):
        exported_images(tmp_path, layout=layout)
    assert exported_images(tmp_path, layout=layout, depth="uint8")[0].dtype == np.uint8


@pytest.mark.parametrize("layout", ["folders", "voc", "mmseg", "huggingface", "ultralytics"])
def test_an_unchanged_image_is_a_copy(tmp_path, layout):
    image = save(tmp_path / "source/images/a.jpg", photo(SIZE), quality=40)
    save(tmp_path / "source/masks/a.png", stripes([0, 1], SIZE))
    out = inspector.export(tmp_path / "source", tmp_path / "out", size=SIZE, layout=layout).out
    assert (out / manifest(out)[0]["image"]).read_bytes() == image.read_bytes()


def test_classification_gets_a_fixed_size(tmp_path):
    save(write_images(tmp_path / "source", ["cat/a", "dog/b"]) / "dog/c.png", photo((40, 30), channels=1))
    assert [image.shape for image in exported_images(tmp_path, size=(16, 20))] == [(16, 20, 3)] * 3
    assert [Path(row["image"]).parent.name for row in manifest(tmp_path / "out")] == ["cat", "dog", "dog"]

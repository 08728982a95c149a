import csv
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import inspector
from inspector.exporting.converting import geometry as geometry_module
from inspector.exporting.converting.geometry import Geometry, geometries
from inspector.exporting.settings import CHOICES
from tests.files import read, write_pairs

sizes = st.tuples(st.integers(1, 70), st.integers(1, 70))


@given(sizes, sizes)
def test_masks_are_sampled_as_pillow_does(source, size):
    labels = np.arange(source[0] * source[1], dtype=np.int32).reshape(source)
    expected = Image.fromarray(labels).resize(size[::-1], Image.Resampling.NEAREST)
    assert np.array_equal(Geometry.of(source, size, "stretch").fit_mask(labels, 0), expected)


@given(sizes, sizes, st.sampled_from(CHOICES["fit"][:3]), st.integers(0, 1))
def test_image_and_mask_stay_aligned_and_no_label_is_invented(source, size, fit, axis):
    ramp = np.indices(source)[axis] * 2
    geometry = Geometry.of(source, size, fit)
    image, mask = geometry.fit_image(ramp.astype(np.float32)), geometry.fit_mask(ramp.astype(np.uint8), 255)
    assert image.shape == mask.shape == size
    assert set(np.unique(mask)) <= {*np.unique(ramp), 255}
    tolerance = 1.01 + source[axis] / geometry.scaled[axis] / 3
    assert np.abs(image - mask)[mask != 255].max() <= tolerance
    assert not image[mask == 255].any()


def test_pad_goes_below_and_crop_cuts_the_center():
    labels = np.array([[1, 2, 3, 4]] * 2, np.uint8)
    assert Geometry.of((2, 4), (3, 4), "pad").fit_mask(labels, 9).tolist() == [[1, 2, 3, 4]] * 2 + [[9] * 4]
    assert Geometry.of((2, 4), (2, 2), "crop").fit_mask(labels, 9).tolist() == [[2, 3]] * 2


def noise(size, labels=(3, 40, 300)):
    return np.random.default_rng(size).choice(np.array(labels, np.uint16), size)


@given(sizes, sizes, st.sampled_from(CHOICES["fit"]), st.sampled_from(CHOICES["mask_sampling"]))
def test_no_sampling_invents_a_label(source, size, fit, sampling):
    labels = noise(source)
    for geometry in geometries(source, size, fit):
        mask = geometry.fit_mask(labels, 999, sampling)
        assert mask.shape == size
        assert np.count_nonzero(mask == 999) == geometry.padding
        assert np.isin(mask[mask != 999], labels).all()


@given(sizes, sizes, st.sampled_from([50, 4_000_000]))
def test_majority_is_a_vote(one, other, strip):
    source, size = tuple(map(max, one, other)), tuple(map(min, one, other))
    labels, votes = noise(source), defaultdict(Counter)
    for (row, column), label in np.ndenumerate(labels):
        votes[(row + 0.5) * size[0] // source[0], (column + 0.5) * size[1] // source[1]][label] += 1
    nearest = np.array(Image.fromarray(labels.astype(np.int32)).resize(size[::-1], Image.Resampling.NEAREST))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(geometry_module, "_STRIP_PIXELS", strip)
        result = geometry_module.resize_by_majority(labels, size)
    for cell in np.ndindex(size):
        winners = [label for label, count in votes[cell].items() if count == max(votes[cell].values())]
        assert result[cell] == (nearest[cell] if nearest[cell] in winners else min(winners))


def reassembled(tiles, source):
    canvas = np.full((200, 200, *tiles[0][2].shape[2:]), -1)
    for top, left, tile in tiles:
        window = canvas[top : top + tile.shape[0], left : left + tile.shape[1]]
        assert ((window == -1) | (window == tile)).all()
        window[:] = tile
    return canvas[: source[0], : source[1]]


@given(sizes, sizes, st.integers(0, 70))
def test_tiles_reassemble_to_the_original(source, size, overlap):
    labels, tiles = noise(source), geometries(source, size, "tile", overlap % min(size))
    assert np.array_equal(reassembled([(t.top, t.left, t.fit_mask(labels, 9)) for t in tiles], source), labels)
    assert np.array_equal(reassembled([(t.top, t.left, t.fit_image(labels)) for t in tiles], source), labels)


def manifest(out):
    return list(csv.DictReader((out / "manifest.csv").read_text().splitlines()))


@pytest.mark.parametrize("overlap", [0, 5])
def test_exported_tiles_reassemble_by_the_manifest(tmp_path, overlap):
    data, out = write_pairs(tmp_path / "in", {"a": noise((37, 50), (0, 1, 2)).astype(np.uint8)}), tmp_path / "out"
    inspector.export(data, out, size=(16, 24), fit="tile", overlap=overlap)
    for kind in ("image", "mask"):
        tiles = [(int(row["top"]), int(row["left"]), read(out / row[kind])) for row in manifest(out)]
        assert np.array_equal(reassembled(tiles, (37, 50)), read(data / f"{kind}s/a.png"))


@pytest.mark.parametrize("fill", [None, 1])
def test_only_empty_tiles_are_dropped(tmp_path, fill):
    mask = np.zeros((20, 40), np.uint8)
    mask[17, 20] = 1
    data, out = write_pairs(tmp_path / "in", {"a": mask}), tmp_path / "out"
    assert inspector.export(data, out, size=(16, 16), fit="tile", drop_empty=True, mask_fill=fill).dropped_tiles == 5
    assert [(row["top"], row["left"]) for row in manifest(out)] == [("16", "16")]

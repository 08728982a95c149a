import numpy as np
import pytest
from skimage import measure

import inspector
from inspector.labeling.coverage import Coverage
from inspector.viewing import crops
from inspector.viewing.sample import SampleView
from tests.files import write_pairs

ONE = np.array([1])


def view_of(flags, picture=None):
    return SampleView(None, picture=picture, slots=flags.astype(np.uint8), entries=np.array([0, 1]))


@pytest.mark.parametrize("seed", range(5))
def test_components_are_those_of_scikit_image(seed):
    flags = np.random.default_rng(seed).random((23, 41)) < 0.3
    found = crops.components_of(view_of(flags), ONE)
    truth = [(p.bbox, p.num_pixels) for p in measure.regionprops(measure.label(flags, connectivity=2))]
    boxes = [((y, x, y + height, x + width), c.pixels) for c in found for x, y, width, height in [c.box]]
    assert sorted(boxes) == sorted(truth)
    assert [c.pixels for c in found] == sorted((pixels for _, pixels in truth), reverse=True)
    smallest = crops.components_of(view_of(flags), ONE, 20, smallest=True)
    assert [c.pixels for c in smallest] == sorted(pixels for _, pixels in truth)[:20]


def test_one_pixel_of_a_huge_mask_is_found_and_outlined():
    flags = np.zeros((2100, 4500), bool)
    flags[2099, 4001] = flags[7:10, 5:7] = True
    large, small = crops.components_of(view_of(flags), ONE)
    assert (large.box, small.box) == ((5, 7, 2, 3), (4001, 2099, 1, 1))
    assert (crops.crop_of(view_of(flags), small, 48) == crops.OUTLINE).all(axis=2).any()


@pytest.mark.parametrize("image_scale", [1, 2])
def test_a_crop_shows_the_image_at_the_region(image_scale):
    flags = np.zeros((60, 200), bool)
    flags[20:40, 150:170] = True
    picture = np.where(flags[..., None], np.uint8([0, 200, 0]), np.uint8([100, 0, 0]))
    view = view_of(flags, picture.repeat(image_scale, axis=0).repeat(image_scale, axis=1))
    crop = crops.crop_of(view, crops.components_of(view, ONE, most=1)[0], 52)
    assert [tuple(crop[26, x]) for x in (0, 5, 26)] == [(60, 0, 0), crops.OUTLINE, (0, 200, 0)]


def test_the_richest_samples_come_first(tmp_path):
    masks = {
        name: (np.arange(64).reshape(8, 8) < pixels) * np.uint8(3) for name, pixels in {"a": 5, "b": 0, "c": 9}.items()
    }
    scan = inspector.scan(write_pairs(tmp_path, masks)).facts
    coverage = Coverage(scan, scan.default_choice.palette)
    assert crops.richest_samples(coverage, crops.entries_of(coverage, stored=[3])).tolist() == [2, 0]
    assert crops.richest_samples(coverage, crops.entries_of(coverage, stored=[4])).tolist() == []


def test_a_speck_is_shown_with_what_lies_around_it_undimmed():
    flags, picture = np.zeros((200, 200), bool), np.zeros((200, 200, 3), np.uint8)
    flags[100, 100], picture[:, 125:] = True, (0, 200, 0)
    (speck,) = crops.components_of(view_of(flags), ONE)
    assert tuple(crops.crop_of(view_of(flags, picture), speck, 128, least_window=64)[64, -1]) == (0, 200, 0)

from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from inspector.demo.scene import draw_scene

HOOD = (0, 0, 0)
CITYSCAPES_COLORS = {
    (128, 64, 128), (244, 35, 232), (70, 70, 70), (153, 153, 153), (250, 170, 30),
    (220, 220, 0), (107, 142, 35), (152, 251, 152), (70, 130, 180), (220, 20, 60),
    (0, 0, 142), (0, 0, 70), (0, 60, 100), (250, 170, 160), HOOD,
}  # fmt: skip


@pytest.fixture(scope="module")
def scenes():
    return [draw_scene(seed, 192, 256) for seed in range(16)]


def test_a_seed_always_gives_the_same_scene(scenes):
    assert [image.tobytes() for image in draw_scene(3, 192, 256)] == [image.tobytes() for image in scenes[3]]


@pytest.mark.parametrize(("height", "width"), [(480, 640), (384, 512), (600, 800), (478, 640)])
def test_picture_and_mask_are_rgb_of_the_requested_size(height, width):
    for image in draw_scene(0, height, width):
        assert (image.mode, image.size) == ("RGB", (width, height))


def test_masks_hold_every_listed_color_and_no_other(scenes):
    assert {color for _, mask in scenes for _, color in mask.getcolors()} == CITYSCAPES_COLORS


def test_the_hood_spans_the_bottom_edge(scenes):
    for _, mask in scenes:
        assert (np.asarray(mask)[-1] == HOOD).all()


def test_seeds_differ_even_as_gray_thumbnails(scenes):
    thumbnails = [np.ravel(picture.convert("L").resize((16, 16), Image.Resampling.BOX)) for picture, _ in scenes]
    assert max(np.corrcoef(a, b)[0, 1] for a, b in combinations(thumbnails, 2)) < 0.95

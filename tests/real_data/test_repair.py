import pytest

from inspector.dataset.masks.mask import Mask
from tests.benchmarks.repair import load, measure
from tests.noise.damage import classes_and_noise

CLEAN = [
    "kitti/training/semantic_rgb/*.png",
    "kitti/training/semantic/*.png",
    "kitti/training/instance/*.png",
    "camvid/*/*_L.png",
    "cityscapes-*/**/*gtFine*.png",
    "cvat/Segmentation*/*.png",
    "drive/*/*/*.gif",
    "dubai/*/masks/*.png",
    "lgg-mri/*/*/*_mask.tif",
    "refuge/ann_dir/*.png",
    "roboflow-small/*/*_mask.png",
    "voc/Segmentation*/*.png",
]


def judged(root, pattern):
    return classes_and_noise(*(Mask.read(str(path)) for path in sorted(root.glob(pattern))))


@pytest.fixture(scope="module")
def kitti(real_data):
    return load(real_data, "KITTI", 4)


@pytest.mark.parametrize("pattern", CLEAN)
def test_clean_datasets_have_no_noise(real_data, pattern):
    assert not judged(real_data, pattern)[1]


def test_kvasir_has_two_classes(real_data):
    classes, noise = judged(real_data, "kvasir-seg/masks/*.jpg")
    assert (classes, len(noise)) == ({0, 255}, 16)


@pytest.mark.parametrize("damage", ["JPEG 85", "3 x 3 blur", "bilinear x 1.37"])
def test_repair_beats_the_nearest_color(kitti, damage):
    totals = measure(*kitti, damage)
    assert totals["repair", "wrong"] <= 0.25 * totals["nearest", "wrong"]
    assert totals["repair", "foreign"] <= 0.005 * totals["nearest", "foreign"]
    assert not totals["unresolved"]

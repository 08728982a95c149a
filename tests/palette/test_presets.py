import pytest

import inspector
from inspector import Palette
from inspector.palette import choose_palette
from inspector.palette.presets import presets
from tests.files import BLACK, indexed, stripes, write_pairs

VOID = (224, 224, 192)
FIRST_VOC_COLORS = [BLACK, (128, 0, 0), (0, 128, 0), (128, 128, 0), (0, 0, 128), (128, 0, 128), (128, 128, 128)]
CAMVID = [(128, 64, 128), (0, 0, 192), (128, 128, 128), (128, 0, 0)]
ISPRS = [(255, 255, 255), (0, 0, 255), (0, 255, 255), (0, 255, 0), (255, 255, 0), (255, 0, 0)]


def default_for(root, mask):
    return choose_palette(inspector.scan(write_pairs(root, {"a": mask})).facts.census, None)


def test_class_counts():
    counts = {"cityscapes": 19, "cityscapes-all": 34, "camvid": 32, "camvid-11": 11, "voc": 21, "isprs": 6}
    assert {name: Palette.preset(name).class_count for name in presets()} == counts


@pytest.mark.parametrize(
    ("colors", "name"),
    [
        ([*FIRST_VOC_COLORS, VOID], "voc"),
        (FIRST_VOC_COLORS, None),
        ([(128, 0, 0), (128, 128, 0), (128, 128, 128), (64, 0, 128)], None),
        (CAMVID, "camvid"),
        (ISPRS, "isprs"),
        ([(255, 0, 0), (0, 255, 0), (0, 0, 255)], None),
    ],
)
def test_recognition(tmp_path, colors, name):
    assert getattr(default_for(tmp_path, stripes(colors)).suggestion, "name", None) == name


def test_a_palette_file_is_named_by_its_colors(tmp_path):
    palette = default_for(tmp_path, indexed(stripes([0, 1, 2, 3]), CAMVID)).palette
    assert [label.name for label in palette.classes] == ["Road", "Sidewalk", "Sky", "Building"]


@pytest.mark.parametrize(
    ("name", "stored", "expected"),
    [
        ("voc", [(192, 0, 0), VOID], [9, 255]),
        ("voc", [15, 255], [15, 255]),
        ("camvid", [BLACK], [30, 30]),
        ("camvid-11", [(192, 0, 64), BLACK], [3, 255]),
        ("camvid-11", [17, 30], [3, 255]),
        ("camvid-11", [3, 11], [3, 255]),
        ("isprs", [(255, 255, 255)], [0, 0]),
        ("isprs", [(255, 0, 0), BLACK], [5, 255]),
        ("cityscapes-all", [(0, 0, 142), BLACK], [26, 0]),
        ("cityscapes-all", [4, 18], [4, 18]),
    ],
)
def test_presets_fit_themselves_to_the_masks(name, stored, expected):
    assert Palette.preset(name).to_indices(stripes(stored))[0, [0, -1]].tolist() == expected

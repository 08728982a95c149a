import numpy as np
import pytest

import inspector
from inspector import DataError, LabelClass, Palette
from tests.files import BLACK, BLUE, RED, indexed, read, stripes, write_pairs

ROAD, CAR, SKY = (128, 64, 128), (0, 0, 142), (70, 130, 180)


def default_for(root, mask):
    return inspector.scan(write_pairs(root, {"a": mask})).facts.choose_palette()


def exported(root, masks, palette):
    inspector.export(write_pairs(root / "in", masks), root / "out", palette=palette, masks_only=True)
    return [read(root / "out/masks" / f"{name}.png")[0, [0, -1]].tolist() for name in masks]


@pytest.mark.parametrize(
    ("stored", "mapping"),
    [
        ([RED, BLACK, BLUE], {BLACK: 0, BLUE: 1, RED: 2}),
        ([0, 9, 12, 255], {0: 0, 9: 9, 12: 12, 255: 255}),
        ([0, 255], {0: 0, 255: 1}),
        ([0, 127, 255], {0: 0, 127: 1, 255: 2}),
        ([0, 85, 170, 255], {0: 0, 85: 1, 170: 2, 255: 3}),
    ],
)
def test_default_palette(tmp_path, stored, mapping):
    choice = default_for(tmp_path, stripes(stored))
    assert choice.palette.mapping == mapping
    assert not choice.warnings


def test_255_is_a_class_among_higher_indices(tmp_path):
    palette = default_for(tmp_path, stripes([0, 255, 300], dtype=np.uint16)).palette
    assert (list(palette.by_index), palette.ignore_index) == ([0, 255, 300], 65535)


def test_a_recognized_preset_lends_names_and_changes_no_index(tmp_path):
    choice = default_for(tmp_path, stripes([ROAD, CAR, SKY]))
    assert [(label.index, label.name) for label in choice.palette.classes] == [(0, "car"), (1, "sky"), (2, "road")]
    assert choice.suggestion.name == "cityscapes"


@pytest.mark.parametrize(
    ("mask", "expected"),
    [
        pytest.param(stripes([ROAD, CAR]), [0, 13], id="colors"),
        pytest.param(stripes([7, 26]), [0, 13], id="label ids"),
        pytest.param(stripes([7, 11]), [0, 2], id="small label ids"),
        pytest.param(stripes([0, 13]), [0, 13], id="training ids"),
        pytest.param(stripes([7, 255]), [7, 255], id="training ids with ignore"),
        pytest.param(indexed(stripes([1, 0]), [CAR, ROAD]), [0, 13], id="palette file"),
    ],
)
def test_cityscapes_fits_itself_to_the_masks(tmp_path, mask, expected):
    assert exported(tmp_path, {"a": mask}, "cityscapes") == [expected]
    assert Palette.preset("cityscapes").to_indices(mask)[0, [0, -1]].tolist() == expected


@pytest.mark.parametrize(("stored", "expected"), [((RED, BLUE), [[0, 1], [1, 0]]), ((0, 1), [[0, 1], [0, 1]])])
def test_colors_match_colors_and_integers_match_indices(tmp_path, stored, expected):
    masks = {"a": indexed(stripes([0, 1]), [RED, BLUE]), "b": indexed(stripes([0, 1]), [BLUE, RED])}
    palette = Palette.of(LabelClass(index, "", BLACK, (value,)) for index, value in enumerate(stored))
    assert exported(tmp_path, masks, palette) == expected


def test_a_gray_color_matches_its_level(tmp_path):
    palette = Palette.of([LabelClass(0, "", BLACK, (BLACK,)), LabelClass(1, "", BLACK, ((9, 9, 9),))])
    assert exported(tmp_path, {"a": stripes([9, 0])}, palette) == [[1, 0]]


def test_to_indices_refuses_an_unknown_color():
    mask = stripes([ROAD, (1, 2, 3)])
    with pytest.raises(DataError, match="1,2,3"):
        Palette.preset("cityscapes").to_indices(mask)
    assert Palette.preset("cityscapes").to_indices(mask, unmapped="ignore")[0, -1] == 255

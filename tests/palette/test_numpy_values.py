import numpy as np
import pytest

from inspector import InspectorError, LabelClass, Palette
from tests.files import BLACK, BLUE, RED, stripes


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int32, np.int64])
@pytest.mark.parametrize("holder", [np.array, list, tuple])
def test_numpy_integers_make_the_same_palette(tmp_path, dtype, holder):
    three, nine = np.unique(stripes([3, 9]).astype(dtype))
    palette = Palette.of([LabelClass(dtype(255), np.str_("a"), holder(dtype(RED)), holder([three]))], holder([nine]))
    assert palette == Palette.of([LabelClass(255, "a", RED, (3,))], [9])
    assert (palette.class_count, palette.mapping) == (256, {3: 255, 9: 65535})
    palette.save(tmp_path / "p.json")
    assert Palette.load(tmp_path / "p.json") == palette


@pytest.mark.parametrize("holder", [np.array, list, tuple, np.ndarray.tolist])
def test_the_colors_of_a_mask_are_values(holder):
    mask = stripes([RED, BLUE])
    colors = np.unique(mask.reshape(-1, 3), axis=0)
    palette = Palette([LabelClass(i, "c", c, [holder(c)]) for i, c in enumerate(colors)], [], np.uint8(255))
    assert (palette.to_indices(mask) == stripes([1, 0])).all()


@pytest.mark.parametrize(
    "change",
    [
        {"index": 1.5},
        {"index": "1"},
        {"name": None},
        {"color": "red"},
        {"color": (0, 0, 300)},
        {"values": np.uint8(3)},
        {"values": "3"},
        {"values": [np.float32(0.5)]},
        {"values": [(1, 2)]},
        {"values": [None]},
    ],
    ids=str,
)
def test_anything_else_is_refused(change):
    with pytest.raises(InspectorError, match="Class"):
        LabelClass(**{"index": 0, "name": "a", "color": BLACK} | change)


@pytest.mark.parametrize("arguments", [([(0, "a")], []), (None, []), ([], 255), ([], [0.5])])
def test_a_palette_of_other_things_is_refused(arguments):
    with pytest.raises(InspectorError):
        Palette.of(*arguments)

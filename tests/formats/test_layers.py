"""Several black and white files of one image become one mask, unless they show one thing several times."""

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import inspector
from tests.files import photo, save
from tests.formats import writers
from tests.formats.exports import decisions, exported, findings, named_masks
from tests.formats.writers import SIZE, Box, painted, scene

TRUTH = [painted(own).tolist() for own in scene().values()]


def masks(root, **options):
    return [mask.tolist() for mask in exported(root, **options)]


@pytest.mark.parametrize(
    "pattern",
    [
        "{label}/{name}.png",
        "gt/{label}_masks/{name}.png",
        "masks/{label}_{name}.png",
        "masks/0/000{name}_{label}.png",
        "masks/{name}/{label}.png",
    ],
)
def test_a_folder_or_a_word_names_the_class(pattern, tmp_path):
    writers.layers(tmp_path / "d", scene(), pattern)
    assert masks(tmp_path / "d") == TRUTH
    assert not decisions(tmp_path / "d")["mask-set"].others or not decisions(tmp_path / "d")["mask-set"].sure


@pytest.mark.parametrize(
    "stored",
    [
        lambda pixels: pixels.astype(np.uint8),
        lambda pixels: pixels[..., None] * np.uint8([0, 0, 90]),
        lambda pixels: np.dstack([pixels * np.uint8(255)] * 3 + [np.full(SIZE, 255, np.uint8)]),
        lambda pixels: pixels[..., None] * np.uint8([0, 0, 0, 255]),
    ],
    ids=["one", "color", "opaque alpha", "only alpha"],
)
def test_any_foreground_counts(stored, tmp_path):
    writers.layers(tmp_path / "d", scene())
    for name, own in scene().items():
        save(tmp_path / f"d/masks/car/{name}.png", stored(own[1].pixels()))
    assert masks(tmp_path / "d") == TRUTH


def test_a_missing_file_means_an_absent_class(tmp_path):
    writers.layers(tmp_path / "d", scene()).unlink()
    assert masks(tmp_path / "d")[3] == painted(scene()["4"][:1]).tolist()


@pytest.mark.parametrize("folder", ["masks", "masks/all", "combined"])
def test_a_merged_mask_beside_the_classes_is_the_default_and_no_class(folder, tmp_path):
    writers.layers(tmp_path / "d", scene())
    for name, mask in writers.index_masks(scene()).items():
        save(tmp_path / f"d/{folder}/{name}.png", mask)
    assert set(exported(tmp_path / "d")[0].ravel()) == {"class 0", "class 1", "class 2"}
    assert masks(tmp_path / "d", mask_set="layers") == TRUTH


def test_a_black_and_white_union_is_no_class(tmp_path):
    writers.layers(tmp_path / "d", scene())
    for name, mask in writers.index_masks(scene()).items():
        save(tmp_path / f"d/masks/all/{name}.png", mask > 0)
    assert masks(tmp_path / "d") == TRUTH


@pytest.mark.parametrize("names", [("anna", "bob"), ("rater1", "rater2")])
def test_two_peoples_masks_are_not_classes(names, tmp_path):
    shift = 1 if names[0] == "anna" else 15  # Their names alone tell raters apart.
    boxes = {
        name: [Box(names[0], 2, 2 + at, 12, 14), Box(names[1], 2 + shift, 3, 12 + shift, 14 + at)]
        for at, name in enumerate("123")
    }
    writers.layers(tmp_path / "d", boxes)
    decision = decisions(tmp_path / "d")["mask-set"]
    assert (decision.chosen != "layers", decision.sure) == (True, False)


@pytest.mark.parametrize("pattern", ["{name}/masks/{hash}.png", "masks/{name}/{at}.png", "masks/{name}_{at}.png"])
def test_a_file_for_each_object_keeps_touching_objects_apart(pattern, tmp_path):
    boxes = [Box("foreground", 2, 2, 10, 10), Box("foreground", 2, 10, 10, 20), Box("foreground", 20, 5, 25, 9)]
    for number, name in enumerate(("img_a", "img_b", "img_c")):
        save(tmp_path / "d" / (name if "hash" in pattern else "") / f"images/{name}.png", photo(SIZE, number))
        for at, box in enumerate(boxes):
            save(
                tmp_path / "d" / pattern.format(name=name, at=at, hash=f"{(7 + at + 3 * number) ** 19:x}"), box.pixels()
            )
    assert masks(tmp_path / "d") == [painted(boxes).tolist()] * 3
    inspector.export(tmp_path / "d", tmp_path / "out", layout="coco")
    assert len(COCO(tmp_path / "out/annotations/instances_train.json").anns) == 9


def test_a_second_mask_joins_the_first_and_a_lost_image_gets_neither(tmp_path):
    first, second = Box("foreground", 2, 2, 10, 10), Box("foreground", 15, 15, 20, 30)
    for number in range(1, 8):
        save(tmp_path / f"d/benign ({number}).png", photo(SIZE, number))
        save(tmp_path / f"d/benign ({number})_mask.png", first._replace(left=number).pixels())
    save(tmp_path / "d/benign (2)_mask_1.png", second.pixels())
    lost = save(tmp_path / "d/benign (21)_mask.png", second.pixels())
    assert masks(tmp_path / "d")[1] == painted([first, second]).tolist()
    assert findings(tmp_path / "d")["missing-image"].files == (str(lost),)


@pytest.mark.parametrize("name", ["2.bmp", "2_mask.png"])
def test_two_versions_of_one_mask_are_not_joined(name, tmp_path):
    writers.layers(tmp_path / "d", {name: own[:1] for name, own in scene().items()}, "masks/{name}.png")
    save(tmp_path / "d/masks" / name, scene()["2"][1].pixels())
    assert "ambiguous-pair" in findings(tmp_path / "d")


def test_bad_layers_are_named(tmp_path):
    writers.layers(tmp_path / "d", scene())
    save(tmp_path / "d/masks/road/1.png", np.zeros((5, 5), bool))
    soft = scene()["2"][0].pixels() * np.uint8(255)
    soft[0, 0] = 9
    save(tmp_path / "d/masks/road/2.png", soft)
    (tmp_path / "d/masks/road/3.png").write_bytes(b"")
    found = findings(tmp_path / "d")
    for code, name in {"size-mismatch": "1", "layer-not-binary": "2", "unreadable-file": "3"}.items():
        assert f"road/{name}.png" in found[code].message


def scans_with_a_second_lesion(root, modes=("1",)):
    """The second scan has two masks, and the last has a black one."""
    boxes = [[Box("foreground", 2, 3 * at, 10, 3 * at + 8)] for at in range(6)]
    boxes[1].append(Box("foreground", 15, 15, 20, 30))
    for at, own in enumerate([*boxes, [Box("foreground", 0, 0, 0, 0)]]):
        save(root / f"scan ({at}).png", photo(SIZE, at))
        for box, suffix in zip(own, ("mask", "mask_1"), strict=False):
            save(root / f"scan ({at})_{suffix}.png", Image.fromarray(box.pixels()).convert(modes[at % len(modes)]))
    return [painted(own).tolist() for own in [*boxes, []]]


@pytest.mark.parametrize("modes", [("1", "RGB"), ("RGB", "1"), ("RGBA", "L", "1", "P")])
def test_layers_may_be_stored_in_different_ways(modes, tmp_path):
    truth = scans_with_a_second_lesion(tmp_path / "d", modes)
    assert masks(tmp_path / "d") == truth


def test_a_black_layer_is_an_absent_class_and_no_object(tmp_path):
    scans_with_a_second_lesion(tmp_path / "d")
    assert "empty-shape" not in findings(tmp_path / "d")
    inspector.export(tmp_path / "d", tmp_path / "out", layout="coco")
    assert len(COCO(tmp_path / "out/annotations/instances_train.json").anns) == 7


@pytest.mark.parametrize("labels", [("grade3", "grade4"), ("L1", "L2"), ("grade_3", "grade_4")])
@pytest.mark.parametrize(
    "pattern", ["masks/{name}_{label}.png", "masks/{name}/{label}.png", "masks/{name}_{label}_mask.png"]
)
def test_a_number_that_recurs_belongs_to_the_class(labels, pattern, tmp_path):
    boxes = scene(labels=labels)
    del boxes["4"][1]
    writers.layers(tmp_path / "d", boxes, pattern)
    assert masks(tmp_path / "d", mask_set="layers") == [painted(own).tolist() for own in boxes.values()]
    assert not decisions(tmp_path / "d")["mask-set"].sure


@pytest.mark.parametrize("pattern", ["masks/{label}_{name}.png", "masks/{name}_{label}_1.png"])
def test_a_numbered_class_may_stand_before_another_number(pattern, tmp_path):
    boxes = scene(labels=("grade3", "grade4"))
    writers.layers(tmp_path / "d", boxes, pattern)
    assert masks(tmp_path / "d", mask_set="layers") == [painted(own).tolist() for own in boxes.values()]


@pytest.mark.parametrize(
    ("word", "numbers", "label"),
    [
        ("mask", [(1, 2)] * 3, "foreground"),
        ("obj", [(1, 2)] * 3, "foreground"),
        ("car_", [(1, 2)] * 3, "car"),
        ("car", [("", 2)] * 3, "car"),
        ("cell", [(1, 2), (1,), (1, 2, 3)], "cell"),
        ("cell", [(11, 12), (13, 14), (15, 16)], "cell"),
        ("cell", [range(1, 14)] * 3, "cell"),
    ],
)
def test_many_or_varying_numbers_count_objects(word, numbers, label, tmp_path):
    truth = []
    for name, own in enumerate(numbers, 1):
        boxes = [Box(label, 5 * name, 3 * at, 5 * name + 6, 3 * at + 2) for at in range(len(own))]
        save(tmp_path / f"d/images/{name}.png", photo(SIZE, name))
        for number, box in zip(own, boxes, strict=True):
            save(tmp_path / f"d/masks/{name}_{word}{number}.png", box.pixels())
        truth.append(painted(boxes).tolist())
    assert masks(tmp_path / "d") == truth


@pytest.mark.parametrize("word", ["manual", "annotator", "rater"])
def test_numbered_people_are_not_joined_by_default(word, tmp_path):
    writers.layers_by_suffix(tmp_path / "d", scene(labels=(f"{word}1", f"{word}2")))
    decision = decisions(tmp_path / "d")["mask-set"]
    assert (decision.chosen != "layers", decision.sure) == (True, False)


@pytest.mark.parametrize("pattern", ["masks/{label}/{name}.png", "masks/{name}_{label}.png"])
def test_a_class_may_stay_in_one_place(pattern, tmp_path):
    boxes = {name: [*own, Box("sky", 0, 0, 2, 44)] for name, own in scene().items()}
    writers.layers(tmp_path / "d", boxes, pattern)
    assert masks(tmp_path / "d") == [painted(own).tolist() for own in boxes.values()]


@pytest.mark.parametrize("folder", ["mask", "fov", "roi_masks"])
def test_a_field_of_view_is_no_class(folder, tmp_path):
    boxes = {name: [*own, Box(folder, 1, 1, 29, 43)] for name, own in scene().items()}
    writers.layers(tmp_path / "d", boxes, "{label}/{name}.png")
    assert masks(tmp_path / "d") == TRUTH


def test_nested_classes_are_layers_on_request(tmp_path):
    boxes = {
        str(at): [Box("disc", 2, 5 * at, 22, 5 * at + 20), Box("cup", 4, 5 * at + 2, 20, 5 * at + 18)]
        for at in range(4)
    }
    writers.layers(tmp_path / "d", boxes)
    decision = decisions(tmp_path / "d")["mask-set"]
    assert ("layers" in decision.others, decision.sure) == (True, False)
    assert masks(tmp_path / "d", mask_set="layers") == [painted(own).tolist() for own in boxes.values()]


@pytest.mark.parametrize(
    "pattern", ["ManualMask/{label}Mask/{name}.png", "{label}masks/{name}.png", "masks/{name}_{label}GT.png"]
)
def test_a_class_may_be_glued_to_the_word_for_masks(pattern, tmp_path):
    writers.layers(tmp_path / "d", scene(), pattern)
    assert masks(tmp_path / "d") == TRUTH


def test_layers_of_another_size_fare_as_a_plain_mask_does(tmp_path):
    writers.layers(tmp_path / "d", scene())
    save(tmp_path / "d/images/4.png", photo((60, 88), 4))
    message = findings(tmp_path / "d")["size-mismatch"].message
    assert "the size is scaled up or down: 4.png is 30 high × 44 wide, and its image 60 high × 88 wide" in message
    inspector.export(tmp_path / "d", tmp_path / "out", skip_broken=True)
    assert [mask.tolist() for mask in named_masks(tmp_path / "out")] == TRUTH[:3]

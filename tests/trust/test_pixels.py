"""What the values of masks are taken to mean. Each case is exported, and read back with Pillow."""

import json

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageFilter

import inspector
from tests.files import BLACK, BLUE, GREEN, RED, indexed, photo, read, save, stripes, write_pairs
from tests.trust.storage import save_as

SIZE = (48, 64)


def blob(value=1, at=0):
    rows, columns = np.ogrid[: SIZE[0], : SIZE[1]]
    return (((rows - 22) ** 2 + (columns - 20 - 5 * at) ** 2 < 150) * value).astype(np.uint8)


def outlined(mask, value):
    grown = np.array(Image.fromarray(mask).filter(ImageFilter.MaxFilter(3)))
    return np.where((grown > 0) & (mask == 0), value, mask).astype(np.uint8)


def specked(mask, *numbers):
    for at, number in enumerate(numbers):
        mask[2, 3 + 7 * at] = number
    return mask


def padded(mask):
    return np.pad(mask[3:-3, 3:-3], 3, constant_values=255)


def dataset(root, masks):
    return write_pairs(root / "in", {str(at): mask for at, mask in enumerate(masks)})


def exported(root, **options):
    """Returns the exported masks in order, and the codes of the open questions."""
    export = inspector.export(inspector.open(root / "in", **options), root / "out", masks_only=True, overwrite=True)
    masks = [read(path) for path in sorted((root / "out/masks").iterdir())]
    return masks, [decision.code for decision in export.decisions if not decision.sure]


WHITE_CASES = {
    "an outline": ([outlined(blob(n % 2 + 1, n), 255) for n in range(4)], 255, []),
    "beside classes": ([stripes([0, 1, 2, 255], SIZE)] * 3, 255, []),
    "a few void pixels": ([specked(blob(), 255), blob()], 255, []),
    "binary": ([blob(255, n) for n in range(3)], 1, []),
    "levels": ([stripes([0, 128, 255], SIZE)] * 2, 2, []),
    "binary with strays": ([blob(255), blob(255), specked(blob(255), 1, 254, 90)], 1, ["noise-or-class"]),
    "levels with strays": ([specked(stripes([0, 128, 255], SIZE), 3, 77)] * 2, 2, ["noise-or-class"]),
    "uneven levels": ([stripes([0, 100, 255], SIZE)] * 2, 2, ["value-255"]),
    "alone in most masks": ([*(blob(255, n) for n in range(5)), blob(255) | blob(3, 6)], 2, ["value-255"]),
    "1 in other masks": ([blob(1), blob(1), blob(255)], 1, ["value-255"]),
    "1 in other masks, and a stray": ([blob(1), blob(1), specked(blob(255), 1), blob(255)], 1, ["value-255"]),
    "a region beside 0 and 1": ([blob(1, -1) | blob(255, 5)] * 2, 255, ["value-255"]),
    "a region beside 0 and 3": ([blob(3, -1) | blob(255, 5)] * 2, 255, ["value-255"]),
    "padding": ([padded(blob(0)), padded(blob(0)), padded(blob(0)), padded(blob(1))], 255, ["value-255"]),
}


@pytest.mark.parametrize("case", WHITE_CASES)
def test_what_255_becomes(tmp_path, case):
    masks, index, asked = WHITE_CASES[case]
    dataset(tmp_path, masks)
    results, questions = exported(tmp_path)
    assert {int(n) for mask, result in zip(masks, results, strict=True) for n in result[mask == 255]} == {index}
    assert questions == asked


def test_255_may_be_a_class_that_the_label_map_lacks(tmp_path):
    data = dataset(tmp_path, [stripes([0, 1, 2, 255], SIZE)])
    (data / "classes.txt").write_text("background\ncat\ndog\n")
    assert np.unique(exported(tmp_path)[0]).tolist() == [0, 1, 2, 255]
    assert np.unique(exported(tmp_path, value_255="class")[0]).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("usual", "odd", "form", "expected", "asks"),
    [
        ([0, 1, 2, 255], [0, 255], "1-bit", [0, 255], True),
        ([0, 1, 2, 3], [0, 3], "gif", [0, 3], False),
        ([0, 1, 2], [0, 1, 255], "small palette", [0, 1, 255], False),
        ([0, 1], [0, 1], "1-bit", [0, 1], False),
        ([0, 255], [0, 255], "1-bit inverted", [0, 1], False),
        ([0, 1, 2, 255], [0, 2, 255], "16-bit scaled", [0, 2, 255], False),
        ([0, 255], [0, 255], "16-bit inverted", [0, 1], False),
        ([0, 128, 255], [0, 128, 255], "16-bit shifted", [0, 1, 2], False),
        ([0, 1, 2], [0, 2], "inverted", [0, 2], False),
        ([0, 85, 170, 255], [0, 170], "2-bit", [0, 2], False),
    ],
)
def test_one_file_in_another_form(tmp_path, usual, odd, form, expected, asks):
    data = dataset(tmp_path, [stripes([0] * 8 + usual, SIZE)] * 2)
    save(data / "images/2.png", photo(SIZE))
    save_as(form, stripes([0] * 8 + odd, SIZE), data / "masks/2")
    results, questions = exported(tmp_path)
    assert np.array_equal(results[2], stripes([0] * 8 + expected, SIZE))
    assert questions == (["index-or-color"] if asks else [])


def test_booleans_that_tifffile_saved_show_as_their_negative(tmp_path):
    for n in range(3):
        save(tmp_path / f"in/images/{n}.png", photo(SIZE, n))
        (tmp_path / "in/masks").mkdir(exist_ok=True)
        tifffile.imwrite(tmp_path / f"in/masks/{n}.tif", blob(at=n) > 0)
    results, questions = exported(tmp_path)
    assert (np.array_equal(results[0], blob()), questions) == (True, ["index-or-color"])
    assert np.array_equal(exported(tmp_path, read_by="color")[0][0], 1 - blob())


@pytest.mark.parametrize("stored", [[0, 255], [0, 255, 255, 255]])
def test_masks_that_are_all_inverted_are_a_question(tmp_path, stored):
    save(tmp_path / "in/images/0.png", photo(SIZE))
    save_as("inverted", 255 - stripes(stored, SIZE), tmp_path / "in/masks/0")
    assert exported(tmp_path)[1] == ["index-or-color"]
    assert np.array_equal(exported(tmp_path, read_by="index")[0][0], stripes(stored, SIZE) // 255)


def test_gray_masks_among_transparent_ones_are_a_question(tmp_path):
    dataset(tmp_path, [blob(255), np.dstack([blob(0) + 255] * 3 + [blob(255)])])
    assert exported(tmp_path)[1] == ["index-or-color"]


def test_16_bit_classes_are_not_scaled_down(tmp_path):
    dataset(tmp_path, [stripes([0, 1, 255, 256, 257], SIZE, np.uint16), stripes([0, 1], SIZE)])
    assert np.unique(exported(tmp_path)[0][0]).tolist() == [0, 1, 255, 256, 257]


COLORS = stripes([BLACK, RED, GREEN], SIZE)


def test_a_color_mask_that_was_turned_gray(tmp_path):
    dataset(tmp_path, [COLORS, Image.fromarray(COLORS).convert("L")])
    results, questions = exported(tmp_path)
    assert (np.array_equal(*results), questions) == (True, [])


def test_indices_among_colors_need_something_that_links_them(tmp_path):
    numbers = stripes([0, 1, 2], SIZE)
    data = dataset(tmp_path, [COLORS, numbers])
    with pytest.raises(inspector.DataError, match=r"indices 1, 2.*masks.1\.png"):
        exported(tmp_path)
    (data / "labelmap.txt").write_text("bg:0,0,0::\na:200,0,0::\nb:0,200,0::\n")
    assert all(np.array_equal(result, numbers) for result in exported(tmp_path)[0])
    (data / "labelmap.txt").unlink()
    dataset(tmp_path, [COLORS, numbers, indexed(numbers, [BLACK, RED, GREEN])])
    assert len({result.tobytes() for result in exported(tmp_path)[0]}) == 1


def test_a_label_map_of_indices_is_refused_where_colors_change_their_index(tmp_path):
    masks = [indexed(stripes([0, 1, 2], SIZE), [BLACK, RED, BLUE]), indexed(stripes([0, 1], SIZE), [BLACK, BLUE])]
    (dataset(tmp_path, masks) / "id2label.json").write_text(json.dumps({0: "bg", 1: "cat", 2: "dog"}))
    with pytest.raises(inspector.DataError, match="one color different indices"):
        exported(tmp_path)
    first, second = exported(tmp_path, read_by="color")[0]
    assert first[0, -1] == second[0, -1] != first[0, 32]


def test_label_lists_that_disagree(tmp_path):
    for n, names in enumerate([["_background_", "cat", "dog"], ["_background_", "cat"], ["_background_", "dog"]]):
        save(tmp_path / f"in/s{n}_json/img.png", photo(SIZE, n))
        save(tmp_path / f"in/s{n}_json/label.png", stripes(range(len(names)), SIZE))
        (tmp_path / f"in/s{n}_json/label_names.txt").write_text("\n".join(names))
    (finding,) = (one for one in inspector.check(tmp_path / "in") if one.code == "label-list-conflict")
    assert finding.files == (str(tmp_path / "in/s2_json/label.png"),)
    with pytest.raises(inspector.DataError, match=r"1 is dog in s2_json"):
        exported(tmp_path)
    inspector.fix(tmp_path / "in", tmp_path / "p.inspector", codes=["label-list-conflict"])
    assert inspector.export(tmp_path / "p.inspector", tmp_path / "out").samples == 2


def test_a_list_of_names_without_its_background(tmp_path):
    (dataset(tmp_path, [stripes([0, 0, 1, 2], SIZE)]) / "classes.txt").write_text("cat\ndog\n")
    assert exported(tmp_path)[1] == ["numbering"]
    palette = inspector.Palette.load(tmp_path / "out/palette.json")
    assert [label.name for label in palette.classes] == ["background", "cat", "dog"]


def test_a_list_of_names_with_one_to_spare(tmp_path):
    (dataset(tmp_path, [stripes([0, 1, 2], SIZE)]) / "classes.txt").write_text("cat\ndog\ncow\npig\n")
    assert exported(tmp_path)[1] == ["numbering"]


@pytest.mark.parametrize(
    ("name", "text", "first"),
    [
        ("data.yaml", "path: .\nnames: [background, cat, dog]", "cat"),
        ("dataset.json", '{"labels": {"background": 0, "cat": 1, "dog": 2}, "numTraining": 1}', "cat"),
        ("data.yaml", "path: .\nnames: {0: car, 1: bus}", "class 1"),
        ("data.json", '{"seed": 0, "folds": 1, "runs": 2}', "class 1"),
    ],
)
def test_a_description_names_the_classes_only_if_it_fits(tmp_path, name, text, first):
    (dataset(tmp_path, [stripes([0, 1, 2], SIZE)]) / name).write_text(text)
    choice = inspector.scan(tmp_path / "in").facts.choose_palette()
    assert (choice.palette.by_index[1].name, choice.warnings) == (first, ())


def test_an_export_says_that_a_label_map_does_not_fit(tmp_path):
    (dataset(tmp_path, [stripes([0, 1, 2], SIZE)]) / "labels.txt").write_text("7 road\n8 sky\n")
    findings = inspector.export(tmp_path / "in", tmp_path / "out").to_json()["findings"]
    assert "label-map-mismatch" in [finding["code"] for finding in findings]


def test_a_class_list_that_cannot_be_read_is_not_passed_over(tmp_path):
    (dataset(tmp_path, [blob()]) / "classes.txt").write_text("background\ntumor: core\n")
    assert exported(tmp_path)[1] == ["label-map"]
    (tmp_path / "in/classes.txt").write_text("background\n2 wheeler\n4 wheeler\n")
    assert exported(tmp_path)[1] == ["label-map"]
    (tmp_path / "in/classes.txt").write_bytes("background\nzone 30\nlimit 50\n".encode("utf-16-le"))
    assert inspector.scan(tmp_path / "in").facts.choose_palette().palette.by_index[1].name == "zone 30"


def test_a_thin_class_of_a_color_between_two_others_can_be_kept(tmp_path):
    colors = np.array([BLACK, (200, 100, 0), (100, 50, 0)], np.uint8)
    dataset(tmp_path, [colors[outlined(blob(at=n), 2)] for n in range(3)])
    with pytest.raises(inspector.DataError, match=r"100,50,0.*--odd-values class"):
        exported(tmp_path)
    results, questions = exported(tmp_path, odd_values="class")
    assert (len(np.unique(results[0])), questions) == (3, [])
    assert not any("blended-edges" in step for step in inspector.fix(tmp_path / "in", tmp_path / "p.inspector"))


def test_stray_pixels_can_be_repaired(tmp_path):
    data = inspector.open(dataset(tmp_path, [blob(255), specked(blob(255), 3, 9)]), odd_values="noise")
    inspector.export(data, tmp_path / "out", unmapped="repair")
    assert np.array_equal(read(tmp_path / "out/masks/1.png"), blob())


def codes(root, masks):
    return [finding.code for finding in inspector.check(dataset(root, masks)) if finding.severity != "note"]


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_a_seam_in_either_direction(tmp_path, turn):
    slope = np.add.outer(np.arange(64), np.arange(64) // 16)
    mask = np.ascontiguousarray(turn(np.digitize(slope, [30, 31]))).astype(np.uint8)
    assert codes(tmp_path, [np.roll(mask, n, 0 if turn is np.transpose else 1) for n in range(6)]) == ["seam-class"]


@pytest.mark.parametrize("masks", [[outlined(blob(1), 2)] * 3, [outlined(blob(2), 1)] * 2 + [blob(1)]])
def test_an_outline_or_a_class_with_regions_is_no_seam(tmp_path, masks):
    assert codes(tmp_path, masks) == []


def spots(numbers):
    mask = np.zeros((96, 96), np.uint16)
    for at, number in enumerate(numbers):
        row, column = divmod(at, 19)
        mask[5 * row + 1 : 5 * row + 5, 5 * column + 1 : 5 * column + 5] = number
    return mask


@pytest.mark.parametrize(
    ("numbers", "are_ids"),
    [
        ([range(1, count + 1) for count in (2, 5, 9, 300)], True),
        ([[n for n in range(1, count) if n != 7] for count in (25, 30, 41, 60)], True),
        ([range(1, count % 4 + 2) for count in range(12)], True),
        ([range(start, start + 8) for start in (1, 9, 17, 25, 33)], True),
        ([np.arange(1, count + 1) * (255 // count) for count in (3, 5, 8, 13)], True),
        ([[85, 170, 255], [85, 255], [170], [85, 170]], False),
        ([range(1, 20)] * 5, False),
        ([[1, 2, 5], [1, 3], [2, 4, 6], [1, 2, 3, 4, 5, 6]], False),
    ],
)
def test_instance_ids(tmp_path, numbers, are_ids):
    assert ("instance-mask" in codes(tmp_path, list(map(spots, numbers)))) == are_ids


def test_a_mask_with_more_values_than_classes_can_be_is_refused(tmp_path):
    data = dataset(tmp_path, [blob()])
    (data / "masks/0.png").unlink()
    np.save(data / "masks/0.npy", np.arange(90_000, dtype=np.int32).reshape(300, 300).repeat(3, 1))
    assert "the limit is 65,535 classes" in next(
        iter(inspector.scan(inspector.open(data, data / "masks")).errors.values())
    )

"""Which files pair, and that none is dropped without a word."""

import os
from pathlib import Path

import pytest

import inspector
from tests.dataset.test_layouts import labels, write
from tests.files import cli, photo, save


def pairs(root, **options):
    samples = inspector.open(root, **options).samples
    return {tuple(Path(path).relative_to(root).as_posix() for path in sample.files) for sample in samples}


def splits(root, **options):
    samples = inspector.open(root, **options).samples
    return {Path(sample.image).relative_to(root).as_posix(): sample.split for sample in samples}


def unused(root):
    groups = inspector.scan(root).to_json()["unused"]
    return {Path(path).relative_to(root).as_posix(): group["reason"] for group in groups for path in group["files"]}


def questions(root, **options):
    return {one.code: one for one in inspector.scan(inspector.open(root, **options)).decisions if not one.sure}


def write_both(root, both):
    return write(root, [image for image, _ in both], [mask for _, mask in both])


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("images/video{}/{}.png", "masks/video{}/{}.png"),
        ("p{}/images/{}.png", "p{}/masks/{}.png"),
        ("{}_rgb/{}.png", "{}_gt/{}.png"),
        ("site{}/{}.jpg", "site{}/{}.png"),
        ("images/v{}_{}.png", "masks/v{}_{}_mask.png"),
        ("images/{}/{}.png", "masks/{}_{}.png"),
    ],
)
def test_leftovers_of_two_videos_do_not_pair(tmp_path, image, mask):
    whole = {(image.format(video, frame), mask.format(video, frame)) for video in (1, 2, 3) for frame in range(4)}
    lone = (image.format(1, 9), mask.format(2, 9))
    write_both(tmp_path, [*sorted(whole), lone])
    assert pairs(tmp_path) == whole
    assert unused(tmp_path) == {lone[0]: "it has no mask", lone[1]: "it has no image"}


@pytest.mark.parametrize("words", [("Images", "Masks"), ("imgs", "labels"), ("JPEGImages", "SegmentationClass")])
def test_each_source_keeps_its_own_masks(tmp_path, words):
    sources = {"batch1": ("images", "masks"), "batch2": words}
    both = {(f"{name}/{a}/{n}.jpg", f"{name}/{b}/{n}.png") for name, (a, b) in sources.items() for n in range(4)}
    assert pairs(write_both(tmp_path, sorted(both))) == both
    assert not questions(tmp_path)


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("images/cam1_{0}_{1}.png", "masks/{0}_{1}.png"),
        ("images/cam1_{0}_{1}.png", "masks/{0}_{1}_manual1.png"),
        ("images/row{0}_col{1}.png", "masks/col{1}_row{0}.png"),
        ("images/{0}/{1}0.png", "masks/{1}0_{0}.png"),
    ],
)
def test_numbers_keep_their_meaning(tmp_path, image, mask):
    both = {(image.format(a, b), mask.format(a, b)) for a in (1, 2, 3) for b in (1, 2, 3)}
    assert pairs(write_both(tmp_path, sorted(both))) == both


def test_numbers_that_would_pair_in_either_order_are_a_question(tmp_path):
    write_both(tmp_path, [(f"images/{a}/{b}.png", f"masks/{b}_{a}.png") for a in (1, 2, 3) for b in (1, 2, 3)])
    assert "other order" in questions(tmp_path)["pairing"].reason


def test_numbers_that_match_in_part_do_not_pair(tmp_path):
    write(tmp_path, [f"images/s_{n}_{n + 20}.png" for n in range(5)], [f"masks/s_{n}_{n + 40}.png" for n in range(5)])
    with pytest.raises(inspector.InspectorError, match="No image"):
        inspector.open(tmp_path)


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("images/{0}_{1}.png", "masks/{1}.png"),
        ("p1/images/{1}.png", "p2/masks/{1}.png"),
        ("images/anna/{1}.png", "masks/bob/{1}.png"),
        ("images/vidA_{1}.png", "masks/vidC_{1}.png"),
    ],
)
def test_a_loose_pairing_is_a_question(tmp_path, image, mask):
    write_both(tmp_path, [(image.format(n * 77, n), mask.format(n * 77, n)) for n in range(1, 6)])
    assert list(questions(tmp_path)) == ["pairing"]
    assert all(len(files) == 1 for files in pairs(tmp_path, pairing="none"))


@pytest.mark.parametrize(
    ("usual", "image", "mask"),
    [(["{}"], "6_flip", "6"), (["{}", "0{}"], "7", "07"), (["{}", "{}-"], "7", "7-")],
)
def test_leftovers_that_are_named_unlike_the_rest_are_a_question(tmp_path, usual, image, mask):
    names = [name.format(n) for name in usual for n in range(1, 5)]
    write(tmp_path, [f"images/{n}.png" for n in (*names, image)], [f"masks/{n}.png" for n in (*names, mask)])
    assert len(pairs(tmp_path)) == len(names) or list(questions(tmp_path)) == ["pairing"]


def test_one_side_that_counts_from_zero_is_a_question(tmp_path):
    write_both(tmp_path, [(f"images/frame_{n}.png", f"masks/mask_{n + 1}.png") for n in range(8)])
    assert "one apart" in questions(tmp_path)["pairing"].reason


def test_folder_and_name_do_not_trade_their_numbers(tmp_path):
    both = {(f"images/case{a}/cut{b}.png", f"masks/cut{b}/case{a}.png") for a in (1, 2, 3) for b in (1, 2, 3)}
    assert set() < pairs(write_both(tmp_path, sorted(both))) <= both


def test_a_folder_on_one_side_is_a_word_on_the_other(tmp_path):
    both = {(f"images/{who}/frame{n}.jpg", f"masks/{who}_frame{n}_gt.png") for who in ("anna", "bob") for n in range(4)}
    assert pairs(write_both(tmp_path, sorted(both))) == both


def test_folders_of_bare_numbers_with_lost_files(tmp_path):
    whole = ["1/2/c1_1", "2/1/c1_1", "1/1/c1_2", "2/2/c1_1"]
    write(tmp_path, [f"{name}/image.png" for name in whole], [f"{name}/mask.png" for name in (*whole, "2/2/c1_2")])
    assert pairs(tmp_path) == {(f"{name}/image.png", f"{name}/mask.png") for name in whole}


@pytest.mark.parametrize("count", [11, 12, 23])
def test_a_class_named_like_masks_with_a_folder_for_each_sample(tmp_path, count):
    names = [f"{group}/{n}" for group in ("with_mask", "without_mask") for n in range(count)]
    write(tmp_path, [f"{name}/image.png" for name in names], [f"{name}/mask.png" for name in names[:-1]])
    assert len(pairs(tmp_path)) == len(names) - 1


def test_an_ambiguous_dataset_can_be_simulated(tmp_path):
    write(tmp_path, ["images/a.png"], ["masks/a.png", "masks/a.tif"])
    assert "Unexpected" not in cli("simulate", tmp_path)[1].get("error", "")


def test_unique_names_in_other_parts_still_pair_and_say_so(tmp_path):
    both = {(f"images/part{n % 2}/{n}.png", f"masks/part{n // 6}/{n}.png") for n in range(12)}
    assert pairs(write_both(tmp_path, sorted(both))) == both
    assert list(questions(tmp_path)) == ["pairing"]


def test_a_class_that_is_named_like_masks(tmp_path):
    both = {(f"images/{kind}/{n}.jpg", f"labels/{kind}/{n}.png") for kind in ("with_mask", "bare") for n in range(3)}
    assert pairs(write_both(tmp_path, sorted(both))) == both


def test_mask_folders_that_may_be_classes_are_a_question(tmp_path):
    write_both(tmp_path, [(f"images/{n}.jpg", f"masks/{('crack', 'rust')[n % 2]}/{n}.png") for n in range(6)])
    assert set(questions(tmp_path)["mask-set"].others) == {"masks/crack", "masks/rust"}
    assert len(pairs(tmp_path, mask_set="masks/rust")) == 3


def test_every_file_has_its_reason(tmp_path):
    write_both(tmp_path, [(f"A/{n}.png", f"label/{n}.png") for n in range(4)])
    write(tmp_path, [*(f"B/{n}.png" for n in range(4)), "figure.png", ".trash/1.png"], ["label/9.png"])
    for name in ("A/5.heic", "boxes.xml", "notes.json", "README.txt"):
        (tmp_path / name).write_text("{}")
    assert unused(tmp_path) == {
        **{f"B/{n}.png": "another image set" for n in range(4)},
        "label/9.png": "it has no image",
        "figure.png": "outside the folders and names of the samples",
        ".trash/1.png": "hidden",
        "A/5.heic": "in a format that is not read",
        "boxes.xml": "in a format that is not read",
        "notes.json": "a text or annotation file that is not used",
    }
    assert {image[0] for image, _ in pairs(tmp_path, image_set="B")} == {"B"}


def test_a_figure_above_the_samples_is_no_lost_mask(tmp_path):
    write_both(tmp_path, [(f"{kind}/Imgs/{n}.jpg", f"{kind}/Imgs/{n}.png") for kind in "ab" for n in range(4)])
    write(tmp_path, [], ["figure.jpg", "figure.png"])
    assert inspector.open(tmp_path).unpaired_masks == ()


def test_a_bare_test_folder_is_a_split_without_masks(tmp_path):
    write_both(tmp_path, [(f"training/images/s{n}.png", f"training/gt/s{n}.png") for n in range(4)])
    write(tmp_path, ["test/t7.png", "test/t8.png"], [])
    (finding,) = (finding for finding in inspector.check(tmp_path) if finding.code == "missing-mask")
    assert (finding.severity, len(finding.files)) == ("note", 2)


def test_very_deep_folders(tmp_path):
    write_both(tmp_path, [("images/a.png", "masks/a.png")])
    folders = [tmp_path / ("d/" * depth) for depth in range(1, 1100)]
    try:
        for folder in folders:
            folder.mkdir()
        assert len(inspector.open(tmp_path)) == 1
    except OSError:
        pytest.skip("this system's paths cannot be so long")
    finally:  # Before Python 3.12, rmtree is recursive.
        for folder in filter(os.path.isdir, reversed(folders)):
            folder.rmdir()


def test_colors_of_another_task_are_a_question_and_a_picture_of_the_same_is_not(tmp_path):
    for name, kind_of in (
        ("same", lambda n: labels(n)),
        ("other", lambda n: labels(n).T[:24, :24].repeat(2, 1)[:, :32]),
    ):
        write_both(tmp_path / name, [(f"images/{n}.png", f"masks/{n}.png") for n in range(3)])
        for n in range(3):
            save(tmp_path / name / f"annotations/{n}.png", photo((3, 3), 5)[0][kind_of(n)])
    assert (list(questions(tmp_path / "same")), list(questions(tmp_path / "other"))) == ([], ["mask-set"])

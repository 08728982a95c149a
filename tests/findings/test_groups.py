"""Findings about copies list their groups, and a comparison says what differs."""

import numpy as np
import pytest
from PIL import Image

import inspector
from inspector.dataset.corrections import Corrections
from inspector.findings.differences import compare_copies
from inspector.findings.groups import Groups
from tests.files import cli, photo, read, save, stripes
from tests.findings.cases import SIZE, Data


def with_copies(root):
    """Train has a three times, and b twice with another mask. c is also in val."""
    data = Data(root)
    for original, copy in (("a", "train/a2"), ("a", "train/a3"), ("b", "train/b2"), ("c", "val/c2")):
        data.image(copy, read(data.path("images", f"train/{original}")))
        data.mask(copy, stripes([0, 2, 2] if copy == "train/b2" else [0, 1, 2], SIZE))
    return data


def compared(root, code, number=0):
    report = inspector.check(root)
    groups = Groups(next(finding for finding in report if finding.code == code), report.context.dataset)
    return compare_copies(groups.members(number), report.context)


def test_the_groups_of_the_json_can_be_settled_with_fix(tmp_path):
    data = with_copies(tmp_path / "data")
    groups = {finding["code"]: finding["groups"] for finding in cli("check", data.root)[1]["findings"]}
    expected = {
        "split-leak": [["val/c2", "train/c"]],
        "duplicate-image": [["train/a", "train/a2", "train/a3"], ["train/b", "train/b2"]],
        "conflicting-labels": [["train/b", "train/b2"]],
    }
    assert groups == {
        code: [[str(data.path("images", name)) for name in group] for group in own] for code, own in expected.items()
    }
    others = {image for own in groups.values() for group in own for image in group[1:]}
    cli("fix", data.root, "-o", tmp_path / "p.inspector", *(part for image in others for part in ("--exclude", image)))
    after = cli("check", tmp_path / "p.inspector")[1]
    assert (after["findings"], after["samples"]) == ([], 4)


def test_a_leak_is_settled_once_one_split_is_left(tmp_path):
    data = with_copies(tmp_path)
    data.image("val/a4", read(data.path("images", "train/a")))
    data.mask("val/a4", stripes([0, 1, 2], SIZE))
    report = inspector.check(tmp_path)
    groups = Groups(report[0], report.context.dataset)
    in_val, *in_train = groups.members(0)
    assert groups.is_open(0, {in_train[0].image})
    assert not groups.is_open(0, {in_val.image})
    assert groups.effect_of_keeping(0, in_train[0]) == "Excludes 1 sample in val and 2 samples in train."
    changed_mind = groups.keeping(groups.keeping(Corrections(), 0, in_train[0]), 0, in_val)
    assert changed_mind.excluded_files(groups.dataset) == {sample.image for sample in in_train}


def test_the_label_difference_marks_exactly_the_pixels_that_differ(tmp_path):
    comparison = compared(with_copies(tmp_path).root, "conflicting-labels")
    differs = stripes([0, 1, 2], SIZE) != stripes([0, 2, 2], SIZE)
    assert np.array_equal(comparison.labels.picture[..., 0] == 255, differs)
    assert f"{differs.sum():,} pixels" in comparison.labels.text
    assert "class 1 in copy 1 is class 2 in copy 2" in comparison.labels.text
    assert comparison.images.text == "The images are equal in every pixel."


@pytest.mark.parametrize("size", [(192, 256), (96, 128)])
def test_a_recoded_copy_is_never_called_equal(tmp_path, size):
    data, picture = Data(tmp_path), Image.fromarray(photo((192, 256), 9))
    for name, own, extension in (("train/x", picture, "png"), ("train/y", picture.resize(size[::-1]), "jpg")):
        data.image(name, own, extension, quality=95)
        data.mask(name, stripes([0, 1, 2, 2], own.size[::-1]))
    comparison = compared(tmp_path, "duplicate-image")
    assert comparison.images.picture.shape[:2] == size
    assert (
        comparison.labels.text
        == f"The classes are equal {'in every pixel' if size[0] == 192 else 'at the smaller size'}."
    )
    assert "The images differ" in comparison.images.text
    if size == (192, 256):
        largest = np.abs(read(data.path("images", "train/y")).astype(int) - picture).max()
        assert f"by {largest} at most" in comparison.images.text


def test_the_larger_copy_comes_first_and_a_differing_one_second(tmp_path):
    data, picture = Data(tmp_path), Image.fromarray(photo((192, 256), 9))
    for name, size, labels in (("x", (128, 96), [0, 1]), ("y", (256, 192), [0, 1]), ("z", (256, 192), [1, 0])):
        data.image(f"train/{name}", picture.resize(size))
        data.mask(f"train/{name}", stripes(labels, size[::-1]))
    conflict = next(finding for finding in inspector.check(tmp_path) if finding.code == "conflicting-labels")
    assert conflict.groups == (tuple(str(data.path("images", f"train/{name}")) for name in "yzx"),)


def test_only_the_boxes_without_a_partner_are_shown(tmp_path):
    for name, rows in (("a", "1,1,9,9\n16,12,32,24\n"), ("b", "1,1,9,9\n")):
        save(tmp_path / f"{name}.png", photo(SIZE))
        (tmp_path / f"{name}.csv").write_text(f"x,y,w,h\n{rows}")
    assert compared(tmp_path, "conflicting-labels").labels.boxes.corners.tolist() == [[0.25, 0.25, 0.75, 0.75]]


def test_the_classes_of_whole_images_are_named(tmp_path):
    for seed, name in ((0, "cat/a"), (0, "dog/b"), (1, "cat/c"), (2, "dog/d")):
        save(tmp_path / f"{name}.png", photo(SIZE, seed))
    assert compared(tmp_path, "conflicting-labels").labels.text == "The labels differ: cat, dog."


def test_a_copy_with_an_unreadable_mask_is_still_shown(tmp_path):
    data = with_copies(tmp_path)
    data.cut(data.path("masks", "train/a2"), 0.5)
    comparison = compared(tmp_path, "duplicate-image")
    assert all(drawing.picture is not None for drawing in comparison.labelled)
    assert "cannot be read" in comparison.labels.text


def test_masks_are_not_called_equal_where_they_have_no_class(tmp_path):
    palette = inspector.Palette.of([inspector.LabelClass(0, "ground", (1, 1, 1), (0,))])
    report = inspector.check(with_copies(tmp_path).root, palette)
    samples = [sample for sample in report.context.dataset.samples if sample.name in ("train/b", "train/b2")]
    assert "Values without a class are not compared" in compare_copies(samples, report.context).labels.text

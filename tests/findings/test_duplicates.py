"""What counts as a copy, and which copy a fix keeps."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import inspector
from tests.files import photo, save, stripes, write_pairs

SIZE = (96, 128)


def found(data, code, severity=None):
    return next((f for f in inspector.check(data) if f.code == code and severity in (None, f.severity)), None)


def dropped(finding):
    return {"/".join(Path(path).with_suffix("").parts[-2:]) for path in finding.remedies[0].exclude}


def frame(number, noise, speed):
    """A fixed camera, before which a small thing moves."""
    pixels = photo(SIZE).astype(float) + np.random.default_rng(number).normal(0, noise, (*SIZE, 3))
    pixels[40:48, 10 + speed * number : 18 + speed * number] -= 50
    return pixels.clip(0, 255).round().astype(np.uint8)


@pytest.mark.parametrize("splits", [("train", "val"), ("train", "test"), ("train", "val", "test"), ("val", "test")])
@pytest.mark.parametrize("is_near", [False, True])
def test_a_leak_fix_takes_from_train_only(tmp_path, splits, is_near):
    masks = {f"{split}/{name}": stripes([0, 1], SIZE) for split in ("train", "val", "test") for name in "ab"}
    images = {f"{split}/a": frame(at * is_near, 2, 3) for at, split in enumerate(splits)}
    leak = found(write_pairs(tmp_path, masks, images), "split-leak")
    assert leak.severity == ("warning" if is_near else "error")
    assert [dropped(leak) for _ in leak.remedies] == ([{"train/a"}] if "train" in splits else [])


def test_a_leak_fix_that_would_lose_the_only_labels_is_not_safe(tmp_path):
    masks = {"train/a": stripes([0, 1], SIZE), "val/a": stripes([0], SIZE), "val/b": stripes([0, 1], SIZE)}
    write_pairs(tmp_path, masks, dict.fromkeys(["train/a", "val/a"], photo(SIZE)))
    assert not found(tmp_path, "split-leak").remedies[0].safe


CAT, DOG = "10,10,20,20,cat", "50,40,30,30,dog"


@pytest.mark.parametrize("better", "ab")
@pytest.mark.parametrize(
    ("rows", "is_conflict", "is_safe"),
    [
        ([], True, True),
        ([CAT], True, False),
        ([DOG, CAT], False, True),
        ([CAT, DOG.replace("dog", "cat")], True, False),
        ([CAT, DOG.replace("50", "60")], True, False),
    ],
    ids=["none", "fewer", "reordered", "other class", "moved"],
)
def test_the_copy_with_more_boxes_stays(tmp_path, better, rows, is_conflict, is_safe):
    for name in "abc":
        save(tmp_path / f"images/{name}.png", photo(SIZE, int(name == "c")))
        own = [CAT, DOG] if name in (better, "c") else rows
        lines = ["filename,x,y,w,h,name", *(f"{name}.png,{row}" for row in own)]
        (tmp_path / f"images/{name}.csv").write_text("\n".join(lines))
    finding = found(tmp_path, "duplicate-image")
    assert len(rows) == 2 or f"images/{better}" not in dropped(finding)
    assert finding.remedies[0].safe == is_safe
    assert bool(found(tmp_path, "conflicting-labels")) == is_conflict


@pytest.mark.parametrize("better", "ab")
@pytest.mark.parametrize(
    ("other", "is_safe"),
    [(stripes([0], SIZE), False), (stripes([255], SIZE), True), (stripes([0, 1, 2], (48, 50)), True)],
    ids=["background", "ignored", "wrong size"],
)
def test_the_copy_with_the_better_mask_stays(tmp_path, better, other, is_safe):
    masks = {"a": other, "b": other, "c": stripes([2, 1, 0], SIZE), better: stripes([0, 1, 2], SIZE)}
    finding = found(write_pairs(tmp_path, masks, dict.fromkeys("ab", photo(SIZE))), "duplicate-image")
    assert dropped(finding) == {"images/a", "images/b"} - {f"images/{better}"}
    assert finding.remedies[0].safe == is_safe


def test_the_copy_with_a_label_stays(tmp_path):
    for seed, name in zip((0, 0, 1), "abc", strict=True):
        save(tmp_path / f"images/{name}.png", photo(SIZE, seed))
    (tmp_path / "labels.csv").write_text("file,label\nb.png,cat\nc.png,dog\n")
    finding = found(inspector.open(tmp_path, labels=tmp_path / "labels.csv"), "duplicate-image")
    assert (dropped(finding), finding.remedies[0].safe) == ({"images/a"}, True)


@pytest.mark.parametrize("seed", [0, 5])
def test_copies_with_other_target_pictures_conflict(tmp_path, seed):
    for name, own, target in (("a", 0, 0), ("b", 0, seed), ("c", 1, 1)):
        save(tmp_path / f"lr/{name}.png", photo((48, 64), own))
        save(tmp_path / f"hr/{name}.png", photo(SIZE, target))
    dataset = inspector.open(tmp_path, target_format="image")
    assert bool(found(dataset, "conflicting-labels")) == bool(seed)
    assert found(dataset, "duplicate-image").remedies[0].safe == (not seed)


@pytest.mark.parametrize("extension", ["png", "jpg"])
@pytest.mark.parametrize(("noise", "speed"), [(3, 0), (3, 1), (0, 2)])
def test_frames_of_a_fixed_camera_are_near_and_not_the_same(tmp_path, extension, noise, speed):
    for number in range(30):
        save(tmp_path / ("train" if number < 24 else "val") / f"{number}.{extension}", frame(number, noise, speed))
    assert [(f.code, f.severity) for f in inspector.check(tmp_path)] == [("split-leak", "warning")]


def test_copies_among_frames_do_not_chain_them(tmp_path):
    for number in range(20):
        save(tmp_path / f"{number}.png", frame(number, 3, 2))
    shutil.copy(tmp_path / "3.png", tmp_path / "3 copy.png")
    save(tmp_path / "9 small.png", Image.open(tmp_path / "9.png").resize((64, 48)))
    save(tmp_path / "15 lossy.jpg", Image.open(tmp_path / "15.png"), quality=90)
    files = {Path(path).stem for path in found(tmp_path, "duplicate-image").files}
    assert files == {"3", "3 copy", "9", "9 small", "15", "15 lossy"}


@pytest.mark.parametrize(
    ("name", "size", "options"),
    [
        ("b.jpg", (128, 96), {"quality": 90}),
        ("b.jpg", (128, 96), {"quality": 50}),
        ("b.png", (128, 96), {}),
        ("b.webp", (128, 96), {}),
        ("b.jpg", (64, 48), {"quality": 90}),
        ("b.png", (300, 225), {}),
    ],
)
def test_a_copy_is_found_however_it_was_saved(tmp_path, name, size, options):
    original = save(tmp_path / "a.jpg", photo(SIZE), quality=90)
    save(tmp_path / name, Image.open(original).resize(size), **options)
    assert len(found(tmp_path, "duplicate-image").files) == 2

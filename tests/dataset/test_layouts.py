"""Generated layouts with shuffled names and decoys. A template's `{n}` is a name, `{g}` a group and `{s}` a split."""

import os
import random
from pathlib import Path

import numpy as np
import pytest

import inspector
from tests.files import BLUE, RED, photo, save, stripes

SIZE = (24, 32)
LAYOUTS = [
    ("images/{n}.jpg", "masks/{n}.png"),
    ("JPEGImages/{n}.jpg", "SegmentationClass/{n}.png"),
    ("Bilder/{n}.png", "Wahrheit/{n}.png"),
    ("1/{n}.png", "2/{n}.png"),
    ("my data/IMG/{n}.JPG", "my data/GT/{N}.PNG"),
    ("photos/{g}/{n}.jpg", "labels/{g}/{n}.png"),
    ("{g}/img/{n}.png", "{g}/ann/{n}.bmp"),
    ("{g}/p/{n}.png", "{g}/q/{n}.png"),
    ("{g}_rgb/{n}.png", "{g}_gt/{n}.png"),
    ("images/{g}/{n}.png", "masks/{g}_{n}.png"),
    ("images/{g}/{g}_{n}.png", "masks/{g}_{n}.png"),
    ("{n}.jpg", "{n}.png"),
    ("{n}.png", "{n}_mask.png"),
    ("{n}.png", "{n}mask.png"),
    ("{n}.png", "gt-{n}.png"),
    ("{n}_sat.png", "{n}_zz.png"),
    ("{g}/{g}_{n}.tif", "{g}/{g}_{n}_mask.tif"),
    ("all/v2_left_{n}_cam.png", "all/v2_truth_{n}_cam.png"),
    ("{n}/image.png", "{n}/mask.png"),
    ("{n}/a.png", "{n}/b.png"),
    ("images/img{i:04}.jpg", "masks/seg_{i}.png"),
    ("images/{i:02}_{s}.tif", "1st_manual/{i:02}_manual1.gif"),
    ("images/{n}_{i:03}.png", "masks/{i:03}.png"),
    ("imagesTr/case_{i:03}_0000.png", "labelsTr/case_{i:03}.png"),
    ("{s}/images/{n}.jpg", "{s}/masks/{n}.png"),
    ("img_dir/{s}/{n}.jpg", "ann_dir/{s}/{n}.png"),
    ("{s}_images/{n}.jpg", "{s}_masks/{n}.png"),
    ("{s}/{n}.png", "{s}annot/{n}.png"),
    ("{s}/{n}.jpg", "{s}/{n}_mask.png"),
    ("left8bit/{s}/{g}/{g}_{n}_left8bit.png", "gtFine/{s}/{g}/{g}_{n}_gtFine_labelIds.png"),
]
SPLITS = {"training": "train", "valid": "val", "Test": "test"}
NAMES = ["cat", "dog 2", "Straße", "道路", "x.y", "a-1", "b_10", "f3a9", "0007", "é(1)", "zebra", "12"]


def labels(seed):
    return np.roll(stripes([0, 0, 1, 2], SIZE), 5 * seed, axis=1)


def generate(root, image_template, mask_template, draw):
    names = draw.sample(NAMES, draw.randint(3, 6))
    groups = draw.choice([["berlin", "oslo"], ["Tile 1", "Tile 2", "Tile 10"]]) if "{g}" in image_template else [""]
    splits = list(SPLITS) if "{s}" in mask_template else ["training"]
    pairs = {}
    for split in splits:
        for group in groups:
            for number, name in enumerate(names, 1):
                fields = {"n": name, "N": name.upper(), "g": group, "s": split, "i": number}
                image, mask = (root / template.format(**fields) for template in (image_template, mask_template))
                save(image, photo(SIZE, len(pairs)))
                save(mask, labels(len(pairs)))
                pairs[str(image), str(mask)] = (
                    SPLITS[split] if "{s}" in mask_template else "train" * ("Tr" in mask_template)
                )
    return pairs


def add_decoys(root, pairs, draw):
    save(root / "docs/figure.png", photo(SIZE))
    for number, (image, mask) in enumerate(pairs):
        if draw.random() < 0.3:
            Path(mask).with_name(f"._{Path(mask).name}").write_bytes(b"resource fork")
        relative = Path(image).relative_to(root)
        save(root / ".cache" / relative, photo(SIZE))
        if len({Path(path).parent for path, _ in pairs}) == 1:
            save(root / "overlays" / relative.name, photo(SIZE, number))
            save(root / "predictions" / Path(mask).name, labels(number + 1))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("image", "mask"), LAYOUTS)
def test_generated_layouts_pair_correctly(tmp_path, image, mask, seed):
    draw = random.Random(f"{image}{mask}{seed}")
    pairs = generate(tmp_path, image, mask, draw)
    if seed == 1:
        add_decoys(tmp_path, pairs, draw)
    if seed == 2:
        (lonely_image, gone_mask), (gone_image, lonely_mask) = draw.sample(sorted(pairs), 2)
        os.remove(gone_mask)
        del pairs[lonely_image, gone_mask]
        if len(pairs) > 3:
            os.remove(gone_image)
            del pairs[gone_image, lonely_mask]
    data = inspector.open(tmp_path)
    assert {sample.files: sample.split or "" for sample in data.samples} == pairs
    assert len({sample.name for sample in data.samples}) == len(pairs)
    if seed == 2:
        assert data.unpaired_images == (lonely_image,)


@pytest.fixture
def several_sets(tmp_path):
    for number in range(4):
        save(tmp_path / f"images/{number}.png", photo(SIZE, number))
        save(tmp_path / f"a_color/{number}.png", np.array([RED, BLUE, (9, 99, 9)], np.uint8)[labels(number)])
        save(tmp_path / f"b/{number}.png", labels(number).astype(np.uint16) * 1000 + 1)
        save(tmp_path / f"c/{number}.png", labels(number))
    return tmp_path


def test_indices_are_preferred_over_colors_and_instances(several_sets):
    data = inspector.open(several_sets)
    assert (data.mask_sets, data.uncertain) == (("c", "a_color", "b"), False)
    assert "b looks like instance ids" in data.notes[0]
    assert "a_color" in inspector.open(several_sets, mask_set="a_color").samples[0].mask
    with pytest.raises(inspector.InspectorError, match="Choose from: c, a_color, b"):
        inspector.open(several_sets, mask_set="d")


def test_two_equal_sets_are_uncertain(several_sets):
    for number in range(4):
        save(several_sets / f"d/{number}.png", labels(number + 1))
    assert inspector.open(several_sets).uncertain


def test_a_group_without_masks_is_not_paired_with_another_groups(tmp_path):
    for name in ("Tile 1/images/a", "Tile 1/images/b", "Tile 2/images/a", "Tile 2/images/b"):
        save(tmp_path / f"{name}.png", photo(SIZE))
    for name in ("Tile 1/masks/a", "Tile 1/masks/b"):
        save(tmp_path / f"{name}.png", labels(0))
    data = inspector.open(tmp_path)
    assert [Path(sample.image).parts[-3] for sample in data.samples] == ["Tile 1"] * 2
    assert len(data.unpaired_images) == 2


def test_list_files_give_splits_and_unlisted_samples_stay(colors):
    (colors / "lists").mkdir()
    (colors / "lists/train.txt").write_bytes("images/a.png masks/a.png\r\n".encode("utf-16"))
    (colors / "lists/val.txt").write_text("b\n\n")
    (colors / "lists/trainval.txt").write_text("a\nb\n")
    assert [sample.split for sample in inspector.open(colors).samples] == ["train", "val", None]


def test_links_are_followed_without_looping(colors, tmp_path):
    root = tmp_path / "linked"
    root.mkdir()
    for name in ("images", "masks"):
        (root / name).symlink_to(colors / name)
    (colors / "images/loop").symlink_to(root)
    (root / "self").symlink_to(root / "self")
    assert [sample.name for sample in inspector.open(root).samples] == ["a", "b", "c"]


def test_patterns_pair_what_inference_cannot(tmp_path):
    for name in ("cat", "dog"):
        save(tmp_path / f"images/{name}x.png", photo(SIZE))
        save(tmp_path / f"masks/y{name}.png", labels(0))
    with pytest.raises(inspector.InspectorError, match=r"catx\.png.*ycat\.png.*--image-pattern"):
        inspector.open(tmp_path)
    data = inspector.open(tmp_path, image_pattern="*x.png", mask_pattern="masks/y*")
    assert [tuple(Path(path).stem for path in sample.files) for sample in data.samples] == [
        ("catx", "ycat"),
        ("dogx", "ydog"),
    ]


def test_a_folder_of_photos_is_refused_as_masks(tmp_path):
    for number in range(3):
        for folder in ("images", "masks"):
            save(tmp_path / f"{folder}/{number}.png", photo((100, 100), number))
    with pytest.raises(inspector.DataError, match="masks are photos"):
        inspector.scan(tmp_path)


def write(root, images, masks):
    for seed, name in enumerate(images):
        save(root / name, photo(SIZE, seed))
    for seed, name in enumerate(masks):
        save(root / name, labels(seed))
    return root


def stems(data):
    return {Path(sample.image).stem: Path(sample.mask).stem for sample in data.samples}


@pytest.mark.parametrize("numbers", [[7], [7, 8]])
def test_leftovers_do_not_pair_by_a_shared_number(tmp_path, numbers):
    names = ["img_1", "img_2", "img_3"]
    images = [f"images/{name}.png" for name in (*names, *(f"cat_{number}" for number in numbers))]
    masks = [f"masks/{name}.png" for name in (*names, *(f"dog_{number}" for number in numbers))]
    data = inspector.open(write(tmp_path, images, masks))
    assert stems(data) == {name: name for name in names}
    assert len(data.unpaired_images) == len(data.unpaired_masks) == len(numbers)


@pytest.mark.parametrize(
    ("names", "suffix"), [(["1", "01", "2"], "_mask"), (["mask", "image", "label_1", "seg", "x"], "")]
)
def test_names_that_look_like_each_other_or_like_roles(tmp_path, names, suffix):
    write(tmp_path, [f"images/{name}.png" for name in names], [f"masks/{name}{suffix}.png" for name in names])
    assert stems(inspector.open(tmp_path)) == {name: name + suffix for name in names}


def test_a_second_mask_under_another_name_is_ambiguous(tmp_path):
    write(tmp_path, [f"images/{n}.png" for n in range(4)], [*(f"masks/{n}.png" for n in range(4)), "masks/1_mask.png"])
    data = inspector.open(tmp_path)
    assert (len(data), data.mask_sets, [len(group) for group in data.ambiguous]) == (3, ("masks",), [3])


@pytest.mark.parametrize(("images", "masks"), [("img/val", "ann"), ("img", "ann/val")])
def test_one_split_on_one_side_and_all_on_the_other(tmp_path, images, masks):
    write(tmp_path, ["img/train/1.png", "img/val/1.png"], ["ann/train/1.png", "ann/val/1.png"])
    (sample,) = inspector.open(tmp_path / images, tmp_path / masks).samples
    assert sample.files == (str(tmp_path / "img/val/1.png"), str(tmp_path / "ann/val/1.png"))


def test_drawings_pair_with_index_masks_under_any_folder_names(tmp_path):
    for number in range(3):
        save(tmp_path / f"q/{number}.png", stripes([RED, BLUE], SIZE))
    assert inspector.open(write(tmp_path, [], [f"p/{number}.png" for number in range(3)])).mask_sets == ("p",)


def test_masks_with_no_word_of_their_own_are_called_masks(tmp_path):
    assert inspector.open(write(tmp_path, ["1.jpg", "2.jpg"], ["1.png", "2.png"])).mask_sets == ("masks",)


def test_an_image_folder_points_to_the_masks_beside_it(tmp_path):
    write(tmp_path, ["images/1.png"], ["masks/1.png"])
    assert f"--masks {tmp_path / 'masks'}" in inspector.open(tmp_path / "images").notes[0]


def test_trainval_beside_test_is_for_training(tmp_path):
    write(tmp_path, ["images/a.png", "images/b.png"], ["masks/a.png", "masks/b.png"])
    (tmp_path / "trainval.txt").write_text("a 1 1\n")
    (tmp_path / "test.txt").write_text("b 1 1\n")
    assert inspector.open(tmp_path).splits == {"train": 1, "test": 1}


def test_a_list_names_samples_that_all_have_one_file_name(tmp_path):
    write(tmp_path, [f"case{n}/image.png" for n in range(70)], [f"case{n}/mask.png" for n in range(70)])
    (tmp_path / "val.txt").write_text("data/case7/image.png\ncase12/image.png\n")
    assert [Path(s.image).parent.name for s in inspector.open(tmp_path).samples if s.split] == ["case12", "case7"]


def test_numbered_folders_tell_namesakes_apart(tmp_path):
    places = [f"p{patient}/visit{visit}/a.png" for patient in range(10) for visit in range(3)]
    for seed, place in enumerate(places):
        save(tmp_path / "images" / place, photo(SIZE, seed))
        save(tmp_path / "masks" / place, labels(seed))
    dataset = inspector.open(tmp_path)
    assert dataset.ambiguous == ()
    assert [sample.files for sample in dataset.samples] == [
        (str(tmp_path / "images" / place), str(tmp_path / "masks" / place)) for place in places
    ]


def test_a_pattern_may_have_backslashes(tmp_path):
    image, mask = save(tmp_path / "a/1.png", photo(SIZE)), save(tmp_path / "b/1.png", labels(0))
    dataset = inspector.open(tmp_path, image_pattern=r"a\*.png", mask_pattern=r"b\*.png")
    assert [sample.files for sample in dataset.samples] == [(str(image), str(mask))]

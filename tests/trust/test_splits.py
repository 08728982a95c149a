"""Which split a sample is in, and that none moves without a word."""

import pytest

import inspector
from tests.dataset.test_layouts import write
from tests.trust.test_files import questions, splits, write_both


@pytest.mark.parametrize(
    "folders",
    [
        {"train/{}/train": "train", "train/{}/bus": "train", "val/{}/train": "val", "val/{}/bus": "val"},
        {"train/{}/test_tube": "train", "train/{}/beaker": "train", "test/{}/beaker": "test"},
        {"{}/bus": None, "{}/car": None, "{}/train": None},
        {"train/{}": "train", "dev/{}": "val", "eval/{}": "test"},
        {"train/{}": "train", "holdout/{}": "test"},
        {"train_city/{}": "train", "test_rural/{}": "test", "extra/{}": None},
        {"my_test/train/{}": "train", "my_test/val/{}": "val"},
        {"train/{}": "train", "train/val/{}": "val"},
        {"train/train/{}": "train", "train/val/{}": "val", "test/{}": "test"},
    ],
)
def test_only_split_folders_are_splits(tmp_path, folders):
    expected = {f"{folder.format('images')}/{n}.png": split for folder, split in folders.items() for n in range(3)}
    write_both(tmp_path, [(image, image.replace("images", "masks")) for image in expected])
    assert splits(tmp_path) == expected
    assert not questions(tmp_path)


def test_classes_that_are_named_like_splits(tmp_path):
    write(tmp_path, [f"{name}/{n}.png" for name in ("train", "test_tube", "bus", "cat") for n in range(2)], [])
    data = inspector.open(tmp_path)
    assert (list(data.classes), data.splits) == (["bus", "cat", "test_tube", "train"], {})


def test_a_list_that_takes_from_val_is_a_question(tmp_path):
    write_both(
        tmp_path, [(f"{s}/images/{s}{n}.png", f"{s}/masks/{s}{n}.png") for s in ("train", "val") for n in (1, 2)]
    )
    (tmp_path / "train.txt").write_text("train1\nval1\nlost\n")
    reason = questions(tmp_path)["splits"].reason
    assert "1 sample from val to train" in reason
    assert "train.txt, line 3" in reason
    assert inspector.open(tmp_path).splits == {"train": 3, "val": 1}
    assert inspector.open(tmp_path, splits="folders").splits == {"train": 2, "val": 2}


def test_folds_are_a_question(tmp_path):
    write_both(tmp_path, [(f"images/{n}.png", f"masks/{n}.png") for n in "ab"])
    for fold, (train, val) in {"fold0": "ab", "fold1": "ba"}.items():
        (tmp_path / fold).mkdir()
        (tmp_path / fold / "train.txt").write_text(train)
        (tmp_path / fold / "val.txt").write_text(val)
    assert "fold1/" in questions(tmp_path)["splits"].others
    assert splits(tmp_path, splits="fold1/") == {"images/a.png": "val", "images/b.png": "train"}


def test_the_line_of_a_lost_file_names_no_namesake(tmp_path):
    write_both(tmp_path, [(f"images/{name}.png", f"masks/{name}.png") for name in ("v1/1", "v1/2", "v2/1")])
    (tmp_path / "val.txt").write_text("v2/1\nv2/2\nv3/2\n")
    assert [image for image, split in splits(tmp_path).items() if split] == ["images/v2/1.png"]


def test_a_name_is_not_taken_for_a_folder(tmp_path):
    write_both(tmp_path, [(f"images/{name}.png", f"masks/{name}.png") for name in ("1/2/2", "2/1/2")])
    (tmp_path / "val.txt").write_text("1/2/2\n")
    assert list(splits(tmp_path).values()) == ["val", None]


def test_classes_that_hold_their_splits(tmp_path):
    write(tmp_path, [f"{name}/{split}/0.png" for name in ("cat", "dog") for split in ("train", "val")], [])
    samples = inspector.open(tmp_path).samples
    assert [(s.label, s.split) for s in samples] == [("cat", "train"), ("cat", "val"), ("dog", "train"), ("dog", "val")]


def test_the_innermost_name_can_be_the_split(tmp_path):
    images = [f"images/{split}/{name}/0.png" for split in ("train", "val") for name in ("bus", "train")]
    write_both(tmp_path, [(image, image.replace("images", "masks")) for image in images])
    assert list(splits(tmp_path, splits="innermost").values()) == ["train", "train", "val", "train"]


FLAT = ("images/{}.jpg", "masks/{}.png")


@pytest.mark.parametrize(
    ("layout", "files"),
    [
        (FLAT, {"splits.csv": "version 2\nimage,part\n0.jpg,train\n1.jpg,train\n2.jpg,valid\n"}),
        (FLAT, {"splits.json": '{"train": ["0", "1"], "val": ["2"], "seed": 1}'}),
        (FLAT, {"train_test_split.yaml": "train: [0, 1]\ndev: [2]\n"}),
        (FLAT, {"train.csv": ",image\n2,0.jpg\n1,1.jpg\n", "val.csv": ",image\n0,2.jpg\n"}),
        (FLAT, {"crack_train.txt": "0\n1\n", "crack_val.txt": "2\n"}),
        (FLAT, {"train.txt": "0\n1\n", "val.txt": "2\n", "cat_train.txt": "2\n", "cat_val.txt": "0\n"}),
        (("images/{}_sat.jpg", "masks/{}_mask.png"), {"train.txt": "0\n1\n", "val.txt": "2\n"}),
        (("images/clip{}/0.jpg", "masks/clip{}/0.png"), {"train.txt": "clip0\nclip1\n", "val.txt": "clip2\n"}),
    ],
)
def test_the_forms_in_which_splits_are_given(tmp_path, layout, files):
    write_both(tmp_path, [[path.format(n) for path in layout] for n in range(3)])
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert (list(splits(tmp_path).values()), questions(tmp_path)) == (["train", "train", "val"], {})


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [("splits.json", '{"train": [0, 1],}', "cannot be read"), ("splits.csv", "0,train\n1,val\n2,trian\n", "line 3")],
)
def test_splits_that_cannot_be_used_are_a_question(tmp_path, name, text, place):
    write_both(tmp_path, [[path.format(n) for path in FLAT] for n in range(3)])
    (tmp_path / name).write_text(text)
    assert place in questions(tmp_path)["splits"].reason


def test_a_sample_in_two_lists_is_a_question(tmp_path):
    write_both(tmp_path, [[path.format(n) for path in FLAT] for n in range(3)])
    (tmp_path / "train.txt").write_text("0\n1\n2\n")
    (tmp_path / "val.txt").write_text("2\n")
    assert questions(tmp_path)["splits"].files == (str(tmp_path / "images/2.jpg"),)

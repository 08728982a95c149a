"""No row of a table of labels is dropped, renumbered or given to another image without a word."""

from pathlib import Path

import pytest

import inspector
from tests.dataset.test_layouts import SIZE, write
from tests.files import photo, save
from tests.trust.test_files import questions, splits


def table(root, rows):
    for seed, name in enumerate("abcd"):
        save(root / f"{name}.png", photo(SIZE, seed))
    (root / "labels.csv").write_text(rows)
    return root


def indices(root, **options):
    data = inspector.open(root, **options)
    return [data.classes.get(sample.label) for sample in data.samples]


def test_labels_that_are_no_indices(tmp_path):
    table(tmp_path, "file,label\na,0\nb,1\nc,2\nd,-1\n")
    assert (list(questions(tmp_path)), indices(tmp_path)) == (["numbering"], [1, 2, 3, 0])
    assert indices(tmp_path, numbering="as-written") == [0, 1, 2, None]


def test_labels_that_look_alike(tmp_path):
    table(tmp_path, "file,label\na,cat\nb,Cat\nc,cat\nd,dog\n")
    assert (list(questions(tmp_path)), indices(tmp_path)) == (["label-spelling"], [1, 0, 1, 2])
    assert indices(tmp_path, label_spelling="merge") == [0, 0, 0, 1]


def test_no_row_of_a_table_goes_unsaid(tmp_path):
    table(tmp_path, "file,label,split\na,x,train\nb,y,val\n,y,val\nc,x,spare\nd,y,train\nTotal,4,\n")
    said = " ".join(inspector.open(tmp_path).notes)
    assert all(f"line {line}" in said for line in (4, 5, 7))
    assert list(questions(tmp_path)) == ["splits"]


def test_a_first_row_whose_image_is_lost_is_no_header(tmp_path):
    for number in (2, 3, 4):
        save(tmp_path / f"img{number}.png", photo(SIZE, number))
    (tmp_path / "labels.csv").write_text("img1,cat\nimg2,cat\nimg3,dog\nimg4,dog\n")
    assert [Path(path).name for path in inspector.open(tmp_path).unpaired_masks] == ["img1"]


def labelled(root, images, rows):
    write(root, [f"{image}.png" for image in images.split()], [])
    (root / "labels.csv").write_text(rows)
    return [sample.label for sample in inspector.open(root).samples]


@pytest.mark.parametrize(
    ("images", "rows", "expected", "asks"),
    [
        ("part1/a part1/b part2/c", "a,cat\nb,dog\nc,dog", "cat dog dog", True),
        ("cat/a cat/b dog/c", "a,cat\nb,dog\nc,dog", "cat cat dog", True),
        ("cat/a dog/b", "a,dog\nb,cat", "cat dog", True),
        ("cat/a cat/b dog/c", "a,0\nb,0\nc,1", "cat cat dog", False),
    ],
)
def test_a_table_beside_class_folders(tmp_path, images, rows, expected, asks):
    assert labelled(tmp_path, images, f"file,label\n{rows}") == expected.split()
    assert list(questions(tmp_path)) == ["label-source"] * asks


def test_a_table_that_cannot_be_used_is_not_passed_over(tmp_path):
    assert labelled(tmp_path, "a b", "file,label\na,cat\nb,dog\na,dog\n") == [None, None]
    assert "lines 2 and 4" in questions(tmp_path)["label-source"].reason
    assert not questions(tmp_path, labels_from="none")


def test_a_source_of_labels_that_is_not_there(tmp_path):
    write(tmp_path, ["cat/a.png", "dog/b.png"], [])
    assert not inspector.open(tmp_path, labels_from="none").classes
    with pytest.raises(inspector.InspectorError, match="no table of labels"):
        inspector.open(tmp_path, labels_from="table")


def test_a_column_of_splits_under_any_title_tells_namesakes_apart(tmp_path):
    assert labelled(tmp_path, "train/a val/a", "file,label,phase\na,dog,val\na,cat,train\n") == ["cat", "dog"]
    assert list(splits(tmp_path).values()) == ["train", "val"]


@pytest.mark.parametrize(("folder", "last"), [("a", None), ("elsewhere", "cat")])
def test_a_row_of_another_folder_labels_nothing(tmp_path, folder, last):
    rows = f"file,label\n{folder}/0.png,cat\n{folder}/1.png,dog\nb/2.png,cat\n"
    assert labelled(tmp_path, "a/0 a/1 a/2", rows) == ["cat", "dog", last]

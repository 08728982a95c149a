import pytest
from torchvision.datasets import ImageFolder

import inspector
from tests.files import cli, photo, save, stripes


@pytest.mark.parametrize("picture", [photo(), stripes([0, 255])], ids=["photos", "drawings"])
@pytest.mark.parametrize("classes", [["b", "B", "10", "9", "é"], ["bus", "train"], ["with_mask", "without_mask"]])
def test_class_folders_are_numbered_and_ordered_as_imagefolder_does(tmp_path, classes, picture):
    for name in classes:
        for file in ("2.png", "10.png", "deep/1.png"):
            save(tmp_path / name / file, picture)
    data, truth = inspector.open(tmp_path), ImageFolder(tmp_path)
    assert data.classes == truth.class_to_idx
    assert [(sample.image, data.classes[sample.label]) for sample in data.samples] == truth.samples


def test_each_split_is_numbered_on_its_own(tmp_path):
    for name in ("train/a", "train/b", "train/c", "val/a", "val/c", "test"):
        save(tmp_path / name / "1.jpg", photo())
    data = inspector.open(tmp_path)
    assert data.class_indices == {split: ImageFolder(tmp_path / split).class_to_idx for split in ("train", "val")}
    assert data.splits == {"train": 3, "val": 2, "test": 1}


@pytest.fixture
def flat(tmp_path):
    for name in ("001", "002", "003"):
        save(tmp_path / f"flat/{name}.jpg", photo())
    return tmp_path / "flat"


def test_a_flat_folder(flat):
    assert (len(inspector.open(flat)), inspector.open(flat).classes) == (3, {})


@pytest.mark.parametrize(
    "content",
    [
        b"001.jpg,dog\n002.jpg,cat\n",
        b"My labels\n\nLabel;File\r\ndog;001.JPG\r\ncat;002.JPG\r\n",
        "id\twidth\tclass\n1\t5\tdog\n2\t5\tcat\n".encode("utf-16"),
        b"\xef\xbb\xbf,path,label\n1,C:\\x\\001.jpg,dog\n2,C:\\x\\002.jpg,cat\n",
    ],
)
def test_a_table_of_labels(flat, tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    assert [sample.label for sample in inspector.open(flat, labels=tmp_path / "t.csv").samples] == ["dog", "cat", None]
    assert cli("scan", flat, "--labels", tmp_path / "t.csv")[1]["classes"][0] == {
        "index": 0,
        "name": "cat",
        "samples": 1,
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [("001,dog\n001,cat\n", "lines 1 and 2"), ("f,p,q\n001,x,y\n", "which column"), ("x,y\n", "no column names")],
)
def test_an_unclear_table_is_refused(flat, tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(inspector.InspectorError, match=rf"t\.csv.*{cause}"):
        inspector.open(flat, labels=tmp_path / "t.csv")


def test_an_export_keeps_the_labels_and_stays_inside_its_folder(flat, tmp_path):
    (tmp_path / "t.csv").write_text("001,../up\n002,b\n003,b\n")
    inspector.export(inspector.open(flat, labels=tmp_path / "t.csv"), tmp_path / "out", size=(8, 8))
    assert ImageFolder(tmp_path / "out/images").targets == [0, 1, 1]

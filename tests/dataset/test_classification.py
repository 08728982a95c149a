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
    [
        ("001,dog\n001,cat\n", "lines 1 and 2"),
        ("f,p,q\n001,x,y\n", "which column"),
        ("x,y\n", "no column names"),
        ("001\nmy cat\n", "no labels"),
    ],
)
def test_an_unclear_table_is_refused(flat, tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(inspector.InspectorError, match=rf"t\.csv.*{cause}"):
        inspector.open(flat, labels=tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("text", "labels", "classes"),
    [
        ("file,label\n001,2.0\n002,1.0E+01\n003,NaN\n", ["2", "10", None], {"2": 2, "10": 10}),
        ("file, b, a\n001,1,0\n002,0,1\n003,0,0\n", ["b", "a", None], {"a": 0, "b": 1}),
        ("file,class_id,class_name\n001,1,a\n002,0,b\n", ["1", "0", None], {"0": 0, "1": 1}),
        ("001.jpg 1\n002.jpg 0\n", ["1", "0", None], {"0": 0, "1": 1}),
        ("label,id\n2,1\n1,2\n", ["2", "1", None], {"1": 1, "2": 2}),
        ("Export,v2\nfile,label,by\n001,a,x\n002,b,x\n", ["a", "b", None], {"a": 0, "b": 1}),
        ("001,\u00e9\n002,e\u0301\n", ["é", "é", None], {"é": 0}),
    ],
)
def test_labels_as_other_tools_write_them(flat, tmp_path, text, labels, classes):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    data = inspector.open(flat, labels=tmp_path / "t.csv")
    assert ([sample.label for sample in data.samples], data.classes) == (labels, classes)


@pytest.mark.parametrize(
    ("text", "note"),
    [("001,-1\n002,0\n", "0 is 1"), ("001,7\n002,9000000000\n", "7 is 0"), ("001,cat\n002,Cat\n", "look alike")],
)
def test_doubtful_labels_get_a_note(flat, tmp_path, text, note):
    (tmp_path / "t.csv").write_text(text)
    assert note in inspector.open(flat, labels=tmp_path / "t.csv").notes[-1]


def test_a_first_row_without_its_image_is_no_header(flat, tmp_path):
    (tmp_path / "t.csv").write_text("gone.jpg,a\n001.jpg,b\n")
    assert inspector.open(flat, labels=tmp_path / "t.csv").unpaired_masks == (str(flat / "gone.jpg"),)


def test_a_table_of_something_else_is_not_picked_up(flat):
    (flat / "sizes.csv").write_text("file,width\n001,24\n002,24\n003,24\n")
    assert inspector.open(flat).classes == {}


@pytest.mark.parametrize("table", ["{}.csv", "{}/_classes.csv"])
def test_each_split_may_have_its_own_table(tmp_path, table):
    for split, label in (("train", "a"), ("val", "b"), ("test", None)):
        save(tmp_path / split / "1.jpg", photo())
        if label:
            (tmp_path / table.format(split)).write_text(f"file,label\n1.jpg,{label}\n")
    assert {s.split: s.label for s in inspector.open(tmp_path).samples} == {"train": "a", "val": "b", "test": None}


def test_a_column_of_splits_outranks_the_tables_name(flat):
    (flat / "train.csv").write_text("file,label,split\n001,a,train\n002,b,train\n003,a,val\n")
    assert inspector.open(flat).splits == {"train": 2, "val": 1}


def test_a_class_of_plain_colors_is_not_the_masks_of_another(tmp_path):
    for number in range(3):
        save(tmp_path / f"a/{number}.png", photo(seed=number))
        save(tmp_path / f"b/{number}.png", stripes([(200, 9 * number, 0)]))
    assert inspector.open(tmp_path).classes == {"a": 0, "b": 1}


def test_an_export_keeps_the_order_of_numbers_and_says_where_it_cannot_keep_them(flat, tmp_path):
    (tmp_path / "t.csv").write_text("001,0\n002,10\n003,2\n")
    result = inspector.export(inspector.open(flat, labels=tmp_path / "t.csv"), tmp_path / "out")
    assert ImageFolder(tmp_path / "out/images").classes == ["00", "02", "10"]
    assert "10 as 2, not 10" in result.notes[0]


def test_an_export_keeps_the_labels_and_stays_inside_its_folder(flat, tmp_path):
    (tmp_path / "t.csv").write_text("001,../up\n002,b\n003,b\n")
    inspector.export(inspector.open(flat, labels=tmp_path / "t.csv"), tmp_path / "out", size=(8, 8))
    assert ImageFolder(tmp_path / "out/images").targets == [0, 1, 1]


@pytest.mark.parametrize(
    "text",
    [
        "file,label\n000,0\n001,1\nTotal,1\n",
        "file,0,1\n000.jpg,1,0\n001.jpg,0,1\nGrand total:,1,1\n",
        "row,file,label\na,000,0\nb,001,1\nSum,,7\n",
    ],
)
def test_a_row_of_totals_names_no_image(tmp_path, text):
    for name in ("000", "001"):
        save(tmp_path / f"data/{name}.jpg", photo())
    (tmp_path / "t.csv").write_text(text)
    data = inspector.open(tmp_path / "data", labels=tmp_path / "t.csv")
    assert ([sample.label for sample in data.samples], data.unpaired_masks) == (["0", "1"], ())


def test_an_image_may_be_called_total(tmp_path):
    save(tmp_path / "data/total.jpg", photo())
    (tmp_path / "t.csv").write_text("file,label\ntotal,receipt\n")
    assert inspector.open(tmp_path / "data", labels=tmp_path / "t.csv").classes == {"receipt": 0}

"""Each layout is read by its own tool, or else held against that tool's documented format."""

import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import inspector
from inspector import DataError, Palette
from tests.exporting.samples import (
    LABEL_LAYOUTS,
    MASK_LAYOUTS,
    MASKS,
    SIZE,
    STREET,
    expected_mask,
    imported,
    manifest,
    palette_of,
    stored,
    write_images,
    write_masked,
)
from tests.files import DATUMARO_PYTHON, read

NAMES = ["road", "background", "unused_2", "car"]
TRAIN = [labels for name, labels in MASKS.items() if name.startswith("train")]
# `datasets` takes some of these words for splits, and skips folders like the first.
PETS = ["train/__none__/a", "train/cat/test_1", "train/test tube/val", "val/cat/a", "val/test tube/train_2"]
READ_VOC = """
import json, sys, datumaro, numpy
dataset, masks = datumaro.Dataset.import_from(sys.argv[1], "voc_segmentation"), {}
for item in dataset:
    painted = numpy.full(item.annotations[0].image.shape, -1)
    for mask in item.annotations:
        painted[mask.image.astype(bool)] = mask.label
    masks[f"{item.subset}/{item.id}"] = painted.tolist()
print(json.dumps([[label.name for label in dataset.categories()[datumaro.AnnotationType.label]], masks]))
"""


@pytest.fixture
def exported(tmp_path):
    def export(layout, masks=MASKS, palette=STREET, **options):
        source = write_masked(tmp_path / "source", masks)
        return inspector.export(source, tmp_path / "out", palette=palette, layout=layout, **options).out

    return export


@pytest.fixture
def datasets(monkeypatch, tmp_path):
    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(name, "1")
    module = pytest.importorskip("datasets")
    # Another test may have imported it first.
    monkeypatch.setattr(module.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(module.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    return module


@pytest.fixture(params=["folder", "imagefolder", "imagefolder of data"])
def load_dataset(request, datasets):
    if request.param == "folder":
        return lambda out: datasets.load_dataset(str(out))
    below = "data" * request.param.endswith("data")
    return lambda out: datasets.load_dataset("imagefolder", data_dir=str(out / below))


def test_torchvision_reads_voc(exported):
    datasets, out = pytest.importorskip("torchvision.datasets"), exported("voc")
    for split, masks in {"train": TRAIN, "val": [MASKS["val/d"]]}.items():
        for (image, mask), labels in zip(datasets.VOCSegmentation(out, image_set=split), masks, strict=True):
            assert (image.size[::-1], mask.mode) == (SIZE, "P")
            assert np.array_equal(mask, expected_mask(labels))


@pytest.mark.parametrize("names", [NAMES, ["road", "sky: blue", "ignored", "# çar"], ["background", "a", "a", "b"]])
@pytest.mark.skipif(not DATUMARO_PYTHON.exists(), reason="needs Datumaro's venv, which `make test` makes")
def test_datumaro_reads_voc_with_the_same_indices(exported, names):
    out = exported("voc", palette=palette_of(dict(enumerate(names))))
    found, masks = json.loads(subprocess.check_output([DATUMARO_PYTHON, "-c", READ_VOC, out / "VOCdevkit/VOC2012"]))
    assert [name.rstrip("_") for name in found] == [*names, "ignored"]
    for name, labels in MASKS.items():
        assert np.array_equal(masks[name], expected_mask(labels, len(names)))


@pytest.mark.parametrize("has_splits", [True, False])
def test_datasets_reads_segmentation(exported, load_dataset, has_splits):
    masks = MASKS if has_splits else {"a": (0, 1), "b_test": (3, 1)}
    out = exported("huggingface", masks)
    loaded = load_dataset(out)
    assert list(loaded) == ["train", "validation"][: 1 + has_splits]
    rows = [row for split in loaded.values() for row in split]
    for row, labels, listed in zip(rows, masks.values(), manifest(out), strict=True):
        assert sorted(row) == ["image", "label"]
        assert np.array_equal(row["label"], expected_mask(labels))
        assert np.array_equal(row["image"], read(listed["source_image"]))
    assert json.loads((out / "id2label.json").read_text()) == {str(i): name for i, name in enumerate(NAMES)}


@pytest.mark.parametrize("names", [PETS, ["cat/a", "dog/a", "dog/b"]])
def test_datasets_reads_classification(tmp_path, load_dataset, names):
    out = inspector.export(write_images(tmp_path / "source", names), tmp_path / "out", layout="huggingface").out
    classes = json.loads((out / "id2label.json").read_text())
    rows = [row for split in load_dataset(out).values() for row in split]
    for row, name in zip(rows, names, strict=True):
        assert sorted(row) == ["image", "label"]
        assert classes[str(row["label"])] == name.split("/")[-2]
        assert np.array_equal(row["image"], read(tmp_path / "source" / f"{name}.png"))


def test_the_script_names_the_classes_for_datasets(tmp_path, datasets):
    pytest.importorskip("torch")
    out = inspector.export(write_images(tmp_path / "source", PETS), tmp_path / "out", layout="huggingface").out
    split = imported(out / "dataset.py").load_dataset()["validation"]
    assert [split.features["label"].int2str(row["label"]) for row in split] == ["cat", "test tube"]


def test_torchvision_reads_imagefolder_and_a_shift_is_announced(tmp_path):
    datasets = pytest.importorskip("torchvision.datasets")
    result = inspector.export(write_images(tmp_path / "s", PETS), tmp_path / "out", layout="imagefolder", size=(8, 8))
    train = datasets.ImageFolder(result.out / "train")
    assert train.classes == ["__none__", "cat", "test tube"]
    assert [(image.size, label) for image, label in train] == [((8, 8), label) for label in range(3)]
    assert datasets.ImageFolder(result.out / "val").class_to_idx["cat"] == 0
    assert "cat as 0, not 1" in " ".join(result.notes)


def test_numpy_maps_the_arrays(exported):
    out = exported("npy", size=SIZE)
    images, masks = (np.load(out / f"train/{name}.npy", mmap_mode="r") for name in ("images", "masks"))
    assert np.array_equal(masks, [expected_mask(labels, STREET.ignore_index) for labels in TRAIN])
    assert np.array_equal(images, [read(row["source_image"]) for row in manifest(out)[:3]])


def test_numpy_reads_class_labels(tmp_path):
    out = inspector.export(write_images(tmp_path / "source", PETS), tmp_path / "out", layout="npy", size=(8, 8)).out
    assert [np.load(out / split / "labels.npy").tolist() for split in ("train", "val")] == [[0, 1, 2], [1, 2]]


def test_the_mmseg_class_finds_its_files(exported, monkeypatch):
    registry = SimpleNamespace(register_module=lambda: lambda registered: registered)
    monkeypatch.setitem(sys.modules, "mmseg.datasets", SimpleNamespace(BaseSegDataset=SimpleNamespace))
    monkeypatch.setitem(sys.modules, "mmseg.registry", SimpleNamespace(DATASETS=registry))
    out = exported("mmseg")
    dataset = imported(out / "mmseg_dataset.py").ExportedDataset()
    assert (dataset.METAINFO["classes"], dataset.reduce_zero_label) == (tuple(NAMES), False)
    assert np.shape(dataset.METAINFO["palette"]) == (4, 3)
    for image, labels in zip(sorted(out.glob(f"img_dir/train/*{dataset.img_suffix}")), TRAIN, strict=True):
        assert np.array_equal(
            read(out / "ann_dir/train" / (image.stem + dataset.seg_map_suffix)), expected_mask(labels)
        )


def test_nnunet_has_consecutive_labels_and_ignore_last(exported):
    out = exported("nnunet")
    document = json.loads((out / "dataset.json").read_text())
    assert document == {
        "channel_names": {"0": "R", "1": "G", "2": "B"},
        "labels": {"background": 0, "background_": 1, "unused_2": 2, "car": 3, "ignore": 4},
        "numTraining": 4,
        "file_ending": ".png",
    }
    for name, labels in MASKS.items():
        assert read(out / f"imagesTr/{name[-1]}_0000.png").shape == (*SIZE, 3)
        assert np.array_equal(read(out / f"labelsTr/{name[-1]}.png"), expected_mask(labels, 4))
    assert json.loads((out / "splits_final.json").read_text()) == [{"train": ["a", "b", "c"], "val": ["d"]}]


def test_the_ultralytics_file_names_its_folders(exported):
    yaml, out = pytest.importorskip("yaml"), exported("ultralytics")
    folders = {"train": "images/train", "val": "images/val", "masks_dir": "masks"}
    assert yaml.safe_load((out / "data.yaml").read_bytes()) == folders | {"names": dict(enumerate(NAMES))}
    for name, labels in MASKS.items():
        assert (out / f"images/{name}.png").is_file()
        assert np.array_equal(read(out / f"masks/{name}.png"), expected_mask(labels))


@pytest.mark.parametrize("name", ["no", "010", "forêt: 道路", "next\x85line", "long " * 30])
def test_the_ultralytics_file_keeps_any_name(exported, name):
    out = exported("ultralytics", palette=palette_of(dict(enumerate([name, *NAMES[1:]]))))
    assert Palette.load(out / "data.yaml").by_index[0].name == name


@pytest.mark.parametrize("highest", [254, 255, 256, 300])
@pytest.mark.parametrize("layout", MASK_LAYOUTS)
def test_high_indices_are_kept_or_refused(tmp_path, layout, highest):
    source = write_masked(tmp_path / "source", {"a": (0, highest, 99)}, np.uint16)
    options = {"palette": palette_of({0: "low", highest: "high"}, 1000), "layout": layout, "size": SIZE}
    ignore_index = {"folders": 1000, "npy": 1000, "nnunet": highest + 1}.get(layout, 255)
    if highest >= ignore_index:
        with pytest.raises(DataError, match=f"'high' has index {highest}"):
            inspector.export(source, tmp_path / "out", **options)
    else:
        out = inspector.export(source, tmp_path / "out", **options).out
        assert np.array_equal(stored(out, manifest(out)[0], "mask"), expected_mask((0, highest, 99), ignore_index))


@pytest.mark.parametrize("layout", [layout for layout in MASK_LAYOUTS if layout != "npy"])
def test_an_export_with_masks_opens_again(exported, layout):
    out = exported(layout)
    pairs = {(sample.image, sample.mask) for sample in inspector.open(out).samples}
    assert pairs == {(str(out / row["image"]), str(out / row["mask"])) for row in manifest(out)}


@pytest.mark.parametrize("layout", [layout for layout in LABEL_LAYOUTS if layout != "npy"])
def test_an_export_with_labels_opens_again(tmp_path, layout):
    names = ["train/cat/a", "train/dog/b", "val/cat/c", "val/dog/d"]
    out = inspector.export(write_images(tmp_path / "source", names), tmp_path / "out", layout=layout).out
    data = inspector.open(out, labels=out / "manifest.csv" if layout == "huggingface" else None)
    assert [[sample.split, sample.label] for sample in data.samples] == [n.split("/")[:2] for n in names]

"""What an export says about its splits is true, and held-out samples never become training data unsaid."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest

import inspector
from inspector.cli import run
from inspector.exporting.planning.allotment import allot
from inspector.exporting.planning.split_checks import misses_shares
from tests.exporting.samples import MASK_LAYOUTS, SIZE, imported, manifest
from tests.files import stripes, write_pairs

TRAINING_IMAGES = {
    "folders": "images/train/*",
    "mmseg": "img_dir/train/*",
    "huggingface": "data/train/images/*",
    "nnunet": "imagesTr/*",
    "ultralytics": "images/train/*",
}


def dataset_with(root, splits):
    dataset = inspector.open(write_pairs(root / "in", {f"s{n}": stripes([0, 1]) for n in range(len(splits))}))
    samples = (replace(sample, split=split) for sample, split in zip(dataset.samples, splits, strict=True))
    return replace(dataset, samples=tuple(samples))


def codes(result):
    return [finding.code for finding in result.findings]


def trained_on(out, layout):
    if layout == "voc":
        return len((out / "VOCdevkit/VOC2012/ImageSets/Segmentation/train.txt").read_text().split())
    return len(np.load(out / "train/images.npy") if layout == "npy" else list(out.glob(TRAINING_IMAGES[layout])))


@pytest.mark.parametrize("layout", MASK_LAYOUTS)
@pytest.mark.parametrize(
    ("splits", "counts", "train"),
    [
        (["train", None, None, "test"], {"train": 1, "test": 1, "unsplit": 2}, 1),
        ([None, None, "test"], {"train": 2, "test": 1}, 2),
        ([None, None], {}, 2),
    ],
)
def test_samples_without_a_split(tmp_path, layout, splits, counts, train):
    dataset, out = dataset_with(tmp_path, splits), tmp_path / "out"
    for dry_run in (True, False):
        result = inspector.export(dataset, out, layout=layout, size=SIZE, dry_run=dry_run)
        assert (result.splits, codes(result)) == (counts, ["unsplit-samples"] if counts else [])
    assert len({(row["image"], row.get("row")) for row in manifest(out)}) == len(splits)
    if counts or layout != "folders":
        assert trained_on(out, layout) == train
    pytest.importorskip("torch")
    assert len(imported(out / "dataset.py").ExportedDataset("train")) == train


@pytest.mark.parametrize(
    ("splits", "train", "val"), [(["test"], None, "images/test"), (["test", "train"], "images/train", "images/train")]
)
def test_ultralytics_never_trains_on_test(tmp_path, splits, train, val):
    result = inspector.export(dataset_with(tmp_path, splits), tmp_path / "out", layout="ultralytics")
    document = pytest.importorskip("yaml").safe_load((result.out / "data.yaml").read_text())
    assert (document["train"], document["val"], "path" in document) == (train, val, False)
    assert codes(result) == ([] if train else ["no-training-split"])
    assert "semantic task" in " ".join(result.notes)


def test_what_a_user_of_nnunet_has_to_know(tmp_path):
    dataset = dataset_with(tmp_path, ["train", "val"])
    result = inspector.export(dataset, tmp_path / "out", layout="nnunet")
    assert codes(result) == ["val-with-train"]
    assert all(words in " ".join(result.notes) for words in ("Dataset001_Name", "fold 0"))
    assert json.loads((result.out / "splits_final.json").read_text()) == [{"train": ["s0"], "val": ["s1"]}]
    result = inspector.export(replace(dataset, samples=dataset.samples[1:]), tmp_path / "Dataset007_A", layout="nnunet")
    assert codes(result) == ["no-training-split", "val-with-train"]
    assert "Dataset001_Name" not in " ".join(result.notes)
    assert not (result.out / "splits_final.json").exists()


@pytest.mark.parametrize(("groups", "expected"), [("folders", ["split-shares"]), ("none", [])])
def test_missed_shares_are_a_warning(tmp_path, capsys, groups, expected):
    sizes = {"a": 30, "b": 9, "c": 1}
    data = write_pairs(tmp_path / "in", {f"{p}/{n}": stripes([0, 1]) for p in sizes for n in range(sizes[p])})
    run(["export", str(data), str(tmp_path / "out"), "--make-splits", "80/10/10", "--groups", groups])
    assert ("with 1 warning" in capsys.readouterr().out) == bool(expected)
    assert (
        codes(inspector.export(data, tmp_path / "dry", make_splits="80/10/10", groups=groups, dry_run=True)) == expected
    )


@pytest.mark.parametrize(
    ("counts", "misses"),
    [((1142, 233, 2), True), ((850, 110, 40), True), ((9, 1, 0), True), ((3, 1, 1), False), ((78, 13, 9), False)],
)
def test_what_counts_as_a_miss(counts, misses):
    assert misses_shares(counts, (0.8, 0.1, 0.1)) is misses


def test_the_shares_are_nearly_always_met_where_they_can_be():
    shares, possible, met = np.array([0.8, 0.1, 0.1]), 0, 0
    every_way = np.eye(3, dtype=int)[list(itertools.product(range(3), repeat=7))]
    for seed in range(100):
        random = np.random.default_rng(seed)
        lengths = random.lognormal(3, 1.3, 7).astype(int) + 1
        if all(misses_shares(sizes, shares) for sizes in (lengths @ every_way).tolist()):
            continue
        groups = [group.tolist() for group in np.split(np.arange(lengths.sum()), lengths.cumsum()[:-1])]
        holds = (random.random((7, 4)) < [1, 0.7, 0.5, 0.3]).repeat(lengths, axis=0)
        places = allot(groups, *np.nonzero(holds), shares, seed)
        assert all(len(set(places[group])) == 1 for group in groups)
        possible += 1
        met += not misses_shares(np.bincount(places, minlength=3).tolist(), shares)
    assert met >= 0.9 * possible > 20

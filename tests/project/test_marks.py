"""Finding and marking samples, against what the files themselves hold."""

import json
import os
import random
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inspector
from inspector.dataset import Dataset, Source
from inspector.dataset.marks import images_of
from tests.files import RED, cli, photo, read, save, stripes, write_pairs


@pytest.fixture
def data(tmp_path):
    masks = {"a": [0, 1, 1, 1], "b": [0, 0, 2, 2], "c": [0, 0, 0, 1], "d": [0, 1, 2, 2]}
    return write_pairs(tmp_path / "data", {name: stripes(row) for name, row in masks.items()})


def names(data, **filters):
    return "".join(sample.name for sample in inspector.find(data, **filters))


@pytest.mark.parametrize("seed", range(8))
def test_filters_combine_as_in_plain_python(tmp_path, seed):
    draw, root, project = random.Random(seed), tmp_path / "data", tmp_path / "work.inspector"
    for number in range(16):
        size, split = draw.choice([(12, 24), (16, 24)]), ("train", "val")[number % 2]
        row = [0, 1, 2, 3] if number == 0 else draw.choices(range(4), k=4)
        write_pairs(root / split, {f"s{number:02}": stripes(row, size)})
    samples = inspector.open(root).samples
    tagged = {sample.name for sample in draw.sample(samples, 9)}
    inspector.mark(root, project, tagged, add_tag="night")
    has, lacks = draw.sample(range(4), 2)
    conditions = {
        "has": (has, lambda sample: has in read(sample.mask)),
        "lacks": (lacks, lambda sample: lacks not in read(sample.mask)),
        "split": ("val", lambda sample: "val" in sample.image.removeprefix(str(root))),
        "size": ((12, 24), lambda sample: read(sample.image).shape[:2] == (12, 24)),
        "tag": ("night", lambda sample: sample.name in tagged),
        "without_tag": (["night"], lambda sample: sample.name not in tagged),
    }
    for _ in range(10):
        chosen = draw.sample(list(conditions), draw.randint(1, 3))
        expected = [sample for sample in samples if all(conditions[name][1](sample) for name in chosen)]
        expected.sort(key=lambda sample: -np.mean(read(sample.mask) == has))
        found = inspector.find(project, most=has, **{name: conditions[name][0] for name in chosen})
        assert [sample.image for sample in found] == [sample.image for sample in expected], chosen


def test_the_least_comes_first_and_none_at_all_last(data):
    assert names(data, least=1) == "cdab"


def test_an_unreadable_mask_is_not_said_to_lack_a_class(data):
    (data / "masks/a.png").write_bytes(b"")
    assert (names(data, lacks=2), names(data, finding="unreadable-file")) == ("c", "a")


def test_class_folders_are_found_and_moved(tmp_path):
    root, project = tmp_path / "data", tmp_path / "work.inspector"
    for seed, path in enumerate(["cat/a", "cat/b", "dog/c", "dog/d"]):
        save(root / f"{path}.png", photo(seed=seed))
    assert inspector.mark(root, project, inspector.find(root, lacks="cat")[:1], move_to="val") == 1
    assert [sample.split for sample in inspector.find(project)] == ["train", "train", "val", "train"]
    assert inspector.simulate(project).failures == ()
    assert inspector.open(inspector.export(project, tmp_path / "out").out).splits == {"train": 3, "val": 1}


def test_a_move_mends_a_leak_and_can_be_taken_back(tmp_path):
    root, project = tmp_path / "data", tmp_path / "work.inspector"
    for split, seeds in {"train": (1, 2), "val": (2, 3)}.items():
        images = {f"{split}{seed}": photo((48, 64), seed) for seed in seeds}
        write_pairs(root / split, dict.fromkeys(images, stripes([0, 1], (48, 64))), images)
    cli("mark", root, "-o", project, "--finding", "split-leak", "--move-to", "train")
    assert "split-leak" not in [finding.code for finding in inspector.check(project)]
    assert len(list(inspector.export(project, tmp_path / "out").out.glob("images/train/*"))) == 3
    assert cli("mark", project, "--split", "train", "--move-to", "own")[1]["samples"] == 3
    assert "split-leak" in [finding.code for finding in inspector.check(project)]


def test_marks_move_with_the_project_and_need_version_2(data, tmp_path):
    project = tmp_path / "work.inspector"
    cli("mark", data, "-o", project, data / "masks/b.png", "--add-tag", "née <b>", "--note", "Too dark", "--review")
    cli("mark", project, "--lacks", 2, "--exclude")
    shutil.copytree(data, tmp_path / "elsewhere/data")
    moved = shutil.copy(project, tmp_path / "elsewhere")
    (sample,) = cli("find", moved, "--text", "dark", "--included")[1]["samples"]
    assert (sample["name"], sample["tags"], sample["note"], sample["reviewed"]) == ("b", ["née <b>"], "Too dark", True)
    assert (names(moved, excluded=True), json.loads(project.read_text())["version"]) == ("ac", 2)
    inspector.mark(project, project, "b", remove_tag="née <b>", note="", review=False)
    assert json.loads(project.read_text())["version"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["find", "--has", "rood"], "There is no class 'rood'"),
        (["find", "--tag", "night"], "No sample has the tag 'night'"),
        (["find", "--split", "val"], "has no split 'val'"),
        (["find", "--finding", "leak"], "There is no finding 'leak'"),
        (["mark", "a", "--add-tag", "x"], "Name one with -o"),
        (["mark", "-o", "new.inspector", "--add-tag", "x"], "either as files, or with filters"),
        (["mark", "a", "-o", "new.inspector"], "Nothing says how"),
        (["mark", "-o", "new.inspector", "--text", "", "--exclude"], "either as files, or with filters"),
        (["mark", "a", "-o", "new.inspector", "--remove-tag", "nihgt"], "No sample has the tag"),
        (["mark", "z", "-o", "new.inspector", "--review"], "z is no sample"),
        (["mark", "a", "-o", "new.inspector", "--add-tag", "x;y"], "cannot be a tag"),
        (["mark", "a", "-o", "new.inspector", "--move-to", "dev"], "no choice for split"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(data, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, answer = cli(arguments[0], data, *arguments[1:])
    assert (status, message in answer["error"], (tmp_path / "new.inspector").exists()) == (2, True, False)


def test_a_project_keeps_its_palette(data, tmp_path):
    project, own = tmp_path / "work.inspector", inspector.Palette.of([inspector.LabelClass(0, "all", RED, (0, 1, 2))])
    inspector.mark(data, project, data / "images/a.png", add_tag="first", palette=own)
    assert cli("mark", project, "--palette", "voc", "--has", "bicycle", "--add-tag", "second")[1]["samples"] == 2
    assert (names(project, has="all"), names(project, tag="second")) == ("abcd", "bd")


def test_a_move_to_train_leaves_the_samples_without_a_split_in_train(data, tmp_path):
    write_pairs(data / "val", {name: stripes([0, 1]) for name in "ef"})
    inspector.mark(data, tmp_path / "work.inspector", data / "val/images/e.png", move_to="train")
    assert inspector.export(tmp_path / "work.inspector", tmp_path / "out").splits == {"train": 5, "val": 1}


PARTS = st.sampled_from(["a", "b.png", ".", "..", "", "c.", ".d", "e f"])


@given(st.sampled_from(["/data", "/data/x", "/"]), st.lists(st.lists(PARTS, min_size=1, max_size=3).map("/".join)))
def test_keys_lead_to_the_paths_that_the_standard_library_gives(root, keys):
    dataset = Dataset(Source(root := os.path.abspath(root)), ())
    images = images_of(dataset, keys)
    assert images == {key: os.path.normpath(os.path.join(root, key)) for key in keys}

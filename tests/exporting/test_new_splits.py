"""New splits keep groups together, leave kept and moved samples alone, and are counted truly."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import inspector
from inspector.cli import run
from inspector.exporting.planning.allotment import allot
from inspector.exporting.planning.name_pattern import groups_by_pattern, suggested_pattern
from inspector.exporting.settings import ExportSettings
from inspector.project.file import load_project, save_project
from tests.exporting.samples import MASK_LAYOUTS, SIZE, manifest, stored, write_images
from tests.files import cli, photo, stripes, write_pairs

MASK = stripes([0, 1])


def write(tmp_path, names, images=None):
    return write_pairs(tmp_path / "in", dict.fromkeys(names, MASK), images)


def numbered(folder, count):
    return [f"{folder}{n}" for n in range(count)]


def export(data, **options):
    """Returns the result, and the split of each name according to the manifest."""
    result = inspector.export(data, data.parent / "out", overwrite=True, **options)
    top = data.parent / "in/images"
    rows = manifest(result.out)
    return result, {Path(row["source_image"]).relative_to(top).as_posix()[:-4]: row["split"] for row in rows}


def moving(data, **names_by_split):
    project = data.parent / "work.inspector"
    for split, names in names_by_split.items():
        inspector.mark(project if project.exists() else data, project, names, move_to=split)
    return project


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"make_splits": "60/20/20"}, "002020110002020110002020110002"),
        ({"make_splits": "70/30", "groups": "none", "seed": 5}, "000000011000110000110000101001"),
    ],
)
def test_released_options_give_the_splits_that_they_gave(tmp_path, options, expected):
    masks = {f"p{n % 9}/s{n:02}": stripes([0, 1 + n % 4]) for n in range(30)}
    data = write_pairs(tmp_path / "in", masks, {"p0/s00": photo(seed=1), "p1/s01": photo(seed=1)})
    places = export(data, **options)[1]
    assert "".join(str(["train", "val", "test"].index(places[name])) for name in masks) == expected


@pytest.mark.parametrize("text", ["62.5/25/12.5", "62.5 / 25 / 12.5", "62.5% 25% 12.5%", "0.625,0.25,0.125"])
def test_any_shares(tmp_path, text):
    result = inspector.export(write(tmp_path, numbered("s", 16)), tmp_path / "out", make_splits=text, dry_run=True)
    assert result.splits == {"train": 10, "val": 4, "test": 2}


@pytest.mark.parametrize("layout", MASK_LAYOUTS)
def test_val_is_cut_from_train_and_test_is_kept(tmp_path, layout):
    data = write(tmp_path, numbered("train/s", 10) + numbered("test/s", 6))
    result, places = export(data, make_splits="80/20", from_train=True, layout=layout, size=SIZE)
    assert {name for name, split in places.items() if split == "test"} == set(numbered("test/s", 6))
    assert result.splits == {"train": 8, "val": 2, "test": 6}
    assert "split-shares" not in codes(result)


def test_a_project_that_keeps_test_does_so_until_told_otherwise(tmp_path):
    project = moving(write(tmp_path, numbered("s", 12)), test=["s0", "s1"])
    save_project(load_project(project).changed({"export.make_splits": (80, 20), "export.from_train": True}), project)
    notes = [
        " ".join(cli("export", project, tmp_path / "out", "--dry-run", *more)[1]["notes"])
        for more in ([], ["--from-all"])
    ]
    assert ["Only train is split" in own for own in notes] == [True, False]


@pytest.mark.parametrize(
    ("shares", "expected"), [("80/0/20", {"train": 8, "val": 3, "test": 2}), ("80/20", {"train": 8, "val": 5})]
)
def test_an_existing_val_keeps_its_samples(tmp_path, shares, expected):
    data = write(tmp_path, numbered("train/s", 10) + numbered("val/s", 3))
    result, places = export(data, make_splits=shares, from_train=True)
    assert (result.splits, codes(result)) == (expected, [])
    assert {places[name] for name in numbered("val/s", 3)} == {"val"}


def test_a_copy_of_a_kept_test_image_is_in_neither_train_nor_val(tmp_path):
    copies = dict.fromkeys(["train/s0", "train/s1", "test/s0", "test/s1"], photo(seed=1))
    copies |= dict.fromkeys(["train/s2", "train/s3"], photo(seed=2))
    data = write(tmp_path, numbered("train/s", 12) + numbered("test/s", 2), copies)
    for seed in range(4):
        result, places = export(data, make_splits="50/50", from_train=True, seed=seed)
        assert sorted(Path(path).stem for path in result.skipped) == ["s0", "s1"]
        assert all("image in test" in reason for reason in result.skipped.values())
        assert (result.splits, codes(result)) == ({"train": 5, "val": 5, "test": 2}, [])
        assert places["train/s2"] == places["train/s3"]
    result, places = export(moving(data, train=["test/s1"]), make_splits="50/50", from_train=True)
    assert (places["test/s1"], codes(result)) == ("train", ["split-leak"])


def test_a_patient_in_train_and_in_the_kept_test_is_a_warning(tmp_path):
    data = write(tmp_path, [f"train/p{p}_{n}" for p in range(4) for n in range(2)] + ["test/p0_9", "test/p7_0"])
    result, _ = export(data, make_splits="75/25", from_train=True, group_pattern="{*}_#")
    assert codes(result) == ["divided-group"]
    assert "1 group: p0." in result.findings[0].message


def test_wrong_requests_are_refused(tmp_path):
    data = write(tmp_path, numbered("test/a_", 3))
    for options, message in [
        ({"make_splits": "80/20", "from_train": True}, "Train has no sample"),
        ({"from_train": True}, "Add --make-splits"),
        ({"group_pattern": "{*}_*"}, "Add --make-splits"),
        ({"make_splits": "80/20", "group_pattern": "{*}_*", "groups": "none"}, "contradicts"),
        ({"make_splits": "80/20", "group_pattern": "*_*"}, "needs braces"),
        ({"make_splits": "80/20", "group_pattern": "{*_*"}, "needs braces"),
        ({"make_splits": "80/20", "groups": "pattern"}, "needs braces"),
        ({"make_splits": "80/20", "group_pattern": "{*}-*"}, "matches no name. The names are like a_0, a_1"),
    ]:
        with pytest.raises(inspector.InspectorError, match=message):
            inspector.export(data, tmp_path / "out", **options)


@pytest.mark.parametrize(
    ("pattern", "group"),
    [
        ("{*}_*", "TCGA"),
        ("{*}_#", "TCGA_CS_4944(a)"),
        ("*_*_{#}*", "4944"),
        ("{????}_{*}_*", "TCGA CS"),
        ("{***}(a)_#.png", "TCGA_CS_4944"),
        ("*_{##}#(*", "49"),
        ("{*}/*", "ward"),
    ],
)
def test_what_a_pattern_takes_from_a_name(tmp_path, pattern, group):
    samples = inspector.open(write(tmp_path, ["ward/TCGA_CS_4944(a)_12"])).samples
    assert groups_by_pattern(pattern, samples) == [group]


def test_a_pattern_keeps_patients_together_and_names_what_it_misses(tmp_path):
    names = [f"case_{p}_{n}" for p in range(10) for n in range(3)]
    data = write(tmp_path, names)
    assert suggested_pattern(inspector.open(data).samples) == "{*}_#"
    result, places = export(data, make_splits="80/10/10", group_pattern="{*}_#")
    assert all(len({places[f"case_{p}_{n}"] for n in range(3)}) == 1 for p in range(10))
    assert (result.splits, codes(result)) == ({"train": 24, "val": 3, "test": 3}, [])
    assert result.to_json()["groups"] == {f"case_{p}": 3 for p in range(10)}
    result, _ = export(write(tmp_path, ["stray"]), make_splits="80/10/10", group_pattern="{*}_#")
    assert [(one.code, one.files) for one in result.findings] == [
        ("ungrouped-samples", (str(data / "images/stray.png"),))
    ]


@pytest.mark.parametrize("seed", range(3))
def test_moved_samples_stay_and_take_their_groups_along(tmp_path, seed):
    data = write(tmp_path, [f"p{p}/s{n}" for p in range(10) for n in range(2)])
    project = moving(data, val=["p0/s0"], test=["p1/s0"], train=["p2/s0"])
    result, places = export(project, make_splits="80/10/10", seed=seed)
    assert [places[f"p{p}/s{n}"] for p in range(3) for n in range(2)] == ["val"] * 2 + ["test"] * 2 + ["train"] * 2
    assert (result.splits, codes(result)) == ({"train": 16, "val": 2, "test": 2}, [])
    result, places = export(project, make_splits="67/33", seed=seed)
    assert (result.splits, codes(result)) == ({"train": 12, "val": 6, "test": 2}, [])
    result, places = export(moving(data, train=["p0/s1"]), make_splits="80/10/10", seed=seed)
    assert (places["p0/s0"], places["p0/s1"], codes(result)) == ("val", "train", ["divided-group"])


def test_all_samples_may_be_moved_past_the_new_splits(tmp_path):
    result, _ = export(moving(write(tmp_path, "ab"), test=["a", "b"]), make_splits="50/50")
    assert (result.splits, codes(result)) == ({"test": 2}, ["split-shares"])


@pytest.mark.parametrize("seed", range(30))
def test_pinned_groups_stay_whatever_the_shares_need(seed):
    random = np.random.default_rng(seed)
    lengths = random.lognormal(2, 1.2, 9).astype(int) + 1
    groups = [group.tolist() for group in np.split(np.arange(lengths.sum()), lengths.cumsum()[:-1])]
    pinned = dict(zip(random.permutation(9)[:4].tolist(), random.integers(0, 3, 4).tolist(), strict=True))
    places = allot(groups, *np.nonzero(random.random((lengths.sum(), 3)) < 0.4), np.array([0.8, 0.1, 0.1]), 0, pinned)
    assert {number: places[groups[number][0]] for number in pinned} == pinned


def test_the_table_counts_what_is_written(tmp_path, capsys):
    random = np.random.default_rng(0)
    masks = {f"s{n}": stripes([0, *random.choice([1, 2, 3, 255], 3)]) for n in range(20)} | {"rare": stripes([0, 4])}
    data, out = write_pairs(tmp_path / "in", masks), tmp_path / "out"
    options = ["--make-splits", "60/20/20", "--value-255", "ignore"]
    run(["export", str(data), str(out), *options, "--dry-run"])
    printed = capsys.readouterr().out
    dry, real = cli("export", data, out, *options, "--dry-run")[1], cli("export", data, out, *options)[1]
    assert dry["split_classes"] == real["split_classes"]
    assert [row["index"] for row in real["split_classes"]] == [0, 1, 2, 3, 4]
    for split in ("train", "val", "test"):
        written = np.array([stored(out, row, "mask") for row in manifest(out) if row["split"] == split])
        for row in real["split_classes"]:
            holds = written == row["index"]
            assert row["samples"][split] == holds.any(axis=(1, 2)).sum()
            assert row["pixel_shares"][split] == pytest.approx(holds.sum() / (written != 255).sum())
    [warning] = real["findings"]
    assert warning["message"] == "Val has no class 4. Test has no class 4. Fewer than 3 samples hold class 4."
    assert warning["files"] == [str(data / "images/rare.png")]
    assert "with 1 warning" in printed
    assert any(line.split()[:3] == ["class", "4", "1"] and line.count("none") == 2 for line in printed.splitlines())


def test_classes_of_whole_images_are_counted_without_pixels(tmp_path):
    data = write_images(tmp_path / "in", numbered("ant/s", 8) + numbered("bee/s", 4))
    rows = inspector.export(data, tmp_path / "out", make_splits="75/25").to_json()["split_classes"]
    written = Counter((row["label"], row["split"]) for row in manifest(tmp_path / "out"))
    assert {(row["name"], split): count for row in rows for split, count in row["samples"].items()} == written
    assert [row["pixel_shares"] for row in rows] == [None, None]


def test_a_subset_that_takes_a_class_from_val_is_a_warning(tmp_path):
    masks = {"train/a": stripes([0, 1, 2]), "val/b": stripes([0, 1]), "val/c": stripes([0, 2])}
    project = tmp_path / "work.inspector"
    inspector.mark(write_pairs(tmp_path / "in", masks), project, ["val/c"], add_tag="bad")
    assert codes(export(project)[0]) == []
    assert codes(export(project, without_tag="bad")[0]) == ["class-missing-in-split"]


def test_new_settings_are_recorded_only_when_they_are_used(tmp_path):
    data = write(tmp_path, [f"p{p}_{n}" for p in range(2) for n in range(2)])
    plain, new = (
        json.loads((export(data, make_splits="50/50", **options)[0].out / "export.json").read_text())["settings"]
        for options in ({}, {"from_train": True, "group_pattern": "{*}_*"})
    )
    assert new.keys() - plain.keys() == {"from_train", "group_pattern"}
    assert [ExportSettings(**settings).needs_version_2 for settings in (plain, new)] == [False, True]

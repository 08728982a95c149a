"""Tags choose the samples, marks reach the manifest, and moved samples are written where the user put them."""

import json
from pathlib import Path

import numpy as np
import pytest

import inspector
from inspector.basics.errors import Cancelled
from inspector.project.file import load_project, save_project
from tests.exporting.samples import LABEL_LAYOUTS, MASK_LAYOUTS, SIZE, manifest, stored, write_images
from tests.files import cli, photo, read, save, snapshot, stripes, write_pairs
from tests.formats import writers

ALL_LAYOUTS = [*MASK_LAYOUTS, "coco", "yolo-seg"]


@pytest.fixture
def data(tmp_path):
    return write_pairs(tmp_path / "in", {name: stripes([0, 1]) for name in "abcdef"})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def mark(data, names, **marking):
    """Marks the samples in the dataset's one project, and returns that."""
    project = data.parent / "work.inspector"
    inspector.mark(project if project.exists() else data, project, list(names), **marking)
    return project


def exported(out):
    return "".join(sorted({Path(row["source_image"]).stem for row in manifest(out)}))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--tag", "day"], "abcd"),
        (["--without-tag", "day"], "ef"),
        (["--tag", "day", "--tag", "rain"], "cd"),
        (["--without-tag", "day", "--without-tag", "rain"], "f"),
        (["--tag", "day", "--without-tag", "rain"], "ab"),
    ],
)
def test_tags_choose_what_find_finds_and_the_rest_is_accounted_for(data, out, options, expected):
    mark(data, "abcd", add_tag="day")
    project = mark(data, "cde", add_tag="rain")
    status, answer = cli("export", project, out, *options)
    assert (status, exported(out)) == (0, expected)
    assert "".join(sample["name"] for sample in cli("find", project, *options)[1]["samples"]) == expected
    others = sorted(set("abcdef") - set(expected))
    assert sorted(answer["skipped"]) == [str(data / f"images/{name}.png") for name in others]
    unused = {path: entry["reason"] for entry in answer["unused"] for path in entry["files"]}
    assert unused.keys() == {str(data / folder / f"{name}.png") for name in others for folder in ("images", "masks")}
    assert all("the tag" in reason for reason in unused.values())
    assert f"{len(expected)} of 6 samples" in (out / "README.md").read_text()


def test_a_subset_is_exported_as_if_the_others_were_not_there(data, out, tmp_path):
    options = {"size": "auto", "make_splits": "50/50", "palette": inspector.scan(data).context.choice.palette}
    inspector.export(data, tmp_path / "alone", **options)
    write_pairs(data, {f"big{n}": stripes([0, 1, 77], (90, 40)) for n in range(8)})
    (data / "masks/big0.png").write_bytes(b"")
    save(data / "masks/big1.png", stripes([0, 1]))
    project = mark(data, [f"big{n}" for n in range(8)], add_tag="odd")
    with pytest.raises(inspector.DataError):
        inspector.export(project, out, **options)
    assert inspector.export(project, out, without_tag="odd", **options).findings == ()
    subset, alone = snapshot(out), snapshot(tmp_path / "alone")
    assert {str(path) for path in subset | alone if subset[path] != alone[path]} == {"README.md", "export.json"}


def test_a_subset_names_the_classes_that_it_loses(data, out):
    write_pairs(data, {"g": stripes([0, 2])})
    export = inspector.export(mark(data, "g", add_tag="odd"), out, without_tag="odd")
    assert any(note.endswith("None of them has class 2, though others do.") for note in export.notes)


def test_ambiguous_files_have_no_tag(data, out):
    save(data / "images/f.jpg", read(data / "images/f.png"))
    project = mark(data, "ab", add_tag="day")
    assert inspector.export(project, out, tag="day").samples == 2
    with pytest.raises(inspector.DataError, match="ambiguous"):
        inspector.export(project, out, without_tag="day", overwrite=True)


def test_an_unknown_tag_and_an_empty_subset_are_refused(data, out):
    with pytest.raises(inspector.InspectorError, match="No sample has the tag 'day'"):
        inspector.export(data, out, without_tag="day")
    project = mark(data, "ab", add_tag="day")
    with pytest.raises(inspector.InspectorError, match="Did you mean day"):
        inspector.export(project, out, tag="dax")
    mark(data, "ab", exclude=True)
    with pytest.raises(inspector.InspectorError, match="the subset with the tag 'day' is empty"):
        inspector.export(project, out, tag="day")
    assert not out.exists()


def test_the_projects_tags_hold_until_others_are_given(data, out):
    project = mark(data, "ab", add_tag="day")
    document = json.loads(project.read_text())
    document["export"]["tags"] = ["day"]
    project.write_text(json.dumps(document))
    assert cli("export", project, out, "--dry-run")[1]["samples"] == 2
    assert inspector.export(project, out, tag=[]).samples == 6


@pytest.mark.parametrize("layout", ALL_LAYOUTS)
def test_marks_reach_every_tile_in_the_manifest(data, out, layout):
    note = '=1+1, "twice"\nnaïve'
    mark(data, "ab", add_tag="day")
    project = mark(data, "b", add_tag="@home", note=note, review=True)
    inspector.export(project, out, layout=layout, size=(12, 12), fit="tile")
    cells = [(row["tags"], row["note"], row["reviewed"]) for row in manifest(out)]
    assert cells == [("day", "", "false")] * 2 + [("'@home;day", f"'{note}", "true")] * 2 + [("", "", "false")] * 8
    assert inspector.export(project, out, overwrite=True).samples == 6


def test_a_column_appears_only_if_an_exported_sample_has_that_mark(data, out):
    mark(data, "a", note="blurred")
    project = mark(data, "b", add_tag="bad", review=True)
    inspector.export(project, out, without_tag="bad")
    assert list(manifest(out)[0]) == ["image", "mask", "split", "source_image", "source_mask", "note"]


def test_marks_are_not_taken_for_labels_when_the_export_is_opened(tmp_path, out):
    data = write_images(tmp_path / "in", ["ant/a", "ant/b", "bee/c", "bee/d"])
    mark(data, ["ant/a", "bee/c"], add_tag="day", review=True)
    inspector.export(mark(data, ["ant/b", "bee/d"], add_tag="night", note="dark"), out, layout="huggingface")
    labels = [sample.label for sample in inspector.open(out, labels=out / "manifest.csv").samples]
    assert labels == ["ant", "ant", "bee", "bee"]


@pytest.mark.parametrize("layout", ["folders", "npy", "coco"])
def test_marks_may_change_before_an_export_is_resumed(data, out, tmp_path, layout):
    def stop(task, done, total):
        if task == "Exporting" and done == 4:
            raise Cancelled

    options = {"layout": layout, "size": SIZE, "workers": 1}
    with pytest.raises(Cancelled):
        inspector.export(mark(data, "f", add_tag="bad"), out, without_tag="bad", progress=stop, **options)
    mark(data, "a", add_tag="worse")
    project = mark(data, "b", note="new")
    assert inspector.export(project, out, without_tag="worse", **options).resumed >= 2
    inspector.export(project, tmp_path / "fresh", without_tag="worse", **options)
    assert snapshot(out) == snapshot(tmp_path / "fresh")
    assert exported(out) == "bcdef"


@pytest.mark.parametrize("layout", ALL_LAYOUTS)
def test_a_moved_sample_is_written_beside_its_namesake(tmp_path, out, layout):
    names = ["train/a", "train/b", "val/a", "test/b"]
    data = write_pairs(tmp_path / "in", {name: stripes([0, 1]) for name in names})
    mark(data, ["train/a"], move_to="val")
    inspector.export(mark(data, ["test/b"], move_to="train"), out, layout=layout, size=SIZE)
    rows = {Path(row["source_image"]).relative_to(data / "images").as_posix()[:-4]: row for row in manifest(out)}
    assert [rows[name]["split"] for name in names] == ["val", "train", "val", "train"]
    for row in rows.values():
        assert layout in ("voc", "nnunet") or row["split"] in row["image"]
        assert np.abs(stored(out, row).astype(int) - read(row["source_image"])).mean() < 15
    assert "You moved 1 sample to val: train/a." in (out / "README.md").read_text()


@pytest.mark.parametrize("layout", LABEL_LAYOUTS)
def test_a_moved_image_keeps_its_class(tmp_path, out, layout):
    data = write_images(tmp_path / "in", ["ant/a", "ant/b", "bee/a", "bee/b"])
    inspector.export(mark(data, ["bee/a"], move_to="test"), out, layout=layout, size=SIZE)
    cells = [(row["split"], row["label_index"]) for row in manifest(out)]
    assert cells == [("train", "0"), ("train", "0"), ("test", "1"), ("train", "1")]


def warnings_of(project, out, **options):
    return [finding.code for finding in inspector.export(project, out, dry_run=True, **options).findings]


def test_a_move_that_parts_copies_is_a_warning(tmp_path, out):
    images = {"a": photo((48, 64), 1), "b": photo((48, 64), 1), "c": photo((48, 64), 2)}
    data = write_pairs(tmp_path / "in", dict.fromkeys(images, stripes([0, 1], (48, 64))), images)
    assert "split-leak" not in warnings_of(mark(data, "c", move_to="val"), out)
    assert "split-leak" in warnings_of(mark(data, "a", move_to="val"), out)


def test_a_move_that_parts_a_volume_is_a_warning(tmp_path, out):
    writers.nifti(data := tmp_path / "in", writers.scene())
    first = inspector.open(data).samples[0]
    assert "divided-group" in warnings_of(mark(data, [first.image], move_to="test"), out)
    assert "divided-group" not in warnings_of(mark(data, [first.files[0]], move_to="test"), out)


def test_a_check_reports_a_parted_volume_too(tmp_path):
    writers.nifti(data := tmp_path / "in", writers.scene())
    first = inspector.open(data).samples[0]
    [finding] = [
        one for one in inspector.check(mark(data, [first.image], move_to="test")) if one.code == "divided-group"
    ]
    assert first.image in finding.files
    assert str(tmp_path) not in finding.message
    assert "divided-group" not in {one.code for one in inspector.check(mark(data, [first.files[0]], move_to="test"))}


def test_marks_whose_images_were_renamed_are_not_passed_over(data, out):
    def rename(name):
        for folder in ("images", "masks"):
            (data / f"{folder}/{name}.png").rename(data / f"{folder}/new_{name}.png")

    project = mark(data, "ab", add_tag="bad")
    rename("a")
    assert "stale-marks" in warnings_of(project, out, without_tag="bad")
    rename("b")
    with pytest.raises(inspector.DataError, match="no longer in the dataset"):
        inspector.export(project, out, without_tag="bad")


def test_copies_of_a_test_split_that_tags_leave_out_stay_out_of_train(tmp_path, out):
    mask = stripes([0, 1], (48, 64))
    for split, seeds in {"train": range(5), "test": [0]}.items():
        images = {f"{split}{seed}": photo((48, 64), seed) for seed in seeds}
        write_pairs(tmp_path / "in" / split, dict.fromkeys(images, mask), images)
    project = mark(tmp_path / "in", [tmp_path / "in/test/images/test0.png"], add_tag="held")
    inspector.export(project, out, without_tag="held", make_splits="75/25", from_train=True)
    assert exported(out) == "train1train2train3train4"


def test_a_move_to_a_samples_own_split_pins_nothing(tmp_path, out):
    data = write_pairs(tmp_path / "in/train", {name: stripes([0, 1]) for name in "abcdefghij"}).parent
    project = mark(data, "abcdefghij", move_to="train")
    assert inspector.export(project, out, make_splits="80/20").splits == {"train": 8, "val": 2}


def test_the_command_can_set_a_projects_tags_aside(data, out):
    project = mark(data, "a", add_tag="night")
    save_project(load_project(project).changed({"export.tags": ("night",)}), project)
    assert [cli("export", project, out, "--dry-run", *more)[1]["samples"] for more in ([], ["--any-tag"])] == [1, 6]

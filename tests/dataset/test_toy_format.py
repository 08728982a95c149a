"""A format that is written in a test works everywhere, although all its masks share one file."""

import csv

import numpy as np
import pytest

import inspector
from inspector.dataset import opening
from tests.dataset.toy import ToyFormat, ToyMask, write_toy
from tests.files import cli, photo, read, save, snapshot, stripes
from tests.gui.conftest import user  # noqa: F401

MASKS = {
    "1": stripes([0, 1]),
    "2": stripes([1, 0, 2]),
    "3": stripes([2, 1, 0, 3], (16, 24)),
    "4": stripes([0, 0, 0, 2]),
}
"""The third mask is taller than the others, and alone holds the value 3."""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "FORMATS", [*opening.FORMATS, ToyFormat()])
    return write_toy(tmp_path / "toy", MASKS)


@pytest.fixture
def reads(monkeypatch):
    """The keys of the masks that were read."""
    keys, original = set(), ToyMask.read
    monkeypatch.setattr(ToyMask, "read", lambda mask: keys.add(mask.key) or original(mask))
    return keys


def pixel_counts(masks):
    values, counts = np.unique(np.concatenate([mask.ravel() for mask in masks.values()]), return_counts=True)
    return dict(zip(values.tolist(), counts.tolist(), strict=True))


def scanned(root):
    return {count.value: count.pixels for count in inspector.scan(root).values}


def exported(out):
    return {path.stem: read(path).tolist() for path in (out / "masks").iterdir()}


def expected(*keys):
    return {key: MASKS[key].tolist() for key in keys}


def test_masks_have_ids_of_their_own_and_no_file(toy):
    data = inspector.open(toy)
    assert [sample.mask for sample in data.samples] == [f"{toy / 'labels.npz'}#{key}" for key in MASKS]
    assert [sample.annotation.file for sample in data.samples] == [None] * 4
    assert not data.unused


def test_a_scan_caches_each_mask_until_the_shared_file_changes(toy, reads):
    assert (scanned(toy), reads) == (pixel_counts(MASKS), set(MASKS))
    reads.clear()
    assert (scanned(toy), reads) == (pixel_counts(MASKS), set())
    changed = MASKS | {"2": stripes([7, 0], dtype=np.uint16)}
    write_toy(toy, changed)
    assert scanned(toy) == pixel_counts(changed)


def test_check_blames_one_mask_and_not_the_shared_file(toy, tmp_path):
    assert [finding.code for finding in inspector.check(toy) if finding.severity == "error"] == []
    np.savez(toy / "labels.npz", **MASKS | {"2": MASKS["2"] / 4, "4": MASKS["4"][:6]})
    report = inspector.check(toy, html=tmp_path / "report.html")
    errors = {finding.code: finding.files for finding in report if finding.severity == "error"}
    assert errors == {"unreadable-file": (f"{toy}/labels.npz#2",), "size-mismatch": (f"{toy}/labels.npz#4",)}
    assert "labels.npz#4" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("named_by", ["labels.npz#3", "images/3.png"])
def test_excluding_one_sample_keeps_the_others(toy, tmp_path, named_by):
    project = tmp_path / "work.inspector"
    inspector.fix(toy, project, exclude=[toy / named_by])
    assert inspector.simulate(project, batch_size=3).ok
    inspector.export(project, tmp_path / "out")
    assert exported(tmp_path / "out") == expected("1", "2", "4")


def test_a_fix_excludes_only_the_unreadable_mask(toy, tmp_path):
    np.savez(toy / "labels.npz", **MASKS | {"2": MASKS["2"] / 4})
    inspector.fix(toy, tmp_path / "work.inspector", codes=["unreadable-file"])
    inspector.export(tmp_path / "work.inspector", tmp_path / "out")
    assert exported(tmp_path / "out") == expected("1", "3", "4")


@pytest.mark.parametrize("run", [False, True])
def test_a_simulation_sees_each_masks_size_and_labels(toy, run):
    if run:
        pytest.importorskip("torch")
    options = {"batch_size": 2, "shuffle": False, "run": run}
    (failure,) = inspector.simulate(toy, **options).failures
    assert "[3, 16, 24]" in failure.error
    crop = "v2.CenterCrop((12, 24))"
    assert inspector.simulate(toy, crop, classes=4, **options).ok
    too_few = inspector.simulate(toy, crop, classes=3, **options)
    assert "Target 3 is out of bounds" in too_few.failures[0].error
    assert [f.files for f in too_few.findings if f.severity == "error"] == [(f"{toy}/labels.npz#3",)]


def test_an_export_holds_each_samples_own_pixels(toy, tmp_path):
    before = snapshot(toy)
    assert cli("export", toy, tmp_path / "out")[0] == 0
    assert exported(tmp_path / "out") == expected(*MASKS)
    assert np.array_equal(read(tmp_path / "out/images/3.png"), photo((16, 24), 3))
    with open(tmp_path / "out/manifest.csv") as manifest:
        assert [row["source_mask"] for row in csv.DictReader(manifest)] == [f"{toy}/labels.npz#{key}" for key in MASKS]
    assert snapshot(toy) == before


def test_no_output_replaces_the_shared_file(toy, tmp_path):
    (tmp_path / "report.html").hardlink_to(toy / "labels.npz")
    with pytest.raises(inspector.InspectorError, match="a file of the dataset"):
        inspector.check(toy, html=tmp_path / "report.html")


def test_an_image_without_a_mask_is_accounted_for(toy):
    extra = save(toy / "images/5.png", photo())
    assert list(inspector.open(toy).unused.reasons) == [str(extra)]


def test_the_window_shows_edits_and_exports(user, toy, tmp_path):  # noqa: F811
    user.drop(toy)
    colors = {label.index: label.color for label in user.workspace.palette.classes}
    assert [user.color_at(x, 6) for x in (3, 20)] == [colors[0], colors[1]]
    user.keys("Right", "Right")
    assert [user.color_at(x, 6) for x in (3, 9, 15, 21)] == [colors[index] for index in (2, 1, 0, 3)]
    user.click_pixel(21, 6)
    user.keys("I")
    for name in ("Overview", "Batches"):
        user.go_to(name)
    page = user.go_to("Export")
    user.type(str(tmp_path / "out"), page.destination.field)
    user.press("Export")
    assert "Exported 4 samples" in user.text()
    assert exported(tmp_path / "out") == expected(*MASKS) | {"3": stripes([2, 1, 0, 255], (16, 24)).tolist()}

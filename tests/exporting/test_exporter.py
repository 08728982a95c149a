import csv

import numpy as np
import pytest
from PIL import Image

import inspector
from inspector import DataError, LabelClass, Palette
from inspector.basics.errors import Cancelled
from inspector.exporting.output import writing
from tests.files import BLUE, RED, photo, read, save, snapshot, stripes, write_pairs

NO_GREEN = Palette.of([LabelClass(0, "red", RED, (RED,)), LabelClass(1, "blue", BLUE, (BLUE,))])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "exports" / "out"


def nothing_in(folder):
    return not folder.exists() or not list(folder.iterdir())


def test_an_export_holds_masks_images_and_records(colors, out):
    before = snapshot(colors)
    result = inspector.export(colors, out)
    assert Image.open(out / "masks/c.png").mode == "L"
    assert np.array_equal(read(out / "masks/c.png"), stripes([2, 1, 0], (12, 30)))
    assert (out / "images/c.png").read_bytes() == (colors / "images/c.png").read_bytes()
    first, *_ = csv.DictReader((out / "manifest.csv").read_text().splitlines())
    sources = {"source_image": str(colors / "images/a.png"), "source_mask": str(colors / "masks/a.png")}
    assert first == {"image": "images/a.png", "mask": "masks/a.png", "split": "", **sources}
    assert Palette.load(out / "mapping.json").mapping[RED] == 2
    assert f"--palette {out / 'mapping.json'}" in " ".join(result.notes)
    assert snapshot(colors) == before


def test_exporting_an_export_changes_nothing(colors, out, tmp_path):
    inspector.export(colors, out, palette=Palette.of(NO_GREEN.classes[:1]), unmapped="ignore")
    inspector.export(out, tmp_path / "again")
    assert set(np.unique(read(out / "masks/a.png"))) == {0, 255}
    assert snapshot(tmp_path / "again/masks") == snapshot(out / "masks")


def test_high_indices_are_written_in_16_bits(tmp_path, out):
    mask = stripes([0, 255, 300], dtype=np.uint16)
    inspector.export(write_pairs(tmp_path / "in", {"a": mask}), out, masks_only=True, size=(24, 24))
    assert np.array_equal(read(out / "masks/a.png"), np.vstack([mask, np.full_like(mask, 65535)]))
    assert not (out / "images").exists()


def test_unmapped_values_are_refused_unless_ignored(colors, out):
    with pytest.raises(DataError, match=r"0,200,0.*c\.png"):
        inspector.export(colors, out, palette=NO_GREEN)
    assert nothing_in(out.parent)
    result = inspector.export(colors, out, palette=NO_GREEN, unmapped="ignore")
    assert np.array_equal(read(out / "masks/c.png"), stripes([0, 255, 1], (12, 30)))
    assert [finding.code for finding in result.findings] == ["unmapped-value"]


def test_a_taken_or_overlapping_folder_is_refused(colors, out, tmp_path):
    save(out / "mine.png", photo())
    (tmp_path / "link").symlink_to(colors)
    for folder, cause in (
        (out, "not empty"),
        (colors / "new", "overlaps"),
        (tmp_path / "link/new", "overlaps"),
        (tmp_path, "overlaps"),
    ):
        with pytest.raises(DataError, match=cause):
            inspector.export(colors, folder)
    (out / "mine.png").unlink()
    assert inspector.export(colors, out).samples == 3


@pytest.mark.parametrize("fault", ["size", "mask", "image"])
def test_broken_samples_are_refused_unless_skipped(colors, out, fault):
    path = colors / ("images/b.png" if fault == "image" else "masks/b.png")
    if fault == "size":
        save(path, stripes([RED], (5, 5)))
    else:
        path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(DataError, match=r"b\.png"):
        inspector.export(colors, out)
    assert nothing_in(out.parent)
    assert list(inspector.export(colors, out, skip_broken=True).skipped) == [str(path)]
    assert sorted(file.name for file in out.glob("*/*.png")) == ["a.png", "a.png", "c.png", "c.png"]


def test_a_mask_that_reads_back_wrong_stops_the_export(colors, out, monkeypatch):
    encode = writing.png.encode
    monkeypatch.setattr(writing.png, "encode", lambda labels, colors: encode(labels + 1))
    with pytest.raises(DataError, match="did not read back"):
        inspector.export(colors, out)
    assert nothing_in(out.parent)


def test_out_appears_only_when_complete(colors, out):
    def cancel_at_the_last_sample(task, done, total):
        assert not out.exists()
        if task == "Exporting" and done == total:
            raise Cancelled

    with pytest.raises(Cancelled):
        inspector.export(colors, out, progress=cancel_at_the_last_sample)
    assert not out.exists()


def test_colliding_names_get_their_folders(tmp_path, out):
    inspector.export(
        write_pairs(tmp_path / "in", {"x/a": stripes([0, 1]), "y/A": stripes([1, 0]), "y/b": stripes([1])}), out
    )
    assert sorted(file.name for file in (out / "masks").iterdir()) == ["b.png", "x_a.png", "y_A.png"]


def jpeg_masks(root, levels):
    """Stripes that follow JPEG's blocks, so that no value is noise."""
    save(root / "images/a.png", photo((16, 32)))
    save(root / "masks/a.jpg", stripes(levels, (16, 32)), quality=100)
    return root


def test_a_jpeg_of_indices_is_refused_though_every_value_has_a_class(tmp_path, out):
    data = jpeg_masks(tmp_path / "data", [0, 1])
    with pytest.raises(DataError, match="--unmapped repair"):
        inspector.export(data, out)
    assert [finding.code for finding in inspector.export(data, out, unmapped="ignore").findings] == ["lossy-mask"]


def test_a_jpeg_with_exact_and_distant_values_is_written_with_a_warning(tmp_path, out):
    (finding,) = inspector.export(jpeg_masks(tmp_path / "data", [0, 255]), out).findings
    assert (finding.code, finding.severity) == ("lossy-mask", "warning")


@pytest.mark.parametrize("blacked_out", [False, True])
def test_a_cut_out_is_read_by_its_alpha(tmp_path, out, blacked_out):
    labels = stripes([0, 1, 0], (96, 120))
    colors = photo((96, 120)) * (labels[..., None] if blacked_out else 1)
    inspector.export(write_pairs(tmp_path / "data", {"a": np.dstack([colors, labels * 255])}), out)
    assert np.array_equal(read(out / "masks/a.png"), labels)


def test_0_and_255_are_two_classes_also_beside_a_negative_value(tmp_path, out):
    write_pairs(tmp_path / "data", {"a": stripes([0, 255])})
    save(tmp_path / "data/images/b.png", photo())
    np.save(tmp_path / "data/masks/b.npy", stripes([-1, 0, 255], dtype=np.int16))
    inspector.export(tmp_path / "data", out)
    assert np.array_equal(read(out / "masks/b.png"), stripes([255, 0, 1]))


def test_one_hot_masks_without_a_background_channel_get_a_warning(tmp_path, out):
    save(tmp_path / "data/images/a.png", photo())
    (tmp_path / "data/masks").mkdir()
    np.save(tmp_path / "data/masks/a.npy", np.eye(3, dtype=bool)[stripes([0, 1, 2])][..., 1:])
    assert any("background" in note for note in inspector.export(tmp_path / "data", out).notes)

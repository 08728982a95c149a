import shutil

import numpy as np
import pytest
from PIL import Image, ImageFilter

import inspector
from inspector.correcting.edits import MoveMask
from inspector.dataset.masks.moves import Move
from inspector.palette import edits
from inspector.project.file import load_project
from tests.correcting.projects import box, edit, edit_palette, labels, pixels, project_for
from tests.files import cli, indexed, photo, read, save, snapshot, stripes, write_pairs
from tests.formats import writers

SIZE = (24, 48)
COLORS = np.array([(128, 64, 128), (244, 35, 232), (0, 0, 142), (0, 0, 0)], np.uint8)
IDS, TRAIN_IDS = np.array([7, 8, 26, 0], np.uint8), np.array([0, 1, 13, 255], np.uint8)
STORED = stripes([0, 1, 2, 3], SIZE)
WHERE = pixels(box(2, 0, 8, 5), SIZE)
EDITED = np.where(WHERE, 2, STORED)


def project_of(tmp_path, mask):
    root = write_pairs(tmp_path / "data", dict.fromkeys("abc", mask))
    inspector.fix(root, work := tmp_path / "work.inspector", palette="cityscapes", exclude=["c"])
    return work


@pytest.fixture
def work(tmp_path):
    return project_of(tmp_path, COLORS[STORED])


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "edited"


def reordered(colors):
    """Returns an indexed picture whose indices mean nothing."""
    held, slots = np.unique(colors.reshape(-1, 3), axis=0, return_inverse=True)
    return indexed(len(held) - 1 - slots.reshape(SIZE), held[::-1].tolist())


def in_gray(numbers):
    return np.dstack([numbers] * 3)


VERSIONS = {
    "as stored": lambda own: own,
    "RGBA": lambda own: Image.fromarray(own).convert("RGBA"),
    "reordered": lambda own: reordered(own if own.ndim == 3 else in_gray(own)),
    "indices": lambda own: TRAIN_IDS[EDITED],
    "indices as RGBA": lambda own: Image.fromarray(TRAIN_IDS[EDITED]).convert("RGBA"),
    "indices, reordered": lambda own: reordered(in_gray(TRAIN_IDS[EDITED])),
}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("table", [COLORS, IDS], ids=["colors", "ids"])
def test_a_mask_is_taken_in_however_it_was_saved(tmp_path, folder, table, version):
    work = project_of(tmp_path, table[STORED])
    save(folder / "a.png", VERSIONS[version](table[EDITED]))
    before = snapshot(tmp_path)
    (forecast,) = inspector.fix(work, work, corrected=folder, dry_run=True)
    assert snapshot(tmp_path) == before
    (done,) = inspector.fix(work, work, corrected=folder)
    assert done.effect == forecast.effect
    assert "Corrects 30 pixels in 1 mask: a.png (30 pixels)." in done.effect
    assert np.array_equal(labels(work, "a"), TRAIN_IDS[EDITED])
    assert "Changes no pixel" in inspector.fix(work, work, corrected=folder)[0].effect


@pytest.mark.parametrize("layout", ["folders", "voc", "nnunet"])
def test_an_edited_export_is_taken_in_though_the_classes_were_renumbered(work, folder, layout):
    inspector.export(work, folder, layout=layout)
    file = next(path for path in folder.rglob("a.png") if Image.open(path).mode in "LP")
    picture = Image.open(file)
    picture.paste(13, (0, 2, 5, 8))
    picture.convert("RGBA").save(file)
    edit_palette(work, lambda palette: edits.swap(palette, 0, 13))
    assert "30 pixels in 1 mask" in inspector.fix(work, work, corrected=folder)[0].effect
    assert np.array_equal(labels(work, "a"), np.array([13, 1, 0, 255])[EDITED])


def test_values_that_can_be_read_in_two_ways_need_evidence_or_an_answer(tmp_path, folder):
    work = project_of(tmp_path, IDS[STORED])
    save(folder / "a.png", np.full(SIZE, 11, np.uint8))
    with pytest.raises(inspector.DataError, match=r"a\.png may hold.*--corrected-values stored\|indices"):
        inspector.fix(work, work, corrected=folder)
    _, result = cli("fix", work, "-o", work, "--corrected", folder, "--corrected-values", "indices")
    assert "Most labels change in a.png" in result["effects"][0]
    assert (labels(work, "a") == 11).all()
    inspector.paint(work, "a", np.ones(SIZE, bool), 5)
    save(folder / "b.png", IDS[np.minimum(STORED, 1)])
    assert "Another reading is possible" in inspector.fix(work, work, corrected=folder)[0].effect
    assert (labels(work, "a") == 2).all()


def soft_brush(mask, value):
    brush = Image.fromarray(pixels(box(6, 3, 18, 9), SIZE).astype(np.uint8) * 255).filter(ImageFilter.GaussianBlur(1))
    picture = Image.fromarray(mask)
    picture.paste(value, mask=brush)
    return picture


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.png", np.where(WHERE[..., None], 99, COLORS[STORED]).astype(np.uint8), "30 of its pixels.*class: 99"),
        ("a.png", np.where(WHERE, 20, TRAIN_IDS[STORED]).astype(np.uint8), "class indices, but 30 .*class: 20"),
        ("a.png", np.dstack([COLORS[STORED], 255 * ~WHERE]).astype(np.uint8), "without a class"),
        ("a.png", soft_brush(COLORS[STORED], (0, 0, 142)), "soft brush"),
        ("a.png", soft_brush(TRAIN_IDS[STORED], 13), "blended edges"),
        ("a.jpg", COLORS[EDITED], "with loss"),
        ("a.png", COLORS[EDITED][::2, ::2], "12 high"),
        ("z.png", COLORS[EDITED], "No sample has the name of"),
        ("b.bmp", COLORS[EDITED], "Several samples, or several files"),
    ],
)
def test_one_bad_file_stops_all(work, folder, name, content, message):
    save(folder / "b.png", COLORS[EDITED])
    save(folder / name, content)
    before = snapshot(work.parent)
    with pytest.raises(inspector.DataError, match=message) as caught:
        inspector.fix(work, work, corrected=folder)
    assert name in str(caught.value)
    assert snapshot(work.parent) == before


def test_a_name_that_fits_two_samples_is_refused(tmp_path, folder):
    for split in ("train", "val"):
        write_pairs(tmp_path / "data" / split, dict.fromkeys("ab", STORED))
    save(folder / "a.png", EDITED.astype(np.uint8))
    work = project_for(tmp_path / "data")
    with pytest.raises(inspector.DataError, match="Several samples"):
        inspector.fix(work, work, corrected=folder)
    (folder / "val").mkdir()
    shutil.move(folder / "a.png", folder / "val")
    inspector.fix(work, work, corrected=folder)
    assert [sample.split for sample in inspector.find(work, corrected=True)] == ["val"]


@pytest.mark.filterwarnings("ignore:The masks hold values")
def test_pixels_without_a_class_in_both_stay_and_no_other_fix_is_applied(tmp_path, folder):
    stray = pixels(box(20, 20, 24, 30), SIZE)[..., None]
    work = project_of(tmp_path, np.where(stray, 99, COLORS[STORED]).astype(np.uint8))
    save(folder / "a.png", np.where(stray, 99, COLORS[EDITED]).astype(np.uint8))
    save(folder / "b.png", np.where(stray[..., 0], 255, TRAIN_IDS[EDITED]).astype(np.uint8))
    before = load_project(work)
    assert "Corrects 60 pixels in 2 masks" in inspector.fix(work, work, corrected=folder)[0].effect
    assert {name.split(".")[1] for name in before.change_to(load_project(work))} == {"masks"}
    assert len(next(one for one in inspector.check(work) if one.code == "unmapped-value").files) == 2


def test_a_file_replaces_an_earlier_or_a_stale_correction(work, folder, tmp_path):
    for name in "ab":
        inspector.paint(work, name, ~WHERE, 15)
        edit(work, name, MoveMask(Move(2)))
        save(folder / f"{name}.png", COLORS[EDITED])
    save(tmp_path / "data/masks/b.png", COLORS[STORED[:, ::-1]])
    assert "In 2 masks, the file takes the place" in inspector.fix(work, work, corrected=folder)[0].effect
    for name in "ab":
        assert np.array_equal(labels(work, name), TRAIN_IDS[EDITED])
        shutil.copy(tmp_path / f"data/masks/{name}.png", folder)
    inspector.fix(work, work, corrected=folder)
    assert inspector.find(work, corrected=True) == []


def test_a_mask_of_the_wrong_size_can_be_replaced_by_one_of_its_image_s(tmp_path, folder):
    root = write_pairs(tmp_path / "data", {"a": STORED[::2, ::2], "b": STORED}, dict.fromkeys("ab", photo(SIZE)))
    save(folder / "a.png", EDITED.astype(np.uint8))
    inspector.fix(root, work := tmp_path / "work.inspector", corrected=folder)
    inspector.export(work, tmp_path / "out")
    assert np.array_equal(read(next((tmp_path / "out/masks").rglob("a.png"))), EDITED)


@pytest.mark.parametrize("writer", writers.WRITERS, ids=writers.name_of)
def test_what_is_written_for_copying_back_can_be_taken_in_on_every_source(tmp_path, folder, writer):
    (root := tmp_path / "data").mkdir()
    writer(root, writers.scene())
    work, sample, other = project_for(root), inspector.open(root).samples[1], tmp_path / "other.inspector"
    count = inspector.paint(work, sample.image, pixels(box(0, 0, 4, 24), writers.SIZE), 1)
    inspector.export(work, folder, corrected_only=True)
    assert f"Corrects {count} pixels in 1 mask" in inspector.fix(root, other, corrected=folder)[0].effect
    assert np.array_equal(labels(other, sample.name), labels(work, sample.name))


@pytest.mark.parametrize(("corrected_only", "index"), [(True, 1), (False, 255)])
def test_white_in_an_empty_mask_means_what_it_does_in_its_export(tmp_path, folder, corrected_only, index):
    masks = {"a": stripes([0], SIZE), "b": stripes([0, 255], SIZE)}
    work = project_for(root := write_pairs(tmp_path / "data", masks), value_255="class")
    inspector.paint(work, "a", WHERE, index)
    inspector.export(work, folder, corrected_only=corrected_only)
    for other in folder.rglob("b.png"):
        other.unlink()
    (done,) = inspector.fix(
        inspector.open(root, value_255="class"), new := tmp_path / "new.inspector", corrected=folder
    )
    assert "Another reading is possible" in done.effect
    assert np.array_equal(labels(new, "a"), np.where(WHERE, index, 0))


def test_a_class_that_was_ignored_when_the_export_was_written_is_not_painted_as_ignored(work, tmp_path):
    whole = load_project(work).palette
    edit_palette(work, lambda palette: edits.ignore(palette, [1]))
    inspector.export(work, out := tmp_path / "out")
    edit_palette(work, lambda _: whole)
    file = next(out.rglob("masks/**/a.png"))
    save(file, np.where(WHERE, 255, read(file)).astype(np.uint8))
    inspector.fix(work, work, corrected=out)
    assert np.array_equal(labels(work, "a"), np.where(WHERE, 255, TRAIN_IDS[STORED]))
    assert len(load_project(work).corrections.masks) == 1


def test_paint_of_a_class_that_was_ignored_when_the_export_was_written_stays(work, tmp_path):
    edit_palette(work, edits.add_class)
    inspector.paint(work, "a", WHERE, 19)
    whole = load_project(work).palette
    edit_palette(work, lambda palette: edits.ignore(palette, [19]))
    inspector.export(work, tmp_path / "out")
    edit_palette(work, lambda _: whole)
    inspector.fix(work, work, corrected=tmp_path / "out")
    assert (labels(work, "a")[WHERE] == 19).all()

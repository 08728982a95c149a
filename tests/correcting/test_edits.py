import numpy as np
import pytest
from PIL import Image

import inspector
from inspector.correcting.edits import Erase, Fill, Invert, MoveMask, Paint, RemoveSpecks, Swap
from inspector.correcting.specks import without_specks
from inspector.dataset.masks.moves import Move
from inspector.palette import edits
from inspector.project.file import load_project, save_project
from tests.correcting.projects import box, edit, edit_palette, labels, project_for
from tests.files import photo, save, write_pairs

STORED = np.zeros((20, 30), np.uint8)
STORED[2:10, 3:12], STORED[12:18, 3:12], STORED[4:16, 18:28], STORED[0, :] = 1, 1, 2, 255


@pytest.fixture
def work(tmp_path):
    return project_for(write_pairs(tmp_path / "data", {"a": STORED, "b": STORED[::-1]}), value_255="ignore")


def changed(window, index, mask=STORED):
    expected = mask.copy()
    expected[window] = index
    return expected


def test_painting_counts_only_the_pixels_that_change(work):
    assert edit(work, "a", Paint(box(5, 0, 8, 6), 1)) == 9
    assert np.array_equal(labels(work, "a"), changed(np.s_[5:8, :6], 1))
    assert np.array_equal(labels(work, "b"), STORED[::-1])


def test_painting_over_one_class(work):
    edit(work, "a", Paint(box(0, 0, 20, 30), 0, over=2))
    assert np.array_equal(labels(work, "a"), changed(STORED == 2, 0))


@pytest.mark.parametrize("back", [Erase(box(0, 0, 20, 30)), Paint(box(3, 4, 6, 8), 1)])
def test_a_mask_that_is_as_stored_again_has_no_correction(work, back):
    edit(work, "a", Paint(box(3, 4, 6, 8), 2))
    edit(work, "a", back)
    assert not load_project(work).corrections.masks


def test_a_fill_stays_in_its_region_and_sees_earlier_paint(work):
    edit(work, "a", Fill(3, 4, 2))
    assert np.array_equal(labels(work, "a"), changed(np.s_[2:10, 3:12], 2))
    edit(work, "a", Paint(box(5, 12, 6, 18), 2))
    assert edit(work, "a", Fill(15, 27, 255)) == 72 + 6 + 120
    assert edit(work, "a", Fill(20, 0, 1)) == 0


def test_a_value_without_a_class_can_be_filled(work):
    edit_palette(work, lambda palette: edits.remove(palette, [1, 2]))
    edit(work, "a", Fill(3, 4, 0))
    edit_palette(work, lambda palette: edits.add_value(edits.add_value(palette, 1), 2))
    assert np.array_equal(labels(work, "a"), changed(np.s_[2:10, 3:12], 0))


@pytest.mark.parametrize(
    ("move", "moved"),
    [
        (Move(2), np.fliplr),
        (Move(4), np.flipud),
        (Move(down=-2, right=3), lambda mask: np.pad(mask, ((0, 2), (3, 0)), "edge")[2:, :-3]),
    ],
)
def test_a_move_takes_the_paint_along_and_the_eraser_shows_the_moved_mask(work, move, moved):
    edit(work, "a", Paint(box(3, 4, 6, 8), 2))
    edit(work, "a", MoveMask(move))
    assert np.array_equal(labels(work, "a"), moved(changed(np.s_[3:6, 4:8], 2)))
    edit(work, "a", Erase(box(0, 0, 20, 30)))
    assert np.array_equal(labels(work, "a"), moved(STORED))


def test_transposing_mends_a_mask_of_the_wrong_shape(tmp_path):
    root = write_pairs(tmp_path / "data", {"a": STORED, "b": STORED})
    save(root / "masks" / "a.png", STORED.T)
    work = project_for(root, value_255="ignore")
    assert "size-mismatch" in [finding.code for finding in inspector.check(work)]
    edit(work, "a", MoveMask(Move(5)))
    assert np.array_equal(labels(work, "a"), STORED)
    assert "size-mismatch" not in [finding.code for finding in inspector.check(work)]


def test_swapping_and_inverting(work):
    edit(work, "a", Swap(1, 2))
    assert np.array_equal(labels(work, "a"), changed(STORED == 1, 2, changed(STORED == 2, 1)))
    with pytest.raises(inspector.DataError, match=r"b\.png holds 3"):
        edit(work, "b", Invert())
    edit_palette(work, lambda palette: edits.merge(palette, [1, 2], 1))
    edit(work, "b", Invert())
    assert np.array_equal(labels(work, "b"), np.where(STORED == 255, 255, STORED == 0)[::-1])


def test_specks_go_but_ignored_pixels_and_thin_lines_stay(tmp_path):
    clean = STORED.copy()
    clean[19, 0] = 255
    clean[np.arange(12, 18), np.arange(12, 18)] = 2
    specked = clean.copy()
    specked[5, 5:7], specked[11, 0], specked[8:10, 20:22], specked[8, 20] = 0, 2, 1, 0
    work = project_for(write_pairs(tmp_path / "data", {"a": specked}), value_255="ignore")
    assert edit(work, "a", RemoveSpecks(4)) == 7
    assert np.array_equal(labels(work, "a"), clean)


@pytest.mark.parametrize("seed", range(5))
def test_only_small_regions_change_and_none_is_left(seed):
    label = pytest.importorskip("skimage.measure").label
    rng = np.random.default_rng(seed)
    mask = np.where(rng.random((40, 40)) < 0.15, rng.integers(0, 4, (40, 40)), np.arange(40) // 10).astype(np.uint8)

    def is_small(picture):
        regions = label(picture, background=-1, connectivity=2)
        return np.bincount(regions.ravel())[regions] <= 3

    cleaned = without_specks(mask, 3, np.ones(4, bool), np.ones(4, bool))
    assert np.array_equal(cleaned[~is_small(mask)], mask[~is_small(mask)])
    assert is_small(mask).any()
    assert not is_small(cleaned).any()


def test_a_repair_leaves_painted_pixels_alone_and_a_fill_sees_through_noise(tmp_path):
    truth = np.zeros((64, 64), np.uint8)
    truth[10:45, 13:50] = 1
    for name in "abc":
        save(tmp_path / "data" / "images" / f"{name}.png", photo((64, 64)))
        save(tmp_path / "data" / "masks" / f"{name}.jpg", Image.fromarray(truth * 255), quality=60)
    work = project_for(tmp_path / "data")
    edit(work, "a", Paint(box(20, 20, 21, 21), 0))
    edit(work, "b", Fill(20, 20, 0))
    edit(work, "c", Invert())
    save_project(load_project(work).changed({"export.unmapped": "repair"}), work)
    assert np.array_equal(labels(work, "a"), changed((20, 20), 0, truth))
    assert not labels(work, "b").any()
    assert np.array_equal(labels(work, "c"), 1 - truth)

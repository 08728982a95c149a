"""Masks that do not lie on their images, in a check and in a review without a model."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

import inspector
from inspector.alignment.fit import fit_of, working_size
from inspector.scanning import scan_dataset, with_decoded_images
from inspector.work import Work
from tests.files import cli, photo, read, save, write_pairs
from tests.reviewing.planting import shifted
from tests.reviewing.scenes import SIZE, scene, write_scenes

CODES = ("misplaced-mask", "foreign-mask", "inverted-mask")
DAMAGE = {3: lambda mask: shifted(mask, 5, -12), 8: np.fliplr, 14: lambda _: scene(99)[1]}


def warnings(root):
    return [
        (own.code, sorted(Path(file).stem for file in own.files)) for own in inspector.check(root) if own.code in CODES
    ]


def suspects(review):
    return {Path(sample.image).stem: sample.suspects[0] for sample in review.suspect_samples}


@pytest.mark.parametrize("size", [(160, 160), (144, 216)])
@pytest.mark.parametrize("method", Image.Transpose)
def test_the_move_undoes_each_of_pillows_flips_and_turns(method, size):
    image, mask = scene(1, size)
    stored = np.asarray(Image.fromarray(mask).transpose(method))
    assert np.array_equal(fit_of(image, stored, working_size(size, 65_000)).move.applied(stored, size), mask)


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(-15, 15), st.integers(-15, 15))
def test_the_move_undoes_any_shift_within_a_pixel(seed, down, right):
    image, mask = scene(seed)
    move = fit_of(image, shifted(mask, down, right), working_size(SIZE, 65_000)).move
    assert move.orientation == 1
    assert max(abs(move.down + down), abs(move.right + right)) <= 1


@pytest.mark.parametrize(
    "converted",
    [
        lambda image: image[..., 0],
        lambda image: image.astype(np.uint16) * 200,
        lambda image: np.dstack([image, image]),
        lambda image: image * 1e-9,
    ],
)
def test_any_type_of_image_has_edges(converted):
    image, mask = scene(2)
    assert fit_of(converted(image), np.flipud(mask), working_size(SIZE, 10_000)).move.orientation == 4


def test_a_blank_image_or_mask_has_no_fit():
    (image, mask), size = scene(0), working_size(SIZE, 10_000)
    assert (fit_of(np.zeros_like(image), mask, size), fit_of(image, np.zeros_like(mask), size)) == (None, None)


def test_a_check_warns_of_exactly_the_misplaced_masks(tmp_path):
    assert warnings(write_scenes(tmp_path / "clean")) == []
    root = write_scenes(tmp_path / "damaged", damage=DAMAGE)
    assert sorted(warnings(root)) == [("foreign-mask", ["14"]), ("misplaced-mask", ["03"]), ("misplaced-mask", ["08"])]
    assert not any(remedy.safe for own in inspector.check(root) if own.code in CODES for remedy in own.remedies)


def test_a_fix_mirrors_a_mask_back_and_the_warning_goes(tmp_path):
    root, work = write_scenes(tmp_path / "data", damage={8: np.fliplr}), tmp_path / "work" / "work.inspector"
    assert inspector.fix(root, work, codes=["misplaced-mask"], dry_run=True)[0].effect == "Corrects 1 mask."
    assert not work.parent.exists()
    inspector.fix(root, work, codes=["misplaced-mask"])
    assert (warnings(work), [own.code for own in inspector.check(work).fixed]) == ([], ["misplaced-mask"])
    inspector.export(work, tmp_path / "out")
    assert np.array_equal(read(next((tmp_path / "out/masks").rglob("08.png"))), scene(8)[1])


def test_the_cache_notices_a_mended_mask_though_its_image_is_unchanged(tmp_path):
    root = write_scenes(tmp_path, damage={8: np.fliplr})
    assert warnings(root) == [("misplaced-mask", ["08"])]
    save(root / "masks/08.png", scene(8)[1])
    assert warnings(root) == []


def test_the_windows_two_passes_measure_what_a_check_does(tmp_path):
    dataset, work = inspector.open(write_scenes(tmp_path, 4)), Work(cache=False)
    scans = scan_dataset(dataset, work, decode_images=True), with_decoded_images(scan_dataset(dataset, work), work)
    at_once, in_turn = ([image.fit.tolist() for image in scan.images] for scan in scans)
    assert at_once == in_turn
    assert all(at_once)


def test_a_review_names_the_moves(tmp_path):
    found = suspects(inspector.review(write_scenes(tmp_path, damage=DAMAGE), model="none"))
    assert {name: own.kind for name, own in found.items()} == {"03": "shifted", "08": "mirrored", "14": "foreign"}
    for number in (3, 8):
        mended = found[f"{number:02}"].proposal(read(tmp_path / f"masks/{number:02}.png"))
        assert np.mean(mended == scene(number)[1]) > 0.99


@pytest.mark.parametrize(
    ("damage", "words"), [(np.flipud, "mirror it top to bottom"), (lambda mask: shifted(mask, 0, 10), "pixels left")]
)
def test_a_fault_that_all_masks_share_is_said_once(tmp_path, damage, words):
    root = write_scenes(tmp_path, 10, dict.fromkeys(range(10), damage))
    (finding,), review = (
        [own for own in inspector.check(root) if own.code in CODES],
        inspector.review(root, model="none"),
    )
    assert (len(finding.files), len(review.suspect_samples)) == (10, 10)
    assert not any(remedy.exclude for remedy in finding.remedies)
    assert words in finding.message
    assert words in review.notes[-1]


def test_masks_that_follow_no_edges_accuse_no_single_one(tmp_path):
    root = write_pairs(tmp_path, {f"{number:02}": scene(number)[1] for number in range(12)})
    review = inspector.review(root, model="none")
    assert (warnings(root), review.suspect_samples) == ([], [])
    assert "paired with the wrong images" in review.notes[-1]


def test_ignored_outlines_are_no_fault_and_hide_none(tmp_path):
    def outlined(mask):
        return np.where(ndimage.maximum_filter(mask, 5) != ndimage.minimum_filter(mask, 5), np.uint8(255), mask)

    damage = dict.fromkeys(range(12), outlined) | {5: lambda mask: np.fliplr(outlined(mask))}
    root = write_scenes(tmp_path, 12, damage)
    assert {name: own.kind for name, own in suspects(inspector.review(root, model="none")).items()} == {
        "05": "mirrored"
    }
    assert [files for _, files in warnings(root)] == [["05"]]


def test_a_partly_annotated_mask_is_not_foreign(tmp_path):
    damage = dict.fromkeys(range(3), lambda mask: np.where(np.arange(SIZE[1]) < 60, mask, np.uint8(255)))
    assert suspects(inspector.review(write_scenes(tmp_path, 10, damage), model="none")) == {}


@pytest.mark.parametrize("gap", [-9999, -3.4e38, np.nan])
def test_no_data_hides_no_edges(tmp_path, gap):
    root = write_scenes(tmp_path, 10, {1: np.fliplr})
    for number in range(10):
        image = scene(number)[0][..., 0].astype(np.float32)
        image[:20, :30] = gap if number < 3 else image[:20, :30]
        (root / f"images/{number:02}.png").unlink()
        save(root / f"images/{number:02}.tif", image)
    assert {name: own.kind for name, own in suspects(inspector.review(root, model="none")).items()} == {
        "01": "mirrored"
    }
    assert warnings(root) == [("misplaced-mask", ["01"])]


def test_a_sample_that_nothing_could_test_is_not_called_clean(tmp_path):
    review = inspector.review(write_scenes(tmp_path, 8, {2: np.zeros_like}), model="none")
    assert (review.summary, Path(review.samples[-1].image).stem) == ("0 of 7 samples suspect, and 1 not judged", "02")


def test_masks_at_another_scale_are_tested_too(tmp_path):
    damage = dict.fromkeys(range(8), lambda mask: mask[::2, ::2]) | {2: lambda mask: np.flipud(mask[::2, ::2])}
    assert list(suspects(inspector.review(write_scenes(tmp_path, 8, damage), model="none"))) == ["02"]


def test_the_command_lists_every_sample_once_and_the_unusable_ones_last(tmp_path):
    root = write_scenes(tmp_path / "data", 10, {8: np.fliplr})
    (root / "masks/01.png").write_bytes(b"")
    (root / "images/02.png").write_bytes((root / "images/02.png").read_bytes()[:900])
    status, answer = cli("review", root, "--model", "none", "--html", tmp_path / "review.html")
    names = [Path(sample["image"]).stem for sample in answer["samples"]]
    assert (status, sorted(names), names[0], names[-2:]) == (0, [f"{n:02}" for n in range(10)], "08", ["01", "02"])
    assert (
        answer["samples"][0]["suspects"][0].items() >= {"box": [0, 0, *SIZE], "given": None, "proposed": None}.items()
    )
    assert "01.png" in answer["samples"][-2]["skipped"]
    assert "02.png" in answer["samples"][-1]["skipped"]
    assert (answer["model"], "No model" in answer["notes"][0]) == (None, True)
    assert "mirrored" in (tmp_path / "review.html").read_text()


def write_discs(root, radii, inverted=()):
    rows, columns = np.ogrid[:48, :48]
    discs = [np.hypot(rows - 22 - number % 5, columns - 24) < radius for number, radius in enumerate(radii)]
    images = {f"{at:02}": photo((48, 48), at) // 3 + np.uint8(150) * disc[..., None] for at, disc in enumerate(discs)}
    return write_pairs(root, {f"{at:02}": np.uint8(disc != (at in inverted)) for at, disc in enumerate(discs)}, images)


@pytest.mark.parametrize("inverted", [(4,), (0, 7, 19), range(1, 20, 3)])
def test_inverted_masks_are_named(tmp_path, inverted):
    root = write_discs(tmp_path / "data", [6 + number % 9 for number in range(20)], inverted)
    assert warnings(root) == [("inverted-mask", [f"{number:02}" for number in inverted])]
    inspector.fix(root, work := tmp_path / "work.inspector", codes=["inverted-mask"])
    assert warnings(work) == []


def test_a_very_large_object_is_not_inverted(tmp_path):
    assert warnings(write_discs(tmp_path, [8] * 19 + [29])) == []


def test_tiles_with_any_share_of_a_class_are_not_inverted(tmp_path):
    widths = [2, 3, 3, 4, 4, 5, 5, 6, 8, 9, 10, 12, 14, 18, 22, 26, 30, 36, 42, 46]
    masks = {f"{at:02}": np.tile(np.uint8(np.arange(48) < width), (48, 1)) for at, width in enumerate(widths)}
    assert warnings(write_pairs(tmp_path, masks)) == []


def test_kitti_has_no_misplaced_mask_until_one_is_shifted(real_data, tmp_path):
    masks = tmp_path / "masks"
    for path in (real_data / "kitti/training/semantic").iterdir():
        save(masks / path.name, shifted(read(path), 0, 40) if path.stem == "000017_10" else read(path))
    assert warnings(inspector.open(real_data / "kitti/training/image_2", masks)) == [("misplaced-mask", ["000017_10"])]

"""Copies, frames and tiles in two splits are found and told apart, and what only looks like them is left alone."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import inspector
from inspector.scanning.related import Relatives
from inspector.scanning.related.names import without_marks
from inspector.scanning.related.neighbors import nearest_pairs
from tests.files import cli, save
from tests.findings.planting import CHANGES, KINDS, image_of, pan, scene, scrambled


@pytest.fixture
def random():
    return np.random.default_rng(7)


def write(root, images):
    for name, image in images.items():
        save(root / f"{name}.png", image)
    return root


def leaks(data):
    return [finding for finding in inspector.check(data, workers=1) if finding.code == "split-leak"]


def verdicts(data):
    return [(one.relation, one.severity, one.is_guess) for one in leaks(data)]


def stems(paths):
    return {Path(path).stem for path in paths}


def unrelated(random, count=12):
    return {f"{'train' if at % 3 else 'val'}/{scrambled(random)}": scene(random) for at in range(count)}


def alternating(images, name):
    return {f"{('train', 'val')[at % 2]}/{name.format(at)}": image for at, image in enumerate(images)}


def with_mirrored_copy(root, random):
    image = scene(random)
    return write(root, unrelated(random) | {"train/a": image, "val/b": CHANGES["hflip"](image, random)})


@pytest.mark.parametrize("turn", Image.Transpose)
@pytest.mark.parametrize("size", [(96, 96), (210, 64)])
def test_a_turned_copy_is_an_error_whatever_its_name(tmp_path, random, turn, size):
    image = scene(random, size)
    save(tmp_path / "val/b.jpg", image.transpose(turn), quality=85)
    (leak,) = leaks(write(tmp_path, unrelated(random) | {"train/a": image}))
    assert (leak.relation, leak.severity, leak.is_guess) == ("augmented", "error", False)
    assert [[Path(path).stem for path in group] for group in leak.groups] == [["b", "a"]]
    assert (stems(leak.remedies[0].exclude), leak.remedies[0].safe) == ({"a"}, False)


@pytest.mark.parametrize("mark", CHANGES)
def test_a_copy_whose_name_tells_is_found(tmp_path, random, mark):
    image = scene(random)
    (leak,) = leaks(
        write(tmp_path, unrelated(random) | {"train/a": image, f"val/a_{mark}": CHANGES[mark](image, random)})
    )
    assert (stems(leak.files), leak.relation) == ({"a", f"a_{mark}"}, "augmented")


@pytest.mark.parametrize("mark", ["rot10", "rot30", "noise", "blur", "dark", "flip_bright", "zoom90", "flip_zoom90"])
def test_a_copy_is_found_by_its_content_alone(tmp_path, random, mark):
    image = scene(random)
    (leak,) = leaks(write(tmp_path, unrelated(random) | {"train/a": image, "val/b": CHANGES[mark](image, random)}))
    assert stems(leak.files) == {"a", "b"}


def test_copies_within_one_split_are_no_leak(tmp_path, random):
    image = scene(random)
    assert not leaks(write(tmp_path, unrelated(random) | {"val/a": image, "val/a_flip": image.rotate(180)}))


def test_the_same_image_is_told_from_a_neighboring_frame(tmp_path, random):
    image, frames = scene(random), alternating(pan(random, 8, 2), "{:04}")
    same, neighbors = leaks(write(tmp_path, frames | {"train/a": image, "val/b": image}))
    assert (same.relation, same.severity, stems(same.files)) == ("same", "error", {"a", "b"})
    assert (neighbors.relation, neighbors.severity, stems(neighbors.files)) == ("frame", "warning", stems(frames))


def test_numbered_tiles_are_a_guess_without_a_fix(tmp_path, random):
    view = scene(random, (96 * 6, 96 * 4))
    tiles = [view.crop((x, y, x + 96, y + 96)) for y in range(0, view.height, 96) for x in range(0, view.width, 96)]
    (leak,) = leaks(write(tmp_path, alternating(tiles, "part{}")))
    assert (leak.relation, leak.severity, leak.is_guess, leak.remedies) == ("source", "warning", True, ())
    assert "guess" in leak.message
    assert len(leak.files) >= 20


@pytest.mark.parametrize("name", ["patient7_{}", "scan3_slice_{}", "walk_mp4-{}_jpg.rf.ab{}", "map2_x{}_y0"])
def test_names_alone_are_a_guess(tmp_path, random, name):
    images = {f"{split}/{name.format(at, at)}": scene(random) for at, split in enumerate(("train", "val"))}
    assert verdicts(write(tmp_path, unrelated(random) | images)) == [("source", "warning", True)]


def test_two_uploads_of_one_name_are_only_a_note(tmp_path, random):
    images = {"train/1_jpg.rf.5d41": scene(random), "val/1_jpg.rf.9c02": scene(random)}
    assert verdicts(write(tmp_path, unrelated(random) | images)) == [("augmented", "note", True)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["{:04}", "frame_{}", "cam2_{}"])
def test_unrelated_numbered_images_raise_nothing(tmp_path, random, kind, name):
    assert not leaks(write(tmp_path, alternating([KINDS[kind](random) for _ in range(60)], name)))


def test_images_that_are_sorted_by_kind_are_no_recordings(tmp_path, random):
    images = [draw(random) for draw in KINDS.values() for _ in range(20)]
    assert not leaks(write(tmp_path, alternating(images, "{:03}")))


@pytest.mark.parametrize("name", ["apple_rot_{}", "leaf_gray{}", "field_aug_{}", "case_{}", "scale_{}"])
def test_a_word_that_may_be_a_mark_makes_no_copies(tmp_path, random, name):
    """The true copy in train must not vouch for the others."""
    image, images = scene(random), alternating([scene(random) for _ in range(20)], name)
    assert not leaks(write(tmp_path, images | {"train/a": image, "train/a_flip": image.rotate(180)}))


def test_slices_with_a_mark_in_their_name_are_frames_and_no_copies(tmp_path, random):
    data = write(tmp_path, alternating(pan(random, 8, 1), "ct_contrast_{:03}"))
    assert verdicts(data) == [("frame", "warning", True)]


def test_splits_that_are_numbered_on_their_own_share_nothing(tmp_path, random):
    for split in ("train", "val"):
        write(tmp_path, {f"{split}/video1_{at}": frame for at, frame in enumerate(pan(random, 8, 2))})
    assert not leaks(tmp_path)


def test_blank_broken_and_tiny_images_do_no_harm(tmp_path, random):
    odd = {"train/b": image_of(np.zeros((9, 9))), "val/b_flip": image_of(np.zeros((9, 9)))}
    with_mirrored_copy(
        write(tmp_path, odd | {"train/c1": scene(random, (1, 3)), "val/c2": scene(random, (2, 1))}), random
    )
    (tmp_path / "val/a_flip.png").write_bytes(b"\x89PNG broken")
    assert verdicts(tmp_path) == [("augmented", "error", False)]


def test_the_fix_ends_the_leak_and_leaves_val_whole(tmp_path, random):
    data, project = with_mirrored_copy(tmp_path / "data", random), tmp_path / "fixed.inspector"
    assert cli("fix", data, "-o", project, "--code", "split-leak")[0] == 0
    assert not leaks(project)
    assert inspector.check(project).context.dataset.splits == {"train": 8, "val": 5}


def test_the_command_and_the_page_tell_what_kind_of_leak_it_is(tmp_path, random):
    status, answer = cli("check", with_mirrored_copy(tmp_path / "data", random), "--html", tmp_path / "report.html")
    assert (status, [(one["relation"], one["guess"]) for one in answer["findings"]]) == (1, [("augmented", False)])
    assert "An image and its augmented copy" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("stem", "original"),
    [
        ("Cat_FLIP", "cat"),
        ("aug_0_cat_rot90", "cat"),
        ("12flip", "12"),
        ("cat_jpg.rf.5d41", "cat"),
        ("cat - Copy", "cat"),
        ("carrot", "carrot"),
        ("august_3", "august_3"),
        ("flip", "flip"),
    ],
)
def test_marks_are_taken_off_names(stem, original):
    assert without_marks(stem) == original


def test_the_index_finds_nearly_all_twins_among_thousands(random):
    spectra = random.normal(size=(4000, 8, 16))
    pairs = nearest_pairs(np.vstack([spectra, spectra[:200] + random.normal(0, 0.05, (200, 8, 16))]), 3)
    assert len({(at, 4000 + at) for at in range(200)} & set(map(tuple, pairs.tolist()))) >= 195
    assert len(pairs) <= 3 * 4200


def test_real_photos_of_different_things_have_no_relatives(real_data):
    for name in ("hymenoptera", "drive", "kvasir-seg", "roboflow-small"):
        relatives = inspector.check(real_data / name).context.whole.relatives
        assert relatives == Relatives(), name

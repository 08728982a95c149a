"""New splits keep each recording and each image's augmented copies whole, and say so."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import inspector
from tests.exporting.samples import manifest
from tests.files import stripes, write_pairs
from tests.findings.planting import CHANGES, pan, scene, scrambled


def export(tmp_path, images, **options):
    """Returns the result, and the split of each name according to the manifest."""
    masks = {name: stripes([0, 1], image.size[::-1]) for name, image in images.items()}
    result = inspector.export(write_pairs(tmp_path / "in", masks, images), tmp_path / "out", workers=1, **options)
    return result, {Path(row["source_image"]).stem: row["split"] for row in manifest(result.out)}


def recording(random, name):
    frames = pan(random, random.integers(8, 13), random.integers(1, 12))
    return {f"{name}_{at:03}": frame for at, frame in enumerate(frames)}


def family(random):
    """An image with some copies that only their content gives away, and some that only their names may."""
    name, image = scrambled(random), scene(random)
    named = {f"{name}_{mark}": CHANGES[mark](image, random) for mark in random.choice(list(CHANGES), 2)}
    unnamed = {
        scrambled(random): CHANGES[mark](image, random) for mark in random.choice(["hflip", "vflip", "rot90"], 2)
    }
    return {name: image} | named | unnamed


@pytest.mark.parametrize("seed", range(8))
def test_new_splits_never_part_a_planted_group(tmp_path, seed):
    random = np.random.default_rng(seed)
    groups = [recording(random, f"v{at}") for at in range(random.integers(2, 5))]
    groups += [family(random) for _ in range(5)] + [{scrambled(random): scene(random)} for _ in range(8)]
    images = {name: image for group in groups for name, image in group.items()}
    shares = str(random.choice(["50/50", "70/30", "60/20/20"]))
    result, places = export(tmp_path, images, make_splits=shares, seed=seed)
    assert [len({places[name] for name in group}) for group in groups] == [1] * len(groups)
    assert len(set(places.values())) == len(shares.split("/"))
    assert "mirrored, turned or retouched copies" in " ".join(result.notes)
    assert "split-leak" not in [finding.code for finding in inspector.check(result.out)]


@pytest.mark.parametrize("groups", ["folders", "none"])
def test_a_guess_is_told_and_can_be_turned_off_but_copies_stay_together(tmp_path, groups):
    random = np.random.default_rng(0)
    images = {f"patient{at % 4}_{scrambled(random)}": scene(random) for at in range(24)}
    image = scene(random)
    result, places = export(tmp_path, images | {"a": image, "b": image.rotate(90)}, make_splits="50/50", groups=groups)
    splits = defaultdict(set)
    for name in images:
        splits[name.split("_")[0]].add(places[name])
    assert all(len(own) == 1 for own in splits.values()) == (groups == "folders")
    assert ("24 samples seem to come from 4 sources" in " ".join(result.notes)) == (groups == "folders")
    assert places["a"] == places["b"]


def test_a_single_source_is_divided_with_a_warning(tmp_path):
    random = np.random.default_rng(0)
    result, _ = export(tmp_path, {f"video1_{at}": scene(random) for at in range(10)}, make_splits="80/20")
    assert result.splits == {"train": 8, "val": 2}
    assert [(one.code, one.relation, one.is_guess) for one in result.findings] == [("split-leak", "source", True)]


def test_a_mirrored_copy_of_a_kept_test_image_is_left_out(tmp_path):
    random = np.random.default_rng(0)
    images = {f"train/{scrambled(random)}": scene(random) for _ in range(5)}
    image = scene(random)
    images |= {"test/a": image, "train/b": CHANGES["hflip"](image, random)}
    places = export(tmp_path, images, make_splits="80/20", from_train=True)[1]
    assert (places["a"], "b" in places, len(places)) == ("test", False, 6)


def test_nothing_is_left_out_on_a_guess(tmp_path):
    random = np.random.default_rng(0)
    images = {f"train/{scrambled(random)}": scene(random) for _ in range(5)}
    images |= {"test/a": scene(random), "train/a_aug1": scene(random)}
    result, places = export(tmp_path, images, make_splits="80/20", from_train=True)
    assert len(places) == 7
    assert [one.is_guess for one in result.findings if one.code == "split-leak"] == [True]

import csv
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest

import inspector
from inspector.exporting.planning.allotment import allot
from tests.files import photo, save, stripes, write_pairs

SHARES = np.array([0.8, 0.1, 0.1])
MASK = stripes([0, 1])


def split(data, **options):
    """The splits that each source image went to, and the notes."""
    out = data.parent / "out"
    result = inspector.export(data, out, overwrite=True, **{"make_splits": (80, 10, 10)} | options)
    places = defaultdict(set)
    for row in csv.DictReader((out / "manifest.csv").read_text().splitlines()):
        places[Path(row["source_image"]).relative_to(data).as_posix()].add(row["split"])
    assert all(len(own) == 1 for own in places.values())
    return {image: own.pop() for image, own in places.items()}, " ".join(result.notes)


def sizes(places, part=""):
    counts = Counter(place for image, place in places.items() if part in image)
    return [counts["train"], counts["val"], counts["test"]]


def test_splits_are_seeded_sized_and_stratified(tmp_path):
    masks = {f"usual{n}": MASK for n in range(87)} | {f"tenth{n}": stripes([0, 1, 2]) for n in range(10)}
    data = write_pairs(tmp_path / "in", masks | {f"rare{n}": stripes([0, 3]) for n in range(3)})
    first, again, other = (split(data, seed=seed)[0] for seed in (0, 0, 1))
    assert first == again != other
    for places in (first, other):
        assert [sizes(places, part) for part in ("", "tenth", "rare")] == [[80, 10, 10], [8, 1, 1], [1, 1, 1]]


@pytest.mark.parametrize("seed", range(20))
def test_overlapping_classes_reach_every_split(seed):
    holds = np.random.default_rng(seed).random((200, 7)) < [1, 0.6, 0.3, 0.1, 0.05, 0.03, 0.01]
    places = allot([[n] for n in range(200)], *np.nonzero(holds), SHARES, seed)
    assert np.bincount(places).tolist() == [160, 20, 20]
    for holders in holds.T:
        assert len(set(places[holders])) == min(3, holders.sum())
        assert not holders.any() or 0 in places[holders]


def test_the_seed_matters_when_all_groups_differ_in_size():
    groups = [group.tolist() for group in np.split(np.arange(590), np.cumsum(range(20, 39)))]
    results = [allot(groups, np.arange(590), np.zeros(590, int), SHARES, seed) for seed in range(5)]
    assert len({places.tobytes() for places in results}) == 5
    assert all(np.abs(np.bincount(places) / 590 - SHARES).max() < 0.04 for places in results)


def test_class_folders_are_stratified_and_no_groups(tmp_path):
    for seed, label in enumerate(["ant"] * 30 + ["bee"] * 10 + ["fly"] * 10):
        save(tmp_path / f"in/{label}/{seed}.png", photo(seed=seed))
    places, _ = split(tmp_path / "in")
    assert [sizes(places, label) for label in ("ant", "bee", "fly")] == [[24, 3, 3], [8, 1, 1], [8, 1, 1]]


def test_duplicates_and_tiles_stay_together(tmp_path):
    images = {f"g{n}_{copy}": photo(seed=n) for n in range(10) for copy in range(2)}
    data = write_pairs(tmp_path / "in", dict.fromkeys(images, MASK), images)
    places, _ = split(data, size=(12, 12), fit="tile", groups="none")
    assert all(2 in sizes(places, f"g{n}_") for n in range(10))
    assert sizes(places) == [16, 2, 2]


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("TCGA_{p}/TCGA_{p}_{n}.tif", "TCGA_{p}/TCGA_{p}_{n}_mask.tif"),
        ("images/{p}/{n}.png", "masks/{p}/{n}.png"),
        ("{p}/images/{n}.png", "{p}/masks/{n}.png"),
        ("images/{p}/visit{n}/{p}_{n}.png", "masks/{p}/visit{n}/{p}_{n}.png"),
        ("images/Training_{p}/{n}.png", "masks/Training_{p}/{n}.png"),
        ("{label}/{p}/{n}.png", None),
    ],
)
def test_a_patient_stays_in_one_split(tmp_path, image, mask):
    for patient, n in np.ndindex(10, 3):
        names = {"p": f"p{patient}", "n": n, "label": ["benign", "malignant"][patient % 2]}
        save(tmp_path / "in" / image.format(**names), photo(seed=patient * 3 + n))
        if mask:
            save(tmp_path / "in" / mask.format(**names), MASK)
    places, notes = split(tmp_path / "in")
    assert all(3 in sizes(places, f"p{patient}") for patient in range(10))
    assert sizes(places) == [24, 3, 3]
    assert "--groups none" in notes


@pytest.mark.parametrize("folder", ["{split}", "{split}2017", "sample{n}"])
def test_folders_for_a_split_or_one_sample_are_no_groups(tmp_path, folder):
    for n in range(20):
        write_pairs(tmp_path / "in" / folder.format(n=n, split=["train", "val", "test"][n % 3]), {f"s{n}": MASK})
    places, notes = split(tmp_path / "in")
    assert sizes(places) == [16, 2, 2]
    assert "subfolder" not in notes


def test_too_few_folders_are_parted_with_a_warning(tmp_path):
    data = write_pairs(tmp_path / "in", {f"p{n % 2}/{n}": MASK for n in range(20)})
    places, notes = split(data)
    assert sizes(places) == [16, 2, 2]
    assert "too few" in notes
    assert 10 in sizes(split(data, make_splits=(50, 50))[0], "p0")


def test_folders_of_masks_by_class_are_stratified(tmp_path):
    labels = {"normal": 0, "benign": 1, "malignant": 2}
    masks = {f"{name}/{name}{n}": stripes([0, label]) for name, label in labels.items() for n in range(10)}
    places, _ = split(write_pairs(tmp_path / "in", masks))
    assert [sizes(places, name) for name in labels] == [[8, 1, 1]] * 3


def test_near_duplicates_are_named_as_such(tmp_path):
    scene = photo((96, 136), seed=99)
    frames = {"frame_1": scene[:, :128], "frame_2": scene[:, 2:130]}
    images = {f"other_{seed}": photo((96, 128), seed) for seed in range(8)} | frames
    data = write_pairs(tmp_path / "data", dict.fromkeys(images, stripes([0, 1], (96, 128))), images)
    notes = inspector.export(data, tmp_path / "out", make_splits="80/20", dry_run=True).notes
    (note,) = (note for note in notes if "duplicates" in note)
    assert note.startswith("2 images are near-duplicates")
    assert "frame_1, frame_2." in note

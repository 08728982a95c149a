"""Draws whole datasets, exports them, and reads each sample's identity back from the exported pixels.

`INSPECTOR_TEST_CASES=5000` draws more than the usual 200.
"""

import csv
import os
import random
import shutil
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import inspector
from tests.files import photo, read, save
from tests.trust.layouts import draw_pairs
from tests.trust.storage import SCHEMES, forms_for, save_as

CASES = int(os.environ.get("INSPECTOR_TEST_CASES", "200"))
SIZE = (32, 40)
BITS = 8
LOST_SHARE = 0.1


@dataclass
class Drawn:
    root: Path
    scheme: str
    classes: dict = field(default_factory=dict)
    """For the identity of each sample that kept both files, its true classes."""
    splits: dict = field(default_factory=dict)
    is_ambiguous: bool = False


def identity_in(bits):
    return sum(int(bit) << at for at, bit in enumerate(bits))


def image_for(identity):
    pixels = photo(SIZE, identity)
    for at in range(BITS):
        pixels[:8, 5 * at : 5 * at + 5] = 235 if identity >> at & 1 else 20
    return pixels


def classes_for(identity, count, draw):
    """The top rows spell the identity in 0 and one other class. Below lie patches, on a background of 0."""
    present = list(range(1, count)) if draw.random() < 0.7 else draw.sample(range(1, count), 1)
    classes = np.zeros(SIZE, np.uint8)
    for at in range(BITS):
        classes[2:6, 5 * at : 5 * at + 5] = present[0] * (identity >> at & 1)
    for at, index in enumerate(present):
        top = draw.randint(10, 20)
        classes[top : top + draw.randint(6, 10), 3 + 12 * at : 12 + 12 * at] = index
    return classes


def draw_dataset(root, seed):
    draw = random.Random(seed)
    pairs, lists = draw_pairs(draw)
    drawn = Drawn(root, draw.choice(list(SCHEMES)))
    looks, extension = np.array(SCHEMES[drawn.scheme], np.uint8), draw.choice([".jpg", ".png", ".tif"])
    odd_share = draw.choice([0, 0.2, 1])
    for identity, pair in enumerate(pairs, 1):
        has_image, has_mask = (draw.random() >= LOST_SHARE for _ in range(2))
        classes = classes_for(identity, len(looks), draw)
        if has_image:
            save(root / (pair.image + extension), image_for(identity))
        if has_mask:
            forms = forms_for(drawn.scheme, looks[classes])
            form = draw.choice(forms) if draw.random() < odd_share else forms[0]
            save_as(form, looks[classes], root / pair.mask)
            # Nothing but black and white, among masks that hold both 1 and 255.
            drawn.is_ambiguous |= drawn.scheme == "void" and set(np.unique(classes)) == {0, 3} and form != "gray"
        if has_image and has_mask:
            drawn.classes[identity], drawn.splits[identity] = classes, pair.split
    for name, text in lists.items():
        (root / name).write_text(text, "utf-8")
    if draw.random() < 0.3:
        save(root / "docs/figure.png", photo(SIZE))
        save(root / ".cache/old.png", photo(SIZE))
        (root / "docs/boxes.xml").write_text("<annotation/>")
    return drawn


def faults_of(drawn, out):
    """Exports the dataset. Returns what is wrong with the result, and whether a question was asked."""
    export = inspector.export(drawn.root, out, workers=1, cache=False)
    with (out / "manifest.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    faults, found, indices = [], set(), defaultdict(set)
    for row in rows:
        image, mask = read(out / row["image"]), read(out / row["mask"])
        identity = identity_in(image[4, 2::5, 0] > 128)
        if identity != identity_in(mask[3, 2::5] != mask[-1, -1]):
            faults.append(f"{row['source_image']} got {row['source_mask']}")
            continue
        found.add(identity)
        if (row["split"] or None) != drawn.splits[identity]:
            faults.append(f"{row['source_image']} went to {row['split']!r}")
        for index in np.unique(drawn.classes[identity]).tolist():
            indices[index].update(np.unique(mask[drawn.classes[identity] == index]).tolist())
    if lost := drawn.classes.keys() - found:
        faults.append(f"{len(lost)} of {len(drawn.classes)} pairs were not found")
    if dict(indices) != expected_indices(drawn.scheme, sorted(indices)):
        faults.append(f"the classes of {drawn.scheme} became {dict(indices)}")
    used = [row[column] for row in rows for column in ("source_image", "source_mask")]
    unused = [path for group in export.to_json()["unused"] for path in group["files"]]
    on_disk = [str(path) for path in drawn.root.rglob("*") if path.is_file() and path.suffix != ".txt"]
    if sorted(path for path in used + unused if not path.endswith(".txt")) != sorted(on_disk):
        faults.append("the files do not add up")
    return faults, [decision for decision in export.decisions if not decision.sure]


def expected_indices(scheme, present):
    if scheme in ("indices", "void", "zero-one"):
        return {index: {SCHEMES[scheme][index]} for index in present}
    return {index: {rank} for rank, index in enumerate(sorted(present, key=SCHEMES[scheme].__getitem__))}


def test_no_wrong_pair_no_wrong_class_no_lost_file_and_few_questions(tmp_path):
    wrong, asked, unambiguous = {}, 0, 0
    for seed in range(CASES):
        drawn = draw_dataset(tmp_path / "case/in", seed)
        faults, questions = faults_of(drawn, tmp_path / "case/out")
        if faults and not (drawn.is_ambiguous and questions):
            wrong[seed] = faults[:3]
        unambiguous += not drawn.is_ambiguous
        asked += bool(questions) and not drawn.is_ambiguous
        shutil.rmtree(tmp_path / "case")
    print(f"{asked} of {unambiguous} unambiguous datasets ask a question")
    assert wrong == {}
    assert asked < 0.05 * unambiguous

"""Measures what snapping does to a review's proposals for planted errors.

Run it as `python -m tests.benchmarks.snapping [FOLDER ...]`. Each folder has `images` and `masks` of class indices,
with 255 for void. Without one, KITTI is used.
"""

import os
import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

import inspector
from inspector.inspection import Inspection
from inspector.project.model import Project
from inspector.scanning import scan_dataset
from inspector.segmenting import Segmenter, snapped
from inspector.work import Work
from inspector.work.torch_process import TorchProcess
from tests.reviewing.planting import plant
from tests.segmenting.clicking import iou

SEED = 3000  # Tuning used others.
SHARE = 0.2


def found_errors(images, masks, seed, scratch, torch):
    """Yields the image's path, the labels, the truth and the first suspect, where that names the damage rightly."""
    paths = [Path(sample.mask) for sample in inspector.open(images, masks).samples]
    truths = [np.asarray(Image.open(path)) for path in paths]
    copies = shutil.copytree(masks, Path(tempfile.mkdtemp(dir=scratch), "masks"))
    planted = plant(truths, seed, SHARE, ("relabel", "drop"))
    for position, error in planted.items():
        (path := copies / paths[position].name).unlink()
        Image.fromarray(error.mask).save(path)
    dataset = inspector.open(images, copies, value_255="ignore")
    inspection = Inspection.of(scan_dataset(dataset, Work()), Project(dataset.source))
    suspects = {sample.image: sample.suspects for sample in inspection.review(Work(), torch)}
    indices = np.full(256, -1)
    for own in inspection.context.choice.palette.classes:
        indices[own.values[0]] = own.index
    for position, error in planted.items():
        image, labels, truth = dataset.samples[position].image, indices[error.mask], indices[truths[position]]
        for suspect in suspects[image][:1]:
            if suspect.kind in ("missing-object", "wrong-class"):
                changed = suspect.proposal(labels) != labels
                if changed.any() and np.mean(truth[changed] == suspect.proposed) > 0.5:
                    yield image, labels, truth, suspect


def measure(name, errors, segmenter):
    """Prints the IoU of the changed pixels with the damaged ones."""
    kinds = defaultdict(list)
    for image, labels, truth, suspect in errors:
        picture = np.asarray(Image.open(image).convert("RGB"))
        snaps = [snapped(suspect, labels, picture, own).labels for own in (None, segmenter)]
        kinds[suspect.kind].append([iou(own != labels, truth != labels) for own in (suspect.proposal(labels), *snaps)])
    for kind, rows in sorted(kinds.items()):
        rough, *others = np.transpose(rows)
        cells = (f"{own.mean():.3f} ({np.sum(own > rough)} better, {np.sum(own < rough)} worse)" for own in others)
        print(f"| {name} | {kind} | {len(rows)} | {rough.mean():.3f} | {' | '.join(cells)} |", flush=True)


def main(arguments):
    datasets = [(own.name, own / "images", own / "masks") for own in map(Path, arguments)]
    kitti = Path(os.environ.get("INSPECTOR_TEST_DATA", "nowhere")).resolve() / "kitti/training"
    if not datasets and not kitti.is_dir():
        print("Snapping is measured on real data. Set INSPECTOR_TEST_DATA, or name folders.")
        return
    print("\n| Dataset | Suspect | Count | As proposed | Snapped | With the model |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch, closing(TorchProcess()) as torch, closing(Segmenter()) as segmenter:
        os.environ["INSPECTOR_HOME"] = str(Path(scratch, "home"))
        segmenter.download(Work())
        for name, images, masks in datasets or [("KITTI", kitti / "image_2", kitti / "semantic")]:
            measure(name, found_errors(images, masks, SEED, scratch, torch), segmenter)


if __name__ == "__main__":
    main(sys.argv[1:])

"""Measures how many planted errors a review finds, and what it costs.

Run it as `python -m tests.benchmarks.review [quality] [time] [FOLDER ...]`. Each folder has `images` and `masks` of
class indices, with 255 for void. Without one, KITTI is used.
"""

import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from unittest import mock

import numpy as np
from cleanlab.segmentation.rank import get_label_quality_scores
from PIL import Image
from scipy.stats import mannwhitneyu

import inspector
from inspector.dataset.masks.mask import resized
from inspector.inspection import Inspection
from inspector.project.model import Project
from inspector.reviewing.judges import MaskJudge
from inspector.reviewing.models import DEFAULT_MODEL
from inspector.reviewing.run.encoder import Encoder
from inspector.reviewing.run.fetching import fetch
from inspector.reviewing.subjects import subjects_of
from inspector.scanning import scan_dataset
from inspector.work import Work
from inspector.work.torch_process import TorchProcess
from tests.benchmarks.timing import HEAD, INSPECTOR, Row, medians, run
from tests.reviewing.planting import PLACE_ERRORS, REGION_ERRORS, VOID, plant

SEEDS = range(2000, 2010)  # None of these was used in tuning.
TOP = 0.15
WITHOUT_FITS = """
import os
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The command sets this before NumPy loads.
from inspector import cli
from inspector.scanning import facts
facts._fit = lambda *_: facts._NOTHING
cli.main()
"""
PLACE_KINDS = ("shifted", "mirrored", "transposed", "turned", "foreign")


def inspection_of(images, masks):
    dataset = inspector.open(images, masks, value_255="ignore")
    return Inspection.of(scan_dataset(dataset, Work()), Project(dataset.source))


def softmin(judge, subject, belief):
    """Returns cleanlab's doubt about a mask, from the review's own probabilities."""
    labels = resized(judge.context.labeler.labels(subject.sample).indices, belief.probabilities.shape[1:])
    known = np.isin(labels, judge.classes)
    positions, probabilities = np.searchsorted(judge.classes, labels[known]), belief.probabilities[:, known]
    return 1 - get_label_quality_scores(positions[None, None], probabilities[None, :, None], verbose=False)[0][0]


def reviewed(inspection, torch):
    """Returns the review, and the softmin of each image."""
    doubts, judged = {}, MaskJudge.suspects

    def also_by_cleanlab(judge, subject, belief):
        doubts[subject.sample.image] = softmin(judge, subject, belief)
        return judged(judge, subject, belief)

    with mock.patch.object(MaskJudge, "suspects", also_by_cleanlab):
        return inspection.review(Work(), torch), doubts


def count_ranking(totals, method, scores, planted):
    clean = [score for position, score in enumerate(scores) if position not in planted]
    top = set(np.argsort(scores)[::-1][: round(TOP * len(scores))].tolist())
    for position, error in planted.items():
        for kind in (error.kind, "all"):
            totals[method, kind, "auroc"] += mannwhitneyu([scores[position]], clean).statistic / len(clean)
            totals[method, kind, "found"] += position in top
    return top


def is_named_rightly(suspect, given, truth, to_stored):
    """Says whether most of the suspect region is damaged, and had the proposed class."""
    if suspect.area is None:
        return False
    region = suspect.area.pixels(truth.shape) & (given == to_stored[suspect.given])
    return np.mean(truth[region] == to_stored[suspect.proposed]) > 0.5


def count_seed(totals, inspection, truths, planted, torch):
    review, doubts = reviewed(inspection, torch)
    ranked = {sample.image: sample for sample in review}
    samples = [ranked[sample.image] for sample in inspection.context.dataset.samples]
    to_stored = {own.index: own.values[0] for own in inspection.context.choice.palette.classes}
    count_ranking(totals, "softmin", [doubts.get(sample.image, 0) for sample in samples], planted)
    top = count_ranking(totals, "review", [sample.score for sample in samples], planted)
    for position, sample in enumerate(samples):
        kind = planted[position].kind if position in planted else "clean"
        totals.update([kind, "all"] if position in planted else [kind])
        totals[kind, "suspect"] += bool(sample.suspects)
        totals[kind, "misplaced"] += any(suspect.kind in PLACE_KINDS for suspect in sample.suspects)
        if kind in REGION_ERRORS and position in top:
            totals["regions found"] += 1
            totals["regions right"] += any(
                is_named_rightly(suspect, planted[position].mask, truths[position], to_stored)
                for suspect in sample.suspects[:1]
            )


def quality(name, images, masks, scratch):
    paths, totals = [sample.mask for sample in inspector.open(images, masks).samples], Counter()
    truths = [np.asarray(Image.open(path)) for path in paths]
    assert all(truth.ndim == 2 and truth.max() <= VOID for truth in truths), "The masks must hold class indices."
    with closing(TorchProcess()) as torch:
        for seed in SEEDS:
            copies, planted = shutil.copytree(masks, scratch / f"{name}-{seed}"), plant(truths, seed)
            for position, error in planted.items():
                (path := copies / Path(paths[position]).name).unlink()
                Image.fromarray(error.mask).save(path)
            count_seed(totals, inspection_of(images, copies), truths, planted, torch)
    print(f"\n| {name}, {len(truths)} pairs | Planted | Review | Softmin |\n|---|---|---|---|")
    for kind in (*REGION_ERRORS, *PLACE_ERRORS, "all"):
        cells = (
            " / ".join(f"{totals[method, kind, measure] / max(1, totals[kind]):.3f}" for measure in ("auroc", "found"))
            for method in ("review", "softmin")
        )
        print(f"| {kind} | {totals[kind]} | {' | '.join(cells)} |")
    misplaced = sum(totals[kind, "misplaced"] for kind in PLACE_ERRORS) / sum(totals[kind] for kind in PLACE_ERRORS)
    print(f"Shifted, mirrored and foreign masks named as misplaced: {misplaced:.1%}")
    print(f"Clean masks named so: {totals['clean', 'misplaced'] / totals['clean']:.2%}")
    print(f"Clean masks called suspect at all: {totals['clean', 'suspect'] / totals['clean']:.1%}")
    print(f"Region and class right: {totals['regions right']} of {totals['regions found']}", flush=True)


def bare_seconds(images, masks):
    """Times the model alone, on tensors that are ready, with one image on each core."""
    import torch

    encoder, subjects = Encoder(fetch(DEFAULT_MODEL)), subjects_of(inspection_of(images, masks).context)
    tensors = [encoder.tensor(own, encoder.grid(own.size, 512)).to(encoder.device, encoder.dtype) for own in subjects]
    torch.set_num_threads(1)
    started = time.perf_counter()
    with ThreadPoolExecutor(Work().threads) as pool:
        list(pool.map(torch.inference_mode()(lambda tensor: encoder.model(tensor).pooler_output.cpu()), tensors))
    return time.perf_counter() - started


def speed(name, images, masks, scratch):
    bare, copies = bare_seconds(images, masks), shutil.copytree(masks, scratch / f"{name}-timed")
    command, against = (*INSPECTOR, "review", images, "--masks", copies), "The model's forward passes"
    print(f"\n{HEAD}\n{Row(f'{name}, cold', run(command, scratch).seconds, against, bare, 1.8)}")
    print(Row("Again", run(command, scratch, warm=True).seconds, against, bare, 0.6))
    os.utime(next(copies.iterdir()))
    print(Row("After a change to a mask", run(command, scratch, warm=True).seconds, against, bare, 0.6))
    check = ("check", images, "--masks", masks)
    with_fits, without = medians([(*INSPECTOR, *check), ("-c", WITHOUT_FITS, *check)], scratch, 9)
    print(Row("Cold `check`", with_fits, "The same without the border test", without, 1.25), flush=True)


def main(arguments):
    sections = {"quality": quality, "time": speed}
    datasets = [(own.name, own / "images", own / "masks") for own in map(Path, arguments) if own.name not in sections]
    kitti = Path(os.environ.get("INSPECTOR_TEST_DATA", "nowhere")).resolve() / "kitti/training"
    if not datasets and not kitti.is_dir():
        print("The review is measured on real data. Set INSPECTOR_TEST_DATA, or name folders.")
        return
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["INSPECTOR_HOME"] = str(Path(scratch, "home"))
        for dataset in datasets or [("KITTI", kitti / "image_2", kitti / "semantic")]:
            for section in [name for name in sections if name in arguments] or sections:
                sections[section](*dataset, Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])

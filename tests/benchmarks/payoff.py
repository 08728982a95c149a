"""Measures whether correcting masks pays: one small model is trained on clean, damaged and corrected labels.

Run it as `python -m tests.benchmarks.payoff [SEED ...]`, with INSPECTOR_TEST_DATA set. The reviewer is simulated.
"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from scipy.stats import ttest_rel
from torch import nn
from torch.nn import functional

import inspector
from inspector.correcting.applying import Edited, corrections_folder, stored_edit
from inspector.correcting.draft import Draft
from inspector.correcting.edits import MoveMask
from inspector.correcting.paints import Paints
from inspector.dataset.patches.runs import Runs
from inspector.project.file import save_project
from inspector.reviewing.proposals import Proposal, labels_of
from inspector.segmenting.snapping import snapped
from tests.correcting.projects import inspection_of, project_for
from tests.reviewing.planting import VOID, plant

SEEDS = range(3000, 3005)
CLASSES, SIZE = 19, (64, 208)
STEPS, BATCH = 1000, 8
DAMAGED_SHARE = 0.2
LEAST_RIGHT = 0.8
"""The simulated reviewer accepts a proposal if this share of the pixels that it changes get their true class."""
FOLDERS = ("images", "masks")
CITYSCAPES = inspector.Palette.preset("cityscapes")
WAYS = ("clean", "damaged", "corrected")


class SmallUNet(nn.Module):
    def __init__(self, widths=(16, 32, 64, 64)):
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(layer(before, width, stride=2), layer(width, width))
            for before, width in pairwise((3, *widths))
        )
        self.up = nn.ModuleList(layer(deep + width, width) for width, deep in pairwise(widths))
        self.head = nn.Conv2d(widths[0], CLASSES, 1)

    def forward(self, images):
        skips = [images]
        for stage in self.down:
            skips.append(stage(skips[-1]))
        features = skips.pop()
        for stage in reversed(self.up):
            skip = skips.pop()
            features = stage(torch.cat([functional.interpolate(features, skip.shape[2:]), skip], 1))
        return functional.interpolate(self.head(features), images.shape[2:], mode="bilinear")


def layer(before, after, stride=1):
    return nn.Sequential(nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU())


def tensors_of(data, out):
    """Exports the data at the model's size, and reads that back."""
    inspector.export(data, out, size=SIZE, fit="stretch")
    images, masks = ([np.asarray(Image.open(path)) for path in sorted((out / own).rglob("*.*"))] for own in FOLDERS)
    return torch.tensor(np.stack(images)).permute(0, 3, 1, 2) / 127.5 - 1, torch.tensor(np.stack(masks)).long()


def trained(images, masks, seed):
    """The seed fixes the first weights, the batches and the flips, so that only the labels differ between the ways."""
    torch.manual_seed(seed)
    model = SmallUNet().to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=STEPS)
    for _ in range(STEPS):
        chosen, flips = torch.randperm(len(images))[:BATCH], [-1] if torch.rand(1) < 0.5 else []
        batch = images[chosen].flip(flips).contiguous(memory_format=torch.channels_last)
        loss = functional.cross_entropy(model(batch), masks[chosen].flip(flips), ignore_index=VOID)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return model.eval()


@torch.inference_mode()
def mean_iou(model, images, masks):
    """Averages over the classes that the labels hold."""
    predicted, truth = model(images).argmax(1)[masks != VOID], masks[masks != VOID]
    confusion = torch.bincount(truth * CLASSES + predicted, minlength=CLASSES**2).reshape(CLASSES, CLASSES)
    unions = confusion.sum(0) + confusion.sum(1) - confusion.diag()
    return float((confusion.diag() / unions)[confusion.sum(1) > 0].mean())


def truth_of(image):
    return CITYSCAPES.to_indices(image.parents[1] / "semantic_rgb" / f"{image.stem}.png")


def written(folder, images, masks):
    """Writes a dataset, and returns a project that takes its numbers as they are."""
    for own in FOLDERS:
        (folder / "data" / own).mkdir(parents=True)
    for image, mask in zip(images, masks, strict=True):
        shutil.copy2(image, folder / "data/images")
        Image.fromarray(mask).save(folder / "data/masks" / f"{image.stem}.png", compress_level=1)
    classes = (replace(label, values=(label.index,)) for label in CITYSCAPES.classes)
    return project_for(folder / "data", inspector.Palette.of(classes, [VOID]))


def is_confirmed(before, after, truth):
    changed = before != after
    return changed.any() and np.mean(after[changed] == truth[changed]) >= LEAST_RIGHT


def correct(project, truths, totals):
    """Goes through the review's queue, and accepts the proposals that the truth confirms. It paints nothing."""
    inspection = inspection_of(project)
    dataset, paints = inspection.scan.dataset, Paints.of(inspection.context)
    folder, edited = corrections_folder(project, dataset), {}
    for ranked in inspector.review(project).suspect_samples:
        (position,) = dataset.positions([ranked.image])
        sample = dataset.samples[position]
        draft = reviewed = Draft.of(sample, paints)
        for suspect in ranked.suspects:
            totals["suspects"] += 1
            if suspect.move:
                change = MoveMask(suspect.move, suspect.box[2:])
            elif found := snapped(suspect, labels_of(reviewed), np.asarray(Image.open(sample.image))):
                change = Runs.of(found.labels)
            else:
                continue
            proposed = Proposal(reviewed, change).applied(draft)
            if is_confirmed(labels_of(draft), labels_of(proposed), truths[position]):
                totals["accepted"] += 1
                draft = proposed
        edited[dataset.sample_keys[position]] = stored_edit(reviewed, draft, folder)
        totals["looked at"] += 1
    save_project(inspection.with_edited(Edited(paints, edited)).project, project)


def measure(seed, images, truths, clean, held_out, scratch, totals):
    """Returns the held-out mean IoU of each way."""
    planted = plant(truths, seed, DAMAGED_SHARE)
    project = written(scratch, images, [planted[at].mask if at in planted else own for at, own in enumerate(truths)])
    sets = {"clean": clean, "damaged": tensors_of(project, scratch / "damaged")}
    correct(project, truths, totals)
    sets["corrected"] = tensors_of(project, scratch / "corrected")
    for way, (_, masks) in sets.items():
        totals[way] += float((masks != clean[1]).float().mean())
    return [mean_iou(trained(*sets[way], seed), *held_out) for way in WAYS]


def report(results, totals):
    """The ways of one seed share all but their labels, so they are compared seed by seed."""
    count, scores = len(results), 100 * np.array(results)
    print(f"| Mean | {' | '.join(f'{score:.1f}' for score in scores.mean(axis=0))} |")
    print(f"| Wrong pixels | {' | '.join(f'{totals[way] / count:.2%}' for way in WAYS)} |")
    for first, second in ((1, 0), (2, 1), (2, 0)) if count > 1 else ():
        test = ttest_rel(scores[:, first], scores[:, second])
        low, high = test.confidence_interval()
        gain = np.mean(scores[:, first] - scores[:, second])
        print(f"{WAYS[first]} - {WAYS[second]}: {gain:+.1f} points, 95% interval {low:+.1f} to {high:+.1f}")
    print(", ".join(f"{name}: {totals[name] / count:.0f}" for name in ("looked at", "suspects", "accepted")))


def main(seeds):
    kitti = Path(os.environ.get("INSPECTOR_TEST_DATA", "nowhere")).resolve() / "kitti/training"
    if not kitti.is_dir():
        print("The payoff is measured on KITTI. Set INSPECTOR_TEST_DATA.")
        return
    paths = sorted((kitti / "image_2").iterdir())
    held = [path for at, path in enumerate(paths) if at // 10 % 5 == 4]  # Neighbors are often frames of one drive.
    images = [path for path in paths if path not in held]
    truths, held_truths = ([truth_of(path) for path in own] for own in (images, held))
    with tempfile.TemporaryDirectory() as folder:
        scratch, results, totals = Path(folder), [], Counter()
        os.environ["INSPECTOR_HOME"] = str(scratch / "home")
        clean = tensors_of(written(scratch / "clean", images, truths), scratch / "clean/out")
        held_out = tensors_of(written(scratch / "held", held, held_truths), scratch / "held/out")
        print(f"\n| Seed | {' | '.join(WAYS)} |\n|---|---|---|---|")
        for seed in seeds:
            results.append(measure(seed, images, truths, clean, held_out, scratch / str(seed), totals))
            print(f"| {seed} | {' | '.join(f'{100 * score:.1f}' for score in results[-1])} |", flush=True)
        report(results, totals)


if __name__ == "__main__":
    main([int(seed) for seed in sys.argv[1:]] or SEEDS)

"""Damages real masks, and counts the wrong pixels that the nearest color and the repair leave."""

import os
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from inspector.basics import values
from tests.noise.damage import blurred, compressed, judge, mask_of, palette_of, repaired, resized

MASKS = 10
DATASETS = {"KITTI": "kitti/training/semantic_rgb/*.png", "CamVid": "camvid/*/*_L.png", "Dubai": "dubai/*/masks/*.png"}
# The damage, whether its file is lossy, and the scale. The truth of a resized mask is its nearest-neighbor resize.
DAMAGES = {
    "JPEG 85": (compressed, True, 1),
    "3 x 3 blur": (blurred, False, 1),
    "bilinear x 1.37": (lambda pixels: resized(pixels, 1.37), False, 1.37),
    "bilinear x 0.7": (lambda pixels: resized(pixels, 0.7), False, 0.7),
    "bilinear x 1.5": (lambda pixels: resized(pixels, 1.5), False, 1.5),
}


def load(root, dataset, count=MASKS):
    """The colors of the whole dataset, and the labels of evenly spaced masks."""
    paths = sorted(root.glob(DATASETS[dataset]))
    colors = sorted({color for path in paths for _, color in Image.open(path).convert("RGB").getcolors()})
    masks = [mask_of(np.array(Image.open(path).convert("RGB"))) for path in paths[:: len(paths) // count][:count]]
    codes = values.pack_colors(np.array([(*color, 255) for color in colors]))
    return colors, [mask.paint(np.searchsorted(codes, mask.entries).astype(np.uint8)) for mask in masks]


def nearest_color(mask, colors):
    return mask.paint(((values.colors_of(mask.entries)[:, None, :3] - colors) ** 2).sum(axis=2).argmin(axis=1))


def measure(colors, truths, damage):
    change, lossy, scale = DAMAGES[damage]
    masks = [mask_of(change(np.array(colors, np.uint8)[truth]), lossy) for truth in truths]
    verdict, totals = judge(masks), Counter()
    for mask, truth in zip(masks, truths, strict=True):
        started = time.perf_counter()
        result = repaired(mask, palette_of(colors), verdict)
        totals["seconds"] += (time.perf_counter() - started) / len(masks)
        totals["unresolved"] += len(result.unresolved)
        truth_here = resized(truth, scale, "NEAREST")
        totals["kept"] += 0 if lossy else int(((result.labels != truth_here) & ~result.changed).sum())
        for method, labels in (("nearest", nearest_color(mask, colors)), ("repair", result.labels)):
            totals[method, "wrong"] += int((labels != truth_here).sum())
            totals[method, "foreign"] += int((~np.isin(labels, np.unique(truth))).sum())
    return totals


def compared(totals, what):
    nearest, ours = totals["nearest", what], totals["repair", what]
    return f"{nearest:,} | {ours:,} ({ours / max(1, nearest):.2%})"


def main(root, datasets):
    print("| Masks | Damage | Wrong: nearest | Wrong: repair | Foreign: nearest | Foreign: repair | Kept | Time |")
    print("|---" * 8 + "|")
    for dataset in datasets:
        colors, truths = load(root, dataset)
        for damage in DAMAGES:
            totals = measure(colors, truths, damage)
            figures = f"{compared(totals, 'wrong')} | {compared(totals, 'foreign')} | {totals['kept']:,}"
            print(f"| {dataset} | {damage} | {figures} | {totals['seconds']:.2f} s |", flush=True)


if __name__ == "__main__":
    if not os.environ.get("INSPECTOR_TEST_DATA"):
        sys.exit("This needs real datasets: set INSPECTOR_TEST_DATA.")
    main(Path(os.environ["INSPECTOR_TEST_DATA"]), sys.argv[1:] or DATASETS)

"""The window against bare Qt, and the window at scale. Each scene runs in the real program, as a process of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from inspector.dataset.decoding import png
from tests.benchmarks.timing import Row, medians, small_pairs, spelled, street_scenes

ROUNDS = 7
START, SCENES = (Path(__file__).with_name(f"window_{name}.py") for name in ("start", "scenes"))


def rows(scratch):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _, images, masks = street_scenes(scratch)
    ours, empty = medians(([START, images, "--masks", masks], [START]), scratch, ROUNDS)
    yield Row("Start to the first painted window", ours, "An empty window with a pyqtgraph view", empty, most=1.5)
    large = large_scenes(scratch / "large", images, masks)
    edit, step = play("edit", large, scratch), play("step", large, scratch)
    yield Row("Palette edit to repaint, 1024 x 2048", edit["ours"], "A pyqtgraph table swap", edit["bare"], most=2.5)
    yield Row("Next sample to repaint, 1024 x 2048", step["ours"], "Decoding that pair", step["bare"], most=0.5)
    huge = blocky_pairs(scratch / "ten-thousand", 1, 10_000)
    for size, folder in (("1024 x 2048", large), ("10,000 x 10,000", huge)):
        brush = play("brush", folder, scratch)
        for zoom in ("whole", "1:1"):
            ours, bare = brush[f"ours {zoom}"], brush[f"bare {zoom}"]
            yield Row(f"Brush move to repaint, {size}, {zoom}", ours, "Repainting its rectangles", bare, most=2)
        yield _figure(f"End of a stroke to the next one's first paint, {size}", spelled(brush["release"]))


def scale_rows(scratch):
    """Figures that have nothing to be compared with."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    many = scratch / "pairs-100000"
    for work, seconds in play("pauses", many if many.exists() else small_pairs(many, 100_000), scratch).items():
        yield _figure(f"Longest pause with 100,000 samples: {work}", spelled(seconds))
    for work, seconds in play("grid", many, scratch).items():
        yield _figure(f"Longest pause in a grid of 100,000 samples: {work}", spelled(seconds))
    for work, seconds in play("compare", predicted_pairs(scratch / "predicted", 100_000), scratch).items():
        yield _figure(f"Longest pause with 100,000 predictions of 150 classes: {work}", spelled(seconds))
    for changes, megabytes in play("memory", blocky_pairs(scratch / "blocks", 700, 500), scratch).items():
        yield _figure(f"Memory after {int(changes):,} sample changes", f"{megabytes:,.0f} MB")
    edit = play("edit", many_classes(scratch / "classes", 5000), scratch)
    yield _figure("Palette edit to repaint, 5,000 classes", spelled(edit["ours"]))
    for work, seconds in play("pan", blocky_pairs(scratch / "huge", 1, 20_000), scratch).items():
        yield _figure(f"Panning a 20,000 x 20,000 pair: {work}", spelled(seconds))


def play(scene, folder, scratch, *options):
    """The scene's figures, from a start without cache or earlier work."""
    shutil.rmtree(scratch / "home", ignore_errors=True)
    environment = os.environ | {"INSPECTOR_HOME": str(scratch / "home")}
    command = [sys.executable, SCENES, scene, folder, *options]
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def large_scenes(root, images, masks, count=24):
    for name, folder, method in (("images", images, "BICUBIC"), ("masks", masks, "NEAREST")):
        (root / name).mkdir(parents=True)
        for path in sorted(folder.iterdir())[:count]:
            with Image.open(path) as picture:
                resized = picture.convert("RGB").resize((2048, 1024), Image.Resampling[method])
            _write(root / name / f"{path.stem}.png", np.asarray(resized))
    return root


def many_classes(root, count):
    """Eight pairs, whose masks each hold all classes."""
    random = np.random.default_rng(0)
    for number in range(8):
        labels = random.permutation(count).astype(np.uint16).reshape(50, -1).repeat(10, 0).repeat(10, 1)
        _write(root / f"masks/{number}.png", labels)
        _write(root / f"images/{number}.png", random.integers(0, 255, (*labels.shape, 3), np.uint8))
    return root


def predicted_pairs(root, count):
    """Small pairs with 150 classes. Beside them lie predictions, in which a quarter of the blocks is wrong."""
    random = np.random.default_rng(0)
    folders = (root / "images", root / "masks", root.with_name(f"{root.name}-predictions"))
    for folder in folders:
        folder.mkdir(parents=True)
    for number in range(count):
        labels, others = random.integers(0, 150, (2, 4, 4), np.uint8)
        predicted = np.where(random.random((4, 4)) < 0.25, others, labels)
        for folder, blocks in zip(
            folders, (random.integers(0, 255, (4, 4, 3), np.uint8), labels, predicted), strict=True
        ):
            (folder / f"s{number:07}.png").write_bytes(png.encode(blocks.repeat(8, 0).repeat(8, 1)))
    return root


def blocky_pairs(root, count, side):
    random = np.random.default_rng(0)
    for number in range(count):
        for name, shape, top in (("images", (50, 50, 3), 255), ("masks", (50, 50), 8)):
            blocks = random.integers(0, top, shape, np.uint8)
            _write(root / name / f"{number}.png", blocks.repeat(side // 50, 1).repeat(side // 50, 0))
    return root


def _write(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(png.encode(pixels))


def _figure(work, figure):
    return f"| {work} | {figure} | | | | |"

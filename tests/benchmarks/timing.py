"""What the benchmarks share: their data, whole processes timed side by side, and the table."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from inspector.dataset.decoding import png
from inspector.demo import write_demo

INSPECTOR = ("-m", "inspector")


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    """The peak of the process and its children together."""


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    against: str
    theirs: float
    most: float | None = None
    """The target, as the most times the other's time."""
    faster: float | None = None
    """The target, as the least times faster."""

    def __str__(self):
        if self.faster:
            ratio, target = self.theirs / self.ours, self.faster
            result, is_met = f"{ratio:.1f} times faster", ratio >= target
        else:
            ratio, target = self.ours / self.theirs, self.most
            result, is_met = f"{ratio:.2f} times", ratio <= target
        cells = (self.work, spelled(self.ours), self.against, spelled(self.theirs), result)
        return f"| {' | '.join(cells)} | {target:g}, {'met' if is_met else 'missed'} |"


HEAD = "| Work | Time | Against | Time | Result | Target |\n|---|---|---|---|---|---|"


def spelled(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def street_scenes(scratch):
    """The name, image folder and mask folder of KITTI, or else of as many generated pairs of its size."""
    kitti = Path(os.environ.get("INSPECTOR_TEST_DATA", "nowhere")).resolve() / "kitti/training"
    if kitti.is_dir():
        return "KITTI", kitti / "image_2", kitti / "semantic_rgb"
    folders = (scratch / "scenes/images", scratch / "scenes/masks")
    if not folders[0].exists():
        demo = write_demo(scratch / "demo")
        for folder, suffix in zip(folders, ("jpg", "png"), strict=True):
            folder.mkdir(parents=True)
            sources = sorted((demo / folder.name).iterdir())
            for number in range(200):
                with Image.open(sources[number % len(sources)]) as picture:
                    resized = picture.convert("RGB").resize((1242, 375), Image.Resampling.NEAREST)
                resized.save(folder / f"{number:06}.{suffix}")
    return "generated street scenes", *folders


def small_pairs(root, count, side=32):
    """Writes different square pairs with five classes."""
    if root.exists():
        return root
    random = np.random.default_rng(0)
    for folder, shape, top in (("images", (8, 8, 3), 255), ("masks", (4, 4), 5)):
        (root / folder).mkdir(parents=True)
        for number in range(count):
            blocks = random.integers(0, top, shape, np.uint8)
            pixels = blocks.repeat(side // shape[0], 0).repeat(side // shape[0], 1)
            (root / folder / f"s{number:07}.png").write_bytes(png.encode(pixels))
    return root


def run(arguments, scratch, warm=False, watch_memory=False, python=sys.executable):
    """Cold means without our cache, though the files are in the system's."""
    for leftover in ("out",) if warm else ("out", "home"):
        shutil.rmtree(scratch / leftover, ignore_errors=True)
    environment = os.environ | {"INSPECTOR_HOME": str(scratch / "home")}
    with (scratch / "errors").open("w+") as errors:
        started, peak = time.perf_counter(), 0
        command = [python, *map(str, arguments)]
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=errors)
        while watch_memory and process.poll() is None:
            peak = max(peak, _resident_bytes(process.pid))
            time.sleep(0.1)
        status, seconds = process.wait(), time.perf_counter() - started
        errors.seek(0)
        if status > 1 or "Traceback" in (text := errors.read()) or text.startswith("Error"):
            sys.exit(f"{command} failed:\n{(scratch / 'errors').read_text()}")
    return Run(seconds, peak / 2**20)


def medians(commands, scratch, rounds, python=sys.executable):
    """In turns, so that a slow minute hits all alike."""
    times = [[run(command, scratch, python=python).seconds for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def _resident_bytes(pid):
    import psutil

    try:
        process = psutil.Process(pid)
        return sum(member.memory_info().rss for member in (process, *process.children()))
    except psutil.Error:
        return 0

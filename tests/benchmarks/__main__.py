"""Times whole processes side by side. `make bench` runs it."""

import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import inspector
from inspector.demo import write_demo

ROUNDS = 9
DECODE = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
from PIL import Image
paths = [os.path.join(folder, name) for folder in sys.argv[1:] for name in os.listdir(folder)]
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    list(pool.map(lambda path: bool(Image.open(path).load()), paths))
"""


def folders(scratch):
    kitti = Path(os.environ.get("INSPECTOR_TEST_DATA", "nowhere")) / "kitti/training"
    if kitti.is_dir():
        return "KITTI", kitti / "image_2", kitti / "semantic_rgb"
    demo = write_demo(scratch / "demo")
    return "the demo, which is too small to outweigh the start-up", demo / "images", demo / "masks"


def seconds(arguments, scratch):
    """Cold: without our cache, though the files are in the system's."""
    for leftover in ("out", "home"):
        shutil.rmtree(scratch / leftover, ignore_errors=True)
    environment = os.environ | {"INSPECTOR_HOME": str(scratch / "home")}
    started = time.perf_counter()
    result = subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True)
    if result.returncode > 1:
        sys.exit(result.stderr)
    return time.perf_counter() - started


def main(scratch):
    compileall.compile_dir(Path(inspector.__file__).parent, quiet=1)  # As an install does.
    name, images, masks = folders(scratch)
    data = [images, "--masks", masks]
    export = ["export", *data, scratch / "out", "--masks-only", "--palette", "cityscapes"]
    rows = [
        ("scan", ["-m", "inspector", "scan", *data], ["-c", DECODE, masks], 1.5),
        ("export --masks-only", ["-m", "inspector", *export], ["-c", DECODE, masks], 2.5),
        ("check", ["-m", "inspector", "check", *data], ["-c", DECODE, images, masks], 1.5),
    ]
    print(f"On {name}; medians of {ROUNDS} alternating rounds.\n")
    print("| Cold | Time | Decoding with Pillow | Ratio | Target |\n|---|---|---|---|---|")
    for title, ours, bare, target in rows:
        rounds = [(seconds(ours, scratch), seconds(bare, scratch)) for _ in range(ROUNDS)]
        time_ours, time_bare = map(statistics.median, zip(*rounds, strict=True))
        print(f"| `{title}` | {time_ours:.2f} s | {time_bare:.2f} s | {time_ours / time_bare:.2f} | {target} |")


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))

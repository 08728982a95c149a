"""The commands against Datumaro and against a script that only decodes."""

import shutil
import statistics
from pathlib import Path

import inspector
from inspector.palette.formats import write_palette
from tests.benchmarks.timing import INSPECTOR, Row, medians, run, street_scenes
from tests.files import DATUMARO_PYTHON

ROUNDS, SLOW_ROUNDS = 9, 3
DATUMARO = Path(__file__).with_name("datumaro_tasks.py")
DECODE = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
from PIL import Image
paths = [os.path.join(folder, name) for folder in sys.argv[1:] for name in os.listdir(folder)]
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    list(pool.map(lambda path: bool(Image.open(path).load()), paths))
"""


def rows(scratch):
    _, images, masks = street_scenes(scratch)
    data, out = [images, "--masks", masks], scratch / "out"
    export = [*INSPECTOR, "export", *data, out, "--palette", "cityscapes"]
    commands = (
        [*INSPECTOR, "scan", *data],
        [*export, "--masks-only"],
        [*export, "--size", "128x128", "--fit", "stretch"],
        [*INSPECTOR, "check", *data],
        ["-c", DECODE, masks],
        ["-c", DECODE, images, masks],
    )
    scan, convert, resize, check, bare, bare_pairs = medians(commands, scratch, ROUNDS)
    yield Row("Cold `scan`", scan, "Decoding the masks with Pillow", bare, most=1.1)
    yield Row("Cold `export --masks-only`", convert, "Decoding the masks with Pillow", bare, most=1.8)
    yield Row("Cold `check`", check, "Decoding all files with Pillow", bare_pairs, most=1.5)
    yield _warm_scan(scratch, images, masks)
    if DATUMARO_PYTHON.exists():
        folder = _for_datumaro(scratch / "datumaro", images, masks)
        tasks = ([DATUMARO, "count", folder], [DATUMARO, "convert", folder, out], [DATUMARO, "resize", folder, out])
        counting, converting, resizing = medians(tasks, scratch, SLOW_ROUNDS, DATUMARO_PYTHON)
        yield Row("Cold `scan`", scan, "Datumaro's class statistics", counting, faster=15)
        yield Row("Cold `export --masks-only`", convert, "Datumaro's conversion", converting, faster=12)
        yield Row("Cold `export --size 128x128`", resize, "Datumaro's resize", resizing, faster=5)


def _warm_scan(scratch, images, masks):
    for name, folder in (("images", images), ("masks", masks)):
        (scratch / "tenfold" / name).mkdir(parents=True)
        for path in folder.iterdir():
            for copy in range(10):
                shutil.copyfile(path, scratch / "tenfold" / name / f"{copy}_{path.name}")
    command = [*INSPECTOR, "scan", scratch / "tenfold"]
    rounds = [[run(command, scratch, warm).seconds for warm in (False, True)] for _ in range(5)]
    cold, warm = map(statistics.median, zip(*rounds, strict=True))
    return Row("Warm `scan` of 2,000 masks", warm, "The cold one", cold, faster=10)


def _for_datumaro(folder, images, masks):
    for name, source in (("images", images), ("masks", masks)):
        shutil.copytree(source, folder / name, copy_function=shutil.copyfile)
        (folder / name).chmod(0o755)
    write_palette(inspector.scan(folder, cache=False).facts.choose_palette().palette, folder / "dataset_meta.json")
    return folder

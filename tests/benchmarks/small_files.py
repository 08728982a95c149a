"""Times a scan of many small files against a bare process pool, which this file is when it is run."""

import os
import statistics
import sys
from multiprocessing import Pool

import numpy as np
from PIL import Image

ROUNDS = 7


def rows(scratch):
    from tests.benchmarks.timing import INSPECTOR, Row, run, small_pairs  # The bare pool must not import the program.

    folder = small_pairs(scratch / "small", 10_000, side=64)
    scan = [*INSPECTOR, "scan", folder]
    turns = ((scan, False), (scan, True), ([__file__, folder], False))
    times = [[run(command, scratch, warm).seconds for command, warm in turns] for _ in range(ROUNDS)]
    cold, warm, bare = map(statistics.median, zip(*times, strict=True))
    yield Row("Cold `scan` of 10,000 pairs of 64 x 64", cold, "A bare process pool", bare, most=2)
    yield Row("The same, warm", warm, "A bare process pool", bare, most=0.6)


def size_and_counts(name):
    with Image.open(f"{sys.argv[1]}/images/{name}") as image, Image.open(f"{sys.argv[1]}/masks/{name}") as mask:
        return image.size, np.unique(np.asarray(mask), return_counts=True)


if __name__ == "__main__":
    with Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(size_and_counts, os.listdir(f"{sys.argv[1]}/masks"), chunksize=100)

"""This module reads a few images to learn the range of their values, which no header tells."""

from collections import defaultdict

import numpy as np

from inspector.basics.errors import UnreadableFile
from inspector.batches.setup import Setup
from inspector.dataset import Sample
from inspector.work import Work

Span = tuple[float, float]

_MOST_READ = 8


def image_spans(setup: Setup, work: Work) -> dict[str, Span]:
    """Returns the lowest and highest value by stored type. 8-bit images are not read, and count as 0 to 255."""
    if not any(step.type.depends_on_range for step in setup.pipeline.walk()):
        return {}
    by_dtype = defaultdict(list)
    for sample, image, _ in setup.scan:
        if image.header and not image.error and image.header.dtype != "uint8":
            by_dtype[image.header.dtype].append(sample)
    chosen = [(dtype, one) for dtype, own in by_dtype.items() for one in own[:: -(-len(own) // _MOST_READ)]]
    samples, probes = [sample for _, sample in chosen], setup.scan.dataset.probe_files
    results = work.map_once("Reading images", _span_of, samples, lambda sample: sample.image, None, probes)
    spans: dict[str, Span] = {}
    for (dtype, _), span in zip(chosen, results, strict=True):
        if span:
            low, high = spans.get(dtype, span)
            spans[dtype] = (min(low, span[0]), max(high, span[1]))
    return spans


def _span_of(sample: Sample) -> Span | None:
    try:
        raster = sample.image_source.read()
    except UnreadableFile:
        return None
    values = raster.pixels[np.isfinite(raster.pixels) & (raster.pixels != raster.header.no_data)]
    return (float(values.min()), float(values.max())) if values.size else None

"""Damages masks as other tools do, and runs the result through the survey, the verdict and the repair."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from inspector.basics import values
from inspector.dataset.decoding import Header, Raster
from inspector.dataset.decoding.raster import mode_for
from inspector.dataset.masks.mask import Mask
from inspector.dataset.masks.reading_choice import choose_reading
from inspector.noise.evidence import survey
from inspector.noise.verdict import find_noise
from inspector.palette import LabelClass, Match, Palette
from inspector.repair.repairer import repair

COLORS = [(0, 0, 0), (128, 64, 128), (220, 20, 60), (70, 130, 180), (107, 142, 35)]


def shapes(table, seed=0, size=(144, 192)):
    """The labels and the picture of an ellipse for each value, on a background of the first."""
    random, image = np.random.default_rng(seed), Image.new("L", size[::-1])
    for label in range(1, len(table)):
        x, y = np.array([(label - 1) % 2 * 60 + 15, (label - 1) // 2 * 50 + 8]) + random.integers(0, 12, 2)
        ImageDraw.Draw(image).ellipse([x, y, x + 80, y + 64], label)
    return np.array(image), np.array(table, np.uint8)[np.array(image)]


def compressed(pixels, quality=85, format="JPEG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, quality=quality)
    return np.array(Image.open(file))


def blurred(pixels, radius=1):
    return np.array(Image.fromarray(pixels).filter(ImageFilter.BoxBlur(radius)))


def resized(pixels, scale, method="BILINEAR"):
    size = (round(pixels.shape[1] * scale), round(pixels.shape[0] * scale))
    return np.array(Image.fromarray(pixels).resize(size, Image.Resampling[method]))


def mask_of(pixels, lossy=False):
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    header = Header("PNG", *pixels.shape[:2], mode_for(channels), channels, pixels.dtype.name, lossy=lossy)
    return Mask.of(Raster(header, pixels))


def judge(masks):
    """The entries of the masks, their reading, and which are noise."""
    entries, slots = np.unique(np.concatenate([mask.entries for mask in masks]), return_inverse=True)
    samples = np.repeat(np.arange(len(masks)), [len(mask.entries) for mask in masks])
    counts, evidence = np.concatenate([mask.counts for mask in masks]), np.concatenate(list(map(survey, masks)))
    lossy = np.array([mask.header.lossy for mask in masks])[samples]
    reading = choose_reading(entries, np.bincount(slots, counts)).reading
    return entries, reading, find_noise(entries, slots, samples, counts, evidence, lossy, reading)


def classes_and_noise(*masks):
    entries, reading, noise = judge(masks)
    return tuple({*map(values.decode, reading.values(entries)[chosen])} for chosen in (~noise, noise))


def palette_of(table, ignore=()):
    return Palette.of((LabelClass(at, f"class {at}", (9, 9, 9), (value,)) for at, value in enumerate(table)), ignore)


def repaired(mask, palette, verdict=None, **options):
    entries, reading, noise = verdict or judge([mask])
    indices = Match.of(mask.entries, reading, palette).indices
    return repair(mask, indices, noise[np.searchsorted(entries, mask.entries)], reading, palette, **options)

"""Builds small datasets with Pillow, which the product's PNG code does not use."""

import contextlib
import io
import json
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from inspector.cli import run

BLACK, RED, GREEN, BLUE = (0, 0, 0), (200, 0, 0), (0, 200, 0), (0, 0, 200)
DATUMARO_PYTHON = Path(__file__).parents[1] / ".venv-datumaro/bin/python"


def stripes(values, size=(12, 24), dtype=np.uint8):
    """Upright stripes of equal width."""
    row = np.array(values, dtype)[np.arange(size[1]) * len(values) // size[1]]
    return np.repeat(row[None], size[0], axis=0)


def photo(size=(12, 24), seed=0, channels=3):
    """Smooth blobs with grain, different for each seed."""
    random = np.random.default_rng(seed)
    coarse = Image.fromarray(random.integers(20, 235, (6, 6, 3), np.uint8)).resize(size[::-1], Image.Resampling.BICUBIC)
    pixels = (np.asarray(coarse) + random.integers(-6, 7, (*size, 3))).clip(0, 255).astype(np.uint8)
    return {1: pixels[..., 0], 3: pixels, 4: np.dstack([pixels, pixels[..., 0]])}[channels]


def indexed(indices, colors):
    image = Image.fromarray(np.asarray(indices, np.uint8))
    image.putpalette([part for color in colors for part in color] + [0] * 3 * (256 - len(colors)))
    return image


def save(path, picture, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(path, **options)
    return path


def write_pairs(root, masks, images=None):
    for name, mask in masks.items():
        image = (images or {}).get(name)
        size = np.asarray(mask).shape[:2]
        save(root / "images" / f"{name}.png", photo(size, zlib.crc32(name.encode())) if image is None else image)
        save(root / "masks" / f"{name}.png", mask)
    return root


def read(path):
    with Image.open(path) as image:
        return np.array(image)


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def cli(*arguments):
    """The exit status and the JSON of a command."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        status = run([*map(str, arguments), "--json"])
    return status, json.loads(output.getvalue())

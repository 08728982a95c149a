"""Converts and writes one sample."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inspector.dataset.decoding import png, read_header, read_raster
from inspector.dataset.image import picture_of, turned
from inspector.dataset.mask import Mask
from inspector.errors import DataError, UnreadableFile
from inspector.exporting.encoding import encode_image
from inspector.exporting.fitting import Fitting
from inspector.exporting.naming import folder_name
from inspector.exporting.plan import Item, Recipe
from inspector.palette import UNMAPPED, Match
from inspector.values import Array
from inspector.work import MEMORY


@dataclass(frozen=True)
class Written:
    """Paths are relative to the output folder."""

    item: Item
    image: str | None = None
    mask: str | None = None
    fault: UnreadableFile | None = None


def write_sample(item: Item, recipe: Recipe, out: Path) -> Written:
    """The image goes first: the scan read only its header, so it may still turn out to be broken."""
    try:
        with MEMORY.reserve(3 * read_header(item.sample.image).decoded_bytes):
            labels = converted_mask(item, recipe)
            image = None if recipe.settings.masks_only else _write_image(item, recipe, out)
            return Written(item, image, None if labels is None else _write_mask(item, labels, out))
    except UnreadableFile as error:
        if not recipe.settings.skip_broken:
            raise
        return Written(item, fault=error)


def converted_mask(item: Item, recipe: Recipe) -> Array | None:
    if not (path := item.sample.mask):
        return None
    mask, palette, settings = item.mask or Mask.read(path), recipe.palette, recipe.settings
    indices = Match.of(mask.entries, recipe.reading, palette).indices
    if settings.unmapped == "error" and (indices == UNMAPPED).any():
        raise DataError(f"{path} changed after the scan, and now holds a value without a class. Scan again.")
    labels = mask.paint(np.where(indices == UNMAPPED, palette.ignore_index, indices).astype(palette.dtype))
    return Fitting.of(mask.header.size, settings.size, settings.fit).fit_mask(labels, recipe.mask_fill)


def _write_image(item: Item, recipe: Recipe, out: Path) -> str:
    raster = read_raster(item.sample.image)
    pixels = turned(picture_of(raster), item.orientation)
    fitting = Fitting.of(pixels.shape[:2], recipe.settings.size, recipe.settings.fit)
    if fitting.keeps(pixels.shape[:2]) and raster.header.orientation == 1:
        name = _prepared(out, "images", item, Path(item.sample.image).suffix)
        shutil.copyfile(item.sample.image, out / name)
    else:
        extension, content = encode_image(fitting.fit_image(pixels), raster.header)
        name = _prepared(out, "images", item, extension)
        (out / name).write_bytes(content)
    return name


def _write_mask(item: Item, labels: Array, out: Path) -> str:
    name = _prepared(out, "masks", item, ".png")
    (out / name).write_bytes(png.encode(labels))
    try:
        intact = np.array_equal(read_raster(str(out / name)).pixels, labels)
    except UnreadableFile:
        intact = False
    if not intact:
        raise DataError(f"The mask for {item.sample.mask} did not read back as written. Check the disk and try again.")
    return name


def _prepared(out: Path, part: str, item: Item, extension: str) -> str:
    folder = "/".join(filter(None, [part, item.sample.split, item.sample.label and folder_name(item.sample.label)]))
    (out / folder).mkdir(parents=True, exist_ok=True)
    return f"{folder}/{item.name}{extension}"

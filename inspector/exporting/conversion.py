"""Converts and writes one sample."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inspector.dataset.decoding import EXTENSIONS, Header, Raster, png, read_header, read_raster
from inspector.dataset.image import converted, picture_of, turned
from inspector.dataset.mask import Mask
from inspector.errors import DataError, UnreadableFile
from inspector.exporting.encoding import encode_image
from inspector.exporting.fitting import Fitting
from inspector.exporting.masks import Labels, labels_of
from inspector.exporting.plan import Item, Recipe
from inspector.values import Array, spelled
from inspector.wording import listed
from inspector.work import MEMORY


@dataclass(frozen=True)
class Written:
    """Paths are relative to the output folder."""

    item: Item
    image: str | None = None
    mask: str | None = None
    repaired: int = 0
    """How many of the stored mask's pixels repair changed."""
    fault: UnreadableFile | None = None


def write_sample(item: Item, recipe: Recipe, out: Path) -> Written:
    """The image goes first: the scan read only its header, so it may still turn out to be broken."""
    try:
        with MEMORY.reserve(3 * read_header(item.sample.image).decoded_bytes):
            labels = converted_mask(item, recipe)
            image = None if recipe.settings.masks_only else _write_image(item, recipe, out)
            if labels is None:
                return Written(item, image)
            return Written(item, image, _write_mask(item, labels.indices, out), labels.repaired)
    except UnreadableFile as error:
        if not recipe.settings.skip_broken:
            raise
        return Written(item, fault=error)


def converted_mask(item: Item, recipe: Recipe) -> Labels | None:
    if not (path := item.sample.mask):
        return None
    labels, settings = labels_of(item.mask or Mask.read(path), recipe), recipe.settings
    if labels.unresolved and settings.unmapped != "ignore":
        names = listed(map(spelled, labels.unresolved), separator="; ")
        raise DataError(f"{path} holds values that have no class and are not noise: {names}. Give each a class.")
    fitting = Fitting.of(labels.indices.shape[:2], settings.size, settings.fit)
    return replace(labels, indices=fitting.fit_mask(labels.indices, recipe.mask_fill))


def converted_image(raster: Raster, item: Item, recipe: Recipe) -> Array:
    corrections = recipe.corrections
    pixels = turned(
        converted(picture_of(raster), raster.header, corrections.channels, corrections.depth), item.orientation
    )
    return Fitting.of(pixels.shape[:2], recipe.settings.size, recipe.settings.fit).fit_image(pixels)


def _needs_no_change(header: Header, recipe: Recipe) -> bool:
    """An orientation tag is always baked in or dropped, so that every reader sees the same."""
    wanted = (recipe.settings.size, recipe.corrections.channels, recipe.corrections.depth, 1)
    stored = (header.size, header.mode, header.dtype, header.orientation)
    return all(want in (None, have) for want, have in zip(wanted, stored, strict=True))


def _write_image(item: Item, recipe: Recipe, out: Path) -> str:
    raster = read_raster(item.sample.image)
    if _needs_no_change(raster.header, recipe):
        suffix = Path(item.sample.image).suffix
        right = next(extension for extension, format in EXTENSIONS.items() if format == raster.header.format)
        name = _prepared(out, "images", item, suffix if EXTENSIONS[suffix.lower()] == raster.header.format else right)
        shutil.copyfile(item.sample.image, out / name)
    else:
        extension, content = encode_image(converted_image(raster, item, recipe), raster.header)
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
    folder = "/".join(filter(None, [part, item.sample.split, item.class_folder]))
    (out / folder).mkdir(parents=True, exist_ok=True)
    return f"{folder}/{item.name}{extension}"

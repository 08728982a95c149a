"""Writes one sample's files, and reads them back."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np

from inspector.dataset.decoding import EXTENSIONS, Header, png, read_raster
from inspector.errors import DataError, UnreadableFile, reason
from inspector.exporting.conversion import Conversion, Part
from inspector.exporting.encoding import SUFFIXES, encode_image, mask_colors
from inspector.exporting.fitting import Fitting
from inspector.exporting.naming import tile_name
from inspector.exporting.recipe import Item, Recipe
from inspector.exporting.targets import at_scale, move_boxes
from inspector.scanning.pixels import measure
from inspector.values import Array
from inspector.work import MEMORY


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """One sample of the export: a source sample, or one of its tiles. Paths are relative to the export."""

    name: str
    top: int
    left: int
    size: tuple[int, int]
    image: str | None
    mask: str | None
    header: Header | None
    moments: Array
    """Of the image without its padding. See `Measures`."""
    counts: Array
    """`[2, labels]`: each label of the mask, and its pixels."""
    padding: int
    bytes: int
    checksum: int
    """Of its files' bytes, end to end."""
    target: str | None = None
    cut_boxes: int = 0

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.image, self.mask, self.target)))


@dataclass(frozen=True, slots=True)
class Written:
    pieces: tuple[Piece, ...] = ()
    dropped: int = 0
    """Empty tiles."""
    lost: tuple[int, ...] = ()
    """The classes that the source mask holds and the pieces do not."""
    repaired: int = 0
    """How many of the stored mask's pixels repair changed."""
    fault: UnreadableFile | None = None


def write_sample(item: Item, recipe: Recipe, folder: Path | None) -> Written:
    """Without a folder, everything is done but the writing."""
    conversion = Conversion(item, recipe)
    pieces: list[Piece | None] = []
    try:
        with MEMORY.reserve(12 * item.size[0] * item.size[1]):
            for part in conversion.parts():
                pieces.append(None if part.is_dropped else _write_part(conversion, part, folder))
    except UnreadableFile as error:
        if not recipe.settings.skip_broken:
            raise
        return Written(fault=error)
    kept = tuple(filter(None, pieces))
    lost = conversion.lost(part.shown)
    return Written(kept, len(pieces) - len(kept), lost, conversion.labels.repaired if conversion.labels else 0)


def _write_part(conversion: Conversion, part: Part, folder: Path | None) -> Piece:
    item, recipe, fitting = conversion.item, conversion.recipe, part.fitting
    layout, files = recipe.layout, {}
    name = tile_name(item.name, fitting.top, fitting.left) if recipe.settings.tiles else item.name
    image = mask = header = None
    moments = np.zeros((3, 0))
    if not recipe.settings.masks_only:
        pixels = fitting.fit_image(conversion.picture)
        suffix, content, header = _image_file(conversion, fitting, pixels)
        image = layout.path(layout.images, item.sample.split, item.class_folder, name) + suffix
        files[image] = content
        moments = measure(pixels[: fitting.covered[0], : fitting.covered[1]]).moments
    if part.labels is not None and layout.masks:
        mask = layout.path(layout.masks, item.sample.split, None, name) + ".png"
        files[mask] = png.encode(part.labels, mask_colors(recipe.palette) if layout.palette_masks else None)
    target, cut = None, 0
    if conversion.boxes:
        moved = move_boxes(conversion.boxes, item.size, fitting)
        target, cut = layout.path("boxes/{split}/{name}.csv", item.sample.split, None, name), moved.cut
        files[target] = moved.csv.encode()
    elif conversion.target:
        own = at_scale(fitting, recipe.target_scale)
        suffix, content, _ = _image_file(conversion.target, own, own.fit_image(conversion.target.picture))
        target = layout.path("targets/{split}/{name}", item.sample.split, None, name) + suffix
        files[target] = content
    if folder:
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        if any((folder / path).read_bytes() != files[path] for path in (image, target) if path):
            raise _misread(item.sample.image)
        if mask and not _holds(folder / mask, part.labels):
            raise _misread(item.sample.mask)
    counts = np.array([list(part.counts), list(part.counts.values())], np.int64)
    size = sum(map(len, files.values()))
    place = (fitting.top, fitting.left, fitting.size)
    return Piece(
        name, *place, image, mask, header, moments, counts, fitting.padding, size, checksum(files.values()), target, cut
    )


def checksum(contents: Iterable[bytes]) -> int:
    return reduce(lambda total, content: zlib.crc32(content, total), contents, 0)


def _image_file(conversion: Conversion, fitting: Fitting, pixels: Array) -> tuple[str, bytes, Header]:
    """The extension, the content, and the header that a reader will find."""
    form, layout, source = conversion.recipe.form, conversion.recipe.layout, conversion.raster.header
    if fitting.keeps(source.size) and form.keeps(source, layout) and _pillow_agrees(conversion):
        path = Path(conversion.item.sample.image)
        is_right = EXTENSIONS.get(path.suffix.lower()) == source.format and not layout.formats
        try:
            return path.suffix if is_right else SUFFIXES[source.format], path.read_bytes(), source
        except OSError as error:
            raise UnreadableFile(str(path), reason(error)) from error
    format, result = form.format_for(source, layout), form.result(source)
    is_first, (height, width) = format == "NPY" and form.channels_first, pixels.shape[:2]
    header = Header(format, height, width, result.mode, result.channels, result.dtype, pixels.itemsize * 8)
    header = replace(header, lossy=format == "JPEG", channels_first=is_first)
    return SUFFIXES[format], encode_image(pixels, format, is_first), header


def _pillow_agrees(conversion: Conversion) -> bool:
    """TIFF has codecs that Pillow lacks, and flags that it acts on."""
    if conversion.raster.header.format != "TIFF":
        return True
    from PIL import Image

    with suppress(Exception), Image.open(conversion.item.sample.image, formats=["TIFF"]) as image:
        return np.array_equal(np.asarray(image), conversion.raster.pixels)
    return False


def _holds(path: Path, labels: Array | None) -> bool:
    try:
        return labels is not None and np.array_equal(read_raster(str(path)).pixels, labels)
    except UnreadableFile:
        return False


def _misread(source: str | None) -> DataError:
    return DataError(f"The file for {source} did not read back as written. Check the disk and try again.")

"""This module writes one sample's files, and reads them back."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from inspector.basics.errors import DataError, UnreadableFile
from inspector.basics.values import Array
from inspector.dataset.decoding import png, read_raster
from inspector.exporting.converting.conversion import Conversion, Patch
from inspector.exporting.converting.encoding import image_file, mask_colors
from inspector.exporting.converting.geometry import Geometry
from inspector.exporting.converting.object_texts import WrittenObjects, as_coco, as_yolo
from inspector.exporting.converting.objects import fitted_objects
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.converting.targets import at_scale, moved_table
from inspector.exporting.layouts import BOXES, PICTURES, YOLO_LABELS
from inspector.exporting.output.pieces import Piece, Written, piece_checksum
from inspector.exporting.planning.naming import tile_name
from inspector.scanning.pixels import measure
from inspector.work import MEMORY


def write_sample(item: Item, recipe: Recipe, folder: Path | None) -> Written:
    """Converts, encodes and writes a sample. Without a folder, it does everything but the writing."""
    conversion = Conversion(item, recipe)
    pieces: list[Piece | None] = []
    try:
        with MEMORY.reserve(12 * item.pixel_count):
            for patch in conversion.patches():
                pieces.append(None if patch.is_dropped else _write_patch(conversion, patch, folder))
    except UnreadableFile as error:
        if not recipe.settings.skip_broken:
            raise
        return Written(fault=error)
    kept = tuple(filter(None, pieces))
    return Written(
        pieces=kept,
        dropped=len(pieces) - len(kept),
        lost=conversion.lost(patch.shown),
        repaired=conversion.labels.repaired if conversion.labels else 0,
        corrected=conversion.corrected_pixels,
    )


def stored_bytes(pieces: Sequence[Piece], recipe: Recipe) -> int:
    """Returns the bytes on disk. Pieces that are joined into arrays count uncompressed."""
    if recipe.layout.in_arrays and pieces and (image := pieces[0].header):
        label_bytes = recipe.palette.dtype().itemsize if pieces[0].mask else 0
        return len(pieces) * (image.decoded_bytes + image.pixel_count * label_bytes)
    return sum(piece.bytes for piece in pieces)


def _write_patch(conversion: Conversion, patch: Patch, folder: Path | None) -> Piece:
    piece, files = _encoded(conversion, patch)
    if folder:
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        if any((folder / path).read_bytes() != files[path] for path in (piece.image, piece.target) if path):
            raise _misread(conversion.item.sample.image)
        if piece.mask and not _holds(folder / piece.mask, patch.labels):
            raise _misread(conversion.item.sample.mask)
    return piece


def _encoded(conversion: Conversion, patch: Patch) -> tuple[Piece, dict[str, bytes]]:
    """Returns the piece, and the content of its files by path."""
    item, recipe, geometry = conversion.item, conversion.recipe, patch.geometry
    layout, split, files = recipe.layout, item.sample.split, {}
    name = tile_name(item.name, geometry.top, geometry.left) if recipe.settings.tiles else item.name
    image = mask = target = header = None
    moments = np.zeros((3, 0))
    if not recipe.settings.masks_only:
        pixels = conversion.fitted(geometry)
        suffix, content, header = image_file(conversion, geometry, pixels)
        image = layout.path(layout.images, split, item.class_folder, name) + suffix
        files[image] = content
        moments = measure(pixels[: geometry.covered[0], : geometry.covered[1]], conversion.no_data).moments
    if patch.labels is not None and layout.masks:
        mask = layout.path(layout.masks, split, None, name) + ".png"
        files[mask] = png.encode(patch.labels, mask_colors(recipe.palette) if layout.palette_masks else None)
    objects = None
    if layout.objects:
        rows, objects = _objects(conversion, geometry)
        if rows is not None:
            target = layout.path(YOLO_LABELS, split, None, name) + ".txt"
            files[target] = rows.encode()
    elif conversion.boxes:
        target = layout.path(BOXES, split, None, name) + ".csv"
        files[target] = moved_table(conversion.boxes, item.size, geometry).encode()
    elif conversion.target:
        own = at_scale(geometry, recipe.target_scale)
        suffix, content, _ = image_file(conversion.target, own, conversion.target.fitted(own))
        target = layout.path(PICTURES, split, None, name) + suffix
        files[target] = content
    piece = Piece(
        name=name,
        top=geometry.top,
        left=geometry.left,
        size=geometry.size,
        image=image,
        mask=mask,
        target=target,
        header=header,
        moments=moments,
        counts=np.array([list(patch.counts), list(patch.counts.values())], np.int64),
        padding=geometry.padding,
        cut_boxes=patch.cut_boxes,
        objects=objects,
        bytes=sum(map(len, files.values())),
        checksum=piece_checksum(files.values()),
    )
    return piece, files


def _objects(conversion: Conversion, geometry: Geometry) -> tuple[str | None, WrittenObjects]:
    """Returns the text of a YOLO file, which COCO has none of, and what was written."""
    recipe, shown = conversion.recipe, fitted_objects(conversion.instances, conversion.item.size, geometry)
    if recipe.layout.objects == "coco":
        rows, written = None, as_coco(shown, geometry.size)
    else:
        rows, written = as_yolo(shown, geometry.size, recipe.yolo_numbers)
    return rows, written._replace(erased=0 if recipe.settings.tiles else len(conversion.instances) - len(shown))


def _holds(path: Path, labels: Array | None) -> bool:
    try:
        return labels is not None and np.array_equal(read_raster(str(path)).pixels, labels)
    except UnreadableFile:
        return False


def _misread(path: str | None) -> DataError:
    return DataError(f"The file for {path} did not read back as written. Check the disk and try again.")

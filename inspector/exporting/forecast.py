"""This module predicts the result of an export without writing anything."""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial
from math import prod
from pathlib import Path

from inspector.basics.errors import DataError
from inspector.dataset import Kind
from inspector.exporting.converting.conversion import Conversion
from inspector.exporting.converting.geometry import Geometry, Size
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.output.pieces import Tally
from inspector.exporting.output.writing import stored_bytes, write_sample
from inspector.exporting.planning.obstacles import refuse_warnings
from inspector.exporting.planning.plan import Plan
from inspector.exporting.result import ALL_TILES_EMPTY, Export, result_of
from inspector.work import MEMORY, Work

_ENCODED_SAMPLES = 12
_MOST_ENCODED_PIXELS = 60_000_000
_MOST_ENCODED_TILES = 64


def forecast(plan: Plan, out: Path, work: Work, strict: bool = False) -> Export:
    """Returns the result of a dry run. It is exact except for the bytes, which come from encoding a few samples."""
    recipe, items = plan.recipe, plan.items
    keeps_every_tile = recipe.settings.tiles and not recipe.settings.drop_empty
    if recipe.settings.size and not keeps_every_tile and plan.dataset.kind in (Kind.MASKS, Kind.BOXES):
        tally, shared = partial(_tally, recipe=recipe), plan.dataset.probe_files
        tallies = work.map_once("Previewing", tally, items, recipe.key, recipe.pixel_settings, shared)
    else:
        by_size = {size: _tally_of(recipe.geometries(size)) for size in plan.sizes}
        tallies = [by_size[item.size] for item in items]
    written = [item for item, tally in zip(items, tallies, strict=True) if tally.pieces]
    if not written:
        raise DataError(ALL_TILES_EMPTY)
    stored = round(sum(tally.pixels for tally in tallies) * _bytes_per_pixel(written, recipe, work))
    export = replace(result_of(plan, out, tallies, stored, plan.skipped), dry_run=True)
    if strict:
        refuse_warnings(export.findings)
    return export


def _tally_of(kept: Sequence[Geometry]) -> Tally:
    return Tally(len(kept), sum(prod(geometry.size) for geometry in kept), sum(geometry.padding for geometry in kept))


def _tally(item: Item, recipe: Recipe) -> Tally:
    conversion = Conversion(item, recipe)
    with MEMORY.reserve(6 * item.pixel_count):
        patches = [replace(patch, labels=None) for patch in conversion.patches()]
    return _tally_of([patch.geometry for patch in patches if not patch.is_dropped])._replace(
        dropped=sum(patch.is_dropped for patch in patches),
        lost=conversion.lost(patches[0].shown),
        cut_boxes=sum(patch.cut_boxes for patch in patches),
    )


class _FewTiles(Recipe):
    """This recipe takes a few evenly spaced tiles, since encoding them all would take as long as the export."""

    def geometries(self, original: Size) -> list[Geometry]:
        tiles = super().geometries(original)
        most = max(1, min(_MOST_ENCODED_TILES, _MOST_ENCODED_PIXELS // _ENCODED_SAMPLES // prod(tiles[0].size)))
        return tiles[:: -(-len(tiles) // most)]


def _bytes_per_pixel(items: Sequence[Item], recipe: Recipe, work: Work) -> float:
    settings, largest = recipe.settings, max(items, key=lambda item: item.pixel_count)
    if settings.tiles and len(recipe.geometries(largest.size)) > _MOST_ENCODED_TILES:
        recipe = _FewTiles(*(getattr(recipe, field.name) for field in fields(recipe)))
        recipe = replace(recipe, settings=replace(settings, drop_empty=False))
    pixels = max(largest.pixel_count, prod(settings.size or ()))
    count = min(_ENCODED_SAMPLES, max(1, _MOST_ENCODED_PIXELS // pixels))
    chosen = items[:: max(1, len(items) // count)][:count]
    encode = partial(write_sample, recipe=recipe, folder=None)
    results = work.map_once("Estimating the size", encode, chosen, recipe.key, recipe.pixel_settings)
    pieces = [piece for written in results for piece in written.pieces]
    return stored_bytes(pieces, recipe) / max(1, sum(piece.pixel_count for piece in pieces))

"""This module predicts the result of an export without writing anything."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import prod
from pathlib import Path

from inspector.basics.errors import DataError
from inspector.dataset import Kind
from inspector.exporting.converting.conversion import Conversion
from inspector.exporting.converting.geometry import Geometry
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.disk_size import estimated_bytes
from inspector.exporting.output.pieces import Tally
from inspector.exporting.planning.obstacles import refuse_warnings
from inspector.exporting.planning.plan import Plan
from inspector.exporting.result import ALL_TILES_EMPTY, Export, result_of
from inspector.work import MEMORY, Work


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
    if not any(tally.pieces for tally in tallies):
        raise DataError(ALL_TILES_EMPTY)
    stored = estimated_bytes(items, tallies, recipe, work)
    export = replace(result_of(plan, out, tallies, stored, plan.skipped, _corrected(plan, work)), dry_run=True)
    if strict:
        refuse_warnings(export.findings)
    return export


def _corrected(plan: Plan, work: Work) -> dict[str, int]:
    recipe, items = plan.recipe, [item for item in plan.items if item.sample.is_corrected]
    count_pixels = partial(_corrected_pixels, recipe=recipe)
    counts = work.map_once("Counting corrections", count_pixels, items, recipe.key, recipe.objects)
    return {item.sample.annotation_id: count for item, count in zip(items, counts, strict=True) if count}


def _corrected_pixels(item: Item, recipe: Recipe) -> int:
    with MEMORY.reserve(6 * item.pixel_count):
        return Conversion(item, recipe).corrected_pixels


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

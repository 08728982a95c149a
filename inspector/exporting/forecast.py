"""This module predicts the result of an export without writing anything."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial
from itertools import compress
from math import prod
from pathlib import Path
from typing import NamedTuple

from inspector.basics.errors import DataError
from inspector.dataset import Kind
from inspector.exporting.converting.conversion import Conversion
from inspector.exporting.converting.geometry import Geometry, Size
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.describing.notes import ALL_TILES_EMPTY, cut_notes, loss_findings, lost_classes, notes_on
from inspector.exporting.output.writing import stored_bytes, write_sample
from inspector.exporting.planning.obstacles import refuse_warnings
from inspector.exporting.planning.plan import Plan
from inspector.exporting.planning.split_checks import split_counts, split_findings
from inspector.exporting.result import Export
from inspector.work import MEMORY, Work

_ENCODED_SAMPLES = 12
_MOST_ENCODED_PIXELS = 60_000_000
_MOST_ENCODED_TILES = 64


def forecast(plan: Plan, out: Path, work: Work, strict: bool = False) -> Export:
    """Returns the result of a dry run. It is exact except for the bytes, which come from encoding a few samples."""
    recipe, items = plan.recipe, plan.items
    keeps_every_tile = recipe.settings.tiles and not recipe.settings.drop_empty
    if recipe.settings.size and not keeps_every_tile and plan.dataset.kind in (Kind.MASKS, Kind.BOXES):
        tallies = work.map_once("Previewing", partial(_tally, recipe=recipe), items, recipe.key, recipe.pixel_settings)
    else:
        by_size = {size: _Tally.of(recipe.geometries(size)) for size in plan.sizes}
        tallies = [by_size[item.size] for item in items]
    pieces, pixels, padding, dropped, lost, cut_boxes = zip(*tallies, strict=True)
    if not any(pieces):
        raise DataError(ALL_TILES_EMPTY)
    splits: Counter[str | None] = Counter()
    for item, count in zip(items, pieces, strict=True):
        splits[item.sample.split] += count
    losses, counts = lost_classes(items, lost), split_counts(splits)
    export = Export(
        out=out,
        samples=sum(pieces),
        splits=counts,
        size=recipe.settings.size,
        bytes=round(sum(pixels) * _bytes_per_pixel(list(compress(items, pieces)), recipe, work)),
        padding=sum(padding) / max(1, sum(pixels)),
        lost_classes=losses,
        dropped_tiles=sum(dropped),
        skipped=plan.skipped,
        findings=(*plan.findings, *split_findings(counts, recipe), *loss_findings(recipe, losses)),
        notes=(*cut_notes(recipe, sum(cut_boxes)), *notes_on(plan)),
        account=plan.account_without(plan.skipped),
        dry_run=True,
    )
    if strict:
        refuse_warnings(export.findings)
    return export


class _Tally(NamedTuple):
    """Counts what exporting one sample would give."""

    pieces: int
    pixels: int
    padding: int
    dropped: int = 0
    lost: tuple[int, ...] = ()
    cut_boxes: int = 0

    @classmethod
    def of(cls, kept: Sequence[Geometry]) -> "_Tally":
        pixels = sum(geometry.size[0] * geometry.size[1] for geometry in kept)
        return cls(len(kept), pixels, sum(geometry.padding for geometry in kept))


def _tally(item: Item, recipe: Recipe) -> _Tally:
    conversion = Conversion(item, recipe)
    with MEMORY.reserve(6 * item.pixel_count):
        patches = [replace(patch, labels=None) for patch in conversion.patches()]
    return _Tally.of([patch.geometry for patch in patches if not patch.is_dropped])._replace(
        dropped=sum(patch.is_dropped for patch in patches),
        lost=conversion.lost(patches[0].shown),
        cut_boxes=sum(patch.cut_boxes for patch in patches),
    )


class _FewTiles(Recipe):
    """Takes evenly spaced tiles of an image, where encoding all of them would be the export itself."""

    def geometries(self, source: Size) -> list[Geometry]:
        tiles = super().geometries(source)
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

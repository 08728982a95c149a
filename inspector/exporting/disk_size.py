"""This module estimates an export's size on disk by encoding a few samples.

The samples are drawn from each file format, and in proportion to the bytes that they are expected to take. So a few
large photos among many small pictures are neither missed nor counted too often.
"""

import os
import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from inspector.basics.errors import InspectorError
from inspector.exporting.converting.geometry import Geometry, Size
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.output.pieces import Tally, Written
from inspector.exporting.output.writing import stored_bytes, write_sample
from inspector.storage.blobs import blob_at
from inspector.work import Work

_ENCODED_SAMPLES = 12
_MOST_SMALL_SAMPLES = 96
_CHEAP_PIXELS = 4_000_000
_MOST_WEIGHED = 2000
_MOST_ENCODED_PIXELS = 60_000_000
_MOST_ENCODED_TILES = 64


class _Candidate(NamedTuple):
    item: Item
    pixels: int
    """The export writes this many pixels for the item."""
    density: float
    """Its source file has this many bytes for each pixel."""
    weight: float
    """Within one file format, its written bytes are about proportional to this."""


class _FewTiles(Recipe):
    """This recipe takes a few evenly spaced tiles, since encoding them all would take as long as the export."""

    def geometries(self, original: Size) -> list[Geometry]:
        tiles = super().geometries(original)
        most = max(1, min(_MOST_ENCODED_TILES, _MOST_ENCODED_PIXELS // _ENCODED_SAMPLES // prod(tiles[0].size)))
        return tiles[:: -(-len(tiles) // most)]


def estimated_bytes(items: Sequence[Item], tallies: Sequence[Tally], recipe: Recipe, work: Work) -> int:
    written = [(item, tally) for item, tally in zip(items, tallies, strict=True) if tally.pieces]
    weighed = random.Random(0).sample(written, _MOST_WEIGHED) if len(written) > _MOST_WEIGHED else written
    by_format = defaultdict(list)
    for item, tally in weighed:
        by_format[os.path.splitext(item.sample.image)[1].lower()].append(_candidate(item, tally, recipe))
    largest = max((item for item, _ in written), key=lambda item: item.pixel_count)
    budget = _sample_count(max(largest.pixel_count, prod(recipe.settings.size or ())))
    draws = [draw for own in by_format.values() for draw in _drawn(own, max(1, budget // min(2, len(by_format))))]
    results = _encoded([candidate.item for candidate, _ in draws], recipe, largest, work)
    total = covered = 0.0
    for (candidate, stands_for), result in zip(draws, results, strict=True):
        if pixels := sum(piece.pixel_count for piece in result.pieces):  # A broken sample gives none.
            total += stands_for * candidate.pixels * stored_bytes(result.pieces, recipe) / pixels
            covered += stands_for
    weighed_pixels = sum(tally.pixels for _, tally in weighed)
    missed = sum(stands_for for _, stands_for in draws) / covered if covered else 0
    return round(total * missed * sum(tally.pixels for _, tally in written) / weighed_pixels)


def _sample_count(pixels: int) -> int:
    """Returns how many samples of this size to encode: more if they are small, and fewer if they are huge."""
    usual = min(_ENCODED_SAMPLES, _MOST_ENCODED_PIXELS // pixels)
    return max(usual, min(_MOST_SMALL_SAMPLES, _CHEAP_PIXELS // pixels))


def _candidate(item: Item, tally: Tally, recipe: Recipe) -> _Candidate:
    settings, density = recipe.settings, 1.0
    path = item.sample.annotation_id if settings.masks_only else item.sample.image
    with suppress(OSError, InspectorError):  # A slice, or a cell of a table, has no size of its own.
        density = max(1, blob_at(path).size()) / item.pixel_count
    if recipe.layout.in_arrays:
        return _Candidate(item, tally.pixels, density, tally.pixels)
    # Scaling changes how well a picture compresses, so the source's density then counts for less.
    power = 0.5 if settings.size and not settings.tiles else 1
    return _Candidate(item, tally.pixels, density, (tally.pixels - tally.padding) * density**power)


def _drawn(candidates: list[_Candidate], count: int) -> list[tuple[_Candidate, float]]:
    """Draws candidates at even steps of their summed weights. Returns each with how many like it it stands for."""
    if len(candidates) <= count:
        return [(candidate, 1) for candidate in candidates]
    candidates = sorted(candidates, key=lambda candidate: candidate.density)
    ends = np.cumsum([candidate.weight for candidate in candidates])
    step = ends[-1] / count
    places, hits = np.unique(np.searchsorted(ends, (np.arange(count) + 0.5) * step), return_counts=True)
    return [(candidates[at], times * step / candidates[at].weight) for at, times in zip(places, hits, strict=True)]


def _encoded(items: list[Item], recipe: Recipe, largest: Item, work: Work) -> list[Written]:
    settings = recipe.settings
    if settings.tiles and len(recipe.geometries(largest.size)) > _MOST_ENCODED_TILES:
        recipe = _FewTiles(*(getattr(recipe, field.name) for field in fields(recipe)))
        recipe = replace(recipe, settings=replace(settings, drop_empty=False))
    encode = partial(write_sample, recipe=recipe, folder=None)
    return work.map_once("Estimating the size", encode, items, recipe.key, recipe.pixel_settings)

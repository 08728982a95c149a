"""This module suggests a fixed size from the data."""

from collections import Counter

import numpy as np

from inspector.basics.errors import DataError
from inspector.exporting.converting.conversion import Conversion
from inspector.exporting.converting.geometry import Geometry, Size
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.planning.plan import Plan
from inspector.exporting.settings import LONGEST_SIDE
from inspector.work import MEMORY, Work

SUGGESTIONS = ("auto", "smallest")
_STRIDE = 32
_LONGEST_SUGGESTED = 2048
_RUNGS = 16
_TILE_SIDES = (512, 384, 256, 128, 64, 32)


def suggested_size(suggestion: str, plan: Plan, work: Work) -> Size:
    tiles = plan.recipe.settings.fit == "tile"
    if suggestion == "auto" or tiles or not plan.dataset.has_masks:
        return snug_size(plan.sizes, tiles)
    return _smallest_size(plan, work)


def snug_size(sizes: Counter[Size], tiles: bool = False) -> Size:
    """Returns the size that needs the least padding, among multiples of 32 near the images' median area."""
    if tiles:
        return _snug_tile(sizes)
    area = float(np.median(np.repeat([height * width for height, width in sizes], list(sizes.values()))))
    return _snug(sizes, min(area, _LONGEST_SUGGESTED**2 / 2))


def _smallest_size(plan: Plan, work: Work) -> Size:
    """Tries growing sizes and returns the first at which no mask loses a class. The largest shrinks no image."""
    sizes, recipe, items = plan.sizes, plan.recipe, plan.items
    whole = (_rounded_up(max(height for height, _ in sizes)), _rounded_up(max(width for _, width in sizes)))
    areas = np.linspace(0, 1, _RUNGS + 1)[1:-1] ** 2 * whole[0] * whole[1]
    ladder = sorted({_snug(sizes, area) for area in areas}, key=lambda size: (size[0] * size[1], size))
    # The list shrinks while the workers read it. That only saves them from trying sizes that have already failed.
    for failing in work.map("Trying sizes", lambda item: _losing(item, recipe, tuple(ladder)), items):
        ladder[:] = [size for size in ladder if size not in failing]
        if not ladder:
            return whole
    return ladder[0]


def _losing(item: Item, recipe: Recipe, ladder: tuple[Size, ...]) -> set[Size]:
    conversion, settings = Conversion(item, recipe), recipe.settings
    with MEMORY.reserve(6 * item.pixel_count):
        try:
            labels = conversion.labels
        except DataError:  # The export itself reports this.
            return set()
        assert labels
        patches = (conversion.patch(Geometry.of(item.size, size, settings.fit)) for size in ladder)
        return {patch.geometry.size for patch in patches if conversion.lost(patch.shown)}


def _snug(sizes: Counter[Size], area: float) -> Size:
    common = sizes.most_common(200)
    aspects, counts = np.array([width / height for (height, width), _ in common]), [count for _, count in common]
    aspect = float(np.median(np.repeat(aspects, counts)))

    def cost(size: Size) -> float:
        ratio = aspects * size[0] / size[1]
        padding = float(np.average(1 - np.minimum(ratio, 1 / ratio), weights=counts))
        return padding + 0.25 * abs(np.log(size[0] * size[1] / area))

    heights, widths = (
        {min(LONGEST_SIDE, max(_STRIDE, (round(side / _STRIDE) + step) * _STRIDE)) for step in range(-2, 3)}
        for side in ((area / aspect) ** 0.5, (area * aspect) ** 0.5)
    )
    return min(sorted((height, width) for height in heights for width in widths), key=cost)


def _snug_tile(sizes: Counter[Size]) -> Size:
    """Returns the largest tile that is at most a third padding, or else the one with the least."""

    def padding(side: int) -> float:
        tiled = sum(count * -(-h // side) * -(-w // side) * side**2 for (h, w), count in sizes.items())
        return max(1 / 3, 1 - sum(count * h * w for (h, w), count in sizes.items()) / tiled)

    side = min(_TILE_SIDES, key=padding)
    return (side, side)


def _rounded_up(side: int) -> int:
    return min(LONGEST_SIDE, side + -side % _STRIDE)

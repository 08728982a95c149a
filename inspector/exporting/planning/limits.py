"""This module refuses sizes and tile counts that would exhaust memory or never finish. It reads no file."""

from collections import Counter
from math import prod

from inspector.basics.errors import InspectorError
from inspector.basics.wording import spelled_size
from inspector.exporting.converting.geometry import Geometry, Size
from inspector.exporting.settings import ExportSettings

MOST_PIXELS = 100_000_000
MOST_TILES_PER_IMAGE = 100_000
MOST_TILES = 10_000_000


def check_limits(sizes: Counter[Size], settings: ExportSettings) -> None:
    """Checks the settings against the images' `sizes`. Images above the limit may keep about their own size."""
    if settings.size is None:
        return
    largest = settings.size
    if settings.fit == "crop":
        largest = max((Geometry.of(original, settings.size, "crop").scaled for original in sizes), key=prod)
    if prod(largest) > max(MOST_PIXELS, 2 * max(map(prod, sizes))):
        raise InspectorError(
            f"This size would enlarge an image to {spelled_size(largest)}, and the limit is "
            f"{MOST_PIXELS // 10**6} megapixels. Choose a smaller size."
        )
    if not settings.tiles:
        return
    tiles = {original: tile_count(original, settings.size, settings.overlap) for original in sizes}
    for count, limit, holder in (
        (max(tiles.values()), MOST_TILES_PER_IMAGE, "one image"),
        (sum(tiles[original] * images for original, images in sizes.items()), MOST_TILES, "the dataset"),
    ):
        if count > limit:
            raise InspectorError(
                f"This would cut {holder} into {count:,} tiles, and the limit is {limit:,}. "
                "Use larger tiles, or less overlap."
            )


def tile_count(original: Size, tile: Size, overlap: int) -> int:
    return prod(-(-max(1, side - overlap) // (length - overlap)) for side, length in zip(original, tile, strict=True))

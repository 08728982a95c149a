"""One sample as an export would write it."""

from dataclasses import dataclass

from inspector.dataset.decoding import read_raster
from inspector.exporting.conversion import converted_image, converted_mask
from inspector.exporting.plan import Item, Recipe
from inspector.values import Array


@dataclass(frozen=True, eq=False)
class Preview:
    image: Array
    labels: Array | None


def preview(item: Item, recipe: Recipe) -> Preview:
    labels = converted_mask(item, recipe)
    return Preview(converted_image(read_raster(item.sample.image), item, recipe), labels.indices if labels else None)

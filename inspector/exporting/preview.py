"""One sample as an export would write it."""

from dataclasses import dataclass

from inspector.dataset.decoding import read_raster
from inspector.dataset.image import picture_of, turned
from inspector.exporting.conversion import converted_mask
from inspector.exporting.fitting import Fitting
from inspector.exporting.plan import Item, Recipe
from inspector.values import Array


@dataclass(frozen=True, eq=False)
class Preview:
    image: Array
    labels: Array | None


def preview(item: Item, recipe: Recipe) -> Preview:
    pixels = turned(picture_of(read_raster(item.sample.image)), item.orientation)
    image = Fitting.of(pixels.shape[:2], recipe.settings.size, recipe.settings.fit).fit_image(pixels)
    return Preview(image, converted_mask(item, recipe))

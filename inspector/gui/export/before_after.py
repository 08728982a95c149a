"""The current sample as it is stored, and as it would be written."""

from inspector.exporting.plan import Item, Recipe
from inspector.exporting.preview import preview
from inspector.values import Array
from inspector.viewing.coloring import index_colors, stored_colors
from inspector.viewing.display import displayed, stride_for
from inspector.viewing.sample import view_sample
from inspector.wording import spelled_size

_LONGEST_SIDE = 1400


def before_and_after(item: Item, recipe: Recipe) -> dict[str, Array]:
    """RGB pictures by their captions: the stored pair, then the written one."""
    before, after = (
        view_sample(item.sample, orientation="exif" if item.orientation > 1 else None),
        preview(item, recipe),
    )
    pictures = {}
    if before.picture is not None:
        pictures[f"Image · {spelled_size(before.size)}"] = _small(before.picture)
    if before.slots is not None and before.mask_header:
        pictures[f"Mask as stored · {before.mask_header.kind}"] = stored_colors(before.entries)[
            _small(before.slots), :3
        ]
    size = spelled_size(after.image.shape[:2])
    pictures["Image, not written" if recipe.settings.masks_only else f"Exported image · {size}"] = displayed(
        _small(after.image)
    )
    if after.labels is not None:
        caption = f"Exported mask · indices, {after.labels.itemsize * 8}-bit · ignored is black"
        pictures[caption] = index_colors(_small(after.labels), recipe.palette)[..., :3]
    return pictures


def _small(pixels: Array) -> Array:
    step = stride_for(pixels.shape, _LONGEST_SIDE)
    return pixels[::step, ::step]

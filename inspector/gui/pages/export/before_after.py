"""Shows one sample as it is stored, and as it would be written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtWidgets import QWidget

from inspector.basics.values import Array
from inspector.basics.wording import counted, listed, spelled_size
from inspector.dataset import Sample
from inspector.exporting.converting.conversion import Conversion, Patch
from inspector.exporting.converting.objects import Instance, fitted_objects
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.converting.targets import at_scale, moved_corners
from inspector.exporting.planning.plan import Plan
from inspector.gui.kit.gallery import Gallery, Tile
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.painting import to_qimage
from inspector.gui.kit.widgets import ElidedLabel, Growing, button, column, label, row, show_text
from inspector.gui.state.workspace import Workspace
from inspector.palette import Match
from inspector.viewing.boxes import BoxOverlay
from inspector.viewing.coloring import class_colors, index_colors, stored_colors
from inspector.viewing.display import displayed, stride_for
from inspector.viewing.objects import ON_TOP, object_borders
from inspector.viewing.sample import SampleView, view_sample
from inspector.work import Work

_MOST_TILES = 400
_LONGEST_SIDE = 1400
_SEAM = 128
_CHECKS_ACROSS = 90
_CHECK_GRAYS = (150, 205)


@dataclass(frozen=True, eq=False)
class _Picture:
    caption: str
    rgb: Array
    boxes: BoxOverlay | None = None


class BeforeAfter(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._plan: Plan | None = None
        self._place = 0
        self._room = 600
        self.title = ElidedLabel("heading")
        self.loss = label(role="warning", wrap=True)
        self.gallery = Gallery("Before and after", tallest=300, columns=2)
        steps = (button(text, partial(self._step, by), "flat", hint) for text, by, hint in _STEPS)
        self.setLayout(column(row(Growing(self.title), *steps), self.gallery, self.loss))
        workspace.focus.sample_changed.connect(self._draw)
        self.hide()

    def show_plan(self, plan: Plan | None) -> None:
        self._plan = plan
        self.setVisible(plan is not None)
        self._draw()

    def set_room(self, height: int) -> None:
        """Sets the height for the pictures, which lie in one row or in two."""
        self._room = height
        self.gallery.set_tallest(height if len(self.gallery.tiles) <= 2 else height // 2)

    def _step(self, by: int) -> None:
        if self._plan:
            image = self._plan.items[(self._place + by) % len(self._plan.items)].sample.image
            self._workspace.focus.show_sample(min(self._workspace.dataset.positions([image]), default=0))

    def _draw(self) -> None:
        plan, sample, jobs = self._plan, self._workspace.focus.sample, self._workspace.jobs
        if plan is None or sample is None or not self.isVisible():
            jobs.drop("preview export")
            return
        jobs.start("preview export", partial(_preview, plan, sample), self._show, self._show_failure)

    def _show(self, preview: tuple[int, Sample, list[_Picture], str]) -> None:
        self._place, sample, pictures, loss = preview
        self.title.setText(" · ".join(filter(None, [sample.name, sample.split, "before and after"])))
        tiles = [Tile(picture.caption, to_qimage(picture.rgb), boxes=picture.boxes) for picture in pictures]
        self.gallery.show_tiles(tiles, pictures[0].rgb.shape[:2])
        self.set_room(self._room)
        show_text(self.loss, loss)

    def _show_failure(self, error: Exception) -> None:
        self.gallery.show_tiles((), (1, 1))
        show_text(self.loss, for_window(error))


_STEPS = (("‹", -1, "Previous sample"), ("›", 1, "Next sample"))


def _preview(plan: Plan, sample: Sample, work: Work) -> tuple[int, Sample, list[_Picture], str]:
    """Returns the sample's place in the plan, or else the first, with its pictures and what it loses."""
    place = next((at for at, item in enumerate(plan.items) if item.sample.image == sample.image), 0)
    item, recipe = plan.items[place], plan.recipe
    settings = (recipe.pixel_settings, [label.color for label in recipe.palette.classes])
    [(pictures, lost)] = work.map_once("Drawing", partial(_pictures, recipe), [item], recipe.key, settings)
    loss = f"This mask loses {listed(recipe.palette.by_index[index].name for index in lost)}." if lost else ""
    return place, item.sample, pictures, loss


def _pictures(recipe: Recipe, item: Item) -> tuple[list[_Picture], tuple[int, ...]]:
    """Returns the pictures before and after, and the indices of the classes that the mask loses."""
    before = view_sample(item.sample.uncorrected(), None, "exif" if item.orientation > 1 else None)
    conversion = Conversion(item, recipe)
    patches = list(islice(conversion.patches(), _MOST_TILES))
    pictures = list(_stored(before, recipe))
    pictures = pictures[-1:] if recipe.settings.corrected_only else [*pictures, _exported_image(conversion, patches)]
    pictures += _exported_target(conversion, patches)
    if corrected := conversion.corrected_pixels:
        title, *rest = ["In class colors"] if recipe.settings.corrected_only else pictures[-1].caption.split(" · ")
        caption = " · ".join([title, f"{counted(corrected, 'pixel')} corrected", *rest])
        pictures[-1] = replace(pictures[-1], caption=caption)
    return pictures, conversion.lost({index for patch in patches for index in patch.shown})


def _stored(view: SampleView, recipe: Recipe) -> Iterator[_Picture]:
    if view.picture is not None:
        size = view.picture.shape[:2]
        boxes = BoxOverlay.of(view.boxes, size).in_shares_of(size) if view.boxes else None
        yield _Picture(f"Image · {spelled_size(size)}{_count(boxes)}", small(view.picture), boxes)
    if view.slots is not None and view.painting:
        colors = class_colors(Match.of(view.entries, recipe.labeler.reading, recipe.palette), recipe.palette)
        borders = object_borders(small(view.painting.owners))[..., None] == ON_TOP
        yield _Picture("Annotations", _on_checks(np.where(borders, np.uint8(255), colors[small(view.slots)])))
    elif view.slots is not None and view.mask_header:
        yield _Picture(f"Mask as stored · {view.mask_header.kind}", stored_colors(view.entries)[small(view.slots), :3])
    if view.target_picture is not None and view.target_header:
        yield _Picture(f"Target · {spelled_size(view.target_header.size)}", small(view.target_picture))


def _exported_image(conversion: Conversion, patches: Sequence[Patch]) -> _Picture:
    item, recipe = conversion.item, conversion.recipe
    size, total = spelled_size(patches[0].geometry.size), len(recipe.geometries(item.size))
    if recipe.settings.tiles:
        kept = counted(sum(not patch.is_dropped for patch in patches), "tile")
        size = f"{kept} of the first {len(patches)}, {size}" if total > len(patches) else f"{kept}, {size}"
    mosaic, boxes = Mosaic(patches, [conversion.fitted(patch.geometry) for patch in patches]), None
    if table := conversion.boxes:
        moved = (moved_corners(table, item.size, patch.geometry) for patch in patches)
        written = (BoxOverlay(corners[(corners[:, 2:] > corners[:, :2]).all(axis=1)]) for corners in moved)
        boxes = mosaic.boxes([own.in_shares_of(patches[0].geometry.size) for own in written])
    caption = "Image, not written" if recipe.settings.masks_only else f"Exported image · {size}{_count(boxes)}"
    return _Picture(caption, displayed(mosaic.pixels, no_data=conversion.no_data), boxes)


def _exported_target(conversion: Conversion, patches: Sequence[Patch]) -> Iterator[_Picture]:
    recipe = conversion.recipe
    if recipe.objects:
        objects = [fitted_objects(conversion.instances, conversion.item.size, p.geometry) for p in patches]
        outlined = [_outlined(own, patches[0].geometry.size, recipe) for own in objects]
        yield _Picture(f"Exported · {counted(sum(map(len, objects)), 'object')}", Mosaic(patches, outlined).pixels)
    elif conversion.labels:
        colored = [index_colors(small(p.labels), recipe.palette) for p in patches if p.labels is not None]
        ignored = recipe.palette.ignore_index
        has_ignored = any(ignored in patch.counts for patch in patches if not patch.is_dropped)
        caption = f"Exported mask · ignored ({ignored}) is checkered" if has_ignored else "Exported mask"
        yield _Picture(caption, _on_checks(Mosaic(patches, colored).pixels))
    elif target := conversion.target:
        fitted = [at_scale(patch.geometry, recipe.target_scale).fit_image(target.picture) for patch in patches]
        yield _Picture(
            f"Exported target · {spelled_size(fitted[0].shape[:2])}", displayed(Mosaic(patches, fitted).pixels)
        )


def _on_checks(rgba: Array) -> Array:
    """Shows transparent pixels as checks, which no class can be mistaken for."""
    height, width = rgba.shape[:2]
    zoom = max(1, _CHECKS_ACROSS * 4 // max(height, width))  # A tiny mask has too few pixels to hold checks.
    rgba = rgba.repeat(zoom, axis=0).repeat(zoom, axis=1)
    rows, columns = (np.arange(side) * _CHECKS_ACROSS // max(rgba.shape[:2]) for side in rgba.shape[:2])
    checks = np.array(_CHECK_GRAYS, np.uint8)[(rows[:, None] + columns) % 2]
    return np.where(rgba[..., 3:] == 0, checks[..., None], rgba[..., :3])


def _outlined(objects: list[Instance], size: tuple[int, int], recipe: Recipe) -> Array:
    """Draws the objects in their classes' colors, the smallest on top."""
    objects = sorted(objects, key=lambda instance: -instance.region.area)
    owners = np.zeros(size, np.int32)
    for number, instance in enumerate(objects, 1):
        owners[instance.region.window][instance.region.bitmap] = number
    owners = small(owners)
    colors = np.array([(0, 0, 0), *(recipe.palette.by_index[instance.index].color for instance in objects)], np.uint8)
    return np.where(object_borders(owners)[..., None] == ON_TOP, np.uint8(255), colors[owners])


def _count(boxes: BoxOverlay | None) -> str:
    return f" · {counted(len(boxes.corners), 'box')}" if boxes else ""


class Mosaic:
    """Puts a sample's tiles together, with seams between them. Tiles that are left out stay blank."""

    def __init__(self, patches: Sequence[Patch], pictures: Sequence[Array]) -> None:
        columns = len({patch.geometry.left for patch in patches})
        step = stride_for(pictures[0].shape, _LONGEST_SIDE // max(columns, len(patches) // columns))
        tiles = [picture[::step, ::step] for picture in pictures]
        self._tile_size = height, width = tiles[0].shape[:2]
        seam = max(1, width * columns // 150)
        self._places = {
            number: (number % columns * (width + seam), number // columns * (height + seam))
            for number, patch in enumerate(patches)
            if not patch.is_dropped or len(patches) == 1
        }
        size = (-(-len(patches) // columns) * (height + seam) - seam, columns * (width + seam) - seam)
        self.pixels = np.full((*size, *tiles[0].shape[2:]), _SEAM if tiles[0].dtype == np.uint8 else 0, tiles[0].dtype)
        for number, (left, top) in self._places.items():
            self.pixels[top : top + height, left : left + width] = tiles[number]

    def boxes(self, own: Sequence[BoxOverlay]) -> BoxOverlay:
        """Converts each tile's boxes from fractions of that tile to fractions of the mosaic."""
        placed = [own[at].corners * (self._tile_size[::-1] * 2) + place * 2 for at, place in self._places.items()]
        return BoxOverlay(np.vstack([np.zeros((0, 4)), *placed])).in_shares_of(self.pixels.shape)


def small(pixels: Array) -> Array:
    step = stride_for(pixels.shape, _LONGEST_SIDE)
    return pixels[::step, ::step]

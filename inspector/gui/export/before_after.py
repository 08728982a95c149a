"""One sample as it is stored, and as it would be written."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtWidgets import QWidget

from inspector.exporting.conversion import Conversion, Part
from inspector.exporting.plan import Plan
from inspector.exporting.recipe import Item, Recipe
from inspector.gui.gallery import Gallery, Tile
from inspector.gui.painting import to_qimage
from inspector.gui.widgets import ElidedLabel, button, column, label, row, show_text
from inspector.gui.workspace import Workspace
from inspector.values import Array
from inspector.viewing.coloring import index_colors, stored_colors
from inspector.viewing.display import displayed, stride_for
from inspector.viewing.sample import view_sample
from inspector.wording import counted, listed, spelled_size

_LONGEST_SIDE = 1400
_MOST_TILES = 400
_SEAM = 128


class BeforeAfter(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._plan: Plan | None = None
        self._place = 0
        self.title = ElidedLabel("heading")
        self.loss = label(role="warning", wrap=True)
        self.gallery = Gallery("Before and after", tallest=300, columns=2)
        steps = (button(text, partial(self._step, by), "flat", hint) for text, by, hint in _STEPS)
        head = row(self.title, *steps)
        head.setStretch(0, 1)
        self.setLayout(column(head, self.gallery, self.loss))
        workspace.sample_changed.connect(self._draw)
        self.hide()

    def show_plan(self, plan: Plan | None) -> None:
        self._plan = plan
        self.setVisible(plan is not None)
        self._draw()

    def _step(self, by: int) -> None:
        if self._plan:
            image = self._plan.items[(self._place + by) % len(self._plan.items)].sample.image
            samples = self._workspace.dataset.samples
            self._workspace.show_sample(next((at for at, s in enumerate(samples) if s.image == image), 0))

    def _draw(self) -> None:
        plan, sample, jobs = self._plan, self._workspace.sample, self._workspace.jobs
        if plan is None or sample is None or not self.isVisible():
            jobs.drop("preview export")
            return
        self._place = next((at for at, item in enumerate(plan.items) if item.sample.image == sample.image), 0)
        item = plan.items[self._place]
        self.title.setText(" · ".join(filter(None, [item.sample.name, item.sample.split, "before and after"])))
        jobs.start("preview export", lambda work: _pictures(item, plan.recipe), self._show, self._show_failure)

    def _show(self, preview: tuple[dict[str, Array], str]) -> None:
        pictures, loss = preview
        tiles = [Tile(caption, to_qimage(pixels)) for caption, pixels in pictures.items()]
        self.gallery.show_tiles(tiles, next(iter(pictures.values())).shape[:2])
        show_text(self.loss, loss)

    def _show_failure(self, error: Exception) -> None:
        self.gallery.show_tiles((), (1, 1))
        show_text(self.loss, str(error))


_STEPS = (("‹", -1, "Previous sample"), ("›", 1, "Next sample"))


def _pictures(item: Item, recipe: Recipe) -> tuple[dict[str, Array], str]:
    """RGB pictures by their captions, the stored pair first; and what this sample loses."""
    before, conversion = (
        view_sample(item.sample, orientation="exif" if item.orientation > 1 else None),
        Conversion(item, recipe),
    )
    pictures = {}
    if before.picture is not None:
        pictures[f"Image · {spelled_size(before.size)}"] = _small(before.picture)
    if before.slots is not None and before.mask_header:
        pictures[f"Mask as stored · {before.mask_header.kind}"] = stored_colors(before.entries)[
            _small(before.slots), :3
        ]
    parts = list(islice(conversion.parts(), _MOST_TILES))
    size, total = spelled_size(parts[0].fitting.size), len(recipe.fittings(item.size))
    if recipe.settings.tiles:
        kept = counted(sum(not part.is_dropped for part in parts), "tile")
        size = f"{kept}{f' of the first {len(parts)}' * (total > len(parts))}, {size}"
    caption = "Image, not written" if recipe.settings.masks_only else f"Exported image · {size}"
    pictures[caption] = displayed(_mosaic(parts, [part.fitting.fit_image(conversion.picture) for part in parts]))
    if conversion.labels:
        colored = [index_colors(_small(p.labels), recipe.palette)[..., :3] for p in parts if p.labels is not None]
        pictures[f"Exported mask · {recipe.palette.ignore_index} (ignored) is black"] = _mosaic(parts, colored)
    lost = conversion.lost({index for part in parts for index in part.shown})
    return pictures, f"This mask loses {listed(recipe.palette.by_index[index].name for index in lost)}." * bool(lost)


def _mosaic(parts: Sequence[Part], pictures: Sequence[Array]) -> Array:
    """Tiles in their rows, with seams between them. Those that are left out stay blank."""
    if len(parts) == 1:
        return _small(pictures[0])
    columns = len({part.fitting.left for part in parts})
    step = stride_for(pictures[0].shape, _LONGEST_SIDE // max(columns, len(parts) // columns))
    tiles = [picture[::step, ::step] for picture in pictures]
    seam = max(1, tiles[0].shape[1] * columns // 150)
    height, width = (side + seam for side in tiles[0].shape[:2])
    shape = (-(-len(parts) // columns) * height - seam, columns * width - seam, *tiles[0].shape[2:])
    mosaic = np.full(shape, _SEAM if tiles[0].dtype == np.uint8 else 0, tiles[0].dtype)
    for number, (part, tile) in enumerate(zip(parts, tiles, strict=True)):
        if not part.is_dropped:
            mosaic[number // columns * height :, number % columns * width :][: len(tile), : tile.shape[1]] = tile
    return mosaic


def _small(pixels: Array) -> Array:
    step = stride_for(pixels.shape, _LONGEST_SIDE)
    return pixels[::step, ::step]

"""Arranges the panes, and decides what each shows."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtWidgets import QBoxLayout, QWidget

from inspector.basics.values import Array
from inspector.basics.wording import counted, spelled_size
from inspector.dataset.decoding import Header
from inspector.dataset.objects.region import Region
from inspector.gui.canvas.pane import Pane
from inspector.gui.canvas.viewport import Viewport
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import Growing, row
from inspector.viewing.boxes import BoxOverlay
from inspector.viewing.sample import SampleView

PANE_MODES = ("side", "stacked", "overlay", "outline")


@dataclass(frozen=True, eq=False)
class Coloring:
    """A coloring holds a mask's slots, and for each slot its RGBA color, its class, and whether it is hatched."""

    name: str
    slots: Array | None
    colors: Array
    groups: Array
    hatched: Array
    badge: str = ""


class Canvas(QWidget):
    picked = Signal(QPointF, bool)

    def __init__(self) -> None:
        super().__init__()
        self.viewport = Viewport(self)
        self.image_pane, self.mask_pane = Pane("Image", self.viewport), Pane("Mask", self.viewport)
        self._box = row(Growing(self.image_pane), Growing(self.mask_pane), spacing=2)
        self.setLayout(self._box)
        self._view: SampleView | None = None
        self._coloring: Coloring | None = None
        self._mode = PANE_MODES[0]
        self._opacity = 0.5
        self.has_picture_targets = False
        self._outlines_objects = True
        for pane in (self.image_pane, self.mask_pane):
            pane.picked.connect(self.picked)

    def show_sample(self, view: SampleView | None, coloring: Coloring | None) -> None:
        self._view, self._coloring = view, coloring
        header = view.image_header if view else None
        self.image_pane.boxes = BoxOverlay.of(view.boxes, view.size) if view and view.boxes and header else None
        self._arrange()

    def show_waiting(self, name: str) -> None:
        """Says that another sample is on its way, so that the one in sight is not taken for it."""
        for pane in (self.image_pane, self.mask_pane):
            pane.caption = f"Reading {name}…"
            pane.viewport().update()

    def set_mode(self, mode: str, opacity: float) -> None:
        self._mode, self._opacity = mode, opacity
        self._arrange()

    def outline_objects(self, is_on: bool) -> None:
        self._outlines_objects = is_on
        self._arrange()

    def mark_object(self, region: Region | None) -> None:
        for pane in (self.image_pane, self.mask_pane):
            if region is not pane.objects.chosen:
                pane.objects.choose(region)
                pane.viewport().update()

    def recolor(self, coloring: Coloring) -> None:
        before, self._coloring = self._coloring, coloring
        if before is None or before.slots is not coloring.slots or before.hatched.any() != coloring.hatched.any():
            self._arrange()
        else:
            self._apply_colors()

    def zoom(self, factor: float) -> None:
        self.viewport.zoom(factor, self.image_pane.room)

    def actual_size(self) -> None:
        self.zoom(1 / self.viewport.scale(self.image_pane.room))

    def _arrange(self) -> None:
        view, mode = self._view, self._mode
        slots = self._coloring.slots if self._coloring else None
        apart = mode in ("side", "stacked")
        self.mask_pane.setVisible(apart and (view is None or view.sample.mask is not None or self.has_picture_targets))
        direction = QBoxLayout.Direction
        self._box.setDirection(direction.TopToBottom if mode == "stacked" else direction.LeftToRight)
        self.image_pane.image.reduction = view.reduction if view else None
        self.image_pane.image.set_source(view.picture if view else None)
        self.mask_pane.image.set_source(view.target_picture if view else None, view.target_density if view else 1)
        self.image_pane.labels.setOpacity(self._opacity)
        self.image_pane.outline.set_source(slots if mode == "outline" else None)
        hatched = slots if self._coloring and self._coloring.hatched.any() else None
        owners = view.painting.owners if view and view.painting and self._outlines_objects else None
        for pane, has_mask in ((self.image_pane, mode == "overlay"), (self.mask_pane, apart)):
            pane.labels.set_source(slots if has_mask else None)
            pane.objects.set_source(owners if has_mask or pane is self.image_pane else None)
            pane.hatch.set_source(hatched if has_mask or (mode == "outline" and pane is self.image_pane) else None)
        self._apply_colors()
        self.viewport.set_image_size(*(view.size if view else (1, 1)))

    def _apply_colors(self) -> None:
        if coloring := self._coloring:
            self.image_pane.outline.groups = coloring.groups
            self.image_pane.outline.set_table(coloring.colors)
            for pane in (self.image_pane, self.mask_pane):
                pane.labels.set_table(coloring.colors)
                pane.hatch.set_table(np.repeat(coloring.hatched[:, None] * np.uint8(255), 4, axis=1))
                pane.show_recolored()
        self._caption()

    def _caption(self) -> None:
        view, panes = self._view, (self.image_pane, self.mask_pane)
        before = [(pane.caption, pane.notice, pane.badge) for pane in panes]
        errors = {error.path: for_window(error) for error in view.errors} if view else {}
        self.image_pane.notice = errors.get(view.sample.image, "") if view else ""
        self.mask_pane.notice = errors.get(view.sample.annotation.id, "") if view and view.sample.annotation else ""
        mask = f"Mask · {self._coloring.name}" if self._coloring else "Mask"
        self.image_pane.caption = _described("Image", view.image_header if view else None)
        if view and view.mask_header and self._mode in ("overlay", "outline"):
            self.image_pane.caption += f"   {mask}"
        same_size = (
            view and view.picture is not None and view.mask_header and view.mask_header.size == view.picture.shape[:2]
        )
        self.mask_pane.caption = _described(mask, view.mask_header if view else None, with_size=not same_size)
        if view and view.painting:
            count = sum(shape.is_object for shape in view.painting.objects)
            objects = counted(count, "stored object" if view.overlay else "object")
            self.mask_pane.caption = f"{mask} · {objects}" if count else mask
        if view and view.target_header:
            self.mask_pane.caption = _described(f"Target, {view.target_density:.3g}×", view.target_header)
        self.mask_pane.badge = self._coloring.badge if self._coloring else ""
        self.image_pane.badge = self.mask_pane.badge if self._mode in ("overlay", "outline") else ""
        for pane, texts in zip(panes, before, strict=True):
            if (pane.caption, pane.notice, pane.badge) != texts:
                pane.viewport().update()


def _described(name: str, header: Header | None, with_size: bool = True) -> str:
    return " · ".join([name, header.kind, *([spelled_size(header.size)] if with_size else [])]) if header else ""

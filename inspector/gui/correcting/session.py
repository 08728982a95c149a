"""The session holds what all tools share: the mask in sight, the panes that show it, and the class to paint."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, QPointF, QRectF, Signal
from PySide6.QtWidgets import QWidget

from inspector.basics.errors import InspectorError
from inspector.basics.values import Array
from inspector.correcting.draft import Draft
from inspector.correcting.edits import MaskEdit, Paint
from inspector.dataset import Sample
from inspector.dataset.masks.mask import Mask
from inspector.dataset.objects.region import Region, Size
from inspector.gui.canvas.pane import Pane
from inspector.gui.canvas.preview import Sheet
from inspector.gui.canvas.viewport import Viewport
from inspector.gui.correcting.strokes import Pixel
from inspector.gui.state.drafts import Drafts
from inspector.gui.state.focus import Selection
from inspector.gui.state.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Target:
    """A target is the sample in sight. Its mask is shown stretched to the extent, which is its image's size."""

    sample: Sample
    picture: Array | None
    stored: Mask | None
    size: Size
    extent: Size
    obstacle: str = ""
    """This says why the mask cannot be corrected."""


@dataclass(frozen=True, eq=False)
class Surface:
    """This is what a page offers the tools."""

    viewport: Viewport
    panes: Sequence[Pane]
    mask_panes: Sequence[Pane]
    """If one of these shows labels, they are the mask's."""
    chosen: Callable[[], Sequence[Sample]]
    """An edit of whole masks is for these samples."""
    next_picture: Callable[[], Array | None]
    reveal: Callable[[Sample], object]


class Session(QObject):
    changed = Signal()
    """A setting, the target or a tool's state has changed."""

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self.workspace, self.drafts = workspace, Drafts(workspace)
        self.surface: Surface | None = None
        self.target: Target | None = None
        self.index = 0
        self.over: int | None = None
        self.width = 17
        self._palette = workspace.palette
        workspace.recolored.connect(self._follow_palette)
        workspace.closing.connect(lambda: self.set_over(None))
        workspace.focus.selection_changed.connect(self._follow_selection)

    @property
    def obstacle(self) -> str:
        """Returns why no tool can work now, or else nothing."""
        return self.workspace.reason_not_to_correct or (self.target.obstacle if self.target else "Reading…")

    @property
    def panes(self) -> list[Pane]:
        return [pane for pane in self.surface.panes if pane.isVisible()] if self.surface else []

    @property
    def cursor(self) -> QPointF | None:
        return self.surface.viewport.cursor if self.surface else None

    @property
    def pixel_size(self) -> tuple[float, float]:
        """Returns the height and width of a mask's pixel in the viewport's image."""
        target = self.target
        return (target.extent[0] / target.size[0], target.extent[1] / target.size[1]) if target else (1, 1)

    def name_of(self, index: int) -> str:
        known = self.workspace.palette.by_index.get(index)
        return known.name if known else "Ignore"

    def choose_class(self, index: int) -> None:
        self.index = index
        if self.workspace.focus.selection:  # Or selecting the same class again would go unnoticed.
            self.workspace.focus.select(Selection(frozenset([index])))
        self.changed.emit()

    def set_over(self, index: int | None) -> None:
        self.over = index
        self.changed.emit()

    def set_width(self, width: int) -> None:
        self.width = width
        self.repaint()
        if self.surface:  # The panes note how far the outline reaches now.
            self.surface.viewport.point_at(self.cursor)
        self.changed.emit()

    def pixel_at(self, position: QPointF) -> Pixel:
        height, width = self.pixel_size
        return math.floor(position.y() / height), math.floor(position.x() / width)

    def area_of(self, top: int, left: int, bottom: int, right: int) -> QRectF:
        height, width = self.pixel_size
        return QRectF(left * width, top * height, (right - left) * width, (bottom - top) * height)

    def class_at(self, position: QPointF) -> int | None:
        """Returns None outside the mask, and a negative number for a value without a class."""
        (row, column), draft = self.pixel_at(position), self.draft()
        is_inside = draft and 0 <= row < draft.size[0] and 0 <= column < draft.size[1]
        return draft.classes.at(row, column) if draft and is_inside else None

    def draft(self) -> Draft | None:
        """Returns the mask in sight, or else says why it cannot be corrected."""
        if self.obstacle or not self.target:
            self.workspace.hint.emit(self.obstacle)
            return None
        try:
            return self.drafts.of(self.target.sample, self.target.stored)
        except InspectorError as error:
            self.workspace.problem.emit(error)
            return None

    def paint(self, region: Region, as_object: bool = False) -> None:
        self.apply(f"Paint {self.name_of(self.index)}", Paint(region, self.index, self.over, as_object), self.over)

    def apply(self, verb: str, edit: MaskEdit, over: int | None = None) -> int | None:
        """Edits the mask in sight. The step names its sample, which may be out of sight when it is undone."""
        if not (self.target and self.draft()):
            return None
        sample = self.target.sample
        before = self.workspace.corrected(sample)
        pixels = self.drafts.edit(f"{verb} in {sample.name}", sample, edit, self.target.stored)
        if pixels == 0 and isinstance(edit, Paint) and edit.as_object and self.workspace.corrected(sample) != before:
            self.workspace.hint.emit("That changed no pixel, and is now one object.")
        elif pixels == 0:
            limit = "" if over is None else f" Paint goes only over {self.name_of(over)}."
            self.workspace.hint.emit(f"That changed no pixel.{limit}")
        return pixels

    def begin_preview(self, draw: Callable[[Sheet], None], tinted: Sequence[QWidget]) -> None:
        """Has `draw` paint over the mask wherever that shows, and over the image in the tinted panes."""
        if not (self.surface and self.target):
            return
        self.end_preview()
        for pane in self.panes:
            has_mask = pane in self.surface.mask_panes and pane.labels.has_source
            if has_mask or pane in tinted:
                pane.preview.begin(pane.labels if has_mask else None, self.target.extent, self.target.size, draw)

    def end_preview(self) -> None:
        for pane in self.surface.panes if self.surface else ():
            pane.preview.end()
        self.repaint()

    def repaint(self) -> None:
        for pane in self.panes:
            pane.viewport().update()

    def _follow_selection(self) -> None:
        indices = self.workspace.focus.selection.indices
        if len(indices) == 1 and self._is_paintable(index := next(iter(indices))):
            self.index = index
            self.changed.emit()

    def _follow_palette(self) -> None:
        """Keeps to the chosen classes when they get other indices."""
        before, palette = self._palette, self.workspace.palette
        self._palette = palette

        def followed(index: int) -> int | None:
            if index == before.ignore_index:
                return palette.ignore_index
            old = before.by_index.get(index)
            if old and old.values and old.values[0] in palette.mapping:
                return palette.mapping[old.values[0]]
            named = (own.index for own in palette.classes if old and own.name == old.name)
            return next(named, index if index in palette.by_index else None)

        index, first = followed(self.index), next(iter(palette.by_index), 0)
        self.index = first if index is None else index
        self.over = None if self.over is None else followed(self.over)
        self.changed.emit()

    def _is_paintable(self, index: int) -> bool:
        return index in self.workspace.palette.by_index or index == self.workspace.palette.ignore_index

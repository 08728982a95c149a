"""The mask display colors the mask in sight, lights up the selection, and says what is under the pointer."""

import math
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from PySide6.QtCore import QObject, QPointF, Signal

from inspector.basics import values
from inspector.basics.values import Array
from inspector.dataset.masks.mask import Mask, resized
from inspector.dataset.patches.overlay import Overlay, Placement
from inspector.gui.canvas.canvas import Canvas, Coloring
from inspector.gui.canvas.highlight import HighlightLayer
from inspector.gui.kit.actions import Actions
from inspector.gui.state.derived import Derived
from inspector.gui.state.focus import Selection
from inspector.gui.state.jobs import Jobs
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.palette import UNMAPPED
from inspector.viewing.coloring import class_colors, index_colors, matching, stored_colors
from inspector.viewing.objects import described
from inspector.viewing.sample import SampleView
from inspector.work import Work

_MOST_REPAIRED_PIXELS = 25_000_000
_SELECTION_VEIL, _HOVER_VEIL = 110, 165


@dataclass(frozen=True, eq=False)
class _Repaired:
    """This is a mask as the export would repair it."""

    indices: Array
    """The mask holds these class indices."""
    slots: Array
    """Each pixel holds its place in `indices`."""


class MaskDisplay(QObject):
    readout = Signal(str)

    def __init__(self, canvas: Canvas, workspace: Workspace, actions: Actions) -> None:
        super().__init__(canvas)
        self._canvas, self._workspace, self._actions = canvas, workspace, actions
        self._view: SampleView | None = None
        self._badge, self._is_correcting = "", False
        self._repaired: _Repaired | None = None
        self._laid_over: tuple[_Repaired, SampleView, Array] | None = None
        """These slots were last made of this repair and this view."""
        self._export = workspace.project.export
        self._highlights = {pane: HighlightLayer() for pane in (canvas.image_pane, canvas.mask_pane)}
        for pane, layer in self._highlights.items():
            pane.add_layer(layer)
        one_at_a_time = Jobs(self, Work(), threads=1)  # Or fast browsing would pile up repairs.
        self._repair = Derived(workspace, "repair", lambda now: now.sample_labeling, _repaired, jobs=one_at_a_time)
        actions.on(**dict.fromkeys(("classes", "stored", "solo"), self.recolor))
        for signal in (self._repair.changed, workspace.recolored, workspace.focus.selection_changed):
            signal.connect(self.recolor)
        workspace.changed.connect(self._follow_project)
        workspace.focus.hover_changed.connect(self._highlight)
        canvas.picked.connect(self._pick)
        canvas.viewport.cursor_moved.connect(self._read_out)

    def show(self, view: SampleView | None, badge: str = "", is_correcting: bool = False) -> None:
        """While correcting, a mask of another size is stretched to its image, so that paint lands on what is seen."""
        if view and view.overlay and view.overlay.placements:
            view = replace(view, painting=None)  # The objects lie where the mask was.
        if is_correcting and view and view.slots is not None and view.picture is not None:
            view = replace(view, slots=resized(view.slots, view.picture.shape))
        self._view, self._badge, self._is_correcting = view, badge, is_correcting
        self._canvas.show_sample(view, self._coloring(view) if view else None)
        self._highlight()
        self._read_out()

    def recolor(self) -> None:
        if self._view:
            self._canvas.recolor(self._coloring(self._view))
            self._highlight()
            self._read_out()

    def _highlight(self) -> None:
        """Lights up what is hovered over, or else selected. A selection leaves the mask's colors as they are."""
        focus, view = self._workspace.focus, self._view
        wanted = focus.hovered or (Selection() if self._is_correcting else focus.selection)  # A veil hinders painting.
        lit = self._slots_of(view, wanted) if view else np.zeros(0, bool)
        slots = self._repaired.slots if view and self._repaired else view.slots if view else None
        for pane, layer in self._highlights.items():
            is_veiled = pane is self._canvas.image_pane
            if layer.light(slots, lit, _HOVER_VEIL if focus.hovered else _SELECTION_VEIL if is_veiled else 0):
                pane.viewport().update()

    def _slots_of(self, view: SampleView, selection: Selection) -> Array:
        """Marks the slots, of the mask as it is shown, that have a selected class or value."""
        match = self._workspace.coverage.match_entries(view.entries)
        chosen = matching(match, selection.indices, selection.values)
        if self._repaired:
            return np.isin(self._repaired.indices, [*selection.indices, *match.indices[chosen]])
        return chosen

    def _follow_project(self) -> None:
        before, self._export = self._export, self._workspace.project.export
        if before != self._export or (self._repaired and not self._repair.value):
            self.recolor()

    def _needs_repair(self, view: SampleView) -> bool:
        workspace, header = self._workspace, view.mask_header
        if not (header and view.stored and workspace.inspection.context.repairs and workspace.scan_complete):
            return False
        noise = workspace.coverage.scan.census.entries[workspace.coverage.noise]
        return header.lossy or bool(np.isin(view.stored.entries, noise).any())

    def _coloring(self, view: SampleView) -> Coloring:
        coverage, selection = self._workspace.coverage, self._workspace.focus.selection
        match = coverage.match_entries(view.entries)
        as_stored = self._actions["stored"].isChecked()
        is_noisy = not as_stored and self._needs_repair(view)
        self._repaired = repaired = self._repaired_mask(view, match.indices) if is_noisy else None
        slots: Array | None
        if repaired:
            name, slots, indices = "classes, repaired", repaired.slots, repaired.indices
            colors = index_colors(indices, coverage.palette)
        else:
            own = "own colors" if view.overlay else "as stored"
            name = own if as_stored else "classes, before repair" if is_noisy else "classes"
            slots, indices = view.slots, match.indices
            colors = class_colors(match, coverage.palette)
            if as_stored:  # A reserved value has no color of its own.
                is_stored = ~values.are_reserved(view.entries)
                colors[is_stored] = stored_colors(view.entries[is_stored])
        hatched = (indices == UNMAPPED) & (len(coverage.scan.images) > 0)
        if self._actions["solo"].isChecked() and selection:
            chosen = self._slots_of(view, selection)
            colors[chosen & (colors[:, 3] == 0)] = (160, 160, 160, 255)
            colors[~chosen], hatched[~chosen] = 0, False
        groups = np.where(as_stored | (indices == UNMAPPED), -1 - np.arange(len(colors)), indices)
        return Coloring(name, slots, colors, groups, hatched, self._badge)

    def _repaired_mask(self, view: SampleView, indices: Array) -> _Repaired | None:
        """Only the mask below the paint is repaired, so a stroke shows at once."""
        below = self._repair.get(view.stored, view.overlay.placements if view.overlay else ())
        if below is None or view.slots is None:
            return None
        if not (self._laid_over and self._laid_over[0] is below and self._laid_over[1] is view):
            slots = resized(below.slots, view.slots.shape)
            if view.overlay:
                is_painted = resized(view.overlay.painted.is_set(), slots.shape)
                kind = np.min_scalar_type(len(below.indices) + len(indices))
                slots = np.where(is_painted, view.slots.astype(kind) + len(below.indices), slots)
            self._laid_over = (below, view, slots)
        return _Repaired(np.concatenate([below.indices, indices[: None if view.overlay else 0]]), self._laid_over[2])

    def _match_at(self, position: QPointF) -> tuple[values.Value, int, bool] | None:
        """Returns the stored value, the class index that is shown, and whether repair made it so."""
        slot = _at(self._view.slots, position) if self._view else None
        if self._view is None or slot is None:
            return None
        match, repaired = self._workspace.coverage.match_entries(self._view.entries[[slot]]), self._repaired
        index = int(repaired.indices[_at(repaired.slots, position)] if repaired else match.indices[0])
        return values.decode(match.values[0]), index, index != int(match.indices[0])

    def _is_painted(self, position: QPointF) -> bool:
        view = self._view
        if not (view and view.overlay and view.slots is not None):
            return False
        patch, (height, width) = view.overlay.patch, view.slots.shape
        row, column = int(position.y() * patch.size[0] / height), int(position.x() * patch.size[1] / width)
        return patch.at(row, column) != values.NO_CODE

    def _pick(self, position: QPointF, add: bool) -> None:
        before = self._workspace.focus.selection if add else Selection()
        value, index, _ = self._match_at(position) or (None, UNMAPPED, False)
        if index in self._workspace.palette.by_index:
            self._workspace.focus.select(Selection(before.indices ^ {index}, before.values))
        else:
            self._workspace.focus.select(
                Selection(before.indices, before.values ^ ({value} if value is not None else set()))
            )

    def _read_out(self) -> None:
        position, palette = self._canvas.viewport.cursor, self._workspace.palette
        parts, painting = [], self._view.painting if self._view else None
        shapes = []
        if painting and position is not None:
            shapes = painting.shapes_at(math.floor(position.y()), math.floor(position.x()))
        self._canvas.mark_object(shapes[0].region if shapes and not self._is_correcting else None)
        if position is not None and (found := self._match_at(position)):
            value, index, is_repaired = found
            meaning = "no class" if index == UNMAPPED else f"ignored ({index})"
            if index in palette.by_index:
                meaning = f"class {index}, {palette.by_index[index].name}"
            stored = f"stored {values.spelled(value)}"
            if value in palette.member_names:
                stored += f" ({palette.member_names[value]})"
            if painting:
                stored = described(shapes) if shapes else "no object"
            if self._is_painted(position):
                stored = "painted"
            parts.append(f"{stored} → {'repaired to ' if is_repaired else ''}{meaning}")
        if position is not None and self._view and (pixel := _at(self._view.pixels, position)) is not None:
            parts.append(f"image {','.join(f'{band:g}' for band in np.atleast_1d(pixel)[:8].tolist())}")
        if position is not None and parts:
            parts.insert(0, f"x {math.floor(position.x())}   y {math.floor(position.y())}")
        self.readout.emit("      ".join(parts))


def _at(array: Array | None, position: QPointF) -> Array | None:
    x, y = math.floor(position.x()), math.floor(position.y())
    return array[y, x] if array is not None and 0 <= y < array.shape[0] and 0 <= x < array.shape[1] else None


def _repaired(inspection: Inspection, work: Work, mask: Mask, placements: tuple[Placement, ...]) -> _Repaired | None:
    if mask.header.pixel_count > _MOST_REPAIRED_PIXELS:
        return None
    if placements:
        mask = reduce(Overlay.placed, placements, Overlay.of(mask)).base.as_mask(mask.header)
    labels = inspection.labeler().labels_of(mask).indices
    is_present = np.bincount(labels.ravel()) > 0
    places = (np.cumsum(is_present) - 1).clip(0)
    return _Repaired(np.flatnonzero(is_present), places.astype(np.min_scalar_type(places[-1]))[labels])

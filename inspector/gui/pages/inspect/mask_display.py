"""The mask display colors the mask in sight, lights up the selection, and says what is under the pointer."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, QPointF, Signal

from inspector.basics import values
from inspector.basics.values import Array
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
        self._repaired: _Repaired | None = None
        self._export = workspace.project.export
        self._highlights = {pane: HighlightLayer() for pane in (canvas.image_pane, canvas.mask_pane)}
        for pane, layer in self._highlights.items():
            pane.add_layer(layer)
        one_at_a_time = Jobs(self, Work(), threads=1)  # Or fast browsing would pile up repairs.
        self._repair = Derived(workspace, "repair", lambda now: now.labeling, _repaired, jobs=one_at_a_time)
        actions.on(**dict.fromkeys(("classes", "stored", "solo"), self.recolor))
        for signal in (self._repair.changed, workspace.recolored, workspace.focus.selection_changed):
            signal.connect(self.recolor)
        workspace.changed.connect(self._follow_project)
        workspace.focus.hover_changed.connect(self._highlight)
        canvas.picked.connect(self._pick)
        canvas.viewport.cursor_moved.connect(self._read_out)

    def show(self, view: SampleView | None) -> None:
        self._view = view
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
        lit = self._slots_of(view, focus.hovered or focus.selection) if view else np.zeros(0, bool)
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
        if header is None or not workspace.inspection.context.repairs or not workspace.scan_complete:
            return False
        noise = workspace.scan.census.entries[workspace.coverage.noise]
        return header.lossy or bool(np.isin(view.entries, noise).any())

    def _coloring(self, view: SampleView) -> Coloring:
        coverage, selection = self._workspace.coverage, self._workspace.focus.selection
        match = coverage.match_entries(view.entries)
        as_stored = self._actions["stored"].isChecked()
        is_noisy = not as_stored and self._needs_repair(view)
        self._repaired = repaired = self._repair.get(view) if is_noisy else None
        slots: Array | None
        if repaired:
            name, slots, indices = "classes, repaired", repaired.slots, repaired.indices
            colors = index_colors(indices, coverage.palette)
        else:
            name = "as stored" if as_stored else "classes, before repair" if is_noisy else "classes"
            slots, indices = view.slots, match.indices
            colors = stored_colors(view.entries) if as_stored else class_colors(match, coverage.palette)
        hatched = (indices == UNMAPPED) & (len(coverage.scan.images) > 0)
        if self._actions["solo"].isChecked() and selection:
            chosen = self._slots_of(view, selection)
            colors[chosen & (colors[:, 3] == 0)] = (160, 160, 160, 255)
            colors[~chosen], hatched[~chosen] = 0, False
        groups = np.where(as_stored | (indices == UNMAPPED), -1 - np.arange(len(colors)), indices)
        return Coloring(name, slots, colors, groups, hatched)

    def _match_at(self, position: QPointF) -> tuple[values.Value, int, bool] | None:
        """Returns the stored value, the class index that is shown, and whether repair made it so."""
        slot = _at(self._view.slots, position) if self._view else None
        if self._view is None or slot is None:
            return None
        match, repaired = self._workspace.coverage.match_entries(self._view.entries[[slot]]), self._repaired
        index = int(repaired.indices[_at(repaired.slots, position)] if repaired else match.indices[0])
        return values.decode(match.values[0]), index, index != int(match.indices[0])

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
        self._canvas.mark_object(shapes[0].region if shapes else None)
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
            parts.append(f"{stored} → {'repaired to ' if is_repaired else ''}{meaning}")
        if position is not None and self._view and (pixel := _at(self._view.pixels, position)) is not None:
            parts.append(f"image {','.join(f'{band:g}' for band in np.atleast_1d(pixel)[:8].tolist())}")
        if position is not None and parts:
            parts.insert(0, f"x {math.floor(position.x())}   y {math.floor(position.y())}")
        self.readout.emit("      ".join(parts))


def _at(array: Array | None, position: QPointF) -> Array | None:
    x, y = math.floor(position.x()), math.floor(position.y())
    return array[y, x] if array is not None and 0 <= y < array.shape[0] and 0 <= x < array.shape[1] else None


def _repaired(inspection: Inspection, work: Work, view: SampleView) -> _Repaired | None:
    if view.slots is None or view.slots.size > _MOST_REPAIRED_PIXELS:
        return None
    labels = inspection.labeler().labels(view.sample).indices
    is_present = np.bincount(labels.ravel()) > 0
    places = (np.cumsum(is_present) - 1).clip(0)
    return _Repaired(np.flatnonzero(is_present), places.astype(np.min_scalar_type(places[-1]))[labels])

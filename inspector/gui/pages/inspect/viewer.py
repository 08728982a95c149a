"""The canvas with its controls: shows the current sample through the palette."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from inspector.basics import values
from inspector.basics.values import Array
from inspector.dataset import Kind, Sample
from inspector.gui.canvas.canvas import LAYOUTS, Canvas, Coloring
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import STRETCH, action_button, column, framed, label, row, slider
from inspector.gui.pages.inspect.image_controls import ImageControls
from inspector.gui.pages.inspect.readers import show_readers
from inspector.gui.pages.inspect.repairs import Repaired, Repairs
from inspector.gui.pages.inspect.samples import ThumbnailView
from inspector.gui.pages.inspect.thumbnails import SampleModel
from inspector.gui.pages.inspect.views import Views
from inspector.gui.pages.inspect.yuv_bar import YuvBar
from inspector.gui.state.selection import Selection
from inspector.gui.state.workspace import Workspace
from inspector.palette import UNMAPPED
from inspector.viewing.coloring import class_colors, index_colors, matching, stored_colors
from inspector.viewing.display import Reduction
from inspector.viewing.sample import SampleView, view_sample
from inspector.viewing.spotting import Region, flags_of, region_of

_READ_AHEAD_UP_TO_BYTES = 100 * 2**20
_SPOT_JOB = "spot"


class Viewer(QWidget):
    readout = Signal(str)
    shown = Signal()

    def __init__(self, workspace: Workspace, actions: Actions, samples: SampleModel) -> None:
        super().__init__()
        self._workspace = workspace
        self._actions = actions
        self.view: SampleView | None = None
        self.views = Views(self, self._decode, most_bytes=400 * 2**20, most_waiting=3)
        self.repairs = Repairs(self, workspace)
        self._repaired: Repaired | None = None
        self._patience = QTimer(self, singleShot=True, interval=250)
        self._samples = samples
        self._orientation: str | None = None
        self._export = workspace.project.export
        self._single_layout = LAYOUTS[0]
        self.canvas = Canvas()
        self.grid = ThumbnailView(samples, workspace, grid=True)
        self.grid.setViewportMargins(6, 0, 0, 0)
        self.image_controls = ImageControls(workspace)
        self.yuv_bar = YuvBar(workspace)
        self.opacity = slider("Overlay opacity", 100, 50)
        self._opacity_row = framed(row(label("Opacity", "dim"), self.opacity))
        buttons = {
            name: action_button(actions[name])
            for name in (*LAYOUTS, "grid", "classes", "stored", "readers", "fit", "actual")
        }
        top = row(*(buttons[name] for name in (*LAYOUTS, "grid")), STRETCH, buttons["fit"], buttons["actual"], margin=8)
        self.mask_controls = row(
            label("Mask", "dim"),
            buttons["classes"],
            buttons["stored"],
            buttons["readers"],
            STRETCH,
            self._opacity_row,
            margin=8,
        )
        self._mask_bar = framed(self.mask_controls)
        layout = column(top, self.canvas, self.grid, self.image_controls, self.yuv_bar, self._mask_bar, spacing=0)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._connect()
        self._arrange()

    def read_ahead(self, samples: list[Sample]) -> None:
        if self.view and self.view.nbytes < _READ_AHEAD_UP_TO_BYTES:
            for sample in samples:
                self.views.get(sample)

    def _connect(self) -> None:
        workspace, canvas = self._workspace, self.canvas
        self._actions.on(
            **dict.fromkeys((*LAYOUTS, "grid"), self._arrange),
            **dict.fromkeys(("classes", "stored", "solo"), self._recolor),
        )
        self._actions.on(fit=canvas.viewport.fit, actual=canvas.actual_size)
        self._actions.on(zoom_in=partial(canvas.zoom, 1.5), zoom_out=partial(canvas.zoom, 1 / 1.5))
        self._actions.on(readers=partial(show_readers, self, workspace))
        self.opacity.valueChanged.connect(self._arrange)
        self.views.ready.connect(self._load_if_wanted)
        self.views.jobs.failed.connect(workspace.problem)
        canvas.picked.connect(self._pick)
        canvas.viewport.cursor_moved.connect(self._read_out)
        self.grid.activated.connect(lambda: self._actions[self._single_layout].trigger())
        self.image_controls.tone_changed.connect(self._redecode)
        self.repairs.ready.connect(self._recolor)
        self._patience.timeout.connect(self._show_waiting)
        workspace.changed.connect(self._follow_project)
        workspace.recolored.connect(self._recolor)
        workspace.filter_changed.connect(self._follow_filter)
        workspace.opened.connect(self._reset)
        workspace.sample_changed.connect(self._load)
        workspace.selection_changed.connect(self._recolor)

    def _decode(self, sample: Sample) -> SampleView:
        view = view_sample(sample, self._samples.tone, self._orientation)
        step = self.canvas.image_pane.image.step
        if step > 1 and view.picture is not None and view.nbytes < _READ_AHEAD_UP_TO_BYTES:
            return replace(view, reduction=Reduction.of(view.picture, step))
        return view

    def _follow_project(self) -> None:
        project = self._workspace.project
        if self._orientation != project.corrections.orientation:
            self._orientation = project.corrections.orientation
            self._redecode()
        elif self._export != project.export:
            self._recolor()
        self._export = project.export

    def _redecode(self) -> None:
        self._samples.tone = self.image_controls.tone
        self._samples.forget()
        self.views.forget()
        self.view = None
        self._load()

    def _reset(self) -> None:
        dataset = self._workspace.dataset
        self.canvas.has_picture_targets = dataset.kind is Kind.PICTURES
        is_paired = dataset.has_masks or self.canvas.has_picture_targets
        self.image_controls.reset()
        self.yuv_bar.reset()
        self._samples.tone = self.image_controls.tone
        self._actions["side"].setIconText("Side by side" if is_paired else "Single")
        self._actions["stacked"].setEnabled(is_paired)
        for name in ("overlay", "outline", "classes", "stored"):
            self._actions[name].setEnabled(dataset.has_masks)
        first = dataset.samples[0].annotation if dataset.has_masks else None
        self._actions["readers"].setEnabled(bool(first and first.file))
        self._single_layout = self._single_layout if self._actions[self._single_layout].isEnabled() else LAYOUTS[0]
        is_album = not dataset.has_annotations and self.yuv_bar.isHidden()
        self._actions["grid" if is_album else self._single_layout].trigger()
        self.views.forget()
        self.view = None
        self._workspace.jobs.drop(_SPOT_JOB)
        self.canvas.show_sample(None, None)
        self.canvas.viewport.fit()
        self._load()

    def _load(self) -> None:
        sample = self._workspace.sample
        if sample is None or (self.view and self.view.sample == sample):
            self._patience.stop()
            self._recolor()
        elif view := self.views.get(sample):
            self._patience.stop()
            self.view = view
            if self.canvas.viewport.spot is not None:
                self.canvas.viewport.fit()
            self.canvas.show_sample(view, self._coloring(view))
            self.image_controls.show_for(view)
            self.yuv_bar.show_assumed(view.yuv)
            self._find_spot()
            self._read_out()
            self.shown.emit()
        elif not self._patience.isActive():
            self._patience.start()

    def _load_if_wanted(self, sample: Sample) -> None:
        if sample == self._workspace.sample:
            self._load()

    def _show_waiting(self) -> None:
        if sample := self._workspace.sample:
            self.canvas.show_waiting(sample.name)

    def _follow_filter(self) -> None:
        chosen = self._workspace.sample_filter
        if self.canvas.viewport.spot is not None or (chosen and chosen.entries is not None):
            self.canvas.viewport.fit()
        self._find_spot()

    def _find_spot(self) -> None:
        view, chosen, jobs = self.view, self._workspace.sample_filter, self._workspace.jobs
        jobs.drop(_SPOT_JOB)
        if view and view.slots is not None and chosen and chosen.entries is not None:
            flags = partial(flags_of, view.slots, np.isin(view.entries, chosen.entries))
            jobs.start(_SPOT_JOB, lambda work: region_of(flags()), self._show_spot)

    def _show_spot(self, region: Region | None) -> None:
        if region:
            self.canvas.viewport.show_spot(region)

    def _arrange(self) -> None:
        layout = self._actions.checked(*LAYOUTS, "grid")
        is_grid = layout == "grid"
        self._single_layout = self._single_layout if is_grid else layout
        for name in ("fit", "actual", "zoom_in", "zoom_out"):
            self._actions[name].setEnabled(not is_grid)
        self.canvas.setVisible(not is_grid)
        self.grid.setVisible(is_grid)
        self._mask_bar.setVisible(self._workspace.dataset.has_masks and not is_grid)
        self._opacity_row.setVisible(layout == "overlay")
        self.canvas.set_layout(self._single_layout, self.opacity.value() / 100)

    def _recolor(self) -> None:
        if self.view:
            self.canvas.recolor(self._coloring(self.view))
            self._read_out()

    def _coloring(self, view: SampleView) -> Coloring:
        coverage, selection = self._workspace.coverage, self._workspace.selection
        match = coverage.match_entries(view.entries)
        as_stored = self._actions["stored"].isChecked()
        is_noisy = not as_stored and self.repairs.applies_to(view)
        self._repaired = repaired = self.repairs.get(view) if is_noisy else None
        chosen = matching(match, selection.indices, selection.values)
        slots: Array | None
        if repaired:
            name, slots, indices = "classes, repaired", repaired.slots, repaired.indices
            colors = index_colors(indices, coverage.palette)
            chosen = np.isin(indices, [*selection.indices, *match.indices[chosen]])
        else:
            name = "as stored" if as_stored else "classes, before repair" if is_noisy else "classes"
            slots, indices = view.slots, match.indices
            colors = stored_colors(view.entries) if as_stored else class_colors(match, coverage.palette)
        hatched = (indices == UNMAPPED) & (len(coverage.scan.images) > 0)
        if self._actions["solo"].isChecked() and selection:
            colors[chosen & (colors[:, 3] == 0)] = (160, 160, 160, 255)
            colors[~chosen], hatched[~chosen] = 0, False
        groups = np.where(as_stored | (indices == UNMAPPED), -1 - np.arange(len(colors)), indices)
        return Coloring(name, slots, colors, groups, hatched)

    def _match_at(self, position: QPointF) -> tuple[values.Value, int, bool] | None:
        """The stored value, the class index that is shown, and whether repair made it so."""
        slot = _at(self.view.slots, position) if self.view else None
        if self.view is None or slot is None:
            return None
        match, repaired = self._workspace.coverage.match_entries(self.view.entries[[slot]]), self._repaired
        index = int(repaired.indices[_at(repaired.slots, position)] if repaired else match.indices[0])
        return values.decode(match.values[0]), index, index != int(match.indices[0])

    def _pick(self, position: QPointF, add: bool) -> None:
        before = self._workspace.selection if add else Selection()
        value, index, _ = self._match_at(position) or (None, UNMAPPED, False)
        if index in self._workspace.palette.by_index:
            self._workspace.select(Selection(before.indices ^ {index}, before.values))
        else:
            self._workspace.select(Selection(before.indices, before.values ^ ({value} if value is not None else set())))

    def _read_out(self) -> None:
        position, palette = self.canvas.viewport.cursor, self._workspace.palette
        parts = []
        if position is not None and (found := self._match_at(position)):
            value, index, is_repaired = found
            meaning = "no class" if index == UNMAPPED else f"ignored ({index})"
            if index in palette.by_index:
                meaning = f"class {index}, {palette.by_index[index].name}"
            parts.append(f"stored {values.spelled(value)} → {'repaired to ' * is_repaired}{meaning}")
        if position is not None and self.view and (pixel := _at(self.view.pixels, position)) is not None:
            parts.append(f"image {','.join(f'{band:g}' for band in np.atleast_1d(pixel)[:8].tolist())}")
        if position is not None and parts:
            parts.insert(0, f"x {math.floor(position.x())}   y {math.floor(position.y())}")
        self.readout.emit("      ".join(parts))


def _at(array: Array | None, position: QPointF) -> Array | None:
    x, y = math.floor(position.x()), math.floor(position.y())
    return array[y, x] if array is not None and 0 <= y < array.shape[0] and 0 <= x < array.shape[1] else None

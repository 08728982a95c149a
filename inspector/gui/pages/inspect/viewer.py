"""The viewer is the canvas with its controls. It loads the current sample, and arranges its panes."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from inspector.basics.values import Array
from inspector.dataset import Kind, Sample
from inspector.dataset.image import orientation_for
from inspector.gui.canvas.canvas import PANE_MODES, Canvas
from inspector.gui.canvas.viewport import Zoom
from inspector.gui.correcting.editor import MaskEditor
from inspector.gui.correcting.session import Surface, Target
from inspector.gui.correcting.toolbox import Toolbox
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, Growing, action_button, column, framed, label, row, slider
from inspector.gui.pages.grid.panel import GRID_MODES, Grid
from inspector.gui.pages.inspect.image_controls import ImageControls, YuvBar
from inspector.gui.pages.inspect.mask_display import MaskDisplay
from inspector.gui.pages.inspect.readers import show_readers
from inspector.gui.pages.inspect.samples import SamplePanel
from inspector.gui.pages.inspect.slice_bar import SliceBar
from inspector.gui.pages.inspect.stacking import Stacking
from inspector.gui.state.views import Views
from inspector.gui.state.workspace import Workspace
from inspector.viewing.display import Reduction
from inspector.viewing.sample import SampleView, view_sample, with_correction
from inspector.viewing.spotting import Region, flags_of, region_of

_READ_AHEAD_UP_TO_BYTES = 100 * 2**20
_SPOT_JOB = "spot"
_MODES = (*PANE_MODES, *GRID_MODES)


class Viewer(QWidget):
    shown = Signal()

    def __init__(
        self, workspace: Workspace, actions: Actions, samples: SamplePanel, grid: Grid, editor: MaskEditor
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._actions = actions
        self.view: SampleView | None = None
        self.views = Views(self, self._decode, most_bytes=400 * 2**20, most_waiting=3)
        self._patience = QTimer(self, singleShot=True, interval=250)
        self._panel, self._samples, self._editor = samples, samples.model, editor
        self._target: Target | None = None
        self._orientation: str | None = None
        self._pane_mode = PANE_MODES[0]
        self._zoom_before: tuple[Sample, Zoom] | None = None
        """This sample was zoomed when its dataset was opened again, as for another mask set."""
        self._opened_at: tuple[Sample | None, Region] | None = None
        """This sample was opened from the crop of this region."""
        self._opened_from: str | None = None
        """A sample was opened from this mode of the grid."""
        self.canvas = Canvas()
        self.toolbox = Toolbox(editor, self.canvas)
        panes = (self.canvas.image_pane, self.canvas.mask_pane)
        self._surface = Surface(self.canvas.viewport, panes, panes, self._chosen, self._next_picture, self._reveal)
        self.stacking = Stacking(self.canvas, workspace, actions)
        self.display = MaskDisplay(self.canvas, workspace, actions)
        self.grid = grid
        self.image_controls = ImageControls(workspace)
        self.yuv_bar = YuvBar(workspace)
        self.slice_bar = SliceBar(workspace)
        self.opacity = slider("Overlay opacity", 100, 50)
        self._opacity_row = framed(row(label("Opacity", "dim"), self.opacity))
        buttons = {
            name: action_button(actions[name])
            for name in (*_MODES, "classes", "stored", "readers", "objects", "fit", "actual", "correct")
        }
        top = row(*(buttons[name] for name in _MODES), STRETCH, buttons["fit"], buttons["actual"], margin=8)
        self._regions_button = buttons["regions"]
        self._for_files, self._for_objects = (buttons["stored"], buttons["readers"]), buttons["objects"]
        colors = (buttons["classes"], *self._for_files, self._for_objects)
        self._correction_row = framed(
            row(action_button(actions["before"]), action_button(actions["revert"]), spacing=4)
        )
        ends = (self._opacity_row, self._correction_row, buttons["correct"])
        mask_controls = row(*colors, STRETCH, *ends, margin=(8, 0, 8, 8), spacing=4)
        self._mask_bar = framed(mask_controls)
        bars = (self.slice_bar, self.image_controls, self.yuv_bar)
        self.setLayout(column(top, self._mask_bar, *bars, Growing(self.toolbox), Growing(self.grid), spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._connect()
        self._arrange()

    def read_ahead(self, samples: list[Sample]) -> None:
        if self.view and self.view.nbytes < _READ_AHEAD_UP_TO_BYTES:
            for sample in samples:
                self.views.get(self._workspace.corrected(sample))

    def return_to_grid(self) -> None:
        if self._opened_from:
            self._set_mode(self._opened_from)

    def showEvent(self, event: QShowEvent) -> None:
        self._attach()

    def hideEvent(self, event: QHideEvent) -> None:
        self._editor.detach(self._surface)

    def _connect(self) -> None:
        workspace, canvas = self._workspace, self.canvas
        self._actions.on(**dict.fromkeys(_MODES, self._arrange))
        self._actions.on(fit=canvas.viewport.fit, actual=canvas.actual_size)
        self._actions.on(zoom_in=partial(self._zoom, 1.5), zoom_out=partial(self._zoom, 1 / 1.5))
        self._actions.on(readers=partial(show_readers, self, workspace))
        self._actions["objects"].setChecked(True)
        self._actions["objects"].toggled.connect(canvas.outline_objects)
        self.stacking.changed.connect(self._arrange)
        self.opacity.valueChanged.connect(self._arrange)
        self.views.ready.connect(self._load_if_wanted)
        self.views.jobs.failed.connect(workspace.problem)
        self.grid.activated.connect(self._open_from_grid)
        self.image_controls.tone_changed.connect(self._redecode)
        self._patience.timeout.connect(self._show_waiting)
        workspace.changed.connect(self._follow_project)
        workspace.focus.filter_changed.connect(self._follow_filter)
        workspace.opened.connect(self._reset)
        workspace.focus.sample_changed.connect(self._load)
        workspace.masks_changed.connect(self._load)
        self._editor.display_changed.connect(self._show_mask)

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
        for name in ("overlay", "outline", "regions", "classes", "stored"):
            self._actions[name].setEnabled(dataset.has_masks)
        self._regions_button.setVisible(dataset.has_masks)
        self._opened_from = None
        is_drawn = dataset.categories is not None
        self._actions["objects"].setEnabled(is_drawn)
        self._for_objects.setVisible(is_drawn)
        for button in self._for_files:
            button.setVisible(not is_drawn)
        if is_drawn:  # A drawn mask has no stored colors.
            self._actions["classes"].setChecked(True)
            self._actions["stored"].setEnabled(False)
        first = dataset.samples[0].annotation if dataset.has_masks else None
        self._actions["readers"].setEnabled(bool(first and first.file))
        self._pane_mode = self._pane_mode if self._actions[self._pane_mode].isEnabled() else PANE_MODES[0]
        is_album = not dataset.has_annotations and self.yuv_bar.isHidden()
        self._set_mode("grid" if is_album else self._pane_mode)
        if self.view:
            zoom = self.canvas.viewport.chosen_zoom
            self._zoom_before = (self.view.sample, zoom) if zoom else None
        self.views.forget()
        self.view = None
        self.display.show(None)
        self._correction_row.hide()
        self._offer(None)
        self.canvas.viewport.fit()
        self._load()

    def _load(self) -> None:
        sample = self._wanted
        if sample is None or (self.view and self.view.sample == sample):
            self._patience.stop()
            self.display.recolor()
            self._offer(self.view if sample else None)
        elif view := self._corrected_anew(sample):
            self._patience.stop()
            self.view = view
            self._show_mask()
            self._offer(view)
        elif view := self.views.get(sample):
            self._patience.stop()
            self.view = view
            if self.canvas.viewport.spot is not None:
                self.canvas.viewport.fit()
            self._offer(None)
            self._show_mask()
            self._offer(view)
            self._restore_zoom(sample)
            self.image_controls.show_for(view)
            self.yuv_bar.show_assumed(view.yuv)
            self._find_spot()
            self.shown.emit()
        else:
            self._offer(None)
            if not self._patience.isActive():
                self._patience.start()

    @property
    def _wanted(self) -> Sample | None:
        sample = self._workspace.focus.sample
        return sample and self._workspace.corrected(sample)

    def _corrected_anew(self, sample: Sample) -> SampleView | None:
        """Returns the view in sight with the sample's present correction, unless that takes another picture."""
        old = self.view
        if not (old and old.stored and old.sample.image == sample.image):
            return None
        draft = self._editor.session.drafts.kept(sample)
        new = with_correction(old, sample, draft.overlay if draft else None)
        if header := old.image_header:
            turns = {orientation_for(header, own.mask_header, self._orientation) for own in (old, new)}
            if len(turns) > 1:
                return None
        self.views.replace(old.sample, sample, new)
        return new

    def _show_mask(self) -> None:
        view, editor = self.view, self._editor
        if view is None:
            return
        is_corrected = view.sample.is_corrected
        badge = "corrected" if is_corrected else ""
        if editor.shows_stored and is_corrected and view.stored:
            view, badge = with_correction(view, view.sample.uncorrected()), "before"
        self._correction_row.setVisible(is_corrected)
        self.display.show(view, badge, editor.is_on)

    def _offer(self, view: SampleView | None) -> None:
        """Tells the tools what is in sight. While the next sample is being read, that is nothing."""
        self._target, sample = None, self._workspace.focus.sample
        if view and sample:
            size = view.mask_header.size if view.mask_header else view.size
            extent = size if view.picture is None else view.picture.shape[:2]
            errors = [for_window(own, self._workspace.dataset) for own in view.errors] or ["This sample has no mask."]
            obstacle = "" if view.mask_header else errors[-1]
            self._target = Target(sample, view.picture, view.stored, size, extent, obstacle)
        self._editor.show(self._surface, self._target)

    def _attach(self) -> None:
        if self.isVisible():
            self._editor.attach(self._surface, self.grid.isHidden())
            self._editor.show(self._surface, self._target)

    def _chosen(self) -> list[Sample]:
        return [self._workspace.dataset.samples[at] for at in self._panel.selection.positions]

    def _next_picture(self) -> Array | None:
        following = [self._workspace.dataset.samples[at] for at in self._panel.neighbors()[:1]]
        view = self.views.get(self._workspace.corrected(following[0])) if following else None
        return view.picture if view else None

    def _reveal(self, sample: Sample) -> None:
        self._workspace.focus.show_sample(self._workspace.dataset.positions([sample.image])[0])

    def _restore_zoom(self, sample: Sample) -> None:
        if self._zoom_before and self._zoom_before[0].image_source == sample.image_source:
            self.canvas.viewport.restore(self._zoom_before[1])
        self._zoom_before = None

    def _load_if_wanted(self, sample: Sample) -> None:
        if sample == self._wanted:
            self._load()

    def _show_waiting(self) -> None:
        if sample := self._workspace.focus.sample:
            self.canvas.show_waiting(sample.name)

    def _zoom(self, factor: float) -> None:
        if self.grid.isHidden():  # The grid takes the same keys for the size of its tiles.
            self.canvas.zoom(factor)

    def _open_from_grid(self, region: Region | None) -> None:
        if not self.grid.isHidden():
            self._opened_from = self._actions.checked(*GRID_MODES)
            self._workspace.hint.emit(f"Esc returns to the {self._opened_from}.")
        self._set_mode(self._pane_mode)
        if region:
            self._opened_at = (self._workspace.focus.sample, region)
            self._find_spot()

    def _follow_filter(self) -> None:
        chosen = self._workspace.focus.sample_filter
        if self.canvas.viewport.spot is not None or (chosen and chosen.entries is not None):
            self.canvas.viewport.fit()
        self._find_spot()

    def _find_spot(self) -> None:
        view, chosen, jobs = self.view, self._workspace.focus.sample_filter, self._workspace.jobs
        jobs.drop(_SPOT_JOB)
        if view and self._opened_at and self._opened_at[0] and view.sample.image == self._opened_at[0].image:
            self._show_spot(self._opened_at[1])
            self._opened_at = None
        elif view and view.slots is not None and chosen and chosen.entries is not None:
            flags = partial(flags_of, view.slots, np.isin(view.entries, chosen.entries))
            jobs.start(_SPOT_JOB, lambda work: region_of(flags()), self._show_spot)

    def _show_spot(self, region: Region | None) -> None:
        if region:
            self.canvas.viewport.show_spot(region)

    def _set_mode(self, mode: str) -> None:
        """Unlike triggering the action, this does not count as the user's choice."""
        self._actions[mode].setChecked(True)
        self._arrange()

    def _arrange(self) -> None:
        mode = self._actions.checked(*_MODES)
        is_grid = mode in GRID_MODES
        if is_grid:
            self._opened_from = None
            self.grid.show_regions(mode == "regions")
        else:
            self._pane_mode = mode
        for name in ("fit", "actual"):
            self._actions[name].setEnabled(not is_grid)
        self.toolbox.setVisible(not is_grid)
        self.canvas.setVisible(not is_grid)
        self.grid.setVisible(is_grid)
        self._mask_bar.setVisible(self._workspace.dataset.has_masks and not is_grid)
        self._opacity_row.setVisible(mode == "overlay")
        self.canvas.set_mode(self._pane_mode, self.opacity.value() / 100)
        self._attach()
        self._editor.tool.refresh()

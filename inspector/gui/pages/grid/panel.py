"""The grid shows the listed samples as tiles, or one class's regions in them."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QItemSelection, QModelIndex, Signal
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from inspector.basics.errors import InspectorError
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import (
    STRETCH,
    Choice,
    Growing,
    action_button,
    column,
    label,
    row,
    slider,
    tip,
)
from inspector.gui.pages.grid.chips import Chips
from inspector.gui.pages.grid.regions import MOST_PER_SAMPLE, ORDERS, RegionModel
from inspector.gui.pages.grid.selection import SampleSelection, selected_rows
from inspector.gui.pages.grid.thumbnails import SampleModel
from inspector.gui.pages.grid.tiles import TileView
from inspector.inspection.filters import KnownClass
from inspector.storage import data_folder, write_atomically

GRID_MODES = ("grid", "regions")
TILE_SIZES = (48, 60, 74, 92, 116, 146, 184, 230, 290, 370)
_DEFAULT_STEP = 2
_MOST_CLASS_CHOICES = 1000


class Grid(QWidget):
    activated = Signal(object)
    """The user wants to see the current sample, zoomed to this region if it is not None."""
    toggled = Signal()
    """The grid has taken the place of the panes, or has left it."""

    def __init__(self, actions: Actions, samples: SampleModel, selection: SampleSelection) -> None:
        super().__init__()
        self._workspace, self._actions, self._listing = samples.workspace, actions, samples.listing
        self._selection = selection
        self._shows_regions = False
        self.regions = RegionModel(self, samples)
        self.sample_view = TileView(samples, "Grid of samples")
        self.sample_view.setSelectionModel(selection)
        self.region_view = TileView(self.regions, "Grid of regions")
        self._stack = QStackedWidget()
        self.tile_size = slider("Tile size", len(TILE_SIZES) - 1, _stored_step())
        self.tile_size.setPageStep(1)
        self.tile_size.setToolTip(tip("Tile size  (+ and -, or Ctrl and the wheel)"))
        for view in (self.sample_view, self.region_view):
            self._stack.addWidget(view)
            view.zoomed.connect(self._zoom)
        self.masks = QCheckBox("Masks")
        self.masks.setChecked(True)
        self.masks.setToolTip(tip("Tint the images with their masks"))
        self.subject = Choice("Class of the regions", {}, self.regions.show_class)
        self.subject.setMinimumContentsLength(12)
        self.order = Choice("Order of the regions", ORDERS, self.regions.sort_by)
        self.order.setMinimumContentsLength(10)
        self.order.setToolTip(tip("Sorting by size reads every listed sample that holds the class"))
        self._summary = label(role="dim")
        self._summary.setToolTip(tip(f"Each sample gives at most {MOST_PER_SAMPLE} regions."))
        self._similar = action_button(actions["similar"])
        self.chips = Chips(self._workspace, self._listing)
        sizing = (label("Size", "dim"), self.tile_size)
        head = row(self.subject, self.order, self.masks, self._similar, STRETCH, *sizing, spacing=8)
        top = column(head, row(Growing(self.chips), self._summary), margin=(8, 0, 8, 6), spacing=6)
        self.setLayout(column(top, Growing(row(self._stack, margin=(6, 0, 0, 0))), spacing=0))
        self._connect(samples)
        self._resize_tiles()
        self._show_mode()

    @property
    def view(self) -> TileView:
        return self.region_view if self._shows_regions else self.sample_view

    def show_regions(self, is_on: bool) -> None:
        self._shows_regions = is_on
        if not is_on:
            self.regions.show_class(None)
        self._show_mode()
        self._narrow_to_regions()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self.toggled.emit()
        return super().event(event)

    def _connect(self, samples: SampleModel) -> None:
        self._actions.on(regions=self._choose_class, zoom_in=partial(self._zoom, 1), zoom_out=partial(self._zoom, -1))
        self.masks.toggled.connect(samples.show_masks)
        self.tile_size.valueChanged.connect(self._resize_tiles)
        self.tile_size.valueChanged.connect(self._remember_size)
        self.sample_view.activated.connect(lambda: self.activated.emit(None))
        self.region_view.activated.connect(self._open_region)
        self._workspace.focus.region_wanted.connect(self.activated)
        self.region_view.selectionModel().currentChanged.connect(self._select_regions_samples)
        self.region_view.selectionModel().selectionChanged.connect(self._follow_selected_regions)
        self.regions.rowsInserted.connect(self._start_among_regions)
        self._workspace.focus.sample_changed.connect(self._follow_sample)
        self.regions.modelReset.connect(self._narrow_to_regions)
        self.toggled.connect(self._narrow_to_regions)
        self.regions.progressed.connect(self._show_progress)
        self._listing.offers_changed.connect(self._show_progress)
        self._workspace.focus.selection_changed.connect(self._follow_palette)
        self._workspace.opened.connect(partial(self.show_regions, False))

    def _choose_class(self) -> None:
        self._workspace.page_wanted.emit("Inspect")
        self.regions.show_class(self._class_in_palette() or self._likely_class())

    def _show_mode(self) -> None:
        for part in (self.subject, self.order, self._summary):
            part.setVisible(self._shows_regions)
        self.masks.setVisible(self._workspace.dataset.has_masks and not self._shows_regions)
        self._similar.setVisible(not self._shows_regions)
        self._stack.setCurrentWidget(self.view)

    def _class_in_palette(self) -> KnownClass | None:
        """Returns the class that is selected in the palette, if it is only one."""
        chosen = self._workspace.focus.selection
        return self._listing.classes.named(chosen.indices, chosen.values)

    def _likely_class(self) -> KnownClass | None:
        """Returns the class that is listed already, or that the filters ask for, or else the first that occurs."""
        classes, filters = self._listing.classes, self._listing.filters
        asked = [own.subject for own in (self._listing.linked, *filters.conditions) if own and not own.is_negated]
        occurring = filter(classes.holder_count, classes.indices)
        return next((own for own in (self.regions.subject, *asked, *occurring) if isinstance(own, KnownClass)), None)

    def _follow_palette(self) -> None:
        if self.isVisible() and self.view is self.region_view and (known := self._class_in_palette()):
            self.regions.show_class(known)

    def _show_progress(self) -> None:
        subject = self.regions.subject
        self._summary.setText(self.regions.summary)
        if subject is None and self.subject.isHidden():
            return
        held = [
            own.subject for own, count in self._listing.offers.items() if isinstance(own.subject, KnownClass) and count
        ]
        choices = [*held[:_MOST_CLASS_CHOICES], *filter(None, [subject])]
        self.subject.set_options({known: str(known) for known in choices})
        self.subject.show_value(subject)

    def _start_among_regions(self, _: QModelIndex, first: int) -> None:
        if first == 0 and self.isVisible():
            self._follow_sample()
            if not self.region_view.currentIndex().isValid():
                self.region_view.go_to(0)

    def _follow_sample(self) -> None:
        """Moves on to the current sample's first region, unless one of its regions is current."""
        position, current = self._workspace.focus.position, self.region_view.currentIndex()
        if not current.isValid() or self.regions.position(current.row()) != position:
            self.region_view.selectionModel().clear()
            rows = (at for at, spot in enumerate(self.regions.spots) if spot.position == position)
            self.region_view.go_to(next(rows, -1))

    def _follow_selected_regions(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        """Qt also reports an empty change when a row is about to be inserted, and the rows are then out of step."""
        if selected.count() or deselected.count():
            self._select_regions_samples()

    def _select_regions_samples(self) -> None:
        chosen = self.region_view.selectionModel()
        if chosen.currentIndex().isValid() and not self.isHidden():
            self._workspace.focus.show_sample(self.regions.position(chosen.currentIndex().row()))
            self._selection.choose([self.regions.position(at) for at in selected_rows(chosen).tolist()])

    def _narrow_to_regions(self) -> None:
        """No sample stays selected without a selected crop that shows it."""
        if self.view is self.region_view and not self.isHidden():
            self._selection.choose(())
            self._select_regions_samples()

    def _open_region(self, index: QModelIndex) -> None:
        spot = self.regions.spots[index.row()]
        self._workspace.focus.show_sample(spot.position)
        self.activated.emit(spot.box)

    def _zoom(self, steps: int) -> None:
        if self.isVisible():
            self.tile_size.setValue(self.tile_size.value() + steps)

    def _resize_tiles(self) -> None:
        for view in (self.sample_view, self.region_view):
            view.set_tile_size(TILE_SIZES[self.tile_size.value()])

    def _remember_size(self) -> None:
        """The size is a convenience, so a failure to store it is not reported."""
        with suppress(InspectorError):
            stored = {"version": 1, "tile_size": TILE_SIZES[self.tile_size.value()]}
            write_atomically(_file(), json.dumps(stored), sync=False)


def _stored_step() -> int:
    try:
        return TILE_SIZES.index(json.loads(_file().read_bytes())["tile_size"])
    except (OSError, ValueError, KeyError, TypeError):
        return _DEFAULT_STEP


def _file() -> Path:
    return data_folder() / "grid.json"

"""The Inspect page has the samples on the left, the viewer in the middle, and the labels on the right."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QSplitter, QStackedWidget

from inspector.dataset import Kind
from inspector.gui.correcting.editor import MaskEditor
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import column, framed, row
from inspector.gui.pages.grid.commands import MarkCommands
from inspector.gui.pages.grid.panel import GRID_MODES, Grid
from inspector.gui.pages.grid.similar import FindSimilar
from inspector.gui.pages.grid.tiles import TileView
from inspector.gui.pages.inspect.boxes import BoxPanel
from inspector.gui.pages.inspect.labels import LabelPanel
from inspector.gui.pages.inspect.sample_bar import SampleBar
from inspector.gui.pages.inspect.sample_commands import SampleCommands
from inspector.gui.pages.inspect.samples import SamplePanel
from inspector.gui.pages.inspect.viewer import Viewer
from inspector.gui.pages.page import Page
from inspector.gui.pages.palette.panel import PalettePanel
from inspector.gui.state.review import Review
from inspector.gui.state.workspace import Workspace


class InspectPage(Page):
    def __init__(self, workspace: Workspace, actions: Actions, review: Review, mask_editor: MaskEditor) -> None:
        super().__init__(workspace)
        self.samples = SamplePanel(workspace, review)
        self.grid = Grid(actions, self.samples.model, self.samples.selection)
        self.viewer = Viewer(workspace, actions, self.samples, self.grid, mask_editor)
        self.marks = MarkCommands(self, actions, self.samples.model, self.samples.selection)
        self._similar = FindSimilar(self, workspace, actions, self.samples.listing)
        self.sample_bar = SampleBar(workspace, actions, review, self.marks)
        self.editor = PalettePanel(workspace, actions)
        self.labels = LabelPanel(workspace)
        self.boxes = BoxPanel(workspace, self.viewer.canvas)
        self._right = QStackedWidget()
        for panel in (self.editor, self.labels, self.boxes):
            self._right.addWidget(panel)
        self.panels = splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for part in (self.samples, framed(column(self.viewer, self.sample_bar, spacing=0)), self._right):
            splitter.addWidget(part)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([220, 600, 400])
        self.setLayout(row(splitter))
        actions.on(previous=partial(self._step, -1), next=partial(self._step, 1))
        actions.on(find=self._find, select_all=self._select_all, clear_filters=self.samples.listing.clear)
        views = (self.viewer.canvas, self.grid.sample_view, self.grid.region_view, self.samples.view)
        SampleCommands(workspace, actions, views)
        for view in views:
            view.addAction(mask_editor.whole_masks.menu.menuAction())
        # The palette has its own use for this key.
        actions["select_all"].setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        for area in (self.samples, self.viewer, self.sample_bar):
            area.addAction(actions["select_all"])
        self.grid.toggled.connect(self._follow_grid)
        actions.on(**dict.fromkeys(GRID_MODES, self._focus_tiles))
        self.samples.search.finished.connect(self._focus_tiles)
        self.viewer.display.readout.connect(self.status)
        self.viewer.shown.connect(self._read_ahead)
        self.viewer.shown.connect(self._show_boxes)
        workspace.opened.connect(self._show_dataset)

    def refresh(self) -> None:
        self.editor.commands.set_active(True)
        self.marks.set_active(True)
        self._similar.set_active(True)

    def hideEvent(self, event: QHideEvent) -> None:
        """Keys must not edit a palette that is out of sight."""
        self.editor.commands.set_active(False)
        self.marks.set_active(False)
        self._similar.set_active(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Esc is no shortcut, so that fields and the palette get it first."""
        if event.key() == Qt.Key.Key_Escape:
            self.viewer.return_to_grid()
        else:
            super().keyPressEvent(event)

    def _show_dataset(self) -> None:
        dataset = self.workspace.dataset
        has_boxes = dataset.kind is Kind.BOXES
        self._right.setCurrentWidget(self.editor if dataset.has_masks else self.boxes if has_boxes else self.labels)
        self._right.setVisible(dataset.has_masks or has_boxes or bool(dataset.classes))
        self._show_boxes()
        self._focus_tiles_unless_typing()

    @property
    def _tiles(self) -> TileView:
        return self.samples.view if self.grid.isHidden() else self.grid.view

    def _follow_grid(self) -> None:
        self.samples.show_beside_grid(not self.grid.isHidden())
        self._focus_tiles_unless_typing()

    def _focus_tiles_unless_typing(self) -> None:
        """A dataset may arrive while the user types. The next letters must not become commands."""
        focused = self.window().focusWidget()
        if not (isinstance(focused, QLineEdit | QAbstractSpinBox) and focused.isVisible()):
            self._focus_tiles()

    def _focus_tiles(self) -> None:
        self._tiles.setFocus()

    def _step(self, offset: int) -> None:
        self._tiles.step(offset)

    def _select_all(self) -> None:
        self.workspace.page_wanted.emit("Inspect")
        self._tiles.selectAll()
        self._focus_tiles()

    def _show_boxes(self) -> None:
        self.boxes.show_view(self.viewer.view)

    def _find(self) -> None:
        self.workspace.page_wanted.emit("Inspect")
        self.samples.search.setFocus()
        self.samples.search.selectAll()

    def _read_ahead(self) -> None:
        self.viewer.read_ahead([self.workspace.dataset.samples[at] for at in self.samples.neighbors()])

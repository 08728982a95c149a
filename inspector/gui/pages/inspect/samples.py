"""The left panel filters and sorts the samples, and lists them. Beside the grid, it lists the filters instead."""

from PySide6.QtWidgets import QFrame, QStackedWidget

from inspector.gui.kit.widgets import Choice, ElidedLabel, Growing, column
from inspector.gui.pages.grid.chips import Chips
from inspector.gui.pages.grid.facets import Facets
from inspector.gui.pages.grid.listing import Listing
from inspector.gui.pages.grid.search import SearchField
from inspector.gui.pages.grid.selection import SampleSelection
from inspector.gui.pages.grid.thumbnails import SampleModel
from inspector.gui.pages.grid.tiles import TileView
from inspector.gui.state.review import Review
from inspector.gui.state.workspace import Workspace
from inspector.inspection.filters import KnownClass, Order

_MOST_SORTED_CLASSES = 300


class SamplePanel(QFrame):
    def __init__(self, workspace: Workspace, review: Review) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._workspace = workspace
        self.listing = Listing(self, workspace, review)
        self.model = SampleModel(self, workspace, review, self.listing)
        self.selection = SampleSelection(self.model)
        self.view = TileView(self.model, "Samples")
        self.view.setSelectionModel(self.selection)
        self.facets = Facets(self.listing)
        self.search = SearchField(self.listing)
        self.chips = Chips(workspace, self.listing)
        self.count = ElidedLabel("dim")
        self.order = Choice("Sort samples", {}, self.listing.sort)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.view)
        self._stack.addWidget(self.facets)
        head = column(self.search, self.order, self.chips, self.count, margin=(2, 0, 12, 0), spacing=5)
        self.setLayout(column(head, Growing(self._stack), margin=(8, 10, 0, 0), spacing=4))
        self.setMinimumWidth(180)
        self.search.hinted.connect(workspace.hint)
        self.listing.filters_changed.connect(self._refresh)
        self.listing.offers_changed.connect(self._refresh)
        self._refresh()

    def show_beside_grid(self, is_beside: bool) -> None:
        """The grid has the chips above it then, where a new one does not move the filters under the pointer."""
        self._stack.setCurrentWidget(self.facets if is_beside else self.view)
        self.chips.setVisible(not is_beside)

    def neighbors(self) -> list[int]:
        """Returns the positions of the next and the previous sample in the list."""
        here, positions = self.view.currentIndex().row(), self.model.positions
        return [positions[row_number] for row_number in (here + 1, here - 1) if 0 <= row_number < len(positions)]

    def _refresh(self) -> None:
        self.count.setText(f"{len(self.model.positions):,} of {len(self._workspace.dataset):,}")
        classes = [own.subject for own in self.listing.offers if isinstance(own.subject, KnownClass)]
        chosen = self.listing.filters.order
        directions = (False, True) if self._workspace.dataset.has_masks else ()
        orders = [Order(known, is_least) for is_least in directions for known in classes[:_MOST_SORTED_CLASSES]]
        link = self._workspace.focus.sample_filter
        unsorted = (link and link.order) or "by name"
        self.order.set_options({None: unsorted} | {own: own.title for own in (*orders, chosen) if own})
        self.order.show_value(chosen)
        self.order.setVisible(bool(directions))

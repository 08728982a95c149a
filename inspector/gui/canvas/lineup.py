"""Shows several pictures of one mask side by side, with shared zoom and pan."""

from collections.abc import Mapping

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from inspector.basics.values import Array
from inspector.gui.canvas.pane import Pane
from inspector.gui.canvas.tiling import best_columns
from inspector.gui.canvas.viewport import Viewport
from inspector.viewing.spotting import Region

_CAPTION_HEIGHT = 36


class Lineup(QWidget):
    def __init__(self, captions: list[str]) -> None:
        super().__init__()
        self.viewport = Viewport(self)
        self.panes = {caption: Pane(caption, self.viewport) for caption in captions}
        self._columns, self._is_one_row = 0, False
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        for caption, pane in self.panes.items():
            pane.caption = caption
            pane.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # So all get one size.
        self._arrange()

    def show_pictures(self, pictures: Mapping[str, Array | None], spot: Region | None = None) -> None:
        """Shows RGB pictures, which are given by their captions."""
        for caption, pane in self.panes.items():
            pane.image.set_source(pictures.get(caption))
        shapes = [picture.shape for picture in pictures.values() if picture is not None] or [(1, 1)]
        self.viewport.set_image_size(max(shape[0] for shape in shapes), max(shape[1] for shape in shapes))
        self.viewport.show_spot(spot)
        self._is_one_row = spot is not None
        self._arrange()

    def clear(self) -> None:
        """Empties the panes. They keep their places and their zoom for the next pictures."""
        for pane in self.panes.values():
            pane.image.set_source(None)
            pane.follow_viewport()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Gives the panes the rows that make the pictures largest. Around a spot, they stand in one."""
        image, count = self.viewport.image.size().toSize(), len(self.panes)
        best = best_columns(count, (image.height(), image.width()), self.size(), _CAPTION_HEIGHT)
        columns = count if self._is_one_row else best
        if columns != self._columns:
            self._columns = columns
            for place, pane in enumerate(self.panes.values()):
                self._grid.removeWidget(pane)
                self._grid.addWidget(pane, *divmod(place, columns))

"""Shows several pictures of one mask in a row, with shared zoom and pan."""

from collections.abc import Mapping

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from inspector.basics.values import Array
from inspector.gui.canvas.pane import Pane
from inspector.gui.canvas.viewport import Viewport
from inspector.gui.kit.widgets import row
from inspector.viewing.spotting import Region


class Lineup(QWidget):
    def __init__(self, captions: list[str]) -> None:
        super().__init__()
        self.viewport = Viewport(self)
        self.panes = {caption: Pane(caption, self.viewport) for caption in captions}
        self._box = row(spacing=2)
        for caption, pane in self.panes.items():
            pane.caption = caption
            self._box.addWidget(pane, 1)
        self.setLayout(self._box)

    def show_pictures(self, pictures: Mapping[str, Array | None], spot: Region | None = None) -> None:
        """Shows RGB pictures, which are given by their captions."""
        for caption, pane in self.panes.items():
            pane.image.set_source(pictures.get(caption))
        shapes = [picture.shape for picture in pictures.values() if picture is not None] or [(1, 1)]
        self.viewport.set_image_size(max(shape[0] for shape in shapes), max(shape[1] for shape in shapes))
        self.viewport.show_spot(spot)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Puts the panes side by side or on top of each other, whichever makes the pictures larger."""
        image, count = self.viewport.image, len(self.panes)
        across, down = self.width() / image.width(), self.height() / image.height()
        stacked = self.viewport.spot is None and min(across, down / count) > min(across / count, down)
        self._box.setDirection(QBoxLayout.Direction.TopToBottom if stacked else QBoxLayout.Direction.LeftToRight)

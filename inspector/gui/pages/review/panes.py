"""These panes show a suspect: the image, its label, the proposal and their difference, with one zoom."""

import math

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from inspector.basics.values import Array
from inspector.basics.wording import percent
from inspector.gui.canvas.highlight import HighlightLayer
from inspector.gui.canvas.pane import Pane
from inspector.gui.canvas.viewport import Viewport
from inspector.gui.kit.messages import for_window
from inspector.palette import Palette
from inspector.reviewing.pictures import DIFFERENCE_COLORS, SURROUNDINGS, SuspectView

_VEIL = 150
_WIDE = 2
_BRIGHTER = (255 * np.linspace(0, 1, 256) ** 0.45).round().astype(np.uint8)
_DIFFERENCE_OPACITY = 0.35


class SuspectPanes(QWidget):
    readout = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.viewport = Viewport(self, SURROUNDINGS)
        self.view = SuspectView()
        self._palette = Palette()
        self._shows_whole = self._is_bright = False
        names = ("Image", "Label", "Difference", "Proposal")
        self.image, self.label, self.difference, self.proposal = self.all = [
            Pane(name, self.viewport) for name in names
        ]
        self._highlight = HighlightLayer()
        self.difference.add_layer(self._highlight)
        self.difference.labels.set_table(DIFFERENCE_COLORS)
        self.difference.labels.setOpacity(_DIFFERENCE_OPACITY)
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for place, pane in enumerate(self.all):
            pane.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            pane.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # So all get one size.
            grid.addWidget(pane, *divmod(place, 2))
        self.viewport.cursor_moved.connect(self._read_out)

    def show_view(self, view: SuspectView, badge: str = "", remark: str = "", keeps_zoom: bool = False) -> None:
        """The badge is the label's, and the remark the proposal's."""
        has_new_picture = view.picture is not self.view.picture
        self.view, changed = view, view.changed
        for pane, labels in zip(self.all, (None, view.labels, changed, view.proposal), strict=True):
            pane.setVisible(pane is self.image or labels is not None)
            pane.labels.set_source(labels)
            pane.caption = pane.accessibleName()
        self.label.badge = badge
        self.proposal.caption += f" · {remark}" if remark else ""
        is_wide = view.picture is not None and view.picture.shape[1] > _WIDE * view.picture.shape[0]
        self._grid.addWidget(self.label, *((1, 0) if is_wide and changed is None else (0, 1)))
        if changed is not None:
            self.difference.caption += f" · {percent(np.count_nonzero(changed) / changed.size)} of the pixels"
        self.label.outline.set_source(view.labels)
        self.proposal.outline.set_source(view.proposal)
        self.image.notice = for_window(view.error or "")
        self.viewport.set_image_size(*((1, 1) if view.picture is None else view.picture.shape[:2]))
        if not keeps_zoom:
            self.show_whole(self._shows_whole)
        if has_new_picture:
            self.brighten(self._is_bright)
        self._highlight.light(changed, np.array([False, True]), _VEIL)

    def favor_label(self, is_favored: bool) -> None:
        """Gives the image and its label more room than the proposal, to paint in."""
        for row, stretch in enumerate((2, 1)):
            self._grid.setRowStretch(row, stretch if is_favored and not self.proposal.isHidden() else 0)

    def show_waiting(self) -> None:
        """Empties the panes, so that the last sample is not taken for the next. They keep their places."""
        self.view = SuspectView()
        self._highlight.set_source(None)
        for pane in self.all:
            pane.caption = pane.badge = ""
            for layer in (pane.image, pane.labels, pane.outline):
                layer.set_source(None)
        self.image.notice = "Reading…"
        self.viewport.fit()

    def recolor(self, palette: Palette) -> None:
        self._palette, colors = palette, self.view.colors(palette)
        for pane in (self.label, self.proposal):
            pane.outline.groups = np.arange(len(colors))
            pane.outline.set_table(colors)
            pane.labels.set_table(colors)
            pane.show_recolored()

    def set_opacity(self, percentage: int) -> None:
        for pane in (self.label, self.proposal):
            pane.labels.setOpacity(percentage / 100)
            pane.show_recolored()

    def brighten(self, is_bright: bool) -> None:
        self._is_bright, picture = is_bright, self.view.picture
        shown = _BRIGHTER[picture] if is_bright and picture is not None else picture
        for pane in self.all:
            pane.image.set_source(shown)
            pane.follow_viewport()

    def show_whole(self, is_whole: bool) -> None:
        self._shows_whole = is_whole
        self.viewport.show_spot(None if is_whole else self.view.region)

    def zoom(self, factor: float) -> None:
        self.viewport.zoom(factor, self.image.room)

    def _read_out(self) -> None:
        position, view = self.viewport.cursor, self.view
        if position is None or view.labels is None:
            self.readout.emit("")
            return
        x, y = math.floor(position.x()), math.floor(position.y())

        def class_in(labels: Array) -> str:
            found = self._palette.by_index.get(int(labels[y, x]))
            return found.name if found else "ignored"

        parts = []
        if 0 <= y < view.labels.shape[0] and 0 <= x < view.labels.shape[1]:
            parts = [f"x {x}   y {y}", f"label: {class_in(view.labels)}"]
            if view.proposal is not None:
                parts.append(f"proposal: {class_in(view.proposal)}")
        self.readout.emit("      ".join(parts))

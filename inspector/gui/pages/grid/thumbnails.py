"""The sample model lists the samples that the filters leave, and loads their thumbnails."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from inspector.basics.values import Array
from inspector.dataset import Sample
from inspector.gui.kit import painting
from inspector.gui.pages.grid.listing import Listing
from inspector.gui.pages.grid.tiles import SIDES, TileModel
from inspector.gui.state.review import Review
from inspector.gui.state.views import RecentlyUsed, Views
from inspector.gui.state.workspace import Workspace
from inspector.viewing.coloring import MaskColors
from inspector.viewing.display import Tone
from inspector.viewing.sample import SampleView, thumbnail, view_sample

_RECOLOR_DELAY_MS = 15
_MOST_IN_SIGHT = 10_000
_ASPECTS = (0.6, 3.5)


class SampleModel(TileModel):
    tone_changed = Signal()
    """The images are now decoded in another way."""

    def __init__(self, parent: QObject, workspace: Workspace, review: Review, listing: Listing) -> None:
        super().__init__(parent, workspace, review, listing)
        self.tone = Tone()
        self.positions: Sequence[int] = ()
        self.rows: Array = np.zeros(0, np.intp)
        """Holds for each sample of the dataset its row, or -1 if the filters hide it."""
        self._shows_masks = True
        self.views = {side: Views(self, partial(self._load, side), 32 * 2**20, _MOST_IN_SIGHT) for side in SIDES}
        self._pictures = RecentlyUsed[tuple[int, int], QImage](96 * 2**20, QImage.sizeInBytes)
        self._colors = MaskColors(workspace.coverage)
        for views in self.views.values():
            views.ready.connect(self.pictures_changed)
        # The mask in sight shows an edit first, and the thumbnails a moment later.
        self._later = QTimer(self, singleShot=True, interval=_RECOLOR_DELAY_MS)
        self._later.timeout.connect(self._recolor)
        workspace.recolored.connect(self._later.start)
        workspace.masks_changed.connect(self._later.start)
        for signal in (review.changed, workspace.changed):
            signal.connect(self.pictures_changed)
        workspace.opened.connect(self.forget)

    @property
    def aspect(self) -> float:
        height, width = next(iter(self.workspace.scan.sizes), (3, 4))
        return float(np.clip(width / height, *_ASPECTS))

    def position(self, row: int) -> int:
        return self.positions[row]

    def show_positions(self, positions: Sequence[int]) -> None:
        self.positions = positions
        self.rows = np.full(len(self.workspace.dataset), -1, np.intp)
        self.rows[np.asarray(positions, np.intp)] = np.arange(len(positions))
        self.setStringList([""] * len(positions))

    def show_masks(self, is_on: bool) -> None:
        self._shows_masks = is_on
        self._recolor()

    def forget(self) -> None:
        for views in self.views.values():
            views.forget()
        self._recolor()
        self.tone_changed.emit()

    def picture(self, row: int, side: int) -> QImage | None:
        position = self.positions[row]
        if (position, side) not in self._pictures and (view := self.views[side].get(self._corrected(row))):
            self._pictures[position, side] = self._colored(view)
        at_hand = (self._pictures.get((position, own)) for own in (side, *SIDES))
        return next((picture for picture in at_hand if picture is not None), None)

    def note_in_sight(self, rows: range) -> None:
        """Stops loading what has been scrolled past."""
        if any(views.jobs.active for views in self.views.values()):
            in_sight = set(map(self._corrected, rows))
            for views in self.views.values():
                for sample in views.jobs.active.keys() - in_sight:
                    views.jobs.drop(sample)

    def _corrected(self, row: int) -> Sample:
        return self.workspace.corrected(self.sample(row))

    def _load(self, side: int, sample: Sample) -> SampleView:
        orientation = self.workspace.project.corrections.orientation
        shown = sample if sample.mask else replace(sample, annotation=None)
        return thumbnail(view_sample(shown, self.tone, orientation), side)

    def _colored(self, view: SampleView) -> QImage:
        if view.picture is None:
            return QImage()
        if view.slots is None or not self._shows_masks:
            return painting.to_qimage(view.picture)
        return painting.tinted(view.picture, self._colors.of(view.entries), view.slots, 0.45)

    def _recolor(self) -> None:
        self._colors = MaskColors(self.workspace.coverage)
        self._pictures.clear()
        self.pictures_changed.emit()

"""Examples are a few crops of each value. They load in the background, and a strip shows one row's larger."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from heapq import nlargest
from itertools import chain, zip_longest

from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from inspector.basics.values import Value
from inspector.dataset import Sample
from inspector.gui.kit import painting, theme
from inspector.gui.kit.widgets import STRETCH, Growing, label, row, tip
from inspector.gui.pages.palette.rows import Row
from inspector.gui.state.jobs import Jobs
from inspector.gui.state.views import RecentlyUsed
from inspector.gui.state.workspace import Workspace
from inspector.labeling.coverage import Coverage
from inspector.viewing.crops import Crop, examples_of
from inspector.viewing.spotting import Region
from inspector.work import Work

MOST_EXAMPLES = 4
_SIDE = 70
_GAP = 4
_LOADED_SIDE = 2 * _SIDE
_SMALL_SIDE = 60
_MOST_BYTES = 96 * 2**20  # The rows of a 4K screen must fit, or they would push each other out forever.
_MOST_WAITING = 120
_JOB = "examples"
_INVITATION = "Point at a class to see what it covers. In the list, / searches and G makes a group."


@dataclass(frozen=True, eq=False)
class Example:
    sample: Sample
    box: Region
    image: QImage
    small: QImage
    """Rows show this copy, since a painter would skip most pixels when it shrinks the image."""

    @classmethod
    def of(cls, crop: Crop) -> "Example":
        image = painting.to_qimage(crop.picture)
        small = image.scaledToWidth(_SMALL_SIDE, Qt.TransformationMode.SmoothTransformation)
        return cls(crop.sample, crop.box, image, small)


class Examples(QObject):
    """This store keeps the crops by value and not by class, so that no edit of the palette loads any again."""

    arrived = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._jobs = Jobs(self, Work(), threads=1)
        self._kept = RecentlyUsed[Value, list[Example]](_MOST_BYTES, _bytes_of)
        self._waiting: list[Value] = []
        self._orientation: str | None = None
        workspace.closing.connect(self._forget)
        workspace.changed.connect(self._follow_project)

    def of(self, shown: Row, urgent: bool = False) -> list[Example] | None:
        """Returns the row's examples, in turn from its largest members. Returns None while there are none yet."""
        if not self._workspace.scan_complete:
            return None
        values = self._largest(shown.values)
        found = [self._kept.get(value) for value in values]
        for value in reversed(values) if urgent else values:
            if value not in self._kept:
                self._ask_for(value, urgent)
        examples = [one for one in chain(*zip_longest(*filter(None, found))) if one]
        return examples[:MOST_EXAMPLES] if examples or None not in found else None

    def forget_waiting(self) -> None:
        """Drops the requests of rows that have scrolled away. Those in sight ask again when they are painted."""
        self._waiting.clear()

    def open(self, example: Example) -> None:
        self._workspace.focus.show_region(example.sample, example.box)

    def _largest(self, values: Sequence[Value]) -> list[Value]:
        counts = self._workspace.coverage.by_value
        present = (value for value in values if value in counts)
        return nlargest(MOST_EXAMPLES, present, key=lambda value: counts[value].pixels)

    def _ask_for(self, value: Value, urgent: bool) -> None:
        if urgent or value not in self._waiting:
            self._waiting.insert(0 if urgent else len(self._waiting), value)
            del self._waiting[_MOST_WAITING:]
        if _JOB not in self._jobs.active:
            self._load_next()

    def _load_next(self) -> None:
        self._waiting = [value for value in self._waiting if value not in self._kept]
        if self._waiting:
            value = self._waiting[0]
            load = partial(_load, self._workspace.coverage, value, self._orientation)
            self._jobs.start(_JOB, load, partial(self._keep, value), lambda error: self._keep(value, []))

    def _keep(self, value: Value, crops: list[Crop]) -> None:
        self._kept[value] = [Example.of(crop) for crop in crops]
        self._load_next()
        self.arrived.emit()

    def _follow_project(self) -> None:
        orientation = self._workspace.project.corrections.orientation
        if orientation != self._orientation:
            self._orientation = orientation
            self._forget()
            self.arrived.emit()

    def _forget(self) -> None:
        self._jobs.drop_all()
        self._kept.clear()
        self._waiting.clear()


def _bytes_of(examples: list[Example]) -> int:
    return sum(example.image.sizeInBytes() + example.small.sizeInBytes() for example in examples)


def _load(coverage: Coverage, value: Value, orientation: str | None, work: Work) -> list[Crop]:
    return examples_of(coverage, value, MOST_EXAMPLES, _LOADED_SIDE, orientation)


class _Tile(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.example: Example | None = None
        self.setFixedSize(_SIDE, _SIDE)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_example(self, example: Example | None, name: str) -> None:
        self.example = example
        self.setVisible(example is not None)
        if example:
            self.setAccessibleName(f"Open {example.sample.name} at this example of {name}")
            self.setToolTip(tip(self.accessibleName()))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.example:
                painting.picture(painter, QRectF(self.rect()), self.example.image)
            if self.hasFocus():
                painting.rounded(painter, QRectF(self.rect()).adjusted(1, 1, -1, -1), None, theme.color("link"), 5, 2)


class ExampleStrip(QWidget):
    """The strip shows one row's crops. Its height never changes, so that nothing around it moves."""

    def __init__(self, examples: Examples) -> None:
        super().__init__()
        self._examples = examples
        self._row: Row | None = None
        self.tiles = [_Tile() for _ in range(MOST_EXAMPLES)]
        self._note = label(role="small", wrap=True)
        self.setLayout(row(*self.tiles, Growing(self._note), STRETCH, spacing=_GAP))
        self.setFixedHeight(_SIDE)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(_SIDE)
        for tile in self.tiles:
            tile.clicked.connect(partial(self._open, tile))
        examples.arrived.connect(self._refresh)

    def show_row(self, shown: Row | None) -> None:
        self._row = shown
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _open(self, tile: _Tile, checked: bool = False) -> None:
        if tile.example:
            self._examples.open(tile.example)

    def _refresh(self) -> None:
        found = self._examples.of(self._row, urgent=True) if self._row else []
        fitting = (found or [])[: (self.width() + _GAP) // (_SIDE + _GAP)]
        for tile, example in zip_longest(self.tiles, fitting):
            tile.show_example(example, self._row.name if self._row else "")
        self._note.setVisible(not found)
        if self._row is None:
            self._note.setText(_INVITATION)
        elif found is None:
            self._note.setText("Looking for examples…")
        elif self._row.tally.pixels:
            self._note.setText("There are no examples, since its masks are too large or cannot be read.")
        else:
            self._note.setText("No mask holds it." if self._row.values else "It is empty. Drag rows onto it.")
